"""Small inputs on which SVM software is known to go wrong. Their expected values were solved exactly."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from kernel_explorer.kernels import Linear, Polynomial, parse_kernel, spread_gamma
from kernel_explorer.models import MODELS, SVC, Perceptron, Role, fit

HERE = Path(__file__).parent
CASES = {case["file"].removesuffix(".csv"): case for case in json.loads((HERE / "cases.json").read_text("utf-8"))}


def fitted(name, kernel=None, model=None, relabel=lambda label: label):
    words = CASES[name]["options"].split()
    options = {key.removeprefix("--"): value for key, value in zip(words[::2], words[1::2], strict=True)}
    header, *rows = csv.reader((HERE / f"{name}.csv").read_text("utf-8").splitlines())
    X, labels = np.array([row[:-1] for row in rows], float), [relabel(row[-1]) for row in rows]
    y = np.array(labels if labels[0].isalpha() else [float(label) for label in labels])
    if options.get("gamma") == "scale":
        options["gamma"] = spread_gamma(X)
    numbers = {key: float(value) for key, value in options.items() if key not in ("model", "kernel", "scale")}
    kind = MODELS[options["model"]]
    settings = {p.name: numbers[p.name.rstrip("_")] for p in kind.parameters() if p.name.rstrip("_") in numbers}
    kernel, model = kernel or parse_kernel(options["kernel"], numbers), model or kind(**settings)
    return fit(X, y, kernel, model, classes=np.unique(y) if header[-1] == "label" else None)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["expected"]])
def test_expected_values(name):
    result, expected = fitted(name), dict(CASES[name]["expected"])
    assert result.status == expected.pop("status")
    if "objective" in expected:
        assert result.objective == pytest.approx(expected.pop("objective"), rel=1e-6, abs=0)
    if "train_errors" in expected:
        assert np.count_nonzero(result.predict(result.items) != result.targets) == expected.pop("train_errors")
    if "decision" in expected:
        assert result.decision_function(result.items) == pytest.approx(expected.pop("decision"), abs=1e-6)
    if "intercept" in expected:
        assert result.intercept == pytest.approx(expected.pop("intercept"), abs=1e-6)
    assert not expected
    for probe in CASES[name].get("predicts", []):
        assert result.predict([probe["at"]]).tolist() == [pytest.approx(probe["value"], abs=1e-3)]


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("linear-huge-c-overlap", {"model": SVC(np.inf)}, "No hard margin exists"),
        ("poly-overflow", {"kernel": Polynomial(100)}, "overflow"),
        ("one-class", {}, "second class"),
    ],
)
def test_no_model_is_explained(name, changes, words):
    result = fitted(name, **changes)
    assert result.status == "no-model"
    assert words in result.message


def test_opposed_duplicates_sit_at_the_bound():
    assert fitted("duplicates-opposite-labels").roles[2:4].tolist() == [Role.BOUND, Role.BOUND]


def test_an_indefinite_kernel_claims_nothing():
    result = fitted("sigmoid-inverted")
    assert "indefinite" in result.message
    assert (result.margin, result.gap, result.valid_kernel) == (None, None, False)


def test_renaming_a_class_moves_no_region():
    probes = np.random.default_rng(0).uniform(-4, 4, (5000, 2))
    renamed = fitted("multiclass-vote-tie", relabel=lambda label: label.replace("a", "z")).predict(probes)
    assert np.char.replace(renamed, "z", "a").tolist() == fitted("multiclass-vote-tie").predict(probes).tolist()


def test_a_wide_tube_is_pointed_out():
    result = fitted("svr-no-support-vectors")
    assert (len(result.support), result.notable) == (0, True)
    assert "ε exceeds the spread" in result.message


def test_the_perceptron_needs_patience_and_never_blames_the_data():
    hasty, patient = (fitted("perceptron-epoch-cap", Linear(), Perceptron(passes)) for passes in (10, 100_000))
    assert hasty.status == "unconverged"
    assert "more passes" in hasty.message
    assert patient.status == "optimal"
    assert (patient.predict(patient.items) == patient.targets).all()
