import json
import re
import sys
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest

from qual_agent.experiment.families import train
from qual_agent.worlds.toy.pushing import Physics, PushingWorld

pytestmark = pytest.mark.needs("rclpy")


@pytest.fixture(autouse=True)
def no_desktop(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.needs("gz")
def test_the_demo_says_where_to_watch_and_leaves_a_report(ros, tmp_path):
    options = ["--watch", "--steps", 20, "--trials", 0, "--out", tmp_path / "run"]
    demo = ros.run(sys.executable, "-m", "qual_agent.cli", "demo", *options)
    assert demo.wait(500) == 0, demo.output
    assert "Watch it at http://127.0.0.1:" in demo.output
    assert "in 20 steps" in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")


def test_the_viewer_shows_the_camera_the_goal_and_the_agents_rules(ros):
    from sensor_msgs.msg import Image
    from std_msgs.msg import Header, String

    from qual_agent.experiment.records import CurvePoint
    from qual_agent.ros.goal_status import GoalStatus
    from qual_agent.ros.images import image_message
    from qual_agent.ros.progress import Progress

    agent = train(PushingWorld(Physics()), 2_000, 0)
    agent.save(ros.folder / "agent.json")
    viewer = ros.start("viewer", agent=str(ros.folder / "agent.json"))
    images, bulletins = ros.publisher(Image, "debug_image"), ros.publisher(String, "progress")
    url = ros.wait_for(lambda: re.search(r"http://127\.0\.0\.1:\S+", viewer.output))[0]
    progress = Progress(
        stamp=1,
        steps=5,
        known=CurvePoint(step=0, landmarks=0, rules=0),
        ready=True,
        goal=GoalStatus("b_x decreasing", 1),
        discoveries=[],
    )

    def publish():
        images.publish(image_message(np.zeros((240, 320, 3), np.uint8), Header()))
        bulletins.publish(String(data=progress.model_dump_json()))

    def complete():
        with build_opener(ProxyHandler({})).open(f"{url}now") as answer:
            now = json.load(answer)
        return now["picture"] and now["steps"] == "5" and now

    now = ros.wait_for(complete, repeat=publish)
    assert now["doing"] == "Goal: b_x decreasing"
    assert now["rules"][0] == str(agent.rules()[0])
    assert viewer.end() == 0
