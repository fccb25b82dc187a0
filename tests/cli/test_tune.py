import json

import numpy as np
import pytest

from kernel_explorer.cli.main import main


def tune(capsys, *arguments):
    status = main(["tune", *arguments])
    return status, *capsys.readouterr()


def test_json_has_a_row_per_c_and_the_best_cell(capsys):
    status, out, err = tune(capsys, "moons", "--n", "40", "--json")
    report = json.loads(out)
    assert (status, err) == (0, "")
    np.testing.assert_allclose(report["C"], np.logspace(-2, 5, 12))
    np.testing.assert_allclose(report["gamma"], np.logspace(-2, 2, 12))
    best = report["best"]
    assert report["scores"][report["C"].index(best["C"])][report["gamma"].index(best["gamma"])] == best["score"]
    assert best["score"] == pytest.approx(np.max(report["scores"]), abs=1e-12)


def test_other_parameters_and_spans(capsys):
    arguments = "moons --kernel poly --rows degree=1:3 --columns C=1:100 --cells 3 --folds 2 --json"
    report = json.loads(tune(capsys, *arguments.split())[1])
    assert (report["degree"], report["C"], report["folds"]) == ([1, 2, 3], [1, 10, 100], 2)


def test_no_score_is_null_and_none_at_all_is_status_1(capsys):
    arguments = ("xor", "--model", "perceptron", "--kernel", "linear", "--cells", "2")
    status, out, _ = tune(capsys, *arguments, "--json")
    report = json.loads(out)
    assert (status, report["gamma"], report["scores"], report["best"]) == (1, [None], [[None], [None]], None)
    assert "has not separated" in tune(capsys, *arguments)[1]


def test_a_pipe_gets_no_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr("kernel_explorer.cli.progress.DELAY", 0)
    _, out, err = tune(capsys, "wave", "--cells", "2")
    assert "Best 5-fold R²" in out
    assert not err


@pytest.mark.parametrize(
    "arguments",
    [
        "sixteen --folds 9",
        "moons --folds 1",
        "moons --cells 1000",
        "moons --fold-seed -1",
        "moons --rows size",
        "moons --rows C=a:b",
        "moons --rows C=0:1",
        "moons --rows C=1:inf",
        "moons --rows C=5:1",
        "moons --rows C --columns C",
        "moons --model one-class",
    ],
)
def test_bad_input_is_one_line(capsys, arguments):
    status, out, err = tune(capsys, *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
