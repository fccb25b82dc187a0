"""The options that say which scene a command is about, and the scene that they make."""

import argparse
import os
import re
from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Any

from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import InputError
from kernel_explorer.files import tables
from kernel_explorer.files.scene_file import SUFFIX, open_scene
from kernel_explorer.files.tables.conversion import MANY_ROWS
from kernel_explorer.files.tables.labels import label_key
from kernel_explorer.files.tables.row_names import time_column
from kernel_explorer.files.tables.wording import quoted
from kernel_explorer.formatting import counted
from kernel_explorer.kernels import (
    GAMMA_RULES,
    KERNELS,
    MAPS,
    Approximation,
    Kernel,
    Mapped,
    default_kernel_name,
    parse_kernel,
    parse_map,
    parts,
)
from kernel_explorer.models import MODELS, Model
from kernel_explorer.models.fitting.weights import ClassWeight, checked_class_weight
from kernel_explorer.parameters import Parameter, parse_number
from kernel_explorer.scene import choices
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene, Source, Split
from kernel_explorer.scene.units import switch_note
from kernel_explorer.scene.view_edits import fit_view, keep_to_scale, show_every_class, show_main
from kernel_explorer.views.registry import VIEWS, show_page


def _declared() -> dict[str, Parameter]:
    """Each numeric parameter of every model and kernel is an option."""
    found = [parameter for cls in (*MODELS.values(), *KERNELS.values()) for parameter in cls.parameters()]
    return {parameter.key: parameter for parameter in reversed(found) if parameter.slider}


def _switches() -> dict[str, Parameter]:
    """Each switch of a model is an option: --NAME or, where it is on by default, --no-NAME."""
    found = [parameter for cls in MODELS.values() for parameter in cls.parameters() if not parameter.slider]
    return {(f"no-{each.key}" if each.default else each.key): each for each in reversed(found)}


def number(text: str) -> float:
    """argparse puts this function's name in its complaint."""
    return parse_number(text)


def add_scene_options(parser: argparse.ArgumentParser, optional_source: bool = False) -> None:
    sets = ", ".join(GALLERY)
    # Remarks on the input, kept until it is accepted so that a refusal is one line; and what became of each column.
    parser.set_defaults(notes=[], accounts=[])
    parser.add_argument(
        "source",
        metavar="SOURCE",
        nargs="?" if optional_source else None,
        help=f"a data file, a folder with a sub-folder of images for each class, a .kex scene, or: {sets}",
    )
    data = parser.add_argument_group("data")
    data.add_argument("--n", type=int, help="points of a generated data set")
    data.add_argument("--noise", type=number, help="its noise")
    data.add_argument("--seed", type=int, help="its seed")
    data.add_argument("--features", metavar="A,B", help="columns, by name or by number from 1 (default: the numbers)")
    data.add_argument("--target", metavar="COL", help="the label or target column, or none")
    data.add_argument("--task", choices=("classification", "regression"), help="how to read a numeric target")
    data.add_argument("--weights", metavar="COL", help="the column that says how many times each point counts, or none")
    data.add_argument("--drop", metavar="A,B", help="classes to leave out")
    data.add_argument("--exact-labels", action="store_true", default=None, help="take labels letter for letter")
    data.add_argument("--encoding", metavar="NAME", help="the file's code page, such as cp1251 or shift_jis")
    data.add_argument("--pixels", metavar="WxH", help="the features are a picture's pixels, such as 28x28; or none")
    data.add_argument("--gaps", choices=("skip", "fill"), help="skip a row that lacks a number (default), or fill it")
    data.add_argument("--scale", choices=("auto", "standard", "none"), help="standardise the features (default: auto)")
    data.add_argument("--test", metavar="FILE", type=Path, help="a file or folder of test points")
    data.add_argument("--split", metavar="SHARE", type=number, help="hold out this share of each class, such as 0.25")
    data.add_argument(
        "--split-last", metavar="SHARE", type=number, help="hold out the last rows, by date if there is one"
    )
    data.add_argument("--split-seed", metavar="SEED", type=int, help="the seed of that split (default: 0)")
    model = parser.add_argument_group("model and kernel")
    model.add_argument("--model", choices=tuple(MODELS), help="default: svc, or svr for a continuous target")
    model.add_argument("--kernel", help=f"{', '.join(KERNELS)}, or an expression: 'rbf(gamma=2) + 0.5*poly(degree=2)'")
    model.add_argument("--map", help=f"an explicit feature map: {', '.join(MAPS)}, 'powers(degree=10)' or a formula")
    model.add_argument("--class-weight", metavar="WEIGHTS", help="balanced, none, or such as cat=5,dog=1")
    model.add_argument(
        "--threshold", metavar="X", type=number, help="of two classes, predict the later where f is above X"
    )
    for name, parameter in sorted(_declared().items()):
        note = f" inf is the {parameter.infinite.lower()}." if parameter.infinite else ""
        if name == "gamma":
            note += " Also spread (the default), or scikit-learn's scale."
        model.add_argument(f"--{name}".replace("_", "-"), metavar="X", help=(parameter.help + note).replace("%", "%%"))
    for name, parameter in _switches().items():
        text = f"Turn this off: {parameter.help}" if parameter.default else parameter.help
        model.add_argument(f"--{name}".replace("_", "-"), dest=name, action="store_true", help=text.replace("%", "%%"))


def add_view_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--view", choices=tuple(VIEWS), help="the view that takes the main place")
    parser.add_argument("--page", metavar="NAME", help="the page of that view, such as pca for feature-space")


def shown(scene: Scene, args: argparse.Namespace) -> Scene:
    """In the view and on the page that those options name."""
    return show_page(show_main(scene, args.view) if args.view else scene, args.view or scene.main_view, args.page)


def given_options(args: argparse.Namespace) -> set[str]:
    given = {name for name, value in vars(args).items() if value is not None and value is not False}
    return given - {"notes", "accounts"}


def scene_from(args: argparse.Namespace, progress: ProgressLine) -> Scene:
    """Options that are given override a saved scene's own values."""
    name = "moons" if args.source is None else args.source
    if args.encoding and not args.test and (name in GALLERY or name.lower().endswith(SUFFIX)):
        raise InputError("--encoding applies only to a data file.")
    saved = name.lower().endswith(SUFFIX)
    if args.gaps and not args.test and (name in GALLERY or saved):
        raise InputError("--gaps applies only to a data file.")
    progress.begin("Loading the points")
    if saved:
        scene = _saved(args, Path(name), progress)
    else:
        scene = _generated(args, name, progress) if name in GALLERY else _imported(args, progress)
    loaded = scene
    scene = _with_split(scene, args)
    if args.scale or not saved:
        scene = _with_scaling(scene, args, saved)
    if args.model:
        scene = choices.choose_model(scene, MODELS[args.model])
    if not saved:
        scene = choices.suit_model(scene)
    if args.map:
        rules = _gamma_rules(replace(scene, feature_map=None))
        defaults = {"gamma": rules["spread"], **rules, **_given_values(args, scene.model, rules)}
        scene = choices.choose_map(scene, parse_map(args.map, defaults))
    kernel = args.kernel or (None if saved or args.map else default_kernel_name(scene.data.kind))
    scene = _with_class_options(_with_values(scene, args, kernel), args)
    return keep_to_scale(loaded, scene) if saved else fit_view(show_every_class(scene))


def _with_split(scene: Scene, args: argparse.Namespace) -> Scene:
    ways = {"--split": args.split, "--split-last": args.split_last, "--test": args.test}
    given = [option for option, value in ways.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"Give either {given[0]} or {given[1]}, not both.")
    if args.split is not None:
        return hold_out(scene, Split(args.split, args.split_seed or 0))
    if args.split_seed is not None:
        args.notes.append("--split-seed has no effect without --split.")
    return scene if args.split_last is None else hold_out(scene, Split(args.split_last, last=True))


def _with_scaling(scene: Scene, args: argparse.Namespace, saved: bool) -> Scene:
    """A saved scene has its parameters converted to the new units."""
    automatic = choices.scaled_by_default(scene.data, scene.source)
    scaled = {"standard": True, "none": False}.get(args.scale, automatic) and scene.data.dimension > 0
    if not saved:
        return scene if scaled == scene.scaled else choices.standardise(scene, scaled)
    switched = choices.switch_standardising(scene, scaled)
    if note := switch_note(scene, switched):
        args.notes.append(note)
    return switched


def _with_values(scene: Scene, args: argparse.Namespace, kernel: str | None) -> Scene:
    """Values fill what a `kernel` expression leaves out. Without one, they go to the scene's own kernel."""
    seen = replace(scene, feature_map=None) if isinstance(scene.feature_map, Approximation) and not kernel else scene
    rules = _gamma_rules(seen)
    given = _given_values(args, scene.model, rules)
    if kernel is not None:
        scene = replace(scene, kernel=parse_kernel(kernel, {"gamma": rules["spread"], **rules, **given}))
    choices.check_suited(scene)
    for name, switch in _switches().items():
        if getattr(args, name):
            if switch.name not in scene.model.values():
                why = ": its offset is its threshold" if switch.name == "intercept" and scene.task == "novelty" else ""
                raise InputError(f"--{name} does not apply to the {scene.model.title}{why}.")
            given[switch.key] = not switch.default
    for ref in parameter_refs(scene).values():
        if ref.parameter.key in given and (ref.owner == "model" or (ref.owner == "kernel" and kernel is None)):
            scene = ref.set(scene, given[ref.parameter.key])
    holders = scene.model, *_pieces(scene.kernel), *filter(None, [scene.feature_map])
    taken = {(each.key, getattr(holder, each.name)) for holder in holders for each in holder.parameters()}
    args.notes += [
        f"--{name.replace('_', '-')} has no effect on this model and kernel."
        for name, _ in sorted(given.items() - taken)
    ]
    return scene


def _with_class_options(scene: Scene, args: argparse.Namespace) -> Scene:
    if args.class_weight is not None:
        if scene.classes is None:
            raise InputError(f"--class-weight needs classes, and the {scene.model.title} here has none.")
        scene = replace(scene, class_weight=_class_weight(args.class_weight, scene.data.classes))
    if args.threshold is not None:
        if scene.classes is None or len(scene.classes) != 2:
            raise InputError("--threshold needs exactly two classes.")
        scene = choices.set_threshold(scene, args.threshold)
    if scene.loss_weights is not None and not scene.model.takes_weights:
        raise InputError(f"{scene.model.title} takes no weights: choose another model, or leave them out.")
    return scene


def _class_weight(text: str, classes: tuple[str, ...]) -> ClassWeight:
    """A label may hold a comma or an equals sign, and a weight a decimal comma."""
    if (word := text.strip().lower()) in ("balanced", "none"):
        return "balanced" if word == "balanced" else ()
    by_key, weights, rest = {label_key(label): label for label in classes}, dict[str, float](), text
    while rest.strip() or not weights:
        found = re.match(r"(?P<name>.+?)=\s*(?P<weight>[^,;=\s]+(?:,\d+(?=\s*(?:[,;]|$)))?)\s*(?:[,;]|$)", rest)
        if not found:
            raise InputError(f"--class-weight must be balanced, or look like cat=5,dog=1, not {text!r}.")
        name, rest = found["name"].strip(), rest[found.end() :]
        name = name if name in classes else by_key.get(label_key(name), name)
        if name in weights:
            raise InputError(f"--class-weight names {name!r} twice.")
        weights[name] = parse_number(found["weight"])
    return checked_class_weight(weights, {label: index for index, label in enumerate(classes)})


def _gamma_rules(scene: Scene) -> dict[str, float]:
    return {rule: choices.suited_gamma(scene, rule) for rule in GAMMA_RULES}


def _given_values(args: argparse.Namespace, model: Model, gamma_rules: dict[str, float]) -> dict[str, Any]:
    """Where models share a parameter's name, the limits are those of the chosen one."""
    given, own = {}, {parameter.key: parameter for parameter in model.parameters()}
    for name, parameter in _declared().items():
        if (text := getattr(args, name)) is None:
            continue
        try:
            value = (name == "gamma" and gamma_rules.get(text.lower())) or parse_number(text)
        except InputError as error:
            raise InputError(f"--{name.replace('_', '-')}: {error}") from None
        given[name] = own.get(name, parameter).checked(value)
    return given


def _pieces(kernel: Kernel) -> list[Kernel]:
    """A kernel's parts, and those behind a typed mapped(…)."""
    return [
        each for _, part in parts(kernel) for each in (_pieces(part.kernel) if isinstance(part, Mapped) else [part])
    ]


def _saved(args: argparse.Namespace, path: Path, progress: ProgressLine) -> Scene:
    _refuse(
        args, "a saved scene", "n", "noise", "seed", "features", "target", "task", "weights", "drop", "exact_labels"
    )
    scene = open_scene(path)
    return replace(scene, data=_with_test(_reshaped(scene.data, args), args, progress))


def _generated(args: argparse.Namespace, name: str, progress: ProgressLine) -> Scene:
    _refuse(args, "a built-in data set", "target", "task", "weights", "drop", "exact_labels")
    source = choices.gallery_source(name, args.n, args.noise, args.seed)
    data = choices.generate(source)
    if args.features is not None:
        data = choices.keep_features(data, args.features.split(","))
    return _new_scene(_with_test(_reshaped(data, args), args, progress), source)


def _reshaped(data: Dataset, args: argparse.Namespace) -> Dataset:
    """With the pixel shape that is asked for."""
    return data if args.pixels is None else replace(data, pixel_shape=tables.parse_shape(args.pixels))


def _with_pixels(table: tables.Table, args: argparse.Namespace, shape: PixelShape | None) -> tables.Table:
    """The target is never a pixel. Features that are named are all pixels, in the order given."""
    if args.pixels is not None and (shape is None or args.features is not None):
        return tables.without_pixels(table)
    named = args.target is not None and (args.target.casefold() != "none" or args.target in table.names)
    target = tables.find_column(table, args.target) if named else None
    if shape:
        return tables.with_pixels(table, shape, target)
    return tables.with_evident_pixels(table, target) if target in table.pixel_columns else table


def _imported(args: argparse.Namespace, progress: ProgressLine) -> Scene:
    if not os.path.exists(args.source):
        name = args.source or "“”"
        raise InputError(f"There is no file or built-in data set called {name}. Try moons, or see --help.")
    _refuse(args, "a file", "n", "noise", "seed")
    shape = None if args.pixels is None else tables.parse_shape(args.pixels)
    table = _read(Path(args.source), args, progress, shape)
    args.notes += table.notes
    domain = parse_kernel(args.kernel).domain if args.kernel else ""
    if domain == "matrix":
        _refuse(args, "a precomputed matrix", "features", "weights", "drop", "pixels", "gaps")
        return _new_scene(_with_test(tables.matrix_dataset(table, args.target, args.task), args, progress))
    weighted = args.weights is not None and (args.weights.lower() != "none" or args.weights in table.names)
    if args.weights is not None:
        table = tables.with_weights(table, tables.find_column(table, args.weights) if weighted else None)
    table = _with_pixels(table, args, shape)
    choice = _choice(args, table, as_text=domain == "text")
    if weighted and tables.weights_column(table, choice) is None:
        raise InputError(f"--weights names {args.weights!r}, which is also a feature or the target.")
    if args.exact_labels:
        table = tables.with_exact_labels(table, choice)
    if args.drop and choice.target is not None:
        names = _listed(args.drop, tables.class_counts(table, choice.target))
        choice = replace(choice, dropped=tables.classes_named(table, choice.target, names))
    data = tables.to_dataset(table, choice)
    data = _with_test(data if args.features is None else _reshaped(data, args), args, progress, choice.dropped)
    args.accounts = tables.accounts(table, choice)
    if data.skipped_rows:
        args.notes.append(f"Skipped {counted(data.skipped_rows, 'row')} with missing values.")
    args.notes += tables.choice_notes(table, choice, args.accounts)
    if (
        args.gaps is None
        and data.skipped_rows
        and (lost := tables.fillable_rows(table, choice)) >= MANY_ROWS * table.n_rows
    ):
        args.notes.append(f"--gaps fill would keep {lost:,} of the skipped rows.")
    if args.split_last and data.chronology is not None and (dates := time_column(table, choice.features)) is not None:
        args.notes.append(f"The latest rows are held out, going by {quoted(table.names[dates])}.")
    return _new_scene(data)


def _choice(args: argparse.Namespace, table: tables.Table, as_text: bool) -> tables.Choice:
    if args.drop and args.task == "regression":
        raise InputError("--drop leaves out classes, and with --task regression there are none.")
    tasks = MODELS[args.model].tasks if args.model else ()
    task: Any = args.task or ("classification" if args.drop or tasks == ("classification",) else None)
    features = None if args.features is None else _listed(args.features, table.names)
    needs_target = "novelty" not in tasks or bool(task)
    fill = args.gaps == "fill"
    choice = tables.choose(table, features, args.target, task, "regression" in tasks, needs_target, as_text, fill)
    if choice.target is None and (task or (tasks and needs_target)):
        raise InputError("Only the one-class SVM learns without a target, and it takes neither --task nor --drop.")
    return choice


def all_notes(args: argparse.Namespace) -> list[str]:
    """The notes on the input, and the columns that were left out unless a report has already told of them."""
    accounts = getattr(args, "accounts", [])
    return [*getattr(args, "notes", ()), *(f"Not used: {line}." for line in tables.grouped(accounts, "unused"))]


def _listed(text: str, names: Container[str]) -> list[str]:
    """A,B as a list, unless the comma is part of a name."""
    return [text] if text in names else text.split(",")


def _new_scene(data: Dataset, source: Source | None = None) -> Scene:
    return Scene(data, parse_kernel(default_kernel_name(data.kind)), choices.default_model(data), source=source)


def _read(path: Path, args: argparse.Namespace, progress: ProgressLine, shape: PixelShape | None) -> tables.Table:
    table = tables.read_table(path, progress.begin(f"Reading {path.name}", total=1).reach, args.encoding, shape)
    progress.begin("Preparing the points")
    return table


def _with_test(
    data: Dataset, args: argparse.Namespace, progress: ProgressLine, dropped: frozenset[str] = frozenset()
) -> Dataset:
    if not args.test:
        return data
    table = _read(args.test, args, progress, data.pixel_shape)
    args.notes += tables.held_out_notes(data, table)
    grown = tables.with_test_table(data, table, dropped, fill=args.gaps == "fill")
    args.notes += tables.filling_notes(data, grown)
    return grown


def _refuse(args: argparse.Namespace, what: str, *names: str) -> None:
    for name in names:
        if getattr(args, name) is not None:
            raise InputError(f"--{name.replace('_', '-')} does not apply to {what}.")
