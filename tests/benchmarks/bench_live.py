"""The work behind each picture of a drag, without the window: python -m tests.benchmarks.bench_live [WORD…]

It times the warm fit and the quick figure of each of bench_window's live cases, in CPU time, so that a slow one can be
profiled. The parameter swings as it does there, by 10% a step. A picture for every event needs about 12 ms for the two.
"""

import sys
import time
from statistics import mean

from threadpoolctl import threadpool_limits

from kernel_explorer import jit
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.views.plane.view import PlaneView
from tests.benchmarks.bench_window import live_cases


def swing(scene, name, steps=20):
    """The milliseconds of each fit and of each figure, and the last fit."""
    ref, fitted, fits, figures = parameter_refs(scene)[name], fit_scene(scene), [], []
    for step in range(1, steps + 1):
        moved = ref.set(scene, ref.get(scene) * 1.1 ** (5 - abs((step + 5) % 20 - 10)))
        start = time.process_time()
        fitted = fit_scene(moved, fitted)
        middle = time.process_time()
        next(PlaneView.compute(Request("plane", PlaneView, fitted, scene.view, 860, 560)))
        fits.append(1e3 * (middle - start))
        figures.append(1e3 * (time.process_time() - middle))
    return fits, figures, fitted.fit


if __name__ == "__main__":
    jit.prepare()
    with threadpool_limits(1):
        for name, scene, _ in live_cases():
            if all(word in name for word in sys.argv[1:]):
                fits, figures, fit = swing(scene, "C" if "C drag" in name else "gamma")
                times = f"fit {mean(fits):7.1f} ms (at most {max(fits):7.1f}), figure {mean(figures):6.1f} ms"
                print(f"{name:48} {times}, {len(fit.support):5,} support vectors, {fit.status}", flush=True)
