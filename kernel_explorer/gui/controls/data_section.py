"""The data: the gallery, its size, noise and seed, and standardising."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.formatting import counted
from kernel_explorer.gui.controls.gallery import FIRST, Gallery
from kernel_explorer.gui.controls.slider import ParameterSlider
from kernel_explorer.gui.controls.widgets import (
    Line,
    Menu,
    TextField,
    column,
    label,
    link,
    panel,
    row,
    set_shown,
    switch,
)
from kernel_explorer.parameters import parse_seed
from kernel_explorer.scene.choices import load_gallery, regenerate, switch_standardising
from kernel_explorer.scene.parameter_refs import ParameterRef, recipe_parameters
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.units import switch_note
from kernel_explorer.session.document import Document

_MOST_SLID = 10_000  # points; the box takes more


def set_standardising(document: Document, on: bool) -> None:
    before = document.scene
    if document.apply(lambda scene: switch_standardising(scene, on)) and (note := switch_note(before, document.scene)):
        document.announced.emit(note, False)


class DataSection(QWidget):
    open_requested = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._gallery, self._about = Gallery(document), Line(document)
        self._sliders = {
            name: ParameterSlider(document, name, parameter, partial(self._regenerate, name))
            for name, parameter in recipe_parameters("moons", _MOST_SLID).items()
        }
        self._seed = TextField("Seed", "Another seed draws other points by the same rule.", self._seed_typed)
        self._seed.setObjectName("value-seed")
        self._seeding = panel(row(label("seed"), self._seed))
        self._columns = Menu("Features", "Which of the measurements the model sees.", self._columns_picked)
        self._scale = switch(
            "Standardise",
            "Give every feature mean 0 and spread 1, learned on the training points. The axes keep your units.",
            lambda on: set_standardising(document, on),
        )
        self._open = link("Open…", "Open your own data, or a saved scene (Ctrl+O).", self.open_requested.emit)
        self.setLayout(
            column(
                row(label("DATA", "heading"), None, self._open),
                self._gallery,
                self._about,
                *self._sliders.values(),
                self._columns,
                row(self._scale, None, self._seeding),
                spacing=4,
            )
        )
        document.restyled.connect(self._restyle)
        self._restyle()

    def sync(self, wanted: Callable[[str], bool], all_refs: list[ParameterRef]) -> None:
        scene, whole = self._document.scene, wanted("data")
        source, data = scene.source, scene.data
        self._gallery.sync()
        for name, slider in self._sliders.items():
            value = getattr(source, name, None)
            if source and value is not None:
                slider.declare(recipe_parameters(source.name, _MOST_SLID)[name])
                slider.display(value)
            set_shown(slider, value is not None and (whole or wanted(name)))
        seeded = source is not None and source.seed is not None
        self._seed.display(str(source.seed) if source and seeded else "")
        skipped = f", {data.skipped_rows:,} skipped" if data.skipped_rows else ""
        self._about.set_text(f"{counted(len(data), 'point')}{skipped}{' · ' * bool(data.name)}{data.name}", "muted")
        pairs = _feature_pairs(source.name) if source and not seeded and data.dimension else []
        other = [] if data.features in dict(pairs).values() else [(", ".join(data.features[:4]), data.features)]
        self._columns.offer(pairs + other if pairs else [], data.features)
        self._scale.setChecked(scene.scaled)
        for widget, shown in (
            (self._gallery, whole or wanted("gallery")),
            (self._open, whole),
            (self._about, whole and not (source and source.name in FIRST)),
            (self._columns, whole and bool(pairs)),
            (self._seeding, seeded and (whole or wanted("seed"))),
            (self._scale, data.dimension > 0 and wanted("scale")),
            (self, any(map(wanted, ("data", "gallery", "scale", "n", "noise", "seed")))),
        ):
            set_shown(widget, shown)

    def _regenerate(self, name: str, value: float, dragging: bool) -> None:
        def edit(scene: Scene) -> Scene:
            return scene if getattr(scene.source, name, None) == value else regenerate(scene, **{name: value})

        self._document.apply(edit, merge=("source", name) if dragging else None)

    def _seed_typed(self, text: str) -> bool:
        self._document.apply(lambda scene: regenerate(scene, seed=parse_seed(text)))
        return True

    def _columns_picked(self, features: tuple[str, ...]) -> None:
        self._document.apply(
            lambda scene: load_gallery(scene, scene.source.name, list(features)) if scene.source else scene
        )

    def _restyle(self) -> None:
        self._seed.setFixedWidth(self._document.theme.px(72))
        self._seed.setAlignment(self._sliders["n"].box.alignment())
        for slider in self._sliders.values():
            slider.caption.setMinimumWidth(self._document.theme.px(38))


@cache
def _feature_pairs(name: str) -> list[tuple[str, tuple[str, ...]]]:
    names = GALLERY[name].make().features
    short = {name: name.split(" (")[0] for name in names}
    pairs = [(f"{short[a]}, {short[b]}", (a, b)) for i, a in enumerate(names) for b in names[i + 1 :]]
    return [*pairs, (f"All {len(names)} features", names)] if len(names) > 2 else []
