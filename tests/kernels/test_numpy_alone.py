"""Every kernel imports and runs where NumPy is the only library."""

import subprocess
import sys

SCRIPT = """
import importlib.util, sys
sys.modules.update(dict.fromkeys(["scipy", "numba", "threadpoolctl", "PySide6"]))
# The package itself is not run, since it imports every layer above this one.
sys.modules["kernel_explorer"] = importlib.util.module_from_spec(importlib.util.find_spec("kernel_explorer"))

import numpy as np
from kernel_explorer.kernels import KERNELS, MAPS, Graph, Mapped, parse_kernel

random = np.random.default_rng(0)
items = {
    "vector": [random.normal(size=(150, 2)), random.normal(size=(60, 40)) / 6],
    "text": [np.array(["the red apple", "the red wine", "", "green tea"], object)],
    "graph": [np.array([Graph((0, 1), ((0, 1),)), Graph((0, 0, 1), ((0, 1), (1, 2)))])],
    "matrix": [np.array([[0, 1.0, 0.5], [1, 0.5, 2.0]])],
}
others = [Mapped(MAPS["fourier"]()), parse_kernel("2*rbf * laplacian + poly")]
for kernel in [kind() for kind in KERNELS.values()] + others:
    for a in items[kernel.domain]:
        ready, coef = kernel.adapted(a), random.normal(size=len(a))
        expected = ready.evaluate(a, a)
        assert np.allclose(ready(a, a), expected) and np.allclose(ready.matvec(a, a, coef), expected @ coef)
        if a.shape[1:] == (2,):
            axis = np.linspace(-1, 1, 70)
            row = ready.sums_on_grid(axis, axis, a, coef[:, None], False)[0, 0]
            assert np.allclose(row, ready.evaluate(np.column_stack([axis, -np.ones(70)]), a) @ coef)
"""


def test_the_kernels_need_neither_scipy_nor_numba():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, timeout=100)
