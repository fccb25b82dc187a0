import json
import os
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from PIL import Image
from sklearn import datasets, svm

from kernel_explorer.cli.main import main


@pytest.fixture
def run(capsys, qapp):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def table(tmp_path):
    X, y = datasets.make_moons(60, noise=0.3, random_state=2)
    X = X * (1, 50)
    rows = [f"{a!r},{b!r},{'ab'[label]}" for (a, b), label in zip(X.tolist(), y, strict=True)]
    (tmp_path / "train.csv").write_text("\n".join(["u,v,kind", *rows[:40], "NA,1,a"]))
    (tmp_path / "test.csv").write_text("\n".join(["u,v,kind", *rows[40:]]))
    return X, y


def command(*arguments, **environment):
    env = {
        key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    return subprocess.run(
        [sys.executable, "-m", "kernel_explorer", *arguments], capture_output=True, text=True, env=env | environment
    )


def test_the_report_matches_scikit_learn_on_standardised_training_points(run, table, tmp_path):
    X, y = table
    status, out, err = run("fit", tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--C", "0,5", "--json")
    found, Z = json.loads(out), (X - X[:40].mean(axis=0)) / X[:40].std(axis=0)
    oracle = svm.SVC(C=0.5, gamma=0.5, tol=1e-10).fit(Z[:40], y[:40])
    read = [found[key] for key in ("n_points", "skipped_rows", "features", "target", "classes", "scaled")]
    assert (status, read) == (0, [40, 1, ["u", "v"], "kind", ["a", "b"], True])
    assert "Skipped 1 row" in err
    np.testing.assert_allclose(found["decision"], oracle.decision_function(Z[:40]), atol=1e-5)
    np.testing.assert_allclose(found["dual_coef"], oracle.dual_coef_[0, np.argsort(oracle.support_)], atol=1e-4)
    assert found["support"] == sorted(oracle.support_)
    assert found["test_errors"] == (oracle.predict(Z[40:]) != y[40:]).sum()


def test_a_saved_scene_fits_the_same_and_options_override_it(run, tmp_path):
    first = run(
        "fit", "moons", "--kernel", "poly", "--degree", 2, "--split", 0.2, "--json", "--save", tmp_path / "a.kex"
    )
    assert run("fit", tmp_path / "a.kex", "--json") == first
    assert "degree=4" in json.loads(run("fit", tmp_path / "a.kex", "--degree", 4, "--json")[1])["kernel"]


def test_the_report_is_the_same_in_every_process():
    first, second = (command("fit", "moons", "--n", "400", "--C", "100", "--json") for _ in range(2))
    assert first.stdout == second.stdout
    assert json.loads(first.stdout)["status"] == "optimal"


def test_a_gap_that_is_only_rounding_gives_way_to_the_real_proof(run):
    wave = ("fit", "wave", "--n", 8, "--kernel", "poly", "--degree", 10, "--gamma", 1000)
    text, found = run(*wave)[1], json.loads(run(*wave, "--json")[1])
    assert "Gap" not in text and "KKT conditions hold to rounding" in text
    assert (found["status"], found["proof"], found["gap"]) == ("optimal", "conditions", 0)
    assert "Gap        below 1e-12" in run("fit", "moons")[1]


def test_no_model_still_prints_the_report(run):
    status, out, _ = run("fit", "moons", "--kernel", "linear", "--C", "inf", "--json")
    assert (status, json.loads(out)["status"]) == (1, "no-model")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fit mons", "no file or built-in data set called mons"),
        ("fit moons --C -1", "C must be greater than 0"),
        ("fit moons --C nan", "C must be a number"),
        ("fit moons --gamma wide", "--gamma: 'wide' is not a number"),
        ("fit moons --degree 2.5", "whole number"),
        ("fit moons --kernel rfb", "rfb"),
        ("fit moons --kernel words", "text"),
        ("fit matrix --kernel linear", "has a given matrix"),
        ("fit sentences --map square", "needs coordinates"),
        ("fit moons --model tree", "invalid choice"),
        ("fit moons --n 1000000", "50,000"),
        ("fit moons --features 1,3", "'3' does not pick"),
        ("fit moons --split 1", "below 1"),
        ("fit iris --noise 1", "does not apply"),
        ("fit moons --model one-class --no-intercept", "does not apply"),
        ("fit moons --save /no/such/folder/a.kex", "Cannot write"),
        ("fit", "required"),
        ("render moons -o a.jpg", ".png, .svg or .pdf"),
        ("render moons -o a.png --size 5", "1200x800"),
        ("render moons -o a.png --size 99999x99999", "16,000"),
        ("render iris -o a.png --view plane", "two features"),
    ],
)
def test_bad_input_is_one_line_and_status_2(run, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = run(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_render_needs_no_display_and_keeps_the_size(tmp_path):
    assert command("render", "moons", "-o", tmp_path / "a.png", "--size", "641x333").returncode == 0
    assert Image.open(tmp_path / "a.png").size == (641, 333)


def test_vector_figures_have_vector_points_and_text_that_stays_text(run, tmp_path):
    (tmp_path / "odd.csv").write_text("<b>x</b>,a&b,label\n0,0,<script>\n1,1,]]>\n0,1,<script>\n2,1,]]>\n")
    assert run("render", tmp_path / "odd.csv", "-o", tmp_path / "a.svg")[0] == 0
    elements = list(ElementTree.parse(tmp_path / "a.svg").iter())
    assert {"<b>x</b>", "a&b", "<script>", "]]>"} <= {element.text for element in elements}
    tags = [element.tag.rpartition("}")[2] for element in elements]
    assert tags.count("image") == 1  # the shade alone
    assert tags.count("circle") + tags.count("ellipse") >= 2
    assert run("render", "moons", "-o", tmp_path / "a.pdf")[0] == 0
    assert (tmp_path / "a.pdf").read_bytes().count(b"/Subtype /Image") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_without_a_display_the_window_points_to_render():
    done = command()
    assert done.returncode == 2
    assert "no display" in done.stderr
    assert "./run render" in done.stderr


def test_version():
    assert command("--version").stdout.startswith("Kernel Explorer 1.")


def test_a_test_file_s_extra_features_are_not_dropped_in_silence(run, tmp_path):
    (tmp_path / "train").write_text("+1 1:1 2:1\n-1 1:-1 2:0.5\n")
    (tmp_path / "test").write_text("+1 1:1 3:9\n")
    status, _, err = run("fit", tmp_path / "train", "--test", tmp_path / "test")
    assert status == 0
    assert "feature 3" in err


@pytest.mark.parametrize(("target", "options"), [("label", []), ("score", ["--model", "logistic"])])
def test_thirteen_classes_are_refused_not_regressed_on(run, tmp_path, target, options):
    (tmp_path / "a.csv").write_text(f"x,{target}\n" + "".join(f"{i / 7},{i % 13}\n" for i in range(39)))
    status, _, err = run("fit", tmp_path / "a.csv", *options)
    assert (status, "12" in err) == (2, True)
    assert run("fit", tmp_path / "a.csv", "--model", "svr")[0] == 0


@pytest.mark.parametrize(
    ("labels", "options", "kept"),
    [
        (("Cat", "Dog", "Eel", "Hen"), ["--drop", "cat, EEL"], ["Dog", "Hen"]),
        (("a", "b", '"c, d"'), ["--drop", "c, d"], ["a", "b"]),
        (("-1", "0", "1"), ["--drop", "+1"], ["-1", "0"]),
        (("0", "1", "2"), ["--drop", "2", "--model", "ridge"], ["0", "1"]),
        (tuple(map(str, range(13))), ["--drop", "12"], list(map(str, range(12)))),
    ],
)
def test_dropped_classes_are_gone_however_they_are_spelt(run, tmp_path, labels, options, kept):
    (path := tmp_path / "a.csv").write_text("u,k\n" + "".join(f"{i}.5,{k}\n" for i, k in enumerate(labels * 2)))
    found = json.loads(run("fit", path, *options, "--json")[1])
    assert (found["classes"], found["n_points"]) == (kept, 2 * len(kept))
    assert run("fit", path, *options, "--task", "regression")[0] == 2


@pytest.mark.parametrize("source", ["", "x" * 300])
def test_a_source_that_cannot_be_a_file_is_refused(run, source):
    status, _, err = run("fit", source)
    assert (status, "no file or built-in data set" in err) == (2, True)


@pytest.mark.parametrize(
    ("options", "idle"),
    [
        (["--split-seed", "3"], True),
        (["--kernel", "rbf(gamma=2)", "--gamma", "3"], True),
        (["--kernel", "rbf(gamma=2) + poly", "--gamma", "3"], False),
        (["--kernel", "mapped('square', rbf)", "--gamma", "3"], False),
        (["--split", "0,25", "--noise", "0,1", "--no-intercept", "--gamma", "scale"], False),
    ],
)
def test_only_options_without_effect_get_a_note(run, options, idle):
    status, _, err = run("fit", "moons", *options)
    assert (status, "has no effect" in err) == (0, idle)


def test_a_gram_matrix_is_read_whatever_the_kernel_s_letter_case(run, tmp_path):
    (path := tmp_path / "gram.csv").write_text("2.5,0.5,0.5,1\n0.5,2.5,0.5,2\n0.5,0.5,2.5,1\n")
    for task, classes in (("classification", ["1", "2"]), ("regression", [])):
        found = json.loads(run("fit", path, "--kernel", "Precomputed", "--task", task, "--json")[1])
        assert (found["kernel"], found["classes"]) == ("precomputed", classes)


def test_a_file_s_text_cannot_steer_the_terminal(run, tmp_path):
    (path := tmp_path / "a.csv").write_text("a\x1b[2J,b,kind\n1,2,p\x07\n3,4,q\n")
    out = run("fit", path)[1]
    assert "a [2J, b" in out
    assert out.replace("\n", "").isprintable()


def test_a_saved_scene_places_the_columns_of_a_headerless_test_file(tmp_path, capsys):
    rows = [f"{i % 2 * 9 + i / 10},{i / 7},{'ab'[i % 2]}" for i in range(12)]
    train, test, scene = (str(tmp_path / name) for name in ("train.csv", "test.csv", "a.kex"))
    (tmp_path / "train.csv").write_text("\n".join(["p,q,label", *rows]))
    (tmp_path / "test.csv").write_text("\n".join(rows))
    assert main(["fit", train, "--features", "q,p", "--kernel", "linear", "--save", scene]) == 0
    capsys.readouterr()
    assert main(["fit", scene, "--test", test, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["test_errors"] == 0
