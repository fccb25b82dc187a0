"""Fitting speed and memory beside scikit-learn, on one thread: python -m tests.benchmarks.bench_fit [--quick]

Times are process CPU time. LIBSVM runs at its default tolerance with its iterations capped, and a capped run counts
at the time it used, which flatters it. Where the cap stops it before we have finished, it is given more.
"""

import argparse
import subprocess
import sys
import warnings
from functools import partial
from itertools import product
from statistics import geometric_mean

import numpy as np
from sklearn import kernel_ridge, svm
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from kernel_explorer import jit
from kernel_explorer.datasets import generators
from kernel_explorer.kernels import RBF, Linear, Polynomial
from kernel_explorer.models import MODELS, SVC, SVR, Ridge, fit
from tests.benchmarks.timing import Row, timed

TWO = np.arange(2)
DATA = {
    "moons": lambda n: generators.moons(n, 0.3, 0),
    "circles": lambda n: generators.circles(n, 0.1, 0),
    "spirals": lambda n: generators.spirals(n, 0.1, 0),
}
KERNELS = {
    "linear": (Linear(), {"kernel": "linear"}),
    "poly 3": (Polynomial(3), {"kernel": "poly", "degree": 3, "gamma": 1, "coef0": 1}),
    "poly 7": (Polynomial(7), {"kernel": "poly", "degree": 7, "gamma": 1, "coef0": 1}),
    "RBF 1": (RBF(1.0), {"gamma": 1}),
    "RBF 30": (RBF(30.0), {"gamma": 30}),
}
CS = (1.0, 1e2, 1e4, 1e6)
ITERATION_CAPS = {200: 1_000_000, 2_000: 200_000, 20_000: 10_000}


def compare(name, ours, theirs, cap=-1):
    """`theirs` takes the cap on its iterations."""
    result, our_time = timed(ours)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        while True:
            reference, their_time = timed(partial(theirs, cap))
            capped = bool(getattr(reference, "fit_status_", 0))
            if not capped or their_time > our_time:
                return Row(name, our_time, their_time, result.status, capped)
            cap = int(cap * max(1.3, 1.2 * our_time / their_time))


def cold_fit(data_name, n, kernel_name, C):
    data, (kernel, options) = DATA[data_name](n), KERNELS[kernel_name]
    return compare(
        f"{data_name}, {n:,} points, {kernel_name}, C = {C:g}",
        lambda: fit(data.items, data.targets, kernel, SVC(C), classes=TWO),
        lambda cap: svm.SVC(C=C, max_iter=cap, **options).fit(data.items, data.targets),
        ITERATION_CAPS[n],
    )


def cold_fits(quick=False):
    """The whole grid; or every eleventh case, which meets each data set, size, kernel and C but none of the slowest."""
    cases = list(product(DATA, ITERATION_CAPS, KERNELS, CS))
    for case in cases[5::11] if quick else cases:
        yield cold_fit(*case)


def regressions():
    curve, wave = generators.curve(), generators.wave(2_000)
    for name, data, gamma, C in (("curve", curve, 0.1, 1e5), ("curve", curve, 1.9, 1.0), ("wave", wave, 4.51, 1.0)):
        X, y = data.items, data.targets
        yield compare(
            f"SVR, {name}, {len(y):,} points, γ = {gamma}, C = {C:g}",
            lambda X=X, y=y, gamma=gamma, C=C: fit(X, y, RBF(gamma), SVR(C)),
            lambda _, X=X, y=y, gamma=gamma, C=C: svm.SVR(gamma=gamma, C=C).fit(X, y),
        )
    before = fit(curve.items, curve.targets, RBF(0.1 / 1.03), SVR(1e5))
    yield compare(
        "SVR, curve, C = 100000, warm (γ moved 3%)",
        lambda: fit(curve.items, curve.targets, RBF(0.1), SVR(1e5), start=before),
        lambda _: svm.SVR(gamma=0.1, C=1e5).fit(curve.items, curve.targets),
    )
    for data in (generators.wave(200), wave):
        X, y = data.items, data.targets
        yield compare(
            f"ridge, wave, {len(y):,} points, γ = 4.51",
            lambda X=X, y=y: fit(X, y, RBF(4.51), Ridge(intercept=False)),
            lambda _, X=X, y=y: kernel_ridge.KernelRidge(kernel="rbf", gamma=4.51).fit(X, y),
        )


_MEMORY = """
import resource, sys, time
from threadpoolctl import threadpool_limits
from kernel_explorer import kernels, models
from kernel_explorer.datasets.generators import moons
name, data = sys.argv[1], moons(int(sys.argv[2]), 0.3, 0)
classes = None if name == "svr" else [0, 1]
model = models.Perceptron(passes=3) if name == "perceptron" else models.MODELS[name]()  # passes cost only time
with threadpool_limits(1):
    fit = models.fit(data.items, data.targets, kernels.RBF(), model, classes=classes)
try:  # Linux carries the parent's peak over into ru_maxrss
    peak = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM")) * 1024
except OSError:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(peak / 1e6, time.process_time(), fit.status)
"""


def peak_memory(model_name, n):
    """The peak megabytes, the seconds and the status of a fresh process that fits n moons with the RBF kernel."""
    command = [sys.executable, "-c", _MEMORY, model_name, str(n)]
    megabytes, seconds, status = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return float(megabytes), float(seconds), status


def main(quick=False):
    """Prints the tables, and returns whether every target is met."""
    jit.prepare()
    print(f"{'':52}{'ours, ms':>10} {'theirs, ms':>10}  (+ capped)")
    with threadpool_limits(1):
        grid = [print(row, flush=True) or row for row in cold_fits(quick)]
        mean, slower = geometric_mean(row.ratio for row in grid), sum(row.too_slow for row in grid)
        unproved = sum(row.status != "optimal" for row in grid)
        print(f"Cold fits: geometric mean {mean:.1f}× (target 10×), {slower} slower, {unproved} not optimal\n")
        others = [print(row, flush=True) or row for row in regressions()]
    warm = next(row.ratio for row in others if "warm" in row.name)
    print(f"Warm SVR: {warm:.0f}× (target 10×)\n\nPeak memory of the whole process (target: under 1,000 MB at 20,000)")
    heaviest = 0.0
    for name, n in product(MODELS, (20_000,) if quick else (2_000, 20_000, 50_000)):
        megabytes, seconds, status = peak_memory(name, n)
        heaviest = max(heaviest, megabytes if n == 20_000 else 0.0)
        print(f"{name:12}{n:8,} points {megabytes:7.0f} MB {seconds:7.1f} s  {status}", flush=True)
    return mean >= 10 and not slower and not unproved and warm >= 10 and heaviest < 1_000


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a subset that takes about a minute")
    sys.exit(0 if main(parser.parse_args().quick) else 1)
