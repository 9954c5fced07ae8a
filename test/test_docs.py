"""The manual, as a new user follows it. A new page or example is found and tried with no change here."""

import importlib.util
import os
import re
import runpy
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from qual_agent.cli.main import build_app
from qual_agent.errors import FileError, MissingExtraError

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SHORTENED = {
    "learn": "--steps=20 --trials=0",
    "maze": "--steps=20",
    "evaluate": "--trials=1",
    "--experiment": "--steps=20 --every=20 --agents=1 --jobs=1",
}
"""What is added to a command that holds such a word. Of an option that is given twice, the last counts."""
NEED_ROS = ("demo", "setup", "check")
"""These commands are only parsed here. test/ros runs them."""


def examples(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(examples(page, "sh|bash")).replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line.removeprefix("./run "), comments=True))]


def pages_with(find):
    return pytest.mark.parametrize("page", [page for page in PAGES if find(page)], ids=lambda page: page.name)


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def skip_for_an_extra(error):
    if isinstance(error, MissingExtraError) and not os.environ.get("CI"):
        pytest.skip(str(error))


@pages_with(lambda page: examples(page, "python"))
def test_the_python_examples_run(page, elsewhere):
    """In order, and sharing their names. Those that need a robot are run in test/ros."""
    import cv2
    import numpy as np

    frame = np.full((480, 640, 3), 190, np.uint8)
    cv2.circle(frame, (180, 300), 25, (30, 30, 200), cv2.FILLED)
    cv2.circle(frame, (412, 230), 30, (200, 60, 30), cv2.FILLED)
    names = {"bgr_frame": frame}
    for example in examples(page, "python"):
        code, imported = compile(example, page.name, "exec"), re.findall(r"^(?:from|import) (\w+)", example, re.M)
        if "qual_agent.ros" not in example and all(map(importlib.util.find_spec, imported)):
            try:
                exec(code, names)
            except MissingExtraError as error:
                skip_for_an_extra(error)
                raise


@pages_with(lambda page: [words for words in commands(page) if words[0] == "qual-agent"])
def test_the_programs_commands_run(page, elsewhere):
    """In order, and shortened. One may fail only for want of a file that the reader is to bring."""
    for words in (words[1:] for words in commands(page) if words[0] == "qual-agent"):
        only_parsed = words[0] in NEED_ROS or "{" in "".join(words)  # Braces are for the shell to expand.
        more = ["--help"] if only_parsed else [flag for word in words for flag in SHORTENED.get(word, "").split()]
        result = CliRunner().invoke(build_app(), [*words, *more])
        skip_for_an_extra(result.exception)
        absent = [word for word in words[1:] if not (word[0] == "-" or word.isdigit() or Path(word).exists())]
        wants_a_file = isinstance(result.exception, FileError) and any(word in str(result.exception) for word in absent)
        assert result.exit_code == 0 or wants_a_file, (words, result.output, result.exception)


@pages_with(commands)
def test_other_commands_name_nodes_launch_arguments_scripts_and_extras_that_exist(page):
    for words in commands(page):
        match words:
            case ["ros2", "run", "qual_agent", program, *_]:
                assert program == "qual-agent" or (ROOT / "qual_agent" / "ros" / "nodes" / f"{program}.py").exists()
            case ["ros2", "launch", "qual_agent", file, *arguments]:
                declared = re.findall(r'DeclareLaunchArgument\(\s*"(\w+)"', (ROOT / "launch" / file).read_text())
                assert {argument.partition(":=")[0] for argument in arguments} <= set(declared)
            case ["python", "-m", module, *_]:
                assert importlib.util.find_spec(module)
            case ["python", script, *_]:
                assert (ROOT / script).exists()
            case ["pip", "install", wanted, *_] if wanted.startswith(".["):
                assert all(f'"{extra}": [' in (ROOT / "setup.py").read_text() for extra in wanted[2:-1].split(","))


def test_the_example_robot_learns_its_switch_and_reaches_it():
    assert runpy.run_path(str(ROOT / "examples" / "own_robot.py"))["attempt"].status == "succeeded"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
