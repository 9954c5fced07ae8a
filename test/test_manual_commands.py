"""The manual's commands that need a file, which test_docs.py does not bring."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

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


def test_the_table_is_read_by_the_command_that_is_shown(run):
    Path("run.csv").write_text(re.search(r"```csv\n(.*?)```", RECORDINGS, re.DOTALL)[1])
    command = re.search("^qual-agent learn --from run.csv.*", RECORDINGS, re.MULTILINE)[0]
    assert "Motors: valve (0 to 1). Continuous: level. Nominal: full." in run(command)


@pytest.mark.parametrize("command", re.findall(r"^\|.*`(qual-agent .*)`", EXPLAINING, re.MULTILINE))
def test_each_way_to_see_the_shipped_agent_runs(run, command):
    command = command.replace("AGENT", shlex.quote(str(ROOT / "config" / "tray_agent.json")))
    assert run(command.replace("[--out PAGE]", "--out page.html"))
