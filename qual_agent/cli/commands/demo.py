"""qual-agent demo: the arm teaches itself to hit the block, in Gazebo, through the camera."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from qual_agent.cli.commands import learn


def command(
    steps: Annotated[int, Option(min=0, max=10**9, help="How many to learn for.")] = learn.STEPS,
    seed: Annotated[int, Option(min=0, max=learn.MOST_SEED, help="One seed gives one agent.")] = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run folder.  [default: a new one in runs/]")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier run in that folder.")] = False,
    trials: Annotated[int | None, Option(min=0, max=10**6, help="Of each regime at the end.  [default: 50]")] = None,
    watch: Annotated[bool, Option("--watch", help="Show the camera, landmarks and goal live, in a browser.")] = False,
) -> None:
    """Watch an arm in Gazebo go from knowing nothing to hitting a block on request."""
    if not (find_spec("rclpy") and find_spec("gz") and find_spec("gz.sim")):
        print("No rclpy, or no Python bindings of Gazebo 10, here: using the MuJoCo world.", file=sys.stderr)
        if watch:
            print("There is no camera to watch without them.", file=sys.stderr)
        learn.command(steps=steps, seed=seed, out=out, overwrite=overwrite, trials=trials)
        return

    from qual_agent import Agent
    from qual_agent.cli.progress import Display
    from qual_agent.cli.stopping import SIGNAL_EXIT_BASE
    from qual_agent.cli.summary import summary
    from qual_agent.experiment.records import Result
    from qual_agent.experiment.run_folder import AGENT, RESULT, VERSION, claim_folder, format_of
    from qual_agent.experiment.trials import RENDERED_TRIALS
    from qual_agent.files import load_versioned
    from qual_agent.report.page import write_report
    from qual_agent.ros.lockstep import run_in_lockstep

    folder = claim_folder(out, "demo", overwrite=overwrite)
    (folder / AGENT).unlink(missing_ok=True)  # The learner would resume from it.
    with Display() as display:
        trials = RENDERED_TRIALS if trials is None else trials
        if ended_by := run_in_lockstep(folder, steps=steps, seed=seed, trials=trials, display=display, watch=watch):
            display.say(f"Stopped. The agent is in {folder / AGENT}" if (folder / AGENT).exists() else "Stopped.")
            sys.exit(SIGNAL_EXIT_BASE + ended_by)
        result = load_versioned(folder / RESULT, format_of(RESULT), VERSION, Result)
        for line in summary(result, Agent.load(folder / AGENT), folder):
            display.say(line)
        display.say(f"See what it learned in {write_report(folder)}")
