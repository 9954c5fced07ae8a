import importlib.util
import os

import pytest


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for module in marker.args:
            if importlib.util.find_spec(module) is None:
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{module} is not installed")
