"""The baseline, filled gaps, the last rows and pixels, in the report and in the copied script."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import root_mean_squared_error

import kernel_explorer as ke
from kernel_explorer.cli.main import main
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.report import report
from kernel_explorer.files.scene_file import save_scene
from kernel_explorer.files.script import python_script
from kernel_explorer.scene.choices import load_gallery
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.views.tuning.learning import blank_learning, learning_curves
from kernel_explorer.views.tuning.settings import TuningSettings
from kernel_explorer.views.tuning.validation import blank_curves, validation_curves
from tests.files.running_scripts import assert_agrees, run
from tests.made_data import gappy, pictures


@pytest.mark.parametrize("weights", [None, np.arange(90) % 3 + 1.0])
@pytest.mark.parametrize("split", [Split(), Split(0.3, 1), Split(0.25, last=True)])
def test_the_baseline_is_a_dummy_models(split, weights):
    scene = hold_out(gappy(classes=3, weights=weights)[0], split)
    data, X = scene.data, scene.data.items
    train, scored = data.train, data.test if split.fraction else data.train
    dummy = DummyClassifier().fit(X[train], data.labels[train], data.train_weights)
    fitted = fit_scene(replace(scene, class_weight="balanced"))
    assert fitted.baseline().answer == dummy.predict(X)[0]
    assert report(fitted)["baseline"] == (dummy.predict(X) != data.labels)[scored].sum()
    y = np.arange(90.0) ** 2
    found = report(fit_scene(replace(scene, data=replace(data, targets=y, classes=()), model=ke.SVR())))
    dummy = DummyRegressor().fit(X[train], y[train], data.train_weights)
    assert found["baseline"] == pytest.approx(root_mean_squared_error(y[scored], dummy.predict(X[scored])))


def test_a_one_class_model_has_no_baseline():
    assert report(fit_scene(replace(gappy()[0], model=ke.OneClass())))["baseline"] is None


def test_fit_and_tune_state_both_choices(tmp_path, capsys):
    scene, X = gappy(times=-np.arange(90.0))
    save_scene(hold_out(scene, Split(0.2, last=True)), path := tmp_path / "a.kex")
    main(["fit", str(path), "--json"])
    found = json.loads(capsys.readouterr().out)
    assert (found["split"], found["filled_gaps"], found["baseline"]) == ("last", np.isnan(X).sum(), 9)
    main(["fit", str(path)])
    main(["tune", str(path), "--cells", "2"])
    printed = capsys.readouterr().out
    for words in ("the last 18 by date", f"{np.isnan(X).sum()} gaps", "“a” would get 9 wrong (50.0%)", "time order"):
        assert words in printed


@pytest.mark.parametrize("model", [ke.SVC(), ke.Logistic(), ke.OneClass(), ke.SVC(C=1e-9)])
@pytest.mark.parametrize("scaled", [False, True])
def test_the_script_fills_the_gaps_and_tests_on_the_last_rows(model, scaled, capsys):
    scene, X = gappy()
    scene = hold_out(replace(scene, model=model, scaled=scaled), Split(0.2, last=True))
    names = assert_agrees(scene, capsys)
    np.testing.assert_array_equal(names["X_test"], X[72:])
    assert list(names["predict"](X)) == list(names["predict"](scene.data.items))
    script = python_script(scene)
    assert 'SimpleImputer(strategy="median"' in script
    assert "# The test points are the last 18 in row order." in script


@pytest.mark.parametrize("times", [None, np.random.default_rng(0).permutation(90) // 2 * 1.0])
def test_the_scripts_curves_are_the_windows(times):
    scene = hold_out(gappy(width=4, times=times, pixel_shape=PixelShape(2, 2))[0], Split(0.2, last=True))
    for page, name, blank, curves in (
        ("validation", "validation_curve", blank_curves, validation_curves),
        ("learning", "learning_curve", blank_learning, learning_curves),
    ):
        settings = TuningSettings(page=page, folds=3)
        *_, shown = curves(scene, settings, blank(scene, settings))
        names = run(with_view(scene, side="tuning", settings={"tuning": settings}))
        np.testing.assert_array_equal(list(names[name].values()), shown.errors)


@pytest.mark.parametrize("weights", [None, np.arange(60) % 4 + 1.0])
@pytest.mark.parametrize("model", [ke.SVC(C=10), ke.SVC(C=1e-9)])
def test_the_script_standardises_pixels_together(model, weights, capsys):
    scene = pictures(60, 4, 2)
    assert_agrees(replace(scene, data=replace(scene.data, weights=weights), model=model), capsys)


@pytest.mark.parametrize(("levels", "dtype", "bytes_each"), [(256, float, 1.6), (0, np.float32, 5.5), (0, float, 11)])
@pytest.mark.parametrize("gaps", [None, np.eye(30, 1024, dtype=bool)])
def test_many_values_are_compressed_with_no_loss(levels, dtype, bytes_each, gaps):
    scene = pictures(30, 32, 2, levels and levels - 1)
    X = scene.data.items.astype(dtype).astype(float)
    scene = replace(scene, data=replace(scene.data, items=X, gaps=gaps))
    np.testing.assert_array_equal(run(scene)["X"], X if gaps is None else np.where(gaps, np.nan, X))
    assert len(python_script(scene)) < bytes_each * X.size + 3_000


def test_the_script_of_the_digits_is_small_and_predicts_alike():
    scene = hold_out(load_gallery(gappy()[0], "digits"), Split(0.25))
    assert len(python_script(scene)) < 150_000
    assert list(run(scene)["predict"](scene.data.items)) == [str(each) for each in fit_scene(scene).predicted]


@pytest.mark.parametrize("model", [ke.SVC(C=10), ke.SVC(C=1e-9)])
def test_the_script_of_many_classes_predicts_alike(model):
    scene = replace(pictures(56, 4, 14), model=model)
    expected = np.array(scene.data.classes)[fit_scene(scene).predicted]
    assert list(run(scene)["predict"](scene.data.items)) == list(expected)
