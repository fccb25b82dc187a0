"""The commands and buttons that choose among a presenter's pen, spotlight and hand."""

from functools import partial

from kernel_explorer.session.annotations import PresenterTool
from kernel_explorer.session.commands import Command
from kernel_explorer.session.controls.declarations import Group
from kernel_explorer.session.teaching.stage import Stage
from kernel_explorer.views.controls import Button

_TOOLS: dict[PresenterTool, tuple[str, str, str]] = {  # each with its text, its keys and its tip
    "pen": ("Pe&n", "D", "Draw over the slide. Nothing in the scene changes."),
    "spotlight": ("Spot&light", "O", "Dim all but what is under the pointer."),
    "hand": ("&Hand", "H", "Drag and add points, and turn pictures, until the next slide."),
}
_ERASE_TIP = "Take all the ink off this slide."


def presenter_commands(stage: Stage) -> list[Command]:
    annotations = stage.annotations

    def presenting() -> bool:
        return stage.presenting

    def is_tool(tool: PresenterTool) -> bool:
        return annotations.tool == tool

    def toggle(tool: PresenterTool) -> None:
        annotations.pick("pen" if is_tool(tool) else tool)

    command = partial(Command, enabled=presenting, listed=presenting)
    return [
        *(
            command(f"presenter-{tool}", text, keys, tip, partial(toggle, tool), partial(is_tool, tool))
            for tool, (text, keys, tip) in _TOOLS.items()
        ),
        command("presenter-erase", "E&rase the ink", "", _ERASE_TIP, annotations.erase),
    ]


def presenter_buttons(stage: Stage) -> Group:
    annotations, button = stage.annotations, partial(Button, icon_only=True)
    tools = [
        button(
            f"presenter-{tool}",
            tool.capitalize(),
            f"{tip[:-1]} ({keys}).",
            partial(annotations.pick, tool),
            icon=tool,
            on=annotations.tool == tool,
        )
        for tool, (_, keys, tip) in _TOOLS.items()
    ]
    tip, has_ink = f"{_ERASE_TIP[:-1]} (E).", bool(annotations.strokes)
    erase = button("presenter-erase", "Erase the ink", tip, annotations.erase, icon="erase", enabled=has_ink)
    shown = tools if stage.asking else [*tools, erase]  # a question's options need the room
    return Group(shown, across=True, spacing=0, margins=(2, 0, 4, 0))
