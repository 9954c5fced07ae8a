"""A run of `learn`: the agent takes its steps, and what it finds is shown and kept as it goes."""

import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from qual_agent.cli.progress import Display
from qual_agent.cli.sources import Source
from qual_agent.cli.stopping import deferred_signals
from qual_agent.cli.summary import introduction, summary
from qual_agent.errors import QualAgentError
from qual_agent.experiment.curve import CURVE_TRIALS, curve_point, is_checkpoint
from qual_agent.experiment.loop import attempts, run_trials
from qual_agent.experiment.records import Result
from qual_agent.experiment.run_folder import RunFolder
from qual_agent.experiment.trials import REGIMES, Outcome, Regime
from qual_agent.learner.agent import Agent
from qual_agent.report.page import write_report

SAVE_INTERVAL = 30.0
"""Seconds. The most learning that a power cut or SIGKILL can cost."""


class LearningRun:
    def __init__(self, agent: Agent, source: Source, folder: Path, seed: int) -> None:
        self._agent, self._source, self._folder, self._seed = agent, source, RunFolder(folder), seed
        self._display = Display()

    def carry_out(self, steps: int) -> None:
        """Learn for so many steps, run the trials, and sum up. A signal or a failure saves the agent and ends it."""
        started = time.monotonic()
        with self._display, deferred_signals() as self._stop_if_asked:
            try:
                self._learn(steps)
                outcomes = self._examine()
            except (SystemExit, QualAgentError):
                self._save()
                self._display.say(f"Stopped at step {self._agent.steps:,}. The agent is in {self._folder.agent_path}")
                raise
        seconds = time.monotonic() - started
        result = Result.of(
            outcomes, steps=self._agent.steps, world=self._source.name, wall_seconds=seconds, seed=self._seed
        )
        self._folder.save_result(result)
        for line in summary(result, self._agent, self._folder.path):
            self._display.say(line)
        self._display.say(f"See what it learned in {write_report(self._folder.path)}")

    def _learn(self, steps: int) -> None:
        self._display.say(introduction(self._agent))
        self._display.begin("Learning", steps)
        self._checkpoint()
        told, saved_at = len(self._agent.discoveries), time.monotonic()
        for done, _ in enumerate(islice(self._source.experience(self._agent), steps), start=1):
            for discovery in self._agent.discoveries[told:]:
                self._folder.log_discovery(discovery.step, discovery.kind, str(discovery))
                self._display.say(f"{discovery.step:>6}  {discovery}")
                told += 1
            self._display.update(done)
            if is_checkpoint(self._agent.steps) and done < steps:
                self._checkpoint()
            if time.monotonic() - saved_at > SAVE_INTERVAL:
                self._save()
                saved_at = time.monotonic()
            self._stop_if_asked()
        self._save()

    def _checkpoint(self) -> None:
        self._save()
        self._record(list(self._run_trials(min(CURVE_TRIALS, self._source.trials), ["hard"])))

    def _examine(self) -> list[Outcome]:
        self._display.begin("Trials", self._source.trials * len(REGIMES))
        outcomes = []
        for outcome in self._run_trials(self._source.trials, REGIMES):
            outcomes.append(outcome)
            self._display.update(len(outcomes))
        self._record(outcomes)
        return outcomes

    def _run_trials(self, count: int, regimes: Sequence[Regime]) -> Iterator[Outcome]:
        if count and (arena := self._source.arena):
            # The saved copy sits the trials, since an attempt would interrupt what the agent itself is practising.
            player = attempts(Agent.load(self._folder.agent_path), arena)
            for outcome in run_trials(player, arena, self._seed, count, regimes):
                yield outcome
                self._stop_if_asked()

    def _record(self, outcomes: Sequence[Outcome]) -> None:
        self._folder.add_to_curve(curve_point(self._agent, outcomes))
        if self._source.arena and outcomes:
            self._folder.add_clips(self._agent.steps, self._source.arena.layout, outcomes)

    def _save(self) -> None:
        self._agent.save(self._folder.agent_path)
