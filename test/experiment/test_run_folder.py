import pytest

from qual_agent.errors import FileError
from qual_agent.experiment.records import CurvePoint
from qual_agent.experiment.run_folder import RunFolder, claim_folder


def test_each_default_run_gets_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [str(claim_folder(None, "learn")) for _ in range(2)] == ["runs/learn-1", "runs/learn-2"]


@pytest.mark.parametrize("file", ["agent.json", "result.json"])
def test_an_earlier_run_is_not_overwritten_unasked(tmp_path, file):
    (tmp_path / file).write_text("an hour's work")
    with pytest.raises(FileError, match=f"{file} is from an earlier run.*--overwrite"):
        claim_folder(tmp_path, "learn")
    assert (tmp_path / file).read_text() == "an hour's work"


def test_overwriting_keeps_the_old_agent_until_there_is_a_new_one_and_keeps_other_files(tmp_path):
    for file in ("agent.json", "result.json", "notes.txt"):
        (tmp_path / file).write_text("old")
    claim_folder(tmp_path, "learn", overwrite=True)
    assert {file.name for file in tmp_path.iterdir() if file.read_text()} == {"agent.json", "notes.txt"}


def test_a_run_that_never_started_leaves_its_folder_free(tmp_path):
    assert claim_folder(tmp_path, "learn") == claim_folder(tmp_path, "learn")


def test_a_folder_that_cannot_be_made_is_refused_before_the_run(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FileError, match="Cannot write"):
        claim_folder(tmp_path / "file" / "run", "learn")


def test_the_curve_has_one_row_for_each_step(tmp_path):
    folder = RunFolder(tmp_path)
    for step, hard in ((0, None), (500, 0.5), (500, 0.75)):
        folder.add_to_curve(CurvePoint(step=step, landmarks=1, rules=2, hard=hard))
    assert (tmp_path / "curve.csv").read_text() == "step,landmarks,rules,trials,hard\n0,1,2,0,\n500,1,2,0,0.75\n"
