import numpy as np
import pytest

from kernel_explorer import jit
from kernel_explorer.analysis.polylines import simplified


def distances(points, line):
    starts, steps = line[:-1], np.diff(line, axis=0)
    offsets = points[:, None] - starts
    along = np.clip((offsets * steps).sum(axis=2) / np.maximum((steps**2).sum(axis=1), 1e-300), 0, 1)
    return np.linalg.norm(offsets - along[..., None] * steps, axis=2).min(axis=1)


@pytest.mark.parametrize("seed", range(8))
def test_no_vertex_is_left_further_than_the_tolerance(seed):
    jit.prepare()
    random, t = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 700)
    line = 200 * np.column_stack([np.cos(t), np.sin((1 + seed % 3) * t)])  # closed, and it may run back over itself
    line[random.integers(1, 699, 3)] += random.normal(0, 5, (3, 2))
    before, kept = line.copy(), simplified(line, 0.12)
    assert len(kept) < len(line) / 2 and distances(line, kept).max() <= 0.12
    assert (line == before).all() and (kept[[0, -1]] == line[[0, -1]]).all()
