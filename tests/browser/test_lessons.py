import json

import numpy as np
from playwright.sync_api import expect
from sklearn.svm import SVC

from kernel_explorer.lessons.catalogue import shipped_names, shipped_path
from kernel_explorer.lessons.homework.collecting import submissions_in
from kernel_explorer.lessons.homework.dealing import Dealer
from kernel_explorer.lessons.homework.grading import Grader
from kernel_explorer.lessons.homework.model_answers import model_hand_in
from kernel_explorer.lessons.lesson_file import read_lesson
from tests.browser.chromium import export
from tests.lessons.classwork import write
from tests.lessons.own_points import document
from tests.lessons.sample import HOMEWORK

DEALT_IN_THE_BROWSER = """
import json
from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.lessons.homework.dealing import Dealer
from kernel_explorer.lessons.lesson_file import read_lesson

dealer = Dealer(read_lesson(shipped_path("lesson")))
dealt = {name: [step.scene.data for step in dealer.dealt(name).steps] for name in ["Åsa@Uni.se", *map(str, range(20))]}
json.dumps({name: [[d.items.tolist(), d.ids.tolist(), d.test.tolist()] for d in sets] for name, sets in dealt.items()})
"""

IN_THE_BROWSER = """
import json
from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.lessons.homework.hand_in import hand_in_bytes
from kernel_explorer.lessons.homework.model_answers import model_hand_in
from kernel_explorer.lessons.replay import findings
from kernel_explorer.lessons.validation import open_lesson
from kernel_explorer import parallel

with parallel.switched_off():
    lesson = open_lesson(shipped_path({name!r}))
    found = [each.text for index in range(len(lesson.steps)) for each in findings(lesson, index)]
    work = hand_in_bytes(model_hand_in(lesson)).decode() if lesson.sets_work else ""
json.dumps([len(lesson.steps), found, work])
"""


def test_a_student_answers_each_kind_of_question_reloads_and_hands_in_for_full_marks(visit, tmp_path):
    lesson = read_lesson(HOMEWORK)
    student = visit(has_touch=True).open("~ada/week 1/index.html")
    page, scenes = student.page, [step.scene for step in lesson.steps]

    def commit():
        student["answer-commit"].click()
        expect(student["answer-again"]).to_be_visible()

    def turn_to(index):
        student["lesson-next"].click()
        expect(student["lesson-title"]).to_have_text(lesson.steps[index].title)

    def set_value(name, text):
        student[f"value-{name}"].fill(text)
        student[f"value-{name}"].press("Enter")
        expect(student["task"]).to_contain_text("Done")

    def oracle(scene):
        return SVC(kernel="linear", C=min(scene.model.C, 1e8), tol=1e-9).fit(scene.data.items, scene.data.targets)

    assert student["lesson-text"].locator("img").last.evaluate("image => image.naturalWidth") > 0
    for place in oracle(scenes[0]).support_vectors_:
        page.touchscreen.tap(*student.pixel(scenes[0], *place))
    commit()
    turn_to(1)
    page.keyboard.type(f"{2 / np.linalg.norm(oracle(scenes[1]).coef_):.3f}\n")
    expect(student["answer-again"]).to_be_visible()
    turn_to(2)
    radii, labels = np.hypot(*scenes[2].positions.T), scenes[2].data.targets
    between = (radii[labels == 0].mean() + radii[labels == 1].mean()) / 2
    angles = np.linspace(0, 2 * np.pi, 40)
    student.touch([student.pixel(scenes[2], between * np.cos(a), between * np.sin(a)) for a in angles])
    commit()
    turn_to(3)
    student["answer-option-2"].click()
    commit()
    set_value("gamma", "1.25")

    page.reload()
    expect(student.live()["lesson-title"]).to_have_text(lesson.steps[3].title)
    expect(student["task"]).to_contain_text("Done")
    page.keyboard.press("ArrowRight")
    student["answer-field"].fill("Hinge")
    commit()
    set_value("C", "0.03")
    student["lesson-next"].click()
    expect(student["results"]).to_contain_text("5 of 5 questions answered")
    student["lesson-hand-in"].click()
    student["hand-in-name"].fill("Åsa Lindqvist")
    (folder := tmp_path / "handed in").mkdir()
    student.download(student["hand-in-save"].click, folder)
    (graded,) = Grader(lesson, "first").grade_files(submissions_in(folder))
    assert (graded.name, graded.total, graded.out_of, list(graded.problems)) == ("Åsa Lindqvist", 7, 7, [])


def test_two_tabs_keep_each_others_answers(visit):
    student = visit().open("~ada/week 1/")
    first = student.page
    student.page = second = student.context.new_page()
    student.open("~ada/week 1/")
    for page, step in ((first, 2), (second, 5)):
        student.page = page
        student["lesson-contents"].click()
        student[f"step-{step}"].click()
        student["answer-field"].fill("1")
        student["answer-commit"].click()
        expect(student["answer-again"]).to_be_visible()
    first.close()
    second.reload()
    student.live().choose("learn", "lesson-hand-in")
    expect(second.get_by_role("dialog")).to_contain_text("2 of 5 questions answered")


def test_what_is_typed_counts_once_and_only_where_it_was_typed(visit):
    visitor = visit().open("~ada/explorer/")
    keyboard, status = visitor.page.keyboard, visitor["status"].inner_text()
    visitor["value-gamma"].fill("5")
    keyboard.press("Enter")
    expect(visitor["status"]).not_to_have_text(status)
    keyboard.press("Control+z")
    expect(visitor["status"]).to_have_text(status)

    visitor["inspector-points"].click()
    cells = [visitor.page.locator(f'[data-value="1 {column}"]') for column in (1, 2)]
    second = cells[1].inner_text()
    cells[0].dblclick()
    visitor["cell-1-1"].wait_for()
    keyboard.type("-1\n")
    expect(visitor["cell-1-2"]).to_be_focused()
    keyboard.press("Escape")
    expect(cells[0]).to_have_text("−1.000")
    expect(cells[1]).to_have_text(second)

    visitor.page.evaluate("location.hash = 'lesson=tour'")
    visitor["lesson-contents"].click()
    visitor["step-3"].click()
    box = visitor["value-C"]
    box.fill("0.77")
    keyboard.press("PageDown")
    expect(visitor["lesson-contents"]).to_contain_text("4 of")
    assert "0.77" not in [each.input_value() for each in visitor.page.locator("input").all()]
    keyboard.press("PageUp")
    expect(box).to_have_value("0.77")


def test_every_shipped_step_passes_its_checks_and_its_model_answers_get_full_marks(visit, tmp_path):
    visitor = visit().open("~ada/explorer/")
    for name in shipped_names():
        lesson = read_lesson(shipped_path(name))
        steps, found, work = json.loads(visitor.python(IN_THE_BROWSER.format(name=name)))
        assert (steps, found) == (len(lesson.steps), [])
        if work:
            (folder := tmp_path / name).mkdir()
            (folder / "model.kexh").write_text(work, encoding="utf-8")
            (graded,) = Grader(lesson).grade_files(submissions_in(folder))
            assert graded.total == graded.out_of > 0 and not graded.problems


def test_the_browser_deals_the_same_personal_points(visit, web_space, tmp_path):
    path = write(tmp_path / "own.kexl", document())
    export(web_space[0] / "~ada" / "own", path, home=tmp_path)
    lesson, student = read_lesson(path), visit().open("~ada/own/")
    dealer = Dealer(lesson)
    for name, found in json.loads(student.python(DEALT_IN_THE_BROWSER)).items():
        for step, (points, ids, test) in zip(dealer.dealt(name).steps, found, strict=True):
            np.testing.assert_allclose(points, step.scene.data.items, rtol=0, atol=1e-12)
            assert (ids, test) == (step.scene.data.ids.tolist(), step.scene.data.test.tolist())

    student["student-id"].fill("00123")
    student["student-id"].press("Enter")
    expect(student["student-id"]).to_be_hidden()
    right = model_hand_in(lesson, "123").steps[0]
    student["answer-field"].fill(right.answers.first)
    student["answer-commit"].click()
    student["value-gamma"].fill(repr(right.scene.kernel.gamma))
    student["value-gamma"].press("Enter")
    expect(student["task"]).to_contain_text("Done")
    student.page.reload()
    expect(student.live()["task"]).to_contain_text("3 marks")
    student.choose("learn", "lesson-hand-in")
    expect(student["hand-in-id"]).to_have_value("00123")
    student["hand-in-name"].fill("Ada")
    (folder := tmp_path / "handed in").mkdir()
    student.download(student["hand-in-save"].click, folder)
    (graded,) = Grader(lesson).grade_files(submissions_in(folder))
    assert (graded.id, graded.total, graded.problems) == ("00123", 5, ())
