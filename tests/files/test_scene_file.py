import copy
import errno
import json
import math
import os
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kernel_explorer as ke
from kernel_explorer.analysis.box import Box
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import open_scene, save_scene, scene_from_json
from kernel_explorer.models import MODELS
from kernel_explorer.scene import edits
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.views.registry import settings_by_key

SAMPLE = Path(__file__).parent / "samples" / "version-1.kex"


def assert_same(a, b):
    for name in ("kernel", "model", "feature_map", "scaled", "source", "split", "view"):
        assert getattr(a, name) == getattr(b, name)
    for name in ("classes", "features", "target", "kind", "name", "skipped_rows"):
        assert getattr(a.data, name) == getattr(b.data, name)
    for name in ("items", "targets", "test", "ids"):
        x, y = getattr(a.data, name), getattr(b.data, name)
        assert x.shape == y.shape
        assert list(x) == list(y) if x.dtype == object else x.tobytes() == y.tobytes()


def reopened(scene, tmp_path):
    save_scene(scene, tmp_path / "scene.kex")
    return open_scene(tmp_path / "scene.kex")


@pytest.mark.parametrize("name", GALLERY)
def test_every_kind_of_data_comes_back_to_the_last_bit(name, tmp_path):
    scene = edits.delete_points(edits.hold_out(load_gallery(opening_scene(), name), Split(0.25, 3)), (1, 4))
    assert_same(scene, reopened(scene, tmp_path))
    assert_same(edits.clear(scene), reopened(edits.clear(scene), tmp_path))


@pytest.mark.parametrize("model", [cls() for cls in MODELS.values()] + [ke.SVC(C=math.inf, intercept=False)])
def test_everything_else_comes_back_too(model, tmp_path):
    scene = edits.add_points(opening_scene(), np.array([[5e-324, -0.0], [0.1 + 0.2, 1e100]]), 1)
    scene = replace(
        scene,
        data=replace(scene.data, classes=('é\n"<b>', "\ud800"), skipped_rows=2),
        kernel=ke.RBF(gamma=1 / 3) + 0.1 * ke.Custom("dot(x, z)^2"),
        feature_map=ke.AddGaussian(x=math.pi),
        model=model,
        scaled=True,
        pinned=opening_scene(),
    )
    settings = {key: cls() for key, cls in settings_by_key().items()}
    scene = with_view(
        scene, limits=Box(0.1, 0.7, -3, 1 / 3), aspect=2.5, side="gram", layers=frozenset(), settings=settings
    )
    again = reopened(scene, tmp_path)
    assert_same(scene, again)
    assert_same(scene.pinned, again.pinned)


def test_a_version_1_file_opens_whole():
    scene = open_scene(SAMPLE)
    assert scene.kernel == ke.RBF(gamma=0.5) + 0.25 * ke.Linear()
    assert (scene.model, scene.feature_map, scene.scaled) == (ke.SVC(C=10), ke.AddSquare(axis=2), True)
    assert (scene.data.classes, scene.data.features) == (("cat", "dog"), ("height", "weight"))
    assert scene.data.items[2].tolist() == [0.30000000000000004, 7.5]
    assert scene.data.test.tolist() == [False, False, False, False, True]
    assert (scene.split, scene.view.side, scene.view.limits) == (Split(0.2, 7), "scores", Box(0, 1, 0, 40))
    assert scene.view.settings["curve"].bumps
    assert scene.pinned.kernel == ke.Linear()
    assert fit_scene(scene).fit.status == "optimal"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged at line 1"),
        (SAMPLE.read_bytes()[:400], "damaged at line"),
        (b"\x80\x04pickle", "not JSON"),
        (b"[1, 2]", "not a Kernel Explorer scene"),
        (b"[" * 200_000, "nested too deeply"),
        (SAMPLE.read_bytes().replace(b'"version": 1', b'"version": 2'), "newer"),
        (SAMPLE.read_bytes().replace(b'"C": 10.0', b'"C": -1', 1), "C must be greater than 0"),
        (SAMPLE.read_bytes().replace(b"7.5", b"NaN"), "finite"),
        (SAMPLE.read_bytes().replace(b'"scaled"', b'"scald"'), "unknown entry, 'scald'"),
        (SAMPLE.read_bytes().replace(b"rbf(gamma=0.5)", b"__import__('os')"), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, cause, tmp_path):
    (tmp_path / "bad.kex").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        open_scene(tmp_path / "bad.kex")


def test_a_huge_foreign_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.kex").open("wb") as file:
        file.truncate(101_000_000)
    with pytest.raises(InputError, match="limit of 100 MB"):
        open_scene(tmp_path / "huge.kex")


def test_fuzzed_scenes_end_in_a_fit_or_a_refusal(tmp_path):
    rng, opened = random.Random(0), 0
    odd = [
        None,
        True,
        -1,
        0,
        1,
        3,
        10**30,
        10**400,
        1e308,
        0.5,
        math.nan,
        "",
        "inf",
        "text",
        [],
        [[]],
        [1, 2],
        {},
        {"a": 1},
    ]
    originals = [json.loads(SAMPLE.read_text())]
    for name in ("graphs", "sentences", "matrix", "wave"):
        scene = load_gallery(opening_scene(), name)
        scene = with_view(scene, settings={key: cls() for key, cls in settings_by_key().items()})
        save_scene(replace(scene, data=scene.data.take(np.arange(4))), tmp_path / "seed.kex")
        originals.append(json.loads((tmp_path / "seed.kex").read_text()))
    for _ in range(1500):
        document = node = copy.deepcopy(rng.choice(originals))
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (isinstance(node[key], dict | list) and node[key]) or rng.random() < 0.15:
                break
            node = node[key]
        if rng.random() < 0.2:
            del node[key]
        else:
            node[key] = rng.choice(odd)
        (tmp_path / "fuzz.kex").unlink(missing_ok=True)  # writing over a file waits for the disk
        (tmp_path / "fuzz.kex").write_text(json.dumps(document))
        try:
            scene = open_scene(tmp_path / "fuzz.kex")
        except InputError as error:
            assert "fuzz.kex" in str(error)
        else:
            opened += bool(fit_scene(scene).fit.message)
    assert 100 < opened < 1400


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "scene.kex"
    save_scene(opening_scene(), path)
    before = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        save_scene(scene_from_json({"source": {"name": "xor"}}), path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]
