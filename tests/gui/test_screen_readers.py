"""What Qt's accessibility interfaces hand to a screen reader."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible

from kernel_explorer.formatting import number
from kernel_explorer.gui import speech
from kernel_explorer.lessons.spoken import formula_in_words
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.view_edits import show_main
from kernel_explorer.views.registry import VIEWS
from tests.student import at_step, commit, settled

TEXT = QAccessible.Text


def heard(widget, kind):
    return QAccessible.queryAccessibleInterface(widget).text(kind)


@pytest.fixture
def announced(monkeypatch):
    said, real = [], speech.QAccessibleAnnouncementEvent
    monkeypatch.setattr(
        speech, "QAccessibleAnnouncementEvent", lambda source, text: said.append(text) or real(source, text)
    )
    return said


def test_a_slider_reads_its_value(launch, announced):
    app = launch()
    slider = app.find("slider-C")
    app.type_into("value-C", "10")
    assert (heard(slider, TEXT.Name), heard(slider, TEXT.Value)) == ("C", "C = 10")
    app.key(Qt.Key.Key_Right, widget=slider)
    assert heard(slider, TEXT.Value) == announced[-1] == "C = 11.2"


@pytest.mark.parametrize("data", ["moons", "wave", "sentences"])
@pytest.mark.sweep
def test_every_view_describes_itself_in_a_sentence(launch, data):
    app = launch(load_gallery(opening_scene(), data))
    for name, view in VIEWS.items():
        app.document.change_view(lambda scene, name=name: show_main(scene, name))
        title, _, rest = heard(app.settle().canvas, TEXT.Description).partition(": ")
        assert title == view.listing.title and len(rest) > 15 and rest.endswith(".") and ". " not in rest, rest


def test_the_keyboards_pointer_is_spoken_and_an_offer_only_once(launch, announced):
    app = launch()
    app.window.session.lessons.offer_tour()
    app.window.session.messages.withdraw()
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Return):
        app.key(key)
    x, y = map(number, app.scene.positions[-1])
    assert announced[1:] == [f"Pointer at {x}, {y}; {count} points in all" for count in (100, 101)]


def test_the_description_follows_the_picture_and_gives_no_answer_away(launch):
    app = launch()
    app.click(app.pixel(0, 1.5))
    fit, told = app.fit, heard(app.canvas, TEXT.Description)
    assert f"{len(app.scene.data)} points" in told and f"{len(fit.support)} support vectors" in told
    at_step(app, "margins", "Only support vectors matter", answered=False)
    told = heard(app.settle().canvas, TEXT.Description)
    assert "40 points" in told and "hidden" in told and "support" not in told


@pytest.mark.parametrize(
    ("tex", "words"),
    [
        (r"f(x) = w \cdot x + b", "f ( x ) equals w dot x plus b"),
        (r"\tfrac{1}{2}\|w\|^2", "the fraction 1 over 2, the norm of w, squared"),
        (r"\sum_i \alpha_i y_i \ge 0", "the sum over i of α sub i y sub i is at least 0"),
        (r"\sqrt{c_0} e^{-\gamma}", "the square root of c sub 0, e to the power minus γ"),
        (r"P(\hat y | \bar x)", "P ( y hat given x bar )"),
        (r"f' = \sqrt[3]{x}", "f prime equals root 3 of x"),
        (r"e^{-x^2} y", "e to the power minus x squared, end of power, y"),
        (r"\binom{p}{d}", "( p choose d )"),
    ],
)
def test_formulas_are_put_into_words(tex, words):
    assert formula_in_words(tex) == words


def test_a_lesson_is_read_and_its_events_are_announced(launch, announced):
    app = launch()
    at_step(app, "margins", "How wide is the band?", answered=False)
    text = heard(app.window.teaching.panel.text, TEXT.Name)
    assert "\ufffc" not in text and "the norm of w" in text and announced[-1] == "Step 4 of 29: How wide is the band?"
    commit(app, option=2)
    assert "Right" in announced[-1]
    at_step(app, "margins", "Let some points go")
    app.type_into("value-gamma", "5")
    settled(app)
    assert "Done" in announced[-1]
    app.type_into("value-gamma", "wide")
    assert "wide" in announced[-1]
