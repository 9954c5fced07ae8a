"""A small convolutional Q-network for the maze, trained by fitted Q iteration. `maze_cost.py` runs it.

    python benchmarks/maze_peer.py [--seed N] [SETTING=VALUE ...]      # to tune it

It needs PyTorch, which is no dependency: use a scratch venv with `pip install torch ".[gym]"`.
"""

import argparse
import json
import time
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
import torch
from torch import nn

from qual_agent.worlds.maze import EXIT_REWARD, MOVES, Maze

INTERACTIONS, TEST_VIEWS, CHECKPOINTS = 2_500, 10, 10


@dataclass(frozen=True)
class Settings:
    side: int = 32  # pixels of the network's input
    width: int = 16  # channels of the first layer
    rounds: int = 100  # the targets are renewed after each
    updates: int = 100  # a round
    batch: int = 64
    learning_rate: float = 1e-2
    weight_decay: float = 0.1
    discount: float = 0.9
    gap: float = 0.7  # advantage learning (Bellemare and others, 2016): how much worse a poor action is made to look
    turn: float = 0.5  # radians either way, as augmentation, together with shifts, zooms and covers


class Network(nn.Module):
    """With a duelling head: a value for the picture, and an advantage for each action."""

    def __init__(self, width):
        super().__init__()
        sizes, layers = [3, width, 2 * width, 4 * width], []
        for inputs, outputs in pairwise(sizes):
            layers += [nn.Conv2d(inputs, outputs, 3, 2, 1), nn.BatchNorm2d(outputs), nn.ReLU()]
        head = nn.Linear(sizes[-1], 256), nn.BatchNorm1d(256), nn.ReLU(), nn.Linear(256, 1 + len(MOVES))
        self.layers = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), *head)

    def forward(self, images):
        value, advantages = self.layers(images.contiguous(memory_format=torch.channels_last)).split([1, len(MOVES)], 1)
        return 0.1 * (value + advantages - advantages.mean(1, keepdim=True))


def tensor(images, side):
    small = np.array([cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA) for image in images])
    small = (small - small.mean((1, 2, 3), keepdims=True)) / small.std((1, 2, 3), keepdims=True)
    return torch.from_numpy(small).float().permute(0, 3, 1, 2)


def augmented(batch, turn):
    angle, zoom, x, y = torch.rand(4, len(batch)) * 2 - 1
    cosine, sine = (1.15**zoom * wave(turn * angle) for wave in (torch.cos, torch.sin))
    motions = torch.stack([cosine, -sine, 0.15 * x, sine, cosine, 0.15 * y], 1).view(-1, 2, 3)
    grid = nn.functional.affine_grid(motions, batch.shape, align_corners=False)
    batch = nn.functional.grid_sample(batch, grid, padding_mode="reflection", align_corners=False)
    cover = batch.shape[-1] // 3
    top, left = torch.randint(batch.shape[-1] - cover, (2,))
    batch[:, :, top : top + cover, left : left + cover] = torch.randn(len(batch), 3, 1, 1)
    return batch


def train(maze, seed, settings):
    """Yields the accuracy and the CPU seconds so far, at each checkpoint."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    images, actions, rewards, next_images, done = zip(*maze.wander(INTERACTIONS, seed), strict=True)
    network = Network(settings.width)
    optimiser = torch.optim.AdamW(network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, settings.rounds)
    start, spent = time.process_time(), 0.0
    images, next_images = tensor(images, settings.side), tensor(next_images, settings.side)
    actions, rewards, done = torch.tensor(actions)[:, None], torch.tensor(rewards) / EXIT_REWARD, torch.tensor(done)
    targets = rewards
    for round_number in range(1, settings.rounds + 1):
        network.train()
        for rows in torch.randint(INTERACTIONS, (settings.updates, settings.batch)):
            values = network(augmented(images[rows], settings.turn)).gather(1, actions[rows])[:, 0]
            optimiser.zero_grad()
            nn.functional.mse_loss(values, targets[rows]).backward()
            optimiser.step()
        schedule.step()
        network.eval()
        with torch.no_grad():
            now, then = (torch.cat([network(part) for part in each.split(256)]) for each in (images, next_images))
            regrets = now.max(1).values - now.gather(1, actions)[:, 0]
            targets = rewards + settings.discount * then.max(1).values.clamp(0, 1) * ~done - settings.gap * regrets
            if round_number % (settings.rounds // CHECKPOINTS) == 0:
                spent += time.process_time() - start
                survey = maze.survey(
                    lambda view: int(network(tensor([view], settings.side)).argmax()), TEST_VIEWS, seed
                )
                yield maze.accuracy(survey), spent
                start = time.process_time()


def in_words(checkpoints):
    return ", ".join(f"{share:.1%} at {spent:.0f} s" for share, spent in checkpoints)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("settings", nargs="*", metavar="SETTING=VALUE")
    options = parser.parse_args()
    settings = Settings(**{name: json.loads(value) for name, value in (each.split("=") for each in options.settings)})
    print(in_words(train(Maze(layout=options.seed), options.seed, settings)))


if __name__ == "__main__":
    main()
