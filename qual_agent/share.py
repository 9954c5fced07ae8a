"""Where the package's urdf/, config/ and launch/ folders are, however it was installed."""

from pathlib import Path

from qual_agent.errors import FileError


def share_path(*parts: str) -> Path:
    """A shipped file: beside the source in a checkout, and under the prefix's share/ after pip or colcon."""
    package = Path(__file__).resolve().parent
    for folder in (package.parent, *(prefix / "share" / package.name for prefix in package.parents)):
        if (folder / "package.xml").is_file():
            return folder.joinpath(*parts)
    raise FileError(f"The installation at {package} has no share folder. Install qual_agent again.")
