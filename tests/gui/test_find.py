"""Find, with real keys."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import kernel_explorer as ke
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.kernels import KERNELS, MAPS
from kernel_explorer.models import MODELS
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.views.pages.opening import on_show
from kernel_explorer.views.pages.sections import all_pages

CTRL = Qt.KeyboardModifier.ControlModifier


def look_for(app, words):
    app.key(Qt.Key.Key_F, CTRL)
    box = app.window.find_box.box
    assert box.hasFocus()
    QTest.keyClicks(box, words)
    app.key(Qt.Key.Key_Return, widget=box)
    assert not app.window.find_box.isVisible()
    return app.settle()


def pages_shown(app):
    return [shown.page.name for shown in on_show(app.scene)]


@pytest.mark.sweep
def test_a_students_words_open_each_page_with_a_picture_and_undo_takes_it_back(launch):
    app = launch()
    first = app.scene
    for words, page in [
        ("kernel pca", "pca"),
        ("do two samples differ?", "two-samples"),
        ("knn", "baseline"),
        ("lagrange multiplyers", "dual"),
        ("why did it predict that", "terms"),
    ]:
        assert pages_shown(look_for(app, words)) == [page]
        assert all(frame.figure is not None for frame in app.document.frames.values())
        app.trigger("undo")
        assert (app.scene.problem, app.scene.view) == (first.problem, first.view)


def test_the_users_points_stay_if_they_suit_and_come_back_if_they_do_not(launch):
    app = launch()
    app.click(app.pixel(0, 0))
    own = app.scene.data
    assert look_for(app, "gram matrix").scene.data is own
    assert look_for(app, "logistic").scene.data is own and isinstance(app.scene.model, ke.Logistic)
    look_for(app, "error bars")
    assert app.scene.model.bayesian and app.scene.data.dimension == 1
    app.trigger("undo")
    assert app.scene.data is own


def test_a_layer_that_find_hides_comes_back_with_undo(launch):
    app = launch()
    assert "margins" not in look_for(app, "hide margins").scene.view.layers
    app.trigger("undo")
    assert "margins" in app.scene.view.layers


def test_a_step_opens_its_course_and_a_page_leaves_it(launch):
    app = launch(load_gallery(opening_scene(), "spirals"))
    own = app.scene.data
    assert look_for(app, "the dual as forces").window.session.stage.step.title == "The dual as forces"
    look_for(app, "hinge loss")
    assert not app.document.in_lesson and app.scene.data is own and pages_shown(app) == ["loss"]


def test_typing_reaches_no_command_and_escape_changes_nothing(launch):
    app = launch()
    before = app.scene
    app.push("button-find")
    find = app.window.find_box
    app.key(Qt.Key.Key_Right, widget=find.box)
    assert find.list.currentIndex().row() == 1
    QTest.keyClicks(find.box, "b p f 2 zzqq <b>")
    app.key(Qt.Key.Key_Escape, widget=find.box)
    assert app.scene is before and app.document.tool == "add" and not find.isVisible()


def test_everything_in_the_registries_is_found_by_its_title(launch):
    finder = launch().window.finder
    titles = [each.title for each in (*all_pages().values(), *MODELS.values(), *MAPS.values(), *GALLERY.values())]
    for title in [*titles, *(f"{cls.title} kernel" for cls in KERNELS.values()), "Dark theme", "Slack, ξ"]:
        assert title in [entry.title for entry in finder.results(title)[:2]]
    assert finder.results("suport vecter") == finder.results("support vector")
    assert {finder.results(words)[0].title for words in ("baseline", "nearest neighbors")} == {
        "Against k nearest neighbours"
    }
    assert "Next step" not in [entry.title for entry in finder.results("next step")]  # there is no lesson


@pytest.mark.parametrize("words", ["gaussian process", "sentences"])
def test_a_result_gets_a_thumbnail(launch, words):
    app = launch()
    app.trigger("find")
    find = app.window.find_box
    find.box.setText(words)
    app.wait(lambda: find.thumbnails.frame_of(find.entries[0]))
    assert app.picture(find.list)[10:50, 10:80].std() > 5


def test_the_glossary_shows_what_it_defines(launch):
    app = launch()
    app.trigger("help-glossary")
    help_pages = app.window.teaching.help
    help_pages.search.setText("two-sample")
    help_pages.text.setFocus()
    for key in (Qt.Key.Key_Tab, Qt.Key.Key_Return):
        app.key(key, widget=help_pages.text)
    assert pages_shown(app.settle()) == ["two-samples"]
