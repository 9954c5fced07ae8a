import numpy as np
import pytest

from benchmarks.scenes import Scene
from qual_agent.commissioning import diagnosis
from qual_agent.commissioning.diagnosis import Move
from qual_agent.config import simulated_config
from qual_agent.motor.settings import MotorSettings

TWIST = MotorSettings(output="twist")
STEADY = np.arange(0, 2, 1 / 30)


@pytest.mark.parametrize("hertz", [10, 15, 60])
def test_cameras_from_10_to_60_hertz_pass(hertz):
    times = np.arange(0, 2, 1 / hertz)
    assert diagnosis.frames(times, times, 2).good


@pytest.mark.parametrize(
    ("finding", "words"),
    [
        (diagnosis.no_frames("/image", [], published=False), "start its driver"),
        (diagnosis.no_frames("/image", ["/image"], published=True), "large_frames.xml"),
        (diagnosis.frames(STEADY[::6], STEADY[::6], 2), "lost or slow: 5 a second"),
        (diagnosis.frames(STEADY, np.delete(STEADY, slice(9, 24)), 2), "gaps of up to 0.53 s"),
        (diagnosis.frames(STEADY, STEADY[:1], 2), "frozen"),
        (next(diagnosis.sightings(simulated_config().perception, [{"h": False, "b": True}])), "The hand is not seen"),
        (diagnosis.joints(TWIST, []), "Start the arm's driver"),
        (diagnosis.controller("/arm", "Twist", ["JointTrajectory"], []), "takes JointTrajectory"),
        (diagnosis.controller("/arm", "Twist", [], []), "not listening"),
        (diagnosis.motor(TWIST, "u_x", [Move(0, None, None)]), "Switch Servo to twist"),
        (diagnosis.motor(TWIST, "u_x", [Move(0.02, 0.1, None)]), "right camera"),
        (diagnosis.motor(TWIST, "u_x", [Move(0.02, 0.1, 0.8)]), "Most is in the camera"),
        (diagnosis.motor(TWIST, "u_x", [Move(0.02, 0.7, 0.8)]), "Most is in the arm"),
    ],
)
def test_each_fault_is_told_in_plain_words(finding, words):
    assert not finding.good
    assert words in finding.text


def test_a_camera_that_was_knocked_is_noticed_and_an_arm_that_moved_is_not():
    scene = Scene(0)
    later = scene.shoot(0.1 + 0.1j, -0.1j, 1.0).frame
    assert not list(diagnosis.camera_shift(scene.example, later))
    assert "shifted by 8 pixels" in next(diagnosis.camera_shift(scene.example, np.roll(later, 8, axis=1))).text
