"""The commands that try something out: Pin, Beat the SVM, keeping the support vectors, and moving the data."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from kernel_explorer.engine.pruning import keep_support
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted, number
from kernel_explorer.scene import moves
from kernel_explorer.scene.choices import load_gallery
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import LinesSettings, PinSettings
from kernel_explorer.scene.view_edits import adjust, fit_view
from kernel_explorer.session.commands import Command
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.views.contest import edits as contest

STRETCH = 10
NOISE = 0.1


def experiment_commands(document: Document) -> list[Command]:
    commands = []
    for name, text, keys, tip, run, ticked in (
        ("pin", "&Pin the boundary", "Ctrl+P", "Keep this boundary as a ghost while you change things.", _pin, _pinned),
        ("beat", "&Beat the SVM", "Ctrl+B", "Drag lines of your own, then reveal the best one.", _beat, _playing),
    ):
        commands.append(Command(name, text, keys, tip, partial(run, document), partial(ticked, document)))
    tip = "Delete the other training points. The boundary stays put."
    commands.append(Command("keep-support", "&Keep only the support vectors", "Ctrl+K", tip, partial(_keep, document)))
    for name, text, tip, move in (
        ("shift", "&Shift all points", "Move every point by the same round amount.", _shift),
        ("stretch", "Stretch one a&xis", f"Multiply the last feature by {STRETCH}, as a new unit would.", _stretch),
        ("label-noise", "Add label &noise", f"Give {NOISE:.0%} of the training points a wrong label.", _add_noise),
    ):
        commands.append(Command(name, text, "", tip, partial(_move, document, move)))
    return commands


def start_game(document: Document) -> None:
    """Beat the SVM, from anywhere: on the user's own points if they suit it, and else on Blobs."""

    def begin(scene: Scene) -> Scene:
        try:
            return contest.begin(scene)
        except InputError:
            return contest.begin(load_gallery(scene, "blobs"))

    document.show_history(None)
    if not _playing(document):
        document.apply(begin)


def _pinned(document: Document) -> bool:
    return document.scene.pinned is not None


def _playing(document: Document) -> bool:
    return bool(document.scene.view.get(LinesSettings).lines)


def _pin(document: Document) -> None:
    scene, fitted = document.scene, document.current
    if scene.pinned:
        document.apply(lambda scene: replace(scene, pinned=None))
    elif scene.data.dimension not in (1, 2):
        document.announced.emit("Pin keeps a boundary on the canvas, which needs one or two features.", True)
    elif fitted and not fitted.fit.has_model:
        document.announced.emit(f"There is no boundary to pin. {fitted.fit.message}", True)
    else:
        document.apply(lambda scene: adjust(replace(scene, pinned=scene), PinSettings, name=""))


def _beat(document: Document) -> None:
    document.apply(partial(contest.finish, history=document.history) if _playing(document) else contest.begin)


def _keep(document: Document) -> None:
    scene, latest = document.scene, document.fitted
    with refusals(document):
        document.require_revealed()
        kept = document.host.wait_for("Checking…", lambda: keep_support(fit_scene(scene, latest)))
        if not document.apply(lambda now: replace(now, data=kept.data, model=kept.model)):
            return
        raised = f" ν is now {number(kept.model.values()['nu'])}, to keep νn." if kept.model != scene.model else ""
        gone = counted(len(scene.data) - len(kept.data), "point")
        document.announced.emit(f"Deleted {gone}, and the fit is the same.{raised}", False)


def _move(document: Document, move: Callable[[Scene], tuple[Scene, str]]) -> None:
    with refusals(document):
        moved, news = move(document.scene)
        if document.apply(lambda _: moved):
            document.announced.emit(news, False)


def _shift(scene: Scene) -> tuple[Scene, str]:
    """The window widens to hold both places, so that the move can be seen."""
    by = moves.round_shift(scene)
    moved = moves.shift(scene, by)
    old, new = scene.view.limits, fit_view(moved).view.limits
    both = old._replace(right=max(old.right, new.right), top=max(old.top, new.top))
    amounts = ", ".join(map(number, by[:4]))
    if len(by) > 4:
        amounts += ", …"
    return replace(moved, view=replace(moved.view, limits=both)), f"Shifted every point by ({amounts})."


def _stretch(scene: Scene) -> tuple[Scene, str]:
    moved = fit_view(moves.stretch(scene, scene.data.dimension - 1, STRETCH))
    return moved, f"Multiplied {scene.data.features[-1]} by {STRETCH}."


def _add_noise(scene: Scene) -> tuple[Scene, str]:
    """The labels are the seed, so each press picks other points and the same presses give the same result."""
    targets = scene.data.targets.astype("<i8" if scene.data.classes else "<f8")  # the same bytes on every system
    moved = moves.add_label_noise(scene, NOISE, zlib.crc32(targets.tobytes()))
    changed = counted(int(np.count_nonzero(moved.data.targets != scene.data.targets)), "point")
    return moved, f"Gave {changed} {'another class' if scene.data.classes else 'a random target'}."
