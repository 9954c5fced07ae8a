import json

import cv2
import pytest
from typer.testing import CliRunner

from qual_agent.cli.main import build_app
from qual_agent.visual import VisualLearner


@pytest.mark.needs("gymnasium")
def test_maze_learns_the_papers_task_draws_it_and_keeps_an_earlier_run(tmp_path):
    arguments = ["maze", "--out", str(tmp_path)]
    assert CliRunner().invoke(build_app(), arguments, catch_exceptions=False).exit_code == 0
    result = json.loads((tmp_path / "maze.json").read_text())
    assert result["optimal"] >= 0.97
    assert VisualLearner.load(tmp_path / "visual.json").n_classes == result["classes"] <= 70
    assert all(cv2.imread(str(tmp_path / name)).std() > 0 for name in ("policy.png", "features.png"))
    assert "--overwrite" in str(CliRunner().invoke(build_app(), arguments).exception)
