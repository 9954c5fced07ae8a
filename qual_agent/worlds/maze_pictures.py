"""The pictures that stand for a maze's cells, and the ever-changing views of them."""

import math
from pathlib import Path

import cv2
import numpy as np

from qual_agent.errors import FileError
from qual_agent.files import PathLike
from qual_agent.perception.arrays import Picture
from qual_agent.perception.pictures import read_picture

PICTURE_SIDE = 192  # pixels: half as much again as a view, so that a turned view is still filled
VIEW_SIDE = 128  # pixels
SHAPES_IN_A_PICTURE = 60
SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")
TILES_TO_CHOOSE_FROM = 2  # for each one kept, since many tiles of a photograph are blank sky or wall

MAX_TURN = 45.0  # degrees, either way
MAX_ZOOM = 1.25  # times, in or out
MAX_SHIFT = 10.0  # pixels
GAINS = (0.6, 1.3)
MAX_GLARE = 25.0  # grey levels, added or taken away
COVER_SIDES = (0.25, 0.55)  # of the view's side, so that 6 to 30% is hidden
SENSOR_NOISE = 4.0  # grey levels, standard deviation


def generate_pictures(count: int, seed: int) -> list[Picture]:
    """Heaps of coloured polygons, ellipses and strokes. All are made of the same kinds of shape."""
    return [_heap_of_shapes(generator) for generator in np.random.default_rng(seed).spawn(count)]


def read_pictures(folder: PathLike, count: int) -> list[Picture]:
    """The first pictures of a folder, by name. Too few are cut into tiles, and the most detailed tiles are kept."""
    paths = sorted(path for path in Path(folder).glob("[!.]*") if path.suffix.lower() in SUFFIXES)
    if not paths:
        raise FileError(f"{folder} is not a folder with pictures in it ({', '.join(SUFFIXES)})")
    across = 1 if len(paths) >= count else math.ceil(math.sqrt(TILES_TO_CHOOSE_FROM * count / len(paths)))
    tiles = [tile for path in paths[:count] for tile in _tiles(path, across)]
    return tiles if across == 1 else sorted(tiles, key=_detail, reverse=True)[:count]


def view_of(picture: Picture, generator: np.random.Generator) -> Picture:
    """The middle of a picture: turned, scaled, shifted, relit, partly covered and noisy."""
    centre = np.array(picture.shape[1::-1]) / 2
    turn, zoom = generator.uniform(-MAX_TURN, MAX_TURN), MAX_ZOOM ** generator.uniform(-1, 1)
    motion = cv2.getRotationMatrix2D(centre.tolist(), turn, zoom)
    motion[:, 2] += VIEW_SIDE / 2 - centre + generator.uniform(-MAX_SHIFT, MAX_SHIFT, 2)
    view = cv2.warpAffine(picture, motion, (VIEW_SIDE, VIEW_SIDE), borderMode=cv2.BORDER_REFLECT).astype(np.float32)
    view = view * generator.uniform(*GAINS) + generator.uniform(-MAX_GLARE, MAX_GLARE)
    sides = (generator.uniform(*COVER_SIDES, 2) * VIEW_SIDE).astype(int)
    top, left = generator.integers(VIEW_SIDE - sides + 1)
    view[top : top + sides[0], left : left + sides[1]] = generator.uniform(0, 255, 3)
    view += SENSOR_NOISE * generator.standard_normal((VIEW_SIDE, VIEW_SIDE, 1), dtype=np.float32)
    return np.asarray(view.clip(0, 255), np.uint8)


def middle_of(picture: Picture) -> Picture:
    """The view that is not turned, scaled or spoiled."""
    rows, columns = picture.shape[:2]
    return cv2.getRectSubPix(picture, (VIEW_SIDE, VIEW_SIDE), ((columns - 1) / 2, (rows - 1) / 2))


def _heap_of_shapes(generator: np.random.Generator) -> Picture:
    picture = np.full((PICTURE_SIDE, PICTURE_SIDE, 3), generator.integers(256, size=3), dtype=np.uint8)
    for radius in np.geomspace(PICTURE_SIDE / 4, PICTURE_SIDE / 24, SHAPES_IN_A_PICTURE):
        colour = generator.integers(256, size=3).tolist()
        centre = generator.uniform(0, PICTURE_SIDE, 2)
        corners = (centre + generator.uniform(-radius, radius, (4, 2))).astype(np.int32)
        match generator.integers(3):
            case 0:
                cv2.fillPoly(picture, [corners], colour, cv2.LINE_AA)
            case 1:
                outline = (
                    centre.tolist(),
                    generator.uniform(radius / 2, 2 * radius, 2).tolist(),
                    generator.uniform(0, 180),
                )
                cv2.ellipse(picture, outline, colour, cv2.FILLED, cv2.LINE_AA)
            case _:
                cv2.polylines(picture, [corners], False, colour, 3, cv2.LINE_AA)
    return picture


def _tiles(path: Path, across: int) -> list[Picture]:
    photograph = read_picture(path)
    side = min(photograph.shape[:2])
    top, left = (np.array(photograph.shape[:2]) - side) // 2
    square = photograph[top : top + side, left : left + side]
    square = cv2.resize(square, (across * PICTURE_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    return [tile for row in np.vsplit(square, across) for tile in np.hsplit(row, across)]


def _detail(tile: Picture) -> float:
    middle = middle_of(tile).astype(np.float32)
    return float(np.abs(middle - cv2.blur(middle, (9, 9))).mean())
