"""A place in the window: a picture or a table, with its heading and its own controls."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any, TypeVar

from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.scene.view_edits import show_main, toggle_side, with_view
from kernel_explorer.session.controls.declarations import Declaration, Group, OneOf, Stretch
from kernel_explorer.session.controls.parameters import number_slider
from kernel_explorer.session.document import Document
from kernel_explorer.session.panes.picture import Picture
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.base import View
from kernel_explorer.views.controls import Button, Caption, Clock, Control, ControlRow, Switch
from kernel_explorer.views.registry import listings

D = TypeVar("D", bound=Control | Caption | Clock | ControlRow)


class Pane:
    def __init__(self, document: Document, place: str) -> None:
        self._document, self.place = document, place
        self.picture = Picture(document, place)
        self.changed = Signal[()]()  # what it shows, and so its heading and its controls
        self.controls_changed = Signal[()]()  # only those
        self.export_requested = Signal[str]()  # with the place
        self.bare = False  # on a slide it has no heading, and stays on its page
        self._view, self._selection, self._shows = self.picture.view, document.selection, self._what_it_shows()
        document.changed.connect(self._update)
        document.interaction_changed.connect(self._update)
        document.fit_arrived.connect(self._update)
        document.frame_arrived.connect(self._frame_arrived)

    @property
    def name(self) -> str:
        """Of the view or the table. Empty while the pane is closed."""
        return self._document.view_at(self.place)

    def set_bare(self, bare: bool) -> None:
        self.bare = bare
        self.changed.emit()

    def heading(self) -> Group:
        name, place = self.name, self.place
        if not name or self.bare or (place == MAIN and name == self._document.scene.natural_view):
            return Group([])
        export, enlarge_tip = partial(self.export_requested.emit, place), "Give this the main place (Ctrl+M)."
        parts: list[Declaration] = [
            Caption(listings()[name].title, "title"),
            Stretch(),
            Button(
                f"{place}-export", "Export", "Save this as a file.", export, "export", True, shown=name != "features"
            ),
            Button(f"{place}-enlarge", "Enlarge", enlarge_tip, self._take_main, "expand", True, shown=place != MAIN),
            Button(f"{place}-close", "Close", "Close this view.", self._close, "close", True),
        ]
        return Group(parts, across=True, spacing=0, margins=(14, 4, 6, 0))

    def controls(self) -> list[Declaration]:
        """Those of the view's settings, then the others that it declares."""
        document, view = self._document, self.picture.view
        if view is None:
            return []
        frame = None if document.concealed else document.frames.get(self.place)
        others = [self._announcing(each) for each in view.controls(document, view.figure_of(frame)) if each.shown]
        return [*self._settings(view), *others]

    def _settings(self, view: View) -> list[Declaration]:
        document, cls = self._document, view.settings
        if cls is None:
            return []

        def change(name: str, value: Any, dragging: bool = False) -> None:
            document.adjust(cls, **{name: value})

        settings, parameters = document.scene.view.get(cls), {each.name: each for each in cls.parameters()}
        controls: list[Declaration] = []
        for field in fields(cls):
            parameter, labels = parameters.get(field.name), field.metadata.get("labels")
            if not (parameter or labels):
                continue
            name, value, action = f"{cls.key}-{field.name}", getattr(settings, field.name), partial(change, field.name)
            shown = view.shows_setting(field.name, document.scene) and not (self.bare and field.name == "page")
            if labels:
                controls.append(
                    OneOf(f"setting-{name}", "", field.metadata["help"], action, labels, value, shown=shown)
                )
            elif parameter and parameter.slider:
                controls.append(number_slider(document, name, parameter, value, action, shown))
            elif parameter:
                controls.append(Switch(f"setting-{name}", parameter.symbol, parameter.help, action, value, shown=shown))
        return controls

    def _announcing(self, control: D) -> D:
        """A view's action may change only the view's own state, which no edit would announce."""
        if isinstance(control, ControlRow):
            return replace(control, parts=[self._announcing(part) for part in control.parts])
        if isinstance(control, Control | Clock):
            return replace(control, action=partial(self._act, control.action))
        return control

    def _act(self, action: Callable[..., object], *value: object) -> None:
        action(*value)
        self._document.interaction_changed.emit()

    def _update(self) -> None:
        """A view hears of points that are selected while it is open."""
        document, view = self._document, self.picture.view
        newly_selected = view is self._view and document.selection != self._selection
        self._view, self._selection = view, document.selection
        if view and newly_selected and document.selection:
            view.selected(sorted(document.selection), document)
        if (shows := self._what_it_shows()) != self._shows:
            self._shows = shows
            self.changed.emit()
        elif view:
            self.controls_changed.emit()

    def _what_it_shows(self) -> tuple[str, str, bool]:
        return self.name, self._document.scene.natural_view, self._document.concealed

    def _frame_arrived(self, place: str) -> None:
        if place == self.place:
            self.controls_changed.emit()

    def _take_main(self) -> None:
        self._document.change_view(lambda scene: show_main(scene, self.name))

    def _close(self) -> None:
        self._document.change_view(
            lambda scene: toggle_side(scene, self.name) if self.place == MAIN else with_view(scene, side="")
        )
