"""Builds the stand-alone app in dist/, tries it, and packs it. `./run bundle` runs this in a clean environment."""

import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

import PyInstaller.__main__
from PIL import Image

from kernel_explorer.gui.app import application
from kernel_explorer.gui.style import app_icon

ROOT = Path(__file__).resolve().parents[1]
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
MAC = sys.platform == "darwin"
APP = DIST / ("Kernel Explorer.app" if MAC else "kernel-explorer")


def draw_icon() -> None:
    application(display=False)
    app_icon().pixmap(1024, 1024).save(str(WORK / "icon.png"))
    Image.open(WORK / "icon.png").save(WORK / ("icon.icns" if MAC else "icon.ico"))


def compile_loops() -> None:
    """For the oldest processors that the app ships loops for, whichever processor builds it."""
    if platform.machine().lower() in ("arm64", "aarch64"):
        name, features = "apple-m1" if MAC else "generic", ""
    else:
        name, features = "x86-64-v3", "+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe"
    (WORK / "loops").mkdir()
    script = "import sys; from kernel_explorer.jit import processes; processes.main('finish', sys.argv[1])"
    target = os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    subprocess.run([sys.executable, "-P", "-c", script, WORK / "loops"], env=target, check=True)


def try_it() -> None:
    """The lessons use every view, font and data file, and the second fit is large enough to need the compiled loops."""
    program = APP / "Contents" / "MacOS" / "kernel-explorer" if MAC else APP / "kernel-explorer"
    with tempfile.TemporaryDirectory() as scratch:
        apart = os.environ | {"KERNEL_EXPLORER_HOME": scratch, "NUMBA_CACHE_DIR": scratch}
        for command in ("fit strokes", "fit moons --n 30000", "render penguins -o figure.pdf", "lessons --check"):
            subprocess.run([program, *command.split()], cwd=scratch, env=apart, check=True)
        if list(Path(scratch).glob("loops-*")):
            sys.exit("The app did not use the loops that it ships.")


def pack() -> Path:
    system = "macos" if MAC else platform.system().lower()
    name = DIST / f"kernel-explorer-{version('kernel-explorer')}-{system}-{platform.machine().lower()}"
    if MAC:  # ditto keeps the links and the signature
        subprocess.run(["ditto", "-c", "-k", "--keepParent", APP, f"{name}.zip"], check=True)
        return Path(f"{name}.zip")
    if system == "windows":
        return Path(shutil.make_archive(str(name), "zip", DIST, APP.name))
    with tarfile.open(f"{name}.tar.xz", "w:xz", preset=2) as archive:  # the default takes minutes
        archive.add(APP, APP.name)
    return Path(f"{name}.tar.xz")


if __name__ == "__main__":
    shutil.rmtree(WORK / "loops", ignore_errors=True)
    WORK.mkdir(parents=True, exist_ok=True)
    draw_icon()
    compile_loops()
    spec = ROOT / "bundle" / "app.spec"
    PyInstaller.__main__.run([str(spec), "--noconfirm", "--log-level=WARN", f"--workpath={WORK}", f"--distpath={DIST}"])
    try_it()
    packed = pack()
    print(f"{packed}: {packed.stat().st_size / 1e6:.0f} MB")
