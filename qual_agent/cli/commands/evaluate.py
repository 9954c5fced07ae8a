"""qual-agent evaluate: trials in MuJoCo, for one saved agent or for the paper's whole experiment."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qual_agent.errors import InputError


def command(
    agent: Annotated[Path | None, Argument(help="A saved agent, or its run folder.")] = None,
    trials: Annotated[
        int | None, Option(min=1, help="Of each regime.  [default: 200, or 100 in an experiment]")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Of the trials, or of an experiment's first learners.")] = 0,
    as_json: Annotated[bool, Option("--json", help="Print an agent's rates for a program.")] = False,
    experiment: Annotated[
        Path | None, Option(metavar="DIR", help="Run the paper's experiment in this folder, or go on with it.")
    ] = None,
    kind: Annotated[
        list[str] | None, Option(help="A profile, or tiles[=WIDTH[,ALPHA]].  [default: paper, tiles, default]")
    ] = None,
    agents: Annotated[int | None, Option(min=1, help="Learners of each kind.  [default: 5]")] = None,
    steps: Annotated[int | None, Option(min=1, help="For each learner.  [default: 340,000]")] = None,
    every: Annotated[int | None, Option(min=1, help="Steps between snapshots.  [default: 20,000]")] = None,
    jobs: Annotated[int | None, Option(min=1, help="Learners at a time.  [default: one for each core]")] = None,
) -> None:
    """Score a saved agent, with confidence intervals, or run the paper's experiment."""
    if bool(agent) == bool(experiment):
        raise InputError("Give an AGENT to score, or --experiment DIR to run the paper's experiment")
    if agent and (kind or agents or steps or every or jobs):
        raise InputError("--kind, --agents, --steps, --every and --jobs need --experiment")
    if experiment and as_json:
        raise InputError("--json is for one agent. An experiment writes its scores as CSV")

    from qual_agent.cli.evaluating import run_experiment, score_agent
    from qual_agent.experiment.study import Plan
    from qual_agent.experiment.trials import TRIALS

    if agent:
        score_agent(agent, trials or TRIALS, seed, as_json=as_json)
    elif experiment:
        given = {"kinds": kind, "agents": agents, "seed": seed, "steps": steps, "every": every, "trials": trials}
        run_experiment(
            Plan.model_validate({name: value for name, value in given.items() if value}), experiment, jobs or -1
        )
