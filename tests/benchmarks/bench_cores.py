"""What a second core gains, in wall time: python -m tests.benchmarks.bench_cores

Run it on an idle machine. The results must be the same on one thread and on two.
"""

import sys
import time
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import kernel_explorer as ke
from kernel_explorer import jit
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.tuning.score_map import blank_map, fill
from kernel_explorer.views.tuning.settings import TuningSettings
from tests.benchmarks.bench_tuning import labelled
from tests.benchmarks.bench_wide import classes

TARGET = 1.6


def fitted(X, y):
    return ke.fit(X, y, ke.RBF(1 / X.shape[1]), ke.SVC(10)).coef


def tuned(data):
    scene, settings = Scene(data), TuningSettings(cells=4)
    return list(fill(scene, settings, blank_map(scene, settings)))[-1].scores


def cases():
    yield "pairs, 5,000 × 30, 10 classes", partial(fitted, *classes(5_000, 30, 10, 1))
    yield "pairs, 12,000 × 30, 12 classes", partial(fitted, *classes(12_000, 30, 12, 1))
    yield "blocks, 5,000 × 1,000", partial(fitted, *classes(5_000, 1_000, 2, 1))
    yield "folds, 2,500 × 30, 5 classes", partial(tuned, labelled(classes, 2_500, 30, 5, 1))
    X, y = classes(5_000, 300, 2, 1)
    yield "prediction, 5,000 × 300", partial(ke.fit(X, y, ke.RBF(1 / 300)).decision_function, X)


def on(threads, work):
    with threadpool_limits(threads):
        started = time.perf_counter()
        return work(), time.perf_counter() - started


def main(quick=False):
    jit.prepare()
    met = True
    for name, work in cases():
        runs = [on(threads, work) for threads in (1, 2, 1, 2)]
        one, two = (min(seconds for _, seconds in runs[first::2]) for first in (0, 1))
        same = np.array_equal(runs[0][0], runs[1][0], equal_nan=True)
        print(f"{name:32}{one:7.2f} s{two:7.2f} s{one / two:6.2f}×  {'same' if same else 'DIFFERENT'}", flush=True)
        met &= same and one >= TARGET * two
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
