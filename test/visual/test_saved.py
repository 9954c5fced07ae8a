import json
from pathlib import Path

import cv2
import pytest

from qual_agent.errors import FileError
from qual_agent.visual import VisualLearner

DATA = Path(__file__).parent / "data"


def test_one_seed_gives_one_file_and_loading_changes_nothing(scenes, tmp_path):
    interactions = scenes.choices(80, lambda: scenes.marked(0))
    for name in ("first", "second"):
        learner = VisualLearner(2, seed=3)
        learner.fit(interactions)
        learner.save(tmp_path / name)
    loaded = VisualLearner.load(tmp_path / "first")
    loaded.save(tmp_path / "copy é")
    assert len({file.read_bytes() for file in tmp_path.iterdir()}) == 1
    assert loaded.values() == learner.values()
    assert [loaded.classify(step[0]) for step in interactions] == [learner.classify(step[0]) for step in interactions]


def test_a_file_of_version_1_still_acts_and_goes_on_learning_without_forgetting(scenes):
    learner = VisualLearner.load(DATA / "version_1.json")
    plain, marked = (cv2.imread(str(DATA / name)) for name in ("plain.png", "marked.png"))
    numbers = learner.classify(plain), learner.classify(marked)
    assert (learner.act(plain), learner.act(marked), learner.n_classes) == (0, 1, 2)

    learner.fit(
        scenes.choices(30, lambda: scenes.marked(0))
        + [(scenes.picture(7), index % 2, 5 * (index % 2), None, True) for index in range(24)]
    )
    assert (learner.classify(plain), learner.classify(marked)) == numbers
    assert (learner.act(plain), learner.act(marked), learner.act(scenes.picture(7)), learner.n_classes) == (0, 1, 1, 3)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda saved: saved.update(version=2), "version 2"),
        (lambda saved: saved["features"].pop(), "known features"),
        (lambda saved: saved["features"][0].update(descriptor="00"), "descriptor"),
        (lambda saved: saved["features"][0].update(radius=256), "radius"),
        (lambda saved: saved["groups"][1]["tally"].pop(), "each action"),
        (lambda saved: saved["groups"][1].update(number=9), "never given out"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, damage, cause):
    saved = json.loads((DATA / "version_1.json").read_text())
    damage(saved)
    (tmp_path / "file").write_text(json.dumps(saved))
    with pytest.raises(FileError, match=cause):
        VisualLearner.load(tmp_path / "file")
