"""A place in the window: a picture or a table, with its heading and its own controls."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any, TypeVar

from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import swap_into_main, toggle_side, with_view
from kernel_explorer.session.controls.declarations import Declaration, Group, OneOf, Stretch, Tabs, in_row
from kernel_explorer.session.controls.parameters import number_slider
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.session.examples import show_example
from kernel_explorer.session.panes.picture import Picture
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.base import View
from kernel_explorer.views.common.features import has_feature_table
from kernel_explorer.views.controls import Button, Caption, Clock, Control, ControlRow, Switch
from kernel_explorer.views.pages.opening import Shown, open_example, open_form, shown_by
from kernel_explorer.views.pages.page import Form, TabPage
from kernel_explorer.views.pages.sections import all_pages, sections
from kernel_explorer.views.registry import listings

D = TypeVar("D", bound=Control | Caption | Clock | ControlRow)
_MOST_HEADING_LETTERS = 29  # in the title and the tabs of an inspector


class Pane:
    def __init__(self, document: Document, place: str) -> None:
        self._document, self.place = document, place
        self.picture = Picture(document, place)
        self.changed = Signal[()]()  # what it shows, and so its heading and its controls
        self.controls_changed = Signal[()]()  # only those
        self.export_requested = Signal[str]()  # with the place
        self.bare = False  # on a slide it has no heading, and stays on its page
        self._only: frozenset[str] | None = None  # the controls that a lesson's step offers, if not all of them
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

    @property
    def offers_options(self) -> bool:
        return self._only != frozenset()

    def show_only(self, names: frozenset[str] | None) -> None:
        """A setting is named as in `curve.bumps`, and any other control by its own name. None shows them all."""
        if names != self._only:
            self._only = names
            self._update()

    def heading(self) -> Group:
        """The tabs are at the right, where they stay put when a page takes the main place or leaves it."""
        name, place, scene = self.name, self.place, self._document.scene
        shown, closable = shown_by(name, scene), place != MAIN or name != scene.natural_view
        if not name or self.bare or not (shown or closable):
            return Group([])
        tabs = self._tabs(shown) if shown else {}
        labels = {page.name: page.tab for page in tabs}
        title = listings()[shown.section if shown else name].title
        has_room = place == MAIN or len(title) + sum(map(len, labels.values())) <= _MOST_HEADING_LETTERS
        is_titled = self._only is None and (has_room or len(tabs) < 2)  # a lesson's step names its own pictures

        def turn_to(wanted: str) -> None:
            self._open(next(form for page, form in tabs.items() if page.name == wanted))

        parts: list[Declaration] = [Caption(title.upper(), "heading", shown=is_titled), Stretch()]
        if shown and len(tabs) > 1:
            parts.append(Tabs(f"{place}-tabs", "Pages", "Choose a page.", turn_to, labels, shown.page.name))
        if closable:
            parts.append(in_row(*self._corner_buttons(), spacing=0, indent=6))
        return Group(parts, across=True, spacing=0, margins=(14 if has_room else 4, 2, 4, 0))

    def controls(self) -> list[Declaration]:
        """The page's forms, then the controls of the view's settings, then the others that it declares."""
        document, view = self._document, self.picture.view
        if view is None:
            return []
        frame = None if document.concealed else document.frames.get(self.place)
        others = [self._announcing(each) for each in view.controls(document, view.figure_of(frame)) if each.shown]
        if self._only:
            return [*self._settings(view), *(each for each in others if _names_in(each) & self._only)]
        return [*self._forms(), *self._settings(view), *others]

    def example_offer(self) -> Group:
        """The button that goes below the reason why the page has nothing to show."""
        shown = shown_by(self.name, self._document.scene) if self._is_empty() else None
        if shown is None or self._document.in_lesson:
            return Group([])

        def show() -> None:
            show_example(self._document, open_example(shown.page))

        tip = "Load points that suit this page. Undo brings yours back."
        return Group([Button(f"{self.place}-example", "Show me an example", tip, show, primary=True)])

    def _is_empty(self) -> bool:
        document = self._document
        if self.name == "features":
            return document.fitted is not None and not has_feature_table(document.fitted)
        frame = document.frames.get(self.place)
        return frame is not None and frame.figure is None

    def _tabs(self, shown: Shown) -> dict[TabPage, Form]:
        """The pages of the section, each with the form that it opens in. A lesson offers those of the view alone."""
        scene, found = self._document.scene, {}
        if self._only is not None:
            return {}
        for page in all_pages().values() if self._document.in_lesson else sections()[shown.section]:
            if forms := self._offered_forms(page, scene):
                found[page] = forms[0]
            if page.name == shown.page.name:
                found[page] = shown.form
        return found

    def _offered_forms(self, page: TabPage, scene: Scene) -> list[Form]:
        return [form for form in page.offered_forms(scene) if form.view == self.name or not self._document.in_lesson]

    def _forms(self) -> list[OneOf]:
        scene = self._document.scene
        if (shown := shown_by(self.name, scene)) is None:
            return []
        offered = self._offered_forms(shown.page, scene)
        forms = {form.value: form for form in shown.page.forms if form in offered or form is shown.form}
        labels, tip = {value: form.label for value, form in forms.items()}, "Choose how the page shows this."

        def pick(value: str) -> None:
            self._open(forms[value])

        return [OneOf(f"{self.place}-forms", "", tip, pick, labels, shown.form.value)] if len(forms) > 1 else []

    def _open(self, form: Form) -> None:
        """In a lesson the pictures stay where the step has put them."""
        document = self._document
        document.change_view(form.select if document.in_lesson else lambda scene: open_form(scene, form))

    def _corner_buttons(self) -> list[Button]:
        name, place, scene = self.name, self.place, self._document.scene
        export, button = partial(self.export_requested.emit, place), partial(Button, icon_only=True)
        if place == MAIN:
            tip = f"Show this beside the {'canvas' if scene.data.dimension in (1, 2) else 'main picture'} (Ctrl+M)."
            move = button("main-shrink", "Shrink", tip, partial(self._to_main, scene.natural_view), "beside")
        else:
            tip = "Give this the main place (Ctrl+M)."
            move = button("side-enlarge", "Enlarge", tip, partial(self._to_main, name), "expand")
        return [
            button(f"{place}-export", "Export", "Save this as a file.", export, "export", shown=name != "features"),
            move,
            button(f"{place}-close", "Close", "Close this view.", self._close, "close"),
        ]

    def _settings(self, view: View) -> list[Declaration]:
        document, cls = self._document, view.settings
        if cls is None:
            return []

        def change(name: str, value: Any, dragging: bool = False) -> None:
            document.adjust(cls, **{name: value})

        settings, parameters = document.scene.view.get(cls), {each.name: each for each in cls.parameters()}
        shown_page = shown_by(self.name, document.scene)
        chosen_by_page = shown_page.form.setting if shown_page else ""
        controls: list[Declaration] = []
        for field in fields(cls):
            parameter, labels = parameters.get(field.name), field.metadata.get("labels")
            if not (parameter or labels) or field.name == chosen_by_page:
                continue
            if self._only and f"{cls.key}.{field.name}" not in self._only:
                continue
            name, value, action = f"{cls.key}-{field.name}", getattr(settings, field.name), partial(change, field.name)
            shown = view.shows_setting(field.name, document.scene)
            if labels:
                controls.append(
                    OneOf(f"setting-{name}", "", field.metadata["help"], action, labels, value, shown=shown)
                )
            elif parameter and parameter.slider:
                ranged = replace(parameter, slider=view.slider_range(field.name, document.scene) or parameter.slider)
                controls.append(number_slider(document, name, ranged, value, action, shown))
            elif parameter:
                controls.append(Switch(f"setting-{name}", parameter.symbol, parameter.help, action, value, shown=shown))
        return controls

    def _announcing(self, control: D) -> D:
        """A view's action may refuse its input, or change only the view's own state, which no edit would announce."""
        if isinstance(control, ControlRow):
            return replace(control, parts=[self._announcing(part) for part in control.parts])
        if isinstance(control, Control | Clock):
            return replace(control, action=partial(self._act, control.action))
        return control

    def _act(self, action: Callable[..., object], *value: object) -> None:
        with refusals(self._document):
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
        elif self.name:
            self.controls_changed.emit()

    def _what_it_shows(self) -> object:
        """All that the heading depends on."""
        scene = self._document.scene
        shown = shown_by(self.name, scene)
        tabs = [(page.name, form.value) for page, form in self._tabs(shown).items()] if shown else []
        return self.name, scene.natural_view, self._document.concealed, shown and shown.page.name, tabs

    def _frame_arrived(self, place: str) -> None:
        if place == self.place:
            self.controls_changed.emit()

    def _to_main(self, name: str) -> None:
        self._document.change_view(lambda scene: swap_into_main(scene, name))

    def _close(self) -> None:
        self._document.change_view(
            lambda scene: toggle_side(scene, self.name) if self.place == MAIN else with_view(scene, side="")
        )


def _names_in(control: Control | ControlRow) -> set[str]:
    parts = control.parts if isinstance(control, ControlRow) else [control]
    return {part.name for part in parts if not isinstance(part, Caption | Clock)}
