"""A lesson with picks, a sketch, a number and a written answer, and hand-ins for it."""

import csv
import json
from dataclasses import replace

from kernel_explorer.cli.main import main
from kernel_explorer.lessons.homework.class_grading import ClassGrading
from kernel_explorer.lessons.homework.collecting import submissions_in
from kernel_explorer.lessons.homework.grading import Grader
from kernel_explorer.lessons.homework.hand_in import Answers, hand_in_bytes
from kernel_explorer.lessons.homework.model_answers import model_hand_in
from kernel_explorer.lessons.validation import open_lesson

THREE_POINTS = {"data": {"classes": ["a", "b"], "points": [[-1, 0, 0], [1, 0, 1], [3, 1, 1]]}, "kernel": "linear"}
BLOBS = {"source": {"name": "two-blobs", "n": 20}, "kernel": "linear"}


class SmallClass:
    """Its steps are `picks`, `sketch`, `count` and `why`, and are worth 1, 1, 1 and 2."""

    def __init__(self, root, personal=False):
        self.root, self.folder, self.path = root, root / "in", root / "lesson.kexl"
        self.folder.mkdir()
        self.write_lesson(personal=personal)

    def write_lesson(self, marks=2, prompt="Why?", personal=False, first=()):
        questions = {
            "picks": {"kind": "support", "prompt": "Pick them."},
            "sketch": {"kind": "sketch", "prompt": "Draw it."},
            "count": {"kind": "number", "prompt": "How wide?", "answer": "margin", "within": "0.1%"},
            "why": {"kind": "text", "prompt": prompt, "marks": marks},
        }
        scene = {"scene": BLOBS, "personal": True} if personal else {"scene": THREE_POINTS}
        steps = [
            {"id": key, "title": key.title(), **scene, "question": {"id": key, **question}}
            for key, question in questions.items()
        ]
        document = {"format": "kernel-explorer lesson", "version": 4, "id": "small", "title": "Small"}
        self.path.write_text(json.dumps(document | {"steps": [*first, *steps]}), encoding="utf-8")
        self.lesson = open_lesson(self.path, typeset_formulas=False)

    def hand(self, name, student_id="", file="", day=1, **answers):
        """The right answers, but for those given. None leaves one out, and a list is the first and the final."""
        model, works = model_hand_in(self.lesson, student_id), []
        for work in model.steps:
            if work.answers is None:
                works.append(work)
            elif (given := answers.get(work.key, work.answers.first)) is not None:
                both = given if isinstance(given, list) else [given, given]
                works.append(replace(work, answers=Answers(work.answers.kind, *both)))
        hand_in = replace(model, name=name, id=student_id, steps=tuple(works), saved=f"2027-01-0{day}T10:00:00+00:00")
        path = self.folder / f"{file or name}.kexh"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(hand_in_bytes(hand_in))
        return path

    def grading(self, attempt="first"):
        grader, files = Grader(self.lesson, attempt), submissions_in(self.folder)
        return ClassGrading(grader, files, grader.grade_files(files))

    def give(self, file, step, marks, comment="", attempt="first"):
        grading = self.grading(attempt)
        row = next(each for each in grading.rows if each.file == f"{file}.kexh")
        grading.give(row, next(item for item in row.marks if item.title == step.title()), marks, comment)

    def marks(self, *options, source=None):
        """By the command."""
        output = self.root / "marks.csv"
        assert main(["grade", str(self.path), str(source or self.folder), "-o", str(output), *map(str, options)]) == 0
        with output.open(encoding="utf-8-sig", newline="") as file:
            return {row["file"].removesuffix(".kexh"): row for row in csv.DictReader(file)}

    def totals(self, *options, source=None):
        return {file: row["marks"] for file, row in self.marks(*options, source=source).items()}
