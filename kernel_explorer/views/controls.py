"""Declared controls, such as a view asks for below its picture. A front end turns them into widgets."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field


@dataclass(frozen=True)
class Control:
    name: str  # the widget's object name
    text: str  # its caption, or what a screen reader calls it
    tip: str
    action: Callable[..., object] = field(compare=False)  # called with the new value, if the control has one
    _: KW_ONLY
    shown: bool = True
    enabled: bool = True


@dataclass(frozen=True)
class Button(Control):
    icon: str = ""
    icon_only: bool = False
    primary: bool = False
    _: KW_ONLY
    role: str = ""  # "link" for bare words; "rail" for words below the icon; "prominent" for one that stands out
    on: bool | None = None  # whether it is down, if it is one that stays down
    click_takes_focus: bool = True  # one with an icon never does


@dataclass(frozen=True)
class Switch(Control):
    on: bool


HEADING = object()  # the value of a drop-down's entry that only names those below it


@dataclass(frozen=True)
class Dropdown(Control):
    entries: Sequence[tuple[str, object]]  # label, value
    current: object
    characters: int = 5  # that it has room for; 0 for as many as its entries need
    placeholder: str = ""


@dataclass(frozen=True)
class TextBox(Control):
    value: str
    width: int
    placeholder: str = ""  # a box with one is for sentences, and grows
    right_aligned: bool = False


@dataclass(frozen=True)
class Scrubber(Control):
    position: int
    last: int


@dataclass(frozen=True)
class Clock:
    """Unseen. While it runs, it calls `action` at intervals."""

    milliseconds: int
    action: Callable[[], object] = field(compare=False)
    running: bool


@dataclass(frozen=True)
class Caption:
    text: str
    role: str = ""
    shown: bool = True


@dataclass(frozen=True)
class ControlRow:
    """Controls that stay on one line."""

    parts: Sequence[Control | Caption | Clock]
    shown: bool = True
    spacing: int = 6


ControlList = list[Control | ControlRow]
