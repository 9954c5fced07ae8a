import cv2
import numpy as np
import pytest

from benchmarks import toy_arm
from benchmarks.scenes import Scene
from qual_agent.config import load_config
from qual_agent.perception import Tracker
from qual_agent.perception.attendant import Attendant
from qual_agent.perception.mount import Mount


def knocked(frame, x, y, degrees=0):
    turn = cv2.getRotationMatrix2D((0, 0), degrees, 1) + np.array([[0, 0, x], [0, 0, y]])
    return cv2.warpAffine(frame, turn, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("seed", range(3))
def test_a_knock_is_noticed_but_not_moving_things_or_changing_light(seed):
    scene = Scene(seed)
    mount = Mount(scene.example)
    frame = scene.shoot(0.1 + 0.1j, -0.1, 1.0, progress=1).frame
    assert mount.shift(frame) == 0
    assert mount.shift(knocked(frame, 8, 6)) == pytest.approx(10, abs=1.5)
    assert mount.shift(knocked(frame, -30, 25, degrees=1)) > 20


def test_on_a_blank_table_a_hand_and_a_block_that_move_together_are_no_knock():
    example = np.full((240, 320, 3), 190, np.uint8)
    assert Mount(example).shift(example) == 0
    example[100:140, 100:140], example[100:140, 150:190] = (30, 30, 200), (200, 60, 30)
    assert Mount(example).shift(knocked(example, 20, 0)) == 0


def test_the_arm_is_held_from_the_first_frame_of_a_moved_camera_until_it_is_back(tmp_path):
    tracker = Tracker(load_config(toy_arm.write_config(tmp_path, interface="position")).perception)
    attendant, frame = Attendant(tracker.settings, tracker.outlines), toy_arm.picture(toy_arm.MIDDLE)
    requests = []
    for now, picture in enumerate([knocked(frame, 9, 0)] * 4 + [frame] * 4):
        tracker.track(picture)
        attendant.watch(tracker.poses, now, picture)
        requests.append(attendant.request)
    assert all("camera has been moved" in request for request in requests[:4])
    assert not requests[-1]
