"""qual-agent check: try a real arm's whole loop, and say what is wrong."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


def command(
    config: Annotated[Path, Argument(help="The file that `qual-agent setup` wrote.")],
    yes: Annotated[bool, Option("--yes", help="Make the small moves without asking first.")] = False,
    namespace: Annotated[str, Option(help="That relative topics are in.")] = "qual_agent",
) -> None:
    """Test the camera, the joints and the controller, and then each motor with a small move."""
    from qual_agent.config import load_config
    from qual_agent.learner.qualitative.goals import parse_goal
    from qual_agent.ros.presence import needs_ros

    if (loaded := load_config(config)).keep:
        parse_goal(loaded.keep, loaded.variables)
    with needs_ros():
        from qual_agent.ros.checkup import check_arm

    problems, moved = 0, False

    def confirm(question: str) -> bool:
        nonlocal moved
        moved = yes or typer.confirm(question)
        return moved

    for finding in check_arm(config.absolute(), namespace, confirm):
        typer.echo(finding)
        problems += not finding.good
    if not moved:
        typer.echo("The arm was not moved, so its motors are untested.")
    if problems or not moved:
        raise typer.Exit(1)
    typer.echo(f"All is well. Next: ros2 launch qual_agent arm.launch.py config:={config}")
