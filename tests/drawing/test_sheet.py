import numpy as np
import pytest

from kernel_explorer import jit
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.sheet import sheet_image


def nearest_by_brute_force(nodes, samples):
    """Every sample against every triangle. A node is x, y, nearness, kept and three colours."""
    found = np.full((len(samples), 7), -np.inf)
    for i, j in np.ndindex(len(nodes) - 1, nodes.shape[1] - 1):
        for third in (nodes[i, j + 1], nodes[i + 1, j]):
            corners = np.array([nodes[i, j], nodes[i + 1, j + 1], third])
            if np.isfinite(corners).all():
                shares = np.c_[samples, np.ones(len(samples))] @ np.linalg.inv(np.c_[corners[:, :2], np.ones(3)])
                here = shares @ corners
                wins = (shares >= 0).all(axis=1) & (here[:, 3] >= 0) & (here[:, 3] <= 1) & (here[:, 2] > found[:, 2])
                found[wins] = here[wins]
    return found


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_each_sample_of_a_crumpled_sheet_shows_its_nearest_part(monkeypatch, compiled, seed):
    jit.prepare()
    monkeypatch.setattr(jit, "_ready", compiled)
    nodes = np.random.default_rng(seed).uniform(
        [-10, -10, -50, -0.3, 0, 0, 0], [50, 40, 50, 1.3, *[255] * 3], (4, 5, 7)
    )
    nodes[0, 0, 2] = np.inf
    image = sheet_image(Rect(3, 2, 40, 30), nodes[..., :3], nodes[..., 4:], nodes[..., 3], still=True)
    rows, columns = np.indices(image.argb.shape).reshape(2, -1)
    wanted = nearest_by_brute_force(nodes, image.rect[:2] + (np.c_[columns, rows] + 0.5) / 2)
    covered = np.isfinite(wanted[:, 2])
    channels = image.argb.reshape(-1, 1) >> np.array([24, 16, 8, 0]) & 255
    assert covered.any() and (channels[:, 0] == 255 * covered).all()
    assert image.nearness.ravel()[covered] == pytest.approx(wanted[covered, 2], abs=1e-4)
    assert np.abs(channels[covered, 1:] - wanted[covered, 4:]).max() <= 0.5 + 1e-6
