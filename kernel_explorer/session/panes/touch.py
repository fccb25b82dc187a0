"""Fingers on a picture, read as the left mouse button, panning and zooming."""

import math
from collections.abc import Sequence

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.session.panes.picture import Picture

_SLOP = 8  # pixels that a resting finger may wander


class Touch:
    """A finger presses only once it moves or lifts, and a second finger takes back what the first did."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._finger: Array | None = None  # a lone finger, until it is known to tap or to drag
        self._dragging = False
        self._pair: tuple[Array, float] | None = None  # two fingers' middle and distance

    def begin(self, at: Array) -> None:
        """A first finger has come down. `update` follows."""
        self._finger, self._dragging, self._pair = at, False, None

    def update(self, down: Sequence[Array], lifted: int = 0, cancelled: bool = False, shift: bool = False) -> None:
        """With the places of the fingers that are down, and the count of those that have just been lifted."""
        if self._finger is not None:
            alone = len(down) + lifted == 1 and not cancelled
            self._follow_finger(self._finger, down[0] if alone and down else None, alone, shift)
        before, self._pair = self._pair, None
        if len(down) == 2 and not cancelled:
            self._pair = middle, distance = (down[0] + down[1]) / 2, max(1.0, math.dist(down[0], down[1]))
            if before:
                self._picture.navigate(before[0], middle - before[0], before[1] / distance)

    def _follow_finger(self, last: Array, now: Array | None, alone: bool, shift: bool) -> None:
        """`now` is None once it is lifted, or is no longer alone."""
        picture = self._picture
        if alone and not self._dragging and (now is None or np.abs(now - last).sum() > _SLOP):
            self._dragging = True
            picture.press(last, shift=shift)
        if now is None:
            self._finger = None
            if self._dragging:
                picture.release(last, shift=shift)
            if self._dragging and not alone:
                picture.take_back()
        elif self._dragging:
            self._finger = now
            picture.move(now, shift)
