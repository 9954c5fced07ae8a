"""qual-agent maze: the visual learner finds its way out of a maze whose cells it knows only by their pictures."""

import json
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Option

from qual_agent.cli.commands.learn import MOST_SEED

Item = TypeVar("Item")

LEARNER, POLICY, FEATURES, RESULT = "visual.json", "policy.png", "features.png", "maze.json"
TEST_VIEWS = 10  # of each cell
MOST_STEPS = 90_000  # within the learner's memory


class Criterion(StrEnum):
    Q_UPDATES = "q-updates"
    SEQUENCES = "sequences"


STEPS = {Criterion.Q_UPDATES: 2_500, Criterion.SEQUENCES: 50_000}


def command(
    criterion: Annotated[Criterion, Option(help="How an aliased class is found.")] = Criterion.Q_UPDATES,
    steps: Annotated[
        int | None, Option(min=1, max=MOST_STEPS, help="Interactions.  [default: 2,500, or 50,000 for sequences]")
    ] = None,
    pictures: Annotated[Path | None, Option(metavar="DIR", help="Your own pictures.  [default: generated]")] = None,
    slip: Annotated[float, Option(min=0, max=1, help="The chance that a move goes another way.")] = 0.0,
    seed: Annotated[int, Option(min=0, max=MOST_SEED, help="One seed gives one maze and one result.")] = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run folder.  [default: a new one in runs/]")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier run in that folder.")] = False,
) -> None:
    """Learn visual classes in a 54-cell maze, and draw the policy and the selected features."""
    from qual_agent.cli.progress import Display
    from qual_agent.experiment.run_folder import claim_folder
    from qual_agent.files import write_atomically
    from qual_agent.report.maze import draw_features, draw_policy
    from qual_agent.visual import VisualLearner
    from qual_agent.worlds.maze import COLUMNS, MOVES, ROWS, Maze
    from qual_agent.worlds.maze_pictures import read_pictures

    maze = Maze(read_pictures(pictures, ROWS * COLUMNS) if pictures else None, layout=seed, slip=slip)
    folder = claim_folder(out, "maze", overwrite=overwrite, files=(LEARNER, POLICY, FEATURES, RESULT))
    learner, steps = VisualLearner(n_actions=len(MOVES), seed=seed), steps or STEPS[criterion]

    with Display() as display:
        display.begin("Interactions", steps)
        if criterion is Criterion.SEQUENCES:
            learner.learn(maze, steps, q_updates=False, progress=display.update)
        else:
            learner.fit(_counted(maze.wander(steps, seed), display.update))
        learner.save(folder / LEARNER)
        survey = maze.survey(learner.act, TEST_VIEWS, seed)
        optimal = maze.accuracy(survey)
        result = {"criterion": criterion, "steps": steps, "classes": learner.n_classes, "optimal": optimal}
        write_atomically(folder / RESULT, json.dumps(result, indent=2) + "\n")
        write_atomically(folder / POLICY, draw_policy(maze, survey))
        write_atomically(folder / FEATURES, draw_features(maze, learner))
        display.say(f"Classes: {learner.n_classes}. The optimal action on {optimal:.1%} of views never seen.")
        if learner.n_classes == 1:
            display.say("The exit was found too seldom to learn from. Try more --steps.")
        display.say(f"In {folder}: {POLICY}, {FEATURES}, {LEARNER}, {RESULT}")


def _counted(items: Iterable[Item], tell: Callable[[int], None]) -> Iterator[Item]:
    for count, item in enumerate(items, 1):
        yield item
        tell(count)
