"""How long `explain`, `report` and `--help` take, start-up included, for an agent as old as the paper's.

python benchmarks/explaining.py old.json    # trains the agent first, if there is no such file
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from qual_agent.experiment.families import train
from qual_agent.worlds.toy.pushing import Physics, PushingWorld

PAPER_STEPS = 340_000


def seconds(*words: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "qual_agent.cli", *map(str, words)], check=True, capture_output=True)
    return time.perf_counter() - started


def main(agent: Path, steps: int = PAPER_STEPS, repeats: int = 5) -> None:
    if not agent.exists():
        train(PushingWorld(Physics()), steps, seed=0).save(agent)
    with TemporaryDirectory() as folder:
        commands = {
            "--help": ["--help"],
            "explain": ["explain", agent],
            "explain --goal": ["explain", agent, "--goal", "b_x decreasing"],
            "report": ["report", agent, "--out", Path(folder, "report.html")],
        }
        for name, words in commands.items():
            times = [seconds(*words) for _ in range(repeats)]
            print(f"{name:15} median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    typer.run(main)
