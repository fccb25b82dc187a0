"""Scenes as versioned JSON: the .kex format of docs/reference/scene-files.md."""

import json
import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal

from kernel_explorer.analysis.box import Box
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.dataset_json import dataset_from_json, dataset_to_json
from kernel_explorer.files.typed_json import checked_keys, encoded, parse_document, read_document, typed
from kernel_explorer.kernels import default_kernel_name, expression, map_expression, parse_kernel, parse_map
from kernel_explorer.models import MODELS, Model
from kernel_explorer.models.fitting.weights import ClassWeight, checked_class_weight
from kernel_explorer.scene.choices import check_suited, default_model, gallery_source, generate
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Scene, Source, Split
from kernel_explorer.scene.view_edits import fit_view, with_view
from kernel_explorer.scene.view_state import LAYERS, ViewState
from kernel_explorer.views.registry import TABLES, VIEWS, settings_by_key

SUFFIX = ".kex"
VERSION = 1
_FORMAT = "kernel-explorer scene"
_KEYS = {"kernel", "feature_map", "model", "scaled", "class_weight", "threshold", "source", "split", "view", "data"}


def save_scene(scene: Scene, path: Path) -> None:
    write_atomically(path, scene_bytes(scene))


def scene_bytes(scene: Scene) -> bytes:
    return encoded({"format": _FORMAT, "version": VERSION, **scene_to_json(scene)})


def brief_scene_bytes(scene: Scene) -> bytes:
    """On one line, and without points that are just as their source makes them."""
    document = {"format": _FORMAT, "version": VERSION, **scene_to_json(scene)}
    if scene.source and not scene.split.fraction and dataset_to_json(generate(scene.source)) == document["data"]:
        del document["data"]
    return json.dumps(document, separators=(",", ":")).encode()


def open_scene(path: Path) -> Scene:
    return _scene_in(read_document(path, "scene", VERSION), path.name)


def parse_scene(content: bytes, name: str) -> Scene:
    """`name` is what messages call the content."""
    document, _ = parse_document(content, name, "scene", VERSION)
    return _scene_in(document, name)


def _scene_in(document: dict[str, Any], name: str) -> Scene:
    try:
        return scene_from_json(document)
    except InputError as error:
        raise InputError(f"{name} is damaged: {error}") from error


def model_name(model: Model) -> str:
    return next(name for name, cls in MODELS.items() if type(model) is cls)


def scene_to_json(scene: Scene) -> dict[str, Any]:
    view = scene.view
    values = {each.key: getattr(scene.model, each.name) for each in scene.model.parameters()}
    values = {key: "inf" if value == math.inf else value for key, value in values.items()}
    return {
        "kernel": expression(scene.kernel),
        "feature_map": map_expression(scene.feature_map) if scene.feature_map else None,
        "model": {"name": model_name(scene.model), **values},
        "scaled": scene.scaled,
        **({"class_weight": class_weight_json(scene)} if scene.class_weight else {}),
        **({"threshold": scene.threshold} if scene.threshold else {}),
        "source": asdict(scene.source) if scene.source else None,
        "split": split_json(scene.split),
        "view": {
            "window": list(view.limits),
            "aspect": view.aspect,
            "main": view.main,
            "side": view.side,
            "layers": [layer for layer in LAYERS if layer in view.layers],
            "settings": {key: asdict(settings) for key, settings in view.settings.items()},
        },
        "data": dataset_to_json(scene.data),
        **({"pinned": scene_to_json(replace(scene.pinned, pinned=None))} if scene.pinned else {}),
    }


def scene_from_json(value: Any, may_pin: bool = True) -> Scene:
    """Whatever is left out takes its default; without `data`, the points are made from `source` and `split`."""
    entries = checked_keys(value, "the scene", _KEYS | ({"pinned"} if may_pin else set()))
    source = typed(entries.get("source"), Source | None, "source")
    if source and source.name not in GALLERY:
        raise InputError(f"source names an unknown data set, {source.name[:40]!r}.")
    source = gallery_source(**asdict(source)) if source else None
    data = generate(source) if source and "data" not in entries else dataset_from_json(entries.get("data"))
    feature_map = typed(entries.get("feature_map"), str | None, "feature_map")
    scene = Scene(
        data,
        parse_kernel(typed(entries.get("kernel", default_kernel_name(data.kind)), str, "kernel")),
        _model(entries["model"]) if "model" in entries else default_model(data),
        None if feature_map is None else parse_map(feature_map),
        typed(entries.get("scaled", False), bool, "scaled"),
        source,
        typed(entries.get("split", {}), Split, "split"),
        pinned=scene_from_json(entries["pinned"], may_pin=False) if entries.get("pinned") is not None else None,
        class_weight=_class_weight(entries.get("class_weight"), data.classes),
        threshold=typed(entries.get("threshold") or 0.0, float, "threshold"),
    )
    # This also checks the split. The format draws it row by row, so that a file always means the same points.
    drawn = hold_out(check_suited(scene), scene.split, keep_copies=False)
    return _with_view(drawn if "data" not in entries else scene, entries.get("view", {}))


def split_json(split: Split) -> dict[str, Any]:
    return {"fraction": split.fraction, "seed": split.seed, **({"last": True} if split.last else {})}


def class_weight_json(scene: Scene) -> str | dict[str, float] | None:
    if scene.class_weight == "balanced":
        return "balanced"
    return {scene.data.classes[index]: weight for index, weight in scene.class_weight} or None


def _class_weight(value: Any, classes: tuple[str, ...]) -> ClassWeight:
    if value is None or value == "balanced":
        return value or ()
    weights = {name: typed(each, float, "class_weight") for name, each in typed(value, dict, "class_weight").items()}
    return checked_class_weight(weights, {name: index for index, name in enumerate(classes)})


def _model(value: Any) -> Model:
    name = typed(typed(value, dict, "model").get("name"), Literal[tuple(MODELS)], "model.name")
    declared = {parameter.key: parameter.name for parameter in MODELS[name].parameters()}
    entries = checked_keys(value, "model", {"name", *declared})
    return MODELS[name](**{declared[k]: math.inf if v == "inf" else v for k, v in entries.items() if k != "name"})


def _with_view(scene: Scene, value: Any) -> Scene:
    entries = checked_keys(value, "view", {"window", "aspect", "main", "side", "layers", "settings"})
    known = settings_by_key()
    settings = checked_keys(entries.get("settings", {}), "view.settings", set(known))
    layers = typed(entries.get("layers", list(ViewState().layers)), tuple[Literal[tuple(LAYERS)], ...], "view.layers")  # type: ignore[misc]
    scene = with_view(
        fit_view(scene),
        main=typed(entries.get("main", ""), Literal[("", *VIEWS, *TABLES)], "view.main"),
        side=typed(entries.get("side", ""), Literal[("", *VIEWS, *TABLES)], "view.side"),
        layers=frozenset(layers),
        settings={key: typed(entry, known[key], f"view.settings.{key}") for key, entry in settings.items()},
    )
    limits = Box(
        *typed(entries.get("window", list(scene.view.limits)), tuple[float, float, float, float], "view.window")
    )
    aspect = typed(entries.get("aspect", scene.view.aspect), float | None, "view.aspect")
    if not limits.drawable or (aspect is not None and not 1e-270 < aspect < 1e270):
        raise InputError("view.window and view.aspect do not describe a rectangle that can be drawn.")
    return with_view(scene, limits=limits, aspect=aspect)
