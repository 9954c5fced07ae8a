"""Telling an object from its surroundings by colour, whatever the light."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from qual_agent.perception.arrays import Floats, Mask, Picture

# Shade scales a colour but keeps its direction, so colours are compared by the angle between them.
NARROWEST_ANGLE, WIDEST_ANGLE = np.radians([7.0, 17.0])
# From a face in deep shadow to one in direct light, as multiples of the example's brightness.
DARKEST, BRIGHTEST = 0.25, 3.0
NOISE_LEVELS = 4.0  # What sensor noise and compression add to a colour, however dark.
DARK_LEVEL, CLIPPED_LEVEL = 12, 250  # Beyond these a pixel says nothing about the light.
LIGHT_GRID = (32, 24)
# How far plain table may differ from its usual colour: in direction, and in the logarithm of its brightness.
TABLE_ANGLE, TABLE_SHADE = np.radians(5.0), 0.15
# What lies beside an edge: table, something that may be a shadow or a grey arm, or something else.
ON_TABLE, IN_SHADE, ON_OTHER = 1.0, 0.3, 0.02
MOSTLY_ON_TABLE = 0.6


def angles(colours: Floats, colour: Floats) -> Floats:
    """The angle between each of `colours` and `colour`, in radians."""
    lengths = np.sqrt(np.einsum("...i,...i", colours, colours) * (colour @ colour))
    return np.asarray(np.arccos(np.minimum(colours @ colour / (lengths + 1e-9), 1.0)))


def _cross(first: Floats, second: Floats) -> Floats:
    (a, b, c), (d, e, f) = first.tolist(), second.tolist()
    return np.array([b * f - c * e, c * d - a * f, a * e - b * d])  # np.cross is slow for a single pair.


def _samples(frame: Picture) -> Floats:
    return cv2.resize(frame, LIGHT_GRID, interpolation=cv2.INTER_NEAREST).reshape(-1, 3).astype(float)


class Light:
    """Measures exposure and white balance against the example, from the part of the scene that stays put."""

    def __init__(self, example: Picture) -> None:
        self._example = np.maximum(_samples(example), 1)
        self._usable = (self._example > DARK_LEVEL) & (self._example < CLIPPED_LEVEL)

    def gains(self, frame: Picture) -> Floats:
        """How much brighter each channel is than in the example."""
        now = _samples(frame)
        ratios, usable = np.maximum(now, 1) / self._example, self._usable & (now < CLIPPED_LEVEL)
        # Where nearly all is clipped, the few other pixels are mostly things that moved.
        usable[:, usable.mean(axis=0) < 0.2] = True
        channels = [np.sort(ratios[usable[:, channel], channel]) for channel in range(3)]
        return np.array([channel[len(channel) // 2] for channel in channels])


@dataclass(frozen=True)
class Palette:
    """An object's colour and the table's, with how far each may stray."""

    colour: Floats
    table: Floats
    angle: float
    table_angle: float = TABLE_ANGLE
    table_shade: float = TABLE_SHADE

    @classmethod
    def among(cls, colour: Floats, surroundings: Floats, others: Floats, fellows: Sequence[Floats] = ()) -> "Palette":
        """The widest palette that keeps clear of the table, the scene's other colours and the other tracked things."""
        table = np.median(surroundings, axis=0)
        rivals = angles(others, colour)
        rivals = rivals[(rivals > 1.5 * NARROWEST_ANGLE) & (others.max(axis=1) > 3 * DARK_LEVEL)]
        nearest = np.percentile(rivals, 1) if len(rivals) else np.pi
        # The cone of a palette is square, and reaches further at its corners.
        apart = [float(angles(fellow, colour)) / np.sqrt(2) for fellow in fellows]
        nearest = min([nearest, *(angle for angle in apart if angle > NARROWEST_ANGLE)])
        shades = np.abs(np.log((surroundings.sum(axis=1) + 1) / (table.sum() + 1)))
        return cls(
            colour,
            table,
            float(np.clip(0.6 * nearest, NARROWEST_ANGLE, WIDEST_ANGLE)),
            max(TABLE_ANGLE, 3 * float(np.median(angles(surroundings, table)))),
            max(TABLE_SHADE, 3 * float(np.median(shades))),
        )

    def under(self, gains: Floats) -> "Palette":
        """The same palette in other light."""
        colour, table = np.clip(self.colour * gains, 1, 255), np.clip(self.table * gains, 1, 255)
        return Palette(colour, table, self.angle, self.table_angle, self.table_shade)

    @cached_property
    def limits(self) -> Floats:
        """Six planes in colour space, as rows for cv2.transform: the object's colours give at least 128 on each."""
        brightness = float(np.sqrt(self.colour @ self.colour))
        along = self.colour / brightness
        table_brightness = float(along @ self.table)
        aside = self.table - table_brightness * along
        apart = math.atan2(math.hypot(*aside), table_brightness)
        towards_table = aside if apart > 1e-6 else _cross(along, np.eye(3)[along.argmin()])
        towards_table = towards_table / math.hypot(*towards_table)
        across = _cross(along, towards_table)
        low, high, angle = DARKEST * brightness, BRIGHTEST * brightness, self.angle
        slack = [NOISE_LEVELS] * 4
        tint = brightness * np.sin(apart)
        if tint > 4 * NOISE_LEVELS and (apart > 2 * NARROWEST_ANGLE or 2 * tint > abs(brightness - table_brightness)):
            angle = min(angle, 0.55 * apart)
            # On a dark table, noise alone would reach the object's colours.
            clearance = np.sqrt(self.table @ self.table) * np.sin(apart - angle)
            slack[3] = min(NOISE_LEVELS, clearance / 2 - 1.5 * NOISE_LEVELS)
        elif brightness > table_brightness:  # White or black on grey: only brightness tells them apart.
            low = (brightness + table_brightness) / 2
        else:
            low, high = 0.0, min((brightness + table_brightness) / 2, 2 * brightness + 4 * NOISE_LEVELS)
        sides = np.tan(angle) * along + np.array([across, -across, towards_table, -towards_table])
        offsets = np.array([*slack, -low, high]) + 128
        return np.column_stack([np.vstack([sides, along, -along]), offsets])

    def beside(self, colours: Floats) -> Floats:
        """How surely each colour is bare table: ON_TABLE, IN_SHADE or ON_OTHER."""
        brightness = colours.sum(axis=-1) + 1
        same_hue = angles(colours, self.table) < self.table_angle + NOISE_LEVELS / brightness
        same_shade = np.abs(np.log(brightness / (self.table.sum() + 1))) < self.table_shade
        return np.where(same_hue, np.where(same_shade, ON_TABLE, IN_SHADE), ON_OTHER)

    def select(self, picture: Picture) -> Mask:
        """The pixels that have the object's colour."""
        sides = (cv2.transform(picture, self.limits[:3]), cv2.transform(picture, self.limits[3:]))
        return cv2.inRange(cv2.min(*sides), (128,) * 3, (255,) * 3)
