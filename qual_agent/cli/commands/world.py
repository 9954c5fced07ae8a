"""qual-agent world: the tray as files for `gz sim`."""

from pathlib import Path
from typing import Annotated

import typer


def command(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Write the Gazebo world into a folder, and print the file to give to `gz sim`."""
    from qual_agent.errors import FileError
    from qual_agent.worlds.description import write_gazebo_world

    if any(folder.glob("*")):
        raise FileError(f"{folder} is not empty")
    print(write_gazebo_world(folder))
