import math

import cv2
import numpy as np
import pytest

from benchmarks.scenes import SHAPES, TRAY, Scene
from benchmarks.tracking import CLOSE_PIXELS, WRONG_PIXELS, follow
from qual_agent.errors import InputError
from qual_agent.perception import Tracker
from qual_agent.perception.settings import tray_points

RED, BLUE, GREEN, GREY = (30, 30, 200), (200, 60, 30), (40, 170, 40), (90, 90, 90)
TABLE = (200, 200, 200)


def square(x, y, side=30, degrees=0):
    return cv2.boxPoints(((x, y), (side, side), degrees))


def picture(*shapes, table=TABLE):
    """Polygons in colours, drawn four times finer than the pixels."""
    fine = np.full((960, 1280, 3), table, np.uint8)
    for polygon, colour in shapes:
        cv2.fillPoly(fine, [np.round(4 * np.array(polygon) + 1.5).astype(np.int32)], colour)
    return cv2.resize(fine, (320, 240), interpolation=cv2.INTER_AREA)


def bar(left, width=15):
    return [(left, 0), (left + width, 0), (left + width, 240), (left, 240)]


HAND, BLOCK = (square(60, 60, 24), RED), (square(200, 120), BLUE)


@pytest.fixture
def tracker():
    return Tracker.from_example(picture(HAND, BLOCK), hand=(60, 60), blocks={"b": (200, 120)})


def test_it_gives_the_papers_variables_in_pixels_to_a_fraction_of_one(tracker):
    seen = tracker.track(picture((square(100.25, 120.5, 24), RED), (square(180.75, 119.25), BLUE)))
    assert list(seen) == ["h_x", "h_y", "h_a", "b_x", "b_y", "b_a", "c_x", "c_y", "d"]
    assert list(seen.values())[:-1] == pytest.approx([100.25, 120.5, 1, 180.75, 119.25, 1, -80.5, 1.25], abs=0.2)
    assert seen["d"] == pytest.approx(53.5, abs=0.8)


@pytest.mark.parametrize("degrees", [0, 20, 45])
@pytest.mark.parametrize("link", [GREY, TABLE, GREEN], ids=["grey", "as the table", "green"])
def test_a_still_block_keeps_its_place_while_a_link_passes_over_it(tracker, degrees, link):
    block = (square(200, 150, degrees=degrees), BLUE)
    before = tracker.track(picture(HAND, block))
    for left in np.arange(160, 226, 1.75):
        seen = tracker.track(picture(HAND, block, (bar(left), link)))
        if link == TABLE and not seen["b_a"]:  # A link that cannot be seen may leave the block in doubt.
            continue
        assert (seen["b_x"], seen["b_y"]) == pytest.approx(
            (before["b_x"], before["b_y"]), abs=0.8 if link == TABLE else 0
        )


def test_a_block_that_moves_and_turns_under_a_link_is_followed_without_lag(tracker):
    for step in range(20):
        seen = tracker.track(
            picture(HAND, (square(200 - 1.5 * step, 120, degrees=2 * step), BLUE), (bar(180, 12), GREY))
        )
        assert (seen["b_x"], seen["b_y"]) == pytest.approx((200 - 1.5 * step, 120), abs=0.6)


@pytest.mark.parametrize("degrees", [0, 30, 45])
@pytest.mark.parametrize("gap", [0, 4])
def test_d_is_the_gap_between_the_outlines_also_at_a_corner(tracker, degrees, gap):
    block = square(200, 120, degrees=degrees)
    x, y = block[block[:, 0].argmin()]
    assert tracker.track(picture((square(x - 12 - gap, y, 24), RED), (block, BLUE)))["d"] == pytest.approx(gap, abs=0.9)


@pytest.mark.parametrize("cover", [bar(170, 60), bar(188, 60)], ids=["all", "all but a strip"])
def test_a_hidden_block_is_not_seen_rather_than_guessed_and_is_found_again_anywhere(tracker, cover):
    for block in (BLOCK, (square(200, 170), BLUE)):
        seen = tracker.track(picture(HAND, block, (cover, GREY)))
        if seen["b_a"]:
            assert (seen["b_x"], seen["b_y"]) == pytest.approx(block[0].mean(axis=0), abs=1)
    seen = tracker.track(picture(HAND))
    assert (seen["h_a"], seen["b_a"]) == (True, False)
    assert all(math.isnan(seen[name]) for name in ("b_x", "b_y", "c_x", "c_y", "d"))
    assert tracker.track(picture(HAND, (square(40, 200, degrees=30), BLUE)))["b_x"] == pytest.approx(40, abs=0.5)


@pytest.mark.parametrize("strip", [-3, 0, 1, 2, 3, 4])
def test_a_block_at_the_rim_of_a_tray_keeps_its_place(tracker, strip):
    seen = tracker.track(picture(HAND, (bar(215 + strip, 30), (0, 0, 0)), BLOCK))
    assert (seen["b_x"], seen["b_y"]) == pytest.approx((200, 120), abs=0.8)


def test_things_of_the_same_colour_are_not_taken_for_a_hidden_block():
    twin, scrap = (square(280, 40), BLUE), (square(100, 200, 14), BLUE)
    tracker = Tracker.from_example(picture(HAND, BLOCK, twin), hand=(60, 60), blocks={"b": (200, 120)})
    assert not tracker.track(picture(HAND, twin, scrap))["b_a"]
    assert tracker.track(picture(HAND, twin, scrap, BLOCK))["b_x"] == pytest.approx(200, abs=0.5)


def test_clutter_is_remembered_while_a_link_of_the_tables_colour_passes_but_not_for_ever():
    twin = (square(280, 40), BLUE)
    tracker = Tracker.from_example(picture(HAND, BLOCK, twin), hand=(60, 60), blocks={"b": (200, 120)})
    for frames_gone, found in ((5, False), (25, True)):
        for frame in [picture(HAND)] * frames_gone + [picture(HAND, twin)]:
            seen = tracker.track(frame)
        assert seen["b_a"] == found


def test_a_dark_link_that_takes_on_the_hands_colour_is_not_learned_as_part_of_it():
    purple, link = (160, 50, 95), ([(55, 60), (65, 60), (65, 240), (55, 240)], (50, 34, 40))
    frame = picture(link, (HAND[0], purple), (BLOCK[0], GREEN), table=(70, 105, 165))
    seen = Tracker.from_example(frame, hand=(60, 60), blocks={"b": (200, 120)}).track(frame)
    assert (seen["h_x"], seen["h_y"]) == pytest.approx((60, 60), abs=0.5)


def test_a_twin_that_came_while_the_block_was_hidden_is_given_up_when_the_block_shows_again(tracker):
    twin = (square(60, 190), BLUE)
    for shapes in [(BLOCK, (bar(170, 60), GREY), twin)] * 8 + [(BLOCK, twin)] * 8:
        seen = tracker.track(picture(HAND, *shapes))
    assert seen["b_x"] == pytest.approx(200, abs=0.5)


@pytest.mark.parametrize(
    ("colour", "table"),
    [((250,) * 3, (120,) * 3), ((15,) * 3, (200,) * 3), (BLUE, (0, 0, 0)), ((220, 180, 160), TABLE)],
)
def test_white_black_and_pale_things_and_black_tables_work_too(colour, table):
    tracker = Tracker.from_example(picture(HAND, (BLOCK[0], colour), table=table), (60, 60), {"b": (200, 120)})
    assert tracker.track(picture(HAND, (square(150, 150, degrees=10), colour), table=table))["b_x"] == pytest.approx(
        150, abs=0.5
    )


def test_other_blocks_have_variables_of_their_own():
    frame = picture(HAND, BLOCK, (square(120, 60), GREEN))
    seen = Tracker.from_example(frame, (60, 60), {"b": (200, 120), "vert é": (120, 60)}).track(frame)
    assert [seen[f"vert é_{name}"] for name in ("x", "y", "a", "c_x", "c_y", "d")] == pytest.approx(
        [120, 60, 1, -60, 0, 33], abs=0.8
    )


def test_with_the_corners_a_tilted_camera_gives_metres_and_a_gap_on_the_table():
    scene = Scene(4, troubles=("tilt",), shape="disc")
    hand, block = (scene.pixels(scene.start[name])[0] for name in "hb")
    corners = scene.pixels(np.array(tray_points(TRAY)) @ (1, 1j))
    tracker = Tracker.from_example(scene.example, hand, {"b": block}, corners=corners, size=TRAY)
    seen = tracker.track(scene.shoot(0.05 - 0.03j, 0.05 + 0.1j, 0).frame)
    assert (seen["b_x"], seen["b_y"], seen["d"]) == pytest.approx((0.05, 0.1, 0.13 - 0.03 - 0.0233), abs=0.001)


def test_it_survives_a_room_with_every_trouble_for_every_shape():
    sightings = [each for seed in range(2, 2 + len(SHAPES)) for each in follow(Scene(seed), 50)]
    assert np.mean([each.error <= CLOSE_PIXELS for each in sightings if each.shown >= 0.5]) >= 0.99
    assert not any(each.error > WRONG_PIXELS for each in sightings)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hand": (400, 60)}, "outside the picture"),
        ({"hand": (10, 200)}, "the hand: it does not stand out"),
        ({"hand": (math.nan, 1)}, "finite"),
        ({"hand": (200, 120)}, "same thing"),
        ({"blocks": {"h": (200, 120)}}, "rename a block"),
        ({"frame": np.zeros((240, 320), np.uint8)}, "BGR"),
        ({"frame": picture(HAND, BLOCK, (bar(55, 10), RED))}, "runs off the picture"),
        ({"size": (1, 1)}, "both"),
        ({"size": (1, 1), "corners": [(0, 0), (300, 200), (300, 0), (0, 200)]}, "same order"),
    ],
)
def test_a_mistake_in_the_example_is_refused_with_its_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        Tracker.from_example(**{"frame": picture(HAND, BLOCK), "hand": (60, 60), "blocks": {"b": (200, 120)}} | changes)


def test_any_frame_of_the_right_size_gets_an_answer_and_another_size_is_refused(tracker):
    random = np.random.default_rng(0)
    for frame in (picture(table=(0, 0, 0)), picture(table=BLUE), random.integers(0, 256, (240, 320, 3), np.uint8)):
        assert not tracker.track(frame)["b_a"]
    assert tracker.track(picture(HAND, BLOCK))["b_a"]
    with pytest.raises(InputError, match="160×240, but the camera was set up at 320×240"):
        tracker.track(picture(HAND, BLOCK)[:, ::2])
