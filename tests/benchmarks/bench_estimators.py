"""What the scikit-learn estimators cost over ke.fit: python -m tests.benchmarks.bench_estimators"""

import sys
import time
from functools import partial

import numpy as np
from sklearn import kernel_ridge, svm
from threadpoolctl import threadpool_limits

import kernel_explorer as ke
from kernel_explorer import jit
from kernel_explorer import sklearn as estimators
from tests.benchmarks.bench_wide import classes

MODELS = {
    "SVC": ke.SVC(),
    "NuSVC": ke.NuSVC(),
    "SVR": ke.SVR(1.0, 0.1),
    "OneClassSVM": ke.OneClass(0.5),
    "KernelRidge": ke.Ridge(intercept=False),
}
SHAPES = [(100, 2, 2), (1_000, 20, 2), (1_500, 64, 10), (5_000, 2, 2), (3_000, 300, 2)]


def in_turn(works):
    """The least time of each, taking turns so that a slow spell hits all alike."""
    times = []
    while len(times) < 5 or (np.sum(times) < 0.5 and len(times) < 100):
        stamps = [time.process_time()] + [(work(), time.process_time())[1] for work in works]
        times.append(np.diff(stamps))
    return np.min(times, axis=0)


def main(quick=False):
    jit.prepare()
    met = True
    print(f"{'ms':36}{'ke.fit':>10}{'estimator':>10}{'theirs':>10}")
    for n, d, count in SHAPES[: 2 if quick else None]:
        X, labels = classes(n, d, count, 1)
        for name, model in MODELS.items():
            y = None if name == "OneClassSVM" else labels if "SVC" in name else np.sin(X[:, 0]) + X[:, 1]
            theirs = getattr(svm, name, None) or getattr(kernel_ridge, name)
            works = [partial(ke.fit, X, y, "rbf(gamma=scale)", model)]
            works += [partial(getattr(estimators, name)(kernel="rbf", gamma="scale").fit, X, y)]
            works += [partial(theirs(kernel="rbf", gamma=1 / (d * X.var())).fit, X, y)]
            with threadpool_limits(1):
                plain, adapted, peer = 1e3 * in_turn(works)
            met &= (cheap := adapted - plain < max(1, 0.1 * plain))
            print(f"{f'{name}, {n:,} × {d}':36}{plain:10.2f}{adapted:10.2f}{peer:10.2f}{'' if cheap else '  MISSED'}")
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
