"""Beat the SVM: the user's lines, and the optimum that they are measured against."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.bands import Band, errors, hinge_loss, judge_line
from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.kernels import Linear
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Line, LinesSettings

MAX_ARROWS = 4


@dataclass(frozen=True, eq=False)
class Optimum:
    band: Band
    weights: Array  # w
    terms: Array  # αᵢyᵢxᵢ, a row each; where they are many, their sum for each class
    names: list[tuple[str, int]]  # each term's label and class


@dataclass(frozen=True, eq=False)
class Contest:
    settings: LinesSettings
    bands: list[Band]  # one per line; none unless there are two classes to separate
    optimum: Optimum | None  # of a linear SVM
    mistaken: Array  # the rows that a lone line gets wrong, while it has the canvas to itself


def compute(request: Request, box: Box) -> Contest | None:
    scene, settings = request.fitted.scene, request.view.get(LinesSettings)
    if scene.data.dimension != 2 or not settings.in_use:
        return None
    if scene.classes is None or len(scene.classes) != 2:
        return Contest(settings, [], None, np.zeros(0, int))
    with np.errstate(all="ignore"):
        bands, (points, signs) = [judged(scene, line) for line in settings.lines], _points_and_signs(scene)
        wrong = np.zeros(len(signs), bool)
        if len(bands) == 1 and settings.hides_model:
            wrong = signs * (points @ bands[0].normal + bands[0].offset) <= 0
        return Contest(settings, bands, optimum(request.fitted), scene.data.train[wrong])


def judged(scene: Scene, line: Line) -> Band:
    """The line's band, errors and cost on the training points of two classes, in the units that the model sees."""
    a, b = scene.scaler(np.reshape(line, (2, 2)))
    return judge_line(*_points_and_signs(scene), a, b, scene.model.values().get("C", 1.0), scene.loss_weights)


def optimum(fitted: SceneFit) -> Optimum | None:
    """None unless this is the finished, linear SVM of two classes, and its w is more than rounding error."""
    fit, scene = fitted.fit, fitted.scene
    linear = scene.model.max_margin and scene.full_kernel == Linear() and not fit.threshold
    if not (linear and fit.status == "optimal" and len(fit.pairs) == 1) or fit.weights is None:
        return None
    if np.ptp(fit.values) < 1e-9 * np.abs(fit.values).max() or not fit.weights.any():
        return None
    w, (_, signs) = fit.weights[:, 0], _points_and_signs(scene)
    norm, leads = float(np.hypot(*w)), signs * fit.values[:, 0]
    weights = fit.all_loss_weights
    hinge = hinge_loss(leads, 1.0, weights * fit.bound[:, 0])  # only a point at the bound can have any
    cost = norm**2 / 2 + (scene.model.values()["C"] * hinge if hinge else 0.0)
    band = Band(w / norm, fit.intercept / norm, 1 / norm, errors(leads[weights > 0]), hinge, cost)
    data, terms = scene.data, fit.coef * fit.items
    if len(fit.support) <= MAX_ARROWS:
        rows = fit.support[np.argsort(-np.abs(fit.dual_coef), kind="stable")]
        names = [(f"αyx of point {data.train[row]}", int(fit.targets[row])) for row in rows]
        return Optimum(band, w, terms[rows], names)
    classes = np.unique(fit.targets).tolist()
    sums = np.array([terms[fit.targets == each].sum(axis=0) for each in classes])
    return Optimum(band, w, sums, [(f"Σ αyx of class {data.classes[each][:20]}", each) for each in classes])


def _points_and_signs(scene: Scene) -> tuple[Array, Array]:
    assert scene.classes is not None
    train = scene.data.train
    return scene.inputs[train], np.where(scene.targets[train] == scene.classes[1], 1.0, -1.0)
