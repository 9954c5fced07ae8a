"""The report: one HTML page that needs no other file, no network and no script."""

import math
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from qual_agent.errors import FileError
from qual_agent.experiment.run_folder import AGENT, PAGE
from qual_agent.files import write_atomically
from qual_agent.report import graph
from qual_agent.report.atlas import Atlas
from qual_agent.report.axis import Axis
from qual_agent.report.histograms import histograms
from qual_agent.report.story import Story, has_moved, rules_known
from qual_agent.report.subject import Subject

SIGNATURE = b'<meta name="generator" content="qual_agent report">'
HEAD_BYTES = 1_000
MOST_DISCOVERIES = 600  # half from the start of a long run, and half from its end

TEMPLATES = Environment(
    loader=PackageLoader("qual_agent.report", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(
    count="{:,}".format,
    percent="{:.0%}".format,
    degrees=lambda radians: round(math.degrees(radians)),
    opening=lambda text: text[:1].upper() + text[1:],
)


def write_report(agent: Path, out: Path | None = None, *, overwrite: bool = False) -> Path:
    """Write the page of an agent or a run folder, by default beside the agent. It replaces only an earlier report."""
    subject = Subject.read(agent)
    out = out or default_page(subject.file)
    if out.exists() and not out.is_file():
        raise FileError(f"{out} is not a file. Give the page's own name, such as {PAGE}")
    if out.exists() and not overwrite and not _is_report(out):
        raise FileError(f"{out} exists, and is not a report. Choose another name, or add --overwrite.")
    write_atomically(out, render(subject, Story.of(subject)).encode(errors="backslashreplace"))
    return out


def default_page(agent: Path) -> Path:
    return agent.with_name(PAGE if agent.name == AGENT else f"{agent.stem}.{PAGE}")


def render(subject: Subject, story: Story) -> str:
    known, told = subject.known, subject.discoveries
    half = MOST_DISCOVERIES // 2
    page = TEMPLATES.get_template("page.html.jinja")
    return page.render(
        signature=SIGNATURE.decode(),
        subject=subject,
        glossary=subject.glossary,
        story=story,
        landmark_count=sum(len(known.space(name).landmarks) for name in known.variables.names),
        atlas=Atlas.of(subject),
        graph=graph.graph(subject),
        node_size=(graph.NODE_WIDTH, graph.NODE_HEIGHT),
        histograms=histograms(subject),
        discoveries=told[:half] + told[half:][-half:],
        rules_known=rules_known(told),
        time=Axis(0, max(subject.steps, *(point.step for point in story.curve), 1)),
        Axis=Axis,
        has_moved=has_moved,
    )


def _is_report(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return SIGNATURE in file.read(HEAD_BYTES)
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}") from error
