"""The run folder of a learner in another process, written from what it says on `progress`."""

import time
from collections.abc import Sequence
from pathlib import Path

from qual_agent.errors import FileError
from qual_agent.experiment.curve import is_checkpoint
from qual_agent.experiment.records import Result
from qual_agent.experiment.run_folder import AGENT, RESULT, RunFolder, claim_folder
from qual_agent.experiment.trials import Outcome, success_rate
from qual_agent.report.page import write_report
from qual_agent.ros.progress import Progress
from qual_agent.worlds.tray import LAYOUT


class Recorder:
    """Goes on in the folder of an unfinished run, since the experimenter may have been restarted."""

    def __init__(self, out: Path | None, seed: int) -> None:
        if out is not None and (out / RESULT).exists():
            raise FileError(f"{out / RESULT} is from an earlier run. Choose another folder.")
        self.folder = RunFolder(out or claim_folder(None, "gazebo"))
        self._seed, self._started = seed, time.monotonic()
        self._last_checkpoint = -1

    def follow(self, progress: Progress) -> None:
        """Call it for each step in which the agent may have learned."""
        if progress.known.step != self._last_checkpoint and is_checkpoint(progress.known.step):
            self._last_checkpoint = progress.known.step
            self.folder.add_to_curve(progress.known)
        for found in progress.discoveries:
            self.folder.log_discovery(found.step, found.kind, found.text)

    def add_trials(self, progress: Progress, outcomes: Sequence[Outcome]) -> None:
        hard = {"trials": sum(each.trial.regime == "hard" for each in outcomes), "hard": success_rate(outcomes, "hard")}
        self.folder.add_to_curve(progress.known.model_copy(update=hard))
        self.folder.add_clips(progress.steps, LAYOUT, outcomes)

    def finish(self, progress: Progress, outcomes: Sequence[Outcome]) -> Result:
        seconds = time.monotonic() - self._started
        result = Result.of(outcomes, steps=progress.steps, world="gazebo", wall_seconds=seconds, seed=self._seed)
        self.folder.save_result(result)
        return result

    def write_report(self) -> None:
        """The page needs the agent, which a learner that was started by hand may keep elsewhere."""
        if (self.folder.path / AGENT).exists():
            write_report(self.folder.path)
