"""qual-agent report: what a saved agent knows, as a page to show."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    agent: Annotated[Path, Argument(help="A saved agent, or its run folder.")],
    out: Annotated[Path | None, Option(metavar="PAGE", help="The HTML file.  [default: beside the agent]")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace that file even if it is no report.")] = False,
) -> None:
    """Write one HTML page, which works offline, of what an agent learned and how."""
    from qual_agent.report.page import write_report

    print(f"The report is in {write_report(agent, out, overwrite=overwrite)}")
