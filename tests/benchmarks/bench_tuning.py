"""The 12×12, 5-fold tuning map against GridSearchCV on the same folds: python -m tests.benchmarks.bench_tuning

Both run on one thread and are timed in CPU seconds, so that other work on the machine counts against neither.
"""

import time
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from kernel_explorer import jit
from kernel_explorer.analysis.cross_validation import deal
from kernel_explorer.scene.choices import gallery_source, generate
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.tuning.score_map import TuningSettings, blank_map, fill

TARGET = 5.0


@dataclass(frozen=True)
class Result:
    ours: float  # CPU seconds
    theirs: float
    equal_cells: int
    cells: int
    largest_difference: float  # of a score. LIBSVM stops short of the optimum, the more so at large C.

    @property
    def speed_up(self) -> float:
        return self.theirs / self.ours


def measure() -> Result:
    scene, settings = Scene(generate(gallery_source("moons", 500, 0.3, 0))), TuningSettings()
    jit.prepare()
    with threadpool_limits(1):
        started = time.process_time()
        *_, found = fill(scene, settings, blank_map(scene, settings))
        ours = time.process_time() - started
        folds = PredefinedSplit(deal(scene.data.targets, settings.folds, settings.seed))
        search = GridSearchCV(SVC(), {"C": found.up.values, "gamma": found.across.values}, cv=folds, refit=False)
        started = time.process_time()
        search.fit(scene.data.items, scene.data.targets)
        theirs = time.process_time() - started
    differences = np.abs(search.cv_results_["mean_test_score"] - found.scores.ravel())
    return Result(ours, theirs, int((differences < 1e-12).sum()), differences.size, float(differences.max()))


def main(quick=False):
    result = measure()
    print("500 moons, noise 0.3; C 1e-2…1e5 by γ 1e-2…1e2, 12×12, 5 folds")
    print(f"Kernel Explorer  {result.ours:6.2f} s\nGridSearchCV     {result.theirs:6.2f} s")
    print(f"{result.speed_up:.1f}× faster (target {TARGET:g}×)")
    print(f"{result.equal_cells} of {result.cells} scores equal; largest difference {result.largest_difference:.3f}")
    return result.speed_up >= TARGET


if __name__ == "__main__":
    raise SystemExit(0 if main() else 1)
