import multiprocessing
import os
import random
import time

import pytest

from qual_agent import Agent, FileError
from qual_agent.files import write_atomically


def save_for_ever(agent, path):
    while True:
        agent.save(path)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_kill_at_any_moment_leaves_the_last_saved_agent_whole(tmp_path):
    agent, path, delays = Agent({"u": (-1, 1)}, ["x"]), tmp_path / "agent.json", random.Random(0)
    for step in range(100):
        agent.step({"x": step})
    agent.save(path)
    for _ in range(100):
        saver = multiprocessing.get_context("fork").Process(target=save_for_ever, args=(agent, path))
        saver.start()
        time.sleep(delays.uniform(0, 0.02))
        saver.kill()
        saver.join()
        assert Agent.load(path).steps == 100


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "file", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileError, match="No space left"):
        write_atomically(tmp_path / "file", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
