"""The parts of a scene in the unit cube: its floor, its upright axis and a sheet of tiles."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from kernel_explorer.analysis.solid import Camera
from kernel_explorer.arrays import Array
from kernel_explorer.gui.layers.ink import Ink
from kernel_explorer.gui.layers.plot import ticks
from kernel_explorer.gui.theme import colour

_FLOOR = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
_LIGHT = np.array([-0.45, -0.35, 0.82])


def draw_floor(ink: Ink, camera: Camera, names: tuple[str, str]) -> None:
    """With each coordinate's name beside the nearer of the two edges that run along it."""
    theme, corners = ink.theme, camera.pixels(_FLOOR)
    ink.fill(corners, colour(theme.ink, 0.045))
    ink.lines([np.vstack([corners, corners[:1]])], theme.faint)
    for axis, name in enumerate(names):
        middles = np.array([[0.5, 0, 0], [0.5, 1, 0]])[:, [axis, 1 - axis, 2]]
        x, y = camera.pixels(middles)[camera.nearness(middles).argmax()].tolist()
        dx, dy = (camera.pixels(np.eye(3)[axis]) - camera.pixels(np.zeros(3))).tolist()
        if np.hypot(dx, dy) > theme.px(50):
            ink.painter.save()
            ink.painter.translate(x, y)
            ink.painter.rotate(np.degrees(np.arctan2(dy, dx)) + 180 * (dx < 0))
            text = f"{name} →" if dx >= 0 else f"← {name}"
            ink.text(0, theme.px(11), text, theme.muted, 11, "centre", room=np.hypot(dx, dy))
            ink.painter.restore()


def draw_height_axis(ink: Ink, camera: Camera, low: float, high: float) -> None:
    """On the floor's leftmost corner."""
    theme, foot = ink.theme, _FLOOR[camera.pixels(_FLOOR)[:, 0].argmin()]
    (x, bottom), (_, top) = camera.pixels(np.array([foot, [*foot[:2], 1]])).tolist()
    ink.line(x, bottom, x, top, theme.faint)
    for value, label in ticks(low, high, bottom - top, theme.px(50)) if bottom - top > theme.px(50) else ():
        y = bottom + (value - low) / (high - low) * (top - bottom)
        ink.line(x - theme.px(3), y, x, y, theme.faint)
        ink.text(x - theme.px(6), y, label, theme.muted, 11, "right")


def lit(tiles: Array, colours: Array) -> Array:
    """RGB rows, darker where a tile faces away from the light."""
    normals = np.cross(tiles, np.roll(tiles, -1, axis=1)).sum(axis=1) * (1, 1, 2)
    facing = normals @ _LIGHT / (np.linalg.norm(normals, axis=1) + 1e-300)
    return colours * (0.8 + 0.2 * facing.clip(0, 1))[:, None]


def draw_tiles(ink: Ink, camera: Camera, tiles: Array, colours: Array, opacity: float) -> None:
    """Tiles as `trimmed` gives them, the farthest first. They are not antialiased, which would show the seams."""
    painter, order = ink.painter, np.argsort(camera.nearness(tiles.mean(axis=1) * (1, 1, 0)))
    packed = colours[order].astype(np.uint32) @ np.array([65536, 256, 1], np.uint32) | round(255 * opacity) << 24
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(Qt.PenStyle.NoPen)
    pixels = camera.pixels(tiles[order])
    steps = 1 + (pixels[:, 1::2] == pixels[:, [2, 4, 6, 0]]).all(axis=(1, 2))  # an untrimmed tile has each corner twice
    for corners, step, rgba in zip(pixels.tolist(), steps.tolist(), packed.tolist(), strict=True):
        painter.setBrush(QColor.fromRgba(rgba))
        painter.drawPolygon([QPointF(x, y) for x, y in corners[::step]])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, True)
