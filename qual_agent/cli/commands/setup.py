"""qual-agent setup: from a picture and a few clicks to an arm's config file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    source: Annotated[str, Argument(help="A picture, a camera (0, /dev/video0) or an image topic (/image_raw).")],
    out: Annotated[Path, Option(metavar="FILE", help="The config file to write.")] = Path("my_arm.yaml"),
    arm: Annotated[
        str | None, Option(metavar="FILE", help="The arm's settings: your file, or gantry, so101 or servo.")
    ] = None,
    block: Annotated[
        list[str] | None, Option(metavar="[NAME=]X,Y", help="A pixel on a block. Without it, a window asks.")
    ] = None,
    hand: Annotated[str | None, Option(metavar="X,Y", help="A pixel on the hand.")] = None,
    corner: Annotated[
        list[str] | None,
        Option(metavar="X,Y", help="The tray's corners or the marks: far left, far right, near right, near left."),
    ] = None,
    tray: Annotated[str | None, Option(metavar="WIDTH,DEPTH", help="The tray's size in metres.")] = None,
    block_height: Annotated[float | None, Option(min=0, max=1, help="In metres. Asked for if it is needed.")] = None,
    hand_height: Annotated[float, Option(min=0, max=1, help="Metres from the table to the hand's top.")] = 0.0,
    camera_height: Annotated[
        float | None, Option(min=0.05, help="In metres, for a camera that looks straight down.")
    ] = None,
    pose: Annotated[
        list[str] | None,
        Option(metavar="J1,J2,...", help="Joint positions, in place of each pose that you would be asked to show."),
    ] = None,
    moves: Annotated[
        bool,
        Option("--moves", help="In place of touches, let a jointed arm move a mark on its tip about. It asks first."),
    ] = False,
    namespace: Annotated[str, Option(help="That relative topics are in.")] = "qual_agent",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier config and its pictures.")] = False,
) -> None:
    """Point out the block and the hand, show the workspace, and get a config file."""
    from qual_agent.cli.interview import Interview
    from qual_agent.commissioning.draft import Draft
    from qual_agent.commissioning.picks import parse_picks

    picks = parse_picks(block or [], hand, corner or [])
    with Interview(Draft(arm, out, overwrite=overwrite), namespace, pose or [], moves=moves) as interview:
        interview.look(source)
        interview.point_out(picks, tray, block_height, hand_height)
        interview.show_arm()
        if moves:
            interview.move_arm(hand_height, camera_height)
        interview.conclude(camera_height)
