"""qual-agent explain: what a saved agent knows, in sentences."""

import json
import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    agent: Annotated[Path, Argument(help="A saved agent, or its run folder.")],
    goal: Annotated[str | None, Option(metavar="TEXT", help="Show the chain from this goal to the motors.")] = None,
    all_rules: Annotated[bool, Option("--all", help="Every rule in full, and the landmarks.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print all of it as JSON.")] = False,
) -> None:
    """Say what an agent has learned, or how it would reach a goal."""
    from qual_agent.report.chain import chain
    from qual_agent.report.data import agent_data, chain_data
    from qual_agent.report.subject import Subject
    from qual_agent.report.text import chain_lines, everything, overview, wrapped

    subject = Subject.read(agent)
    links = None if goal is None else chain(goal, subject.known)
    if as_json:
        print(json.dumps(chain_data(links, subject.glossary) if links else agent_data(subject), indent=2))
        return
    rules = everything if all_rules else overview
    for line in chain_lines(links, subject.glossary) if links else rules(subject):
        # Piped, a rule stays on one line, for grep.
        print(wrapped(line, shutil.get_terminal_size().columns) if sys.stdout.isatty() else line)
