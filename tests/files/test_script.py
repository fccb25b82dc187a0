from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.basics import InputError
from kernel_explorer.engine.fitted import fit_scene
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.files.script import python_script
from kernel_explorer.scene.edits import clear

MOONS, WAVE = {"name": "moons", "n": 60, "noise": 0.3}, {"name": "wave", "n": 40}
CLASSIFIERS = ["svc", "ridge", "logistic", "perceptron", "nu-svc"]
SCENES = [
    *({"source": MOONS, "model": {"name": name, "intercept": b}} for name in CLASSIFIERS for b in (True, False)),
    *({"source": WAVE, "model": {"name": name, "intercept": b}} for name in ("svr", "ridge") for b in (True, False)),
    *(
        {"source": MOONS, "kernel": kernel}
        for kernel in ("linear", "poly(degree=2)", "laplacian", "(rbf + 0.5*linear) * rbf", "exp(-dist(x, z))")
    ),
    *(
        {"source": MOONS, "kernel": "linear", "feature_map": text, "scaled": True}
        for text in ("square", "gaussian(x=0.5)", "powers", "quadratic", "x1*x2")
    ),
    *({"source": {"name": name}} for name in ("sentences", "graphs", "matrix")),
    {"source": {"name": "two-blobs"}, "kernel": "linear", "model": {"name": "svc", "C": "inf"}},
    {"source": {"name": "penguins"}, "scaled": True, "split": {"fraction": 0.3, "seed": 1}},
    {"source": {"name": "iris"}, "model": {"name": "logistic"}},
    {"source": MOONS, "model": {"name": "one-class"}},
]


def run(scene):
    names = {}
    exec(python_script(scene), names)
    return names


@pytest.mark.parametrize("entries", SCENES, ids=str)
def test_the_script_predicts_as_the_fit_does(entries):
    scene = scene_from_json(entries)
    fit, names, items = fit_scene(scene).fit, run(scene), scene.data.items
    if scene.data.dimension:
        items = items + 0.3 * items.std(axis=0) * np.random.default_rng(0).normal(size=items.shape)
    ours, theirs = fit.predict(scene.scaler(items)), names["predict"](items)
    if fit.task == "regression":
        np.testing.assert_allclose(theirs, ours, atol=1e-4)
    else:
        assert list(theirs) == list(np.array(scene.data.classes)[ours] if fit.task == "classification" else ours)
    if "f" in names and entries.get("model") != {"name": "nu-svc", "intercept": False}:  # that one differs by its ρ
        inputs = scene.scaler(items)
        np.testing.assert_allclose(names["f"](inputs), fit.decision_function(inputs), atol=1e-4)


@pytest.mark.parametrize("source", [MOONS, {"name": "iris"}])
def test_labels_stay_text(source):
    scene = scene_from_json({"source": source})
    labels = ("'); raise SystemExit #", '"""\n{seen} train(X[', "\\")[: len(scene.data.classes)]
    scene = replace(scene, data=replace(scene.data, classes=labels, name='"""\nraise SystemExit'))
    assert set(run(scene)["predict"](scene.data.items)) == set(labels)


def test_without_a_fit_there_is_no_script():
    with pytest.raises(InputError, match="no fit"):
        python_script(clear(scene_from_json({"source": MOONS})))
