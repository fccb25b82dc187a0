"""What a view is given, and what it may do."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Generic, NamedTuple, cast

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import Marks, draw_halos, draw_points, marker_radius
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.point_labels import draw_point_labels
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.drawing.words import draw_empty_state
from kernel_explorer.engine.frame import F, FigureSource, Frame, Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import describe_point, item_label, without_advice
from kernel_explorer.parameters import Range
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings
from kernel_explorer.views.controls import ControlList
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer
from kernel_explorer.views.guess import Guess

CONCEALED = "This appears once you have answered."


@dataclass(frozen=True)
class Listing:
    """How the window offers a view. With a button it heads a section of the rail, and is in the View menu.

    A page has only a title and a button.
    """

    title: str
    tip: str = ""
    shortcut: str = ""
    button: str = ""
    icon: str = "layers"  # a file of resources/icons


@dataclass(frozen=True, eq=False)
class PaintContext:
    """One painting. `scene` is the present one; the frame, with its own scene, may be an edit behind."""

    ink: Ink
    rect: Rect
    scene: Scene
    frame: Frame | None
    hover: frozenset[int] = frozenset()
    selection: frozenset[int] = frozenset()
    stale: bool = False  # the frame has been behind for long enough to mislead
    advises: bool = True  # whether a notice may say which control to change
    concealed: bool = False  # a question hides the model, so there is no frame
    guess: Guess | None = None
    spotlight: str = ""  # what the words under the pointer name

    @property
    def theme(self) -> Theme:
        return self.ink.theme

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


class View(FigureSource[F]):
    """A view keeps nothing but where it last drew things, so as to know what the cursor is on."""

    listing: ClassVar[Listing]
    settings: ClassVar[type[Settings] | None] = None  # its declared fields get controls below the picture
    has_axes: ClassVar[bool] = True  # one pair, whose titles an export may replace. Else it writes them in the margin
    narrow_shape: ClassVar[float] = 0.75  # its height, for a width of 1, in a figure as narrow as a column of text
    shows_fit: ClassVar[bool] = True  # else a point's tooltip says nothing of the model
    follows_scene = False  # repaint at every edit, even as an inspector
    moving = False  # true while an animation wants another painting

    def __init__(self) -> None:
        self._drawn: list[tuple[Array, Array, Array | float, Rect]] = []
        self.point_rows: list[tuple[Rect, int]] = []  # rows of a table that stand for points, with their ids
        self.label_places: list[Rect] = []  # of the points' labels in an export

    def area(self, rect: Rect, theme: Theme) -> Rect:
        """The part of the picture whose size the figure is computed for."""
        return rect

    @staticmethod
    def legend_of(fitted: SceneFit) -> Scene | None:
        """The points whose classes its legend names, if it has one."""
        return None

    @staticmethod
    def framing_options(scene: Scene) -> tuple[str, ...]:
        """The fields of an export's `Framing` that it obeys."""
        return ()

    @staticmethod
    def status(fitted: SceneFit, figure: F) -> str:
        """Its own words for the status line. Empty for a view of the fit itself, which the usual line describes."""
        return ""

    def figure_of(self, frame: Frame | None) -> F | None:
        """None for another view's frame, which stays in its place until the switch of views is complete."""
        return cast("F | None", frame.figure if frame and frame.request.source is type(self) else None)

    def draw(self, context: PaintContext, figure: F) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        """Where things were drawn. Each painting begins with this."""
        self._drawn, self.point_rows = [], []

    def paint(self, context: PaintContext) -> None:
        self.forget()
        frame = context.frame
        if (figure := self.figure_of(frame)) is None:
            waiting = CONCEALED if context.concealed else "Working…"
            draw_empty_state(context.ink, context.rect, context.worded(frame.message) if frame else waiting)
        else:
            with context.ink.clipped(context.rect, 0.35 if context.stale else 1):
                self.draw(context, figure)

    def subject(self, context: PaintContext, figure: F | None) -> list[str]:
        """Phrases for a screen reader. Headings and verdicts that were drawn need not be repeated here."""
        return []

    def description(self, context: PaintContext) -> str:
        """One sentence on what has just been painted."""
        phrases = [*self.subject(context, self.figure_of(context.frame)), *context.ink.captions]
        joined = "; ".join(re.sub(r"[.?] (?=[A-Z])", "; ", each).rstrip(".?") for each in phrases if each)
        return f"{self.listing.title}: {joined}."

    def shows_setting(self, name: str, scene: Scene) -> bool:
        """Whether this setting's control applies just now."""
        return True

    @staticmethod
    def slider_range(name: str, scene: Scene) -> Range | None:
        """In place of the declared one, for a setting whose slider depends on the scene."""
        return None

    @staticmethod
    def stands_for(scene: Scene, with_options: bool) -> set[str]:
        """The controls, as a lesson names them, whose values a user can also set through this view."""
        return set()

    def controls(self, editor: Editor, figure: F | None) -> ControlList:
        """Those beyond the settings' own. It is asked after every change."""
        return []

    def selected(self, ids: list[int], editor: Editor) -> None:
        """Points have been selected, in any picture or table."""

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        """By default a click selects the point under it, and Shift adds to the selection."""
        point = self.point_at(pointer.at)
        picked = frozenset() if point is None else frozenset({point})
        editor.set_interaction(selection=editor.selection ^ picked if pointer.shift else picked)
        return None

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        point, fitted = self.point_at(pointer.at), editor.fitted
        if point is None:
            return Hover()
        rows = fitted.scene.rows((point,)) if fitted else np.zeros(0)
        lines = describe_point(fitted, int(rows[0]), self.shows_fit) if fitted and len(rows) else []
        return Hover(lines, frozenset({point}))

    def has_pad_at(self, pixel: Array) -> bool:
        """Whether this is a place for drawing, which a presenter's pen leaves to the view."""
        return False

    def plot_at(self, pixel: Array, scene: Scene) -> Plot | None:
        """The picture of the data's plane there, which a wheel, a pinch or two fingers can then move."""
        return None

    def key_pressed(self, name: str, editor: Editor) -> bool:
        """Handle Left, Right, Up, Down, Return or Escape, perhaps with 'Shift+' in front. False if it means nothing."""
        return False

    def pointer_words(self, editor: Editor) -> str:
        """What a screen reader says after a key has been handled."""
        return ""

    def blur(self) -> None:
        """The keyboard's focus has left."""

    def draw_points(self, context: PaintContext, within: Rect, pixels: Array, ids: Array, looks: Marks) -> float:
        """Markers that share hover and selection with every other view. Returns their radius."""
        radius = marker_radius(len(ids), within, context.theme)
        for chosen, strong in ((context.selection, False), (context.hover, True)):
            if chosen:
                draw_halos(context.ink, pixels[np.isin(ids, list(chosen))], radius, strong)
        draw_points(context.ink, pixels, looks, radius, within)
        radii = radius if looks.sizes is None else radius * 2 ** (looks.sizes / 4)
        self._drawn.append((pixels, ids, (radii + 3) * context.theme.scale, within))
        if context.theme.framing.point_labels:
            data, reach = context.scene.data, (np.max(radii, initial=0) + 4) * context.theme.scale
            label = partial(_point_label, data, np.searchsorted(data.ids, ids))
            self.label_places = draw_point_labels(context.ink, within, pixels, reach, label)
        return radius

    def point_at(self, pixel: Array) -> int | None:
        """The id of the point drawn under this pixel."""
        for row, point in self.point_rows:
            if row.contains(*pixel.tolist()):
                return point
        for pixels, ids, reach, within in self._drawn:
            if len(ids) and within.contains(float(pixel[0]), float(pixel[1])):
                distances = np.nan_to_num(np.hypot(*(pixels - pixel).T), nan=np.inf)
                if (near := distances <= reach).any():
                    return int(ids[near][distances[near].argmin()])
        return None


def _point_label(data: Dataset, rows: Array, i: int) -> str:
    label = item_label(data, int(rows[i]))
    return str(rows[i]) if label == f"point {rows[i]}" else label


class KeyRow(NamedTuple):
    """A row of the card that says what the overlays have drawn."""

    text: str
    sample: Callable[[float, float], None]  # draws it, 20 pixels wide, around this place


class Overlay(Generic[F]):
    """An extra on the plane or the curve. It is offered the pointer before the tools are."""

    refines: ClassVar[bool] = False  # whether it is computed again, with `live` off, once the edits pause

    @staticmethod
    def compute(request: Request, box: Box) -> F | None:
        """None, at no cost, while it is switched off. It is then not drawn."""
        raise NotImplementedError

    def under(self, context: PaintContext, plot: Plot, figure: F) -> None:
        """Paint below the points."""

    def over(self, context: PaintContext, plot: Plot, figure: F) -> None:
        """Paint above the points."""

    def key(self, context: PaintContext, figure: F) -> list[KeyRow]:
        return []

    def press(self, pointer: Pointer, plot: Plot, editor: Editor) -> Drag | None:
        """Return a Drag to claim the press. Asked even while there is no figure."""
        return None

    def hover(self, pointer: Pointer, plot: Plot, editor: Editor) -> Hover | None:
        return None

    def controls(self, editor: Editor) -> ControlList:
        return []

    def owns_pointer(self, editor: Editor) -> bool:
        """While this is true, no other overlay and no tool is offered the pointer."""
        return False

    def withholds_model(self, state: PaintContext | Editor) -> bool:
        """While this is true, neither a tooltip nor a screen reader may tell of the model."""
        return False

    # These are called at every painting, even while the overlay or the canvas has no figure.

    def begin_painting(self, context: PaintContext, has_figure: bool) -> float:
        """The share of the picture, from the left, that may show the model. Under 1, another painting follows."""
        return 1.0

    def background(self, context: PaintContext, plot: Plot, level_lines: tuple[Lines, Lines] | None) -> None:
        """Paint below every figure's `under`. The lines are the boundary and the margins, if the model is shown."""

    def captions(self, context: PaintContext, plot: Plot) -> None:
        """Paint last of all, and outside the plot if need be."""

    def reserved(self, context: PaintContext, plot: Plot) -> list[Rect]:
        """The places that the points' labels must leave free."""
        return []
