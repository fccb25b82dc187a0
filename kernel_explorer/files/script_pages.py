"""What the open pages compute apart from the fit, as Python source for the copied script."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.analysis.spectrum import MAX_ANALYSED
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.files.script_curves import learning_code, validation_code, variance_code
from kernel_explorer.files.script_points import inputs_code
from kernel_explorer.files.script_values import array_code
from kernel_explorer.kernels import expression
from kernel_explorer.kernels.maps.approximating import Nystroem
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import View
from kernel_explorer.views.feature_space.components import ComponentsPage, projection
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.registry import VIEWS, view_class
from kernel_explorer.views.scores.figure import ScoresSettings
from kernel_explorer.views.scores.two_samples import TwoSamplesPage, shuffled
from kernel_explorer.views.tuning.learning import LearningPage
from kernel_explorer.views.tuning.validation import ValidationPage
from kernel_explorer.views.tuning.variance import VariancePage


def page_code(fitted: SceneFit, imports: set[str]) -> list[str]:
    """Blocks to follow the fit's source, which defines X and y, and any `fill`, `standardise` and weights."""
    scene, blocks = fitted.scene, []
    pages = {view_class(name, scene.view) for name in (scene.main_view, scene.view.side) if name in VIEWS}
    for page in (each for each in _CODE if each in pages):
        with suppress(InputError, Unavailable):  # the page has nothing to show either
            blocks += _CODE[page](fitted, imports)
    if blocks:
        imports.add("import kernel_explorer as ke")
    return blocks


def _seen(scene: Scene) -> str:
    """The training points as the kernel takes them."""
    if scene.data.kind == "matrix":
        return "X[:, 1 + X[:, 0].astype(int)]"
    return inputs_code(scene, "X")


def _kernel(scene: Scene) -> str:
    """As an argument. Word weights and landmarks are those that the fit learned, from the points that have weight."""
    text = repr(expression(scene.full_kernel))
    if not (isinstance(scene.feature_map, Nystroem) or scene.data.kind == "text"):
        return text
    counted = _seen(scene) if scene.loss_weights is None else f"{_seen(scene)}[weights > 0]"
    return f"ke.parse_kernel({text}).adapted({counted}), adapt=False"


def _among(scene: Scene, rows: str, columns: str) -> str:
    """These rows of the training points. A given matrix also keeps only these columns."""
    points = f"{_seen(scene)}[{rows}]"
    return f"{points}[:, {columns}]" if scene.data.kind == "matrix" else points


def _components(fitted: SceneFit, imports: set[str]) -> list[str]:
    scene, settings = fitted.scene, fitted.scene.view.get(FeatureSpaceSettings)
    projection(fitted, settings)  # which refuses whatever the page does
    ids, items, lines = scene.data.ids[scene.data.train], _seen(scene), []
    if not np.array_equal(sample := steady_sample(ids, MAX_ANALYSED), steady_sample(np.arange(len(ids)), MAX_ANALYSED)):
        items = _among(scene, "analysed", "analysed")
        lines.append(f"analysed = {array_code(sample)}  # the sample that chooses the components")
    lines.append(f"pca = ke.kernel_pca({items}, {_kernel(scene)}, components={max(settings.across, settings.up)})")
    lines.append('print("kernel PCA eigenvalues:", pca.eigenvalues)  # pca.scores has the points\' coordinates')
    return ["\n".join(lines)]


def _two_samples(fitted: SceneFit, imports: set[str]) -> list[str]:
    scene = fitted.scene
    (second, first), seed = shuffled(fitted, scene.view, quick=True).names, scene.view.get(ScoresSettings).seed
    samples = ", ".join(_among(scene, rows, "np.append(a, b)") for rows in "ab")
    weights = "" if scene.data.weights is None else ", sample_weight=sample_weight[np.append(a, b)]"
    return [
        f"a, b = np.flatnonzero(y == {first!r}), np.flatnonzero(y == {second!r})\n"
        f"test = ke.mmd({samples}, {_kernel(scene)}, seed={seed}{weights})\n"
        'print("MMD squared:", test.statistic, "p:", test.p_value)'
    ]


_CODE: dict[type[View], Callable[[SceneFit, set[str]], list[str]]] = {
    ComponentsPage: _components,
    TwoSamplesPage: _two_samples,
    ValidationPage: validation_code,
    LearningPage: learning_code,
    VariancePage: variance_code,
}
