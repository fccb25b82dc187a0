"""One whole update during a γ drag, beside scikit-learn, in one run: python -m tests.benchmarks.bench_update

Ours is the window's own path: a warm fit with its proof, a 256² surface, its shade and three contours. Theirs is
`SVC.fit` and `decision_function` on the same grid. Both get one thread; times are medians of process CPU time.
"""

import sys
import time
from dataclasses import replace
from statistics import median

import numpy as np
from sklearn import svm
from threadpoolctl import threadpool_limits

from kernel_explorer import jit
from kernel_explorer.analysis.surface import surface
from kernel_explorer.datasets.generators import moons
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.kernels import RBF
from kernel_explorer.models import SVC
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import fit_view

TARGETS = {200: 50, 2_000: 100}
GAMMAS = 1.03 ** (15 - np.abs(np.arange(121) % 60 - 30))  # to and fro through γ = 1, twice, 3% at a time


def drag(n, C, every):
    """Our and their seconds per update. They alternate, so that both meet the same load on the machine."""
    scene = fit_view(Scene(moons(n, 0.3, 0), RBF(GAMMAS[0] / 1.03), SVC(C)))
    box, fitted, ours, theirs = scene.view.limits, fit_scene(scene), [], []
    grid = np.stack(np.meshgrid(*box.grid(256, 256)), axis=-1).reshape(-1, 2)
    for step, gamma in enumerate(GAMMAS):
        start = time.process_time()
        fitted = fit_scene(replace(scene, kernel=RBF(gamma)), fitted)
        surface(fitted.fit, scene.scaler, box, 256, 256)
        ours.append(time.process_time() - start)
        assert fitted.fit.status == "optimal"
        if step % every == 15:
            start = time.process_time()
            svm.SVC(C=C, gamma=gamma).fit(scene.data.items, scene.data.targets).decision_function(grid)
            theirs.append(time.process_time() - start)
    return median(ours), median(theirs)


def main(quick=False):
    """Prints the table, and returns whether every target is met."""
    jit.prepare()
    met = True
    with threadpool_limits(1):
        for n, target in TARGETS.items():
            for C in (1, 100):
                ours, theirs = drag(n, C, 60 if quick else 16)
                met &= theirs / ours >= target
                times = f"{ours * 1e3:6.2f} ms against {theirs * 1e3:5.0f} ms"
                print(f"γ drag, {n:5,} points, C = {C:<3}  {times}  {theirs / ours:4.0f}× (target {target}×)")
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
