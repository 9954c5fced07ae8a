"""From what `qual-agent check` measured to what is wrong, and how to mend it, in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from qual_agent.errors import suggestion
from qual_agent.motor.drive import STALE_SECONDS
from qual_agent.motor.settings import MotorSettings
from qual_agent.perception.arrays import Picture
from qual_agent.perception.mount import Mount
from qual_agent.perception.settings import HAND, PerceptionSettings
from qual_agent.share import share_path

SLOWEST_HZ = 9.0
MOST_LATE_SHARE = 0.1  # Of the time, spent in gaps that are long enough to stop the arm.
LEAST_SEEN_SHARE = 0.9
CONTROLLER_PARAMETERS = ("interface_name", "joints", "moveit_servo.command_in_type")  # Of ros2_control and Servo.
MOVED_METRES = 0.002
MOST_DELAY_SECONDS = 0.4  # At the default speed, the hand then goes 2 cm before it is seen to.


@dataclass(frozen=True)
class Finding:
    good: bool
    text: str

    def __str__(self) -> str:
        return f"{'ok     ' if self.good else 'PROBLEM'} {self.text}"


@dataclass(frozen=True)
class Move:
    """One small move of one motor. Delays are seconds from the command, or None if nothing was noticed."""

    metres: float
    in_joints: float | None
    in_picture: float | None


def no_frames(topic: str, cameras: Sequence[str], published: bool) -> Finding:
    if published:
        return Finding(False, f"No frames arrive on {topic}, though it has a publisher. {_mend_losses()}")
    others = suggestion(topic, cameras) if cameras else "No camera is publishing: start its driver"
    return Finding(False, f"No frames: nothing publishes images on {topic} (perception.topic). {others}")


def frames(arrivals: Sequence[float], new: Sequence[float], seconds: float) -> Finding:
    """From when frames came over so many seconds, and when those came that were no repeats."""
    gaps = np.diff(new)
    if len(new) < len(arrivals) / 4:
        return Finding(False, "The camera is frozen: its frames or their stamps repeat. Restart its driver")
    if len(new) < SLOWEST_HZ * seconds or gaps[gaps > STALE_SECONDS].sum() > MOST_LATE_SHARE * seconds:
        return Finding(
            False,
            f"Frames are lost or slow: {len(new) / seconds:.0f} a second, with gaps of up to "
            f"{gaps.max(initial=0):.2f} s. The arm needs a steady 10. More light may help. {_mend_losses()}",
        )
    return Finding(True, f"The camera gives {len(new) / seconds:.0f} frames a second")


def camera_shift(example: Picture, frame: Picture) -> Iterator[Finding]:
    if pixels := Mount(example).shift(frame):
        yield Finding(False, f"The picture has shifted by {pixels:.0f} pixels. If the camera was moved, set up again")


def sightings(settings: PerceptionSettings, seen: Sequence[Mapping[str, bool]]) -> Iterator[Finding]:
    for name in settings.blocks if settings.hand_from_joints else settings.objects:
        what, share = "The hand" if name == HAND else f'The block "{name}"', np.mean([each[name] for each in seen])
        if share >= LEAST_SEEN_SHARE:
            yield Finding(True, f"{what} is seen")
        else:
            advice = "Bring it into full view. If it is, the light has changed too much: set up again"
            yield Finding(False, f"{what} is not seen in {1 - share:.0%} of the frames. {advice}")


def joints(settings: MotorSettings, heard: Sequence[str]) -> Finding:
    topic = settings.joint_states
    if not heard:
        return Finding(False, f"No joint states come on {topic}. Start the arm's driver, or set motor.joint_states")
    if unknown := [name for name in settings.joints if name not in heard]:
        return Finding(False, f'Unknown joint: {topic} has no "{unknown[0]}". {suggestion(unknown[0], heard)}')
    return Finding(True, f"All {len(settings.joints)} joints report their positions")


def controller(topic: str, kind: str, listeners: Sequence[str], others: Sequence[str]) -> Finding:
    """From the types that are listened for on the topic, and the other topics that take the right one."""
    if kind in listeners:
        return Finding(True, f"A controller listens on {topic}")
    if listeners:
        return Finding(False, f"The controller on {topic} takes {listeners[0]}, not {kind}. Change motor.output")
    advice = f"Set motor.topic. {suggestion(topic, others)}" if others else "Start it, and see that it is active"
    return Finding(False, f"The controller is not listening on {topic}. {advice}")


def controller_settings(settings: MotorSettings, node: str, told: Mapping[str, Any]) -> Iterator[Finding]:
    """From those of CONTROLLER_PARAMETERS that the controller has. With the wrong one, the first move is a wild one."""
    interface, joints, units = (told.get(name) for name in CONTROLLER_PARAMETERS)
    if settings.output == "forward" and interface and interface != settings.interface:
        yield Finding(False, f"{node} takes {interface} commands, not {settings.interface}. Change motor.interface")
    # A trajectory names its joints, and an array of numbers does not.
    same = (
        sorted(joints or ()) == sorted(settings.joints)
        if settings.output == "trajectory"
        else joints == settings.joints
    )
    if settings.output in ("forward", "trajectory") and joints and not same:
        yield Finding(False, f"{node} controls the joints [{', '.join(joints)}]. Give the same in motor.joints")
    if settings.output == "twist" and units == "unitless":
        yield Finding(False, f"{node} reads twists as unitless. Set its command_in_type to speed_units")


def motor(settings: MotorSettings, name: str, moves: Sequence[Move]) -> Finding:
    best = max(moves, key=lambda move: move.metres)
    if best.in_joints is None:
        advice = "Check that the controller is active and the arm powered, and motor.joints and motor.interface"
        if settings.output == "twist":
            advice = "Switch Servo to twist commands, and set its command_in_type to speed_units"
        elif settings.quantity == "effort":
            advice += ". Friction may need a larger motor.max_effort"
        return Finding(False, f"The motor {name} moves nothing. {advice}")
    if best.in_picture is None:
        return Finding(
            False, f"The motor {name} moves the arm, but the picture does not change. Is it the right camera?"
        )
    delay = min(move.in_picture for move in moves if move.in_picture is not None)
    if delay > MOST_DELAY_SECONDS:
        slow_arm = best.in_joints > delay / 2
        advice = "Most is in the arm: raise its controller's rate or gains" if slow_arm else (
            "Most is in the camera: use smaller frames, a cable instead of Wi-Fi, and no buffering"
        )  # fmt: skip
        return Finding(False, f"Too much delay: {name} takes {delay:.2f} s to show in the picture. {advice}")
    return Finding(True, f"The motor {name} moved the hand {1000 * best.metres:.0f} mm, seen after {delay:.2f} s")


def _mend_losses() -> str:
    return f"Start the camera with FASTRTPS_DEFAULT_PROFILES_FILE={share_path('config', 'large_frames.xml')}"
