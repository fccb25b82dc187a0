"""What a view is given, and what it may do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Frame
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import describe_point, without_advice
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.ink import Ink
from kernel_explorer.gui.layers.notices import draw_empty_state
from kernel_explorer.gui.layers.points import Marks, draw_halos, draw_points, marker_radius
from kernel_explorer.gui.theme import Theme
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings


@dataclass(frozen=True, eq=False)
class Sheet:
    """One painting. `scene` is the present one; the frame, with its own scene, may be an edit behind."""

    ink: Ink
    rect: QRectF
    scene: Scene
    frame: Frame | None
    hover: frozenset[int] = frozenset()
    selection: frozenset[int] = frozenset()
    stale: bool = False  # the frame has been behind for long enough to mislead
    advises: bool = True  # whether a notice may say which control to change

    @property
    def theme(self) -> Theme:
        return self.ink.theme

    @property
    def figure(self) -> Any:
        return self.frame.figure if self.frame else None

    @property
    def fitted(self) -> SceneFit:
        assert self.frame
        return self.frame.fitted

    @property
    def remark(self) -> str:
        """What the fit has to say, if that is worth a notice."""
        fit = self.fitted.fit
        return self.worded(fit.message) if fit.notable or fit.status != "optimal" else ""

    def worded(self, message: str) -> str:
        return message if self.advises else without_advice(message)


@dataclass(frozen=True, eq=False)
class Pointer:
    at: Array  # pixels
    right: bool = False
    shift: bool = False
    pan: bool = False  # the middle button, or Space held
    released: bool = False


Drag = Callable[[Pointer], None]  # called for each move, and once more on release


@dataclass
class Hover:
    """What is under the cursor: the card's paragraphs, and the points to light up in every view."""

    lines: list[str] = field(default_factory=list)
    ids: frozenset[int] = frozenset()
    grab: bool = False


class View:
    """A view keeps nothing but where it last drew things, so as to know what the cursor is on."""

    settings: ClassVar[type[Settings] | None] = None  # its declared fields get controls below the picture
    follows_scene = False  # repaint at every edit, even as an inspector
    moving = False  # true while an animation wants another painting

    def __init__(self) -> None:
        self._drawn: list[tuple[Array, Array, float, QRectF]] = []

    def area(self, rect: QRectF, theme: Theme) -> QRectF:
        """The part of the picture whose size the figure is computed for."""
        return rect

    def draw(self, sheet: Sheet) -> None:
        """Paint `sheet.figure`."""
        raise NotImplementedError

    def paint(self, sheet: Sheet) -> None:
        self._drawn = []
        if sheet.figure is None:
            draw_empty_state(sheet.ink, sheet.rect, sheet.worded(sheet.frame.message) if sheet.frame else "Working…")
        else:
            with sheet.ink.clipped(sheet.rect, 0.35 if sheet.stale else 1):
                self.draw(sheet)

    def shows_setting(self, name: str, scene: Scene) -> bool:
        """Whether this setting's control applies just now."""
        return True

    def controls(self, document: Document) -> list[QWidget]:
        """Further widgets for the strip below the picture. Those with a `sync()` get it called after each change."""
        return []

    def press(self, pointer: Pointer, document: Document) -> Drag | None:
        """By default a click selects the point under it, and Shift adds to the selection."""
        point = self.point_at(pointer.at)
        picked = frozenset() if point is None else frozenset({point})
        document.set_interaction(selection=document.selection ^ picked if pointer.shift else picked)
        return None

    def hover(self, pointer: Pointer, document: Document) -> Hover:
        point, fitted = self.point_at(pointer.at), document.fitted
        if point is None:
            return Hover()
        rows = fitted.scene.rows((point,)) if fitted else np.zeros(0)
        return Hover(describe_point(fitted, int(rows[0])) if fitted and len(rows) else [], frozenset({point}))

    def wheel(self, pointer: Pointer, notches: float, document: Document) -> None:
        return None

    def key(self, name: str, document: Document) -> bool:
        """Handle Left, Right, Up, Down, Return or Escape, perhaps with 'Shift+' in front. False if it means nothing."""
        return False

    def blur(self) -> None:
        """The keyboard's focus has left."""

    def draw_points(self, sheet: Sheet, within: QRectF, pixels: Array, ids: Array, looks: Marks) -> float:
        """Markers that share hover and selection with every other view. Returns their radius."""
        radius = marker_radius(len(ids), within, sheet.theme)
        for chosen, strong in ((sheet.selection, False), (sheet.hover, True)):
            if chosen:
                draw_halos(sheet.ink, pixels[np.isin(ids, list(chosen))], radius, strong)
        draw_points(sheet.ink, pixels, looks, radius, within)
        self._drawn.append((pixels, ids, (radius + 3) * sheet.theme.scale, within))
        return radius

    def point_at(self, pixel: Array) -> int | None:
        """The id of the point drawn under this pixel."""
        for pixels, ids, reach, within in self._drawn:
            if len(ids) and within.contains(float(pixel[0]), float(pixel[1])):
                distances = np.nan_to_num(np.hypot(*(pixels - pixel).T), nan=np.inf)
                if distances.min() <= reach:
                    return int(ids[distances.argmin()])
        return None
