from benchmarks.toy_arm import picture
from qual_agent.perception.repeats import Repeats


def test_a_real_cameras_frame_that_comes_again_is_a_repeat_whatever_its_stamp():
    repeats, frames = Repeats(), [picture((0.26, 0)) for _ in range(6)]
    assert not any(repeats.is_repeat(frame, 0) for frame in frames[:5])
    assert all(repeats.is_repeat(frames[4], stamp) for stamp in (0, 1, 2))
    assert not repeats.is_repeat(frames[5], 3)


def test_a_simulated_scene_that_is_still_is_not_frozen_unless_its_stamp_is():
    repeats = Repeats()
    frames = [picture((x, 0), noisy=False) for x in (0.2, 0.21, 0.22, 0.23, 0.24, 0.24, 0.24)]
    assert not any(repeats.is_repeat(frame, stamp) for stamp, frame in enumerate(frames))
    assert repeats.is_repeat(frames[0], 6)
