"""Gestures on the canvas, turned into edits."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.errors import MAX_MAGNITUDE, InputError
from kernel_explorer.scene import edits
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import set_limits, with_view
from kernel_explorer.views.gestures import Drag, Editor, Pointer
from kernel_explorer.views.probe.terms import open_probe

TOOLS = {
    "add": ("Add", "A", "Click to add a point, right-click for the next class. Drag a point; right-click deletes it."),
    "brush": ("Brush", "B", "Drag to spray points of the current class; the right button sprays the next class."),
    "erase": ("Erase", "E", "Drag over points to delete them."),
    "select": (
        "Select",
        "S",
        "Drag a box round points. Then drag them, press Delete, or pick a class to relabel them.",
    ),
    "probe": ("Probe", "P", "Drag a probe to see which points make the prediction there."),
}
REACH = 24  # radius of the brush and the eraser, in pixels
_SPRAY_EVERY = 9  # pixels of travel
_SLACK = 3  # pixels that a click may wander without becoming a drag


def pick_tool(editor: Editor, name: str) -> None:
    """The probe comes and goes with the page that explains it."""
    was_probing = editor.tool == "probe"
    editor.set_interaction(tool=name, selection=editor.selection if name == "select" else frozenset())
    scene = editor.scene
    if name == "probe" and "probe" not in (scene.main_view, scene.view.side):
        editor.change_view(open_probe)
    elif was_probing and name != "probe" and scene.view.side == "probe":
        editor.change_view(lambda scene: with_view(scene, side=""))


def pick_class(editor: Editor, index: int) -> None:
    """Make this the class of new points and of the selection. A class that is not there yet is made."""

    def edit(scene: Scene) -> Scene:
        while len(scene.data.classes) <= index:
            scene = edits.add_class(scene)
        return edits.relabel(scene, editor.selection, index)

    if editor.scene.data.classes and editor.scene.data.labelled and editor.apply(edit):
        editor.set_interaction(current_class=index)


def pick_value(editor: Editor, value: float) -> None:
    if not abs(value) <= MAX_MAGNITUDE:
        raise InputError(f"A value must be a finite number, no larger than {MAX_MAGNITUDE:g}.")
    editor.apply(lambda scene: edits.relabel(scene, editor.selection, value))
    editor.set_interaction(current_value=value)


def new_target(editor: Editor, other: bool) -> float:
    classes = editor.scene.data.classes
    return (editor.current_class + other) % len(classes) if classes else editor.current_value


def add(pointer: Pointer, plot: Plot, editor: Editor) -> Drag | None:
    """Add a point, which follows the cursor until the button is let go. Shift means selecting, even on a miss."""
    if pointer.shift:
        return None
    position, target = plot.data(pointer.at)[None], new_target(editor, pointer.right)
    editor.set_interaction(selection=frozenset())
    if not editor.apply(lambda scene: edits.add_points(scene, position, target), merge="points"):
        return None
    return move(pointer, plot, editor, frozenset({int(editor.scene.data.ids[-1])}))


def grab(pointer: Pointer, plot: Plot, editor: Editor, point: int) -> Drag | None:
    """A press on a point: the right button deletes it, and the left moves it, with the selection if it is in that."""
    if pointer.right:
        editor.apply(lambda scene: edits.delete_points(scene, (point,)))
        return None
    alone = frozenset({point})
    if pointer.shift:
        editor.set_interaction(selection=editor.selection ^ alone)
    elif editor.tool == "select" and point not in editor.selection:
        editor.set_interaction(selection=alone)
    return move(pointer, plot, editor, editor.selection if point in editor.selection else alone)


def move(pointer: Pointer, plot: Plot, editor: Editor, ids: frozenset[int]) -> Drag:
    origins = editor.scene.positions[editor.scene.rows(ids)]
    last, moving = pointer.at, False

    def drag(to: Pointer) -> None:
        nonlocal last, moving
        moving = moving or bool(np.hypot(*(to.at - pointer.at)) > _SLACK)
        if moving and (to.at != last).any() and len(editor.scene.rows(ids)) == len(origins):
            last, positions = to.at, origins + (plot.data(to.at) - plot.data(pointer.at))
            editor.apply(lambda scene: edits.place_points(scene, ids, positions), merge="points")

    return drag


def brush(pointer: Pointer, plot: Plot, editor: Editor) -> Drag:
    target, random = new_target(editor, pointer.right), np.random.default_rng(len(editor.scene.data))
    last = pointer.at

    def spray(centres: Array) -> None:
        radius = editor.theme.px(REACH) * np.sqrt(random.random((len(centres), 1)))
        angle = 2 * np.pi * random.random(len(centres))
        positions = plot.data(centres + radius * np.column_stack([np.cos(angle), np.sin(angle)]))
        editor.apply(lambda scene: edits.add_points(scene, positions, target), merge="points")

    def drag(to: Pointer) -> None:
        nonlocal last
        if count := int(np.hypot(*(to.at - last)) / _SPRAY_EVERY):
            spray(np.linspace(last, to.at, count + 1)[1:])
            last = to.at

    spray(np.tile(pointer.at, (3, 1)))
    return drag


def erase(pointer: Pointer, plot: Plot, editor: Editor) -> Drag:
    last = pointer.at

    def swept(scene: Scene, end: Array) -> Scene:
        """Everything near the whole stroke goes, however fast it was."""
        offsets, stroke = plot.pixels(scene.positions) - last, end - last
        along = np.clip(offsets @ stroke / max(stroke @ stroke, 1e-9), 0, 1)
        near = np.hypot(*(offsets - along[:, None] * stroke).T) <= editor.theme.px(REACH)
        return edits.delete_points(scene, scene.data.ids[near])

    def drag(to: Pointer) -> None:
        nonlocal last
        editor.apply(lambda scene: swept(scene, to.at), merge="points")
        last = to.at

    drag(pointer)
    return drag


def select(pointer: Pointer, plot: Plot, editor: Editor) -> Drag:
    kept = editor.selection if pointer.shift else frozenset()

    def drag(to: Pointer) -> None:
        pixels = plot.pixels(editor.scene.positions)
        inside = ((pixels >= np.minimum(pointer.at, to.at)) & (pixels <= np.maximum(pointer.at, to.at))).all(axis=1)
        editor.set_interaction(selection=kept | frozenset(editor.scene.data.ids[inside].tolist()))

    drag(pointer)
    return drag


def pan(pointer: Pointer, plot: Plot, editor: Editor) -> Drag:
    limits = editor.scene.view.limits

    def drag(to: Pointer) -> None:
        dx, dy = (plot.data(pointer.at) - plot.data(to.at)).tolist()
        editor.change_view(lambda scene: set_limits(scene, limits.shifted(dx, dy)))

    return drag


def navigate(plot: Plot, at: Array, shift: Array, factor: float, editor: Editor) -> None:
    """Carry what is at this pixel along by `shift`, and scale the limits about it."""
    (x, y), (dx, dy) = plot.data(at).tolist(), (factor * (plot.data(at) - plot.data(at + shift))).tolist()
    editor.change_view(lambda scene: set_limits(scene, scene.view.limits.zoomed(factor, x, y).shifted(dx, dy)))


def zoom(editor: Editor, factor: float, about: tuple[float, float]) -> None:
    editor.change_view(lambda scene: set_limits(scene, scene.view.limits.zoomed(factor, *about)))
