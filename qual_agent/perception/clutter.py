"""Remembering where other things of an object's colour are, so that none is mistaken for it while it is hidden."""

import cv2
import numpy as np

from qual_agent.perception.arrays import Mask, Picture
from qual_agent.perception.colour import ON_TABLE, Palette

SURVEY_PIXELS_ACROSS_OBJECT = 8  # A survey of the whole frame is only as fine as it needs to be.
FORGET_SURVEYS = 20  # A link of the table's colour passes sooner.

Box = tuple[int, int, int, int]  # Left, top, right and bottom, in pixels.


class Clutter:
    """A coarse map of the frame, in which a cell is clutter from when it is seen so until bare table stays there."""

    def __init__(self, shape: tuple[int, ...], object_pixels: float) -> None:
        self._stride = int(np.clip(object_pixels / SURVEY_PIXELS_ACROSS_OBJECT, 1, min(shape[:2]) / 4))
        self._cells: Mask = self._coarse(np.zeros(shape[:2], np.uint8))
        self._margin: Mask = self._cells.copy()
        self._missed: Mask = self._cells.copy()  # How often bare table has shown since each cell had the colour.

    def survey(self, frame: Picture, palette: Palette, own: list[Box]) -> list[Box]:
        """Look over the whole frame, and give the boxes around what has the colour and is not clutter, largest first.

        While the object is known to be in one of the boxes `own`, whatever is clear of them becomes clutter.
        """
        coarse = self._coarse(frame)
        coloured = palette.select(coarse)
        rows, columns = np.nonzero(self._cells > coloured)
        bare = palette.beside(coarse[rows, columns].astype(float)) == ON_TABLE
        self._missed[rows, columns] += bare
        self._missed &= ~coloured
        self._cells[rows, columns] *= self._missed[rows, columns] < FORGET_SURVEYS
        unknown = cv2.subtract(coloured, self._margin)
        contours = cv2.findContours(unknown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        boxes = []
        for contour in sorted(contours, key=cv2.contourArea, reverse=True):
            x, y, width, height = (self._stride * side for side in cv2.boundingRect(contour))
            if min(width, height) <= self._stride:
                continue
            if not own or any(x < box[2] and box[0] < x + width and y < box[3] and box[1] < y + height for box in own):
                boxes.append((x, y, x + width, y + height))
            else:
                cv2.drawContours(self._cells, [contour], 0, (255,), cv2.FILLED)
        self._margin = cv2.dilate(self._cells, np.ones((3, 3), np.uint8))
        return boxes

    def remove_from(self, mask: Mask, box: Box) -> Mask:
        """A mask of the part of the frame in `box`, without the clutter."""
        rows = (np.arange(box[1], box[3]) + self._stride // 2) // self._stride
        columns = (np.arange(box[0], box[2]) + self._stride // 2) // self._stride
        if not self._margin[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].any():
            return mask
        return cv2.subtract(mask, self._margin.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip"))

    def _coarse(self, picture: Picture) -> Picture:
        return cv2.resize(picture, None, fx=1 / self._stride, fy=1 / self._stride, interpolation=cv2.INTER_NEAREST)
