import numpy as np

from kernel_explorer.kernels import RBF, Polynomial
from kernel_explorer.views.kernel.routes import shortcut

X, Z = np.array([1.0, 2.0]), np.array([3.0, -1.0])


def test_the_kernels_route_writes_out_every_multiplication_that_it_counts():
    route = shortcut(Polynomial(degree=3, gamma=2, coef0=-5), X, Z)
    sums = [text for _, text in route.lines]
    assert sums == ["1 × 3 + 2 × (−1) = 1", "2 × 1 = 2", "2 + (−5) = −3", "(−3) × (−3) × (−3) = −27"]
    assert route.multiplications == "".join(sums).count("×")


def test_only_a_polynomial_has_one():
    assert shortcut(RBF(), X, Z) is None
