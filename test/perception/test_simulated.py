import numpy as np
import pytest

from benchmarks.tracking_gazebo import in_own_process


@pytest.mark.needs("gz")
def test_in_gazebo_the_tracker_agrees_with_the_true_poses():
    errors = in_own_process(steps=400)
    assert np.abs([errors[name] for name in ("h_x", "h_y", "b_x", "b_y")]).max() < 0.002
    assert 0 <= max(errors["d at contact"]) < 0.001
    assert np.mean(np.array(errors["b's step while still"]) > 0) < 0.01
