"""Learning an object's colour and outline from one pixel of it in an example picture."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from qual_agent.errors import InputError
from qual_agent.perception.arrays import Floats, Mask, Pair, Picture
from qual_agent.perception.colour import Palette
from qual_agent.perception.edges import borders, find_edges

SAME_COLOUR_LEVELS = (22,) * 3  # How far the pixels of one face differ from the one that was picked.
FEWEST_PIXELS = 30
CORNER_POINTS = (4, 10)  # A corner's sides are taken from this many points away, to that many.
SHARP_RADIANS = np.radians(50)
NARROWINGS = (1.0, 0.8, 0.65, 0.5)  # Of a palette's angle.
FRINGE_PIXELS, MOST_LEAK = 4, 0.05  # What blur adds around a thing, and the share of it that may be beyond that.
LARGEST_SHARE = 0.2  # Of the picture. Anything larger is the table.


def study(example: Picture, pixel: Pair, picked: Sequence[Pair]) -> tuple[Palette, Floats]:
    """The palette of the thing at a pixel, and its silhouette in pixels. All that is tracked is at `picked`."""
    x, y = round(pixel[0]), round(pixel[1])
    smooth = cv2.medianBlur(example, 3)
    face = _flood(smooth, x, y, SAME_COLOUR_LEVELS)
    colour = np.median(example[face > 0], axis=0)
    width = np.sqrt(np.count_nonzero(face))
    distance = cv2.distanceTransform(~face, cv2.DIST_L2, 3)
    surroundings = smooth[(distance > 0.2 * width + 2) & (distance < width + 8)].astype(float)
    if len(surroundings) == 0:
        raise InputError("it does not stand out from the table")
    fellows = [cv2.getRectSubPix(smooth, (3, 3), each).mean(axis=(0, 1)) for each in picked]
    palette = Palette.among(colour, surroundings, smooth[::4, ::4].reshape(-1, 3).astype(float), fellows)

    palette, whole = _contained(palette, example, face, x, y)
    if np.count_nonzero(whole) > LARGEST_SHARE * whole.size:
        raise InputError("it does not stand out from the table. Pick a pixel in the middle of it")
    if np.count_nonzero(whole) < FEWEST_PIXELS or not (pieces := borders(whole)):
        raise InputError(f"it covers fewer than {FEWEST_PIXELS} pixels. Pick its middle, or move the camera closer")
    if whole[[0, -1]].any() or whole[:, [0, -1]].any():
        raise InputError("its colour runs off the picture. It must be in full view, and unlike whatever holds it")
    edges = find_edges(example, pieces, palette, colour, most=len(pieces[0]))
    if len(edges.pixels) < len(pieces[0]) / 2:
        raise InputError("it has no clear edge against the table")
    smoothing = np.clip(len(edges.pixels) / 120, 0.8, 1.6)  # In points. A small object has no detail to spare.
    return palette, _with_corners(gaussian_filter1d(edges.pixels, smoothing, axis=0, mode="wrap"))


def _contained(palette: Palette, example: Picture, face: Mask, x: int, y: int) -> tuple[Palette, Mask]:
    """The palette, narrowed until it no longer leaks into a dark link or the like, and the thing's pixels."""
    choices = [replace(palette, angle=share * palette.angle) for share in NARROWINGS]
    wholes = [_flood(choice.under(np.ones(3)).select(example) | face, x, y, (0,)) for choice in choices]
    core = cv2.dilate(wholes[-1], np.ones((3, 3), np.uint8), iterations=FRINGE_PIXELS)
    return next(pair for pair in zip(choices, wholes, strict=True) if np.mean(core[pair[1] > 0] == 0) <= MOST_LEAK)


def _with_corners(border: Floats) -> Floats:
    """Blur rounds a corner off, and a gap would then show at contact. Carry its two sides on until they meet."""
    points = border @ (1, 1j)
    near, far = CORNER_POINTS
    before, after = np.roll(points, near), np.roll(points, -near)
    incoming, outgoing = before - np.roll(points, far), np.roll(points, -far) - after
    turns = np.abs(np.angle(outgoing * incoming.conj()))
    # A small disc also turns sharply, but as much along the sides as between them.
    bends = np.abs(np.angle((np.roll(points, -far) - np.roll(points, -(near + far) // 2)) * outgoing.conj()))
    bends += np.abs(np.angle((np.roll(points, (near + far) // 2) - np.roll(points, far)) * incoming.conj()))
    sharpness = np.abs(points - (before + after) / 2)
    peaks = sharpness == maximum_filter1d(sharpness, 2 * near + 1, mode="wrap")
    kept = np.ones(len(points), bool)
    for index in np.flatnonzero(peaks & (turns > SHARP_RADIANS) & (bends < turns / 6) & (turns < 0.85 * np.pi)):
        across = outgoing[index].conjugate()
        meeting = (
            before[index] + incoming[index] * ((after - before)[index] * across).imag / (incoming[index] * across).imag
        )
        if abs(meeting - points[index]) < near:
            kept[np.arange(index - near + 1, index + near) % len(points)] = False
            points[index], kept[index] = meeting, True
    return np.column_stack([points.real, points.imag])[kept]


def _flood(picture: Picture, x: int, y: int, levels: tuple[int, ...]) -> Mask:
    mask = np.zeros((picture.shape[0] + 2, picture.shape[1] + 2), np.uint8)
    flags = 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY | 255 << 8
    cv2.floodFill(picture, mask, (x, y), (0,), levels, levels, flags)
    return np.ascontiguousarray(mask[1:-1, 1:-1])
