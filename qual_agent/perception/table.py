"""The camera's view of the table: pixels to places and back, allowing for tilt, lens and height."""

import cv2
import numpy as np

from qual_agent.errors import InputError
from qual_agent.perception.arrays import Floats
from qual_agent.perception.settings import CameraSettings

# Nearer to straight down than this, a picture of a plane says too little about the camera's distance.
LEAST_TILT_RADIANS = np.radians(12)
# From a fisheye to a long zoom, in picture widths.
FOCAL_LENGTHS = np.geomspace(0.3, 5.0, 200)


class Table:
    """Places are metres on the table's plane, or pixels for a camera that was not calibrated."""

    def __init__(self, camera: CameraSettings) -> None:
        self.calibrated = bool(camera.points)
        self._matrix = None if camera.matrix is None else np.reshape(camera.matrix, (3, 3))
        self._distortion = np.array(camera.distortion) if self._matrix is not None and any(camera.distortion) else None
        self._homography: Floats = np.eye(3)
        self.viewpoint = None if camera.position is None else np.array(camera.position)
        if self.calibrated:
            pixels, points = self._undistort(np.array(camera.pixels)), np.array(camera.points)
            self._homography = _fit_homography(pixels, points)
            if self.viewpoint is None:
                self.viewpoint = _locate_camera(self._homography, self._matrix, camera.resolution)
        self._inverse = np.linalg.inv(self._homography)

    def to_table(self, pixels: Floats) -> Floats:
        """Where the rays through these pixels meet the table."""
        return _project(self._undistort(pixels), self._homography)

    def to_pixels(self, places: Floats, height: float = 0.0) -> Floats:
        """Where the points at a height above these places are in the picture."""
        if self.viewpoint is not None:
            places = self.viewpoint[:2] + (places - self.viewpoint[:2]) / (1 - height / self.viewpoint[2])
        pixels = _project(places, self._inverse)
        if self._distortion is None or self._matrix is None:
            return pixels
        rays = np.column_stack([_project(pixels, np.linalg.inv(self._matrix)), np.ones(len(pixels))])
        return cv2.projectPoints(rays, np.zeros(3), np.zeros(3), self._matrix, self._distortion)[0].reshape(-1, 2)

    def lift(self, places: Floats, heights: Floats) -> Floats:
        """For each height, the places below where the rays to `places` pass that height. This undoes parallax."""
        if self.viewpoint is None:
            return places[None]
        shrink = 1 - heights / self.viewpoint[2]
        return np.asarray(self.viewpoint[:2] + (places - self.viewpoint[:2]) * shrink[:, None, None])

    def pixel_size(self, pixel: Floats) -> float:
        """The length on the table that one pixel spans there."""
        origin, right, down = self.to_table(pixel + np.array([[0.0, 0], [1, 0], [0, 1]]))
        (a, b), (c, d) = right - origin, down - origin
        return float(np.sqrt(abs(a * d - b * c)))

    def _undistort(self, pixels: Floats) -> Floats:
        if self._distortion is None or self._matrix is None:
            return pixels
        straight = cv2.undistortPoints(pixels.reshape(-1, 1, 2), self._matrix, self._distortion, P=self._matrix)
        return straight.reshape(-1, 2)


def _project(points: Floats, homography: Floats) -> Floats:
    return cv2.perspectiveTransform(np.asarray(points, float).reshape(-1, 1, 2), homography).reshape(-1, 2)


def _fit_homography(pixels: Floats, points: Floats) -> Floats:
    homography = cv2.findHomography(pixels, points)[0]
    if homography is not None and np.linalg.matrix_rank(homography) == 3:
        depths = np.column_stack([pixels, np.ones(len(pixels))]) @ homography[2]
        if np.all(depths > 0) or np.all(depths < 0):
            return np.asarray(homography / depths.mean())
    raise InputError(
        "The camera's pixels and points are no view of a flat table. Give them in the same order, and not in a line"
    )


def _locate_camera(homography: Floats, matrix: Floats | None, resolution: tuple[int, int] | None) -> Floats | None:
    """The camera's position, from the one pose in which the table's two axes are square and of equal scale."""
    if matrix is not None:
        lenses = matrix[None]
    elif resolution is not None:
        x, y = (np.array(resolution) - 1) / 2
        lenses = np.array([[[f, 0, x], [0, f, y], [0, 0, 1]] for f in FOCAL_LENGTHS * resolution[0]])
    else:
        return None
    poses = np.linalg.inv(lenses) @ np.linalg.inv(homography)
    stretches = np.linalg.svd(poses[:, :, :2], compute_uv=False)
    best = int(np.argmin(stretches[:, 0] / stretches[:, 1]))
    right, forward, origin = (poses[best] / stretches[best].mean()).T
    up = np.cross(right, forward)
    if matrix is None and (abs(up[2]) > np.cos(LEAST_TILT_RADIANS) or best in (0, len(lenses) - 1)):
        return None
    x, y, z = np.linalg.solve(np.column_stack([right, forward, up]), -origin)
    return np.array([x, y, abs(z)])
