"""Make the README's pictures again: ./run python docs/pictures.py

An agent learns in Gazebo through the camera, and is then set the first hard trial in each direction, won or not.
This writes the film of that, a picture of the agent's report, and its rules for pushing. It needs `chromium`.
"""

import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from qual_agent import Agent
from qual_agent.cli.commands.learn import STEPS
from qual_agent.config import simulated_config
from qual_agent.experiment.agents import new_agent
from qual_agent.experiment.loop import Policy, attempts, explore, run_trials
from qual_agent.experiment.trials import Trial
from qual_agent.perception import Tracker
from qual_agent.report.overlay import Overlay
from qual_agent.report.page import write_report
from qual_agent.report.subject import Subject
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.gazebo import GazeboWorld
from qual_agent.worlds.world import Command, Direction, Observation

IMAGES = Path(__file__).parent / "images"
CONFIG = simulated_config()
SEED = 0
EXCERPTS = {0: "Babbling", STEPS // 2: "Practising"}  # by the step at which each begins
EXCERPT_STEPS, HELD_STEPS = 60, 14
ZOOM = 2
CAPTION_HEIGHT, INK, PAPER = 44, "#f7f6f2", "#1c2530"
FONT = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 17)
COLOURS = 48
REPORT_SIZE = "1280,1036"


class FilmedWorld(GazeboWorld):
    """Gazebo, observed through its camera alone."""

    def __init__(self) -> None:
        super().__init__()
        self._tracker, self._overlay = Tracker(CONFIG.perception), Overlay(CONFIG.perception, ZOOM)

    def observe(self) -> Observation:
        self._frame = self.frame()
        self._seen = self._tracker.track(self._frame)
        return self._seen

    def still(self, agent: Agent, caption: str, goal: str = "") -> Image.Image:
        """The tray as it was last observed, over a caption and the agent's age."""
        picture = self._overlay.draw(self._frame, agent.knowledge, self._seen, goal)
        near_left, _, far_right, _ = (DIMENSIONS.pixel(*corner) for corner in DIMENSIONS.tray_corners)
        left, bottom, right, top = (round(ZOOM * (at + 0.5)) for at in (*near_left, *far_right))
        still = Image.new("RGB", (right - left, bottom - top + CAPTION_HEIGHT), PAPER)
        still.paste(Image.fromarray(picture[top:bottom, left:right, ::-1]))
        pen, y = ImageDraw.Draw(still), still.height - CAPTION_HEIGHT / 2
        pen.text((14, y), caption, INK, FONT, "lm")
        pen.text(
            (still.width - 14, y), "{}:{:02}".format(*divmod(int(agent.steps * agent.period), 60)), INK, FONT, "rm"
        )
        return still


def film_learning(agent: Agent, world: FilmedWorld) -> Iterator[Image.Image]:
    for step, _ in enumerate(islice(explore(agent, world, SEED), STEPS)):
        for start, caption in EXCERPTS.items():
            if start <= step < start + EXCERPT_STEPS:
                yield world.still(agent, caption)


def film_trials(agent: Agent, world: FilmedWorld) -> Iterator[Image.Image]:
    stills: list[Image.Image] = []

    def player(trial: Trial) -> Policy:
        policy = attempts(agent, world)(trial)
        stills.clear()

        def filmed(observation: Observation) -> Command:
            stills.append(world.still(agent, asked(trial), world.goal(trial.block, trial.direction)))
            return policy(observation)

        return filmed

    unseen = set(Direction)
    for outcome in run_trials(player, world, SEED, regimes=["hard"]):
        if (trial := outcome.trial).direction in unseen:
            unseen.remove(trial.direction)
            verdict = f"{asked(trial)}: {'won' if outcome.won else 'lost'}"
            yield from stills
            yield from [world.still(agent, verdict, world.goal(trial.block, trial.direction))] * HELD_STEPS
        if not unseen:
            return


def asked(trial: Trial) -> str:
    return f"Asked to hit the block {trial.direction.name.lower()}"


def save_film(stills: list[Image.Image], path: Path) -> None:
    """With one palette and no dithering, a frame stores only what has moved."""
    sample = Image.new("RGB", (stills[0].width, stills[0].height * 2))
    sample.paste(stills[0])
    sample.paste(stills[-1], (0, stills[0].height))
    palette = sample.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=5)
    first, *rest = (still.quantize(palette=palette, dither=Image.Dither.NONE) for still in stills)
    first.save(path, save_all=True, append_images=rest, duration=round(1000 * DIMENSIONS.period), loop=0)


def photograph(page: Path, path: Path) -> None:
    options = ["--headless", "--no-sandbox", "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options += [f"--user-data-dir={page.parent / 'profile'}", f"--window-size={REPORT_SIZE}", f"--screenshot={path}"]
    subprocess.run(["chromium", *options, page.as_uri()], check=True, capture_output=True)


def main() -> None:
    with FilmedWorld() as world, TemporaryDirectory() as folder:
        agent, file = new_agent(world, SEED), Path(folder, "agent.json")
        agent.setup = CONFIG.setup()
        save_film([*film_learning(agent, world), *film_trials(agent, world)], IMAGES / "learning.gif")
        agent.save(file)
        photograph(write_report(file), IMAGES / "report.png")
        subject = Subject.read(file)
        print(*map(subject.glossary.sentence, (*subject.skill_rules, *subject.motor_rules)), sep="\n")


if __name__ == "__main__":
    main()
