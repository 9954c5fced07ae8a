import gzip
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qual_agent import Agent, FileError
from qual_agent.experiment.families import score, train
from qual_agent.worlds.toy.pushing import Physics, PushingWorld


def test_save_then_load_changes_nothing(pusher, saved_pusher, tmp_path):
    pusher.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == saved_pusher.read_bytes()


@pytest.mark.parametrize("steps", [0, 160, 735, 800])
def test_a_loaded_agent_goes_on_exactly_as_the_one_that_was_saved(steps, tmp_path):
    world = PushingWorld(Physics())
    original = train(world, steps, seed=5)
    original.save(tmp_path / "saved.json")
    original.interrupt()
    for name, agent in (("original", original), ("loaded", Agent.load(tmp_path / "saved.json"))):
        train(deepcopy(world), 300, 6, agent).save(tmp_path / name)
    assert (tmp_path / "loaded").read_bytes() == (tmp_path / "original").read_bytes()


def test_a_file_of_format_version_1_opens_and_still_pushes(tmp_path):
    stored = Path(__file__).parent / "data" / "agent-v1.json.gz"
    (tmp_path / "agent.json").write_bytes(gzip.decompress(stored.read_bytes()))
    assert score(Agent.load(tmp_path / "agent.json"), PushingWorld(Physics()), 10, seed=0) >= 0.9


def test_it_goes_on_learning_from_a_file_whose_review_took_more_slices_than_it_now_does(edited):
    def lengthen(file):
        premises = {key: file[key] for key in ("landmarks", "rules", "policy_rules", "policies", "senses")}
        file["learning"].update(premises=premises, progress={"turn": 1, "due": 4_001, "steps": 1_500})

    assert train(PushingWorld(Physics()), 5, 0, edited(lengthen)).steps == 4_005


def test_a_file_that_an_editor_saved_with_a_byte_order_mark_and_windows_line_ends_opens(pusher, saved_pusher, tmp_path):
    (tmp_path / "é x.json").write_bytes(saved_pusher.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert Agent.load(tmp_path / "é x.json").rules() == pusher.rules()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda file: file.update(version=2), "format version 2"),
        (lambda file: file.update(format="other"), "not in the format"),
        (lambda file: file.pop("rules"), "rules: Field required"),
        (lambda file: file.update(landmarks=[]), "uses the landmark"),
        (lambda file: file["rules"][0].update(effect="nothing increasing"), "names no variable"),
        (lambda file: file["learning"].update(rows="AAAA"), "memory"),
        (lambda file: file["rules"][0]["regions"][0].update(trials=0), "successes in 0 trials"),
        (lambda file: file["policy_rules"][0]["within"].update(trials=-1), "successes in -1 trials"),
        (lambda file: file["senses"].update(inertia=1.0), "inertia"),
        (lambda file: file["settings"].update(continuous=["x"]), "is no variable"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_with_the_cause(edited, edit, cause):
    with pytest.raises(FileError, match=cause):
        edited(edit)


@settings(max_examples=10, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(kept=st.floats(0, 0.999))
def test_a_file_that_was_cut_short_is_refused(saved_pusher, tmp_path, kept):
    content = saved_pusher.read_bytes()
    (tmp_path / "cut.json").write_bytes(content[: int(kept * len(content))])
    with pytest.raises(FileError, match="damaged"):
        Agent.load(tmp_path / "cut.json")


@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    names=st.lists(st.text(min_size=1, max_size=8), min_size=2, max_size=2, unique=True),
    scale=st.sampled_from([1e-9, 1, 1e9]),
)
def test_rules_survive_saving_whatever_the_names_and_units(tmp_path, names, scale):
    motor, sensed = names
    agent, value = Agent({motor: (-1, 1)}, [sensed]), 0.0
    for _ in range(260):
        value += scale * agent.step({sensed: value})[motor]
    agent.save(tmp_path / "agent.json")
    assert Agent.load(tmp_path / "agent.json").rules() == agent.rules() != []
