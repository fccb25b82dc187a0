"""The 12×12, 5-fold tuning map against GridSearchCV on the same folds: python -m tests.benchmarks.bench_tuning [WORD…]

Both run on one thread and are timed in CPU seconds, so that other work on the machine counts against neither.
GridSearchCV fits every cell from nothing. On the larger data it would take minutes, so it is timed on a twelfth of the
cells, one in each row and each column, and that time is multiplied by 12. There LIBSVM is also stopped at a million
iterations, which flatters it.

The case "growth" times our map on 2,000 moons and on ten times as many, of which it takes a sample.
"""

import sys
import time
import warnings
from functools import partial

import numpy as np
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from kernel_explorer import jit
from kernel_explorer.analysis.cross_validation import deal
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.scene.choices import gallery_source, generate
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.tuning.score_map import blank_map, fill
from kernel_explorer.views.tuning.settings import TuningSettings
from tests.benchmarks.bench_wide import classes, real

TARGET = 5.0
MOST_GROWTH = 30.0


def labelled(make, *arguments):
    X, y = make(*arguments)
    return Dataset(X, y, tuple(map(str, range(y.max() + 1))))


CASES = {
    "500 moons": lambda: generate(gallery_source("moons", 500, 0.3, 0)),
    "digits": partial(labelled, real, "digits"),
    "1,000 × 300, 2 classes": partial(labelled, classes, 1_000, 300, 2, 1),
    "5,000 × 2, 12 classes": partial(labelled, classes, 5_000, 2, 12, 1),
}


def timed_map(data):
    scene, settings, started = Scene(data), TuningSettings(), time.process_time()
    *_, found = fill(scene, settings, blank_map(scene, settings))
    return found, time.process_time() - started


def growth():
    """Whether ten times as many points take at most 30 times as long."""
    (_, few), (found, many) = (timed_map(generate(gallery_source("moons", n, 0.3, 0))) for n in (2_000, 20_000))
    print(f"{'growth':24}{few:8.1f} s for 2,000 moons, {many:.1f} s{found.on_sample}: {many / few:.1f}×", flush=True)
    return many <= MOST_GROWTH * few


def measure(data):
    """Our seconds, theirs, and the differences between the scores. LIBSVM stops short of the optimum at large C."""
    (found, ours), settings = timed_map(data), TuningSettings()
    cells = list(np.ndindex(12, 12)) if len(data) <= 500 else [(i, (5 * i + 2) % 12) for i in range(12)]
    grid = [{"C": [found.up.values[i]], "gamma": [found.across.values[j]]} for i, j in cells]
    peer = SVC(max_iter=-1 if len(cells) == 144 else 1_000_000)
    search = GridSearchCV(
        peer, grid, cv=PredefinedSplit(deal(data.targets, settings.folds, settings.seed)), refit=False
    )
    started = time.process_time()
    search.fit(data.items, data.targets)
    theirs = (time.process_time() - started) * 144 / len(cells)
    return ours, theirs, np.abs(search.cv_results_["mean_test_score"] - [found.scores[cell] for cell in cells])


def main(quick=False, words=()):
    jit.prepare()
    met = True
    for name, make in CASES.items():
        if all(word in name for word in words):
            with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
                ours, theirs, apart = measure(make())
            scores = f"{(apart < 1e-12).sum()} of {len(apart)} scores equal, largest difference {apart.max():.3f}"
            print(f"{name:24}{ours:8.1f} s against {theirs:7.1f} s{theirs / ours:6.1f}×  {scores}", flush=True)
            met &= theirs >= TARGET * ours
    if all(word in "growth" for word in words):
        with threadpool_limits(1):
            met &= growth()
    return met


if __name__ == "__main__":
    sys.exit(0 if main(words=sys.argv[1:]) else 1)
