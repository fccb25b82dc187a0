import contourpy
import numpy as np
import pytest

from kernel_explorer import jit
from kernel_explorer.analysis.marching import trace


def segments(lines):
    return sorted(
        tuple(sorted(map(tuple, pair)))
        for line in lines
        for pair in np.stack([line[:-1], line[1:]], 1).round(9).tolist()
    )


@pytest.mark.parametrize("seed", range(30))
def test_the_lines_are_those_of_contourpy(seed):
    rng = np.random.default_rng(seed)
    grid = rng.normal(size=rng.integers(2, 25, 2))  # noise is full of saddles, loops and loose ends
    grid = grid.cumsum(axis=0).cumsum(axis=1) if seed % 2 else grid
    blank = rng.random(grid.shape) < 0.1 if seed % 3 == 0 else None
    oracle = contourpy.contour_generator(z=np.ma.array(grid, mask=blank), corner_mask=False)
    levels = [0.0, -1.0, 1.0, 1e9]
    for level, lines in zip(levels, trace(grid, levels, blank), strict=True):
        assert len(lines) == len(oracle.lines(level))
        assert segments(lines) == segments(oracle.lines(level))


@pytest.mark.parametrize("seed", range(6))
def test_the_compiled_walk_draws_the_lines_of_the_plain_one(seed, monkeypatch):
    random = np.random.default_rng(seed)
    grid, blank = random.normal(size=(20, 30)), random.random((20, 30)) < 0.02 * seed
    compiled = trace(grid, [0.0, 1.0], blank)
    monkeypatch.setattr(jit, "_ready", False)
    for ours, theirs in zip(trace(grid, [0.0, 1.0], blank), compiled, strict=True):
        assert [line.tolist() for line in ours] == [line.tolist() for line in theirs]
