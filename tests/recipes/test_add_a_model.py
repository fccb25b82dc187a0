"""Follows docs/contributing/extending.md, and looks for the new model wherever a user would."""

import importlib
import json
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication
from sklearn.linear_model import QuantileRegressor

import kernel_explorer as ke
from kernel_explorer import models
from kernel_explorer.cli.main import main
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import open_scene, scene_from_json
from kernel_explorer.files.script import python_script
from kernel_explorer.parameters import parameter

RECIPE = (
    (Path(__file__).parents[2] / "docs/contributing/extending.md").read_text(encoding="utf-8").split("## A view")[0]
)
WAVE = {"source": {"name": "wave"}}


@pytest.fixture
def quantile(tmp_path, monkeypatch):
    """The recipe's class, from a file that the package finds as its own, registered by the recipe's line."""
    source, line = re.findall(r"```python\n(.*?)```", RECIPE, re.S)
    (tmp_path / "quantile.py").write_text(source, encoding="utf-8")
    monkeypatch.setattr(models, "__path__", [*models.__path__, str(tmp_path)])
    module = importlib.import_module("kernel_explorer.models.quantile")
    [(name, cls)] = eval(f"{{{line}}}", vars(module)).items()
    monkeypatch.setitem(models.MODELS, name, cls)
    yield cls
    del sys.modules[module.__name__], models.quantile


def f_of(script, points):
    names = {}
    exec(script, names)
    return names["f"](points)


def test_the_example_is_quantile_regression(quantile):
    data = scene_from_json(WAVE).data
    fit = ke.fit(data.items, data.targets, ke.Linear(), quantile(tau=0.837, C=1e5))
    oracle = QuantileRegressor(quantile=0.837, alpha=0).fit(data.items, data.targets)
    assert fit.predict(data.items) == pytest.approx(oracle.predict(data.items), abs=1e-6)
    assert fit.model.objective(fit.values[:, 0], data.targets, fit.norms[0] ** 2) == pytest.approx(fit.objective)


def test_the_window_offers_it_fits_it_and_copies_it(quantile, launch):
    app = launch(scene_from_json(WAVE))
    app.pick("menu-model", "Quantile regression")
    app.settle().type_into("value-tau", "0.9")
    fit = app.fit
    assert (fit.model, fit.status) == (quantile(tau=0.9), "optimal")
    assert np.mean(fit.targets < fit.values[:, 0] - 1e-6) <= 0.9 <= np.mean(fit.targets < fit.values[:, 0] + 1e-6)
    app.trigger("python")
    script = QApplication.clipboard().text()
    assert "sklearn" not in script
    assert f_of(script, fit.items) == pytest.approx(fit.values[:, 0], abs=1e-6)


def test_the_command_line_takes_it_and_its_scene_reopens(quantile, tmp_path, capsys):
    options = "--model quantile --tau 0.8 --C 3 --no-intercept --json --save"
    assert main(["fit", "wave", *options.split(), str(tmp_path / "wave.kex")]) == 0
    report, scene = json.loads(capsys.readouterr().out), open_scene(tmp_path / "wave.kex")
    assert report["model"] == "quantile"
    assert scene.model == quantile(tau=0.8, C=3, intercept=False)
    assert fit_scene(scene).values[:, 0] == pytest.approx(report["decision"])
    assert main(["fit", "wave", "--model", "quantile", "--tau", "2"]) == 2
    assert "tau must be at most 0.99" in capsys.readouterr().err


@dataclass(frozen=True)
class Doubled(ke.SVC):
    """Its parent's scikit-learn equivalent would be wrong for it."""

    doubled: bool = parameter(False, help="Pay twice for each point.")
    nu: float = parameter(2.0, slider=ke.NuSVC.parameters()[0].slider, help="Not a share, so it may exceed 1.")

    def programme(self, gram, y):
        return ke.SVC(self.C * (1 + self.doubled), self.intercept).programme(gram, y)


def test_a_subclass_of_the_svm_does_not_get_the_svms_script():
    scene = replace(scene_from_json({"source": {"name": "moons"}}), model=Doubled(doubled=True))
    script = python_script(scene)
    assert "sklearn" not in script
    assert f_of(script, scene.inputs) == pytest.approx(fit_scene(scene).values[:, 0], abs=1e-6)


def test_a_switch_is_an_option_and_a_shared_name_has_the_chosen_models_limits(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(models.MODELS, "doubled", Doubled)
    assert (
        main(["fit", "moons", "--model", "doubled", "--doubled", "--nu", "3", "--save", str(tmp_path / "a.kex")]) == 0
    )
    assert open_scene(tmp_path / "a.kex").model == Doubled(doubled=True, nu=3)
    assert main(["fit", "moons", "--doubled"]) == 2
    assert "--doubled does not apply to the SVM." in capsys.readouterr().err
