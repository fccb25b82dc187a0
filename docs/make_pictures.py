"""Draws every picture in docs/images. It needs no display. From the top of the checkout:

python -m docs.make_pictures [NAME...]
"""

import json
import math
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from kernel_explorer.cli.main import main as command_line
from kernel_explorer.drawing.theme import LIGHT, rgb
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import open_scene
from kernel_explorer.gui.app import application
from kernel_explorer.gui.files.figures import Page, compute_frame, figure_image
from kernel_explorer.gui.teaching.animation import indexed, rgb_picture, sweep_gif
from kernel_explorer.scene.edits import relabel
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from tests.driver import Driver

IMAGES = Path(__file__).parent / "images"
Entries = dict[str, Any]  # of a scene file: see reference/scene-files.md


def scene(source: Entries, kernel: str, model: Entries, **more: Any) -> Entries:
    return {"source": source, "kernel": kernel, "model": model, **more}


def svm(C: float) -> Entries:
    return {"name": "svc", "C": C}


def view(name: str, **settings: Any) -> Entries:
    """The view in the main place, with its settings."""
    return {"main": name, "settings": {name: settings} if settings else {}}


MOONS = {"name": "moons", "n": 100, "noise": 0.2}
FEW_MOONS = {"name": "moons", "n": 40, "noise": 0.15}
NOISY_MOONS = {"name": "moons", "n": 200, "noise": 0.3}
CIRCLES = {"name": "circles", "n": 120, "noise": 0.06}
WAVE = {"name": "wave", "n": 40}
DIGITS = {"name": "digits"}
THREE = [
    [0.5 + 0.19 * math.cos(math.radians(angle)), middle - 0.17 * math.sin(math.radians(angle))]
    for middle, start, end in ((0.33, 150, -111), (0.67, 90, -151))
    for angle in range(start, end, -20)
]

# Exported as `kernel-explorer render` does. A further page of a view is named VIEW-PAGE.
FIGURES = {
    "plane": scene(MOONS, "rbf(gamma=1)", svm(10), view=view("plane")),
    "curve": scene(WAVE, "rbf(gamma=1)", {"name": "svr", "C": 10, "epsilon": 0.2}, view=view("curve")),
    "gaussian-process": scene(
        {"name": "wave", "n": 10, "noise": 0.1},
        "rbf(gamma=1.5)",
        {"name": "gp", "noise_variance": 0.01},
        view=view("curve"),
    ),
    "lift": scene(CIRCLES, "linear", svm(10), feature_map="gaussian", view=view("lift")),
    "feature-space": scene(MOONS, "rbf(gamma=1)", svm(10), view=view("feature-space")),
    "feature-space-pca": scene(CIRCLES, "rbf(gamma=2)", svm(10), view=view("feature-space", page="pca", up=3)),
    "feature-space-directions": scene(
        {"name": "rings"}, "rbf(gamma=2)", svm(10), view=view("feature-space", page="directions")
    ),
    "feature-space-means": scene(MOONS, "rbf(gamma=2)", svm(10), view=view("feature-space", page="means")),
    "feature-space-waves": scene(
        MOONS, "linear", svm(10), feature_map="fourier(gamma=2)", view=view("feature-space", page="waves")
    ),
    "probe": scene(MOONS, "rbf(gamma=1)", svm(10), view=view("probe", position=[0.5, -0.3])),
    "probe-draw": scene(DIGITS, "rbf(gamma=0.001)", svm(10), view=view("probe", page="draw", strokes=[THREE])),
    "probe-row": scene(
        {"name": "penguins"},
        "rbf(gamma=0.25)",
        svm(10),
        scaled=True,
        view=view("probe", page="row", position=[45, 18, 195, 3800]),
    ),
    "pictures": scene(
        DIGITS, "rbf(gamma=0.001)", svm(10), view=view("pictures") | {"settings": {"pair": {"output": -1}}}
    ),
    "kernel": scene({"name": "xor", "n": 40, "seed": 2}, "poly(degree=3)", svm(10), view=view("kernel", page="trick")),
    "gram": scene(FEW_MOONS, "rbf(gamma=2)", svm(10), view=view("gram")),
    "solver": scene(FEW_MOONS, "rbf(gamma=1)", svm(10), view=view("solver", step=8)),
    "tuning": scene(NOISY_MOONS, "rbf(gamma=1)", svm(1), view=view("tuning")),
    "tuning-validation": scene(NOISY_MOONS, "rbf(gamma=1)", svm(1), view=view("tuning", page="validation")),
    "tuning-learning": scene(NOISY_MOONS, "rbf(gamma=5)", svm(10), view=view("tuning", page="learning")),
    "tuning-variance": scene(
        WAVE, "rbf(gamma=5)", {"name": "ridge", "lambda": 0.1}, view=view("tuning", page="variance")
    ),
    "compare": scene(MOONS, "rbf(gamma=1)", svm(10), view=view("compare", by="grid")),
    "scores": scene(NOISY_MOONS, "rbf(gamma=1)", svm(1), split={"fraction": 0.4}, view=view("scores")),
    "scores-two-samples": scene(
        {"name": "circles", "n": 40}, "rbf(gamma=1)", {"name": "mean"}, view=view("scores", page="two-samples")
    ),
}
# The whole window, since tables are not exported.
WINDOWS = {
    "window": scene(MOONS, "rbf(gamma=1)", svm(10), view={"side": "lift"}),
    "points": scene({"name": "moons", "n": 24, "noise": 0.25}, "rbf(gamma=1)", svm(10), view={"side": "points"}),
    "features": scene({"name": "xor", "n": 80}, "linear", svm(10), feature_map="quadratic", view={"side": "features"}),
}
SWEEP = scene(MOONS, "rbf(gamma=1)", svm(10), view={"side": "feature-space"})
MORPH = scene(MOONS | {"noise": 0.1, "seed": 0}, "rbf(gamma=1)", svm(10), view=view("feature-space"))
MORPH_FRAMES, MORPH_MS, MORPH_PAUSE_MS, MORPH_COLOURS = 58, 80, 1800, 44
COURSE, STEP = "margins", 5
FILES = [*(f"{name}.png" for name in [*FIGURES, *WINDOWS, "lesson", "find"]), "sweep.gif", "morph.gif"]


def write_scene(entries: Entries, folder: Path) -> Path:
    path = folder / "scene.kex"
    path.write_text(json.dumps({"format": "kernel-explorer scene", "version": 1, **entries}), encoding="utf-8")
    return path


def draw_figure(entries: Entries, folder: Path) -> Image.Image:
    output = folder / "figure.png"
    size = ["--width", "760px", "--height", "480px", "--dpi", "96"]
    if command_line(["render", str(write_scene(entries, folder)), *size, "-o", str(output)]) != 0:
        raise SystemExit(f"This scene has no finished fit: {entries}")
    return Image.open(output).convert("RGB")


def photograph(app: Driver) -> Image.Image:
    """The window once its animations have ended. It is then closed."""
    end = time.perf_counter() + 3
    app.wait(lambda: time.perf_counter() > end)
    pixels = app.settle().picture(app.window)
    app.close()
    return Image.fromarray(pixels.astype(np.uint8))


def draw_find() -> Image.Image:
    app = Driver()
    app.trigger("find")
    app.wait(lambda: not app.window.find_box.thumbnails.busy)
    return photograph(app)


def draw_lesson() -> Image.Image:
    app = Driver()
    app.trigger(f"course-{COURSE}")
    for _ in range(STEP - 1):
        app.settle().trigger("lesson-next")
    return photograph(app)


def write_morph(path: Path, start: Scene) -> None:
    """All frames share one small palette, which keeps the file small and the shade from flickering."""
    application(display=False)
    for label, ids in enumerate([start.data.ids[start.data.targets == other] for other in (1, 0)]):
        start = relabel(start, ids, label)  # with the class that rises on top already, the plane hardly turns
    page, frames = Page(660, 420), []
    for morph in np.linspace(0, 1, MORPH_FRAMES).tolist():
        fitted = fit_scene(adjust(start, FeatureSpaceSettings, morph=morph))
        frame = compute_frame("feature-space", fitted, fitted.scene.view, page, LIGHT)
        frames.append(np.asarray(rgb_picture(figure_image(frame, page, LIGHT))))
    shades = indexed(Image.fromarray(np.vstack(frames[::4])), MORPH_COLOURS, 12, 12).getpalette()
    palette = np.vstack(
        [np.reshape(shades, (-1, 3)), *map(rgb, (LIGHT.paper, LIGHT.ink, LIGHT.muted, *LIGHT.classes[:2]))]
    )
    pictures = [Image.fromarray(KDTree(palette).query(frame)[1].astype(np.uint8)) for frame in frames]
    for picture in pictures:
        picture.putpalette(palette.astype(np.uint8).tobytes())
    durations = [MORPH_PAUSE_MS, *[MORPH_MS] * (MORPH_FRAMES - 2), MORPH_PAUSE_MS]
    pictures[0].save(path, save_all=True, append_images=pictures[1:], duration=durations, loop=0, optimize=False)


def make(path: Path, folder: Path) -> None:
    """Write the picture of this name. `folder` takes the temporary files."""
    name = path.stem
    if name == "sweep":
        path.write_bytes(
            sweep_gif(open_scene(write_scene(SWEEP, folder)), "gamma", 0.1, 30, frames=18, size=(860, 420))
        )
        return
    if name == "morph":
        write_morph(path, open_scene(write_scene(MORPH, folder)))
        return
    if name in FIGURES:
        picture = draw_figure(FIGURES[name], folder)
    elif name in WINDOWS:
        picture = photograph(Driver(open_scene(write_scene(WINDOWS[name], folder))))
    else:
        picture = draw_find() if name == "find" else draw_lesson()
    indexed(picture, 128, 128, 4).save(path, optimize=True)  # a third of the size


def main(names: list[str]) -> None:
    paths = {Path(file).stem: IMAGES / file for file in FILES}
    if unknown := [name for name in names if name not in paths]:
        raise SystemExit(f"There is no picture {unknown[0]}. Choose from: {', '.join(paths)}.")
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    for name in names or paths:
        with TemporaryDirectory() as folder:
            os.environ["KERNEL_EXPLORER_HOME"] = folder  # so that your own settings and answers play no part
            make(paths[name], Path(folder))
        print(f"{paths[name].name}: {paths[name].stat().st_size // 1000} kB")


if __name__ == "__main__":
    main(sys.argv[1:])
