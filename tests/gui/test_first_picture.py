"""What the window first shows of a file's points."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import Qt
from sklearn.datasets import load_wine
from sklearn.decomposition import KernelPCA

import kernel_explorer as ke
from kernel_explorer.cli.main import main
from kernel_explorer.datasets.dataset import Dataset, Level
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.engine.wording import describe_point
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import open_scene, save_scene
from kernel_explorer.gui.tables.points import PointInspector
from kernel_explorer.kernels import RBF, Linear
from kernel_explorer.models import SVC, SVR, OneClass
from kernel_explorer.scene import choices
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.views.compare.variants import CompareSettings, comparison
from kernel_explorer.views.tuning.score_map import blank_map
from kernel_explorer.views.tuning.settings import TuningSettings

CLOUD = np.random.default_rng(0).normal(size=(60, 2))
HALVES = (CLOUD[:, 0] > 0).astype(int)


def imported(items, targets, classes, **more):
    data = Dataset(items, targets, classes, file_columns=("x1", "x2", "class"), **more)
    return choices.load_data(choices.opening_scene(), data)


@pytest.mark.parametrize(("common", "rare"), [("ok", "fraud"), ("healthy", "ill")])
def test_a_model_with_one_answer_names_it(common, rare, launch, tmp_path, capsys, monkeypatch):
    labels, said = [rare] * 3 + [common] * 57, f"predicts one class, “{common}”"
    for model in (SVC(), ke.Logistic(), ke.Ridge(100)):
        for kernel in (RBF(0.1), Linear()):
            fit = ke.fit(CLOUD, labels, kernel, model)
            assert set(fit.predict(CLOUD)) == {common} and said in fit.message
    assert "one class" not in ke.fit(CLOUD, labels, RBF(50), SVC(100)).message
    table, saved = tmp_path / "rare.csv", tmp_path / "rare.kex"
    table.write_text("a,b,label\n" + "".join(f"{a},{b},{c}\n" for (a, b), c in zip(CLOUD, labels, strict=True)))
    main(["fit", str(table), "--save", str(saved)])
    assert said in capsys.readouterr().out
    notices = []
    monkeypatch.setattr("kernel_explorer.views.canvas.view.draw_notice", lambda ink, rect, text: notices.append(text))
    launch(open_scene(saved))
    assert said in notices[-1]


def test_every_class_shows_until_a_pair_is_chosen(launch):
    wine = load_wine()
    app = launch(imported(wine.data, wine.target, ("a", "b", "c")))
    expected = KernelPCA(2, kernel="rbf", gamma=app.scene.kernel.gamma).fit_transform(app.scene.inputs)
    assert_allclose(np.abs(app.figure().places), np.abs(expected), atol=1e-8)
    assert app.find("pair").currentText() == "All classes"
    app.pick(app.find("pair"), "a vs b")
    assert app.figure().norm and len(app.figure().places) == (wine.target < 2).sum()
    app.pick(app.find("pair"), "All")
    app.push("inspector-probe")
    values = app.document.fitted.values[0]
    closest = min(("a vs b", "a vs c"), key=lambda name: abs(values[["a vs b", "a vs c"].index(name)]))
    assert len(app.figure().places) == len(wine.data) and app.figure().probe.pair.name == closest


@pytest.mark.parametrize("name", ["iris", "penguins"])
def test_the_command_line_shows_every_class_too(name, tmp_path):
    main(["render", name, "-o", str(tmp_path / "first.svg")])
    assert "of the 3 classes" in (tmp_path / "first.svg").read_text()


def test_thin_columns_fill_the_canvas_unless_a_margin_is_to_scale(launch):
    app = launch(imported(CLOUD * (1, 4), HALVES, ("a", "b")))

    def unit_lengths():
        return np.abs(app.settle().pixel(1, 1) - app.pixel(0, 0))

    def filled():
        return unit_lengths()[0] * np.ptp(CLOUD[:, 0]) / app.canvas.view.plot(app.scene).rect.width

    assert filled() > 0.8
    app.document.apply(lambda scene: choices.choose_kernel(scene, Linear))
    assert_allclose(*unit_lengths())
    app.trigger("undo")
    assert filled() > 0.8
    app.trigger("beat")
    assert_allclose(*unit_lengths())
    app.trigger("beat")
    assert filled() > 0.8
    assert imported(CLOUD, HALVES, ("a", "b")).view.aspect == 1


def test_names_from_a_file_are_never_ranked(tmp_path, capsys, launch):
    scene = choices.choose_model(imported(CLOUD[:, :1], HALVES, ("cat", "dog")), SVR)
    save_scene(scene, tmp_path / "names.kex")
    assert main(["fit", str(tmp_path / "names.kex"), "--json"]) == 1
    found = json.loads(capsys.readouterr().out)
    assert (found["status"], found["model"], found["decision"]) == ("no-model", "svr", None)
    assert "holds names" in found["message"]
    with pytest.raises(InputError, match="holds names"):
        blank_map(scene, TuningSettings())
    panels = [each.scene for each in comparison(scene, CompareSettings(by="model")).variants]
    assert [each.model for each in panels if not fit_scene(each).fit.has_model] == [scene.model]
    assert not launch(with_view(scene, side="solver")).fit.has_model
    numbered = replace(scene, data=replace(scene.data, classes=("3", "4")))
    assert set(fit_scene(numbered).fit.targets) == {3, 4}
    assert fit_scene(choices.choose_model(choices.load_gallery(scene, "iris"), SVR)).fit.task == "regression"


def test_points_without_labels(launch):
    app = launch(with_view(imported(CLOUD, np.zeros(60), ("all",), target=""), side="points"))
    assert isinstance(app.fit.model, OneClass) and app.fit.status == "optimal"
    assert not app.shows("class-1") and not app.shows("button-beat")
    assert describe_point(app.document.fitted, 3)[0] == "Point 3"
    table = app.window.findChild(PointInspector)
    table.refresh()
    assert table.model.cells.names == ["#", "x1", "x2", "α", "f", "role"] and set(table.model.cells.editable) == {1, 2}
    app.key(Qt.Key.Key_2)
    app.click(app.settle().pixel(-2, -2), Qt.MouseButton.RightButton)
    assert (app.scene.data.classes, len(app.scene.data)) == (("all",), 61)
    assert "have none" in fit_scene(replace(app.scene, model=SVR())).fit.message
    assert isinstance(choices.load_gallery(app.scene, "moons").model, SVC)


@pytest.mark.parametrize(("size", "scaled"), [(None, False), (1, False), (1000, True)])
def test_a_rare_category_is_no_reason_to_standardise(size, scaled):
    items = np.eye(3)[np.r_[0, np.arange(999) % 2 + 1]]
    items = items if size is None else np.column_stack([items, size * np.sin(np.arange(1000))])
    levels = tuple(Level(f"x{i}", "town", str(i)) for i in (1, 2, 3))
    assert choices.scaled_by_default(Dataset(items, np.zeros(1000), levels=levels), None) == scaled
