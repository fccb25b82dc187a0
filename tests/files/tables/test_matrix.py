"""A precomputed Gram matrix with a test file."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from kernel_explorer.drawing.theme import LIGHT
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import open_scene, save_scene
from kernel_explorer.files.script import python_script
from kernel_explorer.files.tables import matrix_dataset, parse_table
from kernel_explorer.files.tables.matrix import with_test_matrix
from kernel_explorer.gui.files import figures
from kernel_explorer.kernels import Precomputed
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Scene, Split
from kernel_explorer.views.registry import VIEWS

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(26, 2))
LABELS = np.where(POINTS[:, 0] + RNG.normal(size=26) / 2 > 0, 1, -1)
K = np.exp(-((POINTS[:, None] - POINTS) ** 2).sum(axis=2))
N = 20
TRAIN, TEST, SHUFFLED = range(N), range(N, 26), RNG.permutation(N).tolist()


def libsvm(rows, serial=None):
    lines = (f"{LABELS[i]} 0:{serial or i + 1} " + " ".join(f"{j + 1}:{K[i, j]}" for j in range(N)) for i in rows)
    return parse_table("\n".join(lines))


def csv(rows, columns=TRAIN, header=False, numbered=False):
    names = [*(f"p{j}" for j in columns), "label"]
    lines = [[*K[i, list(columns)].tolist(), LABELS[i]] for i in rows]
    if numbered:
        names = ["id", *names]
        lines = [[i + 1, *line] for i, line in zip(rows, lines, strict=True)]
    if header:
        lines = [names, *lines]
    return parse_table("\n".join(",".join(map(str, line)) for line in lines))


def scene_of(train, test):
    return Scene(with_test_matrix(matrix_dataset(train), test), Precomputed())


@pytest.mark.parametrize(
    ("train", "test"),
    [
        (libsvm(TRAIN), libsvm(TEST)),
        (libsvm(SHUFFLED), libsvm(TEST, "?")),
        (libsvm(SHUFFLED), csv(TEST)),
        (csv(TRAIN), csv(TEST, numbered=True)),
        (csv(TRAIN, numbered=True), libsvm(TEST, "7")),
        (csv(TRAIN, header=True), csv(TEST)),
        (csv(TRAIN, header=True, numbered=True), csv(TEST, SHUFFLED, header=True)),
    ],
)
def test_test_points_score_as_in_scikit_learn(train, test):
    scene = scene_of(train, test)
    oracle = SVC(kernel="precomputed", C=scene.model.C, tol=1e-9).fit(K[:N, :N], LABELS[:N])
    data = scene.data
    assert data.labels[data.test].tolist() == list(map(str, LABELS[N:]))
    np.testing.assert_allclose(fit_scene(scene).values[data.test, 0], oracle.decision_function(K[N:, :N]), atol=1e-6)


def test_similarities_between_test_points_are_never_made_up():
    items, kernel = scene_of(libsvm(TRAIN), libsvm(TEST)).data.items, Precomputed()
    np.testing.assert_array_equal(kernel(items[:N], items), K[:N])
    np.testing.assert_array_equal(kernel(items, items[:N]), K[:, :N])
    for unknown in (lambda: kernel(items, items[N:]), lambda: kernel.diagonal(items), lambda: kernel.adapted(items)):
        with pytest.raises(InputError, match="no similarities between its own points"):
            unknown()


def test_it_is_saved_and_copied_as_a_script(tmp_path):
    scene = scene_of(libsvm(SHUFFLED), libsvm(TEST))
    save_scene(scene, tmp_path / "scene.json")
    data = open_scene(tmp_path / "scene.json").data
    np.testing.assert_array_equal(data.items, scene.data.items)
    np.testing.assert_array_equal(with_test_matrix(data.take(data.train), libsvm(TEST)).items, data.items)
    assert data.test.tolist() == scene.data.test.tolist()
    exec(python_script(scene), names := {})
    np.testing.assert_allclose(names["f"](names["X_test"]), fit_scene(scene).values[N:, 0], atol=1e-5)


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_draws_it_as_it_draws_a_split(view, qapp):
    scene, page = scene_of(libsvm(TRAIN), libsvm(TEST)), figures.Page(900, 600)
    split = replace(scene.data, items=np.column_stack([np.arange(26), K]))
    frames = [
        figures.compute_frame(view, fit_scene(each), each.view, page, LIGHT)
        for each in (scene, replace(scene, data=split))
    ]
    assert frames[0].message == frames[1].message
    given, whole = (figures.figure_bytes(frame, page, LIGHT, "png") for frame in frames)
    assert given == whole


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (csv(TEST, range(N + 1)), "each of the 20 points.*21 numeric"),
        (csv(TEST, range(1, N + 1), header=True), "no column “p0”"),
        (parse_table("1 0:1 21:1\n"), "“feature 21”.*20 points"),
        (parse_table("1 0:1 1:1\n5 0:1 2:1\n"), "Line 2.*“5”"),
        (parse_table("1 0:1 1:nan\n"), "missing"),
    ],
)
def test_test_files_that_do_not_fit(test, message):
    with pytest.raises(InputError, match=message):
        scene_of(csv(TRAIN, header=True), test)


def test_a_drawn_split_replaces_the_test_file():
    scene = hold_out(scene_of(libsvm(TRAIN), libsvm(TEST)), Split(0.25))
    assert (len(scene.data), scene.data.test.sum(), fit_scene(scene).fit.has_model) == (N, 5, True)
