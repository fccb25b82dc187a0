"""Declared controls as elements."""

from collections.abc import Callable
from functools import partial
from typing import Any

from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.painter import Font
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.errors import InputError
from kernel_explorer.session.controls.declarations import (
    ClassButton,
    Declaration,
    FormulaInput,
    Group,
    MenuButton,
    NumberSlider,
    OneOf,
    Remark,
    ShownFormula,
    Stretch,
    Tabs,
    Tiles,
)
from kernel_explorer.session.document import Document
from kernel_explorer.session.event_loop import Timer
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.controls import (
    HEADING,
    Button,
    Caption,
    Clock,
    Control,
    ControlRow,
    Dropdown,
    Scrubber,
    Switch,
    TextBox,
)
from kernel_explorer.web.display import Display, Region
from kernel_explorer.web.elements import (
    NOTHING,
    Element,
    Listeners,
    block,
    button,
    classes_of,
    element,
    icon,
    span,
    truth,
)
from kernel_explorer.web.parts.gallery import GalleryTiles
from kernel_explorer.web.text import rich_pieces

_FORMULA_FONT = Font(14, typesets=True)


class ControlElements:
    """For the controls of one region. It remembers what a widget would: a handle's place, or a mistaken formula."""

    region: Region

    def __init__(
        self, document: Document, display: Display, menu_button: Callable[[MenuButton], Element] | None = None
    ) -> None:
        self._document, self._display = document, display
        self._gallery = GalleryTiles(display, lambda: self.region.outdate())
        self._handles: dict[str, int] = {}
        self._mistakes: dict[tuple[str, str], tuple[str, str]] = {}  # by name and value: the text, and what is wrong
        self._clocks: list[Clock] = []  # those that run
        self._timer = Timer(document.loop, 0, self._tick)
        self._makers: dict[type, Callable[[Any], Element] | None] = {
            Button: self._button,
            Caption: lambda control: span(classes_of("caption", control.role), control.text),
            ClassButton: self._class_button,
            Clock: self._clock,
            ControlRow: lambda control: self._group(Group(control.parts, across=True, spacing=control.spacing)),
            Dropdown: self._dropdown,
            FormulaInput: self._formula_input,
            Group: self._group,
            MenuButton: menu_button,
            NumberSlider: self._number_slider,
            OneOf: self._one_of,
            Remark: lambda control: span("remark", control.text),
            Scrubber: self._scrubber,
            ShownFormula: _shown_formula,
            Stretch: lambda control: block("stretch"),
            Switch: self._switch,
            Tabs: self._one_of,
            TextBox: self._text_box,
            Tiles: self._gallery.element,
        }

    def fill(self, name: str, build: Callable[[], Element], *signals: Signal[*tuple[Any, ...]]) -> Region:
        """Make the region in which `build` places these controls."""

        def with_clocks() -> Element:
            self._clocks = []
            return build()

        self.region = self._display.region(name, with_clocks, *signals)
        return self.region

    def element(self, control: Declaration) -> Element:
        make = self._makers[type(control)]
        return make(control) if make and getattr(control, "shown", True) else NOTHING

    def _acting(self, action: Callable[..., object], *value: object) -> None:
        """An action may be refused, so the control is shown again afterwards."""
        self.region.outdate()
        action(*value)

    def _group(self, group: Group) -> Element:
        parts = [self.element(part) for part in group.parts]
        shown = (
            made is not NOTHING and not isinstance(part, Stretch) for part, made in zip(group.parts, parts, strict=True)
        )
        if not any(shown):
            return NOTHING
        left, top, right, bottom = group.margins
        style = f"gap:{group.spacing}px;padding:{top}px {right}px {bottom}px {left}px"
        if group.stretch:
            style += f";flex-grow:{group.stretch}"
        return block("row" if group.across else "column", *parts, style=style)

    def _button(self, control: Button) -> Element:
        looks = "tool" if control.icon else "primary" if control.primary else None
        return button(
            control.name,
            classes_of(looks, control.role) or "plain",
            partial(self._acting, control.action),
            icon(control.icon) if control.icon else None,
            None if control.icon_only else span("words", control.text),
            aria_pressed=truth(control.on),
            **_described(control),
        )

    def _class_button(self, control: ClassButton) -> Element:
        marker = self._display.small_picture(
            f"class-{control.index}", Rect(-9, -9.5, 18, 18), None, lambda ink: draw_marker(ink, 0, 0, 6, control.index)
        )
        action = partial(self._acting, control.action)
        return button(control.name, "tool class", action, marker, aria_pressed=truth(control.on), **_described(control))

    def _switch(self, control: Switch) -> Element:
        on = {"change": partial(self._acting, control.action)}
        box = element("input", id=control.name, type="checkbox", checked=bool(control.on), on=on, **_described(control))
        return element("label", "switch", box, control.text, title=control.tip)

    def _dropdown(self, control: Dropdown) -> Element:
        def pick(place: str) -> None:
            if place in places:
                self._acting(control.action, places[place])

        places = {text: value for text, value in control.entries if value is not HEADING}
        current = next((text for text, value in places.items() if value == control.current), "")
        options = [
            element("option", "", text, value=text, disabled=value is HEADING) for text, value in control.entries
        ]
        unchosen = element("option", "", control.placeholder, value="", disabled=True, hidden=True)
        looks = "" if control.characters else "whole"
        return element(
            "select",
            looks,
            *([] if current else [unchosen]),
            *options,
            id=control.name,
            value=current,
            style=f"--characters:{control.characters}",
            on={"change": pick},
            **_described(control),
        )

    def _one_of(self, control: OneOf) -> Element:
        def pick(value: str) -> None:
            if value in control.labels:  # the choices may have changed since they were drawn
                self._acting(control.action, value)

        choices = [
            element("button", "", label, data_value=value, aria_pressed=truth(value == control.current))
            for value, label in control.labels.items()
        ]
        looks = "tabs" if isinstance(control, Tabs) else "segments"
        return block(looks, *choices, id=control.name, role="group", title=control.tip, on={"pick": pick})

    def _text_box(self, control: TextBox) -> Element:
        looks = classes_of("grows" if control.placeholder else None, "right" if control.right_aligned else None)
        return element(
            "input",
            looks,
            id=control.name,
            value=control.value,
            placeholder=control.placeholder or None,
            style=f"width:{control.width}px",
            on={"change": partial(self._acting, control.action)},
            **_described(control),
        )

    def _formula_input(self, control: FormulaInput) -> Element:
        key = control.name, control.value

        def entered(text: str) -> None:
            self._mistakes.clear()
            try:
                self._acting(control.action, text)
            except InputError as error:
                self._mistakes[key] = text, str(error)

        text, mistake = self._mistakes.get(key, (control.value, ""))
        box = element("input", id=control.name, value=text, on={"change": entered}, **_described(control))
        return block("column formula-input", box, span("error", mistake, role="alert") if mistake else None)

    def _number_slider(self, control: NumberSlider) -> Element:
        name, scale = control.name, control.scale

        def slid(position: int) -> None:
            self._handles[name] = position
            self._acting(control.action, scale.value_at(position))

        slider = _range(
            f"slider-{name}",
            (scale.first, scale.position_of(control.value, self._handles.get(name, scale.first)), scale.last),
            {"input": slid, "hold": self._hold},
            aria_valuetext=f"{control.text} = {scale.full_text(control.value)}",
            data_arrow_step=scale.arrow_step,
            **_described(control),
        )
        box = element(
            "input",
            "right",
            id=f"value-{name}",
            value=scale.box_text(control.value),
            aria_label=f"{control.text} value",
            on={"change": partial(self._acting, control.typed)},
        )
        symbol = _rich(f"<i>{control.text[:1]}</i>{control.text[1:]}") if control.word else [control.text]
        return block(
            "number-slider",
            span("symbol" if control.word else "", *symbol, style=f"min-width:{control.caption_width}px"),
            block("column", span("word", control.word) if control.word else None, slider),
            box,
            id=f"setting-{name}",
        )

    def _scrubber(self, control: Scrubber) -> Element:
        on: Listeners = {"input": partial(self._acting, control.action), "hold": self._hold}
        return _range(control.name, (0, control.position, control.last), on, **_described(control))

    def _hold(self, _: object) -> None:
        self._document.end_undo_group()
        self._document.set_gesturing(True)

    def _clock(self, clock: Clock) -> Element:
        if clock.running:
            self._clocks.append(clock)
            if not self._timer.active:
                self._timer.start(clock.milliseconds / 1000)
        return NOTHING

    def _tick(self) -> None:
        """The next building of the region starts the timer again, if the clock still runs."""
        for clock in self._clocks:
            self._acting(clock.action)


def _described(control: Control) -> dict[str, Any]:
    return {"title": control.tip or None, "aria_label": control.text or None, "disabled": not control.enabled}


def _range(name: str, places: tuple[int, int, int], on: Listeners, **attributes: Any) -> Element:
    """`places` are the first, the handle's and the last."""
    first, handle, last = places
    handle = min(last, max(first, handle))
    return element("input", id=name, type="range", min=first, max=last, value=str(handle), on=on, **attributes)


def _shown_formula(control: ShownFormula) -> Element:
    """Its height does not follow its numbers, so that the slider below stays under the pointer."""
    return block("shown-formula", span("", *_rich(control.html)), style=f"--lines:{control.line_count}")


def _rich(markup: str) -> list[Element]:
    tags = {1: "sup", 0: "span", -1: "sub"}
    pieces = rich_pieces(markup, _FORMULA_FONT)
    return [
        element(
            tags[piece.level],
            classes_of("mathematics" if piece.face == "mathematics" else None, "bold" if piece.bold else None),
            piece.text,
        )
        for piece in pieces
    ]
