"""The border of an object's visible pixels, to a fraction of a pixel, and what lies beyond each part of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from qual_agent.perception.arrays import Floats, Mask, Picture
from qual_agent.perception.colour import ON_TABLE, Palette

SHORTEST_BORDER_PIXELS = 10  # Shorter ones are specks of noise.
TANGENT_PIXELS = 4  # Each way along the border: enough to smooth the pixels' staircase.
PROFILE = np.arange(-6.0, 5.5)  # Pixels outwards across the border, past the blur of a webcam.
# How much of a difference in brightness is ignored, so that a shadow or a dark side face does not shift an edge.
SHADE_IGNORED = 0.9
SHADED = 0.75  # Of the usual brightness.
DIM_LEVELS = 30.0  # A colour as dark as this has no direction to speak of.
LEAST_CONTRAST_LEVELS = 12.0


@dataclass(frozen=True)
class Edges:
    """Points on the border, in order along each piece of it."""

    pixels: Floats
    tangents: Floats  # As long as the stretch of border that the point stands for.
    trust: Floats  # Beside bare table an edge is the object's own. Elsewhere it may be that of something over it.
    pieces: Floats  # Which connected piece each point is on.


def borders(mask: Mask, origin: tuple[int, int] = (0, 0)) -> list[Floats]:
    """The outer border of each piece of a mask whose top left corner is at `origin` in the frame."""
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=origin)[0]
    return [contour[:, 0] for contour in contours if len(contour) >= SHORTEST_BORDER_PIXELS]


def find_edges(frame: Picture, pieces: Sequence[Floats], palette: Palette, colour: Floats, most: int) -> Edges:
    """Refine up to `most` points of the borders to where the picture is half way from `colour` to what is outside."""
    stride = max(1, -(-sum(len(piece) for piece in pieces) // most))
    chosen = [np.arange(0, len(piece), stride) for piece in pieces]
    coarse = np.concatenate([piece[at] for piece, at in zip(pieces, chosen, strict=True)])
    chords = np.concatenate(
        [
            piece[(at + TANGENT_PIXELS) % len(piece)] - piece[at - TANGENT_PIXELS]
            for piece, at in zip(pieces, chosen, strict=True)
        ]
    )
    outwards = chords[:, ::-1] * (-1, 1) / np.maximum(np.hypot(chords[:, 0], chords[:, 1]), 1)[:, None]
    across = (coarse[:, None] + PROFILE[:, None] * outwards[:, None]).astype(np.float32)
    profiles = cv2.remap(frame, across, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    own = palette.select(profiles[:, :1].copy())[:, 0] > 0
    profiles = profiles.astype(float)
    # An edge of a part that is in shadow, or of a dark side face, falls from a darker colour.
    light = profiles[:, 0] @ colour / (colour @ colour + 1e-9)
    colours = np.where(own & (light < SHADED), light, 1.0)[:, None] * colour

    outside = profiles[:, -2]
    contrast = colours - outside
    axis = (
        contrast
        - (SHADE_IGNORED * _dot(contrast, outside) / (_dot(outside, outside) + DIM_LEVELS**2))[:, None] * outside
    )
    level = np.einsum("nkc,nc->nk", profiles, axis) - _dot((colours + outside) / 2, axis)[:, None]
    falls = (level[:, :-1] > 0) & (level[:, 1:] <= 0)
    step = np.where(falls, np.abs(PROFILE[:-1]), np.inf).argmin(axis=1)
    rows = np.arange(len(step))
    found = falls[rows, step] & chords.any(axis=1) & (_dot(contrast, contrast) > LEAST_CONTRAST_LEVELS**2)
    rows, step = rows[found], step[found]
    before, after = level[rows, step], level[rows, step + 1]
    offsets = PROFILE[step] + before / (before - after)

    # Looked at just past the edge too, since a narrow strip of link can lie between the object and the table.
    near = profiles[rows, np.minimum(step + 3, len(PROFILE) - 1)]
    inner, *outer = palette.beside(np.stack([profiles[rows, np.maximum(step - 1, 0)], near, outside[rows]]))
    # With bare table on its inner side, it is the edge of something that lies just beyond the object.
    kept = inner < ON_TABLE
    rows, trust = rows[kept], np.mean(outer, axis=0)[kept]
    numbers = np.repeat(np.arange(len(pieces)), [len(at) for at in chosen])
    tangents = chords[rows] * (stride / (2 * TANGENT_PIXELS))
    return Edges(coarse[rows] + offsets[kept, None] * outwards[rows], tangents, trust, numbers[rows])


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("nc,nc->n", a, b))
