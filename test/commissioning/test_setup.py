"""`qual-agent setup` on a picture, which needs no ROS."""

import cv2
import pytest
import yaml
from typer.testing import CliRunner

from benchmarks import toy_arm
from qual_agent.cli.main import build_app
from qual_agent.config import load_config
from qual_agent.errors import QualAgentError
from qual_agent.perception import Tracker
from qual_agent.perception.pictures import write_png


def flag(name, values):
    return f"--{name}={','.join(map(str, values))}"


BLOCK, HAND = flag("block", toy_arm.pixel(toy_arm.BLOCK)), flag("hand", toy_arm.pixel(toy_arm.MIDDLE))
CORNERS = [flag("corner", toy_arm.pixel(mark)) for mark in toy_arm.MARKS]


@pytest.fixture
def setup(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_png("ma vue é.png", toy_arm.picture(toy_arm.MIDDLE))

    def setup(*arguments, source="ma vue é.png", answers=None):
        result = CliRunner().invoke(build_app(), ["setup", source, *arguments], answers, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return load_config("my_arm.yaml")

    return setup


def test_a_picture_and_flags_give_a_config_that_tracks_in_metres_wherever_it_is_moved(setup, tmp_path):
    setup(BLOCK, HAND, *CORNERS, "--tray=0.16,0.2", "--arm=gantry", "--pose=0,0.3", "--pose=0.2,0.1")
    (moved := tmp_path / "elsewhere").mkdir()
    for path in list(tmp_path.glob("my_arm.*")):
        path.rename(moved / path.name)
    config = load_config(moved / "my_arm.yaml")
    seen = Tracker(config.perception).track(toy_arm.picture(toy_arm.MIDDLE, (0.21, -0.04)))
    assert (seen["b_x"], seen["b_y"]) == pytest.approx((-0.05, -0.04), abs=0.001)
    assert config.motor.workspace.model_dump() == {"x": (0, 0.2), "y": (0.1, 0.3)}
    assert config.keep == "-0.040 < b_x < 0.040 and -0.050 < b_y < 0.050"
    assert cv2.imread(str(moved / "my_arm.tracked.png")).shape == (240, 320, 3)


def test_clicks_do_the_same_as_flags(setup, monkeypatch):
    from matplotlib.backend_bases import FigureCanvasBase
    from matplotlib.figure import Figure

    clicks = [[toy_arm.BLOCK], [toy_arm.MIDDLE], toy_arm.MARKS, []]
    monkeypatch.setattr("matplotlib.pyplot.subplots", lambda **_: (figure := Figure(), figure.subplots()))
    monkeypatch.setattr(FigureCanvasBase, "required_interactive_framework", "a window")
    monkeypatch.setattr(Figure, "ginput", lambda *_, **__: [toy_arm.pixel(place) for place in clicks.pop(0)])
    perception = setup(answers="0.16,0.2\n0.01\n").perception
    assert perception.blocks["b"].pixel == pytest.approx(toy_arm.pixel(toy_arm.BLOCK), abs=0.1)
    assert (perception.blocks["b"].height, perception.camera.points[0], clicks) == (0.01, (-0.08, 0.1), [])


@pytest.mark.needs("pinocchio")
def test_on_a_jointed_arm_four_touches_fit_the_camera_to_the_base(setup, tmp_path):
    def pose(x, y, height):
        return flag("pose", toy_arm.pose(x, y, height))

    (tmp_path / "toy.urdf").write_text(toy_arm.URDF)
    motor = {"output": "trajectory", "joints": toy_arm.JOINTS, "tip": "tip_link", "urdf": "toy.urdf"}
    (tmp_path / "toy.yaml").write_text(yaml.safe_dump({"motor": motor, "perception": {"hand": {"radius": 0.01}}}))
    arguments = ["--arm=toy.yaml", BLOCK, *CORNERS, "--block-height=0.03", *(pose(*mark, 0) for mark in toy_arm.MARKS)]
    with pytest.raises(QualAgentError, match="50 mm above the table"):
        setup(*arguments, pose(0.26, 0, 0.05))
    config = setup(*arguments, pose(0.26, 0, 0.015))
    assert config.motor.workspace.model_dump(mode="json") == toy_arm.WORKSPACE
    seen = Tracker(config.perception).track(toy_arm.picture(None), hand=(0.27, 0.06))
    assert (seen["b_x"], seen["b_y"], seen["d"]) == pytest.approx((*toy_arm.BLOCK, 0.03), abs=0.002)


def test_an_earlier_config_is_replaced_only_when_asked(setup):
    setup(BLOCK, HAND)
    with pytest.raises(QualAgentError, match="--overwrite"):
        setup(BLOCK, HAND)
    assert list(setup(BLOCK.replace("=", "=blue="), HAND, "--overwrite").perception.blocks) == ["blue"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([BLOCK], "--hand"),
        (["--block=12", HAND], "2 numbers"),
        (["--block=5,5", HAND], "does not stand out"),
        ([BLOCK, HAND, *CORNERS[:3]], "four times"),
        ([BLOCK, HAND, "--tray=1,1"], "corners"),
        ([BLOCK, HAND, "--arm=gantry", "--pose=0,0"], "One more --pose"),
        ([BLOCK, HAND, "--arm=gantry", "--pose=0,0", "--pose=0.2,0"], "under 3 cm"),
        ([BLOCK, HAND, "--arm=gantry", "--moves"], "with a `tip`"),
        ([BLOCK, HAND, "--arm=so101", "--moves"], "camera's topic"),
        ([BLOCK, HAND, *CORNERS, "--tray=40,30"], "metres"),
        ([BLOCK, "--arm=so101"], "four marks"),
        ([BLOCK, HAND, "--arm=gantri"], 'Did you mean "gantry"'),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(setup, tmp_path, arguments, cause):
    with pytest.raises(QualAgentError, match=cause):
        setup(*arguments)
    assert not list(tmp_path.glob("my_arm*"))


def test_a_file_that_is_no_picture_is_named(setup, tmp_path):
    (tmp_path / "notes.png").write_text("hello")
    with pytest.raises(QualAgentError, match=r"notes\.png.*not a PNG"):
        setup(BLOCK, HAND, source="notes.png")
    with pytest.raises(QualAgentError, match="Cannot read my view"):
        setup(BLOCK, HAND, source="my view")
