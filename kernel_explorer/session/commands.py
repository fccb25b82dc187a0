"""The commands that edit a scene or change how it is looked at. A front end puts them in menus and binds their keys."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from kernel_explorer.drawing.theme import DARK, LIGHT
from kernel_explorer.scene import edits
from kernel_explorer.scene.view_edits import fit_view, show_layer, swap_into_main
from kernel_explorer.scene.view_state import LAYERS
from kernel_explorer.session.annotations import Annotations
from kernel_explorer.session.document import Document
from kernel_explorer.views.belief.figure import BeliefSettings
from kernel_explorer.views.canvas import tools
from kernel_explorer.views.pages.opening import on_show, open_page, toggle_section
from kernel_explorer.views.pages.page import TabPage
from kernel_explorer.views.pages.sections import all_pages
from kernel_explorer.views.registry import listings


def always() -> bool:
    return True


@dataclass(frozen=True)
class Command:
    name: str
    text: str  # with & before the letter that picks it in a menu
    keys: str  # as on Windows and Linux. It may list several, separated by spaces
    tip: str
    run: Callable[[], object]
    ticked: Callable[[], bool] | None = None
    enabled: Callable[[], bool] = always
    listed: Callable[[], bool] = always

    @property
    def title(self) -> str:
        return without_mnemonic(self.text)


def without_mnemonic(text: str) -> str:
    """In a menu's text, && stands for a real ampersand."""
    return "&".join(part.replace("&", "") for part in text.split("&&"))


Commands = dict[str, Command]  # by name


def edit_commands(document: Document, annotations: Annotations) -> list[Command]:
    def select_all() -> None:
        document.set_interaction(selection=frozenset(document.scene.data.ids.tolist()))

    def delete_selection() -> None:
        document.apply(lambda scene: edits.delete_points(scene, document.selection))

    def clear() -> None:
        document.apply(edits.clear)

    def can_undo() -> bool:
        return annotations.can_undo or document.history.can_undo

    def can_redo() -> bool:
        return annotations.can_redo or document.history.can_redo

    def undo() -> None:
        (annotations if annotations.can_undo else document).undo()

    def redo() -> None:
        (annotations if annotations.can_redo else document).redo()

    def pick_tool(name: str) -> None:
        annotations.pick("hand")
        tools.pick_tool(document, name)

    def is_tool(name: str) -> bool:
        return document.tool == name

    commands = [
        Command("undo", "&Undo", "Ctrl+Z", "Undo the last step.", undo, enabled=can_undo),
        Command("redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", "Redo the step that was undone.", redo, enabled=can_redo),
        Command("select-all", "Select &all", "Ctrl+A", "Select every point.", select_all),
        Command("delete", "&Delete selection", "Del Backspace", "Delete the selected points.", delete_selection),
        Command("clear", "C&lear", "Ctrl+Del", "Delete all the points. You can undo it.", clear),
    ]
    for name, (title, key, tip) in tools.TOOLS.items():
        pick = partial(pick_tool, name)
        commands.append(Command(f"tool-{name}", title, key, tip, pick, partial(is_tool, name)))
    for number in range(1, 10):
        pick = partial(tools.pick_class, document, number - 1)
        commands.append(Command(f"class-{number}", f"Class {number}", str(number), "", pick))
    return commands


def view_commands(document: Document) -> list[Command]:
    def zoom(factor: float) -> None:
        tools.zoom(document, factor, document.scene.view.limits.centre)

    def swap() -> None:
        name = document.scene.view.side or document.scene.natural_view
        document.change_view(lambda scene: swap_into_main(scene, name))

    def toggle_theme() -> None:
        old = document.theme
        document.restyle(replace(LIGHT if old.dark else DARK, scale=old.scale, smallest_type=old.smallest_type))
        document.host.preferences.set("theme", document.theme.name)

    def toggle_view(name: str) -> None:
        document.change_view(lambda scene: toggle_section(scene, name))

    def is_open(name: str) -> bool:
        return any(shown.section == name for shown in on_show(document.scene))

    def show(page: TabPage) -> None:
        document.change_view(lambda scene: open_page(scene, page))

    keys = {name: each.shortcut for name, each in listings().items() if not each.button}
    return [
        Command("fit", "&Fit to points", "F", "Show all the points.", lambda: document.change_view(fit_view)),
        Command("zoom-in", "Zoom &in", "+ =", "Zoom in.", partial(zoom, 0.8)),
        Command("zoom-out", "Zoom &out", "-", "Zoom out.", partial(zoom, 1.25)),
        *(
            Command(
                f"show-{name}", each.title, each.shortcut, each.tip, partial(toggle_view, name), partial(is_open, name)
            )
            for name, each in listings().items()
            if each.button
        ),
        *(
            Command(f"page-{name}", page.title, keys.get(name, ""), page.about, partial(show, page))
            for name, page in all_pages().items()
        ),
        Command("swap", "Swap with the &main picture", "Ctrl+M", "Let the page and the canvas change places.", swap),
        Command(
            "dark", "&Dark theme", "Ctrl+D", "Switch between light and dark.", toggle_theme, lambda: document.theme.dark
        ),
    ]


def layer_commands(document: Document) -> list[Command]:
    def has_layer(layer: str) -> bool:
        return layer in document.scene.view.layers

    def toggle_layer(layer: str) -> None:
        document.change_view(lambda scene: show_layer(scene, layer, not has_layer(layer)))

    def has_uncertainty() -> bool:
        return document.scene.view.get(BeliefSettings).uncertainty

    commands = []
    for layer, title in LAYERS.items():
        toggle, ticked = partial(toggle_layer, layer), partial(has_layer, layer)
        commands.append(Command(f"layer-{layer}", title, "", f"Show or hide: {title.lower()}.", toggle, ticked))
    uncertainty = Command(
        "layer-uncertainty",
        "Uncertainty",
        "",
        "Show or hide: the standard deviation of f.",
        lambda: document.adjust(BeliefSettings, uncertainty=not has_uncertainty()),
        has_uncertainty,
        listed=lambda: document.scene.model.bayesian,
    )
    return [*commands, uncertainty]
