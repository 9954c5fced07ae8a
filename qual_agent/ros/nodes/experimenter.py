"""Puts the block back while the agent learns, then sets it trials and judges them from the true poses."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, Protocol

from geometry_msgs.msg import TransformStamped
from pydantic import BaseModel, Field
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import String

from qual_agent.errors import FileError, QualAgentError
from qual_agent.experiment.curve import is_checkpoint
from qual_agent.experiment.experimenter import Caretaker, Referee
from qual_agent.experiment.trials import RENDERED_TRIALS
from qual_agent.ros.parameters import declare_settings
from qual_agent.ros.progress import Progress, read_progress
from qual_agent.ros.recorder import Recorder
from qual_agent.ros.remote import BridgedSimulator, LockstepSimulator, RemoteLearner
from qual_agent.ros.running import finish, run_node
from qual_agent.ros.topics import BURSTS, listen
from qual_agent.ros.truth import POSES_KEPT, Truth
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.tray import LAYOUT, goal_text
from qual_agent.worlds.world import Pose, Poses

LOGGED_PARTS = 10

Places = Mapping[str, Pose]
Stage = Callable[[Progress, Poses], Places | None]
"""Takes one step, and returns the blocks to put down, or None to hold the simulator back."""


class ExperimenterSettings(BaseModel, extra="forbid"):
    simulator: Literal["lockstep", "bridge"] = Field(
        "lockstep", description="`lockstep` for the simulator node, `bridge` for `gz sim` behind ros_gz_bridge."
    )
    steps: int | None = Field(None, ge=0, description="The agent's age when trials begin. Default: no trials.")
    trials: int = Field(RENDERED_TRIALS, ge=0, description="How many of each regime.")
    curve_trials: int = Field(0, ge=0, description="Hard trials at each point of the learning curve.")
    seed: int = Field(0, ge=0, description="Of the block's places and the trials.")
    out: Path | None = Field(None, description="The run folder. Default: a new one in runs/.")


class Display(Protocol):
    def begin(self, stage: str, total: int) -> None: ...

    def update(self, done: int) -> None: ...

    def say(self, line: str) -> None: ...


class ExperimenterNode(Node):
    def __init__(self, display: Display | None = None, **options: Any) -> None:
        super().__init__("experimenter", **options)
        self.settings = settings = declare_settings(self, ExperimenterSettings)
        self.display = display or LogDisplay(self)
        self.recorder = Recorder(settings.out, settings.seed)
        self.caretaker = Caretaker(LAYOUT, settings.seed)
        self.referee: Referee
        self.learner = RemoteLearner(self)
        self.simulator = (LockstepSimulator if settings.simulator == "lockstep" else BridgedSimulator)(self)
        self.truth = Truth()
        self.heard: deque[Progress] = deque(maxlen=POSES_KEPT)
        self.last: Progress | None = None
        self.stage: Stage = self._wait_for_the_ring
        self.pending: list[Future] = []
        self.held: tuple[float, Places] | None = None
        self.saved = Future()
        listen(self, TransformStamped, "truth", self._on_truth, BURSTS)
        listen(self, String, "progress", self._on_progress, BURSTS)

    def _on_truth(self, message: TransformStamped) -> None:
        self.truth.hear(message)
        self._catch_up()

    def _on_progress(self, message: String) -> None:
        self.heard.append(read_progress(message))
        self._catch_up()

    def _catch_up(self) -> None:
        """Take each of the learner's steps once its true poses have come too."""
        if self.heard and self.heard[-1].stamp < self.heard[0].stamp:  # Time has jumped back.
            self.heard = deque([self.heard[-1]], POSES_KEPT)
        while self.heard and (poses := self.truth.at(self.heard[0].stamp)):
            progress = self.heard.popleft()
            self.pending = []
            try:
                places = self.stage(progress, poses)
            except QualAgentError as error:  # No fault of the message, so it must not pass for a malformed one.
                finish(error)
                return
            self.last, self.held = progress, None if places is None else (progress.stamp, places)
            for future in self.pending:
                future.add_done_callback(self._release)
            self._release()

    def _release(self, _: Future | None = None) -> None:
        """Let the simulator go on, once the learner has taken up all that it was asked."""
        if self.held and (self.held[1] or all(future.done() for future in self.pending)):
            self.simulator.proceed(*self.held)
            self.held = None

    def _wait_for_the_ring(self, progress: Progress, _: Poses) -> Places | None:
        if not (progress.ready and self.learner.connected and self.simulator.connected):
            return None
        # In lockstep only a step of the world gives a frame one period later, so every run begins at the same state.
        if self.last and math.isclose(progress.stamp - self.last.stamp, DIMENSIONS.period, rel_tol=0.5):
            self.stage = self._tend
            self.recorder.follow(progress)
            if self.settings.steps is not None and not self._is_grown(progress):
                self.display.begin("Learning", self.settings.steps)
                self.pending.append(self.learner.set_mode("learn"))
        return {}

    def _tend(self, progress: Progress, poses: Poses) -> Places:
        learning = self._follow_learning(progress)
        if self._is_grown(progress) or (learning and self.settings.curve_trials and is_checkpoint(progress.steps)):
            self.stage = self._prepare_trials
            self.pending.append(self.learner.set_mode("act"))
        elif learning:  # The block is left alone while the agent pursues someone's goals.
            places = self.caretaker.tick(poses)
            if self.caretaker.placing:
                self.learner.interrupt(after=progress.stamp)
            return places
        return {}

    def _prepare_trials(self, progress: Progress, _: Poses) -> Places:
        if self._follow_learning(progress):  # In real time it learns a little longer.
            self.pending.append(self.learner.set_mode("act"))
            return {}
        self.stage = self._examine
        if self._is_grown(progress):
            self.referee = Referee(LAYOUT, self.settings.seed, self.settings.trials)
            self.display.begin("Trials", self.referee.total)
        else:
            self.referee = Referee(LAYOUT, self.settings.seed, self.settings.curve_trials, ["hard"])
        self.saved = self.learner.save()
        self.pending.append(self.saved)
        return {}

    def _examine(self, progress: Progress, poses: Poses) -> Places:
        if self.saved.done() and not self.saved.result().success:
            raise FileError(self.saved.result().message)
        if self.referee.finished:
            self._conclude(progress)
            return {}
        call = self.referee.tick(poses)
        if call.start:
            self.pending.append(self.learner.ask(goal_text(call.start.block, call.start.direction)))
        if call.outcome and self._is_grown(progress):
            self.display.update(len(self.referee.outcomes))
        if call.outcome and progress.goal and progress.goal.running:
            self.pending.append(self.learner.cancel(progress.goal.goal))
        return call.places

    def _conclude(self, progress: Progress) -> None:
        outcomes = self.referee.outcomes
        self.recorder.add_trials(progress, outcomes)
        if self._is_grown(progress):
            result = self.recorder.finish(progress, outcomes)
            if isinstance(self.display, LogDisplay):  # A display of the caller's comes with its own summary.
                self.display.say(f"Finished, in {self.recorder.folder.path}: {result}")
                self.recorder.write_report()
            self.stage = lambda *_: None
            finish()
        else:
            wins = sum(outcome.won for outcome in outcomes)
            self.display.say(f"At step {progress.steps:,} it won {wins} of {len(outcomes)} hard trials")
            self.stage = self._tend
            self.pending.append(self.learner.set_mode("learn"))

    def _follow_learning(self, progress: Progress) -> bool:
        """Record and show a step in which the agent learned, and say whether this was one."""
        if self.last is None or progress.steps == self.last.steps:
            return False
        self.recorder.follow(progress)
        for discovery in progress.discoveries:
            self.display.say(discovery.text)
        self.display.update(progress.steps)
        return True

    def _is_grown(self, progress: Progress) -> bool:
        return self.settings.steps is not None and progress.steps >= self.settings.steps


class LogDisplay:
    """Progress as lines in the ROS log."""

    def __init__(self, node: Node) -> None:
        self._logger = node.get_logger()
        self._stage, self._total = "", 0

    def begin(self, stage: str, total: int) -> None:
        self._stage, self._total = stage, total

    def update(self, done: int) -> None:
        if self._total and done % math.ceil(self._total / LOGGED_PARTS) == 0:
            self.say(f"{self._stage}: {done:,} of {self._total:,}")

    def say(self, line: str) -> None:
        self._logger.info(line)


def main() -> None:
    run_node(ExperimenterNode)


if __name__ == "__main__":
    main()
