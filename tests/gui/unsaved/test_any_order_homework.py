"""The random orders of test_any_order, with homework among them: answering, starting over, editing and grading.

The model knows each question by a number of its own, which stands in no file. It holds the first answer to each, and
the key that each should be marked by.
"""

import json
from dataclasses import dataclass, replace

import pytest
from PySide6.QtWidgets import QFileDialog

from kernel_explorer.gui.files import dialogs
from kernel_explorer.lessons.homework.hand_in import hand_in_bytes
from tests.gui.unsaved.world import SEEDS, World
from tests.lessons.classwork import TWO_POINTS, rows_of
from tests.student import settled

ACTIONS = 70
NOUNS = ["apples", "bridges", "clouds", "dials", "engines", "foxes", "gardens", "harbours"]


@dataclass(frozen=True)
class Asked:
    """A question on a scene. Every step also has the goal of a margin over 3."""

    step: int
    question: int
    scene: int = 0


def step_json(number):
    return {
        "title": f"About {NOUNS[number]}",
        "scene": TWO_POINTS,
        "controls": ["C"],
        "task": "Widen the band.",
        "goal": {"conditions": [{"measure": "margin", "is": ">", "value": 3}], "solution": {"C": 0.01}},
        "question": {"kind": "number", "prompt": f"What is secret code {number}?", "answer": number},
    }


class Class(World):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.count, self.master, self.handed = 10, self.folder / "master.kexl", self.folder / "in"
        self.handed.mkdir()
        document = {"format": "kernel-explorer lesson", "version": 2, "title": "Homework"}
        self.master.write_text(json.dumps(document | {"steps": [step_json(number) for number in range(3)]}))
        self.written = [Asked(number, number) for number in range(3)]  # the lecturer's steps
        self.keys = {asked: asked.question for asked in self.written}
        self.reworded = set()  # questions, since the last student copy
        self.copies = {}  # each file, with its steps
        self.firsts, self.met = {}, set()  # by question, and by step and scene
        self.expected = {}  # for each hand-in: its steps, first answers and goals met
        self.monkeypatch.setattr(QFileDialog, "getSaveFileName", self.save_path)
        self.monkeypatch.setattr(dialogs, "confirm", lambda parent, text, action: action == "Remove")
        self.hand_out(self.windows[0])

    def save_path(self, parent, title, *_):
        return str(self.path if "student" in title else self.master), ""

    # The lecturer.

    def editor(self, app):
        app.trigger("edit-lesson")
        self.path = self.master
        app.find("editor-open").click()
        editor = app.window.teaching.editor
        editor.list.setCurrentRow(index := self.rng.randrange(len(self.written)))
        return editor, index

    def edit(self, app):
        if self.full:
            return
        (editor, index), word = self.editor(app), self.rng.choice(NOUNS)
        asked, form = self.written[index], editor.form
        change = self.rng.choice(["words", "prompt", "key", "question", "scene", "move", "add", "remove"])
        self.log.append(change)
        if change == "key" and asked.question in self.reworded:
            change = "words"  # only the author could tell that from a new question
        if change == "words":
            box = self.rng.choice([editor.title, form.words.title, form.goal.task])
            type_over(box, f"Something on {word}, {self.rng.choice(NOUNS)}")
        elif change == "prompt":
            type_over(form.question.prompt, f"Thinking of {word}, give the secret code {asked.question}.")
            self.reworded.add(asked.question)
        elif change == "key":
            self.keys[asked] = self.number()
            type_over(form.question.answer, str(self.keys[asked]))
        elif change == "question":
            self.written[index] = self.ask(form, replace(asked, question=self.number()))
        elif change == "scene":
            scene = editor.steps[index].scene
            self.show_another(app, scene)
            app.find("editor-retake").click()
            self.written[index] = replace(asked, scene=self.count)
            self.keys[self.written[index]] = self.number()
            type_over(form.question.answer, str(self.count))
        elif change == "move" and index:
            app.find("editor-up").click()
            self.written[index - 1 : index + 1] = self.written[index], self.written[index - 1]
        elif change == "add":
            scene = editor.steps[index].scene
            self.show_another(app, scene)
            app.find("editor-add").click()
            app.pick(form.question.kind, "Number")
            type_over(form.goal.task, "Widen the band.")
            type_over(form.goal.rows[0][0], "margin > 3")
            self.written.insert(index + 1, self.ask(form, Asked(self.number(), self.number())))
        elif change == "remove" and len(self.written) > 2:
            app.find("editor-remove").click()
            del self.written[index]
        app.find("editor-save").click()
        assert editor.message.text().startswith("Saved")
        editor.hide()

    def show_another(self, app, scene):
        if app.document.in_lesson:
            app.trigger("lesson-leave")
        app.document.apply(lambda _: replace(scene, model=replace(scene.model, C=100.0 + self.number())))

    def ask(self, form, asked):
        self.keys[asked] = asked.question
        type_over(form.question.prompt, f"What is secret code {asked.question}?")
        type_over(form.question.answer, str(asked.question))
        return asked

    def hand_out(self, app):
        if not self.full:
            editor, _ = self.editor(app)
            self.path = self.folder / f"copy-{self.number()}.kexl"
            app.find("editor-student").click()
            self.copies[self.path] = list(self.written)
            self.reworded.clear()
            editor.hide()

    def grade(self, app):
        if self.expected and not self.full:
            found = {file: (row["marks"], row["out_of"]) for file, row in rows_of(self.master, self.handed).items()}
            assert found == {file: self.score(*each) for file, each in self.expected.items()}

    def score(self, steps, firsts, met):
        marks = sum((firsts.get(each) == self.keys[each]) + ((each.step, each.scene) in met) for each in steps)
        return str(marks), str(2 * len(steps))

    # The student.

    def take(self, app):
        """Mostly the latest copy. Every answer ever given to its questions must be there, and no other."""
        path = self.rng.choice([*self.copies, *[[*self.copies][-1]] * len(self.copies)])
        app.window.files.open(path)
        player, steps = app.window.teaching.player, self.copies[path]
        works = [player.progress.work.of(index) for index in range(len(steps))]
        assert [work.answers and int(work.answers.first) for work in works] == [self.firsts.get(each) for each in steps]
        assert [bool(work.scene) for work in works] == [(each.step, each.scene) in self.met for each in steps]
        player.go(index := self.rng.randrange(len(steps)))
        self.follow(app, steps)
        return player, steps, steps[index]

    def follow(self, app, steps):
        """A goal is met whenever a scene that meets it is on show."""
        settled(app)
        asked = steps[app.window.teaching.player.index]
        if app.scene.model.C < 0.1:
            self.met.add((asked.step, asked.scene))

    def answer(self, app):
        player, steps, asked = self.take(app)
        player.ask_again()
        given = self.keys[asked] + self.rng.choice([0, 0, 1000])
        app.type_into("answer-field", str(given))
        self.firsts.setdefault(asked, given)
        self.follow(app, steps)
        if self.rng.random() < 0.6:
            app.type_into("value-C", self.rng.choice(["0.01", "50"]))
            self.follow(app, steps)

    def start_over(self, app):
        """Undo brings the answers back at once, but not over a new one."""
        _, steps, _ = self.take(app)
        before, then = (dict(self.firsts), set(self.met)), self.rng.choice(["undo", "answer and undo", "leave"])
        app.trigger("lesson-start-over")
        self.firsts = {asked: first for asked, first in self.firsts.items() if asked not in steps}
        self.met -= {(each.step, each.scene) for each in steps}
        if then == "undo":
            app.trigger("undo")
            self.firsts, self.met = before
        elif then == "answer and undo":
            app.type_into("answer-field", "5")
            self.firsts[steps[0]] = 5
            for _ in range(3):
                app.trigger("undo")
                self.follow(app, steps)
        self.follow(app, steps)

    def hand_in(self, app):
        player, steps, _ = self.take(app)
        name = f"{self.number()}.kexh"
        (self.handed / name).write_bytes(hand_in_bytes(player.progress.hand_in(name)))
        self.expected[name] = steps, dict(self.firsts), set(self.met)

    def restart(self, app):
        """Quitting is refused while the disk is full and an answer waits."""
        if app.window.close():
            self.close(app)
            self.windows.append(type(app)())

    def kill(self, app):
        if not self.full:
            app.wait(lambda: not app.window.session.keeper.holds_files)
            super().kill(app)

    def audit(self):
        """`take` does that here."""

    def step(self):
        weights = {self.answer: 8, self.edit: 7, self.hand_out: 3, self.hand_in: 3, self.start_over: 2}
        weights |= dict.fromkeys([self.grade, self.fill_or_free_the_disk, self.restart, self.kill], 1)
        (action,) = self.rng.choices(list(weights), list(weights.values()))
        self.log.append(action.__name__)
        action(self.windows[0])


def type_over(box, text):
    box.selectAll()
    box.insert(text)


@pytest.mark.parametrize("seed", SEEDS[:1] if range(3) == SEEDS else SEEDS)
@pytest.mark.sweep
def test_no_honest_answer_is_lost_or_loses_its_mark(qapp, seed, tmp_path, home, monkeypatch):
    monkeypatch.setattr("kernel_explorer.session.unsaved.keeper.PAUSE", 0.0)
    monkeypatch.setattr("kernel_explorer.session.unsaved.keeper.LONGEST", 0.05)
    monkeypatch.setattr("kernel_explorer.session.teaching.reader.REST", 0.0)
    monkeypatch.setattr("kernel_explorer.engine.pipeline.IDLE", 0.01)
    world = Class(seed, tmp_path / "documents", home, monkeypatch)
    try:
        for _ in range(ACTIONS):
            world.step()
        world.full = False
        world.hand_in(world.windows[0])
        world.grade(world.windows[0])
    except AssertionError as error:
        error.add_note(", ".join(world.log))
        raise
    finally:
        world.timer.stop()
        for app in world.windows:
            app.close()
