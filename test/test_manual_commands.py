"""What docs/recordings.md and docs/explaining.md show."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from qual_agent import Agent
from qual_agent.cli.main import build_app

ROOT = Path(__file__).parents[1]
RECORDINGS, EXPLAINING = ((ROOT / "docs" / page).read_text() for page in ("recordings.md", "explaining.md"))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command):
        done = CliRunner().invoke(build_app(), shlex.split(command)[1:], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    return run


def shown(start):
    return re.search(f"^{start}.*", RECORDINGS, re.MULTILINE)[0]


def test_the_table_is_read_by_the_command_that_is_shown(run):
    Path("run.csv").write_text(re.search(r"```csv\n(.*?)```", RECORDINGS, re.DOTALL)[1])
    assert "Motors: valve (0 to 1). Continuous: level. Nominal: full." in run(shown("qual-agent learn --from run.csv"))


@pytest.mark.needs("gymnasium")
def test_the_gymnasium_command_runs(run):
    run(shown("qual-agent learn --gym") + " --steps 200 --out run")
    assert Agent.load("run/agent.json").continuous == ("position", "velocity")


@pytest.mark.needs("gymnasium", "mujoco")
def test_the_tray_is_made_as_shown():
    names = {}
    exec(re.search(r"```python\n(.*?)```", RECORDINGS, re.DOTALL)[1], names)
    assert names["observation"] in names["env"].observation_space


@pytest.mark.parametrize("command", re.findall(r"^\|.*`(qual-agent .*)`", EXPLAINING, re.MULTILINE))
def test_each_way_to_see_the_shipped_agent_runs(run, command):
    command = command.replace("AGENT", shlex.quote(str(ROOT / "config" / "tray_agent.json")))
    assert run(command.replace("[--out PAGE]", "--out page.html"))
