"""Strokes of the mouse as a picture like those of a data set.

Sets of handwriting are scaled and centred before anyone learns from them, and a model knows nothing else. So strokes
on a blank ground get the same treatment. Strokes over a picture stay where they are.
"""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.pixels import PixelShape

Strokes = tuple[tuple[tuple[float, float], ...], ...]  # x and y, from 0 to 1 across and down the picture

_SAMPLE = 300  # pictures from which a hand is learned
_LEAST_GROUND = 0.4  # the share of the pixels that are blank in a set of drawings
_STROKE_LENGTH = 2.0  # of a usual character, in its heights
_MOST_ENLARGED = 4
_FINEST_GRID = 32  # cells along the longer side, at least, on which ink is measured


@dataclass(frozen=True)
class Hand:
    """How a data set's pictures are drawn. Lengths are in pixels."""

    shape: PixelShape
    ground: float
    ink: float
    pen_width: float
    middle: tuple[float, float] | None = None  # x and y of a usual drawing; None for photographs
    size: tuple[float, float] = (0.0, 0.0)  # its width and height

    @staticmethod
    def of(items: Array, shape: PixelShape) -> "Hand":
        pictures = items[:: 1 + len(items) // _SAMPLE].reshape(-1, *shape)
        darkest, lightest, ground = float(pictures.min()), float(pictures.max()), float(np.median(pictures))
        ink, blank = (lightest, darkest) if lightest - ground >= ground - darkest else (darkest, lightest)
        inked = (pictures - blank) / (ink - blank or 1)
        drawn = inked[inked.max(axis=(1, 2)) > 0.5]
        if np.mean(inked < 0.1) < _LEAST_GROUND or not len(drawn):
            return Hand(shape, ground, ink, max(1.0, max(shape) / 14))
        (left, right), (top, bottom) = (_usual_ends(drawn.max(axis=axis)) for axis in (1, 2))
        pen_width = float(np.median(drawn.sum(axis=(1, 2)))) / (_STROKE_LENGTH * (bottom - top))
        middle, size = ((left + right) / 2, (top + bottom) / 2), (right - left, bottom - top)
        return Hand(shape, blank, ink, min(pen_width, min(size) / 3), middle, size)

    def picture(self, strokes: Strokes, under: Array | None = None) -> Array:
        """The pixels, row by row, of these strokes over the picture `under`, or else on a blank ground."""
        height, width = self.shape
        paper = np.full(height * width, self.ground) if under is None else under
        if not strokes:
            return paper
        lines = [np.array(stroke) * (width, height) for stroke in strokes]
        pen_width = self.pen_width
        if under is None and self.middle:
            lines = self._scaled_and_centred(lines)
            length = sum(float(np.hypot(*np.diff(line, axis=0).T).sum()) for line in lines) + pen_width
            pen_width *= float(np.clip(_STROKE_LENGTH * self.size[1] / length, 0.8, 2.5)) ** 0.5  # a 1 is bolder
        covered = _covered(lines, pen_width, self.shape)
        return np.asarray(paper + covered * (self.ink - paper))

    def _scaled_and_centred(self, lines: list[Array]) -> list[Array]:
        """As high as a usual drawing, and no wider."""
        vertices = np.vstack(lines)
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        (width, height), (room_across, room_down) = high - low, np.array(self.size) - 0.8 * self.pen_width
        down = room_down / max(height, width / 2, room_down / _MOST_ENLARGED)
        across = min(down, room_across / max(width, 1e-9))
        return [(line - (low + high) / 2) * (across, down) + self.middle for line in lines]


_HANDS: WeakKeyDictionary[Dataset, Hand] = WeakKeyDictionary()


def hand_of(data: Dataset) -> Hand:
    """For pictures, of which there must be some."""
    assert data.pixel_shape
    if data not in _HANDS:
        _HANDS[data] = Hand.of(data.items, data.pixel_shape)
    return _HANDS[data]


def _usual_ends(profiles: Array) -> tuple[float, float]:
    """Where the ink usually begins and ends, given each picture's strongest ink in each row, or in each column."""
    rows, inked = np.arange(len(profiles)), profiles > 0.1
    first, last = inked.argmax(axis=1), profiles.shape[1] - 1 - inked[:, ::-1].argmax(axis=1)
    return float(np.median(first + 1 - profiles[rows, first])), float(np.median(last + profiles[rows, last]))


def _covered(lines: list[Array], pen_width: float, shape: PixelShape) -> Array:
    """The share of each pixel that a round pen covers."""
    fine = math.ceil(_FINEST_GRID / max(shape))
    reach, covered = fine * pen_width / 2 + 0.5, np.zeros((fine * shape.height, fine * shape.width))
    offsets = np.arange(-math.ceil(reach), math.ceil(reach) + 1)
    x, y = np.vstack([_dots(fine * line) for line in lines]).T[:, :, None, None]
    columns, rows = np.broadcast_arrays(np.floor(x) + offsets, np.floor(y) + offsets[:, None])
    strengths = np.clip(reach - np.hypot(columns + 0.5 - x, rows + 0.5 - y), 0, 1)
    inside = (rows >= 0) & (rows < covered.shape[0]) & (columns >= 0) & (columns < covered.shape[1])
    np.maximum.at(covered, (rows[inside].astype(np.intp), columns[inside].astype(np.intp)), strengths[inside])
    return covered.reshape(shape.height, fine, shape.width, fine).mean(axis=(1, 3)).ravel()


def _dots(line: Array) -> Array:
    """Places along a line, at most half a cell apart."""
    along = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    wanted = np.linspace(0, along[-1], math.ceil(2 * along[-1]) + 1)
    return np.column_stack([np.interp(wanted, along, axis) for axis in line.T])
