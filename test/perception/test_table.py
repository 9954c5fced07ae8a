import cv2
import numpy as np
import pytest

from qual_agent.perception import Tracker
from qual_agent.perception.settings import CameraSettings, PerceptionSettings, tray_points
from qual_agent.perception.table import Table

MATRIX = np.array([[600.0, 0, 319.5], [0, 600, 239.5], [0, 0, 1]])
TURN, SHIFT = np.array([np.radians(135), 0, 0]), np.array([0, 0, 0.6])
POSITION = (0, -0.6 / np.sqrt(2), 0.6 / np.sqrt(2))
POINTS = tray_points((0.4, 0.3))


def seen(places, height=0.0, distortion=None):
    points = np.column_stack([places, np.full(len(places), height)])
    return cv2.projectPoints(points, TURN, SHIFT, MATRIX, distortion)[0][:, 0]


def test_a_tilted_cameras_position_is_found_from_the_corners_alone():
    table = Table(CameraSettings(pixels=seen(POINTS).tolist(), points=POINTS, resolution=(640, 480)))
    assert table.viewpoint == pytest.approx(POSITION, abs=0.005)


def test_a_lens_and_a_height_are_both_undone():
    lens, place = np.array([-0.3, 0.1, 0, 0, 0]), np.array([[0.1, -0.12]])
    pixels = seen(POINTS, distortion=lens).tolist()
    table = Table(
        CameraSettings(pixels=pixels, points=POINTS, matrix=MATRIX.ravel().tolist(), distortion=lens.tolist())
    )
    pixel = seen(place, 0.05, lens)
    assert table.lift(table.to_table(pixel), np.array([0.05]))[0] == pytest.approx(place, abs=1e-4)
    assert table.to_pixels(place, 0.05) == pytest.approx(pixel, abs=0.05)


def test_a_cube_is_placed_by_its_foot_however_it_is_turned_and_touching_in_the_picture_is_not_contact():
    def picture(*cubes):
        frame = np.full((480, 640, 3), 190, np.uint8)
        for place, degrees, colour in cubes:
            foot = cv2.boxPoints((place, (0.04, 0.04), degrees))
            for corners, shade in ((np.vstack([seen(foot), seen(foot, 0.04)]), 0.6), (seen(foot, 0.04), 1)):
                hull = cv2.convexHull(np.round(16 * corners).astype(np.int32))
                cv2.fillPoly(frame, [hull], [shade * level for level in colour], shift=4)
        return frame

    red, blue = (30, 30, 200), (200, 60, 30)
    hand, block = ({"pixel": seen([place], 0.04)[0], "height": 0.04} for place in ((-0.1, 0), (0.1, 0)))
    camera = {"pixels": seen(POINTS), "points": POINTS}
    settings = PerceptionSettings.model_validate({"camera": camera, "hand": hand, "blocks": {"b": block}})
    tracker = Tracker(settings, picture(((-0.1, 0), 0, red), ((0.1, 0), 10, blue)))
    for degrees in (0, 25, 45, 70):
        found = tracker.track(picture(((-0.15, 0.1), degrees, blue)))
        assert (found["b_x"], found["b_y"]) == pytest.approx((-0.15, 0.1), abs=0.0015)
    assert tracker.track(picture(((0, 0.06), 0, blue), ((0, 0), 0, red)))["d"] == pytest.approx(0.02, abs=0.003)
