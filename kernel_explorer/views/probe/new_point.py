"""A point that the user makes up: what the model says of it, and the support vectors with the largest k."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import F, Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.tabled_points import quickest_form
from kernel_explorer.formatting import number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import View
from kernel_explorer.views.probe.terms import Probe, ProbeSettings, probe, probe_selected

MOST_ALIKE = 12


@dataclass(frozen=True, eq=False)
class Judgement:
    probe: Probe
    answer: str  # a class, a number, inside or outside
    reason: str  # f, where one value decides
    rows: Array  # of the support vectors with the largest k to the point, the largest first
    similarities: Array


def depends_on(request: Request) -> object:
    return request.fitted, request.view.get(ProbeSettings)


def compute(request: Request) -> Iterator[Judgement]:
    yield judgement(request.fitted, probe(request.fitted, request.view, closest=True))


class NewPointPage(View[F]):
    depends_on = staticmethod(depends_on)
    selected = staticmethod(probe_selected)
    settings = ProbeSettings
    worked_by_hand = True
    has_axes = False
    narrow_shape = 1.1

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return False


def judgement(fitted: SceneFit, found: Probe) -> Judgement:
    scene, fit = fitted.scene, fitted.fit
    similarities = np.zeros(0)
    if len(fit.support):
        kernel, items = quickest_form(scene, fit.kernel)
        similarities = kernel(scene.scaler(found.item), items[scene.data.train[fit.support]])[0]
    alike = np.argsort(-similarities, kind="stable")[:MOST_ALIKE]
    return Judgement(found, *_words(fitted, found), scene.data.train[fit.support[alike]], similarities[alike])


def alike_title(fitted: SceneFit) -> str:
    return f"The {'support vectors' if fitted.fit.model.sparse else 'training points'} with the largest k"


def _words(fitted: SceneFit, found: Probe) -> tuple[str, str]:
    fit, classes, value = fitted.fit, fitted.scene.data.classes, f"f = {number(found.value)}"
    if fit.task == "regression":
        return number(found.value, 4), ""
    if fit.task == "novelty":
        return "inside" if found.predicted > 0 else "outside", value
    return classes[int(found.predicted)], "" if found.pair.name else value
