"""Jodogne and Piater's experiment: a maze of 54 cells in which the agent sees only a picture of its cell."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path

from qual_agent.errors import InputError, needs_extra
from qual_agent.perception.arrays import Picture
from qual_agent.worlds.maze_pictures import VIEW_SIDE, generate_pictures, view_of

with needs_extra("gym"):
    import gymnasium

ROWS, COLUMNS = 6, 9
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # rows and columns: up, right, down, left
EXTRA_DOORS = 0.2  # the share of a perfect maze's walls that are opened, so that some cells have two ways out
EXIT_REWARD = 100.0
EPISODE_STEPS = 25  # short, so that a random walk does not spend its life in one corner


class Maze(gymnasium.Env[Picture, Any]):
    """Each episode starts in a random cell. One move, from the bottom right cell to the right, is the rewarded exit.

    `layout` seeds the walls and the default pictures. With the chance `slip`, a move goes in one of the other three
    directions. Observations are BGR. `info["cell"]` is there to judge a learner by, not for it to read.
    """

    def __init__(
        self,
        pictures: Sequence[Picture] | None = None,
        layout: int = 0,
        slip: float = 0.0,
        shape: tuple[int, int] = (ROWS, COLUMNS),
    ) -> None:
        self.shape, self.slip = shape, slip
        self.n_cells = shape[0] * shape[1]
        self.pictures = generate_pictures(self.n_cells, layout) if pictures is None else pictures
        if len(self.pictures) != self.n_cells:
            raise InputError(f"The maze has {self.n_cells} cells, and was given {len(self.pictures)} pictures")
        if not 0 <= slip <= 1:
            raise InputError(f"slip is {slip}, and must be a chance from 0 to 1")
        self.action_space = gymnasium.spaces.Discrete(len(MOVES))
        self.observation_space = gymnasium.spaces.Box(0, 255, (VIEW_SIDE, VIEW_SIDE, 3), np.uint8)
        #: For each cell and action, the cell that it leads to. `n_cells` stands for outside.
        self.leads_to = self._build_walls(np.random.default_rng(layout))
        self._cell = self._steps = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Picture, dict[str, Any]]:
        super().reset(seed=seed)
        self._cell, self._steps = int(self.np_random.integers(self.n_cells)), 0
        return view_of(self.pictures[self._cell], self.np_random), {"cell": self._cell}

    def step(self, action: int) -> tuple[Picture, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise InputError(f"{action!r} is no action of the maze, which has 0 to {len(MOVES) - 1}")
        if self.np_random.random() < self.slip:
            action = (action + int(self.np_random.integers(1, len(MOVES)))) % len(MOVES)
        reached = int(self.leads_to[self._cell, action])
        escaped = reached == self.n_cells
        self._cell = self._cell if escaped else reached
        self._steps += 1
        view = view_of(self.pictures[self._cell], self.np_random)
        return view, EXIT_REWARD * escaped, escaped, self._steps >= EPISODE_STEPS, {"cell": self._cell}

    def wander(self, steps: int, seed: int) -> Iterator[tuple[Picture, int, float, Picture, bool]]:
        """Interactions under random actions, as `VisualLearner.fit` takes them."""
        image, _ = self.reset(seed=seed)
        for action in self.np_random.integers(len(MOVES), size=steps).tolist():
            next_image, reward, escaped, out_of_time, _ = self.step(action)
            yield image, action, reward, next_image, escaped
            image = self.reset()[0] if escaped or out_of_time else next_image

    def optimal_actions(self) -> np.ndarray:
        """For each cell and action, whether it starts a shortest way out."""
        cells = np.repeat(np.arange(self.n_cells), len(MOVES))
        backwards = coo_array((np.ones(cells.size), (self.leads_to.ravel(), cells)), shape=(self.n_cells + 1,) * 2)
        distance = shortest_path(backwards.toarray(), unweighted=True, indices=self.n_cells)
        return np.asarray(distance[self.leads_to] < distance[:-1, None])

    def survey(self, act: Callable[[Picture], int], views: int, seed: int) -> np.ndarray:
        """For each cell and action, the share of that many new views of the cell in which a policy takes it."""
        generator = np.random.default_rng(seed).spawn(1)[0]  # not the stream of an episode with the same seed
        taken = [[act(view_of(picture, generator)) for _ in range(views)] for picture in self.pictures]
        return np.array([np.bincount(actions, minlength=len(MOVES)) for actions in taken]) / views

    def accuracy(self, survey: np.ndarray) -> float:
        """The share of a survey's views that got an optimal action."""
        return float(survey[self.optimal_actions()].sum() / self.n_cells)

    def _build_walls(self, generator: np.random.Generator) -> np.ndarray:
        cells = np.arange(self.n_cells)
        places = np.stack(np.unravel_index(cells, self.shape))[:, :, None] + np.transpose(MOVES)[:, None, :]
        neighbours = np.ravel_multi_index(tuple(places), self.shape, mode="clip")
        costs = np.zeros((self.n_cells, self.n_cells))
        costs[cells[:, None], neighbours] = 1 + generator.random(neighbours.shape)
        costs = np.triu(costs, 1)
        doors = (minimum_spanning_tree(costs).toarray() > 0) | np.triu(generator.random(costs.shape) < EXTRA_DOORS, 1)
        leads_to = np.where((doors | doors.T)[cells[:, None], neighbours], neighbours, cells[:, None])
        leads_to[-1, MOVES.index((0, 1))] = self.n_cells
        return leads_to
