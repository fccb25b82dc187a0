"""Feedback pages, and the class on one picture."""

import json
import re
from html import unescape

import numpy as np
import pytest
from sklearn.svm import SVC

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import parse_scene, scene_bytes
from kernel_explorer.lessons.homework.class_picture import class_picture
from kernel_explorer.lessons.homework.dealing import Dealer
from kernel_explorer.views.canvas.class_answers import ClassSettings
from tests.lessons.homework.small_class import BLOBS, SmallClass


def pages(small):
    small.marks("--feedback", small.root / "pages")
    return {path.name: path.read_text(encoding="utf-8") for path in (small.root / "pages").iterdir()}


def words(page):
    return " ".join(unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.DOTALL)).split())


def test_a_page_has_its_students_work_and_nothing_of_another(qapp, tmp_path):
    small, shared = SmallClass(tmp_path), "The very same long sentence about margins, which both of them handed in."
    small.hand("Ada <i>", "id-one", why="<script>alert(1)</script>", count="7.5")
    small.hand("Boris", "id-two", why=shared, sketch=None)
    small.hand("Cyrus", "id-three", why=shared)
    small.give("Ada <i>", "why", 1.5, "Good & <b>short</b>")
    found = pages(small)
    ada, boris = found["id-one Ada -i feedback.html"], found["id-two Boris feedback.html"]
    assert len(found) == 3 and not re.search("<script|<i>|<b>short|https?:", re.sub(r'"data:[^"]*"', "", ada))
    for text in ("3.5 of 5", "<script>alert(1)</script>", "Good & <b>short</b>", "7.5 The right answer 2"):
        assert text in words(ada)
    assert "You gave none" in boris and "not marked yet" in boris and boris.count('class="figure"') == 4
    assert not re.search("Boris|Cyrus|id-two|id-three|very same", words(ada))
    assert not re.search("Ada|Cyrus|id-one|id-three|short|dentical|kexh", words(boris))


def test_names_of_files_are_safe_and_distinct(qapp, tmp_path):
    small, blank = SmallClass(tmp_path), {"picks": None, "sketch": None}
    for i, name in enumerate(["../../x", "CON", "Zoë", "ZOE\u0308", "", "𠮷" * 100]):
        small.hand(name, file=str(i), **blank)
    names = sorted(pages(small))
    assert names[:5] == [
        "CON feedback.html",
        "ZOË feedback 2.html",
        "Zoë feedback.html",
        "feedback.html",
        "x feedback.html",
    ]
    assert len(names) == 6 and len(names[5].encode()) < 200


def test_a_personal_page_has_the_students_own_answer_even_for_a_blank_and_a_copy_has_none(qapp, tmp_path):
    small = SmallClass(tmp_path, personal=True)
    small.hand("Ada Ko", "1", file="Ada Ko_11_assignsubmission_file/w", count=None)
    small.hand("Bo Ng", "2", file="Bo Ng_12_assignsubmission_file/w", why="Bo's own words")
    small.hand("Bo Ng", "2", file="Cy Ho_13_assignsubmission_file/w", why="Bo's own words")
    found, widths = pages(small), []
    for student_id, name in (("1", "Ada Ko"), ("2", "Bo Ng")):
        scene = Dealer(small.lesson).dealt(student_id).steps[2].scene
        oracle = SVC(kernel="linear", C=scene.model.C, tol=1e-9).fit(scene.positions, scene.data.targets)
        told = re.search(r"How wide\?.*?The right answer ([\d.]+)", words(found[f"{student_id} {name} feedback.html"]))
        widths.append(2 / np.linalg.norm(oracle.coef_))
        assert float(told[1]) == float(f"{widths[-1]:.3g}")
    assert widths[0] != pytest.approx(widths[1], rel=1e-2)
    assert not re.search("Bo|<img", found["Cy Ho feedback.html"].partition("<body>")[2])


def test_a_missed_goal_shows_a_solution_that_holds_on_the_students_own_points(qapp, tmp_path):
    small = SmallClass(tmp_path)
    goal = {"conditions": [{"measure": "support_vectors", "is": ">", "value": 15}], "solution": {"C": 0.001}}
    small.write_lesson(
        first=[
            {"id": "wide", "title": "Wide", "task": "Widen it.", "scene": BLOBS, "controls": ["C"], "goal": goal}
            | {"personal": True}
        ]
    )
    path = small.hand("Ada", "1")
    document = json.loads(path.read_text())
    path.write_text(json.dumps(document | {"steps": document["steps"][1:]}))
    assert "You handed in none. One way to meet it C = 0.001" in words(pages(small)["1 Ada feedback.html"])


def picture_of(small, step):
    grading = small.grading()
    hand_ins = [each for _, each in grading.with_hand_ins(grading.rows)]
    forwards, backwards = (
        scene_bytes(class_picture(grading.grader, each, grading.grader.items[step]).scene)
        for each in (hand_ins, hand_ins[::-1])
    )
    assert forwards == backwards and b"Ada" not in forwards
    return parse_scene(forwards, "class.kex").view.get(ClassSettings)


def test_the_class_picture_counts_each_student_once_in_an_order_that_tells_nothing(tmp_path):
    small, right, left = SmallClass(tmp_path), ((0.5, -1.0), (0.5, 1.0)), ((-0.5, -1.0), (0.0, 1.0))
    small.hand("Ada", "1", file="old", picks=(2,), sketch=(((2.0, 0.0), (2.0, 1.0)),))
    small.hand("Ada", "1", day=2, picks=(0, 1, 1, 99), sketch=(right,))
    small.hand("Bo", "2", picks=(1, 2), sketch=(left,))
    small.hand("Cy", "3", picks=(1,), sketch=None)
    picks, sketches = picture_of(small, 0), picture_of(small, 1)
    assert (picks.students, picks.picks) == (3, ((0, 1), (1, 3), (2, 1)))
    assert (sketches.students, sketches.strokes) == (2, (left, right))


def test_answers_on_personal_points_are_not_put_on_one_picture(tmp_path):
    small = SmallClass(tmp_path, personal=True)
    small.hand("Ada", "1")
    small.hand("Bo", "2")
    with pytest.raises(InputError, match="points of their own"):
        picture_of(small, 1)
