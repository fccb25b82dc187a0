"""Balance, a point's weight and the threshold, through the window and the command line."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.svm import SVC

from kernel_explorer.analysis.cross_validation import deal
from kernel_explorer.cli.main import main
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import open_scene, save_scene, scene_from_json
from kernel_explorer.files.script import python_script
from kernel_explorer.scene import edits
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.views.tuning.score_map import blank_map, fill
from kernel_explorer.views.tuning.settings import TuningSettings


def rare(**entries):
    """Moons with only twenty points of class 1."""
    scene = scene_from_json({"source": {"name": "moons", "n": 400, "noise": 0.3, "seed": 0}, **entries})
    return edits.delete_points(scene, np.flatnonzero(scene.data.targets == 1)[20:])


def test_balance_appears_for_uneven_classes_and_changes_the_scores(launch):
    assert not launch().find("switch-balance").isVisible()
    app = launch(with_view(rare(), side="scores"))
    assert app.fit.intercept == pytest.approx(-0.3078, abs=5e-5)
    assert app.figure("side").rates == pytest.approx({"precision": 6 / 7, "recall": 0.6, "balanced accuracy": 0.795})
    app.push("switch-balance")
    rates = app.figure("side").rates
    assert (rates["precision"], rates["recall"]) == pytest.approx((0.391, 0.9), abs=5e-4)
    assert app.document.fitted.scores()["train"].accuracy == pytest.approx(0.8636, abs=5e-5)
    app.trigger("undo")
    assert not app.find("switch-balance").isChecked()


def test_the_boundary_follows_a_threshold_that_is_dragged_along_the_roc_curve(launch):
    app = launch(with_view(rare(), side="scores"))
    side, truth, f = app.window.side.picture, app.scene.data.targets, app.fit.values[:, 0]
    plot, curve, _ = side.view.roc
    app.drag(plot.pixels(curve[8]), plot.pixels(curve[60]), widget=side)
    threshold, predicted = app.fit.threshold, app.document.fitted.predicted
    np.testing.assert_array_equal(app.fit.values[:, 0], f)
    np.testing.assert_array_equal(predicted, f > threshold)
    assert (predicted[truth == 0].mean(), metrics.recall_score(truth, predicted)) == pytest.approx(tuple(curve[60]))
    np.testing.assert_allclose(
        app.fit.decision_function(np.vstack(app.figure().surface.boundary)), threshold, atol=1e-3
    )
    app.key(Qt.Key.Key_Right, widget=side)
    assert app.settle().document.fitted.predicted.sum() == predicted.sum() + 1
    app.push("threshold-reset")
    assert app.fit.threshold == 0


def test_a_weight_is_typed_for_the_selection_or_in_the_table_and_shows_in_the_size(launch):
    app = launch()
    point, before = int(app.scene.positions[:, 1].argmax()), app.picture()
    assert not app.shows("value-weight")
    app.document.set_interaction(selection=frozenset({point}))
    app.type_into("value-weight", "6")
    app.document.set_interaction(selection=frozenset())
    assert app.fit.loss_weights.tolist() == [6 if i == point else 1 for i in range(100)]
    x, y = np.rint(app.pixel(*app.scene.positions[point])).astype(int)
    areas = [
        (np.abs(each[y - 13 : y + 14, x - 13 : x + 14] - each[y, x]).sum(axis=2) < 9).sum()
        for each in (before, app.picture())
    ]
    assert areas[1] > 4 * areas[0]
    app.trigger("show-points")
    table = app.settle().window.side.table
    assert not table.points.edit(0, table.model.cells.names.index("weight"), "-1")
    assert table.points.edit(point, table.model.cells.names.index("weight"), "1")
    assert app.fit.loss_weights is None


def weighted(scene, least=0.5):
    weights = np.random.default_rng(0).choice([least, 1, 4], len(scene.data))
    return replace(scene, data=replace(scene.data, weights=weights))


@pytest.mark.parametrize("least", [0.5, 0])
@pytest.mark.parametrize(
    "entries",
    [
        {"model": {"name": "svc"}, "class_weight": "balanced", "threshold": -0.4, "scaled": True},
        {"model": {"name": "svc", "intercept": False}, "kernel": "laplacian"},
        {"model": {"name": "nu-svc"}, "class_weight": {"1": 2}},
        {"model": {"name": "ridge"}, "class_weight": "balanced", "source": {"name": "iris"}},
        {"model": {"name": "logistic"}, "split": {"fraction": 0.25}},
        {"model": {"name": "one-class"}},
        {"model": {"name": "svr"}, "source": {"name": "wave"}},
    ],
    ids=lambda entries: entries["model"]["name"],
)
def test_weights_survive_the_scene_file_and_the_copied_script(entries, least, tmp_path):
    scene = weighted(scene_from_json({"source": {"name": "moons", "n": 50, "noise": 0.3}, **entries}), least)
    save_scene(scene, tmp_path / "a.kex")
    fitted, script, names = fit_scene(scene), python_script(open_scene(tmp_path / "a.kex")), {}
    exec(script, names)
    assert ("Not scikit-learn" in script) == (least == 0)
    np.testing.assert_allclose(names["f"](scene.inputs).reshape(fitted.values.shape), fitted.values, atol=1e-4)
    if scene.task == "classification":
        assert names["predict"](scene.data.items).tolist() == [scene.data.classes[i] for i in fitted.predicted]


def test_tuning_fits_and_scores_with_the_balance():
    scene, settings = rare(class_weight="balanced"), TuningSettings(cells=2, up_span=(1, 10), across_span=(0.5, 2))
    *_, found = fill(scene, settings, blank_map(scene, settings))
    X, y = scene.data.items, scene.data.targets
    theirs, folds = SVC(C=10, gamma=0.5, class_weight="balanced", tol=1e-9), PredefinedSplit(deal(y, 5, 0))
    assert found.measure == "balanced accuracy"
    assert found.scores[1, 0] == pytest.approx(
        cross_val_score(theirs, X, y, cv=folds, scoring="balanced_accuracy").mean()
    )


def test_a_column_of_weights_is_its_rows_repeated_and_is_exported_again(tmp_path, capsys):
    def fit(name, *options):
        assert main(["fit", str(tmp_path / name), "--json", "--class-weight", "Cat=2,5, dog=1", *options]) == 0
        return json.loads(capsys.readouterr().out)

    data, counts = rare().data.take(np.arange(60)), np.arange(60) % 3 + 1
    rows = [f"{a},{30 * b},{('dog', 'cat')[c]}" for (a, b), c in zip(data.items.tolist(), data.targets, strict=True)]
    (tmp_path / "w.csv").write_text("\n".join(["a,b,pet,n", *map("{},{}".format, rows, counts)]))
    (tmp_path / "r.csv").write_text("\n".join(["a,b,pet", *np.repeat(rows, counts)]))
    found = fit("w.csv", "--weights", "n", "--csv", str(tmp_path / "out.csv"))
    assert (found["features"], found["scaled"], found["class_weight"]) == (["a", "b"], True, {"cat": 2.5, "dog": 1})
    np.testing.assert_allclose(np.repeat(found["decision"], counts), fit("r.csv")["decision"], atol=1e-7)
    np.testing.assert_allclose(fit("out.csv")["decision"], found["decision"], atol=1e-9)
    (tmp_path / "w.csv").write_text("\n".join(["a,b,pet,n", *map("{},{}".format, rows, counts - 2)]))
    assert main(["fit", str(tmp_path / "w.csv"), "--weights", "n"]) == 2
    assert "Line 2 has “-1” under “n”" in capsys.readouterr().err


def test_scale_is_scikit_learns_gamma_and_spread_is_the_default(capsys):
    def gamma(*options):
        main(["fit", "iris", "--json", "--scale", "none", *options])
        return float(json.loads(capsys.readouterr().out)["kernel"].removeprefix("rbf(gamma=")[:-1])

    X = scene_from_json({"source": {"name": "iris"}}).data.items
    assert gamma() == gamma("--gamma", "spread") == pytest.approx(1 / X.var(axis=0).sum())
    assert gamma("--gamma", "scale") == gamma("--kernel", "rbf(gamma=scale)") == pytest.approx(1 / (4 * X.var()))
