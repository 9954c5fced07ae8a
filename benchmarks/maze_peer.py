"""A small convolutional Q-network for the maze. `maze_cost.py` runs it.

    python benchmarks/maze_peer.py [--seed N] [SETTING=VALUE ...]      # to tune it

A walk holds so few rewards that they cannot shape its filters. So those are first trained to match each picture with
the next, which after a bump into a wall is another view of the same cell. Fitted Q iteration then trains its head.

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
from torch.nn import functional

from qual_agent.worlds.maze import EXIT_REWARD, MOVES, Maze

INTERACTIONS, TEST_VIEWS = 2_500, 10


@dataclass(frozen=True)
class Settings:
    side: int = 32  # pixels of the network's input
    width: int = 16  # channels of the first layer
    code: int = 64  # numbers that stand for a picture
    updates: int = 4_000  # of the filters
    pairs: int = 64  # of pictures, in each
    learning_rate: float = 2e-2
    temperature: float = 0.2
    turn: float = 0.5  # radians either way, as augmentation, together with shifts, zooms and covers
    rounds: int = 60  # of Q iteration. The targets are renewed after each
    noise: float = 0.07  # added to a code, so that the head does not learn single pictures
    discount: float = 0.95
    gap: float = 0.3  # advantage learning (Bellemare and others, 2016): how much worse a poor action is made to look


class Network(nn.Module):
    """With a duelling head: a value for the picture, and an advantage for each action."""

    def __init__(self, width, code):
        super().__init__()
        layers = []
        for inputs, outputs in pairwise([3, width, 2 * width, 4 * width]):
            layers += [nn.Conv2d(inputs, outputs, 3, 2, 1), nn.BatchNorm2d(outputs), nn.ReLU()]
        layers += [nn.Conv2d(4 * width, 8 * width, 1), nn.BatchNorm2d(8 * width), nn.ReLU(), nn.AdaptiveAvgPool2d(1)]
        self.filters = nn.Sequential(*layers, nn.Flatten(), nn.Linear(8 * width, code), nn.BatchNorm1d(code))
        self.head = nn.Sequential(nn.Linear(code, 256), nn.ReLU(), nn.Linear(256, 1 + len(MOVES)))

    def codes(self, images):
        return functional.normalize(self.filters(images.contiguous(memory_format=torch.channels_last)))

    def values(self, codes):
        value, advantages = self.head(4 * codes).split([1, len(MOVES)], 1)
        return 0.1 * (value + advantages - advantages.mean(1, keepdim=True))


def tensor(images, side):
    small = np.array([cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA) for image in images])
    small = (small - small.mean((1, 2, 3), keepdims=True)) / small.std((1, 2, 3), keepdims=True)
    return torch.from_numpy(small).float().permute(0, 3, 1, 2)


def augmented(batch, turn):
    angle, zoom, x, y = torch.rand(4, len(batch)) * 2 - 1
    cosine, sine = (1.15**zoom * wave(turn * angle) for wave in (torch.cos, torch.sin))
    motions = torch.stack([cosine, -sine, 0.15 * x, sine, cosine, 0.15 * y], 1).view(-1, 2, 3)
    grid = functional.affine_grid(motions, batch.shape, align_corners=False)
    batch = functional.grid_sample(batch, grid, padding_mode="reflection", align_corners=False)
    cover = batch.shape[-1] // 3
    top, left = torch.randint(batch.shape[-1] - cover, (2,))
    batch[:, :, top : top + cover, left : left + cover] = torch.randn(len(batch), 3, 1, 1)
    return batch


def descend(optimiser, loss):
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def train_filters(network, images, next_images, settings):
    optimiser = torch.optim.AdamW(network.filters.parameters(), settings.learning_rate, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, settings.updates)
    for _ in range(settings.updates):
        rows = torch.randperm(len(images))[: settings.pairs]
        now, then = network.codes(augmented(torch.cat([images[rows], next_images[rows]]), settings.turn)).chunk(2)
        likeness = now @ then.T / settings.temperature
        matched = (likeness.softmax(0).diag() + likeness.softmax(1).diag()) / 2
        descend(optimiser, -(matched + 0.5 / settings.pairs).log().mean())  # About half of the moves lead elsewhere.
        schedule.step()
    network.eval()


def train_head(network, codes, actions, rewards, next_codes, done, settings):
    optimiser = torch.optim.AdamW(network.head.parameters(), 3e-3)
    schedule, targets = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, settings.rounds), rewards
    for _ in range(settings.rounds):
        for rows in torch.randint(len(codes), (60, 256)):
            values = network.values(codes[rows] + settings.noise * torch.randn(len(rows), settings.code))
            descend(optimiser, functional.mse_loss(values.gather(1, actions[rows])[:, 0], targets[rows]))
        schedule.step()
        with torch.no_grad():
            now, then = network.values(codes), network.values(next_codes)
            regrets = now.max(1).values - now.gather(1, actions)[:, 0]
            targets = rewards + settings.discount * then.max(1).values.clamp(0, 1) * ~done - settings.gap * regrets


def measure(maze, seed, settings):
    """The accuracy of a new network, and the CPU seconds that it took from the rendered views."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    images, actions, rewards, next_images, done = zip(*maze.wander(INTERACTIONS, seed), strict=True)
    network, start = Network(settings.width, settings.code), time.process_time()
    images, next_images = tensor(images, settings.side), tensor(next_images, settings.side)
    train_filters(network, images, next_images, settings)
    with torch.no_grad():
        codes, next_codes = network.codes(images), network.codes(next_images)
    actions, rewards = torch.tensor(actions)[:, None], torch.tensor(rewards) / EXIT_REWARD
    train_head(network, codes, actions, rewards, next_codes, torch.tensor(done), settings)
    seconds = time.process_time() - start

    def act(view):
        return int(network.values(network.codes(tensor([view], settings.side))).argmax())

    return maze.accuracy(maze.survey(act, TEST_VIEWS, seed)), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("settings", nargs="*", metavar="SETTING=VALUE")
    options = parser.parse_args()
    settings = Settings(**{name: json.loads(value) for name, value in (each.split("=") for each in options.settings)})
    print("{:.1%} optimal, {:.0f} s of CPU".format(*measure(Maze(layout=options.seed), options.seed, settings)))


if __name__ == "__main__":
    main()
