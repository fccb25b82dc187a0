import pytest

from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.files.script import python_script
from tests.files.running_scripts import assert_agrees, run

MOONS = {"name": "moons", "n": 40, "noise": 0.3}
WARNING = "Warning: this fit differs from the one in the window."


@pytest.mark.parametrize(
    ("entries", "reason"),
    [
        ({"kernel": "sigmoid(gamma=2)"}, "not known to be valid"),
        ({"kernel": "linear", "model": {"name": "svc", "C": 1e6}}, "rounding error"),
        ({"model": {"name": "logistic", "lambda": 1e-6}}, "rounding error"),
        ({"model": {"name": "one-class", "nu": 1}}, "no support vector lies on the margin"),
        (
            {
                "source": {"name": "two-blobs", "n": 60, "seed": 237},
                "kernel": "rbf(gamma=0.295)",
                "model": {"name": "perceptron"},
            },
            "so near the boundary",
        ),
    ],
    ids=str,
)
def test_a_fit_that_is_hard_for_scikit_learn_is_ours_and_says_why(entries, reason, capsys):
    scene = scene_from_json({"source": MOONS} | entries)
    (comment,) = [line for line in python_script(scene).splitlines() if "# Not scikit-learn" in line]
    assert reason in comment and "window_f" not in assert_agrees(scene, capsys)


@pytest.mark.parametrize("source", [{"name": "xor", "n": 60}, {"name": "iris"}], ids=str)
def test_a_difference_that_the_rule_misses_is_reported(source, monkeypatch, capsys):
    monkeypatch.setattr("kernel_explorer.files.script.why_not_scikit_learn", lambda *_: "")
    run(scene_from_json({"source": source, "kernel": "rbf(gamma=0.01)", "model": {"name": "svc", "C": 1e5}}))
    assert capsys.readouterr().out.splitlines()[-1] == WARNING


def test_a_script_whose_points_are_edited_still_runs(capsys):
    script = python_script(scene_from_json({"source": MOONS}))
    exec(script.replace("def train(", "X, y = X[5:], y[5:]\ndef train("), {})
    assert capsys.readouterr().out.splitlines()[-1] == WARNING
