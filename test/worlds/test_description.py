"""The description in a real `gz sim` server. Put another Gazebo first on PATH to try that one."""

import os
import re
import secrets
import shutil
import signal
import subprocess
import time
from xml.etree import ElementTree

import pytest

from qual_agent.worlds.description import (
    ARM_MODEL,
    BLOCK_MODEL,
    CAMERA_TOPIC,
    DIMENSIONS,
    HAND_LINK,
    JOINTS,
    WORLD_NAME,
    expand,
    write_gazebo_world,
)


def test_the_world_names_nothing_that_is_online(tmp_path):
    uris = [uri.text for uri in ElementTree.parse(write_gazebo_world(tmp_path)).iter("uri")]
    assert sorted(uris) == sorted(map(str, tmp_path.glob("*.urdf")))


def test_the_arm_has_links_3_cm_wide_that_pass_over_the_block():
    arm = ElementTree.fromstring(expand("arm.urdf"))
    boom = next(visual for visual in arm.iter("visual") if visual.find("material").get("name") == "boom")
    width, _, thickness = map(float, boom.find("geometry/box").get("size").split())
    height = float(boom.find("origin").get("xyz").split()[2])
    assert width == 0.03
    assert DIMENSIONS.block_height < height - thickness / 2 < height + thickness / 2 < DIMENSIONS.hand_height


@pytest.fixture
def gz(tmp_path):
    if not shutil.which("gz"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("gz is not installed")
    environment = {**os.environ, "GZ_PARTITION": secrets.token_hex(4), "GZ_IP": "127.0.0.1"}
    # The ROS wheels point this at their own libraries, with which Gazebo aborts.
    environment.pop("LD_LIBRARY_PATH", None)
    world = write_gazebo_world(tmp_path / "a földer")
    server = subprocess.Popen(["gz", "sim", "-r", "-s", world], env=environment, start_new_session=True)
    yield lambda *words: subprocess.check_output(["gz", *words], env=environment, text=True, timeout=120)
    os.killpg(server.pid, signal.SIGKILL)
    server.wait()


def eventually(check):
    deadline = time.monotonic() + 120
    while not check():
        assert time.monotonic() < deadline


def test_gz_sim_offers_frames_forces_poses_and_placing(gz):
    def x_of(model, link):
        text = gz("topic", "-e", "-n", "6", "-t", f"/model/{model}/pose")
        return float(re.findall(rf'name: "[\w:]*{link}"\s+position {{\s+(?:x: (\S+))?', text)[-1] or 0)

    eventually(lambda: CAMERA_TOPIC in gz("topic", "-l").split())
    assert re.search(r"width: 320\s+height: 240", gz("topic", "-e", "-n", "1", "-t", CAMERA_TOPIC))

    def pushed_to_the_limit():
        force = f"/model/{ARM_MODEL}/joint/{JOINTS['u_x']}/cmd_force"
        gz("topic", "-t", force, "-m", "gz.msgs.Double", "-p", "data: -500")
        return x_of(ARM_MODEL, HAND_LINK) == pytest.approx(DIMENSIONS.reach_x[0], abs=0.001)

    def placed():
        types = "--reqtype", "gz.msgs.Pose", "--reptype", "gz.msgs.Boolean"
        request = f'name: "{BLOCK_MODEL}" position {{x: 0.05 y: 0.25}}'
        gz("service", "-s", f"/world/{WORLD_NAME}/set_pose", *types, "--timeout", "5000", "--req", request)
        return x_of(BLOCK_MODEL, BLOCK_MODEL) == pytest.approx(0.05, abs=0.001)

    eventually(pushed_to_the_limit)
    eventually(placed)
