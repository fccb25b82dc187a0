"""Takes lessons in a driven window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from kernel_explorer.lessons.answers import AnswerKey
from tests.driver import LEFT
from tests.lessons.sample import SAMPLE


def settled(app):
    player = app.window.teaching.player
    for _ in range(2):
        app.settle().wait(lambda: not player.reader.busy)
    return app.window.teaching.panel


def goal_met(app):
    settled(app)
    return app.window.teaching.player.met


def taking(launch, path=SAMPLE):
    app = launch()
    app.window.files.open(path)
    return app, settled(app)


def presenting(launch):
    app = launch()
    app.trigger("present")
    app.window.setWindowState(Qt.WindowState.WindowNoState)  # the test's screen is not 1280×720
    app.window.resize(1280, 720)
    return app.settle()


def at_step(app, course, title, answered=True):
    teaching = app.window.teaching
    app.window.session.lessons.start(course)
    teaching.player.go([step.title for step in teaching.player.lesson.steps].index(title))
    if teaching.stage.asking and answered:
        teaching.player.commit(AnswerKey(teaching.stage.step).best())
    return settled(app)


def draw(app, places):
    pixels = [app.pixel(*place) for place in places]
    app.press(pixels[0])
    for pixel in pixels[1:]:
        app.move(pixel, LEFT)
    app.release(pixels[-1])


def commit(app, typed=None, option=None):
    if typed:
        QTest.keyClicks(app.find("answer-field"), typed)
    if option:
        app.push(f"answer-option-{option}")
    app.push("answer-commit")
    card = settled(app).question
    return "\n".join(view.toPlainText() for view in (card.words, card.feedback) if view.isVisible())
