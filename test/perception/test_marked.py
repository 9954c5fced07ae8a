import cv2
import numpy as np
import pytest

from benchmarks.scenes import HEIGHT, TRAY, WIDTH, Scene
from qual_agent.perception import Tracker
from qual_agent.perception.settings import tray_points

SIDE = 0.05
CARD = 0.7 * SIDE * np.array([-1 + 1j, 1 + 1j, 1 - 1j, -1 - 1j])  # The marker, and a white margin.
HAND, BLOCK = -0.1 - 0.05j, 0.08 + 0.04j


class Room:
    """A tilted, blurred and noisy view of cards with markers on them."""

    def __init__(self, family="4X4_50", seed=3):
        self.scene = Scene(seed, ("tilt", "light", "cast", "blur", "noise", "texture"))
        self.dictionary = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{family}"))
        hand, block = (self.scene.pixels(place)[0] for place in (HAND, BLOCK))
        corners = self.scene.pixels(np.array(tray_points(TRAY)) @ (1, 1j))
        self.tracker = Tracker.from_example(self.shoot((7, BLOCK, 0)), hand, {"b": block}, corners, TRAY)

    def shoot(self, *cards, progress=0):
        picture = self.scene.room.copy()
        draw = getattr(cv2.aruco, "generateImageMarker", None) or cv2.aruco.drawMarker
        for number, place, angle in ((3, HAND, 0), *cards):
            card = cv2.blur(np.pad(draw(self.dictionary, number, 120), 24, constant_values=255), (3, 3))
            pixels = self.scene.pixels(place + CARD * np.exp(1j * angle))
            view = cv2.getPerspectiveTransform(
                np.float32([(0, 0), (168, 0), (168, 168), (0, 168)]) - 0.5, np.float32(pixels)
            )
            ink = np.dstack([np.float32(20 + 0.8 * card)] * 3)
            cv2.warpPerspective(ink, view, (WIDTH, HEIGHT), picture, borderMode=cv2.BORDER_TRANSPARENT)
        return self.scene.photograph(picture, progress)

    def block(self, *cards, progress=0):
        seen = self.tracker.track(self.shoot(*cards, progress=progress))
        return complex(seen["b_x"], seen["b_y"])


@pytest.mark.parametrize("family", ["4X4_50", "5X5_100", "6X6_250", "ARUCO_ORIGINAL", "APRILTAG_36h11"])
def test_markers_of_the_common_families_give_places_and_the_gap(family):
    room = Room(family)
    seen = room.tracker.track(room.shoot((7, HAND + 0.09, np.pi / 2)))
    assert [seen[name] for name in ("h_x", "h_y", "c_x", "c_y", "d")] == pytest.approx(
        [HAND.real, HAND.imag, -0.09, 0, 0.09 - SIDE], abs=0.002
    )


def test_a_marker_is_followed_as_it_slides_turns_and_jumps_in_drifting_light():
    room = Room()
    for step in range(20):
        place = BLOCK - 0.004j * step + (step > 12) * (-0.2 + 0.12j)
        assert room.block((7, place, 0.2 * step), progress=step / 20) == pytest.approx(place, abs=0.001)


def test_a_still_marker_keeps_exactly_its_place():
    room = Room()
    assert len({room.block((7, BLOCK, 0.3)) for _ in range(8)}) == 1


def test_another_number_or_two_of_its_own_is_not_taken_for_a_hidden_marker():
    room = Room()
    assert np.isnan(room.block((8, BLOCK, 0)))
    assert np.isnan(room.block((7, -0.15 + 0.1j, 0), (7, 0.15 - 0.1j, 0)))
    assert room.block((7, BLOCK, 0), (7, 0.15 - 0.1j, 0)) == pytest.approx(BLOCK, abs=0.001)
