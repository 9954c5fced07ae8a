"""Fitting the camera to an arm's base from where a mark on its tip was seen, on a slow tour of the workspace."""

from dataclasses import dataclass

import numpy as np

from qual_agent.commissioning.showing import DECIMALS
from qual_agent.errors import InputError
from qual_agent.perception.arrays import Floats, Pair
from qual_agent.perception.settings import CameraSettings
from qual_agent.perception.table import Table
from qual_agent.settings import Area

# Round the workspace and into its middle, in shares of its sides. The arm crawls at the very edge.
STOPS = ((0.1, 0.1), (0.1, 0.9), (0.5, 0.9), (0.9, 0.9), (0.9, 0.1), (0.5, 0.1), (0.5, 0.5))
MOST_MISFIT = 0.006  # Metres: a cheap arm's backlash, and a mark that looks different from each side.


@dataclass(frozen=True)
class Sighting:
    pixel: Pair
    place: Pair  # By the joints.


def stops(workspace: Area) -> Floats:
    low, high = np.transpose([workspace.x, workspace.y])
    return np.asarray(low + np.array(STOPS) * (high - low))


def fit_camera(
    camera: CameraSettings, sightings: list[Sighting], mark_height: float, camera_height: float | None
) -> dict[str, list[Pair]]:
    """The camera's settings `pixels` and `points`, which are on the table although the mark was above it."""
    pixels, places = [each.pixel for each in sightings], np.array([each.place for each in sightings])
    plane = Table(camera.model_copy(update={"pixels": pixels, "points": places.tolist()}))
    if (misfit := np.hypot(*(plane.to_table(np.array(pixels)) - places).T).max()) > MOST_MISFIT:
        raise InputError(
            f"The picture and the joints disagree by {1000 * misfit:.0f} mm. The mark must be right above the tip, "
            "and the joints calibrated"
        )
    if (viewpoint := plane.viewpoint) is None and camera_height is not None and camera.resolution is not None:
        viewpoint = np.append(plane.to_table((np.array(camera.resolution) - 1) / 2), camera_height - mark_height)
    if viewpoint is not None:  # Carry each ray on down to the table.
        places = viewpoint[:2] + (places - viewpoint[:2]) * (1 + mark_height / viewpoint[2])
    return {"pixels": np.round(pixels, 2).tolist(), "points": places.round(DECIMALS).tolist()}
