"""Switching Standardise keeps what the parameters mean, and the sliders span what suits the data."""

from dataclasses import replace

import numpy as np
import pytest

import kernel_explorer as ke
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.scene.choices import choose_kernel, switch_standardising
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.units import switch_note

DAYS = np.arange(0, 16_000, 60.0)
SERIES = Dataset(DAYS[:, None], DAYS / 8000 + np.sin(2 * np.pi * DAYS / 365.25), features=("day",), dates=("day",))


def series(kernel, feature_map=None):
    return Scene(SERIES, kernel, ke.Ridge(0.1), feature_map, scaled=True)


@pytest.mark.parametrize(
    "scene",
    [
        series(ke.RBF(3)),
        series(ke.Laplacian(2)),
        series(2 * ke.Matern32(0.5) + ke.RBF(0.1) * ke.Periodic(0.079)),
        series(ke.Linear(), ke.Nystroem(gamma=2, count=20)),
    ],
)
def test_one_feature_gives_the_same_curve_in_either_unit(scene):
    raw = switch_standardising(scene, False)
    assert fit_scene(raw).values == pytest.approx(fit_scene(scene).values, abs=1e-6)
    again = switch_standardising(raw, True)
    assert (again.kernel, again.feature_map) == (scene.kernel, scene.feature_map)
    for ref in (ref for ref in parameter_refs(raw).values() if ref.parameter.name in ("gamma", "period")):
        assert ref.parameter.slider.low < ref.get(raw) < ref.parameter.slider.high


def test_a_period_from_the_menu_and_its_slider_suit_days():
    scene = choose_kernel(replace(series(ke.RBF()), scaled=False), ke.Periodic)
    span = parameter_refs(scene)["period"].parameter.slider
    assert span.low < 365 < span.high and span.low < scene.kernel.period < span.high


def test_the_switch_in_the_window_keeps_the_curve(launch):
    app = launch(series(ke.RBF(3)))
    before = app.fit.values
    switch = next(
        each
        for each in app.window.sidebar.findChildren(type(app.find("switch-intercept")))
        if each.text() == "Standardise"
    )
    app.push(switch)
    assert not app.scene.scaled and app.fit.values == pytest.approx(before, abs=1e-6)


@pytest.mark.parametrize(
    ("kernel", "kept"), [(ke.RBF(3) * ke.Periodic(0.079), True), (ke.Sigmoid(), False), (ke.Polynomial(), False)]
)
def test_a_kernel_that_cannot_be_converted_gets_a_message(kernel, kept):
    scene = series(kernel)
    assert bool(switch_note(scene, switch_standardising(scene, False))) != kept
