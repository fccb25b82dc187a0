"""A whole scene as one picture, with its inspector beside its canvas. It needs no display."""

from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image
from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QImage, QPainter

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import LIGHT, Theme
from kernel_explorer.drawing.words import draw_empty_state
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.gui.files.figures import Page, compute_frame, figure_image
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.common.features import features
from kernel_explorer.views.concealed import concealed_frame
from kernel_explorer.views.guess import Guess
from kernel_explorer.views.registry import VIEWS, view_class
from kernel_explorer.views.status import status_below

_FOOT = 32  # pixels under the pictures, for the caption and the status line
_MAIN_SHARE = 0.52
_HANDOUT_PAGE = Page(1000, 560, 1.5)
_FEEDBACK_PAGE, _WIDE_FEEDBACK_PAGE = Page(768, 440, 1.25), Page(1000, 520)


def scene_image(
    fitted: SceneFit,
    page: Page,
    theme: Theme,
    caption: str = "",
    memos: dict[str, dict[str, Any]] | None = None,
    concealed: bool = False,
    guess: Guess | None = None,
) -> QImage:
    """`concealed` leaves the model out, as a question does. A `guess` is drawn over the model."""
    scene, height = fitted.scene, page.height - theme.px(_FOOT)
    names = [name for name in (scene.main_view, scene.view.side) if name in (*VIEWS, "features")]
    names = [scene.natural_view] if concealed or not names else names
    edges = [0, round(page.width * _MAIN_SHARE), page.width] if len(names) > 1 else [0, page.width]
    image = QImage(page.pixels, QImage.Format.Format_RGB32)
    image.fill(theme.paper)
    with QPainter(image) as painter:
        painter.scale(page.zoom, page.zoom)
        ink = Ink(QtPainter(painter, exact=True), theme)
        for name, left, right in zip(names, edges, edges[1:], strict=False):
            part = Page(right - left, height, page.zoom)
            place = part.rect._replace(left=left)
            if concealed:
                view_class(name, scene.view)().paint(
                    PaintContext(ink, place, scene, concealed_frame(name, scene), concealed=True)
                )
            elif name in VIEWS:
                frame = compute_frame(name, fitted, scene.view, part, theme, (memos or {}).get(name))
                if guess:
                    context = PaintContext(ink, place, scene, frame, advises=False, guess=guess)
                    view_class(name, scene.view)().paint(context)
                else:
                    painter.drawImage(QRectF(*place), figure_image(frame, part, theme))
                if memos is not None:
                    memos[name] = frame.request.memo
            else:
                _draw_weights(ink, place, fitted)
            if left:
                ink.line(left, 0, left, height, theme.line)
        ink.box(Rect(0, height, page.width + 1, page.height - height + 1), theme.panel)
        middle, pad = (height + page.height) / 2, theme.px(12)
        taken = ink.text(pad, middle, caption, theme.accent, 14, bold=True, room=page.width - 2 * pad)
        room = page.width - taken - 3 * pad
        ink.text(page.width - pad, middle, status_below(fitted, scene, concealed), theme.muted, 12, "right", room=room)
    return image


def scene_png(fitted: SceneFit, concealed: bool = False) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    scene_image(fitted, _HANDOUT_PAGE, LIGHT, concealed=concealed).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def web_still(fitted: SceneFit, theme: Theme, concealed: bool) -> bytes:
    """As WebP. A published page shows it while it loads."""
    image = scene_image(fitted, _HANDOUT_PAGE, theme, concealed=concealed)
    pictures = image.copy(0, 0, image.width(), round((_HANDOUT_PAGE.height - _FOOT) * _HANDOUT_PAGE.zoom))
    pixels = Image.frombuffer("RGB", (pictures.width(), pictures.height()), bytes(pictures.bits()), "raw", "BGRX")
    pixels.save(file := BytesIO(), "WEBP", quality=85)
    return file.getvalue()


def feedback_still(fitted: SceneFit, guess: Guess | None) -> bytes:
    """As WebP, packed quickly, since a class needs hundreds."""
    page = _WIDE_FEEDBACK_PAGE if fitted.scene.view.side else _FEEDBACK_PAGE
    image = scene_image(fitted, page, LIGHT, guess=guess)
    pixels = Image.frombuffer("RGB", (image.width(), image.height()), bytes(image.bits()), "raw", "BGRX")
    pixels.save(file := BytesIO(), "WEBP", quality=85, method=0)
    return file.getvalue()


def _draw_weights(ink: Ink, rect: Rect, fitted: SceneFit) -> None:
    """The features inspector is a widget, so a picture has its own small table: two points' features, and w."""
    theme = ink.theme
    try:
        table = features(fitted)
    except (Unavailable, InputError) as reason:
        draw_empty_state(ink, rect, str(reason))
        return
    columns = [(f"point {i}", values) for i, values in enumerate(table.values[:2])]
    if table.weights is not None and table.weights.shape[1] == 1:
        columns.append(("weight", np.append(table.weights, fitted.fit.intercepts)))
    names = [*table.names, "intercept b"][: max((len(values) for _, values in columns), default=0)]
    inner = rect.adjusted(theme.px(24), theme.px(18), -theme.px(24), -theme.px(12))
    ink.paragraph(inner, table.caption, theme.muted, 12)
    top, leading = inner.top + (len(ink.wrapped(table.caption, inner.width)) + 1.5) * ink.leading(), theme.px(28)
    fitting = max(1, int((inner.bottom - top) / leading) - 1)
    listed = [*names[:fitting], "…"] if len(names) > fitting else names
    for row, name in enumerate(["feature", *listed]):
        y = top + row * leading
        ink.text(inner.left, y, name, size=13, bold=row == 0, room=inner.width / 4)
        ink.line(inner.left, y + leading / 2, inner.right, y + leading / 2, theme.grid)
        for i, (title, values) in enumerate(columns):
            cell = title if row == 0 else number(values[row - 1]) if row <= min(fitting, len(values)) else ""
            x = inner.right - (len(columns) - 1 - i) * inner.width / 4
            ink.text(x, y, cell, size=13, align="right", bold=row == 0 or title == "weight")
