"""The real window under a 60 Hz drag: xvfb-run -s "-screen 0 1280x720x24" python -m tests.benchmarks.bench_window

Mouse events follow a fixed timetable. One that falls due while the window is busy is dropped, as a window system would
merge it with the next. An event is *tracked* if it moves its slider or its point is painted, and *answered* if its own
proved boundary is painted.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from statistics import median

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from sklearn.datasets import make_blobs
from sklearn.preprocessing import scale

from kernel_explorer import RBF, jit
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.gui.app import tuned_for_drags
from kernel_explorer.models import MODELS
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import fit_view, show_main, toggle_side
from kernel_explorer.views.registry import PAGES, listings
from tests.driver import LEFT, Driver

RATE = 60
SIDEBAR_SLIDER = 152  # pixels
INSPECTORS = {name: each for name, each in listings().items() if each.button}


def moons(n, C, side=""):
    source, model = {"name": "moons", "n": n, "noise": 0.3}, {"name": "svc", "C": C}
    return scene_from_json({"source": source, "kernel": "rbf(gamma=1)", "model": model, "view": {"side": side}})


def live_cases():
    """Scenes of 2,000 points off the default path, each with the share of a γ drag's events that it must answer."""

    def scene(kernel, model="svc", source="moons"):
        source = {"name": source, "n": 2_000, "noise": 0.3}
        return scene_from_json({"source": source, "kernel": kernel, "model": {"name": model}})

    for model, gamma in product(MODELS, (1, 30)):
        yield f"{model}, rbf(gamma={gamma})", scene(f"rbf(gamma={gamma})", model), 0.9
    standard = [f"{name}(gamma={gamma})" for name in ("laplacian", "poly", "sigmoid") for gamma in (1, 30)]
    for kernel in (*standard, "rbf(gamma=1) + poly(degree=2)", "rbf(gamma=1) * poly(degree=2)", "rbf + laplacian"):
        yield f"svc, {kernel}", scene(kernel), 0.9
    yield "svc, rbf(gamma=300)", scene("rbf(gamma=300)"), 1 / 3
    yield "svc, typed formula, C drag", scene("1 / (1 + dist(x, z)^2)"), 1 / 3
    for n, gamma in ((200, 1), (2_000, 1), (2_000, 30)):
        X, y = make_blobs(n, centers=12, cluster_std=1.2, random_state=0)
        data = Dataset(scale(X), y, tuple(map(str, range(12))))
        yield f"svc, 12 classes, {n:,} points, rbf(gamma={gamma})", fit_view(Scene(data, RBF(gamma))), 0.9


def five_hundred(source, kernel, model, side="", feature_map=None, **settings):
    view = {"side": side, "settings": {side: settings} if settings else {}}
    entries = {"source": {"name": source, "n": 500}, "kernel": kernel, "model": {"name": model}, "view": view}
    return scene_from_json(entries | {"feature_map": feature_map})


def heavy_cases():
    """Those that are known to cost more than a frame. They are timed, but have no target."""
    yield "Gaussian process, spirals, rbf(gamma=30)", five_hundred("spirals", "rbf(gamma=30)", "gp"), "gamma"
    pca = five_hundred("spirals", "rbf(gamma=30)", "svc", "feature-space", page="pca")
    yield "pca, spirals, rbf(gamma=30)", show_main(toggle_side(pca, "feature-space"), "feature-space"), "gamma"
    for name in ("fourier", "nystroem"):
        many = five_hundred("spirals", "linear", "svc", feature_map=f"{name}(gamma=8, count=400)")
        yield f"{name}, count about 400", many, "map-count"
        yield f"Gaussian process on {name}", five_hundred("wave", "linear", "gp", "", f"{name}(gamma=2)"), "map-gamma"


def beyond_cases():
    """Scenes of 500 points, each with the slider or point to drag."""
    scene = five_hundred
    yield "the SVM, for comparison", scene("moons", "rbf(gamma=2)", "svc"), "gamma"
    for source, kernel in product(("wave", "moons"), ("rbf(gamma=2)", "matern32(gamma=2)")):
        yield f"Gaussian process, {source}, {kernel}", scene(source, kernel, "gp"), "gamma"
    for source in ("wave", "moons"):
        yield f"Gaussian process, {source}, a point", scene(source, "rbf(gamma=2)", "gp"), "point"
    yield "Gaussian process, wave, period", scene("wave", "periodic", "gp"), "period"
    yield "Gaussian process, wave, noise", scene("wave", "rbf(gamma=2)", "gp"), "noise_variance"
    for name in ("fourier", "nystroem"):
        for slider in ("map-count", "map-gamma"):
            yield f"{name}, {slider}", scene("moons", "linear", "svc", feature_map=f"{name}(gamma=2)"), slider
    yield "kernel mean", scene("moons", "rbf(gamma=2)", "mean"), "gamma"
    for side, page in PAGES:
        yield f"the canvas beside {page}", scene("moons", "rbf(gamma=2)", "svc", side, page=page), "gamma"
    for side, page in (("feature-space", "pca"), ("scores", "two-samples")):
        yield (
            f"{page} in the main place",
            show_main(toggle_side(scene("moons", "rbf(gamma=2)", "mean", side, page=page), side), side),
            "gamma",
        )


def beyond(seconds, words=()):
    met = True
    for name, scene, kind, target in [(*case, 0.9) for case in beyond_cases()] + [(*case, 0) for case in heavy_cases()]:
        if all(word in name for word in words):
            _, answered, rate = drag(scene, kind, seconds)
            met &= answered >= target
            print(f"{name:48} answered {answered:4.0%}, {rate:4.1f} pictures a second", flush=True)
    return met


def gesture(app, kind, events, speed):
    """The widget, and each event's pixel: to and fro, at speed 1 by a pixel of slider (10% of γ) or four of canvas."""
    steps = np.arange(events + 1)
    swing = speed * (10 - np.abs((steps + 10) % 40 - 20))  # 0, 1 … 10, 9 … −10 …
    if kind == "point":
        start = app.pixel(*app.scene.positions[np.abs(app.fit.values[:, 0]).argmin()])
        return app.canvas, start + np.column_stack([0 * steps, 4 * swing])
    slider = app.find(f"slider-{kind}")
    at = 8 + (slider.width() - 16) * slider.value() / slider.maximum()
    longer = (slider.width() - 16) / (SIDEBAR_SLIDER - 16)  # the bar's sliders are; γ must move as fast on them
    return slider, np.column_stack([at + longer * swing, 10 + 0 * steps])


def _finished(fit):
    """Proved, or as far as its kind goes: an indefinite kernel has no optimum, and a perceptron runs out of passes."""
    return not fit.interrupted and (fit.status in ("optimal", "stationary") or fit.model.counts_mistakes)


def drag(scene, kind, seconds, speed=1.0):
    """The shares of events tracked and answered, and the boundaries painted per second."""
    app, events = Driver(scene, settle=False), round(RATE * seconds)
    app.wait(lambda: len(app.document.frames) > (scene.view.side in INSPECTORS.keys() - {"points"}))
    if scene.view.side != "tuning":  # which is measured while it is still at work
        app.settle().wait(lambda: not getattr(app.window.side.picture.view, "moving", False))
    widget, pixels = gesture(app, kind, events, speed)
    sent, tracked, answered, paint = {}, set(), set(), app.canvas.view.paint

    def watched(context):
        paint(context)
        tracked.add(sent.get(id(context.scene)))
        if app.canvas.view.figure_of(context.frame) and _finished(context.fitted.fit):
            answered.add(sent.get(id(context.fitted.scene)))

    app.canvas.view.paint = watched
    app.press(pixels[0], widget=widget)
    loop, timer, start, scenes, last = QEventLoop(), QTimer(singleShot=True), time.perf_counter(), [app.scene], 0

    def tick():
        nonlocal last
        due = int((time.perf_counter() - start) * RATE)
        if last < due <= events:
            app.move(pixels[due], LEFT, widget=widget)
            scenes.append(app.scene)
            sent.setdefault(id(app.scene), due)
            last = due
            tracked.add(None if widget is app.canvas else due)
        wait = start + (due + 1) / RATE - time.perf_counter()
        loop.quit() if due > events + 3 else timer.start(max(0, int(np.ceil(1000 * wait))))

    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start(0)
    loop.exec()
    app.release(pixels[-1], widget=widget)
    app.close()
    return len(tracked - {None}) / events, len(answered - {None}) / events, len(answered - {None}) / seconds


def live(seconds, words=(), every=1):
    met = True
    for name, scene, target in list(live_cases())[::every]:
        if all(word in name for word in words):
            _, answered, rate = drag(scene, "C" if "C drag" in name else "gamma", seconds)
            print(f"{name:48} answered {answered:4.0%} (target {target:.0%}), {rate:4.1f} a second", flush=True)
            met &= answered >= target
    return met


def idle_share():
    """The share of one core that a settled window uses."""
    app, loop = Driver(moons(2_000, 1, "lift")), QEventLoop()
    for milliseconds in (3000, 2000):  # the first wait outlasts the lift's animation
        before = time.process_time()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()
    used = time.process_time() - before
    app.close()
    return used / 2


_EMPTY = """
import os, PySide6.QtWidgets, pyqtgraph
class Plot(pyqtgraph.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        os._exit(0)
app = pyqtgraph.mkQApp()
plot = Plot()
plot.resize(1280, 720)
plot.show()
app.exec()
"""
_OURS = """
import os
from kernel_explorer.cli.main import main
from kernel_explorer.views.plane.view import PlaneView
draw = PlaneView.draw_model
PlaneView.draw_model = lambda *arguments: (draw(*arguments), os._exit(0))
main([])
"""


def start_up(code, first_run=False):
    """Seconds from launching Python to the first painting. A first run finds no compiled loops."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | ({"NUMBA_CACHE_DIR": folder, "KERNEL_EXPLORER_HOME": folder} if first_run else {})
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True, env=environment, timeout=60)
        return time.perf_counter() - start


def main(quick=False):
    """Prints the figures, and returns whether every target is met."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        print("The window's benchmark needs a display: see the top of tests/benchmarks/bench_window.py.")
        return True
    jit.prepare()
    met, seconds = [], 1 if quick else 4
    with tempfile.TemporaryDirectory() as home, tuned_for_drags():
        os.environ["KERNEL_EXPLORER_HOME"] = home
        for n, speed in ((2_000, 1), (20_000, 1), (20_000, 0.3))[: 2 if quick else 3]:
            for C, kind in [(C, kind) for C in (1, 100) for kind in ("gamma", "C", "point")][:: 5 if quick else 1]:
                tracked, answered, rate = drag(moons(n, C), kind, seconds, speed)
                met.append(answered >= 0.9 if n == 2_000 else tracked >= 0.9 and rate >= 3)
                shares = f"tracked {tracked:4.0%}, answered {answered:4.0%}, {rate:4.1f} boundaries a second"
                print(f"{n:6,} points, C = {C:<3} {kind:5} drag at speed {speed:<3}: {shares}", flush=True)
        met.append(live(seconds / 2, every=4 if quick else 1))
        met.append(beyond(seconds / 2, ["wave"] if quick else []))
        alone = quick or drag(moons(2_000, 1), "gamma", seconds)[1]
        for side in () if quick else INSPECTORS:
            kept = drag(moons(2_000, 1, side), "gamma", seconds)[1] / alone
            met.append(kept >= 0.8)
            print(f"With {side} open, the canvas keeps {kept:.0%} of its frames (target 80%)", flush=True)
        if not quick:
            print(f"Idle: {idle_share():.2%} of a core")
        runs = [(start_up(_EMPTY), start_up(_OURS), start_up(_OURS, True)) for _ in range(1 if quick else 5)]
        empty, ours, first = map(median, zip(*runs, strict=True))
        met.append(max(ours, first) <= 3 * empty)
        print(f"First picture: {ours / empty:.1f}× (first run {first / empty:.1f}×) an empty window's {empty:.2f} s")
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main("--quick" in sys.argv) else 1)
