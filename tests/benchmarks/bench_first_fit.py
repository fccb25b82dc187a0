"""The first fits of a script, in a fresh process: python -m tests.benchmarks.bench_first_fit [--runs N] [WORD…]

Only cases whose names hold all the words are run. Each script runs with scikit-learn's estimators, with ours and a full
cache of compiled loops, and with ours and an empty one. The time is that from the first fit to the last prediction, on
one thread, and the least of several runs. The script's whole time, with its imports, is given in brackets.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import NamedTuple

from kernel_explorer import jit

SCRIPT = """
import json, time
started = time.{clock}()
import numpy as np
from sklearn import datasets
from sklearn.model_selection import GridSearchCV, train_test_split
{imports}
X, y = datasets.{data}
X, X_new, y, _ = train_test_split(X, y, random_state=0)
before = time.{clock}()
{estimator}.fit(X, y).predict(X_new)
after = time.{clock}()
print(json.dumps([after - before, after - started]))
"""
THEIRS = "from sklearn.svm import SVC, SVR; from sklearn.kernel_ridge import KernelRidge"
OURS = "from kernel_explorer.sklearn import SVC, SVR, KernelRidge"
DIGITS = "load_digits(return_X_y=True)"
GRID = "GridSearchCV(SVC(), {'C': np.logspace(-1, 3, 5), 'gamma': np.logspace(-5, -1, 5)})"


class Case(NamedTuple):
    name: str
    data: str
    estimator: str
    most_when_full: float | None = None  # times scikit-learn's time
    most_when_empty: float | None = None
    slow: bool = False


CASES = (
    Case("Digits", DIGITS, "SVC()", 5, 5),
    Case("Digits, γ = 0.001", DIGITS, "SVC(gamma=0.001)", 5, 5),
    Case("Digits, linear", DIGITS, "SVC(kernel='linear')"),
    Case("Digits, 5×5 grid search", DIGITS, GRID, 0.5, slow=True),
    Case("Iris, 5×5 grid search", "load_iris(return_X_y=True)", GRID),
    Case("Breast cancer", "load_breast_cancer(return_X_y=True)", "SVC()"),
    Case("Two moons, 400", "make_moons(400, noise=0.25, random_state=0)", "SVC(C=10)"),
    Case("Two moons, 4,000", "make_moons(4_000, noise=0.25, random_state=0)", "SVC(C=10)"),
    Case("Two moons, 20,000", "make_moons(20_000, noise=0.25, random_state=0)", "SVC(C=10)"),
    Case("Two classes, 4,000 × 20", "make_classification(4_000, random_state=0)", "SVC()"),
    Case("26 blobs, 4,000 × 16", "make_blobs(4_000, 16, centers=26, cluster_std=3, random_state=0)", "SVC()"),
    Case("SVR, diabetes", "load_diabetes(return_X_y=True)", "SVR(C=100)"),
    Case("SVR, 2,000 × 10", "make_friedman1(2_000, noise=1, random_state=0)", "SVR(C=10)"),
    Case("Ridge, diabetes", "load_diabetes(return_X_y=True)", "KernelRidge(kernel='rbf')"),
    Case("Ridge, 2,000 × 10", "make_friedman1(2_000, noise=1, random_state=0)", "KernelRidge(kernel='rbf')"),
)


class Times(NamedTuple):
    fitting: float
    whole: float

    def __str__(self):
        return f"{self.fitting:7.3f} ({self.whole:5.2f})"


def run(case, imports, clock, **environment):
    script = SCRIPT.format(clock=clock, imports=imports, data=case.data, estimator=case.estimator)
    environment = os.environ | {"OMP_NUM_THREADS": "1"} | environment
    return Times(*json.loads(subprocess.check_output([sys.executable, "-c", script], env=environment)))


def run_with_empty_cache(case, clock):
    """A compiler that the script has started ends when it finds its folder gone."""
    cache = tempfile.TemporaryDirectory()
    try:
        return run(case, OURS, clock, NUMBA_CACHE_DIR=cache.name)
    finally:
        with suppress(OSError):
            cache.cleanup()


def main(quick=False, runs=3, clock="perf_counter", words=()):
    """Prints the table, and returns whether every target is met."""
    jit.prepare()
    print(f"{'Seconds':28}{'scikit-learn':>15}{'full cache':>24}{'empty cache':>24}")
    met = True
    for case in CASES:
        if not all(word in case.name for word in words) or (quick and case.slow):
            continue
        repeats = range(1 if quick or case.slow else runs)
        theirs = min(run(case, THEIRS, clock) for _ in repeats)
        full = min(run(case, OURS, clock) for _ in repeats)
        empty = min(run_with_empty_cache(case, clock) for _ in repeats)
        line = f"{case.name:28}{theirs}"
        for ours, most in ((full, case.most_when_full), (empty, case.most_when_empty)):
            missed = most is not None and ours.fitting > most * theirs.fitting
            met = met and not missed
            line += f" {ours}{ours.fitting / theirs.fitting:6.1f}×{'!' if missed else ' '}"
        print(line, flush=True)
    print("Each ratio is our time over scikit-learn's. A ! marks a missed target.")
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--cpu", dest="clock", action="store_const", const="process_time", default="perf_counter",
        help="measure CPU time, for a busy machine. It leaves out any wait for the compiler",
    )  # fmt: skip
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
