"""The controls of the model and of the explicit feature map: each a drop-down with its parameters."""

from collections.abc import Callable
from dataclasses import replace

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import MAPS, FeatureMap, FormulaMap
from kernel_explorer.models import MODELS, Model
from kernel_explorer.scene.choices import balance, choose_map, choose_model, pick_map, uneven
from kernel_explorer.scene.parameter_refs import ParameterRef
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.session.controls.declarations import Declaration, FormulaInput, Group, Stretch, in_row
from kernel_explorer.session.controls.parameters import ParameterControls
from kernel_explorer.session.document import Document
from kernel_explorer.session.examples import show_example, show_page
from kernel_explorer.views.controls import HEADING, Button, Caption, Dropdown, Switch
from kernel_explorer.views.pages.examples import few_points_on_a_wave
from kernel_explorer.views.pages.page import TabPage
from kernel_explorer.views.pages.sections import all_pages

_PURPOSES = {"classification": "CLASSIFY", "regression": "FIT A CURVE", "novelty": "OTHER"}
_METHODS = ("pca", "two-samples")


def model_section(
    document: Document, wanted: Callable[[str], bool], refs: list[ParameterRef], parameters: ParameterControls
) -> Group:
    def show_band() -> None:
        show_example(document, few_points_on_a_wave())

    scene = document.scene
    mine = [ref for ref in refs if ref.owner == "model" and wanted(ref.name)]
    switch, band_tip = balance_switch(document, wanted("balance")), "Load a few points on a line. You can undo it."
    lacks_band = scene.model.bayesian and scene.data.dimension != 1 and not document.in_lesson
    alone = not mine and not wanted("model")  # then the switch is the point, and gets a row
    parts: list[Declaration] = [
        in_row(
            Caption("MODEL", "heading"),
            Stretch(),
            *([] if alone else [switch]),
            Button("link-band", "Show me its band", band_tip, show_band, role="link", shown=lacks_band),
        ),
        *([switch] if alone else []),
        replace(model_menu(document), shown=wanted("model")),
        parameters.in_column(mine),
    ]
    return Group(parts, spacing=5, shown=bool(mine) or wanted("model") or switch.shown)


def model_menu(document: Document) -> Dropdown:
    """The models by their purpose, and then the methods that are pages because they fit no model."""

    def pick(chosen: type[Model] | TabPage) -> None:
        if isinstance(chosen, TabPage):
            show_page(document, chosen)
        else:
            document.choose(lambda scene: choose_model(scene, chosen))

    scene, present = document.scene, type(document.scene.model)
    groups: dict[str, list[tuple[str, object]]] = {purpose: [] for purpose in _PURPOSES.values()}
    for cls in MODELS.values():
        if _suits(cls, scene.data) or cls is present:
            task = "novelty" if cls.compares_means else cls.tasks[-1]
            groups[_PURPOSES[task]].append((cls.title, cls))
    if not document.in_lesson:
        groups["OTHER"] += [(page.tab, page) for page in all_pages().values() if page.name in _METHODS]
    entries = [entry for purpose, group in groups.items() if group for entry in [(purpose, HEADING), *group]]
    return Dropdown("menu-model", "Model", scene.model.help, pick, entries, present)


def balance_switch(document: Document, wanted: bool) -> Switch:
    """It is there while the classes are uneven or weighted. Weights given one by one show as a switch that is on."""

    def switch(on: bool) -> None:
        document.apply(lambda scene: balance(scene, on))

    scene = document.scene
    weighted = bool(scene.class_weight) and scene.classes is not None
    text, tip = "Balance", "Weight the classes so that each counts equally, however few points it has."
    if scene.class_weight and scene.class_weight != "balanced":
        given = ", ".join(f"{scene.data.classes[i][:30]} × {number(weight)}" for i, weight in scene.class_weight)
        text, tip = "Class weights", f"{given}. Switch this off to count every class alike."
    shown = wanted and (weighted or (scene.model.takes_weights and uneven(scene)))
    return Switch("switch-balance", text, tip, switch, weighted, shown=bool(shown))


def map_section(
    document: Document, wanted: Callable[[str], bool], refs: list[ParameterRef], parameters: ParameterControls
) -> Group:
    scene = document.scene
    chosen = type(scene.feature_map) if scene.feature_map else None

    def pick(cls: type[FeatureMap] | None) -> None:
        if cls is not chosen:
            document.apply(lambda scene: pick_map(scene, cls))

    def typed(text: str) -> None:
        mapped = choose_map(document.scene, FormulaMap(text=text))
        document.apply(lambda _: mapped)

    entries = [("None", None), *((cls.title, cls) for cls in MAPS.values())]
    menu_tip = "Compute new features φ(x) explicitly, before the kernel."
    formula = scene.feature_map.text if isinstance(scene.feature_map, FormulaMap) else ""
    formula_tip = "Formulas in x1, x2…, separated by commas. Each adds a feature."
    typing = wanted("map") and isinstance(scene.feature_map, FormulaMap)
    mine = [ref for ref in refs if ref.owner == "feature_map" and (wanted(ref.name) or wanted("map"))]
    parts: list[Declaration] = [
        in_row(Caption("FEATURE MAP", "heading"), Stretch(), _table_link(document)),
        Dropdown("menu-map", "Feature map", menu_tip, pick, entries, chosen, shown=wanted("map")),
        FormulaInput("formula-map", "Your features", formula_tip, typed, formula, shown=typing),
        parameters.in_column(mine),
    ]
    return Group(parts, spacing=5, shown=scene.data.dimension > 0 and (bool(mine) or wanted("map")))


def _table_link(document: Document) -> Button:
    def show_table() -> None:
        document.change_view(lambda scene: with_view(scene, side="features"))

    scene = document.scene
    try:
        count = scene.full_kernel.feature_count(scene.data.dimension) if scene.data.dimension else None
    except InputError:
        count = None
    text = counted(count, "feature") if count and count < 1e9 else "Table"
    tip = "Show the features, their count and their learned weights."
    return Button("link-features", text, tip, show_table, role="link", shown=bool(count or scene.feature_map))


def _suits(cls: type[Model], data: Dataset) -> bool:
    if not data.labelled:
        return "novelty" in cls.tasks
    return bool(data.classes) or cls.tasks != ("classification",)
