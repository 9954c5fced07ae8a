"""How often Q updates take the optimal action on views never seen, over several mazes.

    python benchmarks/maze_accuracy.py [--pictures DIR] [--grey] [--slips 0 0.1] [--seeds 1 2 3 4 5]

Beside each result stands that of the same tabular learner when it is told the true cell: what is missing there is
missing from the interactions, not from the classes.
"""

import argparse

import cv2
import numpy as np

from qual_agent.visual import VisualLearner
from qual_agent.visual.values import ENDED, Tally, Transitions, solve
from qual_agent.worlds.maze import COLUMNS, MOVES, ROWS, Maze
from qual_agent.worlds.maze_pictures import read_pictures

INTERACTIONS, DISCOUNT, TEST_VIEWS = 2_500, 0.9, 10


class LoggedMaze(Maze):
    """Keeps the true cells of each move."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.log = []

    def step(self, action):
        start, result = self._cell, super().step(action)
        self.log.append((start, action, result[1], ENDED if result[2] else self._cell))
        return result


def accuracy_knowing_the_cell(maze):
    moves = Transitions(*map(np.array, zip(*maze.log, strict=True)))
    nothing = Tally.stack([Tally.empty(len(MOVES))] * maze.n_cells)
    table = nothing.plus(moves, moves.rewards + DISCOUNT * solve(moves, nothing, DISCOUNT)[moves.ends])
    return maze.accuracy(np.eye(len(MOVES))[table.means.argmax(axis=1)])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pictures", metavar="DIR")
    parser.add_argument("--grey", action="store_true")
    parser.add_argument("--slips", type=float, nargs="+", default=[0, 0.1])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    options = parser.parse_args()
    pictures = read_pictures(options.pictures, ROWS * COLUMNS) if options.pictures else None

    def seen(view):
        return cv2.cvtColor(view, cv2.COLOR_BGR2GRAY) if options.grey else view

    for slip in options.slips:
        for seed in options.seeds:
            maze, learner = LoggedMaze(pictures, seed, slip), VisualLearner(len(MOVES), DISCOUNT, seed)
            walk = maze.wander(INTERACTIONS, seed)
            learner.fit((seen(image), action, reward, seen(then), done) for image, action, reward, then, done in walk)
            optimal = maze.accuracy(maze.survey(lambda view, act=learner.act: act(seen(view)), TEST_VIEWS, seed))
            result = f"{optimal:.1%} with {learner.n_classes} classes ({accuracy_knowing_the_cell(maze):.1%})"
            print(f"slip {slip:.0%}, seed {seed}: {result}", flush=True)


if __name__ == "__main__":
    main()
