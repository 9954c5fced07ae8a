"""Pictures from arrays and files, checked before they are used."""

import cv2
import numpy as np

from qual_agent.errors import FileError, InputError
from qual_agent.files import PathLike, read_bytes, write_atomically
from qual_agent.perception.arrays import Picture

SMALLEST_SIDE, LARGEST_SIDE = 16, 8192  # Pixels.


def as_frame(frame: object) -> Picture:
    """The frame as OpenCV needs it, or an error that says what it is instead."""
    if not isinstance(frame, np.ndarray) or frame.dtype != np.uint8 or frame.ndim != 3 or frame.shape[2] != 3:
        found = f"{frame.dtype} of shape {frame.shape}" if isinstance(frame, np.ndarray) else type(frame).__name__
        raise InputError(f"A frame is a uint8 array of shape (rows, columns, 3), in BGR order, not {found}")
    check_size(frame.shape[1], frame.shape[0])
    return np.ascontiguousarray(frame)


def check_size(width: int, height: int) -> None:
    if min(width, height) < SMALLEST_SIDE or max(width, height) > LARGEST_SIDE:
        raise InputError(f"A frame's sides are {SMALLEST_SIDE} to {LARGEST_SIDE} pixels, not {width}×{height}")


def decode_picture(content: bytes | memoryview) -> Picture:
    """The picture in the bytes of a PNG, a JPEG or the like."""
    try:
        picture = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error:
        picture = None
    if picture is None:
        raise InputError("It is damaged, or is not a PNG, JPEG, BMP, TIFF or WebP picture")
    return as_frame(picture)


def read_picture(path: PathLike) -> Picture:
    try:
        return decode_picture(read_bytes(path))
    except InputError as error:
        raise FileError(f"Cannot use {path}. {error}") from error


def write_png(path: PathLike, picture: Picture) -> None:
    write_atomically(path, cv2.imencode(".png", picture)[1].tobytes())
