"""Blocks that slide or are stuck fast, and say which only by the pattern printed on them."""

import cv2
import numpy as np

from qual_agent.perception.arrays import Picture
from qual_agent.worlds.toy.pushing import Physics, PushingWorld
from qual_agent.worlds.world import Command, Pose

CLOSE_UP, CLOSE_UP_PIXELS = 0.1, 80  # metres across, as a 640 × 480 camera above the whole tray would resolve them
PRINT_SQUARES = 6  # across the block
LINK_WIDTH = 0.03  # metres. It runs from the hand to the far side, over the block
TRAY, HAND, LINK = (190, 190, 190), (40, 160, 240), (110, 110, 110)  # BGR
GAINS, SENSOR_NOISE, MAX_TURN, AIM_ERROR = (0.7, 1.2), 4.0, 180.0, 2.0  # times, grey levels, degrees, pixels


class PrintedBlockWorld(PushingWorld):
    """Each block that is put down is a new one: stuck or free by an even chance, turned and lit in its own way."""

    def __init__(self, seed: int) -> None:
        super().__init__(Physics())
        self._random = np.random.default_rng(seed)
        self._prints = self._random.integers(2, size=(2, PRINT_SQUARES, PRINT_SQUARES), dtype=np.uint8) * 200 + 30
        self.place("b", Pose(self._places["b"].real, self._places["b"].imag))

    def place(self, block: str, pose: Pose) -> None:
        super().place(block, pose)
        self.stuck = bool(self._random.integers(2))
        self._turn, self._gain = self._random.uniform(-MAX_TURN, MAX_TURN), self._random.uniform(*GAINS)

    def step(self, command: Command) -> None:
        place = self._places["b"]
        super().step(command)
        if self.stuck and (moved := self._places["b"] - place):
            # The block gives way by nothing, so the hand goes back by as much, and stops.
            self._hand, self._joint_speeds = self._hand - moved, [0.0, 0.0]
            self._places["b"], self._speeds["b"] = place, 0j

    def close_up(self) -> Picture:
        """The part of the camera's frame that is around the block."""
        scale = CLOSE_UP_PIXELS / CLOSE_UP
        centre = CLOSE_UP_PIXELS / 2 + self._random.normal(0, AIM_ERROR, 2)
        picture = np.full((CLOSE_UP_PIXELS, CLOSE_UP_PIXELS, 3), TRAY, np.uint8)

        def fill(middle: np.ndarray, width: float, depth: float, colour: tuple[int, int, int]) -> None:
            first, last = np.rint(middle + np.outer([-0.5, 0.5], [width, depth]) * scale).astype(int).tolist()
            cv2.rectangle(picture, first, last, colour, cv2.FILLED)

        side = round(self.physics.block_size * scale)
        face = cv2.resize(self._prints[int(self.stuck)], (side, side), interpolation=cv2.INTER_NEAREST)
        turn = cv2.getRotationMatrix2D((side / 2, side / 2), self._turn, 1)
        left, top = np.rint(centre - side / 2).astype(int).clip(0, CLOSE_UP_PIXELS - side)
        picture[top : top + side, left : left + side] = cv2.warpAffine(face, turn, (side, side))[:, :, None]

        offset = self._hand - self._places["b"]
        hand = centre + np.array([offset.real, -offset.imag]) * scale
        fill(hand - [0, scale / 2], LINK_WIDTH, 1.0, LINK)
        fill(hand, self.physics.hand_size, self.physics.hand_size, HAND)
        lit = picture * self._gain + self._random.normal(0, SENSOR_NOISE, picture.shape)
        return np.asarray(lit.clip(0, 255), np.uint8)
