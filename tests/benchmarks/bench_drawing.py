"""Drawing a picture: xvfb-run -s "-screen 0 1280x720x24" python -m tests.benchmarks.bench_drawing

The time runs from a move of the mouse on the pad until the window has painted the answer to that very move: the
prediction, the support vectors most like the drawing, and its place in feature space.
"""

import os
import sys
import tempfile
import time

import numpy as np
from PySide6.QtWidgets import QApplication

from kernel_explorer import jit
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.gui.app import tuned_for_drags
from kernel_explorer.scene.choices import load_data, opening_scene
from kernel_explorer.views.probe.terms import ProbeSettings
from tests.digit_strokes import drawn
from tests.driver import LEFT, Driver

TARGET = 50  # milliseconds, for 19 moves in 20


def cases():
    digits, random = GALLERY["digits"].make(), np.random.default_rng(0)
    yield "1,797 digits of 8×8", digits
    larger = np.zeros((5_000, 28, 28))
    for i, picture in enumerate(larger):
        top, left = random.integers(5, size=2)
        picture[top : top + 24, left : left + 24] = np.kron(digits.items[i % 1_797].reshape(8, 8), np.ones((3, 3)))
    targets = np.resize(digits.targets, 5_000)
    yield (
        "5,000 shifted digits of 28×28",
        Dataset(larger.reshape(5_000, -1), targets, digits.classes, pixel_shape=PixelShape(28, 28)),
    )
    people = np.arange(400) % 40
    faces = random.normal(size=(40, 4_096))[people] + random.normal(size=(400, 4_096))
    yield (
        "400 pictures of 64×64 in 40 classes",
        Dataset(faces, people, tuple(map(str, range(40))), pixel_shape=PixelShape(64, 64)),
    )


def answer_times(data):
    app, times, random = Driver(load_data(opening_scene(), data)), [], np.random.default_rng(0)
    app.push("probe-new")
    side = app.settle().window.side.picture
    pad = side.view.pad

    painted, note_painting = {}, app.document.pipeline.painted

    def note_frame(place, seconds):
        painted[place] = app.document.frames[place].request.view.get(ProbeSettings)
        note_painting(place, seconds)

    def is_answered():
        return list(painted.values()) == [app.scene.view.get(ProbeSettings)] * 2

    app.document.pipeline.painted = note_frame
    for digit in "2358":
        for stroke in drawn(digit, random):
            pixels = np.array(stroke) * (pad.width, pad.height) + (pad.left, pad.top)
            app.press(pixels[0], widget=side)
            for pixel in pixels[1:]:
                start = time.perf_counter()
                app.move(pixel, LEFT, widget=side)
                while not is_answered():
                    QApplication.processEvents()
                    time.sleep(0.0005)
                times.append(1e3 * (time.perf_counter() - start))
            app.release(pixels[-1], widget=side)
        app.push("pad-clear")
    app.document.close()
    app.window.hide()
    return times


def main(quick):
    jit.prepare()
    met = True
    with tempfile.TemporaryDirectory() as home, tuned_for_drags():
        os.environ["KERNEL_EXPLORER_HOME"] = home
        for name, data in list(cases())[: 1 if quick else None]:
            usual, slow = np.percentile(answer_times(data), [50, 95])
            print(f"{name:40} median {usual:5.1f} ms, 19 in 20 within {slow:5.1f} ms (target {TARGET})", flush=True)
            met = met and slow <= TARGET
    return met


if __name__ == "__main__":
    sys.exit(0 if main("--quick" in sys.argv) else 1)
