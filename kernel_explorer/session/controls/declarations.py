"""The kinds of control that a session declares, beyond those of the views.

A front end makes a widget for a declaration when it first sees its kind and name, and brings that widget up to date
with each later one. An action may be refused, so the widget shows the latest declaration again after calling it.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from kernel_explorer.session.controls.slider_scale import SliderScale
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.controls import Caption, Clock, Control, ControlRow


@dataclass(frozen=True)
class NumberSlider(Control):
    """A slider with a box for typed values. `action` is given the value of each position that the handle reaches."""

    scale: SliderScale
    value: float
    typed: Callable[[str], object] = field(compare=False)
    caption_width: int = 18
    word: str = ""  # what its symbol means


@dataclass(frozen=True)
class OneOf(Control):
    """A row of buttons of which one is down."""

    labels: Mapping[str, str]  # by value
    current: str


@dataclass(frozen=True)
class Tabs(OneOf):
    """The pages of a section, above the one that is open."""


@dataclass(frozen=True)
class FormulaInput(Control):
    """`action` raises InputError for a mistake, which is named below the box while the text stays to be mended."""

    value: str


@dataclass(frozen=True)
class ClassButton(Control):
    """It shows the marker of a class."""

    index: int
    on: bool


@dataclass(frozen=True)
class Tiles(Control):
    """Thumbnails of built-in data sets, and a last tile that opens more. `action` is given a set's name."""

    first: Sequence[str]
    more: Sequence[str]
    current: str


@dataclass(frozen=True)
class MenuButton:
    """It opens the menu of commands with this name."""

    name: str
    text: str
    tip: str
    icon: str
    icon_only: bool = False
    shown: bool = True


@dataclass(frozen=True)
class ShownFormula:
    html: str
    lines: int
    shown: bool = True

    @property
    def line_count(self) -> int:
        """`lines`, or more if it has many words. Its numbers do not count, so that it stays as it is during a drag."""
        return min(4, max(self.lines, 1 + len(re.sub(r"<[^>]*>|[^A-Za-z]", "", self.html)) // 26))


@dataclass(frozen=True)
class Remark:
    """One line of quiet text, which shortens itself to fit."""

    text: str
    shown: bool = True


@dataclass(frozen=True)
class Stretch:
    """It takes the room that is left over."""


@dataclass(frozen=True)
class Group:
    """Controls in a row or in a column. It is hidden while all of them are."""

    parts: "Sequence[Declaration]"
    _: KW_ONLY
    across: bool = False
    spacing: int = 6
    margins: tuple[int, int, int, int] = (0, 0, 0, 0)  # left, top, right, bottom
    stretch: int = 0  # its share of the room that is left over
    shown: bool = True


Declaration = Control | Caption | Clock | ControlRow | MenuButton | ShownFormula | Remark | Stretch | Group


def in_row(*parts: Declaration, spacing: int = 6, indent: int = 0, shown: bool = True) -> Group:
    return Group(parts, across=True, spacing=spacing, margins=(indent, 0, 0, 0), shown=shown)


class ControlPanel:
    """A part of a session that declares controls, and says when to ask for them again."""

    def __init__(self) -> None:
        self.changed = Signal[()]()

    def controls(self) -> Group:
        raise NotImplementedError
