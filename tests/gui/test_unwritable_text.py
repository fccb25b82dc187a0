"""Characters that XML forbids, in every text of the user's and in every output."""

import csv
import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from kernel_explorer.cli.main import main
from kernel_explorer.drawing.theme import LIGHT
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.report import fitted_csv
from kernel_explorer.formatting import writable
from kernel_explorer.gui.files import figures
from kernel_explorer.views.registry import VIEWS
from tests.lessons.sample import altered
from tests.scenes_to_explain import scene_of

BAD = "\x00\x07\x0b\x1b\ufffe\uffff\udc80<&]]>"
SCENES = {
    "plane": lambda: scene_of("moons", "poly(2)", n=20),
    "curve": lambda: scene_of("wave", n=20),
    "three classes": lambda: scene_of("iris", "linear"),
    "text": lambda: scene_of("motifs", n=12),
    "matrix": lambda: scene_of("matrix"),
}


def spoilt(scene):
    data = scene.data
    texts = {name: tuple(BAD + text for text in getattr(data, name)) for name in ("classes", "features")}
    items = np.array([BAD + text for text in data.items], object) if data.kind == "text" else data.items
    return replace(scene, data=replace(data, items=items, target=BAD, name=BAD, **texts))


def test_every_character_can_be_written_and_ordinary_text_is_untouched():
    ElementTree.fromstring(f"<a>{writable(''.join(map(chr, range(0x110000)))).translate({38: '', 60: ''})}</a>")
    ordinary = "é γ\u00a0水 👩\u200d🔬 می\u200cخواهم \\x07\t\n"
    assert writable(ordinary) == ordinary
    assert writable("a\x07\ud800") == r"a\x07\ud800"


@pytest.mark.parametrize("name", SCENES)
def test_every_view_is_well_formed_svg(name, qapp):
    fitted, page, words = fit_scene(spoilt(SCENES[name]())), figures.Page(900, 600), ""
    for view in VIEWS.keys() - {"tuning"}:
        frame = figures.compute_frame(view, fitted, fitted.scene.view, page, LIGHT)
        words += "".join(ElementTree.fromstring(figures.figure_bytes(frame, page, LIGHT, "svg")).itertext())
        if view == fitted.scene.natural_view:
            assert figures.figure_bytes(frame, page, LIGHT, "pdf").rstrip().endswith(b"%%EOF")
    assert r"\x00\x07" in words


def test_a_message_that_quotes_a_label_is_well_formed_svg(qapp):
    fitted, page = fit_scene(spoilt(scene_of("moons", n=6))), figures.Page(900, 600)
    frame = figures.compute_frame("tuning", fitted, fitted.scene.view, page, LIGHT)
    assert r"\x00\x07" in "".join(ElementTree.fromstring(figures.figure_bytes(frame, page, LIGHT, "svg")).itertext())


def test_exported_points_keep_their_rows_and_text():
    scene = spoilt(SCENES["text"]())
    rows = list(csv.reader(io.StringIO(fitted_csv(fit_scene(scene)).decode("utf-8-sig"), newline="")))
    assert [row[0] for row in rows[1:]] == ["'" + text.replace("\udc80", "?") for text in scene.data.items]


def test_a_handout_holds_no_such_character(tmp_path, qapp):
    path = altered(tmp_path, title=f"a{BAD}b", text=f"Some *{BAD}* and `{BAD}`.")
    assert main(["lessons", str(path), "--export", str(tmp_path / "out")]) == 0
    page = (tmp_path / "out" / "handout.html").read_text("utf-8")
    assert r"a\x00\x07" in page
    assert not set(page) & set(BAD[:7])
