"""qual-agent learn: an agent learns in one process, with no ROS."""

from pathlib import Path
from typing import Annotated

from typer import Option

from qual_agent.errors import InputError

STEPS = 4_000
"""Three minutes and twenty seconds of robot time."""
MOST_SEED = 2**32 - 1


def command(
    steps: Annotated[int | None, Option(min=0, help=f"How many.  [default: {STEPS:,}, or the whole recording]")] = None,
    seed: Annotated[int, Option(min=0, max=MOST_SEED, help="One seed gives one agent.")] = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run folder.  [default: a new one in runs/]")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier run in that folder.")] = False,
    profile: Annotated[str, Option(help='"paper" is the method as published.')] = "default",
    resume: Annotated[Path | None, Option(metavar="AGENT", help="Go on from a saved agent.")] = None,
    trials: Annotated[int | None, Option(min=0, help="Trials of each regime at the end.  [default: 200]")] = None,
    gym: Annotated[str | None, Option(metavar="ID", help="Learn in this Gymnasium environment.")] = None,
    names: Annotated[str, Option(metavar="A,B,...", help="With --gym: what to call its observations.")] = "",
    recording: Annotated[Path | None, Option("--from", help="Learn by watching this bag or CSV file.")] = None,
    motor: Annotated[
        list[str] | None, Option(metavar="NAME[=LOW:HIGH[:REST]]", help="With --from: a motor. Repeat for each.")
    ] = None,
    nominal: Annotated[
        list[str] | None, Option(metavar="NAME", help="With --from: a nominal variable.  [default: those only 0 or 1]")
    ] = None,
    ignore: Annotated[list[str] | None, Option(metavar="NAME", help="With --from: something to leave out.")] = None,
    period: Annotated[float | None, Option(help="With --from: seconds a step.  [default: as recorded]")] = None,
    time: Annotated[
        str | None, Option(metavar="NAME[=UNIT]", help="With --from: a CSV file's clock.  [default: time=s]")
    ] = None,
    namespace: Annotated[str | None, Option(help="With --from: which robot in the bag.")] = None,
) -> None:
    """Learn on the tray in MuJoCo, in a Gymnasium environment, or from a recording."""
    if gym and recording:
        raise InputError("Give --gym or --from, not both")
    if resume and profile != "default":
        raise InputError("A saved agent keeps its profile. Give --resume or --profile, not both")
    if names and not gym:
        raise InputError("--names needs --gym")
    if not recording and (motor or nominal or ignore or period is not None or time or namespace):
        raise InputError("--motor, --nominal, --ignore, --period, --time and --namespace need --from")
    if trials and (gym or recording):
        raise InputError("Trials are run on the tray alone. To score a saved agent there: qual-agent evaluate AGENT")

    from qual_agent.cli import sources
    from qual_agent.cli.learning import LearningRun
    from qual_agent.experiment.run_folder import claim_folder
    from qual_agent.recordings.recording import Recording

    if recording:
        source = sources.from_recording(
            Recording(
                recording,
                motors=motor or [],
                nominal=nominal or [],
                ignore=ignore or [],
                period=period,
                namespace=namespace,
                time=time,
            )
        )
    elif gym:
        source = sources.from_gym(gym, seed, [name.strip() for name in names.split(",")] if names else [])
    else:
        source = sources.from_tray(seed, trials)
    agent = source.resumed(resume) if resume else source.agent(seed, profile)
    wanted = (source.length or STEPS) if steps is None else min(steps, source.length or steps)
    LearningRun(agent, source, claim_folder(out, "learn", overwrite=overwrite), seed).carry_out(wanted)
