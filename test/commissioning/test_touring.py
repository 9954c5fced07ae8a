import cv2
import numpy as np
import pytest

from benchmarks.scenes import HEIGHT, WIDTH, Scene
from qual_agent.commissioning.touring import Sighting, fit_camera, stops
from qual_agent.errors import InputError
from qual_agent.perception.settings import CameraSettings
from qual_agent.perception.table import Table
from qual_agent.settings import Area

CAMERA = CameraSettings(resolution=(WIDTH, HEIGHT))
PLACES = stops(Area(x=(-0.15, 0.15), y=(-0.1, 0.1)))
MARK_HEIGHT = 0.06


def sightings(scene, places=PLACES):
    marks = np.column_stack([PLACES, np.full(len(PLACES), MARK_HEIGHT)])
    pixels = cv2.projectPoints(marks, scene.rotation, np.array([0, 0, 0.7]), scene.matrix, None)[0][:, 0]
    return [Sighting(tuple(pixel), tuple(place)) for pixel, place in zip(pixels, places, strict=True)]


@pytest.mark.parametrize(("troubles", "camera_height"), [(("tilt",), None), ((), 0.7)])
def test_a_mark_above_the_table_calibrates_the_table_itself(troubles, camera_height):
    scene = Scene(4, troubles)
    table = Table(CameraSettings(**fit_camera(CAMERA, sightings(scene), MARK_HEIGHT, camera_height)))
    assert table.to_table(scene.pixels(0.1 + 0.08j))[0] == pytest.approx((0.1, 0.08), abs=0.001)


def test_joints_that_disagree_with_the_picture_are_refused():
    with pytest.raises(InputError, match="disagree by"):
        fit_camera(CAMERA, sightings(Scene(4, ()), PLACES + 0.03 * np.eye(7, 2, -5)), MARK_HEIGHT, None)
