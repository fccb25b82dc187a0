"""Scenes as an animated GIF. It needs no display:

Path("gamma.gif").write_bytes(sweep_gif(scene, "gamma", 0.1, 100))
"""

from collections.abc import Callable, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage

from kernel_explorer.cancellation import checkpoint
from kernel_explorer.drawing.theme import LIGHT, Theme
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.gui.app import application
from kernel_explorer.gui.files.figures import Page
from kernel_explorer.gui.teaching.stills import scene_image
from kernel_explorer.lessons.moves import find_slider
from kernel_explorer.scene.scene import Scene

SECONDS = 4.0  # from one end of a sweep to the other
FRAMES = 48
_COMMON = 160  # of a frame's 256 colours
_PAUSE_MS = 700  # at the first and last frame
_MOST_PIXELS = 400_000_000  # in all frames together, a byte each


def sweep_gif(
    scene: Scene,
    name: str,
    start: float | None = None,
    end: float | None = None,
    frames: int = FRAMES,
    size: tuple[int, int] = (900, 560),
    theme: Theme = LIGHT,
    progress: Callable[[float], None] = lambda fraction: None,
) -> bytes:
    """The slider `name` (see lessons.moves.sliders) played from `start` to `end`, by default from end to end."""
    ref = find_slider(scene, name)
    shots = [(ref.set(scene, value), ref.caption(value)) for value in ref.sweep(start, end, frames)]
    return scenes_gif(shots, SECONDS, size, theme, progress)


def scenes_gif(
    shots: Sequence[tuple[Scene, str]],
    seconds: float = SECONDS,
    size: tuple[int, int] = (900, 560),
    theme: Theme = LIGHT,
    progress: Callable[[float], None] = lambda fraction: None,
) -> bytes:
    """A frame for each scene and its caption, every one from a finished fit."""
    page = Page.of_pixels(*size)
    if not 0 < len(shots) * size[0] * size[1] <= _MOST_PIXELS:
        raise InputError(f"An animation needs a frame, and at most {_MOST_PIXELS:,} pixels in all.")
    application(display=False)
    fitted: SceneFit | None = None
    memos: dict[str, dict[str, Any]] = {}
    pictures = []
    for done, (scene, caption) in enumerate(shots):
        progress(done / len(shots))
        checkpoint()
        fitted = fit_scene(scene, fitted)
        pictures.append(
            indexed(rgb_picture(scene_image(fitted, page, theme, caption, memos)), _COMMON, 256 - _COMMON, 6)
        )
    each = max(20, 10 * round(100 * seconds / len(shots)))  # a GIF counts in hundredths of a second
    durations = [max(each, _PAUSE_MS) if i in (0, len(shots) - 1) else each for i in range(len(shots))]
    file = BytesIO()
    pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0)
    progress(1.0)
    return file.getvalue()


def rgb_picture(image: QImage) -> Image.Image:
    image = image.convertToFormat(QImage.Format.Format_RGB888)
    size = image.width(), image.height()
    return Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "RGB", image.bytesPerLine())


def indexed(picture: Image.Image, common: int, rare: int, tolerance: int) -> Image.Image:
    """So many `common` colours go to the soft shades, and `rare` ones to the markers and type that those would miss.

    Dithering would crawl.
    """
    shades = picture.quantize(common, Image.Quantize.MEDIANCUT)
    true = np.asarray(picture)
    codes, stray = np.array(shades), np.abs(np.asarray(shades.convert("RGB"), np.int16) - true).max(axis=2) > tolerance
    if not stray.any():
        return shades
    others = Image.fromarray(true[stray][None]).quantize(rare, Image.Quantize.MAXCOVERAGE)
    codes[stray] = common + np.asarray(others)[0]
    found = Image.fromarray(codes)
    found.putpalette(((shades.getpalette() or []) + [0] * 768)[: 3 * common] + (others.getpalette() or []))
    return found
