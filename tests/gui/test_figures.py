"""Figures for papers and slides, from the dialog, `render` and `ke.plot`."""

import io
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest

import kernel_explorer as ke
from kernel_explorer.cli.main import main
from kernel_explorer.datasets.generators import moons
from kernel_explorer.drawing.hatching import hatch_lines
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import LIGHT
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import save_scene, scene_from_json
from kernel_explorer.gui.files.figure_dialog import FigureDialog
from kernel_explorer.gui.files.styled import StyledFigure, asked_for
from kernel_explorer.kernels import Fourier, Linear
from kernel_explorer.models import SVC
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.figure_settings import FigureSettings
from kernel_explorer.views.pages.examples import drawn_digit
from kernel_explorer.views.registry import VIEWS
from tests.driver import pixels_of, when_shown
from tests.recording import RecordingPainter, faults

DATA = moons(40, 0.2, 0)
INTERFACE = re.compile(r"\b(drag|click|press|select|choose a|slide|hold out|try|hover)\b", re.IGNORECASE)
PAGES = [
    (name, page)
    for name, view in VIEWS.items()
    for page in (
        view.settings.__dataclass_fields__["page"].metadata["labels"] if hasattr(view.settings, "page") else [None]
    )
]


def words_of(svg):
    return [text for each in ElementTree.fromstring(svg).iter() if each.tag.endswith("}text") and (text := each.text)]


@pytest.mark.parametrize(("view", "page"), PAGES)
@pytest.mark.sweep
def test_every_page_prints_legibly_in_grey_and_no_export_speaks_of_the_mouse(view, page, qapp):
    source = {
        "name": "wave" if view == "curve" or page == "representer" else "moons",
        "n": 6 if page in ("dual", "representer") else 30,
    }
    kernel = "linear" if page in ("primal", "dual") else "poly(degree=2)" if page == "trick" else "rbf"
    scene = scene_from_json({"source": source, "kernel": kernel, "view": {"settings": {"tuning": {"cells": 3}}}})
    if page == "waves":
        scene = replace(scene, kernel=Linear(), feature_map=Fourier(count=25))
    if page == "graphs":
        scene = scene_from_json({"source": {"name": "graphs"}, "kernel": "wl(rounds=1)"})
    if view == "pictures" or page == "draw":
        digits = drawn_digit()
        scene = replace(digits, data=digits.data.take(np.arange(100)), kernel=Linear(), model=SVC(C=1e-4))
    fitted = fit_scene(adjust(scene, VIEWS[view].settings, page=page) if page else scene)
    screen = StyledFigure.of(fitted, view, LIGHT, asked_for(fitted.scene, view, "900x600")[1])
    screen.require_picture()
    assert not list(filter(INTERFACE.search, words_of(screen.content("svg"))))

    scene, _ = asked_for(fitted.scene, view, style="print", dpi=144)
    figure, texts = StyledFigure.of(replace(fitted, scene=scene), view, LIGHT), []
    assert np.ptp(pixels_of(figure.image()), axis=2).max() == 0
    image = QImage(round(figure.page.width), round(figure.page.height), QImage.Format.Format_RGB32)
    with QPainter(image) as qt:
        painter = RecordingPainter(qt, texts)
        painter.exact = True
        figure.frame.request.source().paint(
            PaintContext(Ink(painter, figure.theme), figure.page.rect, scene, figure.frame)
        )
    assert faults(texts) == []
    assert min(text.pixels for text in texts) >= 9  # 6 points


def test_hatching_stays_inside_its_region_and_differs_between_classes():
    patterns, seen = np.zeros((40, 60), int), set()
    for number in range(1, 12):
        patterns[:, 30:] = number
        strokes = list(hatch_lines(Rect(10, 10, 120, 80), patterns))
        assert min(np.vstack([starts, ends])[:, 0].min() for starts, ends, _ in strokes) >= 70
        seen.add(tuple((round(np.arctan2(*(ends - starts).sum(axis=0)), 3), dash) for starts, ends, dash in strokes))
    assert len(seen) == 11


def test_files_have_the_true_size_and_their_fonts_and_keep_text_as_text(tmp_path, qapp):
    words = ["--title", "<b>a & b</b>", "--xlabel", "länge", "--class-names", "zebra,ant"]
    for kind in ("pdf", "svg", "png"):
        options = ["--width", "3 in", "--height", "50.8mm", "--font-size", "9", "--font", "serif", "--dpi", "200"]
        assert main(["render", "moons", "-o", str(tmp_path / f"a.{kind}"), *options, *words]) == 0
    pdf, svg = (tmp_path / "a.pdf").read_bytes(), (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert [float(side) for side in re.search(rb"MediaBox \[0 0 (\S+) (\S+)\]", pdf).groups()] == [216, 144]
    assert pdf.count(b"/FontFile") == pdf.count(b"/FontName") > 0
    assert [ElementTree.fromstring(svg).get(side) for side in ("width", "height")] == ["76.2mm", "50.8mm"]
    assert all(re.search("(serif|monospace)$", family) for family in re.findall('font-family="([^"]*)"', svg))
    shown = words_of(svg)
    assert {"<b>a & b</b>", "länge", "x2"} <= set(shown) and shown.index("zebra") < shown.index("ant")
    with Image.open(tmp_path / "a.png") as image:
        assert (image.size, round(image.info["dpi"][0])) == ((600, 400), 200)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"width": 8.5}, "needs its unit"),
        ({"width": "-2cm"}, "above 0"),
        ({"width": "3cm", "font_size": 20}, "needs at least"),
        ({"width": "100cm", "dpi": 2000}, "too many pixels"),
        ({"width": "8cm", "size": (600, 400)}, "either"),
        ({"font": "No Such Font"}, "not installed"),
        ({"style": "poster"}, "screen, slide, print"),
        ({"class_names": ["a"]}, "each class"),
        ({"view": "curve"}, "exactly one feature"),
        ({"colour": "red"}, "no option 'colour'"),
    ],
)
def test_bad_options_are_refused(options, words, qapp):
    with pytest.raises(ValueError, match=words):
        ke.plot(ke.fit(DATA.items, DATA.targets), **options)


def test_the_dialog_previews_saves_and_leaves_its_settings_in_the_scene(launch, answer, tmp_path):
    app, seen = launch(), {}

    def use(dialog):
        try:
            app.wait(lambda: not dialog.preview.image.isNull())
            app.push(dialog.style_buttons.buttons["print"])
            seen["defaults"] = [dialog.fields[name].text() for name in ("width", "font_size", "dpi")]
            dialog.fields["width"].selectAll()
            QTest.keyClicks(dialog.fields["width"], "wide")
            seen["refused"] = dialog.save.isEnabled(), dialog.message.text()
            for field, text in (
                (dialog.fields["width"], "8,4"),
                (dialog.fields["xlabel"], "age"),
                (dialog.names[1], "ill"),
            ):
                field.selectAll()
                QTest.keyClicks(field, text)
            app.wait(lambda: np.ptp(pixels_of(dialog.preview.image), axis=2).max() == 0)
            app.push(dialog.save)
        finally:
            dialog.reject()

    answer(tmp_path / "dialog.svg")
    when_shown(FigureDialog, use)
    app.trigger("export")
    assert seen["defaults"] == ["8.5", "8", "600"] and app.scene.view.get(FigureSettings).dpi == 0
    assert seen["refused"][0] is False and "unit" in seen["refused"][1]
    save_scene(app.scene, tmp_path / "a.kex")
    for view in ("plane", "kernel"):
        assert main(["render", str(tmp_path / "a.kex"), "--view", view, "-o", str(tmp_path / f"{view}.svg")]) == 0
    saved, again, other = ((tmp_path / f"{name}.svg").read_bytes() for name in ("dialog", "plane", "kernel"))
    assert words_of(saved) == words_of(again) and {"age", "ill"} <= set(words_of(saved))
    assert "age" not in words_of(other)
    assert float(ElementTree.fromstring(again).get("width").removesuffix("mm")) == pytest.approx(84, abs=0.03)


def test_plot_draws_the_fit_that_it_is_given(qapp):
    fit = ke.fit(DATA.items, np.array(["b", "a"])[DATA.targets], ke.RBF(2), class_weight={"a": 5})
    figure = ke.plot(fit, title="Moons")
    boundary = np.vstack(figure._styled.frame.figure.surface.boundary)
    np.testing.assert_allclose(fit.decision_function(boundary), 0, atol=1e-3)
    assert Image.open(io.BytesIO(figure._repr_png_())).width == 1436


def test_the_example_notebook_runs_without_a_display(tmp_path):
    notebook = Path(__file__).parents[2] / "docs" / "lab.ipynb"
    cells = [
        "".join(cell["source"]) for cell in json.loads(notebook.read_bytes())["cells"] if cell["cell_type"] == "code"
    ]
    script = """if True:
        import json, sys
        from IPython.core.interactiveshell import InteractiveShell
        shell, pictures = InteractiveShell.instance(), 0
        for cell in json.load(sys.stdin):
            result = shell.run_cell(cell)
            result.raise_error()
            pictures += "image/png" in shell.display_formatter.format(result.result)[0]
        print("pictures:", pictures)
        if sys.platform == "linux":
            shell.run_cell("ke.explore()")
    """
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    bare |= {"IPYTHONDIR": str(tmp_path), "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps(cells),
        capture_output=True,
        encoding="utf-8",
        cwd=tmp_path,
        env=bare,
        timeout=300,
    )
    assert "pictures: 3" in done.stdout, done.stdout + done.stderr
    assert sys.platform != "linux" or "without one: ke.plot" in done.stdout
    assert (tmp_path / "boundary.pdf").read_bytes().startswith(b"%PDF")


def test_long_names_and_titles_get_rows_of_their_own_outside_the_picture(qapp):
    names = [f"Iris subspecies from the valley of {i}" for i in range(3)]
    title = "A title of some sixty characters, which has to wrap on this page"
    X, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 3
    figure = ke.plot(ke.fit(X, y), style="print", class_names=names, title=title)._styled
    words = words_of(figure.content("svg"))
    assert set(names) | {"wrong"} <= set(words) and title in " ".join(words) and len(figure.page.legend) == 3
    with pytest.raises(ValueError, match="same name"):
        ke.plot(ke.fit(X, y), class_names=["a", "a", "b"])


def test_an_export_states_its_threshold_and_names_an_axis_once(qapp):
    fit = ke.fit(DATA.items, DATA.targets)
    assert "threshold: f = 0.5" in words_of(ke.plot(fit, threshold=0.5)._styled.content("svg"))
    words = words_of(ke.plot(fit, "gram", page="eigenvalues", ylabel="size")._styled.content("svg"))
    assert words.count("size") == 1 and "eigenvalue λ" not in words


@pytest.mark.parametrize("view", ["plane", "gram", "lift"])
def test_a_slide_is_16_to_9(qapp, tmp_path, view):
    assert main(["render", "moons", "--view", view, "--style", "slide", "-o", str(tmp_path / "slide.png")]) == 0
    assert Image.open(tmp_path / "slide.png").size == (1920, 1080)
