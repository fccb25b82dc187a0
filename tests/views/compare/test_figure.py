from dataclasses import replace

import numpy as np
import pytest
from sklearn import svm

from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.kernels import RBF, Linear, Polynomial, Sigmoid
from kernel_explorer.models import SVC
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.compare import figure as compare
from kernel_explorer.views.compare.variants import CompareSettings, comparison
from kernel_explorer.views.registry import VIEWS
from tests.lessons.wording import step_of


def request_for(name, changes=None, **settings):
    scene = adjust(replace(load_gallery(opening_scene(), name), **changes or {}), CompareSettings, **settings)
    return Request("compare", VIEWS["compare"], fit_scene(scene), scene.view, 600, 400)


def panels(*given, **settings):
    return final_frame(request_for(*given, **settings)).figure.panels


def test_the_support_vectors_of_the_three_by_three_grid():
    found = panels("sixteen", by="grid", rows=(0.001, 1, 100), columns=(0.1, 1, 5))
    assert [panel.scores[-1].full for panel in found] == [
        f"{n} support vectors" for n in (16, 16, 16, 12, 11, 15, 4, 10, 15)
    ]
    assert found[5].variant.title == "C = 1, γ = 5"


def test_listed_kernels():
    texts = ("linear", "poly(degree=3, coef0=0)", "rbf")
    found = panels("sixteen", {"kernel": RBF(2.0), "model": SVC()}, kernels=texts)
    assert [panel.variant.scene.kernel for panel in found] == [Linear(), Polynomial(3, 2.0, 0.0), RBF(2.0)]
    assert [len(panel.thumbnail.fitted.fit.support) for panel in found] == [5, 4, 12]


def test_the_scenes_own_kernel_and_model_are_among_the_panels():
    assert panels("moons", {"kernel": Sigmoid()})[-1].variant.scene.kernel == Sigmoid()
    assert Polynomial(5) in [panel.variant.scene.kernel for panel in panels("moons", {"kernel": Polynomial(5)})]
    assert [panel.variant.title for panel in panels("wave", by="model")] == [
        "SVR, C = 10, ε = 0.1",
        "Ridge, λ = 1",
        "Gaussian process, s² = 0.25",
    ]


def test_data_sets_are_scored_on_their_test_points():
    found = panels("moons", by="data")
    assert len(found) == 9
    for panel in found[2::3]:
        data, gamma = panel.variant.scene.data, panel.variant.scene.kernel.gamma
        rival = svm.SVC(C=10, gamma=gamma, tol=1e-9).fit(data.items[data.train], data.targets[data.train])
        wrong = np.count_nonzero(rival.predict(data.items[data.test]) != data.targets[data.test])
        assert panel.scores[0].full == f"test: {wrong} of 40 wrong"


def test_one_model_keeps_its_features_on_each_data_set():
    scene = step_of("margins", "A generic map").scene
    found = comparison(scene, scene.view.get(CompareSettings)).variants
    assert [variant.title for variant in found] == ["XOR", "Four blobs", "Rare class"]
    for variant in found:
        data = variant.scene.data
        rival = svm.SVC(kernel="poly", degree=2, gamma=1, coef0=1, tol=1e-9).fit(data.items, data.targets)
        assert fit_scene(variant.scene).values[:, 0] == pytest.approx(rival.decision_function(data.items), abs=1e-3)


def test_slow_panels_are_shown_as_unsolved_and_never_with_an_unfinished_fit(monkeypatch):
    monkeypatch.setattr(compare, "_QUICK", -1)
    first, *_, last = figures = list(compare.compute(request_for("moons")))
    assert not any(panel.thumbnail for panel in first.panels)
    assert all(panel.thumbnail for panel in last.panels)
    assert {p.thumbnail.fitted.fit.status for figure in figures for p in figure.panels if p.thumbnail} == {"optimal"}


def test_looking_around_refits_nothing():
    request = request_for("moons")
    before, after = (final_frame(replace(request, width=width)).figure.panels for width in (600, 700))
    assert all(a.thumbnail.fitted.fit is b.thumbnail.fitted.fit for a, b in zip(before, after, strict=True))


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("matrix", {}, "only one choice"),
        ("moons", {"kernels": ("rbf(", "linear")}, ""),
        ("moons", {"by": "model", "models": ("svc", "forest")}, "forest"),
        ("moons", {"by": "data", "sets": ("mars",)}, "mars"),
        ("moons", {"by": "data", "sets": ("matrix",)}, "needs coordinates"),
        ("matrix", {"kernels": ("rbf", "linear")}, "needs coordinates"),
        ("moons", {"by": "grid", "rows": (-1.0, 1.0)}, "greater than 0"),
    ],
)
def test_odd_settings_give_a_sentence(name, settings, words):
    frame = final_frame(request_for(name, **settings))
    assert frame.figure is None
    assert frame.message
    assert words in frame.message
