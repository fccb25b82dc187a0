"""Genes, faces and digits: python -m tests.benchmarks.bench_many_features [--inspectors] [WORD…]

Each set is saved as a scene and opened in a fresh process, whose window is then dragged at 60 Hz. Fits are timed in
process CPU time, beside scikit-learn's SVC: a fresh one knows nothing of the points, and a warm one follows a change of
γ by a tenth.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from kernel_explorer import RBF, jit
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import open_scene, save_scene
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.view_edits import toggle_side
from tests.benchmarks.timing import Row, timed
from tests.wide_data import faces, genes, opened

SCENES = {
    "genes, 83 × 2,308": lambda: opened(genes()),
    "faces, 400 × 4,096": lambda: opened(faces()),
    "faces, 400 × 10,304": lambda: opened(faces(112, 92)),
    "digits, 1,797 × 64": lambda: load_gallery(opening_scene(), "digits"),
}
MOST_SECONDS, FEWEST_PICTURES, MOST_MEGABYTES = 5.0, 15, 1_000


def fits(name, scene):
    from sklearn.svm import SVC

    data, gamma, start = scene.data, scene.kernel.gamma, fit_scene(scene)
    _, theirs = timed(lambda: SVC(C=scene.model.C, gamma=gamma).fit(data.items, data.targets))
    warm, ours = timed(lambda: fit_scene(replace(scene, kernel=RBF(1.1 * gamma)), start))
    yield Row(f"{name}, warm", ours, theirs, warm.fit.status)
    fresh, ours = timed(lambda: fit_scene(replace(scene, data=replace(data))))
    yield Row(f"{name}, fresh", ours, theirs, fresh.fit.status)


def in_the_window(path, started, inspectors):
    """In a process of its own. The seconds to the first proved picture, the rates of the drags, and the memory."""
    from kernel_explorer.gui.app import tuned_for_drags
    from kernel_explorer.views.registry import listings
    from tests.driver import Driver

    scene = open_scene(Path(path))
    app = Driver(scene)
    assert app.fit.status == "optimal"
    found = {"seconds": time.time() - started, "rates": {}}
    app.close()
    from tests.benchmarks.bench_window import drag

    jit.prepare()
    sides = [name for name, each in listings().items() if inspectors and each.button and name != scene.main_view]
    with tuned_for_drags():
        for side, slider in [("", "gamma"), ("", "C"), *((side, "gamma") for side in sides)]:
            shown = toggle_side(scene, side) if side else scene
            found["rates"][side or slider] = drag(shown, slider, 2)[2]
    megabytes = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1e3  # Linux only
    print(json.dumps(found | {"megabytes": megabytes}))


def window(name, scene, inspectors):
    with tempfile.TemporaryDirectory() as folder:
        _, saving = timed(lambda: save_scene(scene, Path(folder, "scene.kex")))
        call = f"in_the_window({str(Path(folder, 'scene.kex'))!r}, {time.time()}, {inspectors})"
        command = [sys.executable, "-c", f"from tests.benchmarks.bench_many_features import *; {call}"]
        home = {"KERNEL_EXPLORER_HOME": folder}
        found = json.loads(subprocess.check_output(command, env=os.environ | home, timeout=300))
    rates = ", ".join(f"{what} {rate:.0f}" for what, rate in found["rates"].items())
    print(f"{name}: saved in {saving:.2f} s, live in {found['seconds']:.1f} s, {found['megabytes']:.0f} MB")
    print(f"    pictures a second: {rates}", flush=True)
    live = min(found["rates"]["gamma"], found["rates"]["C"]) >= FEWEST_PICTURES
    return live and found["seconds"] <= MOST_SECONDS and found["megabytes"] <= MOST_MEGABYTES


def main(quick=False, words=(), inspectors=False):
    jit.prepare()
    met = True
    for name, make in list(SCENES.items())[:: 3 if quick else 1]:
        if all(word in name for word in words):
            scene = make()
            met &= window(name, scene, inspectors)
            with threadpool_limits(1):
                rows = list(fits(name, scene))
            for row in rows:
                print(row, flush=True)
                met &= row.status == "optimal"
    return met


if __name__ == "__main__":
    chosen = [word for word in sys.argv[1:] if not word.startswith("--")]
    sys.exit(0 if main(words=chosen, inspectors="--inspectors" in sys.argv) else 1)
