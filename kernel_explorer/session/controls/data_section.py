"""The data's controls: the gallery, a set's size, noise and seed, and standardising."""

from collections.abc import Callable
from functools import cache, partial
from itertools import combinations

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.formatting import counted
from kernel_explorer.parameters import parse_seed
from kernel_explorer.scene.choices import load_gallery, regenerate, switch_standardising
from kernel_explorer.scene.edits import clear
from kernel_explorer.scene.parameter_refs import recipe_parameters
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.units import switch_note
from kernel_explorer.session.controls.declarations import (
    Declaration,
    Group,
    NumberSlider,
    Remark,
    Stretch,
    Tiles,
    in_row,
)
from kernel_explorer.session.controls.parameters import number_slider
from kernel_explorer.session.controls.thumbnails import PICTURED
from kernel_explorer.session.document import Document
from kernel_explorer.views.controls import Button, Caption, Dropdown, Switch, TextBox

FIRST = ("blobs", "moons", "circles", "xor", "spirals", "checkerboard", "wave")
_MORE = tuple(name for name, recipe in GALLERY.items() if recipe.shown and name not in FIRST)
_MOST_SLID = 10_000  # points; the box takes more
_STANDARDISE_TIP = "Give every feature mean 0 and spread 1, learned on the training points. The axes keep your units."
_PIXELS_TIP = "Give the pixels, all together, mean 0 and spread 1, learned on the training points."


def data_section(document: Document, wanted: Callable[[str], bool], open_file: Callable[[], object]) -> Group:
    """`wanted` says whether a control is on offer, by the name that a lesson gives it."""
    scene, whole = document.scene, wanted("data")
    source, data = scene.source, scene.data
    open_tip = "Open your own data, or a saved scene (Ctrl+O)."
    clear_tip = "Delete all the points, to draw your own. You can undo it (Ctrl+Del)."
    parts: list[Declaration] = [
        in_row(
            Caption("DATA", "heading"),
            Stretch(),
            Button("link-clear", "Clear", clear_tip, partial(document.apply, clear), role="link", shown=whole),
            Button("link-open", "Open…", open_tip, open_file, role="link", shown=whole),
        ),
        _gallery(document, shown=whole or wanted("gallery")),
        Remark(_about(scene), shown=whole and not (source and source.name in FIRST)),
        *_sliders(document, lambda name: whole or wanted(name)),
        _features(document, shown=whole),
        in_row(
            standardise_switch(document, shown=data.dimension > 0 and wanted("scale")),
            Stretch(),
            _seed(document, shown=whole or wanted("seed")),
        ),
    ]
    return Group(parts, spacing=4, shown=any(map(wanted, ("data", "gallery", "scale", "n", "noise", "seed"))))


def standardise_switch(document: Document, shown: bool) -> Switch:
    def switch(on: bool) -> None:
        before = document.scene
        if document.apply(lambda scene: switch_standardising(scene, on)) and (
            note := switch_note(before, document.scene)
        ):
            document.announced.emit(note, False)

    tip = _PIXELS_TIP if document.scene.data.pixel_shape else _STANDARDISE_TIP
    return Switch("switch-standardise", "Standardise", tip, switch, document.scene.scaled, shown=shown)


def load_set(document: Document, name: str) -> None:
    document.choose(lambda scene: load_gallery(scene, name, PICTURED.get(name)))


def _gallery(document: Document, shown: bool) -> Tiles:
    source, tip, load = document.scene.source, "Real data, regression, text and graphs.", partial(load_set, document)
    return Tiles("gallery", "More", tip, load, FIRST, _MORE, source.name if source else "", shown=shown)


def _about(scene: Scene) -> str:
    data = scene.data
    text = counted(len(data), "point")
    if data.skipped_rows:
        text += f", {data.skipped_rows:,} skipped"
    if data.gap_count:
        text += f", {counted(data.gap_count, 'gap')} filled"
    return f"{text} · {data.name}" if data.name else text


def _sliders(document: Document, wanted: Callable[[str], bool]) -> list[NumberSlider]:
    """The size and the noise of a generated set."""

    def change(name: str, value: float, dragging: bool) -> None:
        def edit(scene: Scene) -> Scene:
            return scene if getattr(scene.source, name, None) == value else regenerate(scene, **{name: value})

        document.apply(edit, merge=("source", name) if dragging else None)

    source = document.scene.source
    if source is None:
        return []
    return [
        number_slider(document, name, parameter, value, partial(change, name), wanted(name), caption_width=38)
        for name, parameter in recipe_parameters(source.name, _MOST_SLID).items()
        if (value := getattr(source, name, None)) is not None
    ]


def _seed(document: Document, shown: bool) -> Group:
    def typed(text: str) -> None:
        document.apply(lambda scene: regenerate(scene, seed=parse_seed(text)))

    source, tip = document.scene.source, "Another seed draws other points by the same rule."
    seed = "" if source is None or source.seed is None else str(source.seed)
    box = TextBox("value-seed", "Seed", tip, typed, seed, width=72, right_aligned=True)
    return in_row(Caption("seed"), box, shown=shown and bool(seed))


def _features(document: Document, shown: bool) -> Dropdown:
    """For a built-in set of measurements that has more than two."""

    def pick(features: tuple[str, ...]) -> None:
        document.choose(lambda scene: load_gallery(scene, scene.source.name, list(features)) if scene.source else scene)

    source, data = document.scene.source, document.scene.data
    measured = data.dimension and not data.pixel_shape
    entries = _feature_pairs(source.name) if source and source.seed is None and measured else []
    if entries and data.features not in dict(entries).values():
        entries = [*entries, (", ".join(data.features[:4]), data.features)]
    tip = "Which of the measurements the model sees."
    return Dropdown("menu-features", "Features", tip, pick, entries, data.features, shown=shown and bool(entries))


@cache
def _feature_pairs(name: str) -> list[tuple[str, tuple[str, ...]]]:
    data = GALLERY[name].make()
    names = data.features
    short = {name: name.split(" (")[0] for name in names}
    pairs = [(f"{short[a]}, {short[b]}", (a, b)) for a, b in combinations(() if data.pixel_shape else names, 2)]
    return [*pairs, (f"All {len(names)} features", names)] if len(names) > 2 else []
