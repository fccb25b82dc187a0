"""Colours and sizes. They are our own, because a bare X11 desktop reports no colour scheme."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.framing import Framing
from kernel_explorer.errors import MAX_CLASSES, MAX_PICTURE_CLASSES

_ROUNDS = -(-MAX_PICTURE_CLASSES // MAX_CLASSES)  # pictures' further classes take the colours again, with other shapes


@dataclass(frozen=True)
class Theme:
    name: str
    paper: str  # behind pictures
    panel: str  # behind controls
    ink: str
    muted: str
    faint: str
    line: str
    grid: str
    accent: str
    fill: str  # an accent that white shows on
    soft: str  # a wash of the accent
    alarm: str
    good: str
    classes: tuple[str, ...]  # the first six follow Okabe and Ito's colour-blind-safe hues; shapes carry the rest
    scale: float = 1.0  # of type, markers and lines; larger for presenting
    smallest_type: int = 0  # pixels; an audience cannot read less
    font: str = ""  # a family; empty for the system's
    headings: bool = True  # whether a view draws its own title
    captions: bool = True  # and the sentences that explain it
    names_classes: bool = True  # in its legend; else the page does so below it
    axis_titles: tuple[str, str] = ("", "")  # in place of the view's own, where they are not empty
    framing: Framing = Framing()  # noqa: RUF009  (only an export has any)

    @property
    def grey(self) -> bool:
        """For print in black and white, where shapes, hatching and dashes must do the work of colour."""
        return self.name == "print"

    @property
    def dark(self) -> bool:
        return self.name == "dark"

    def px(self, size: float) -> int:
        return round(size * self.scale)

    def type_px(self, size: float) -> int:
        return max(self.px(size), self.smallest_type)


LIGHT = Theme(
    "light", paper="#ffffff", panel="#f6f7f9", ink="#1d2533", muted="#5d6879", faint="#a6afbd", line="#d9dde4",
    grid="#eaedf1", accent="#4a55d2", fill="#4a55d2", soft="#e7e9fb", alarm="#c4243c", good="#13795b",
    classes=("#2673c2", "#e5701e", "#009e73", "#cc6fa5", "#c2a000", "#45b3e6",
             "#6a4fc9", "#99254f", "#7c9424", "#8c5a3c", "#146c73", "#7a8494") * _ROUNDS,
)  # fmt: skip
DARK = Theme(
    "dark", paper="#14171d", panel="#1c2028", ink="#e8ebf1", muted="#9ba5b5", faint="#586274", line="#313845",
    grid="#252a34", accent="#9aa4ff", fill="#5d68e0", soft="#2a3050", alarm="#ff7585", good="#4fd1a5",
    classes=("#55a3f0", "#f79446", "#2cc79b", "#ea92c6", "#e8cf45", "#96dcfa",
             "#a08cf5", "#e0587f", "#a9c44c", "#c4906c", "#3d9ea6", "#aab3c2") * _ROUNDS,
)  # fmt: skip
PRINT = Theme(
    "print", paper="#ffffff", panel="#ffffff", ink="#000000", muted="#222222", faint="#8c8c8c", line="#555555",
    grid="#eeeeee", accent="#000000", fill="#000000", soft="#e8e8e8", alarm="#000000", good="#000000",
    classes=("#000000", "#808080") * 6 * _ROUNDS, captions=False, headings=False,
)  # fmt: skip

# Their lightness changes in nearly even steps.
_LIGHT_RAMP = ("#f9f8ff", "#d0cbf8", "#a197ed", "#6d5fd9", "#3b2f9a")
_DARK_RAMP = ("#181a26", "#353370", "#5b54bb", "#9089f3", "#cfcbff")

THEMES = {"light": LIGHT, "dark": DARK}


class Translucent(NamedTuple):
    name: str
    alpha: float


Colour = str | Translucent  # a name is #rrggbb


def colour(base: Colour, alpha: float) -> Translucent:
    return Translucent(base, alpha) if isinstance(base, str) else Translucent(base.name, alpha * base.alpha)


def rgb(name: str) -> Array:
    return np.array(list(bytes.fromhex(name[1:])), float)


def greys(rows: Array) -> Array:
    """RGB rows as greys of the same lightness."""
    return np.repeat(rows @ np.array([[0.299], [0.587], [0.114]]), 3, axis=1)


def packed(rows: Array, opacity: float = 1.0) -> Array:
    """RGB rows as 0xAARRGGBB."""
    return rows.astype(np.uint32) @ np.array([65536, 256, 1], np.uint32) | round(255 * opacity) << 24


@lru_cache(8)
def ramp(theme: Theme, reach: float = 1.0) -> Array:
    """255 RGB rows for every heat map: from nearly the paper, through violet, to the strongest contrast with it.

    Where marks must show on top, `reach` stops it that share of the way.
    """
    stops = np.array([rgb(name) for name in (_DARK_RAMP if theme.dark else _LIGHT_RAMP)])
    places = np.linspace(0, reach * (len(stops) - 1), 255)
    table = np.column_stack([np.interp(places, range(len(stops)), channel) for channel in stops.T])
    return greys(table) if theme.grey else table


def ramp_colour(theme: Theme, share: float) -> str:
    return "#" + np.rint(ramp(theme)[round(254 * share)]).astype(np.uint8).tobytes().hex()


def plain_tint(theme: Theme, index: int) -> str:
    """For the first, second and further of several things that are not classes."""
    tints = ramp_colour(theme, 0.68), theme.muted, ramp_colour(theme, 0.42), ramp_colour(theme, 1.0)
    return tints[index % len(tints)]
