"""An SVR's C and ε follow the target where the user left them out, by every way in."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import svm

import kernel_explorer as ke
from kernel_explorer.cli.main import main
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.files.scene_file import open_scene, save_scene
from kernel_explorer.models import SVC, SVR, Ridge
from kernel_explorer.models.gaussian_process import GaussianProcess
from kernel_explorer.scene.choices import choose_model, load_data, load_gallery, opening_scene
from kernel_explorer.views.compare.variants import CompareSettings, comparison
from kernel_explorer.views.tuning.score_map import blank_map
from kernel_explorer.views.tuning.settings import TuningSettings

X = np.linspace(0, 6, 40)
UNIT = np.sin(X) / np.sin(X).std()


def loaded(spread, scene=None):
    return load_data(scene or opening_scene(), Dataset(X[:, None], spread * UNIT, target="price"))


@pytest.mark.parametrize(
    ("spread", "C"), [(123456, 1e5), (7.2, 7), (3, 1), (0.3, 1), (0.04, 0.04), (2e-9, 2e-9), (0, 1)]
)
def test_python_fills_in_only_what_was_left_out(spread, C):
    y, epsilon = spread * (UNIT + 3), float(f"{C / 10:g}")
    assert ke.fit(X, y, task="regression").model == ke.fit(X, y, model=ke.SVR()).model == SVR(C, epsilon)
    assert ke.fit(X, y, model=ke.SVR(C=5)).model == SVR(5, epsilon)
    assert ke.fit(X, y, model=ke.SVR(epsilon=0.1)).model == SVR(C, 0.1)
    assert ke.fit(X, y, model=ke.SVR(C=1.0, epsilon=0.1)).model == SVR(1, 0.1)


def test_the_values_that_a_fit_used_count_as_given():
    assert (ke.SVR().C * 2, repr(ke.SVR())) == (2, "SVR(C=1.0, epsilon=0.1, intercept=True)")
    assert ke.fit(X, 1e5 * UNIT, model=ke.fit(X, UNIT).model).model == SVR(1, 0.1)


def test_prices_get_the_curve_that_their_standardised_values_would():
    expected = svm.SVR(gamma=1, tol=1e-9).fit(X[:, None], UNIT).predict(X[:, None])
    assert_allclose(ke.fit(X, 1e5 * UNIT, ke.RBF(1.0)).predict(X[:, None]) / 1e5, expected, atol=1e-5)


def test_the_command_line(tmp_path):
    table, saved = tmp_path / "prices.csv", tmp_path / "saved.kex"
    table.write_text("area,price\n" + "".join(f"{x},{2e5 * y}\n" for x, y in zip(X, UNIT, strict=True)))

    def model(source, *options):
        assert main(["fit", str(source), *options, "--save", str(tmp_path / "out.kex")]) == 0
        return open_scene(tmp_path / "out.kex").model

    assert model(table) == model(table, "--model", "svr") == SVR(2e5, 2e4)
    assert (model(table, "--C", "1"), model(table, "--epsilon", "0.1")) == (SVR(1, 2e4), SVR(2e5, 0.1))
    save_scene(replace(loaded(2e5), model=SVR(1, 0.1)), saved)
    assert model(saved) == model(saved, "--model", "svr") == SVR(1, 0.1)
    assert {model(name) for name in ("wave", "curve", "step", "sinc")} == {SVR(1, 0.1)}


def test_loading_data_and_choosing_models():
    prices = loaded(2e5)
    assert prices.model == choose_model(choose_model(prices, Ridge), SVR).model == SVR(2e5, 2e4)
    assert loaded(7, loaded(3)).model == SVR(7, 0.7)
    tuned = replace(prices, model=SVR(9e6, 2e4))
    assert (loaded(4e5, tuned).model, loaded(40, tuned).model) == (SVR(9e6, 4e4), SVR(40, 4))
    assert (load_gallery(tuned, "wave").model, load_gallery(tuned, "moons").model) == (SVR(1, 0.1), SVC(1))
    panels = comparison(choose_model(prices, Ridge), CompareSettings(by="model")).variants
    assert [panel.scene.model for panel in panels] == [SVR(2e5, 2e4), Ridge(), GaussianProcess()]


@pytest.mark.parametrize("spread", [1e5, 1e-14])
def test_spans_and_sliders_move_with_the_target(spread, launch):
    settings = TuningSettings(up="C", across="epsilon")
    plain, moved = blank_map(loaded(1), settings), blank_map(loaded(spread), settings)
    assert_allclose([moved.up.values, moved.across.values], spread * np.array([plain.up.values, plain.across.values]))
    grid = comparison(loaded(spread), CompareSettings(by="grid")).variants
    assert_allclose([panel.scene.model.C / spread for panel in grid[::3]], [0.1, 10, 1000])
    app = launch(loaded(spread))
    for name in ("C", "epsilon"):
        before, slider = getattr(app.scene.model, name), app.find(f"slider-{name}")
        slider.setValue(slider.value() + 1)
        assert before < getattr(app.scene.model, name) < 1.2 * before
