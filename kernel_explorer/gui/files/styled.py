"""A view under its scene's figure settings: the one way from the dialog, `render` and `ke.plot` to a file."""

import math
import re
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from PySide6.QtGui import QImage

from kernel_explorer.drawing.framing import FRAMING_OPTIONS
from kernel_explorer.drawing.theme import PRINT, Theme
from kernel_explorer.engine.frame import Frame
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.formatting import number
from kernel_explorer.gui.files import fonts
from kernel_explorer.gui.files.figures import (
    LARGEST,
    Page,
    compute_frame,
    figure_bytes,
    figure_image,
    file_kind,
    rehearse,
    with_words,
)
from kernel_explorer.gui.files.formulas import Formulas, as_typed, formulas_in, with_characters
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.canvas.view import CanvasView
from kernel_explorer.views.concealed import without_fit
from kernel_explorer.views.figure_framing import framing_of, with_framing
from kernel_explorer.views.figure_settings import STYLES, FigureSettings, Wording, renamed, with_options
from kernel_explorer.views.registry import view_class

_TYPE = 12  # logical pixels of the ordinary type, to which the font size applies
_NARROW = 620  # logical pixels, below which a view takes its narrow shape
_LEAST = 200, 130  # logical pixels in which axes, a legend and a picture still fit
_FINE = 300  # dpi of a screen figure whose size is given as a length
_MOST_PIXELS = 250e6


def size_of(scene: Scene, view: str) -> tuple[float, float, float]:
    """The width and height in cm, and the font size in points, with whatever was left open filled in."""
    settings = scene.view.get(FigureSettings)
    style, shape = STYLES[settings.style], view_class(view, scene.view).narrow_shape
    width = settings.width or style.width
    font_size = settings.font_size or min(style.font_size, max(style.font_size / 2, math.floor(width * 1.15)))
    if settings.style == "slide" or _logical(width, font_size) >= _NARROW:  # a slide must have the screen's shape
        shape = style.shape
    return width, settings.height or width * shape, font_size


def page_for(scene: Scene, view: str) -> Page:
    settings = scene.view.get(FigureSettings)
    width, height, font_size = size_of(scene, view)
    across, down = _logical(width, font_size), _logical(height, font_size)
    if across < _LEAST[0] or down < _LEAST[1]:
        least = " × ".join(number(math.ceil(side * width / across * 10) / 10) for side in _LEAST)
        raise InputError(
            f"A figure with {number(font_size)} pt type needs at least {least} cm: enlarge it, or use smaller type."
        )
    usual = max(STYLES[settings.style].dpi, _FINE if settings.width or settings.height else 0)
    dpi = round(settings.dpi) or int(min(usual, 8000 * 2.54 / max(width, height)))
    page = Page(across, down, dpi * font_size / (72 * _TYPE), dpi)
    if max(across, down) * page.zoom > LARGEST or across * down * page.zoom**2 > _MOST_PIXELS:
        raise InputError(f"At {dpi:,} dpi this figure would have too many pixels: lower the dpi, or the size.")
    return page


def asked_for(scene: Scene, view: str, size: object = None, **options: Any) -> tuple[Scene, Page]:
    """The scene with the options of `render` or `ke.plot` in its settings, and the page that they make."""
    fonts.require_font(str(options.get("font") or ""))
    scene = with_framing(scene, view, **{name: options.pop(name, None) for name in FRAMING_OPTIONS})
    scene = with_options(scene, view, **options)
    formulas_of(scene, view)  # refuses broken TeX before any fit
    settings = scene.view.get(FigureSettings)
    if size is None:
        return scene, page_for(scene, view)
    if any(options.get(name) is not None for name in ("width", "height", "dpi")):
        raise InputError("Give either a size in pixels, or a width, height and dpi.")
    return scene, _with_type(settings, _pixel_page(size))


def formulas_of(scene: Scene, view: str) -> Formulas:
    """Those in the words that the user gave. The data's own words are never TeX."""
    settings, data = scene.view.get(FigureSettings), scene.data
    words, names = settings.wording(view), () if data.names is None else data.names
    own = chain(data.classes, data.features, [data.target], names, data.items if data.kind == "text" else ())
    given = words.title, words.xlabel, words.ylabel, *settings.class_names[: len(data.classes)]
    return formulas_in(given, map(str, own))


def _pixel_page(size: object) -> Page:
    """From '1200x800', or a pair of numbers."""
    text = "x".join(map(str, size)) if isinstance(size, tuple | list) else str(size)
    if not (found := re.fullmatch(r"(\d{1,9})\s*[xX×]\s*(\d{1,9})", text.strip())):
        raise InputError(f"The size must look like 1200x800, not {size!r:.40}.")
    return Page.of_pixels(int(found[1]), int(found[2]))


def _with_type(settings: FigureSettings, page: Page) -> Page:
    """A page of so many pixels, with type of the size that the settings ask for, at 96 pixels to an inch."""
    if settings.font_size:
        zoom = settings.font_size * 96 / (72 * _TYPE)
    elif settings.style != "screen":
        style = STYLES[settings.style]
        zoom = page.width * page.zoom / _logical(style.width, style.font_size)
    else:
        return page
    return Page(page.width * page.zoom / zoom, page.height * page.zoom / zoom, zoom)


@dataclass(frozen=True, eq=False)
class StyledFigure:
    frame: Frame
    page: Page
    theme: Theme
    notes: tuple[str, ...] = ()  # on what could not be done in full

    @staticmethod
    def of(
        fitted: SceneFit, view: str, theme: Theme, page: Page | None = None, memo: dict[str, Any] | None = None
    ) -> "StyledFigure":
        """It may take long, and may run in any thread. `page` takes the place of the settings' size."""
        settings = fitted.scene.view.get(FigureSettings)
        formulas, framing = formulas_of(fitted.scene, view), framing_of(fitted.scene, view)
        page, given = replace(page or page_for(fitted.scene, view), formulas=formulas), settings.wording(view)
        words = Wording(view, *(with_characters(text, formulas) for text in (given.title, given.xlabel, given.ylabel)))
        theme = PRINT if settings.style == "print" else replace(theme, scale=1.0)
        theme = replace(
            theme,
            font=settings.font and fonts.installed(settings.font),
            smallest_type=0 if settings.style == "screen" else _TYPE - 1,
            headings=theme.headings and not words.title,
            captions=settings.style == "screen",
            framing=framing,
        )
        theme, cls = replace(theme, axis_titles=(words.xlabel, words.ylabel)), view_class(view, fitted.scene.view)
        words = replace(words, xlabel="", ylabel="") if cls.has_axes else words
        names = settings.class_names[: len(fitted.scene.data.classes)]
        scene = renamed(fitted.scene, tuple(with_characters(name, formulas) for name in names))
        if scene is not fitted.scene:
            fit = fitted.fit if fitted.solved is None else replace(fitted.solved, threshold=fitted.fit.threshold)
            fit = fit.noting_one_answer(scene.class_names) if fit.has_model else fitted.fit
            fitted = replace(fitted, scene=scene, fit=fit)
        page = with_words(page, theme, words, cls.legend_of(fitted) if "legend" in scene.view.layers else None)
        theme = replace(theme, names_classes=not page.legend)
        if framing.hide_model and issubclass(cls, CanvasView):
            frame = _points_alone(view, scene, page, theme)
        else:
            frame = compute_frame(view, fitted, scene.view, page, theme, memo)
        notes = rehearse(frame, page, theme) if framing.has_limits or framing.point_labels else ()
        return StyledFigure(frame, page, theme, tuple(notes))

    def require_picture(self) -> None:
        """Without a model, the picture says so itself."""
        if self.frame.message and (self.frame.fitted.fit.has_model or self.theme.framing.hide_model):
            raise InputError(as_typed(self.frame.message, self.page.formulas))

    def content(self, kind: str) -> bytes:
        return figure_bytes(self.frame, self.page, self.theme, kind)

    def image(self) -> QImage:
        return figure_image(self.frame, self.page, self.theme)

    def save(self, path: Path) -> None:
        write_atomically(path, self.content(file_kind(path)))


def _points_alone(view: str, scene: Scene, page: Page, theme: Theme) -> Frame:
    """A canvas without a figure, as while a lesson's question is open. It never sees the fit, the pin or an overlay."""
    bare = ViewState(scene.view.limits, scene.view.aspect, layers=scene.view.layers & {"legend"})
    fitted = without_fit(replace(scene, view=bare, pinned=None))
    return replace(compute_frame(view, fitted, bare, page, theme), figure=None)


def _logical(centimetres: float, font_size: float) -> float:
    return centimetres / 2.54 * 72 * _TYPE / font_size
