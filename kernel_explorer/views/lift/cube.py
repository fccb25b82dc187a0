"""The parts of a scene in the unit cube: its floor and its upright axis."""

import numpy as np

from kernel_explorer.analysis.solid import Camera
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.plot import ticks
from kernel_explorer.drawing.theme import colour

_FLOOR = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])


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
            text = f"{name} →" if dx >= 0 else f"← {name}"
            angle = np.degrees(np.arctan2(dy, dx))
            if dx < 0:  # or the name would be upside down
                angle += 180
            with ink.painter.turned(x, y, angle):
                ink.text(0, theme.px(11), text, theme.muted, 11, "centre", room=np.hypot(dx, dy) + theme.px(30))


def draw_height_axis(ink: Ink, camera: Camera, low: float, high: float) -> None:
    """On the floor's leftmost corner."""
    theme, foot = ink.theme, _FLOOR[camera.pixels(_FLOOR)[:, 0].argmin()]
    (x, bottom), (_, top) = camera.pixels(np.array([foot, [*foot[:2], 1]])).tolist()
    ink.line(x, bottom, x, top, theme.faint)
    for value, label in ticks(low, high, bottom - top, theme.px(50)) if bottom - top > theme.px(50) else ():
        y = bottom + (value - low) / (high - low) * (top - bottom)
        ink.line(x - theme.px(3), y, x, y, theme.faint)
        ink.text(x - theme.px(6), y, label, theme.muted, 11, "right")
