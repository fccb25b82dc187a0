"""Markers: a shape and colour per class, a ring for a support vector, a cross for a mistake."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from kernel_explorer.analysis.surface import value_span
from kernel_explorer.arrays import Array
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import MAX_CLASSES
from kernel_explorer.gui.layers.ink import Ink, polygon
from kernel_explorer.gui.theme import Theme, colour, ramp
from kernel_explorer.models import Role
from kernel_explorer.scene.scene import Scene

# isort: split
from pyqtgraph.Qt.internals import PrimitiveArray

LEVELS = 24  # colours for a continuous target; they follow the classes among the styles


@dataclass(frozen=True, eq=False)
class Marks:
    """How each point looks."""

    styles: Array  # a class index, or MAX_CLASSES + a level of the colour ramp
    roles: Array
    wrong: Array
    hollow: Array

    def take(self, rows: Array) -> "Marks":
        return Marks(self.styles[rows], self.roles[rows], self.wrong[rows], self.hollow[rows])


def marks(scene: Scene, fitted: SceneFit | None, layers: frozenset[str] | None = None) -> Marks:
    """For the points of `scene`. The fit may be an edit behind, so its verdicts are matched by id."""
    data, layers = scene.data, scene.view.layers if layers is None else layers
    styles, roles, wrong = (np.zeros(len(data), kind) for kind in (int, int, bool))
    if data.classes and (scene.task != "regression" or data.dimension == 1):
        styles = data.targets
    elif data.dimension != 1 and scene.task == "regression":
        low, high = value_span(scene.targets[data.train])
        styles = MAX_CLASSES + np.clip((scene.targets - low) / (high - low) * LEVELS, 0, LEVELS - 1).astype(int)
    if fitted and fitted.fit.has_model and len(known := fitted.scene.data.ids):
        rows = np.arange(len(data)) if known is data.ids else np.searchsorted(known, data.ids).clip(max=len(known) - 1)
        found = known[rows] == data.ids
        if "support" in layers and fitted.fit.model.sparse:
            roles = fitted.roles[rows] * found
        if "mistakes" in layers:
            wrong = fitted.wrong[rows] & found
    return Marks(styles, roles, wrong, data.test)


def marker_radius(count: int, rect: QRectF, theme: Theme) -> float:
    """Smaller for crowds and small pictures, in few enough sizes that sprites are reused."""
    room = (rect.width() * rect.height() / max(count, 1)) ** 0.5 / theme.scale
    largest = 5.0 if min(rect.width(), rect.height()) > theme.px(280) else 3.5
    return min(largest, max(1.5, round(1.1 * room**0.4 * 2 - 1.5) / 2))


def style_colour(style: int, theme: Theme) -> QColor:
    if style < MAX_CLASSES:
        return QColor(theme.classes[style])
    return QColor(*ramp()[round((style - MAX_CLASSES + 0.5) / LEVELS * 254)].astype(int).tolist())


def draw_points(ink: Ink, pixels: Array, looks: Marks, radius: float, within: QRectF) -> None:
    """Later rows cover earlier ones."""
    x, y = pixels.T
    rows = np.flatnonzero(
        (x > within.left() - 20) & (x < within.right() + 20) & (y > within.top() - 20) & (y < within.bottom() + 20)
    )
    kinds = (((looks.styles * 3 + looks.roles) * 2 + looks.wrong) * 2 + looks.hollow)[rows]
    if ink.exact:
        for (across, down), kind in zip(pixels[rows].tolist(), kinds.tolist(), strict=True):
            draw_marker(ink, across, down, radius, *_unpacked(kind))
    elif len(rows):
        _atlas(ink.theme, radius, ink.painter.device().devicePixelRatioF()).draw(
            ink.painter, pixels.take(rows, axis=0), kinds
        )


def draw_marker(
    ink: Ink,
    x: float,
    y: float,
    radius: float,
    style: int | None,
    role: int = 0,
    wrong: bool = False,
    hollow: bool = False,
) -> None:
    """Without a style, only the ring or the cross."""
    painter, theme, size = ink.painter, ink.theme, radius * ink.theme.scale
    weight = min(1.0, radius / 4.5)
    if style is not None:
        fill, rim = style_colour(style, theme), colour(theme.paper if style < MAX_CLASSES else theme.ink, 0.8)
        painter.setBrush(colour(theme.paper, 0.7) if hollow else fill)
        painter.setPen(ink.pen(fill, 1.4 * max(weight, 0.6)) if hollow else ink.pen(rim, 0.8 * weight))
        if style == 0 or style >= MAX_CLASSES:
            painter.drawEllipse(QPointF(x, y), size * (0.88 if hollow else 1), size * (0.88 if hollow else 1))
        else:
            painter.drawPolygon(_shape(style, size * (0.88 if hollow else 1)).translated(x, y))
    if role:
        free = role == Role.FREE
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(
            ink.pen(theme.ink, 1.7 * max(weight, 0.7))
            if free
            else ink.pen(colour(theme.ink, 0.7 * weight), 1.1 * max(weight, 0.7), (2.2, 1.8))
        )
        painter.drawEllipse(QPointF(x, y), 1.8 * size, 1.8 * size)
    if wrong:
        arm = max(0.55 * size, 1.4)
        x, y = (x, y) if style is None else (x + 1.3 * size, y - 1.3 * size)
        for tint, width in ((theme.paper, 4.0), (theme.alarm, 1.9)):
            painter.setPen(QPen(QColor(tint), width * weight * theme.scale, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QPointF(x - arm, y - arm), QPointF(x + arm, y + arm))
            painter.drawLine(QPointF(x - arm, y + arm), QPointF(x + arm, y - arm))


def draw_halos(ink: Ink, pixels: Array, radius: float, strong: bool = False) -> None:
    """Behind selected points or, stronger, the one under the cursor."""
    fill, edge = colour(ink.theme.accent, 0.35 if strong else 0.22), ink.theme.accent if strong else None
    cells = np.unique(np.rint(np.nan_to_num(pixels) / 4), axis=0) * 4 if len(pixels) > 1000 else pixels
    for x, y in cells.tolist():
        ink.circle(x, y, 2.3 * radius + 1, fill, edge)


def _unpacked(kind: int) -> tuple[int, int, bool, bool]:
    return kind // 12, kind // 4 % 3, bool(kind & 2), bool(kind & 1)


@cache
def _shape(style: int, size: float) -> QPolygonF:
    def star(radii: tuple[float, ...], times: int, turn: float) -> Array:
        angles = np.radians(turn) + np.linspace(0, 2 * np.pi, len(radii) * times, endpoint=False)
        return np.tile(radii, times)[:, None] * np.column_stack([np.sin(angles), -np.cos(angles)])

    arm = np.array([[-0.42, -1.2], [0.42, -1.2], [0.42, -0.42]])
    plus = np.vstack([arm @ np.linalg.matrix_power(np.array([[0, 1], [-1, 0]]), i) for i in range(4)])
    shapes = [
        star((1.35,), 3, 0), star((1.25,), 4, 45), star((1.3,), 4, 0), plus, star((1.35,), 3, 180),
        star((1.45, 0.68), 5, 0), star((1.15,), 5, 0), star((1.35,), 3, 90), star((1.5, 0.62), 4, 0),
        star((1.35,), 3, 270), np.array([[-1, -1], [1, -1], [0.3, 0], [1, 1], [-1, 1], [-0.3, 0]]),
    ]  # fmt: skip
    return polygon(size * shapes[style - 1])


class _Atlas:
    """Every kind of marker on one pixmap, each painted on first use, so that one call draws all the points."""

    def __init__(self, theme: Theme, radius: float, density: float) -> None:
        self.theme, self.radius, self.density = theme, radius, density
        self.plain, self.cell = (2 * int(reach * radius * theme.scale * density + 2.5) for reach in (1.5, 2.2))
        self.pixmap = QPixmap(12 * self.cell, (MAX_CLASSES + LEVELS) * self.cell)
        self.pixmap.fill(Qt.GlobalColor.transparent)
        self.ready = np.zeros(12 * (MAX_CLASSES + LEVELS), bool)
        self.fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        row, column = np.divmod(np.arange(len(self.ready)), 12)
        size = np.where(column < 2, self.plain, self.cell)
        # A fragment is x, y; the source's left, top, width, height; the two scales, the rotation and the opacity.
        self.sprites = np.tile([0, 0, 0, 0, 0, 0, 1 / density, 1 / density, 0, 1], (len(size), 1))
        self.sprites[:, 2:6] = np.column_stack(
            [(column + 0.5) * self.cell - size / 2, (row + 0.5) * self.cell - size / 2, size, size]
        )

    def draw(self, painter: QPainter, pixels: Array, kinds: Array) -> None:
        for kind in set(kinds[~self.ready[kinds]].tolist()):
            with QPainter(self.pixmap) as sprite:
                sprite.translate((kind % 12 + 0.5) * self.cell, (kind // 12 + 0.5) * self.cell)
                sprite.scale(self.density, self.density)
                draw_marker(Ink(sprite, self.theme), 0, 0, self.radius, *_unpacked(kind))
            self.ready[kind] = True
        self.fragments.resize(len(kinds))
        table = self.fragments.ndarray()
        self.sprites.take(kinds, axis=0, out=table, mode="clip")
        table[:, 0], table[:, 1] = (np.rint(pixels * self.density) / self.density).T
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPixmapFragments(*self.fragments.drawargs(), self.pixmap)  # type: ignore[call-arg]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, True)


@lru_cache(12)
def _atlas(theme: Theme, radius: float, density: float) -> _Atlas:
    return _Atlas(theme, radius, density)
