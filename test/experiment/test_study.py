import pytest

from qual_agent.errors import FileError, QualAgentError

pytestmark = pytest.mark.needs("mujoco", "joblib")


def study(folder, **changes):
    from qual_agent.experiment.study import Plan, run_study

    small = {"kinds": ("tiles", "default"), "agents": 1, "steps": 1_000, "every": 400, "trials": 1}
    return run_study(Plan(**small | changes), folder, jobs=1)


def test_an_interrupted_study_redoes_only_what_is_missing_and_ends_the_same(tmp_path):
    whole = study(tmp_path)
    assert [(score.kind, score.step) for score in whole] == [
        (kind, step) for kind in ("tiles", "default") for step in (0, 400, 800, 1_000)
    ]
    weights = (tmp_path / "tiles-0" / "1000.json").read_bytes()
    for file in [*tmp_path.glob("*/800-score.json"), *tmp_path.glob("*/1000*")]:
        file.unlink()
    done = {file: file.stat().st_mtime_ns for file in tmp_path.glob("*/400*")}

    assert study(tmp_path) == whole
    assert (tmp_path / "tiles-0" / "1000.json").read_bytes() == weights
    assert {file: file.stat().st_mtime_ns for file in done} == done


def test_a_kind_can_be_added_to_a_finished_study(tmp_path):
    first = study(tmp_path, kinds=("tiles",), steps=10)
    assert study(tmp_path, kinds=("tiles", "tiles=0.4"), steps=10)[:2] == first


def test_a_folder_is_not_shared_between_two_plans(tmp_path):
    study(tmp_path, kinds=("tiles",), steps=10)
    with pytest.raises(FileError, match="whose steps is 10"):
        study(tmp_path, kinds=("tiles",), steps=20)


def test_a_folder_that_holds_other_files_is_left_alone(tmp_path):
    (tmp_path / "figure.png").touch()
    with pytest.raises(FileError, match="holds other files"):
        study(tmp_path)


@pytest.mark.parametrize("kind", ["papr", "tiles=wide", "tiles=0"])
def test_an_unknown_kind_is_refused_before_anything_is_written(tmp_path, kind):
    with pytest.raises(QualAgentError, match=kind.rpartition("=")[2]):
        study(tmp_path, kinds=("tiles", kind))
    assert not any(tmp_path.iterdir())
