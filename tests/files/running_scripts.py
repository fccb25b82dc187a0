"""Runs the copied script, and compares it with the window's fit."""

import numpy as np
import pytest

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.script import python_script


def run(scene):
    names = {}
    exec(python_script(scene), names)
    return names


def assert_agrees(scene, capsys):
    """In f and in the predictions, at the points and between them, and in what is printed."""
    fitted, names, data = fit_scene(scene), run(scene), scene.data
    fit, items = fitted.fit, data.items
    if data.dimension:
        items = np.vstack([items, items + 0.3 * items.std(axis=0) * np.random.default_rng(0).normal(size=items.shape)])
    inputs = scene.scaler(items)
    np.testing.assert_allclose(names["f"](inputs), fit.decision_function(inputs), atol=1e-4, rtol=1e-7)
    ours, theirs = fit.predict(inputs), names["predict"](items)
    if fit.task == "regression":
        np.testing.assert_allclose(theirs, ours, atol=1e-4, rtol=1e-7)
    else:
        assert list(theirs) == list(np.array(data.classes)[ours] if fit.task == "classification" else ours)
    printed = [float(line.split(":")[1]) for line in capsys.readouterr().out.splitlines()]
    shown = [
        np.sqrt(np.mean((fitted.predicted - scene.targets)[rows] ** 2))
        if fit.task == "regression"
        else fitted.wrong[rows].sum()
        for rows in (~data.test, data.test)
        if rows.any()
    ]
    assert printed == pytest.approx(shown, abs=1e-4)
    return names
