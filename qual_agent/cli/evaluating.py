"""The two jobs of `evaluate`: scoring one saved agent, and running the paper's experiment."""

import json
import signal
import threading
from collections import Counter
from pathlib import Path

from qual_agent.cli.progress import Display
from qual_agent.cli.summary import rate_line
from qual_agent.experiment.agents import load_agent
from qual_agent.experiment.figure import draw_figure, mean_and_error
from qual_agent.experiment.loop import attempts, run_trials
from qual_agent.experiment.run_folder import write_table
from qual_agent.experiment.study import FIGURE, SCORES, Plan, run_study, score_files
from qual_agent.experiment.trials import REGIMES, Outcome, confidence_interval
from qual_agent.worlds.mujoco import MujocoWorld
from qual_agent.worlds.world import Direction

POLL_SECONDS = 1.0


def score_agent(path: Path, trials: int, seed: int, *, as_json: bool) -> None:
    world = MujocoWorld()
    outcomes = run_trials(attempts(load_agent(path, world), world), world, seed, trials)
    if as_json:
        print(json.dumps(_rates(list(outcomes), trials)))
        return
    done: list[Outcome] = []
    with Display() as display:
        display.begin("Trials", trials * len(REGIMES))
        for outcome in outcomes:
            done.append(outcome)
            display.update(len(done))
    for regime in REGIMES:
        held = [outcome for outcome in done if outcome.trial.regime == regime]
        display.say(rate_line(regime, sum(outcome.won for outcome in held) / trials, trials))
        for direction in Direction:
            wins = [outcome.won for outcome in held if outcome.trial.direction is direction]
            display.say(f"  {direction.name.lower()}: {sum(wins)} of {len(wins)}")
        for reason, count in Counter(outcome.reason for outcome in held if not outcome.won).most_common():
            display.say(f"  {reason}: {count}")


def _rates(outcomes: list[Outcome], trials: int) -> dict[str, object]:
    rates: dict[str, object] = {"trials": trials}
    for regime in REGIMES:
        wins = sum(outcome.won for outcome in outcomes if outcome.trial.regime == regime)
        rates |= {regime: wins / trials, f"{regime}_interval": confidence_interval(wins, trials)}
    return rates


def run_experiment(plan: Plan, folder: Path, jobs: int) -> None:
    # joblib ends its workers on Ctrl-C, and would leave them running on SIGTERM.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    files, over = list(score_files(plan, folder)), threading.Event()

    def follow() -> None:
        """The workers may be on other machines, so their files are the only sign of progress."""
        while not over.wait(POLL_SECONDS):
            display.update(sum(file.exists() for file in files))

    with Display() as display:
        display.begin("Snapshots scored", len(files))
        threading.Thread(target=follow, daemon=True).start()
        try:
            scores = run_study(plan, folder, jobs)
        except KeyboardInterrupt:
            display.say("Stopped. The same command goes on from the last snapshots.")
            raise
        finally:
            over.set()
    write_table(folder / SCORES, scores)
    draw_figure(scores, folder / FIGURE)
    display.say(f"Trials won after {plan.steps:,} steps, as mean ± standard error:")
    for kind in plan.kinds:
        rates = ((regime, *mean_and_error(scores, kind, plan.steps, regime)) for regime in REGIMES)
        cells = [
            f"{regime} {mean:.1%}" + (f" ± {error:.1%}" if plan.agents > 1 else "") for regime, mean, error in rates
        ]
        display.say(f"  {kind}: {', '.join(cells)}")
    display.say(f"The scores are in {folder / SCORES}, and the curves in {folder / FIGURE}")
