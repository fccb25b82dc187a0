"""Gaussian processes and kernel PCA against scikit-learn's: python -m tests.benchmarks.bench_beyond

A Gaussian process is fitted, and gives its evidence and the mean and spread at 400 new points. The last lines give the
peak memory at the limits, each in a process of its own.
"""

import subprocess
import sys
from functools import partial

import numpy as np
from sklearn.decomposition import KernelPCA
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from threadpoolctl import threadpool_limits

import kernel_explorer as ke
from kernel_explorer import jit
from tests.benchmarks.bench_estimators import in_turn

SHAPES = [(1, 4.5), (2, 1), (2, 30), (10, 0.1), (100, 0.01)]
LIMITS = [
    "ke.fit(X[:5_000], X[:5_000, 0], ke.Matern32(), ke.GaussianProcess()).std(X[:5_000])",
    "ke.fit(X[:, :1], X[:, 1], ke.RBF(), ke.GaussianProcess()).std(X[:2_000, :1])",
    "ke.kernel_pca(X)",
    "ke.mmd(X[:25_000], X[25_000:])",
    "ke.fit(X, X[:, 0] > 0, ke.Mapped(ke.Fourier(count=300)), ke.Ridge())",
    "ke.fit(X[:15_000], X[:15_000, 0] > 0, ke.Mapped(ke.Nystroem(count=1_000)), ke.Ridge())",
]
_MEASURED = """
import resource, numpy as np, kernel_explorer as ke
X = np.random.default_rng(0).normal(size=(50_000, 2))
{}
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


def ours(X, y, U, kernel, spread=True):
    fit = ke.fit(X, y, kernel, ke.GaussianProcess(0.25, intercept=False))
    return fit.predict(U), spread and fit.std(U), fit.log_evidence


def theirs(X, y, U, kernel, spread=True):
    return GaussianProcessRegressor(kernel, alpha=0.25, optimizer=None).fit(X, y).predict(U, return_std=spread)


def main(quick=False):
    jit.prepare()
    met, random = True, np.random.default_rng(0)
    print(f"{'ms, 2,000 points':50}{'ours':>10}{'theirs':>10}")
    for d, gamma in SHAPES[: 2 if quick else None]:
        X, U, length = random.normal(size=(2_000, d)), random.normal(size=(400, d)), (2 * gamma) ** -0.5
        y, rbf = np.sin(X[:, 0]) + random.normal(0, 0.5, len(X)), ke.RBF(gamma)
        pairs = {"RBF": (rbf, kernels.RBF(length)), "Matérn 5/2": (ke.Matern52(gamma), kernels.Matern(length, nu=2.5))}
        cases = {
            f"GP, {name}": (partial(ours, X, y, U, a), partial(theirs, X, y, U, b)) for name, (a, b) in pairs.items()
        }
        cases["GP, RBF, without the spread"] = (
            partial(ours, X, y, U, rbf, False),
            partial(theirs, X, y, U, pairs["RBF"][1], False),
        )
        cases["PCA"] = partial(ke.kernel_pca, X, rbf), partial(KernelPCA(2, kernel="rbf", gamma=gamma).fit_transform, X)
        for name, works in cases.items():
            with threadpool_limits(1):
                own, peer = 1e3 * in_turn(works)
            met &= peer >= 2 * own
            print(f"{f'{name}, d = {d}, γ = {gamma}':50}{own:10.1f}{peer:10.1f}{peer / own:7.1f}×", flush=True)
    for code in LIMITS if sys.platform == "linux" and not quick else ():
        megabytes = int(subprocess.check_output([sys.executable, "-c", _MEASURED.format(code)]))
        met &= megabytes < 1024
        print(f"{megabytes:6} MB  {code}", flush=True)
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
