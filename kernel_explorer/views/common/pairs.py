"""One output of a fit as a model in its own right, for the views that can show only one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.kernels import Kernel
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import ALL_CLASSES, PairSettings
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.controls import Caption, ControlRow, Dropdown
from kernel_explorer.views.gestures import Editor

_MOST_LISTED = 15  # pairs in one menu, which is those of six classes
_TIP = "Each pair of classes has a model of its own, and they vote. Choose the one to look at."


@dataclass(frozen=True, eq=False)
class Pair:
    fitted: SceneFit  # with one output or none, unless it stands for all classes; its roles and mistakes are its own
    rows: Array  # the points that the output is about: those of its two classes, or else all
    name: str = ""  # "a vs b" where there are other outputs


def output_index(fitted: SceneFit, view: ViewState) -> int:
    output = view.get(PairSettings).output
    return output if 0 <= output < fitted.output_count else 0


def wants_all_classes(fitted: SceneFit, view: ViewState) -> bool:
    return fitted.output_count > 1 and view.get(PairSettings).output == ALL_CLASSES


def chosen_pair(fitted: SceneFit, view: ViewState) -> Pair:
    return pair_at(fitted, output_index(fitted, view))


def pair_at(fitted: SceneFit, index: int) -> Pair:
    fit, data = fitted.fit, fitted.scene.data
    if fitted.output_count < 2:
        return Pair(fitted, np.arange(len(data)))
    only, classes = [index], np.asarray(fit.classes)[list(fit.pairs[index])]
    single = replace(
        fit,
        classes=classes,
        pairs=((0, 1),),
        compact_coef=fit.coef[:, only],
        intercepts=fit.intercepts[only],
        compact_values=fit.values[:, only],
        norms=fit.norms[only],
        flat=fit.flat[only],
        compact_bound=fit.bound[:, only],
        solved_weights=None if fit.solved_weights is None else fit.solved_weights[:, only],
        unfinished=[],
    )
    members, values, roles = np.isin(data.targets, classes), fitted.values[:, only], np.zeros(len(data), int)
    roles[data.train] = single.roles
    predicted = single.predictions(values)
    wrong = members & (predicted != data.targets)
    narrowed = SceneFit(fitted.scene, single, lambda: values, fitted.coef[:, only], roles, predicted, wrong)
    return Pair(narrowed, np.flatnonzero(members), " vs ".join(data.classes[i] for i in classes))


def pair_points(fitted: SceneFit) -> Scene:
    return replace(fitted.scene, data=fitted.scene.data.take(chosen_pair(fitted, fitted.scene.view).rows))


def data_kernel(fitted: SceneFit) -> Kernel:
    """The kernel that every output shares, ready for the training points even where they allow no model."""
    scene = fitted.scene
    return fitted.fit.kernel if fitted.fit.has_model else scene.full_kernel.adapted(scene.inputs[scene.data.train])


def pair_menu(editor: Editor, offers_all: bool = False) -> Dropdown | ControlRow:
    fitted, view = editor.fitted, editor.scene.view
    chosen = None
    if fitted:
        chosen = ALL_CLASSES if offers_all and wants_all_classes(fitted, view) else output_index(fitted, view)
    whole = [("All classes", ALL_CLASSES)] if offers_all else []

    def pick(output: int) -> None:
        editor.adjust(PairSettings, output=output)

    if fitted and chosen is not None and fitted.output_count > _MOST_LISTED:
        return _class_menus(fitted, chosen, whole, pick)
    names = fitted.output_names() if fitted and fitted.fit.has_model else []
    entries = [*((name, i) for i, name in enumerate(names)), *whole]
    return Dropdown("pair", "Pair of classes", _TIP, pick, entries, chosen, characters=0, shown=len(names) > 1)


def _class_menus(
    fitted: SceneFit, chosen: int, whole: list[tuple[str, int]], pick: Callable[[int], None]
) -> ControlRow:
    """A menu for each class of the pair. Every entry's value is the output that it leads to."""
    names, pairs = fitted.scene.class_names, fitted.fit.pairs
    outputs = {pair: output for output, pair in enumerate(pairs)}

    def against(rival: int) -> list[tuple[str, int]]:
        return [(name, outputs[min(i, rival), max(i, rival)]) for i, name in enumerate(names) if i != rival]

    if chosen == ALL_CLASSES:  # a class then comes with the rival that leaves it the narrowest margin
        norms = np.nan_to_num(fitted.fit.norms)
        first = [(name, max((each for _, each in against(i)), key=norms.__getitem__)) for i, name in enumerate(names)]
        second = []
    else:
        first, second = against(pairs[chosen][1]), against(pairs[chosen][0])
    return ControlRow(
        [
            Dropdown("pair", "One class of the pair", _TIP, pick, [*whole, *first], chosen, characters=0),
            Caption("vs", shown=bool(second)),
            Dropdown("rival", "The other class", _TIP, pick, second, chosen, characters=0, shown=bool(second)),
        ]
    )
