"""The toolbar's controls: the tools, the classes, and undo."""

from dataclasses import replace
from functools import partial

import numpy as np

from kernel_explorer.errors import MAX_CLASSES
from kernel_explorer.formatting import number
from kernel_explorer.parameters import parse_number
from kernel_explorer.scene.edits import set_weight
from kernel_explorer.session.commands import Commands
from kernel_explorer.session.controls.declarations import (
    ClassButton,
    ControlPanel,
    Declaration,
    Group,
    MenuButton,
    Stretch,
    in_row,
)
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.session.teaching.stage import Stage
from kernel_explorer.views.canvas.tools import TOOLS, pick_class, pick_tool, pick_value
from kernel_explorer.views.controls import Button, Caption, Dropdown, TextBox

_MOST_CLASSES_WITH_WORDS = 4  # more buttons for classes leave the others room for their icons only


class Toolbar(ControlPanel):
    """It holds only what can be used just now."""

    def __init__(self, document: Document, commands: Commands, stage: Stage) -> None:
        super().__init__()
        self._document, self._commands, self._stage = document, commands, stage
        self._declared_for = self._state()
        for signal in (document.changed, document.interaction_changed, stage.arranged):
            signal.connect(self._update)

    def controls(self) -> Group:
        document, scene, data = self._document, self._document.scene, self._document.scene.data
        has_canvas = not {scene.main_view, scene.view.side}.isdisjoint(("plane", "curve"))
        has_plane = has_canvas or (scene.main_view == "compare" and data.dimension in (1, 2))
        editable, crowded = not self._locked(), len(data.classes) > _MOST_CLASSES_WITH_WORDS
        tools = [
            Button(
                f"tool-{name}",
                title,
                f"{tip} ({key})",
                partial(pick_tool, document, name),
                icon=name,
                on=name == document.tool,
                shown=has_canvas if name == "probe" else has_plane and (editable or name == "select"),
            )
            for name, (title, key, tip) in TOOLS.items()
        ]
        of_points = [self._classes(), self._value(), self._weight()]
        layers_tip = "Switch the picture's layers on and off."
        parts: list[Declaration] = [
            *tools,
            in_row(*of_points, spacing=2, shown=editable and (has_plane or bool(document.selection))),
            Stretch(),
            self._button("undo", "Undo", icon_only=True),
            self._button("redo", "Redo", icon_only=True),
            self._button("pin", "Pin", crowded, shown=has_canvas and not document.in_lesson),
            self._button("fit", "Show all", crowded, shown=has_plane),
            MenuButton("layers", "Layers", layers_tip, "layers", crowded),
            in_row(self._prominent_button("find"), self._prominent_button("learn"), indent=10),
        ]
        return Group(parts, across=True, spacing=2, margins=(10, 3, 10, 5))

    def _locked(self) -> bool:
        step = self._stage.step
        return step is not None and step.locked and not self._stage.all_controls

    def _state(self) -> object:
        """All that the controls depend on. A drag changes none of it."""
        document, scene, data = self._document, self._document.scene, self._document.scene.data
        return (
            (data.classes, data.labelled, data.dimension, scene.main_view, scene.view.side),
            (document.tool, document.current_class, document.current_value, self._weight_text()),
            _shared_class(document) if len(data.classes) > MAX_CLASSES else None,
            (document.history.can_undo, document.history.can_redo, bool(document.selection)),
            (document.in_lesson, self._locked(), scene.pinned is None),
        )

    def _update(self) -> None:
        if (state := self._state()) != self._declared_for:
            self._declared_for = state
            self.changed.emit()

    def _button(self, name: str, text: str, icon_only: bool = False, shown: bool = True) -> Button:
        """For the command with this name."""
        command = self._commands[name]
        return Button(
            f"button-{name}",
            text,
            f"{command.tip} ({command.keys.split()[0]})" if command.keys else command.tip,
            command.run,
            icon=name,
            icon_only=icon_only,
            on=command.ticked() if command.ticked else None,
            shown=shown,
            enabled=command.enabled(),
        )

    def _prominent_button(self, name: str) -> Button:
        return replace(self._button(name, name.capitalize()), role="prominent")

    def _classes(self) -> Group:
        document, data = self._document, self._document.scene.data
        shown = data.labelled and bool(data.classes)
        if len(data.classes) > MAX_CLASSES:
            entries, tip = [(data.classes[i], i) for i in data.class_order], "Give the selection this class."
            current = _shared_class(document)
            menu = Dropdown("class", "Class", tip, partial(pick_class, document), entries, current, characters=10)
            return in_row(Caption("Class", "note"), menu, indent=16, shown=shown)
        buttons = []
        for index, name in enumerate(data.classes):
            key = f" ({index + 1})" if index < 9 else ""
            tip = f"Add points of class {name}, or give it to the selection{key}."
            pick, on = partial(pick_class, document, index), index == document.current_class
            buttons.append(ClassButton(f"class-{index + 1}", f"Class {name}", tip, pick, index, on))
        add, has_room = partial(pick_class, document, len(data.classes)), len(data.classes) < MAX_CLASSES
        new = Button("new-class", "New class", "Add a class.", add, icon="plus", icon_only=True, shown=has_room)
        return in_row(Caption("Class", "note"), *buttons, new, spacing=1, indent=16, shown=shown)

    def _value(self) -> Group:
        document, data = self._document, self._document.scene.data

        def typed(text: str) -> None:
            with refusals(document):
                pick_value(document, parse_number(text))

        tip = "The target value of new points, and of selected ones."
        box = TextBox("value-target", "Value", tip, typed, number(document.current_value, 6), width=70)
        return in_row(Caption("Value", "note"), box, indent=16, shown=not data.classes and data.dimension != 1)

    def _weight(self) -> Group:
        document, text = self._document, self._weight_text()

        def typed(text: str) -> None:
            document.apply(lambda scene: set_weight(scene, document.selection, parse_number(text)))

        tip = "How many times each selected point counts. 0 leaves it out."
        box = TextBox("value-weight", "Weight", tip, typed, text or "", width=56)
        return in_row(Caption("Weight", "note"), box, indent=12, shown=text is not None)

    def _weight_text(self) -> str | None:
        """That of the selected points: empty where they differ, and None where weights do not apply."""
        scene, selection = self._document.scene, self._document.selection
        if not (selection and (scene.model.takes_weights or scene.data.weights is not None)):
            return None
        weights = np.unique(scene.data.all_weights[scene.rows(selection)])
        return number(weights[0], 6) if len(weights) == 1 else ""


def _shared_class(document: Document) -> int | None:
    """That of the selected points, if they are all of one."""
    classes = np.unique(document.scene.data.targets[document.scene.rows(document.selection)])
    return int(classes[0]) if len(classes) == 1 else None
