import json
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_moons
from sklearn.svm import SVC

from kernel_explorer.cli.main import main
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import InputError
from kernel_explorer.lessons import variants
from kernel_explorer.lessons.homework.class_check import personal_findings
from kernel_explorer.lessons.homework.dealing import Dealer
from kernel_explorer.lessons.homework.editions import edition_of, identified
from kernel_explorer.lessons.homework.grading import Grader
from kernel_explorer.lessons.homework.hand_in import Answers, hand_in_bytes, parse_hand_in, read_hand_in
from kernel_explorer.lessons.homework.handing_out import handed_out
from kernel_explorer.lessons.homework.model_answers import model_hand_in
from kernel_explorer.lessons.homework.outline import outline_of
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.lessons.moves import apply_moves, moves_between
from kernel_explorer.lessons.validation import validate
from kernel_explorer.session.teaching.handing_in import go_on_from, hand_in_file
from tests.lessons.classwork import TWO_POINTS, hand_out, write
from tests.lessons.own_points import MOONS, document, lesson_of, one_step
from tests.session.front_end import FrontEnd


@pytest.fixture
def few_variants(monkeypatch):
    monkeypatch.setattr(variants, "MOST_VARIANTS", 20)


def dealt(lesson, student="s1", index=0):
    return Dealer(lesson).dealt(student).steps[index]


def handed_in(lesson, student):
    return parse_hand_in(hand_in_bytes(model_hand_in(lesson, student)), "work.kexh")


def test_spellings_of_one_id_agree_and_other_ids_stay_apart():
    groups = [["00123", "123", " 1 23", "'123", "123.0", "１２３"], ["AB-7", "ab–7\u200b"], ["a@x.edu"], ["a"], ["0a"]]
    assert [len(set(map(normal_id, group))) for group in groups] == [1] * 5
    assert len({normal_id(group[0]) for group in groups}) == 5


def test_generated_points_are_scikit_learns_for_the_seed_of_the_three_ids():
    seed = int(sha256(b"own\0one\0ab12\0" + b"0").hexdigest()[:16], 16) % 500
    scene = dealt(one_step(MOONS | {"split": {"fraction": 0.4}}, prepare={"add": [[9, 9, 1]]}), " AB 12").scene
    points, labels = make_moons(40, noise=0.2, random_state=seed)
    np.testing.assert_allclose(scene.data.items, [*points, (9, 9)], atol=1e-12)
    assert scene.data.targets.tolist() == [*labels, 1]
    assert np.bincount(scene.data.targets[scene.data.test]).tolist() == [8, 8]


def test_the_view_holds_the_points_wherever_the_seed_puts_them():
    shown = {"scene": {"kernel": "linear", "view": {"window": [0, 9, -9, 0]}}}
    question = {"kind": "text", "prompt": "Why?", "while_asking": shown}
    lesson = one_step({"source": {"name": "blobs", "n": 20}}, question=question)
    steps = [dealt(lesson, str(student)) for student in range(8)]
    for scene in (apply_moves(step.scene, moves) for step in steps for moves in ({}, step.question.while_asking)):
        box, (x, y) = scene.view.limits, scene.data.items.T
        assert box.left < x.min() < x.max() < box.right and box.bottom < y.min() < y.max() < box.top


def test_only_the_listed_sets_move_with_their_seed():
    def moves(recipe):
        one, other = (recipe.make(400, None, seed) for seed in (1, 2))
        return one.dimension == 2 and abs(one.items.mean(axis=0) - other.items.mean(axis=0)).max() > 0.6

    assert {name for name, each in GALLERY.items() if each.seed is not None and moves(each)} == {
        *variants.MOVED_BY_SEED
    }


def test_a_sample_is_stratified_and_keeps_its_ids_and_the_points_that_are_named():
    lesson = one_step({"source": {"name": "iris"}}, text="Look at point 7, and at {listed_as 60}.")
    samples = [dealt(lesson, str(student)).scene.data for student in range(8)]
    for data in samples:
        assert np.bincount(data.targets).tolist() == [40, 40, 40] and {7, 60} <= set(data.ids)
        np.testing.assert_allclose(data.items, load_iris().data[data.ids])
    assert len({data.ids.tobytes() for data in samples}) == 8


def test_a_released_sample_never_changes():
    data = variants.chains_of(one_step({"source": {"name": "sixteen"}}))[0].variant(3)[0].scene.data
    assert sorted(set(range(16)) - set(data.ids.tolist())) == [1, 2, 9, 14]


@pytest.mark.parametrize("name", [name for name in GALLERY if name != "digits"])
def test_every_gallery_set_gives_two_students_other_points(name):
    (chain,) = variants.chains_of(validate(one_step({"source": {"name": name}})))
    one, other = (chain.variant(seed)[0].scene.data for seed in (1, 2))
    assert {(str(a), b) for a, b in zip(one.items.tolist(), one.targets, strict=True)} != {
        (str(a), b) for a, b in zip(other.items.tolist(), other.targets, strict=True)
    }


def test_an_outlier_that_the_author_placed_stays_in_every_sample():
    (chain,) = variants.chains_of(one_step(prepare={"move": [[3, 5, 5]]}))
    for seed in range(20):
        data = chain.variant(seed)[0].scene.data
        assert len(data) == 32 and data.items[data.ids == 3].tolist() == [[5, 5]]


def test_what_cannot_be_personal_is_refused():
    with pytest.raises(InputError, match="at least 10 others"):
        validate(one_step(TWO_POINTS))
    shown = {"scene": {"data": TWO_POINTS["data"]}}
    with pytest.raises(InputError, match="cannot have other points"):
        validate(one_step(question={"kind": "text", "prompt": "Why?", "while_asking": shown}))
    later = {"title": "B", "scene": MOONS, "personal": True, "continues": True}
    with pytest.raises(InputError, match=r"step 2.*continue only from"):
        validate(lesson_of(document({"title": "A", "scene": MOONS}, later)))


def test_a_copy_deals_as_the_authors_file_does_and_only_goals_that_can_be_met(tmp_path, few_variants):
    path = write(tmp_path / "own.kexl", document())
    lesson, copy = read_lesson(path), read_lesson(hand_out(path, tmp_path / "copy.kexl"))
    assert 4 <= len(copy.steps[0].seeds) < 20 and "solution" not in (tmp_path / "copy.kexl").read_text()
    ours, theirs = Dealer(lesson), Dealer(copy)
    for student in map(str, range(30)):
        for a, b in zip(ours.dealt(student).steps, theirs.dealt(student).steps, strict=True):
            assert a.ticket == b.ticket and np.array_equal(a.scene.data.items, b.scene.data.items)
        step = ours.dealt(student).steps[0]
        data, scores = step.scene.data, []
        for gamma in (200, step.goal.solution["gamma"]):
            oracle = SVC(C=10, gamma=gamma, tol=1e-9).fit(data.items[data.train], data.targets[data.train])
            scores.append(oracle.score(data.items[data.test], data.targets[data.test]))
        assert scores[0] < scores[1] == 1


def test_check_names_a_fixed_answer_and_a_goal_that_too_few_can_meet(few_variants):
    goal = {"conditions": [{"measure": "support_vectors", "is": "<", "value": 2}], "solution": {"gamma": 1}}
    question = {"kind": "number", "prompt": "How many?", "answer": 12}
    lesson = one_step(task="Thin it.", controls=["gamma", "seed"], goal=goal, question=question)
    fixed, loose, unmet = personal_findings(lesson)
    assert (fixed.kind, loose.kind, unmet.kind) == ("fault", "note", "fault")
    assert "fixed number" in fixed.text and "only 0 of its 20" in unmet.text
    for refused in (lambda: handed_out(lesson), lambda: dealt(lesson)):
        with pytest.raises(InputError, match="meets the goal"):
            refused()


def test_a_recorded_edit_of_the_points_is_made_again_on_each_students_own():
    goal = {
        "conditions": [{"measure": "points", "is": "=", "value": 41}, {"measure": "moved 2", "is": ">", "value": 3}]
    }
    scene = one_step().steps[0].scene
    solution = moves_between(scene, apply_moves(scene, {"add": [[0, 0, 1]], "move": [[2, 9, 9]]}))
    lesson = one_step(task="Edit.", goal=goal | {"solution": solution})
    work = handed_in(lesson, "s1")
    expected = np.vstack([dealt(lesson).scene.data.items, (0, 0)])
    expected[2] = 9, 9
    assert np.array_equal(work.steps[0].scene.data.items, expected) and Grader(lesson).grade(work).total == 1


def test_a_step_that_continues_has_the_same_points_and_scores_the_students_scene():
    goal = {"conditions": [{"measure": "support_vectors", "is": "<", "value": 30}], "solution": {"gamma": 1}}
    first = {"title": "Fit", "scene": MOONS, "personal": True, "task": "Thin it.", "controls": ["gamma"], "goal": goal}
    scored = {"conditions": [{"measure": "test_error", "is": "<", "value": 0.1}]}
    second = {"title": "Score", "scene": MOONS, "continues": True, "task": "Look.", "goal": scored}
    lesson = lesson_of(document(first, second | {"prepare": {"test": {"name": "moons", "n": 100, "seed": 900}}}))
    one, other = (step.scene.data for step in Dealer(lesson).dealt("s1").steps)
    assert np.array_equal(one.items, other.items[other.train]) and other.test.sum() == 100
    work = handed_in(lesson, "s1")
    assert [Grader(lesson).grade(each).total for each in (work, replace(work, id="s2"))] == [2, 0]


def test_a_classmates_file_earns_nothing_on_the_personal_steps(monkeypatch):
    lesson = lesson_of(document())
    grader, ada, bo = Grader(lesson), handed_in(lesson, "00123"), handed_in(lesson, "456")
    graded = grader.grade(replace(ada, id="123"))
    assert (graded.total, graded.out_of, graded.problems) == (7, 7, ())
    for student, problem in (("456", "dealt to another student ID"), (" ", "has no student ID")):
        graded = grader.grade(replace(ada, id=student))
        assert (graded.total, graded.out_of) == (1, 7) and [problem in each for each in graded.problems] == [True] * 2
    assert grader.grade(replace(bo, steps=ada.steps)).marks[grader.items[1]].earned == 0
    step, _ = grader.work_for(bo, grader.items[0])
    assert np.array_equal(step.scene.data.items, dealt(lesson, "456").scene.data.items)

    monkeypatch.setattr(variants, "MOST_VARIANTS", 1)  # so that the whole class has the same points
    twin = handed_in(lesson := lesson_of(document(document()["steps"][1])), "1")
    assert [Grader(lesson).grade(each).total for each in (twin, replace(twin, id="2"))] == [1, 0]


def test_an_earlier_edition_is_graded_on_the_points_that_it_dealt():
    old, changed = lesson_of(document()), document()
    changed["steps"][0]["scene"]["source"] = {"name": "circles", "n": 50}
    changed["steps"][1]["personal"], changed["steps"][2]["personal"] = False, True
    changed["steps"][0]["question"]["marks"] = 5
    work, new = handed_in(old, "s1"), lesson_of(changed)
    graded = Grader(replace(new, editions=(edition_of(old),))).grade(work)
    assert (graded.total, graded.out_of, graded.problems) == (10, 10, ())
    assert all("not on record" in mark.problem for mark in Grader(new).grade(work).marks.values() if not mark.right)


def test_new_marks_make_no_new_question_or_edition():
    old, changed = lesson_of(document()), document()
    changed["steps"][0]["question"]["marks"], changed["steps"][0]["goal"]["marks"] = 0.5, 0
    new = identified(lesson_of(changed), [edition_of(old)])
    assert outline_of(new).matches(outline_of(old))
    graded = Grader(new).grade(handed_in(old, "s1"))
    assert (graded.total, graded.out_of, graded.edition) == (2.5, 2.5, "")


def earned(lesson, answer):
    work = model_hand_in(lesson, "s1")
    answers = Answers(lesson.steps[0].question.kind, answer, answer)
    return Grader(lesson).grade(replace(work, steps=(replace(work.steps[0], answers=answers),))).total


def test_picks_earn_a_part_only_where_marks_are_given():
    scene, question = MOONS | {"kernel": "rbf(gamma=1)"}, {"kind": "support", "prompt": "Pick."}
    lesson = one_step(scene, question=question | {"marks": 4})
    data = dealt(lesson).scene.data
    support = SVC(C=10, gamma=1, tol=1e-9).fit(data.items, data.targets).support_.tolist()
    other = min(set(range(40)) - set(support))
    assert earned(lesson, tuple(support)) == 4 and earned(lesson, tuple(range(40))) == 0
    assert earned(lesson, (*support[:4], other)) == 400 * 3 // len(support) / 100
    assert earned(one_step(scene, question=question), tuple(support[:4])) == 0
    mostly_support = one_step(MOONS | {"kernel": "rbf(gamma=15)"}, question=question | {"marks": 4, "within": "1%"})
    assert 20 < len(SVC(C=10, gamma=15).fit(data.items, data.targets).support_) < 40
    assert earned(mostly_support, tuple(range(40))) == 0


def test_half_a_sketch_earns_about_half():
    points = [[x, y, int(x > 0)] for x in (-1, 1) for y in range(-5, 6)]
    scene = TWO_POINTS | {"data": {"classes": ["a", "b"], "points": points}}
    lesson = one_step(scene, personal=False, question={"kind": "sketch", "prompt": "Draw.", "marks": 10})
    assert earned(lesson, (((0, -5), (0, 5)),)) == 10 and earned(lesson, (((3, -5), (3, 5)),)) == 0
    covered = (0.5 + 0.07) / 0.9  # a line reaches 7% beyond its end, and 90% counts as all
    assert earned(lesson, (((0, -5), (0, 0)),)) == pytest.approx(10 * covered, abs=0.05)


def test_the_commands_check_a_roster_and_solve_for_a_student(tmp_path, capsys, few_variants):
    path, roster, model = write(tmp_path / "own.kexl", document()), tmp_path / "class.csv", tmp_path / "model.kexh"
    roster.write_text("id,name\n007,Ada\n8,Bo\n")
    assert main(["lessons", str(path), "--check", "--roster", str(roster)]) == 0
    assert "2 students were tried" in capsys.readouterr().out
    for options, student in (([], "model"), (["--student", "007"], "007")):
        assert main(["lessons", str(path), "--solve", str(model), *options]) == 0
        graded = Grader(read_lesson(path)).grade(read_hand_in(model))
        assert (graded.total, graded.id, graded.problems) == (7, student, ())
    assert main(["lessons", str(path), "--student", "7"]) == 2


def test_a_student_corrects_their_id_and_goes_on_at_another_computer(tmp_path, monkeypatch, few_variants):
    lesson, asked = lesson_of(document()), []
    copy = handed_out(lesson)

    def start(home):
        monkeypatch.setenv("KERNEL_EXPLORER_HOME", str(tmp_path / home))
        app = FrontEnd()
        app.session.lessons.id_requested.connect(lambda: asked.append(home))
        return app, app.session.lessons.player

    app, player = start("home")
    player.play(copy)
    assert asked == []  # a rehearsal
    player.play(copy, name="copy")
    with pytest.raises(InputError, match="needs your student ID"):
        hand_in_file(player, "Ada")
    player.deal_to("A 1")
    right = model_hand_in(lesson, "a1").steps[0]
    player.commit(right.answers.first)
    app.document.apply(lambda scene: replace(scene, kernel=right.scene.kernel))
    app.settle()
    player.deal_to("a2")
    assert not player.work.begun and app.document.asking
    with pytest.raises(InputError, match="not dealt to that ID"):
        hand_in_file(player, "Ada", "a1")
    player.deal_to("a1")
    player.leave()
    player.play(copy, name="copy")
    _, content = hand_in_file(player, "Ada")
    app.close()
    assert asked == ["home"] and json.loads(content)["saved"].endswith("+00:00")
    work = parse_hand_in(content, "ada.kexh")
    graded = Grader(lesson).grade(work)
    assert (graded.total, graded.id, graded.problems) == (5, "a1", ())

    app, player = start("library")
    go_on_from(player, replace(work, id="a3"), copy, "copy", lambda _: True)
    assert not player.progress.work.all()
    go_on_from(player, work, copy, "copy", lambda _: True)
    _, content = hand_in_file(player, "Ada")
    app.close()
    assert asked == ["home"] and Grader(lesson).grade(parse_hand_in(content, "ada.kexh")).total == 5
