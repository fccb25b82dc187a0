"""TeX, limits, the grid, point labels and the hidden model, read back from the exported files."""

import json
import re
from dataclasses import replace
from datetime import date
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest

import kernel_explorer as ke
from kernel_explorer.cli.main import main
from kernel_explorer.drawing.framing import Framing
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.point_labels import draw_point_labels
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import DARK, LIGHT
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_from_json, scene_to_json
from kernel_explorer.gui.files.figure_dialog import FigureDialog
from kernel_explorer.gui.files.styled import StyledFigure, asked_for
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.kernels import Linear
from kernel_explorer.models import SVC
from kernel_explorer.scene.settings import LinesSettings
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.scene.view_state import LAYERS
from kernel_explorer.views.figure_framing import framing_of
from kernel_explorer.views.pages.examples import drawn_digit
from kernel_explorer.views.registry import show_page
from tests.driver import pixels_of, when_shown

pytestmark = pytest.mark.usefixtures("qapp")


def scene_of(name="moons", n=14):
    return scene_from_json({"source": {"name": name, "n": n}})


def figure(scene, view="plane", theme=LIGHT, **options):
    scene, page = asked_for(scene, view, **{"size": "700x500", **options})
    return StyledFigure.of(fit_scene(scene), view, theme, page)


def texts(svg):
    return [each for each in ElementTree.fromstring(svg).iter() if each.tag.endswith("}text")]


def words(svg):
    return [each.text for each in texts(svg)]


def frame_of(svg):
    """The left, top, width and height inside the largest hairline frame."""
    frames = [
        [float(shape.get(name)) for name in ("x", "y", "width", "height")]
        for group in ElementTree.fromstring(svg).iter()
        for shape in group
        if shape.tag.endswith("}rect") and group.get("fill") == "none"
    ]
    left, top, width, height = max(frames, key=lambda each: each[2] * each[3])
    return left + 0.5, top + 0.5, width - 1, height - 1


def test_formulas_are_outlines_in_the_ink_and_the_words_between_them_stay_text():
    given = {
        "title": r"Margin $\frac{2}{\|w\|}$ here",
        "xlabel": r"$x_1^2$ across",
        "class_names": r"$k(x,z)$ ill,$\gamma$",
    }
    svg = figure(scene_of(), theme=DARK, **given).content("svg")
    assert {"Margin", "here", "across", "ill"} <= set(words(svg))
    assert not re.search("[$\\\\\U00100000-\U0010ffff]", "".join(words(svg)))
    glyphs = [each for each in ElementTree.fromstring(svg).iter() if any("C" in path.get("d", "") for path in each)]
    assert {(each.get("fill"), each.get("stroke")) for each in glyphs} >= {(DARK.ink, "none"), (DARK.muted, "none")}
    assert given["title"].encode() in svg


def test_a_power_with_no_base_is_raised():
    def lowest_ink(title):
        return np.flatnonzero((pixels_of(figure(scene_of(), title=title).image())[:28] < 128).any(axis=(1, 2))).max()

    assert lowest_ink("$^2$") < lowest_ink("$2$") - 3


@pytest.mark.parametrize("text", ["<b>a</b> & b", "costs $5 and $10", "$5-$10", "a $ b", r"\$x\$", "$$"])
def test_text_stays_as_typed(text):
    assert words(figure(scene_of(), title=text, xlabel=text).content("svg")).count(text) == 2


def test_names_from_the_data_are_never_tex():
    names = [r"$\gamma$", "\U00100000"]
    fit = ke.fit([[0, 0], [1, 1]], names)
    assert set(names) <= set(words(ke.plot(fit, title=r"$\gamma$")._styled.content("svg")))


@pytest.mark.parametrize(("view", "page"), [("plane", None), ("feature-space", None), ("feature-space", "pca")])
def test_the_plot_takes_the_shape_of_its_limits(view, page):
    svg = figure(show_page(scene_of(), view, page), view, xlim="-0.3,0.7", ylim=(-0.6, 0.6)).content("svg")
    *_, width, height = frame_of(svg)
    assert width / height == pytest.approx(1 / 1.2, rel=1e-5)
    assert {"−0.6", "0.6"} <= set(words(svg))


def test_points_and_grid_lines_lie_where_the_limits_say(tmp_path):
    fit = ke.fit([[1, 0.5], [-1, -1]], ["a", "b"])
    ke.plot(fit, xlim=(-2, 3), ylim=(-2, 1), grid=True, hide_model=True).save(tmp_path / "a.svg")
    svg = (tmp_path / "a.svg").read_bytes()
    left, top, width, height = frame_of(svg)
    shapes = list(ElementTree.fromstring(svg).iter())
    circles = [(float(each.get("cx")), float(each.get("cy"))) for each in shapes if each.get("cx")]
    assert pytest.approx((left + 0.6 * width, top + height / 6), abs=0.01) in circles
    lines = [np.array(re.split("[ ,]", each.get("points").strip()), float) for each in shapes if each.get("points")]
    xs = sorted(
        -2 + 5 * (x - left) / width for x, _, other, _ in (each for each in lines if len(each) == 4) if x == other
    )
    assert xs == pytest.approx(np.arange(-19, 30) / 10, abs=1e-4)


def test_limits_on_a_time_axis_are_dates():
    scene = scene_of("wave")
    scene = replace(scene, data=replace(scene.data, dates=type(scene.data.dates)(scene.data.features)))
    for given in ("1970-01-02,1970-01-04", (date(1970, 1, 2), np.datetime64("1970-01-04"))):
        assert framing_of(asked_for(scene, "curve", xlim=given)[0], "curve").xlim == (1, 3)
    assert {"1970-01-03"} <= {each[:10] for each in words(figure(scene, "curve", xlim=given).content("svg"))}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--xlim 3,-2", "reversed"),
        ("--ylim -1,-1", "equal"),
        ("--xlim -inf,2", "must be numbers"),
        ("--xlim 0,1e-9", "sliver"),
        ("--xlim 50,", "give both"),
        ("--xlim 2", "a lower and an upper"),
        ("--view gram --grid", "no grid"),
        ("--view feature-space --hide-model", "cannot hide"),
        ("--view curve --hide-model", "exactly one feature"),
        ("--view tuning --page validation --xlim -2,3", "logarithmic"),
        ("--title $x^{2$", "braces"),
        (r"--ylabel $\gama$", "unknown command"),
    ],
)
def test_refusals(arguments, said, tmp_path, capsys):
    assert main(["render", "moons", "--n", "12", *arguments.split(), "-o", str(tmp_path / "a.png")]) == 2
    assert said in capsys.readouterr().err
    assert not (tmp_path / "a.png").exists()


@pytest.mark.parametrize("style", ["screen", "print"])
@pytest.mark.parametrize(("name", "view"), [("moons", "plane"), ("moons", "curve")])
def test_a_question_is_the_same_file_whatever_the_answer_and_has_the_solutions_axes(name, view, style):
    scene = scene_of(name)
    if view == "curve":
        scene = replace(scene, data=replace(scene.data, items=scene.data.items[:, :1], features=("x",)))
    other = replace(with_view(scene, layers=frozenset(LAYERS)), kernel=Linear(), pinned=scene, threshold=0.4)
    other = adjust(other, LinesSettings, lines=((0, 0, 1, 1),), revealed=True, normal=True, ruler=True)
    failing = replace(other, model=SVC(C=np.inf))
    options = {"style": style, "xlim": "-2,3", "grid": True, "point_labels": True}
    files = {figure(each, view, hide_model=True, **options).content("svg") for each in (scene, other, failing)}
    assert len(files) == 1
    question, solution = files.pop(), figure(scene, view, **options).content("svg")
    assert frame_of(question) == frame_of(solution)
    placed = [
        {(each.text, each.get("x"), each.get("y")) for each in texts(svg) if each.text not in "01"}
        for svg in (question, solution)
    ]
    assert placed[0] < placed[1]
    assert not re.search(rb"<image|margin|bound|wrong", question)


def test_render_draws_kernel_pca_without_a_fit_just_as_with_one(tmp_path):
    for name, extra in (("a.svg", []), ("b.svg", ["--hide-model"])):
        assert (
            main(["render", "iris", "--view", "feature-space", "--page", "pca", *extra, "-o", str(tmp_path / name)])
            == 0
        )
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


@pytest.mark.parametrize("count", [20, 300])
def test_labels_cover_no_point_and_no_label(count):
    pixels, image = np.random.default_rng(0).uniform(20, 580, (count, 2)), QImage(1, 1, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        ink = Ink(QtPainter(painter, exact=True), LIGHT)
        places = draw_point_labels(ink, Rect(0, 0, 600, 600), pixels, 9, str)
    assert len(places) == min(count, 150)
    assert ink.notes == ([] if count == 20 else ["There is room to label 150 of the 300 points."])
    assert not any(a.overlap(b) for a, b in combinations(places, 2))
    assert not any(place.adjusted(-6, -6, 6, 6).contains(x, y) for place in places for x, y in pixels.tolist())


def test_labels_are_names_or_else_numbers():
    scene = scene_of(n=6)
    named = replace(scene, data=replace(scene.data, names=np.array(["Ann", "", "$b$", "", "", "Eve"], object)))
    assert {"Ann", "$b$", "3", "4", "Eve"} <= set(words(figure(named, point_labels=True).content("svg")))


def test_the_scene_keeps_them_for_each_view_and_an_older_scene_has_none():
    scene, _ = asked_for(scene_of(), "plane", xlim=(-2, None), grid=True, hide_model=True)
    saved = scene_to_json(scene)
    back = scene_from_json(json.loads(json.dumps(saved)))
    assert framing_of(back, "plane") == Framing("plane", (-2, None), grid=True, hide_model=True)
    assert framing_of(back, "feature-space") == Framing("feature-space")
    del saved["view"]["settings"]["figure"]["framings"]
    assert framing_of(scene_from_json(json.loads(json.dumps(saved))), "plane") == Framing("plane")
    with pytest.raises(InputError, match="True or False"):
        asked_for(scene, "plane", grid="no")


@pytest.mark.parametrize(("page", "word"), [("w", "for the first class"), ("components", "negative")])
def test_signed_pictures_have_a_key_in_print(page, word):
    digits = drawn_digit()
    scene = show_page(replace(digits, data=digits.data.take(np.arange(40)), kernel=Linear()), "pictures", page)
    assert word in words(figure(scene, "pictures", style="print").content("svg"))
    assert word not in words(figure(scene, "pictures").content("svg"))


def test_the_dialog_says_what_is_wrong_and_loses_nothing(launch, answer, tmp_path):
    app, seen = launch(), {}

    def use(dialog):
        try:
            QTest.keyClicks(dialog.fields["title"], r"Width $\frac{2}{w$")
            dialog.ticks["hide_model"].click()
            seen["broken"] = dialog.save.isEnabled(), dialog.message.text(), dialog.settings.wording("plane").title
            dialog.fields["title"].cursorBackward(False)
            QTest.keyClicks(dialog.fields["title"], "}")
            low, high = dialog.limits["xlim"]
            QTest.keyClicks(low, "50")
            app.wait(lambda: "give both" in dialog.message.text() and not dialog.save.isEnabled())
            low.selectAll()
            QTest.keyClicks(low, "-2")
            QTest.keyClicks(high, "2,5")
            app.push(dialog.save)
        finally:
            dialog.reject()

    answer(tmp_path / "a.svg")
    when_shown(FigureDialog, use)
    app.trigger("export")
    enabled, message, title = seen["broken"]
    assert not enabled and "braces" in message and title == r"Width $\frac{2}{w$"
    assert framing_of(app.scene, "plane") == Framing("plane", (-2, 2.5), hide_model=True)
    svg = (tmp_path / "a.svg").read_bytes()
    assert "Width" in words(svg) and b"<image" not in svg
