"""Small pictures of the built-in data sets."""

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.drawing.graphs import draw_graph
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.items import draw_point
from kernel_explorer.drawing.markers import PLAIN, style_colour
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour, ramp
from kernel_explorer.scene.choices import default_model, keep_features
from kernel_explorer.scene.scene import Scene

PICTURED = {"iris": ["3", "4"], "penguins": ["1", "3"]}  # the two features that a click starts with


def tile_title(name: str) -> str:
    """Short enough to stand below a thumbnail."""
    return GALLERY[name].title.replace("Checkerboard", "Checkers")


def draw_thumbnail(ink: Ink, rect: Rect, name: str) -> None:
    theme = ink.theme
    data, inner = GALLERY[name].make(), rect.adjusted(4, 3, -4, -3)
    data = keep_features(data, PICTURED[name]) if name in PICTURED else data
    if data.kind == "graph":
        draw_graph(ink, rect.adjusted(-4, -4, 4, 4), data.items[0])
    elif data.pixel_shape:
        for i, row in enumerate(range(2, 8)):
            width, height = inner.width / 3, inner.height / 2
            draw_point(ink, Rect(inner.left + i % 3 * width, inner.top + i // 3 * height, width, height), data, row)
    elif data.kind == "text":
        for i in (0, 1):
            ink.text(5, 11 + 12 * i, data.items[np.argmax(data.targets == i)], theme.classes[i], 8, room=44)
    elif data.kind == "matrix":
        gram = data.items[:, 1:]
        ink.image(inner, (254 * (gram - gram.min()) / np.ptp(gram)).astype(np.uint8), ramp(theme), smooth=False)
    else:
        positions = Scene(data, model=default_model(data)).positions
        every = max(1, len(data) // 200)
        pixels = Plot(inner, Box.around(positions, 0.03)).pixels(positions)[::every]
        for (x, y), target in zip(pixels.tolist(), data.targets[::every].tolist(), strict=True):
            ink.circle(x, y, 1.05, colour(style_colour(target if data.classes else PLAIN, theme), 0.9))
