import importlib
import os
import subprocess
import sys
import sysconfig

import pytest

from qual_agent import Agent
from qual_agent.errors import MissingExtraError


def run(*command, **options):
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True, **options)


@pytest.mark.needs("mujoco", "pip", "setuptools")
def test_a_wheel_built_from_a_git_url_learns_outside_the_checkout(tmp_path, copy_source):
    source, prefix = tmp_path / "source", tmp_path / "mon été"
    copy_source(source)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=no"]
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *step)
    pip, offline = [sys.executable, "-m", "pip"], ["--no-deps", "--no-index", "--no-cache-dir"]
    run(*pip, "wheel", *offline, "--no-build-isolation", "--wheel-dir", tmp_path, f"git+{source.as_uri()}")
    run(*pip, "install", *offline, "--ignore-installed", "--no-compile", "--prefix", prefix, *tmp_path.glob("*.whl"))

    library = sysconfig.get_path("purelib", "posix_prefix", vars={"base": str(prefix)})
    there = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": library}}
    shared = run(sys.executable, "-c", "from qual_agent.share import share_path; print(share_path())", **there)
    assert shared.stdout.strip() == str(prefix / "share" / "qual_agent")
    run(prefix / "bin" / "qual-agent", "learn", "--steps=20", "--trials=1", "--out=run", **there)
    assert Agent.load(tmp_path / "run" / "agent.json").steps == 20
    assert (tmp_path / "run" / "report.html").exists()


@pytest.mark.parametrize(
    ("module", "library", "extra"),
    [
        ("worlds.mujoco", "mujoco", "mujoco"),
        ("experiment.study", "joblib", "mujoco"),
        ("worlds.gym", "gymnasium", "gym"),
        ("worlds.maze", "gymnasium", "gym"),
        ("recordings.bag", "rosbags", "recordings"),
        ("motor.jointed", "pinocchio", "arm"),
    ],
)
def test_a_missing_extra_names_the_command_that_installs_it(monkeypatch, module, library, extra):
    for name in {library, *(name for name in sys.modules if name.startswith(f"{library}."))}:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, f"qual_agent.{module}", raising=False)
    with pytest.raises(MissingExtraError, match=rf'pip install ".\[{extra}\]"'):
        importlib.import_module(f"qual_agent.{module}")
