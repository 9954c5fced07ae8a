import pytest

from docs.settings_page import PAGE, page
from qual_agent.commissioning.draft import EXAMPLE_ARMS
from qual_agent.config import load_config, read_config_file, simulated_config
from qual_agent.errors import FileError
from qual_agent.motor.settings import MotorSettings
from qual_agent.share import share_path

CLEAN = """\
perception:
  example: vue aérienne.png
  hand: {pixel: [10.0, 20.5]}
  blocks:
    b: {pixel: [30.0, 40.0]}
  ask: true
motor:
  interface: position
  joints: [x, y]
  workspace: {x: [0.0, 0.5], y: [0.0, 1.0]}
  max_speed: 0.05
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        (path := tmp_path / "mon bras é.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(path)

    return load


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(".0,", ",").replace(".0]", "]"),
        CLEAN.replace("true", "TRUE"),
        CLEAN.replace("0.05", "5e-2"),
        "# Mon bras\n---\n" + CLEAN.replace("\n", "  \n\n"),
    ],
    ids=["CRLF", "BOM", "UTF-16", "whole numbers", "TRUE", "exponent", "comments and blanks"],
)
def test_a_config_as_people_save_it_means_the_same(load, tmp_path, variant):
    assert load(variant) == load(CLEAN)
    assert load(variant).perception.example == tmp_path / "vue aérienne.png"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("max_speed", "max_sped"), 'motor: there is no setting "max_sped". Did you mean "max_speed"'),
        (CLEAN[CLEAN.index("motor:") :], "no `perception:` section. `qual-agent setup"),
        (CLEAN.replace("motor:", "moter:"), 'Did you mean "motor"'),
        (CLEAN.replace("b: {pixel", "b: {pixle"), 'blocks.b: .*Did you mean "pixel"'),
        (CLEAN.replace("0.05", "0,05"), "motor.max_speed: .*number"),
        (CLEAN.replace("0.05", "50"), "motor.max_speed: .*1"),
        (CLEAN.replace("0.05", ".nan"), "motor.max_speed"),
        (CLEAN.replace("0.05", "yes"), "max_speed.* a number"),
        (CLEAN + "  max_speed: 0.9\n", 'line 12: "max_speed" is given twice'),
        (CLEAN.replace("[0.0, 0.5]", "[0.5, 0.0]"), "workspace.x: give the lower end first"),
        (CLEAN.replace("  interface: position\n", ""), "effort, velocity or position"),
        (CLEAN + "  topic: /joint_states\n", "must not be published on"),
        (CLEAN + "  topic: my arm\n", "motor.topic"),
        (CLEAN.replace("  ask", "\task"), "line 6"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        ("", "sections"),
        ("#" * 200_000, "limit"),
    ],
    ids=lambda value: value[:20] if len(value) < 80 else "",
)
def test_a_mistake_is_refused_with_file_place_and_cause(load, content, cause):
    with pytest.raises(FileError, match=f"mon bras é.yaml.*{cause}"):
        load(content)


def test_an_agent_from_another_set_up_is_noticed_but_a_changed_topic_is_no_matter(load):
    remembered = load(CLEAN).setup()
    load(CLEAN + "  topic: /other\n").check_setup(remembered, "agent.json")
    with pytest.raises(FileError, match=r"agent\.json .* differs in motor\.joints\."):
        load(CLEAN.replace("[x, y]", "[y, x]")).check_setup(remembered, "agent.json")
    with pytest.raises(FileError, match="another set-up"):
        load(CLEAN).check_setup(simulated_config().setup(), "agent.json")


@pytest.mark.parametrize("name", EXAMPLE_ARMS)
def test_each_example_arm_is_valid_and_slow_and_has_no_workspace_to_inherit(name):
    motor = MotorSettings(**read_config_file(share_path("config", f"{name}.yaml"))["motor"])
    assert motor.max_speed <= 0.1
    assert not motor.bounded


def test_the_settings_page_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == page(), "Run: python -m docs.settings_page"
