"""`learn` and `evaluate`, as a user runs them."""

import csv
import json
import signal
import subprocess
import sys
from itertools import islice

import pytest

from qual_agent import Agent
from qual_agent.config import simulated_config
from qual_agent.report.glossary import Glossary

pytestmark = pytest.mark.needs("mujoco")
PROGRAM = sys.executable, "-m", "qual_agent.cli"


def run(*words, cwd=None):
    return subprocess.run([*PROGRAM, *map(str, words)], capture_output=True, text=True, cwd=cwd, check=False)


def succeed(*words, cwd=None):
    done = run(*words, cwd=cwd)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learn") / "première fois"
    return folder, succeed("learn", "--trials", 20, "--out", folder)


def test_learn_masters_the_task_and_says_so(learned):
    folder, output = learned
    result, agent = json.loads((folder / "result.json").read_text()), Agent.load(folder / "agent.json")
    assert (result["steps"], agent.steps, result["trials"], result["world"]) == (4000, 4000, 20, "mujoco")
    assert min(result["hard"], result["uniform"]) >= 0.9
    assert f"Hard trials won: {result['hard']:.1%}" in output
    assert Glossary.of(agent.setup).sentence(agent.rules()[0]) in output
    assert agent.setup == simulated_config().setup()
    assert "\x1b" not in output


def test_the_run_folder_tells_how_it_learned(learned):
    folder, output = learned
    discoveries = [json.loads(line) for line in (folder / "discoveries.jsonl").read_text().splitlines()]
    assert discoveries
    assert all(f"{found['step']}  {found['text']}\n" in output for found in discoveries)
    curve = list(csv.DictReader((folder / "curve.csv").read_text().splitlines()))
    assert [int(point["step"]) for point in curve] == list(range(0, 4001, 500))
    assert float(curve[0]["hard"]) == 0 < float(curve[-1]["hard"])
    assert {0, 4000} <= {clip["step"] for clip in json.loads((folder / "clips.json").read_text())["clips"]}


def test_one_seed_gives_one_agent_whether_or_not_it_sits_trials_on_the_way(tmp_path):
    for trials in "01":
        succeed("learn", "--steps", 700, "--seed", 5, "--trials", trials, "--out", tmp_path / trials)
    assert (tmp_path / "0" / "agent.json").read_bytes() == (tmp_path / "1" / "agent.json").read_bytes()


def test_evaluate_scores_a_saved_agent_with_intervals(learned):
    folder, _ = learned
    rates = json.loads(succeed("evaluate", folder, "--trials", 20, "--json"))
    assert rates["hard"] >= 0.9
    assert 0.6 < rates["hard_interval"][0] < rates["hard"] <= rates["hard_interval"][1]


def test_a_saved_agent_goes_on_in_a_new_folder_and_the_old_one_is_kept(learned, tmp_path):
    folder, _ = learned
    before = (folder / "agent.json").read_bytes()
    succeed("learn", "--resume", folder, "--steps", 50, "--trials", 0, cwd=tmp_path)
    assert Agent.load(tmp_path / "runs" / "learn-1" / "agent.json").steps == 4050
    assert "--overwrite" in run("learn", "--out", folder).stderr
    assert (folder / "agent.json").read_bytes() == before


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_agent(tmp_path, ending):
    words = "learn", "--steps", "1000000", "--trials", "0", "--out", tmp_path
    with subprocess.Popen([*PROGRAM, *words], stdout=subprocess.PIPE, text=True) as learner:
        assert len(list(islice(learner.stdout, 2))) == 2
        learner.send_signal(ending)
        last_line = learner.stdout.readlines()[-1]
    assert learner.returncode == 128 + ending
    assert f"Stopped at step {Agent.load(tmp_path / 'agent.json').steps:,}." in last_line
    assert not (tmp_path / "result.json").exists()


@pytest.mark.needs("gymnasium")
def test_it_finds_true_rules_in_a_gymnasium_environment(tmp_path):
    succeed("learn", "--gym", "qual_agent.experiment.tray_env:qual_agent/Tray-v0", "--steps", 1000, "--out", tmp_path)
    rules = [str(rule) for rule in Agent.load(tmp_path / "agent.json").rules()]
    assert any(rule.startswith("u_1 above 0.") and "makes x_1 increase" in rule for rule in rules)
    assert "is for the motors u_0, u_1, but here they are u_x, u_y" in run("evaluate", tmp_path).stderr


def test_it_finds_the_dead_band_by_watching_a_table(tmp_path):
    import numpy as np

    pushes = np.random.default_rng(0).uniform(-1, 1, 250).repeat(8)
    places = np.cumsum([0, *np.where(abs(pushes) > 0.4, pushes, 0)[:-1]])
    np.savetxt(tmp_path / "run.csv", np.c_[places, pushes], delimiter=";", header="Höhe;Ventil", comments="")
    succeed("learn", "--from", tmp_path / "run.csv", "--motor", "Ventil=-1:1", "--out", tmp_path)
    agent = Agent.load(tmp_path / "agent.json")
    assert agent.steps == 2000
    assert [float(mark) for mark in agent.landmarks("Ventil") if float(mark)] == pytest.approx([-0.4, 0.4], abs=0.05)


def test_the_experiment_writes_its_scores_and_figure(tmp_path):
    words = "--kind", "tiles", "--agents", 2, "--steps", 200, "--every", 100, "--trials", 1, "--jobs", 2
    assert "tiles: hard" in succeed("evaluate", "--experiment", tmp_path, *words)
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    assert [(row["seed"], row["step"]) for row in rows] == [(s, step) for s in "01" for step in ("0", "100", "200")]
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("learn --gym Pendulum-v1 --from run.csv", "not both"),
        ("learn --motor u_x", "need --from"),
        ("learn --from missing.csv", "no file or folder missing.csv"),
        ("learn --profile papr", "paper"),
        ("evaluate", "Give an AGENT"),
        ("evaluate missing.json", "Cannot read missing.json"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing_behind(tmp_path, words, cause):
    done = run(*words.split(), cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert cause in done.stderr
    assert not any(tmp_path.iterdir())
