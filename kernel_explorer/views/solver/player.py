"""Play, pause, step and scrub through the solver's steps."""

from functools import partial

from kernel_explorer.views.controls import Button, Clock, Control, ControlRow, Scrubber
from kernel_explorer.views.gestures import Editor
from kernel_explorer.views.solver.figure import SolverStep
from kernel_explorer.views.solver.settings import END, SolverSettings

_TICK = 220  # milliseconds between the pictures of a play
_HASTE = 15  # past this many steps, each picture skips ahead by this share of those gone


def position(editor: Editor, shown: SolverStep) -> int:
    """The step asked for, which the picture may not have reached yet."""
    step = editor.scene.view.get(SolverSettings).step
    return step if 0 <= step < len(shown.trace) else len(shown.trace) - 1


def go_to(editor: Editor, shown: SolverStep, step: int) -> None:
    """The last step is remembered as END, so that a finished picture stays finished when the points change."""
    last = len(shown.trace) - 1
    step = END if step >= last and not shown.trace.running else max(0, min(step, last))
    if step != editor.scene.view.get(SolverSettings).step:
        editor.adjust(SolverSettings, step=step)


class StepPlayer:
    playing = False

    def controls(self, editor: Editor, shown: SolverStep | None) -> ControlRow:
        now, last = (position(editor, shown), len(shown.trace) - 1) if shown else (0, 0)
        self.playing = self.playing and shown is not None

        def move(step: int, playing: bool = False) -> None:
            self.playing = playing
            if shown:
                go_to(editor, shown, step)

        def toggle() -> None:
            self.playing = not self.playing
            if self.playing and now == last:
                move(0, playing=True)

        def tick() -> None:
            """It waits for each picture, so a slow machine skips none."""
            if shown and shown.step == now:
                move(now + 1 + now // _HASTE, playing=now < last or shown.trace.running)

        button, verb = partial(Button, icon_only=True), "Pause" if self.playing else "Play"
        parts: list[Control | Clock] = [
            button("solver-back", "Step back", "Undo one step (Left).", partial(move, now - 1), "step-back"),
            button("solver-play", verb, "Play the steps, or pause.", toggle, verb.lower()),
            button("solver-forward", "Step", "Take one step (Right).", partial(move, now + 1), "step"),
            Scrubber("solver-scrub", "Solver step", "Drag through the solver's steps.", move, now, last),
            Clock(_TICK, tick, self.playing),
        ]
        return ControlRow(parts, shown is not None, spacing=2)
