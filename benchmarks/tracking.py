"""How well and how fast the tracker follows generated scenes: python -m benchmarks.tracking"""

import time
from dataclasses import dataclass

import numpy as np
import typer

from benchmarks.scenes import Scene

CLOSE_PIXELS = 2.0
WRONG_PIXELS = 25.0  # About half an object: any further, and the answer is not on it.


@dataclass(frozen=True)
class Sighting:
    frame: int
    name: str
    shown: float
    error: float  # In pixels. NaN when the object was not seen.
    seconds: float  # For the whole frame.


def follow(scene: Scene, frames: int, calibrated: bool = True) -> list[Sighting]:
    tracker, sightings = scene.tracker(calibrated), []
    for index, shot in enumerate(list(scene.film(frames))):
        started = time.perf_counter()
        seen = tracker.track(shot.frame)
        seconds = time.perf_counter() - started
        for name, place in shot.places.items():
            x, y = seen[f"{name}_x"], seen[f"{name}_y"]
            pixel = scene.pixels(complex(x, y))[0] if calibrated else (x, y)
            error = float(np.linalg.norm(scene.pixels(place)[0] - pixel))
            sightings.append(Sighting(index, name, shot.shown[name], error, seconds))
    return sightings


def main(scenes: int = 60, frames: int = 100, first_seed: int = 1000, calibrated: bool = True) -> None:
    sightings = [each for seed in range(scenes) for each in follow(Scene(first_seed + seed), frames, calibrated)]
    for name, title in (("h", "hand"), ("b", "block")):
        errors = np.array([each.error for each in sightings if each.name == name and each.shown >= 0.5])
        print(
            f"{title}, at least half shown, {len(errors)} frames: {np.mean(errors <= CLOSE_PIXELS):.2%} within "
            f"{CLOSE_PIXELS:g} px, {np.isnan(errors).mean():.2%} not seen, median error {np.nanmedian(errors):.2f} px"
        )
    errors = np.array([each.error for each in sightings if each.shown < 0.5])
    print(
        f"under half shown, {len(errors)} frames: {np.mean(errors <= CLOSE_PIXELS):.1%} within {CLOSE_PIXELS:g} px, "
        f"{np.isnan(errors).mean():.1%} not seen"
    )
    print(f"answers on a wrong object: {sum(each.error > WRONG_PIXELS for each in sightings)}")
    times = 1000 * np.array([each.seconds for each in sightings])
    print(f"ms a frame: mean {times.mean():.2f}, median {np.median(times):.2f}, 99% {np.percentile(times, 99):.2f}")


if __name__ == "__main__":
    typer.run(main)
