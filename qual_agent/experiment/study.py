"""The paper's experiment: several learners of each kind, each scored at intervals as it learns."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from qual_agent.errors import FileError, needs_extra
from qual_agent.experiment.contestants import TILES, contestant
from qual_agent.experiment.loop import run_trials
from qual_agent.experiment.trials import success_rate
from qual_agent.files import load_versioned, save_versioned
from qual_agent.worlds.mujoco import MujocoWorld

with needs_extra("mujoco"):
    import joblib

PLAN, SCORES, FIGURE = "plan.json", "scores.csv", "figure.png"
PLAN_FORMAT, SCORE_FORMAT, VERSION = "qual_agent study", "qual_agent score", 1


class Plan(BaseModel, frozen=True):
    """The defaults are the paper's, with the default profile as a third kind."""

    kinds: tuple[str, ...] = ("paper", TILES, "default")
    agents: int = 5
    """Of each kind. Their seeds count up from `seed`."""
    seed: int = 0
    steps: int = 340_000
    every: int = 20_000
    trials: int = 100

    @property
    def runs(self) -> list[tuple[str, int]]:
        return [(kind, self.seed + index) for index in range(self.agents) for kind in dict.fromkeys(self.kinds)]

    @property
    def snapshots(self) -> list[int]:
        return [*range(0, self.steps, self.every), self.steps]


class Score(BaseModel):
    kind: str
    seed: int
    step: int
    trials: int
    hard: float | None
    uniform: float | None


def run_study(plan: Plan, folder: Path, jobs: int = -1) -> list[Score]:
    """Do whatever of the plan is not yet in the folder, on joblib's current backend, and return every score."""
    for kind in plan.kinds:
        contestant(kind, plan.seed)  # A misspelt kind is refused now, not by a worker an hour from now.
    _claim(plan, folder)
    joblib.Parallel(jobs)(joblib.delayed(_run)(plan, folder.resolve(), kind, seed) for kind, seed in plan.runs)
    return [load_versioned(path, SCORE_FORMAT, VERSION, Score) for path in score_files(plan, folder)]


def score_files(plan: Plan, folder: Path) -> Iterator[Path]:
    """Where each score is, or will be. One that exists is done."""
    return (_files(folder, kind, seed, step)[1] for kind, seed in plan.runs for step in plan.snapshots)


def _claim(plan: Plan, folder: Path) -> None:
    if (folder / PLAN).exists():
        earlier = load_versioned(folder / PLAN, PLAN_FORMAT, VERSION, Plan)
        for name, value in earlier:
            # No run depends on another, so kinds and learners can be added later.
            if name not in ("kinds", "agents") and value != getattr(plan, name):
                raise FileError(
                    f"{folder} holds an experiment whose {name} is {value}. Give the same, or a new folder."
                )
    elif folder.is_dir() and any(folder.iterdir()):
        raise FileError(f"{folder} holds other files. Give a new folder, or that of an experiment to go on with.")
    else:
        save_versioned(folder / PLAN, PLAN_FORMAT, VERSION, plan)


def _run(plan: Plan, folder: Path, kind: str, seed: int) -> None:
    learner, reached, latest = None, 0, None
    for step in plan.snapshots:
        snapshot, score = _files(folder, kind, seed, step)
        if not score.exists():
            learner = learner or contestant(kind, seed, latest)
            # Each stretch has its own world and seeds, so a run that was interrupted goes on as it would have.
            learning_seed, trial_seed = np.random.SeedSequence([seed, step]).generate_state(2).tolist()
            learner.learn(step - reached, learning_seed)
            learner.save(snapshot)
            outcomes = list(run_trials(learner.player(trial_seed), MujocoWorld(), trial_seed, plan.trials))
            hard, uniform = success_rate(outcomes, "hard"), success_rate(outcomes, "uniform")
            result = Score(kind=kind, seed=seed, step=step, trials=plan.trials, hard=hard, uniform=uniform)
            save_versioned(score, SCORE_FORMAT, VERSION, result)
        else:
            learner = None
        reached, latest = step, snapshot


def _files(folder: Path, kind: str, seed: int, step: int) -> tuple[Path, Path]:
    run = folder / f"{kind}-{seed}"
    return run / f"{step}.json", run / f"{step}-score.json"
