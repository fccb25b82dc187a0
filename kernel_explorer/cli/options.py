"""The options that say which scene a command is about, and the scene that they make."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from kernel_explorer.basics import InputError, counted
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.files import tables
from kernel_explorer.files.scene_file import SUFFIX, open_scene
from kernel_explorer.kernels import KERNELS, MAPS, default_kernel_name, parse_kernel, parse_map, parts
from kernel_explorer.models import MODELS
from kernel_explorer.parameters import Parameter, parse_number
from kernel_explorer.scene import choices
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.knobs import knobs
from kernel_explorer.scene.looking import fit_view
from kernel_explorer.scene.scene import Scene, Split


def _declared() -> dict[str, Parameter]:
    """Each numeric parameter of every model and kernel is an option."""
    found = [parameter for cls in (*MODELS.values(), *KERNELS.values()) for parameter in cls.parameters()]
    return {parameter.name.rstrip("_"): parameter for parameter in reversed(found) if parameter.slider}


def add_scene_options(parser: argparse.ArgumentParser, optional_source: bool = False) -> None:
    sets = ", ".join(GALLERY)
    parser.set_defaults(notes=[])  # remarks on the input, kept until it is accepted so that a refusal is one line
    parser.add_argument(
        "source",
        metavar="SOURCE",
        nargs="?" if optional_source else None,
        help=f"a data file, a .kex scene, or: {sets}",
    )
    data = parser.add_argument_group("data")
    data.add_argument("--n", type=int, help="points of a generated data set")
    data.add_argument("--noise", type=float, help="its noise")
    data.add_argument("--seed", type=int, help="its seed")
    data.add_argument("--features", metavar="A,B", help="columns, by name or by number from 1 (default: all numeric)")
    data.add_argument("--target", metavar="COL", help="the label or target column")
    data.add_argument("--task", choices=("classification", "regression"), help="how to read a numeric target")
    data.add_argument("--drop", metavar="A,B", help="classes to leave out")
    data.add_argument("--scale", choices=("auto", "standard", "none"), help="standardise the features (default: auto)")
    data.add_argument("--test", metavar="FILE", type=Path, help="a file of test points")
    data.add_argument("--split", metavar="SHARE", type=float, help="hold out this share of each class, such as 0.25")
    data.add_argument("--split-seed", metavar="SEED", type=int, help="the seed of that split (default: 0)")
    model = parser.add_argument_group("model and kernel")
    model.add_argument("--model", choices=tuple(MODELS), help="default: svc, or svr for a continuous target")
    model.add_argument("--kernel", help=f"{', '.join(KERNELS)}, or an expression: 'rbf(gamma=2) + 0.5*poly(degree=2)'")
    model.add_argument("--map", help=f"an explicit feature map: {', '.join(MAPS)}, 'powers(degree=10)' or a formula")
    for name, parameter in sorted(_declared().items()):
        note = {"gamma": " Default: scale.", "C": " inf is the hard margin."}.get(name, "")
        model.add_argument(f"--{name}", metavar="X", help=(parameter.help + note).replace("%", "%%"))
    model.add_argument("--no-intercept", action="store_true", help="fix b = 0")


def scene_from(args: argparse.Namespace) -> Scene:
    """Options that are given override a saved scene's own values."""
    name = args.source or "moons"
    saved = name.lower().endswith(SUFFIX)
    scene = _saved(args, Path(name)) if saved else _generated(args, name) if name in GALLERY else _imported(args)
    if args.split is not None:
        if args.test:
            raise InputError("Give either --split or --test, not both.")
        scene = hold_out(scene, Split(args.split, args.split_seed or 0))
    if args.scale or not saved:
        automatic = choices.scaled_by_default(scene.data, scene.source)
        scaled = {"standard": True, "none": False}.get(args.scale, automatic) and scene.data.dimension > 0
        scene = choices.standardise(scene, scaled) if scaled != scene.scaled else scene
    if args.model:
        scene = choices.choose_model(scene, MODELS[args.model])
    if args.map:
        scene = scene if saved else replace(scene, kernel=parse_kernel(default_kernel_name(scene.data.kind)))
        scene = choices.choose_map(scene, parse_map(args.map))
    scene = _with_values(
        scene, args, args.kernel or (None if saved or args.map else default_kernel_name(scene.data.kind))
    )
    return scene if saved else fit_view(scene)


def _with_values(scene: Scene, args: argparse.Namespace, kernel: str | None) -> Scene:
    given: dict[str, Any] = {name: text for name in _declared() if (text := getattr(args, name)) is not None}
    for name, text in given.items():
        try:
            given[name] = choices.suited_gamma(scene) if (name, text) == ("gamma", "scale") else parse_number(text)
        except InputError as error:
            raise InputError(f"--{name}: {error}") from None
    if kernel is not None:
        scene = replace(scene, kernel=parse_kernel(kernel, {"gamma": choices.suited_gamma(scene), **given}))
    choices.check_suited(scene)
    if args.no_intercept:
        if "intercept" not in scene.model.values():
            raise InputError(f"--no-intercept does not apply to the {scene.model.title}: its offset is its threshold.")
        given["intercept"] = False
    for knob in knobs(scene).values():
        name = knob.parameter.name.rstrip("_")
        if name in given and (knob.owner == "model" or (knob.owner == "kernel" and kernel is None)):
            scene = knob.set(scene, given[name])
    used = {
        name.rstrip("_") for holder in (scene.model, *dict(parts(scene.kernel)).values()) for name in holder.values()
    }
    for name in sorted(given.keys() - used):
        _declared()[name].checked(given[name])
        args.notes.append(f"--{name} has no effect on this model and kernel.")
    return scene


def _saved(args: argparse.Namespace, path: Path) -> Scene:
    _refuse(args, "a saved scene", "n", "noise", "seed", "features", "target", "task", "drop")
    scene = open_scene(path)
    return replace(scene, data=_with_test(scene.data, args))


def _generated(args: argparse.Namespace, name: str) -> Scene:
    _refuse(args, "a built-in data set", "target", "task", "drop")
    source = choices.gallery_source(name, args.n, args.noise, args.seed)
    data = choices.generate(source)
    if args.features is not None:
        data = choices.keep_features(data, args.features.split(","))
    data = _with_test(data, args)
    return Scene(data, model=choices.default_model(data), source=source)


def _imported(args: argparse.Namespace) -> Scene:
    path = Path(args.source)
    if not path.exists():
        raise InputError(f"There is no file or built-in data set called {args.source}. Try moons, or see --help.")
    _refuse(args, "a file", "n", "noise", "seed")
    table, dropped = tables.read_table(path), frozenset(args.drop.split(",")) if args.drop else frozenset()
    if args.kernel and "precomputed" in args.kernel:
        _refuse(args, "a precomputed matrix", "features", "drop", "test", "task")
        data = tables.matrix_dataset(table, args.target)
    else:
        tasks = MODELS[args.model].tasks if args.model else ()
        features = (
            None
            if args.features is None
            else [args.features]
            if args.features in table.names
            else args.features.split(",")
        )
        task: Any = args.task or ("classification" if tasks == ("classification",) else None)
        choice = tables.choose(table, features, args.target, task, prefer_regression="regression" in tasks)
        if dropped and (unknown := dropped - tables.class_counts(table, choice.target).keys()):
            raise InputError(f"--drop: there is no class called {min(unknown)!r}.")
        data = _with_test(tables.to_dataset(table, replace(choice, dropped=dropped)), args, dropped)
    args.notes[:0] = table.notes
    if data.skipped_rows:
        args.notes.append(f"Skipped {counted(data.skipped_rows, 'row')} with missing values.")
    return Scene(data, model=choices.default_model(data))


def _with_test(data: Dataset, args: argparse.Namespace, dropped: frozenset[str] = frozenset()) -> Dataset:
    if not args.test:
        return data
    table = tables.read_table(args.test)
    args.notes += tables.held_out_notes(data, table) if data.kind in ("vector", "text") else []
    return tables.with_test_table(data, table, dropped)


def _refuse(args: argparse.Namespace, what: str, *names: str) -> None:
    for name in names:
        if getattr(args, name) is not None:
            raise InputError(f"--{name} does not apply to {what}.")
