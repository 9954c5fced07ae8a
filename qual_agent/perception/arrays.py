"""Names for the kinds of array that perception passes around."""

from typing import Any

from numpy.typing import NDArray

Picture = NDArray[Any]  # Rows, columns and blue, green, red bytes.
Mask = NDArray[Any]  # Rows and columns of 0 or 255.
Floats = NDArray[Any]
Pair = tuple[float, float]
