"""How many interactions sequences of actions take to reach 95% in the maze, with no help from Q updates.

python benchmarks/maze_sequences.py [--seed N]
"""

import argparse

from qual_agent.visual import VisualLearner
from qual_agent.worlds.maze import MOVES, Maze

TARGET, STAGE, MOST_STEPS, TEST_VIEWS = 0.95, 5_000, 100_000, 10


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed
    maze, learner = Maze(layout=seed), VisualLearner(len(MOVES), seed=seed)
    for steps in range(STAGE, MOST_STEPS + 1, STAGE):
        learner.learn(maze, STAGE, q_updates=False)
        optimal = maze.accuracy(maze.survey(learner.act, TEST_VIEWS, seed))
        print(f"{steps:,} interactions: {optimal:.1%} with {learner.n_classes} classes", flush=True)
        if optimal >= TARGET:
            break


if __name__ == "__main__":
    main()
