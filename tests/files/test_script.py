import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kernel_explorer.cli.main import main
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import open_scene, scene_from_json
from kernel_explorer.files.script import python_script
from kernel_explorer.scene.edits import clear
from tests.files.running_scripts import assert_agrees, run
from tests.scenes_to_explain import frame_of

MOONS, WAVE = {"name": "moons", "n": 40, "noise": 0.3}, {"name": "wave", "n": 30}
IRIS, SPLIT = {"name": "iris"}, {"fraction": 0.3, "seed": 1}
CLASSIFIERS = ["svc", "ridge", "logistic", "perceptron", "nu-svc"]
ONE_CLASS = {"name": "one-class"}


def models(*names):
    return [{"name": name, "intercept": b} for name in names for b in (True, False)]


EVERY_MODEL = [*models(*CLASSIFIERS, "svr"), ONE_CLASS]
USUAL = [
    *({"source": MOONS, "model": model, "split": SPLIT} for model in EVERY_MODEL),
    *({"source": IRIS, "model": model} for model in EVERY_MODEL),
    *({"source": WAVE, "model": model, "scaled": True} for model in models("svr", "ridge")),
    *({"source": MOONS, "kernel": k} for k in ("linear", "poly(degree=2)", "laplacian", "(rbf + 0.5*linear) * rbf")),
    *(
        {"source": MOONS, "kernel": "linear", "feature_map": text, "scaled": True}
        for text in ("square", "gaussian(x=0.5)", "powers")
    ),
    *(
        {"source": {"name": "two-blobs"}, "kernel": kernel, "model": {"name": "svc", "C": "inf", "intercept": b}}
        for kernel, b in (("linear", True), ("rbf", False))
    ),
    {"source": {"name": "penguins"}, "scaled": True, "split": SPLIT},
]
OTHERS = [
    {"source": MOONS, "kernel": "exp(-dist(x, z))"},
    *({"source": MOONS, "kernel": "linear", "feature_map": text} for text in ("quadratic", "taylor", "x1*x2")),
    *(
        {**entries, "model": model, "split": SPLIT}
        for entries in (
            {"source": {"name": "two-blobs"}, "kernel": "sigmoid(gamma=0.5)", "scaled": True},
            {"source": {"name": "sentences"}},
            {"source": {"name": "graphs", "n": 20}},
            {"source": {"name": "matrix"}},
        )
        for model in EVERY_MODEL
    ),
    *({"source": MOONS, "kernel": "sigmoid(gamma=2)", "model": model} for model in models("svc", "logistic")),
    {"source": {"name": "motifs", "n": 16}, "kernel": "subsequence"},
    {"source": {"name": "matrix"}, "model": {"name": "svc", "C": 0.001}},
    {"source": IRIS, "kernel": "sigmoid(gamma=0.5)", "scaled": True, "model": {"name": "logistic"}},
    {"source": IRIS, "kernel": "linear", "model": {"name": "perceptron"}},
    {"source": MOONS, "kernel": "linear", "model": {"name": "svc", "C": 1e10}},
    {"source": MOONS, "kernel": "rbf(gamma=0.1)", "model": {"name": "svc", "C": "inf"}},
    {"source": MOONS, "kernel": "poly(3, 300)", "model": {"name": "nu-svc", "nu": 0.3}},
    {"source": MOONS, "kernel": "poly(7, 10)", "model": {"name": "logistic", "lambda": 1e-6}},
    {"source": MOONS, "model": {"name": "one-class", "nu": 1}},
    {"source": WAVE, "model": {"name": "svr", "C": 1e6}},
    {"source": WAVE, "model": {"name": "svr", "C": 1e-3}},
    {"source": WAVE, "kernel": "linear", "feature_map": "powers(10)", "model": {"name": "ridge"}},
    {"source": WAVE, "model": ONE_CLASS},
]
CASES = Path(__file__).parents[1] / "cases"


@pytest.mark.parametrize("entries", USUAL, ids=str)
def test_a_usual_fit_is_reproduced_without_this_package(entries, capsys):
    assert "ke" not in assert_agrees(scene_from_json(entries), capsys)


@pytest.mark.parametrize("entries", OTHERS, ids=str)
def test_any_other_fit_is_reproduced(entries, capsys):
    assert_agrees(scene_from_json(entries), capsys)


@pytest.mark.parametrize("case", json.loads((CASES / "cases.json").read_text("utf-8")), ids=lambda case: case["file"])
def test_the_hard_cases_are_reproduced_or_refused(case, capsys, tmp_path):
    main(["fit", str(CASES / case["file"]), *case["options"].split(), "--json", "--save", str(tmp_path / "case.kex")])
    status, scene = json.loads(capsys.readouterr().out)["status"], open_scene(tmp_path / "case.kex")
    if status == "no-model":
        with pytest.raises(InputError, match="no fit"):
            python_script(scene)
    else:
        assert_agrees(scene, capsys)


def test_the_vote_is_the_windows_where_it_ties_or_f_is_zero():
    scene = scene_from_json({"source": IRIS})
    names, fit = run(scene), fit_scene(scene).fit
    values = np.random.default_rng(0).integers(-3, 4, (500, 3)).astype(float)
    names["f"] = lambda _: values
    assert list(names["predict"](values)) == list(np.array(scene.data.classes)[fit.predictions(values)])


@pytest.mark.parametrize("kernel", ["rbf", "sigmoid"])
@pytest.mark.parametrize("source", [MOONS, IRIS])
def test_labels_stay_text(source, kernel, capsys):
    scene = scene_from_json({"source": source, "kernel": kernel, "scaled": True})
    labels = ("'); raise SystemExit #\x00\x07\ud800\uffff", '"""\n{seen} train(X[', "\\")[: len(scene.data.classes)]
    scene = replace(scene, data=replace(scene.data, classes=labels, name='"""\nraise SystemExit'))
    assert set(assert_agrees(scene, capsys)["predict"](scene.data.items)) == set(labels)
    assert python_script(scene).replace("\n", "").isprintable()


def test_without_a_fit_there_is_no_script():
    with pytest.raises(InputError, match="no fit"):
        python_script(clear(scene_from_json({"source": MOONS})))
    with pytest.raises(InputError, match="No hard margin exists"):
        python_script(scene_from_json({"source": MOONS, "kernel": "linear", "model": {"name": "svc", "C": "inf"}}))


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("kernel", ["matern32", "2*matern52 + periodic"])
def test_a_gaussian_process_keeps_its_spread_and_evidence(kernel, intercept, capsys):
    model = {"name": "gp", "intercept": intercept}
    scene = scene_from_json({"source": {"name": "wave"}, "kernel": kernel, "model": model, "scaled": True})
    fit, space = fit_scene(scene).fit, {}
    exec(python_script(scene), space)
    expected = fit.predict(fit.items), fit.std(fit.items)
    np.testing.assert_allclose(space["f"](fit.items, return_std=True), expected, atol=1e-7)
    assert float(capsys.readouterr().out.split()[2]) == pytest.approx(fit.log_evidence)


@pytest.mark.parametrize("feature_map", ["fourier(count=30, seed=2)", "nystroem(count=9, seed=2)"])
@pytest.mark.parametrize("model", ["svc", "mean"])
def test_approximations_and_the_open_pages_are_reproduced(feature_map, model):
    pages = {"feature-space": {"page": "pca"}, "scores": {"page": "two-samples", "seed": 4}}
    view = {"main": "feature-space", "side": "scores", "settings": pages}
    entries = {"source": {"name": "circles", "noise": 0.5}, "kernel": "linear", "model": {"name": model}, "view": view}
    scene, space = scene_from_json(entries | {"feature_map": feature_map, "scaled": True}), {}
    exec(python_script(scene), space)
    np.testing.assert_allclose(space["f"](scene.inputs), fit_scene(scene).values[:, 0], atol=1e-4)
    test = frame_of("scores", scene).figure.test
    assert (space["test"].statistic, space["test"].p_value) == pytest.approx((test.statistic, test.p_value))
    assert space["pca"].eigenvalues == pytest.approx(frame_of("feature-space", scene).figure.components.eigenvalues[:2])
