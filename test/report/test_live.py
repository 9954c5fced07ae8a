from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest

from qual_agent.config import simulated_config
from qual_agent.report.live import LivePage, Moment
from qual_agent.report.overlay import LANDMARK, REGION, Overlay
from qual_agent.worlds.description import DIMENSIONS

SETTINGS = simulated_config().perception
FRAME = np.zeros((240, 320, 3), np.uint8)
SEEN = {"b_x": 0.0, "b_y": 0.15}


def shown(browser, element, text):
    """Wait until an element of the page holds some text."""
    holds = f"document.getElementById('{element}').textContent.includes('{text}')"
    return browser.evaluate(f"new Promise(done => setInterval(() => {holds} && done(true), 20))")


@pytest.mark.parametrize(("goal", "side"), [("b_x decreasing", 0.055), ("b_x increasing", -0.055)])
def test_the_goals_region_is_drawn_where_the_hand_must_go(pusher, goal, side):
    picture = Overlay(SETTINGS, 2).draw(FRAME, pusher.knowledge, SEEN, goal)
    rows, columns = np.nonzero((picture == REGION).all(axis=2))
    assert (columns.mean() / 2, rows.mean() / 2) == pytest.approx(DIMENSIONS.pixel(side, 0.15), abs=1)


def test_landmarks_are_drawn_round_a_block_only_while_it_is_seen(pusher):
    overlay = Overlay(SETTINGS, 2)
    red = overlay.draw(FRAME, pusher.knowledge, SEEN, "no goal at all")[..., 2]
    assert red.max() > LANDMARK[2] / 2
    assert not overlay.draw(FRAME, pusher.knowledge, {}, "b_x decreasing").any()


def test_the_page_follows_the_run_from_before_the_first_save_to_its_end(browser, pusher, tmp_path):
    moments = [Moment(FRAME, SEEN, steps=7, learning=True, discoveries=["<script> has landmarks"])]
    with closing(LivePage(lambda: moments[-1], tmp_path / "agent.json", SETTINGS)) as page:
        browser.open(page.url)
        assert shown(browser, "doing", "Exploring")
        assert shown(browser, "discoveries", "<script> has")
        pusher.save(tmp_path / "agent.json")
        moments.append(replace(moments[0], goal="b_x decreasing"))
        assert shown(browser, "doing", "b_x decreasing")
        assert shown(browser, "rules", "hand right of the block")
    assert shown(browser, "doing", "has ended")
    assert browser.evaluate("picture.decode().then(() => picture.naturalWidth)") == 800


def test_the_camera_is_not_shown_to_whoever_knows_only_the_port():
    with closing(LivePage(Moment, None, SETTINGS)) as page:
        address = urlsplit(page.url)
        assert address.hostname == "127.0.0.1"
        for path, status in (("/", 404), ("/now", 404), (f"{address.path}now", 200)):
            with closing(HTTPConnection(address.netloc)) as connection:
                connection.request("GET", path)
                assert connection.getresponse().status == status
