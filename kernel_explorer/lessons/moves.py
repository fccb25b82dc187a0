"""What a user might do to a scene, written as data: {"C": 10, "move": [[5, 0.2, -1]]}, taken in order."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from typing import Any, Literal, get_type_hints

import numpy as np

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_from_json, scene_to_json
from kernel_explorer.files.typed_json import typed
from kernel_explorer.kernels import parse_kernel, parse_map
from kernel_explorer.lessons.lesson import Moves, Step, options_of
from kernel_explorer.models import MODELS
from kernel_explorer.scene import choices, edits
from kernel_explorer.scene.moves import shift, stretch
from kernel_explorer.scene.parameter_refs import ParameterRef, parameter_refs, recipe_parameters
from kernel_explorer.scene.scene import Scene, Source
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.registry import settings_by_key

MAX_MOVED = 200  # entries in one move
_MOST_SWEPT = 2_000  # points


def sliders(scene: Scene) -> dict[str, ParameterRef]:
    """What Sweep can play: the parameters (C), the gallery's n and noise, and the open views' sliders (curve.added)."""
    refs = list(parameter_refs(scene).values())
    if scene.source and scene.source.seed is not None:
        recipe = recipe_parameters(scene.source.name, _MOST_SWEPT)
        refs += [ParameterRef(name, parameter, "source") for name, parameter in recipe.items()]
    for key, cls in settings_by_key().items():
        if key in (scene.main_view, scene.view.side):
            refs += [ParameterRef(f"{key}.{parameter.name}", parameter, cls) for parameter in cls.parameters()]
    return {ref.name: ref for ref in refs if ref.parameter.slider}


def find_slider(scene: Scene, name: str) -> ParameterRef:
    offered = sliders(scene)
    if name not in offered:
        raise InputError(f"This scene has no slider {name[:40]!r}. It has: {', '.join(offered) or 'none'}.")
    return offered[name]


def apply_moves(scene: Scene, moves: Moves) -> Scene:
    for name, value in moves.items():
        if isinstance(value, list) and len(value) > MAX_MOVED:
            raise InputError(f"the move {name[:40]!r} has more than {MAX_MOVED} entries.")
        scene = _apply(scene, name, value)
    return scene


def moves_between(start: Scene, end: Scene) -> Moves:
    """One move, which holds those entries of a scene file that differ."""
    before, after = _as_in_a_file(start), _as_in_a_file(end)
    changed = {key: after.get(key) for key in before | after if before.get(key) != after.get(key)}
    return {"scene": changed} if changed else {}


def within_reach(step: Step, name: str) -> bool:
    """Whether a student can make this move with the mouse, or with the controls that the step shows."""
    key, dot, field = name.partition(".")
    if dot:
        declared = {each.name for each in fields(settings_by_key()[key]) if each.metadata}  # the rest are dragged
        return field not in declared or bool({name, options_of(key)} & step.controls)
    wider = "map" if name.startswith("map-") else "data" if name in ("n", "noise", "seed", "scale") else ""
    ref = parameter_refs(step.scene).get(name)
    wider = "combine" if name == "kernel" or (ref and ref.owner == "kernel") else wider
    dragged = name in ("map-x", "map-y")  # a Gaussian's centre has a handle
    return (
        dragged
        or name in ("move", "add", "weigh", "delete", "keep", "shift", "stretch", "scene")
        or bool({name, wider} & step.controls)
        or (name == "kernel" and "add-kernel" in step.controls)
    )


def _apply(scene: Scene, name: str, value: Any) -> Scene:
    if name in _MOVES:
        hint, move = _MOVES[name]
        return move(scene, typed(value, hint, name))
    if ref := parameter_refs(scene).get(name):
        return ref.set(scene, math.inf if value == "inf" else value)
    key, _, field = name.partition(".")
    cls = settings_by_key().get(key)
    if cls is None or field not in asdict(cls()):
        raise InputError(f"{name[:40]!r} is not a move that this scene allows.")
    return adjust(scene, cls, **{field: typed(value, get_type_hints(cls)[field], name)})


def _as_in_a_file(scene: Scene) -> dict[str, Any]:
    """With lists in place of tuples. Points of numbers are lists already, and would take nearly all the time."""
    written = scene_to_json(scene)
    points = {"points": written["data"].pop("points")} if scene.data.kind == "vector" else {}
    entries: dict[str, Any] = json.loads(json.dumps(written))
    entries["data"] |= points
    return entries


def _on_canvas(scene: Scene, point: int | None = None) -> None:
    if scene.data.dimension not in (1, 2):
        raise InputError("only points with one or two features can be placed.")
    if point is not None and not len(scene.rows((point,))):
        raise InputError(f"there is no point {point}.")


def _move(scene: Scene, entries: tuple[tuple[int, float, float], ...]) -> Scene:
    for point, x, y in entries:
        _on_canvas(scene, point)
        scene = edits.place_points(scene, (point,), np.array([[x, y]]))
    return scene


def _add(scene: Scene, entries: tuple[tuple[float, float, float], ...]) -> Scene:
    _on_canvas(scene)
    for x, y, target in entries:
        if scene.data.classes and target not in range(len(scene.data.classes)):
            raise InputError(f"there is no class {target:g}.")
        scene = edits.add_points(scene, np.array([[x, y]]), target)
    return scene


def _rename(scene: Scene, names: tuple[str, ...]) -> Scene:
    if len(set(names)) != len(names) or len(names) != len(scene.data.classes) or not all(map(str.strip, names)):
        raise InputError(f"classes needs {len(scene.data.classes)} different names.")
    return replace(scene, data=replace(scene.data, classes=names), pinned=scene.pinned and _rename(scene.pinned, names))


def _group(scene: Scene, names: tuple[str, ...]) -> Scene:
    """Classes that are given one name become one class."""
    if not names or len(names) != len(scene.data.classes) or not all(map(str.strip, names)):
        raise InputError(f"group needs a name for each of the {len(scene.data.classes)} classes.")
    classes = tuple(dict.fromkeys(names))
    indices = np.array([classes.index(name) for name in names], scene.data.targets.dtype)
    data = replace(scene.data, classes=classes, targets=indices[scene.data.targets.astype(int)])
    return replace(scene, data=data, source=None)


def _test_on(scene: Scene, source: Source) -> Scene:
    if source.name not in GALLERY:
        raise InputError(f"test names an unknown data set, {source.name[:40]!r}.")
    data, more = scene.data, GALLERY[source.name].make(source.n, source.noise, source.seed)
    if (more.kind, more.items.shape[1:], more.classes) != (data.kind, data.items.shape[1:], data.classes):
        raise InputError("the test points must have the same features and classes as the others.")
    return replace(scene, data=data.with_points(more.items, more.targets, test=True))


def _weigh(scene: Scene, entries: tuple[tuple[int, float], ...]) -> Scene:
    for point, weight in entries:
        scene = edits.set_weight(scene, (point,), weight)
    return scene


_MOVES: dict[str, tuple[Any, Callable[[Scene, Any], Scene]]] = {
    "kernel": (str, lambda scene, text: replace(scene, kernel=parse_kernel(text))),
    "map": (str | None, lambda scene, text: choices.choose_map(scene, parse_map(text) if text else None)),
    "model": (Literal[tuple(MODELS)], lambda scene, name: choices.choose_model(scene, MODELS[name])),
    "scale": (bool, choices.standardise),
    "balance": (bool, choices.balance),
    "threshold": (float, choices.set_threshold),
    "weigh": (tuple[tuple[int, float], ...], _weigh),
    "n": (int, lambda scene, n: choices.regenerate(scene, n=n)),
    "noise": (float, lambda scene, noise: choices.regenerate(scene, noise=noise)),
    "seed": (int, lambda scene, seed: choices.regenerate(scene, seed=seed)),
    "move": (tuple[tuple[int, float, float], ...], _move),
    "add": (tuple[tuple[float, float, float], ...], _add),
    "delete": (tuple[int, ...], edits.delete_points),
    "keep": (tuple[int, ...], lambda scene, ids: edits.delete_points(scene, np.setdiff1d(scene.data.ids, ids))),
    "shift": (tuple[float, ...], shift),
    "stretch": (tuple[int, float], lambda scene, entries: stretch(scene, *entries)),
    "test": (Source, _test_on),
    "classes": (tuple[str, ...], _rename),
    "group": (tuple[str, ...], _group),
    "scene": (dict, lambda scene, entries: scene_from_json(_as_in_a_file(scene) | entries)),
}
