"""Hand-ins, honest and tampered with, through the command line."""

import csv
import json
import os
from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.cli.main import main
from kernel_explorer.kernels import kernels_for
from kernel_explorer.lessons.allowed import Allowance
from kernel_explorer.lessons.homework import hand_in, marking
from kernel_explorer.lessons.homework.student_copy import student_copy
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.lesson_file import lesson_bytes, lesson_from_json, read_lesson
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.lessons.validation import open_lesson
from kernel_explorer.models import MODELS
from kernel_explorer.scene import choices
from tests.lessons.sample import HOMEWORK, SAMPLE, altered

KEPT = HOMEWORK.with_name("version-1.kexh")
NARROW, CARRIED = "4 goal: A narrow kernel", "5 goal: Your own boundary"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def hand(folder, file, change=lambda document: None, **entries):
    document = json.loads(KEPT.read_text(encoding="utf-8")) | {"name": file} | entries
    change(document)
    (folder / f"{file}.kexh").write_text(json.dumps(document), encoding="utf-8")


def marks(folder, lesson=HOMEWORK, *options):
    assert main(["grade", str(lesson), str(folder), "-o", str(folder / "marks.csv"), *options]) == 0
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["file"].removesuffix(".kexh"): row for row in csv.DictReader(file)}


@pytest.mark.parametrize("lesson", [HOMEWORK, SAMPLE])
def test_a_lessons_own_answers_earn_every_mark(folder, lesson):
    assert main(["lessons", str(lesson), "--solve", str(folder / "model.kexh")]) == 0
    row = marks(folder, lesson)["model"]
    assert list(row)[:5] == ["file", "name", "marks", "out_of", "problem"]
    assert (row["marks"], row["problem"], set(list(row.values())[5:-6])) == (row["out_of"], "", {"1"})
    assert list(row.items())[-6:-3] == [("restarts", "0"), ("revealed", "0"), ("edition", "")]


def test_a_hand_in_of_version_1_keeps_its_marks(folder):
    hand(folder, "Ada")
    assert marks(folder)["Ada"]["marks"] == "7"


def scene(document, step=3):
    return document["steps"][step]["scene"]


def move_a_point(document):
    scene(document)["data"]["points"][0][0] += 1e-6


def drop_the_test_set(document):
    scene(document)["data"]["test"] = scene(document)["data"]["test"][:3]


def start_elsewhere(document):
    scene(document, 4)["kernel"] = "laplacian(gamma=1)"
    document["steps"][4]["start"] = scene(document, 4)


@pytest.mark.parametrize(
    ("change", "lost", "problem"),
    [
        (lambda d: scene(d).update(kernel="rbf(gamma=500)"), [NARROW], "misses the goal"),
        (lambda d: scene(d)["model"].update(C=5), [NARROW], "change to C"),
        (lambda d: scene(d)["model"].update(intercept=False), [NARROW], "change to Intercept"),
        (lambda d: scene(d).update(model={"name": "logistic"}), [NARROW], "change to the model"),
        (lambda d: scene(d).update(kernel="rbf(gamma=1) + linear"), [NARROW], "change to the kernel"),
        (lambda d: scene(d).update(feature_map="square"), [NARROW], "change to the feature map"),
        (lambda d: scene(d).update(scaled=True), [NARROW], "change to Standardise"),
        (move_a_point, [NARROW], "change to the points"),
        (drop_the_test_set, [NARROW], "change to the points"),
        (lambda d: d["steps"][3].update(scene=scene(d, 4)), [NARROW], "change to C"),
        (start_elsewhere, ["5 question: Your own boundary", CARRIED], "steps before it do not allow"),
        (lambda d: d["steps"][3]["question"].update(first="Any"), ["4 question: A narrow kernel"], "not one of"),
        (lambda d: d["steps"][1].update(question=d["steps"][4]["question"]), ["2 question: How wide?"], "another kind"),
        (lambda d: d["steps"][0].update(step="0" * 16), ["1 question: Who holds the band?"], "this edition lacks"),
    ],
)
def test_tampering_loses_its_mark_and_is_named(folder, change, lost, problem):
    hand(folder, "Eve", change)
    row = marks(folder)["Eve"]
    assert [name for name, cell in list(row.items())[:-6] if cell == "0"] == lost and problem in row["problem"]


def test_another_machines_last_digits_are_no_change(folder):
    def nudge(document):
        for point in scene(document)["data"]["points"]:
            point[0] = float(np.nextafter(point[0], 9))

    hand(folder, "Mac", nudge)
    assert marks(folder)["Mac"]["marks"] == "7"


def test_the_first_answer_counts_unless_the_lecturer_asks_for_the_final_one(folder):
    hand(folder, "Bo", lambda d: d["steps"][1]["question"].update(first="9"))
    assert (marks(folder)["Bo"]["marks"], marks(folder, HOMEWORK, "--answers", "final")["Bo"]["marks"]) == ("6", "7")


def test_a_bad_file_costs_only_its_own_row(folder, monkeypatch):
    monkeypatch.setattr(hand_in, "MAX_FILE_BYTES", 300_000)
    hand(folder, "good")
    hand(folder, "foreign", lesson="Another")
    hand(folder, "newer", version=4)
    hand(folder, "ticked", lambda d: d["steps"][0].update(met=True))
    hand(folder, "twice", lambda d: d["steps"].append(d["steps"][0]))
    hand(folder, "huge", name="x" * 300_000)
    hand(folder, "mistyped", lambda d: d["steps"][0]["question"].update(first=[[None]]))
    for name, content in (
        ("empty", b""),
        ("cut", KEPT.read_bytes()[:900]),
        ("binary", bytes(range(256))),
        ("deep", b"[" * 99_999),
        ("lesson", HOMEWORK.read_bytes()),
    ):
        (folder / f"{name}.kexh").write_bytes(content)
    if hasattr(os, "mkfifo"):
        os.mkfifo(folder / "pipe.kexh")
    (folder / "Cy Dunn").mkdir()
    hand(folder / "Cy Dunn", "draft")
    (folder / "Cy Dunn" / "draft.kexh").rename(folder / "Cy Dunn" / "WORK.KEXH")
    rows = marks(folder)
    assert [rows.pop(name)["marks"] for name in ("good", "Cy Dunn/WORK.KEXH")] == ["7", "7"]
    assert len(rows) >= 11 and all(row["marks"] == "0" and row["problem"] for row in rows.values())


def test_a_scene_that_takes_too_long_costs_only_its_mark(folder, monkeypatch):
    monkeypatch.setattr(marking, "MOST_SECONDS", -1)
    hand(folder, "slow")
    row = marks(folder)["slow"]
    assert row[NARROW] == "0" and row["5 question: Your own boundary"] == "1" and "seconds to fit" in row["problem"]


def test_no_cell_can_act_as_a_formula(folder, tmp_path):
    names = ["=1+1", " +A1", "\t@SUM(A1)", "-2", "＝1", "Ann;=2+2", "Bo\r\n=3", "Zoë O'Neil-Nan"]
    for i, name in enumerate(names):
        hand(folder, f"={i}", lambda d: d["steps"][4]["question"].update(first="=4"), name=name)
    rows = marks(folder, altered(tmp_path, 4, of=HOMEWORK, question={"kind": "text", "prompt": "Why?"}))
    cells = [part for row in rows.values() for cell in row.values() for part in cell.split(";")]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@＝")) or "\n" in cell]
    assert (rows["'=7"]["name"], rows["'=7"]["out_of"], rows["'=7"]["5 question: Your own boundary"]) == (
        names[-1],
        "6",
        "'=4",
    )


def test_a_student_copy_holds_no_answer_and_cannot_grade(folder, tmp_path, capsys):
    copy = tmp_path / "copy.kexl"
    assert main(["lessons", str(HOMEWORK), "--student-copy", str(copy)]) == 0
    text = copy.read_text(encoding="utf-8")
    assert not [word for word in ("SECRET", "hinge", '"right"', '"answer"', '"solution"', "1.25,") if word in text]
    assert open_lesson(copy).student_copy
    hand(folder, "Ada")
    assert main(["grade", str(copy), str(folder)]) == main(["lessons", str(copy), "--student-copy", str(copy)]) == 2
    assert "student copy, which has no answers" in capsys.readouterr().err


def test_a_goal_without_a_solution_is_not_verified(tmp_path, capsys):
    for value, status in ((0.1, 0), (-1, 1)):
        goal = {"conditions": [{"measure": "test_error", "is": "<", "value": value}]}
        assert main(["lessons", str(altered(tmp_path, 3, of=HOMEWORK, goal=goal)), "--check"]) == status
        assert "not verified" in (said := capsys.readouterr().out) and "sound" not in said


def test_the_handout_keeps_answers_apart(tmp_path, qapp):
    assert main(["lessons", str(HOMEWORK), "--export", str(tmp_path)]) == 0
    questions, answers = ((tmp_path / name).read_text(encoding="utf-8") for name in ("handout.html", "answers.html"))
    assert "How wide is the band?" in questions and "Nearly all" in questions and ">2.</span>Pick" in questions
    assert [word in questions for word in ("SECRET", "3.95", ">hinge")] == [False] * 3
    assert "SECRET: they lie" in answers and ">hinge" in answers


@pytest.mark.parametrize("data", ["moons", "wave", "penguins", "sentences"])
def test_whatever_an_offered_menu_leads_to_is_allowed(data):
    start = choices.load_gallery(choices.opening_scene(), data)
    random = np.random.default_rng(0)
    menus = {
        "model": (choices.choose_model, list(MODELS.values())),
        "kernel": (choices.choose_kernel, list(kernels_for(start.data.kind).values())),
        "data": (choices.load_gallery, ["moons", "wave", "iris", "graphs", "xor"]),
    }
    for name, (choose, entries) in menus.items():
        scene, step = start, Step("", start, controls=frozenset({name}))
        for place in random.integers(len(entries), size=12):
            scene = choose(scene, entries[place])
            assert Allowance.of(step).exceeded(scene) == [], (name, entries[place])


def test_locked_points_may_be_redrawn_only_by_an_offered_control():
    step = replace(read_lesson(SAMPLE).steps[0], scene=choices.opening_scene(), controls=frozenset({"n"}), locked=True)
    tried = {"n": 30}, {"n": 30, "delete": [0]}, {"seed": 3}
    assert [Allowance.of(step).exceeded(apply_moves(step.scene, moves)) for moves in tried] == [
        [],
        *[["the points"]] * 2,
    ]


def test_a_goal_about_the_test_points_cannot_be_met_by_erasing_them():
    step = replace(read_lesson(HOMEWORK).steps[3], locked=False)
    found = [Allowance.of(step).exceeded(apply_moves(step.scene, {"delete": [point]})) for point in (0, 100)]
    assert found == [[], ["the test points"]]


def test_a_student_copy_tells_a_short_answer_from_a_written_one(tmp_path):
    asked = [{"kind": "text", "prompt": "Which loss?", "accept": ["hinge"]}, {"kind": "text", "prompt": "Why?"}]
    lesson = lesson_from_json({"title": "Two", "steps": [{"title": "Words", "question": each} for each in asked]})
    (path := tmp_path / "copy.kexl").write_bytes(lesson_bytes(student_copy(lesson)))
    assert [step.question.is_written for step in read_lesson(path).steps] == [False, True]
    assert b"hinge" not in path.read_bytes()
