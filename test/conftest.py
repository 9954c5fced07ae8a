import importlib.util
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for module in marker.args:
            if importlib.util.find_spec(module) is None:
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{module} is not installed")


@pytest.fixture(scope="session")
def copy_source():
    """Copies what a build reads into a new folder, since a build leaves files beside its source."""

    def copy(folder):
        for name in ("qual_agent", "config", "interfaces", "launch", "resource", "urdf"):
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("package.xml", "pyproject.toml", "setup.cfg", "setup.py"):
            shutil.copy(ROOT / name, folder)

    return copy
