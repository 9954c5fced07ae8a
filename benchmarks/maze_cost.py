"""The visual learner beside a small convolutional Q-network, on the same interactions, in one run and on one thread.

    python benchmarks/maze_cost.py [--pictures DIR] [--seed N] [--skip peer] [--skip scaling]

The peer (`maze_peer.py`) needs PyTorch. It is trained afresh for each of several lengths. It is credited with its best
accuracy on the test views, and with the time of the shortest training that comes within a point of that.
"""

import argparse
import time

import cv2

from qual_agent.visual import VisualLearner
from qual_agent.worlds.maze import COLUMNS, ROWS, Maze
from qual_agent.worlds.maze_pictures import read_pictures

INTERACTIONS, DISCOUNT, TEST_VIEWS = 2_500, 0.9, 10
PEER_UPDATES, AS_GOOD = (1_000, 2_000, 4_000, 8_000, 16_000), 0.01


def time_learner(maze, steps, seed):
    """A fitted learner, and the CPU seconds that it took from the rendered views."""
    learner, interactions = VisualLearner(n_actions=4, discount=DISCOUNT, seed=seed), list(maze.wander(steps, seed))
    start = time.process_time()
    learner.fit(interactions)
    return learner, time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pictures", metavar="DIR")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--skip", choices=["peer", "scaling"], action="append", default=[])
    options = parser.parse_args()
    cv2.setNumThreads(1)
    maze = Maze(read_pictures(options.pictures, ROWS * COLUMNS) if options.pictures else None, layout=options.seed)

    learner, seconds = time_learner(maze, INTERACTIONS, options.seed)
    accuracy = maze.accuracy(maze.survey(learner.act, TEST_VIEWS, options.seed))
    print(f"visual learner: {accuracy:.1%} optimal, {seconds:.1f} s of CPU")
    views = [image for image, *_ in maze.wander(200, options.seed + 1)]
    start = time.process_time()
    for view in views:
        learner.classify(view)
    print(f"one 128×128 image: {(time.process_time() - start) / len(views) * 1000:.1f} ms")

    if "peer" not in options.skip:
        import maze_peer

        results = []
        for updates in PEER_UPDATES:
            results.append(maze_peer.measure(maze, options.seed, maze_peer.Settings(updates=updates)))
            print("network, {:,} updates: {:.1%} optimal, {:.1f} s of CPU".format(updates, *results[-1]), flush=True)
        best = max(share for share, _ in results)
        spent = min(spent for share, spent in results if share >= best - AS_GOOD)
        print(f"network: {best:.1%} optimal, {spent:.1f} s of CPU. The learner took {seconds / spent:.2f} of that")
    if "scaling" not in options.skip:
        learner, longer = time_learner(maze, 10 * INTERACTIONS, options.seed)
        accuracy = maze.accuracy(maze.survey(learner.act, TEST_VIEWS, options.seed))
        print(f"ten times the interactions: {longer / seconds:.1f} times the time, {accuracy:.1%} optimal")


if __name__ == "__main__":
    main()
