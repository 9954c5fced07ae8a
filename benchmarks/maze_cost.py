"""The visual learner beside a small convolutional Q-network, on the same interactions, in one run and on one thread.

    python benchmarks/maze_cost.py [--pictures DIR] [--seed N] [--skip peer] [--skip scaling]

The peer needs PyTorch, which is no dependency: use a scratch venv with `pip install torch ".[gym]"`. It gets what
helps such a network (batch normalisation, global pooling, shifts and covers as augmentation, a decaying learning
rate), and is credited with its best checkpoint, chosen on the test views. Its time stops at that checkpoint.
"""

import argparse
import time

import cv2
import numpy as np

from qual_agent.visual import VisualLearner
from qual_agent.worlds.maze import COLUMNS, EXIT_REWARD, ROWS, Maze
from qual_agent.worlds.maze_pictures import read_pictures

INTERACTIONS, DISCOUNT, TEST_VIEWS = 2_500, 0.9, 10
SIDE, PADDING, COVER = 48, 4, 14  # pixels of the network's input
ROUNDS, UPDATES_A_ROUND, BATCH, LEARNING_RATE = 80, 75, 64, 3e-3  # the targets are renewed each round
ROUNDS_A_CHECKPOINT = 10


def time_learner(maze, steps, seed):
    """A fitted learner and its CPU seconds, less those of rendering the views."""
    start = time.process_time()
    for _ in maze.wander(steps, seed):
        pass
    rendered = time.process_time()
    learner = VisualLearner(n_actions=4, discount=DISCOUNT, seed=seed)
    learner.fit(maze.wander(steps, seed))
    return learner, time.process_time() - rendered - (rendered - start)


def train_peer(maze, seed):
    """Fitted Q iteration. Yields the accuracy and the CPU seconds so far, at each checkpoint."""
    import torch
    from torch import nn

    torch.set_num_threads(1)
    torch.manual_seed(seed)

    def tensor(images):
        small = np.array([cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for image in images])
        small = (small - small.mean((1, 2, 3), keepdims=True)) / small.std((1, 2, 3), keepdims=True)
        return torch.from_numpy(small).float().permute(0, 3, 1, 2)

    def augmented(batch):
        (top, left), (y, x) = torch.randint(2 * PADDING + 1, (2,)), torch.randint(SIDE - COVER, (2,))
        batch = nn.functional.pad(batch, [PADDING] * 4, "replicate")[:, :, top : top + SIDE, left : left + SIDE]
        batch[:, :, y : y + COVER, x : x + COVER] = torch.randn(len(batch), 3, 1, 1)
        return batch.contiguous(memory_format=torch.channels_last)

    def layer(inputs, outputs):
        return nn.Sequential(nn.Conv2d(inputs, outputs, 3, 2, 1), nn.BatchNorm2d(outputs), nn.ReLU())

    images, actions, rewards, next_images, done = zip(*maze.wander(INTERACTIONS, seed), strict=True)
    start, spent = time.process_time(), 0.0
    images, next_images = tensor(images), tensor(next_images)
    actions, rewards, done = torch.tensor(actions), torch.tensor(rewards) / EXIT_REWARD, torch.tensor(done)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 4)
    network = nn.Sequential(layer(3, 16), layer(16, 32), layer(32, 64), layer(64, 64), *head)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, ROUNDS)
    targets = rewards
    for round_number in range(1, ROUNDS + 1):
        network.train()
        for rows in torch.randint(INTERACTIONS, (UPDATES_A_ROUND, BATCH)):
            values = network(augmented(images[rows])).gather(1, actions[rows, None])[:, 0]
            optimiser.zero_grad()
            nn.functional.mse_loss(values, targets[rows]).backward()
            optimiser.step()
        schedule.step()
        network.eval()
        with torch.no_grad():
            onwards = torch.cat([network(part) for part in next_images.split(BATCH)]).max(1).values.clamp(0, 1)
            targets = rewards + DISCOUNT * onwards * ~done
            if round_number % ROUNDS_A_CHECKPOINT == 0:
                spent += time.process_time() - start
                survey = maze.survey(lambda view: int(network(tensor([view])).argmax()), TEST_VIEWS, seed)
                yield maze.accuracy(survey), spent
                start = time.process_time()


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
        checkpoints = list(train_peer(maze, options.seed))
        print("network's checkpoints:", ", ".join(f"{share:.1%} at {spent:.0f} s" for share, spent in checkpoints))
        best, spent = max(checkpoints, key=lambda checkpoint: checkpoint[0])
        print(f"network: {best:.1%} optimal, {spent:.1f} s of CPU. The learner took {seconds / spent:.2f} of that")
    if "scaling" not in options.skip:
        learner, longer = time_learner(maze, 10 * INTERACTIONS, options.seed)
        accuracy = maze.accuracy(maze.survey(learner.act, TEST_VIEWS, options.seed))
        print(f"ten times the interactions: {longer / seconds:.1f} times the time, {accuracy:.1%} optimal")


if __name__ == "__main__":
    main()
