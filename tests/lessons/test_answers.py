from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.answers import AnswerKey
from kernel_explorer.lessons.lesson import Question, Step
from kernel_explorer.lessons.lesson_file import lesson_bytes, read_lesson
from kernel_explorer.lessons.links import linked
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.lessons.prose import parse, plain
from kernel_explorer.lessons.reading import read, state_after
from kernel_explorer.lessons.replay import faults
from kernel_explorer.lessons.validation import open_lesson
from kernel_explorer.scene.choices import load_gallery, opening_scene
from tests.lessons.sample import HOMEWORK, altered
from tests.lessons.wording import step_of

STEPS = read_lesson(HOMEWORK).steps


def is_right(given, step=STEPS[1], **question):
    return AnswerKey(replace(step, question=Question(prompt="?", **question)) if question else step).mark(given).right


def circle(radius, turns=1.0, centre=(0, 0)):
    angles = np.linspace(0, 2 * np.pi * turns, 80)
    return tuple(map(tuple, (centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])).tolist()))


def test_the_sample_is_sound_and_reads_back(tmp_path):
    assert [faults(step) for step in open_lesson(HOMEWORK).steps] == [[]] * 5
    (tmp_path / "again.kexl").write_bytes(lesson_bytes(read_lesson(HOMEWORK)))
    for ours, again in zip(STEPS, read_lesson(tmp_path / "again.kexl").steps, strict=True):
        assert vars(ours) | {"scene": 0} == vars(again) | {"scene": 0}


@pytest.mark.parametrize(
    ("answer", "within", "right", "wrong"),
    [
        ("margin", "5%", ["2", " 2,09 ", "19/10"], ["2.11", "two", "nan", "1/0"]),
        ("margin", "", ["2.01"], ["2.1"]),
        ("support_vectors", "", ["2", "2.0"], ["2.01"]),
        ("accuracy", "3%", ["1", "100", "98%", "0.975"], ["96", "0.9", "1%"]),
        ("accuracy", "2", ["98", "99 %", "100 per cent"], ["0", "97"]),
        ("1%", "", ["1", "1%", "0.01"], ["100", "0.01%"]),
        ("40%", "0.5", ["40.5", "2/5"], ["41", "0"]),
        ("1500", "", ["1 500", "1500"], ["1 5"]),
        ("4", "", ["4"], ["4%"]),
        ("intercept", "", ["0"], ["0.01"]),
        ("−0.3", "0.1", ["-0.4", "−0.2", "–0.3"], ["0.3"]),
        ("1e-12", "", ["1e-12"], ["0"]),
    ],
)
def test_numbers_as_people_type_them(answer, within, right, wrong):
    found = {text: is_right(text, kind="number", answer=answer, within=within) for text in right + wrong}
    assert found == dict.fromkeys(right, True) | dict.fromkeys(wrong, False)


@pytest.mark.parametrize(
    ("question", "right", "wrong", "told"),
    [
        ({"answer": "90.9", "unit": "%", "within": "1"}, ["90.9%", "91", "200/220"], ["92%", "0.9%"], "90.9%"),
        ({"answer": "90.9", "within": "1", "prompt": "In per cent?"}, ["90.9%", "91"], ["9%"], "90.9"),
        ({"answer": "margin", "unit": "cm", "within": "0.1 cm"}, ["2", "2.1 CM"], ["2.2cm", "2 m", "200%"], "2 cm"),
        ({"answer": "half_margin", "unit": "%"}, ["100", "100%"], ["10"], "100%"),
        ({"answer": "30°", "unit": "°", "within": "10%"}, ["33°", "27"], ["34"], "30°"),
    ],
)
def test_a_number_is_read_in_its_unit(question, right, wrong, told):
    key = AnswerKey(replace(STEPS[1], question=Question(**{"kind": "number", "prompt": "?"} | question)))
    assert [text for text in right + wrong if key.mark(text).right] == right
    assert plain(parse(key.words())) == told and key.mark(key.best()).right


def test_a_live_number_is_right_as_it_is_told():
    step = step_of("margins", "Judge it on new points")
    step = replace(step, scene=apply_moves(step.scene, {"C": 1, "gamma": 4}))
    key = AnswerKey(replace(step, question=Question("number", "?", answer="test_error")))
    assert key.mark(plain(parse(key.words()))).right and not key.mark("5").right


def test_a_loop_that_separates_the_classes_is_right_at_any_size():
    key = AnswerKey(step_of("margins", "Lift it"))
    small, large = key.mark((circle(0.37),)), key.mark((circle(0.8, 0.93),))
    assert small.right and "is wider" in small.remark and large.right and "is tighter" in large.remark
    assert key.mark((circle(0.43),)).right and key.mark((circle(0.43)[:40], circle(0.43)[:39:-1])).right
    scribble = tuple(circle(radius) for radius in (0.38, 0.4, 0.42, 0.44))
    assert not any(key.mark(each).right for each in ((circle(0.2),), (circle(1.0),), (circle(0.4, 0.6),), scribble))


def test_texts_as_people_type_them():
    accept = ("positive semi-definite", "Schölkopf", "x - z", "A")
    right = ["Positive Semidefinite.", " the positive  semi definite", "SCHOLKOPF", "x−z", "a"]
    assert all(is_right(text, kind="text", accept=accept) for text in right)
    assert not any(is_right(text, kind="text", accept=accept) for text in ("definite", "xz", "x + z", "", "."))
    assert is_right("anything", kind="text") is None


def test_picks_are_marked_against_libsvm_and_picking_everything_fails():
    data = STEPS[0].scene.data
    theirs = tuple(SVC(kernel="linear", C=1e8).fit(data.items, data.targets).support_.tolist())
    assert is_right(theirs, STEPS[0]) and is_right((*theirs, 10**9), STEPS[0])
    assert not any(is_right(picks, STEPS[0]) for picks in ((), theirs[1:], (*theirs, 0), tuple(range(40))))


def test_points_on_one_another_count_once():
    x, y = STEPS[0].scene.positions[39].tolist()
    doubled = replace(STEPS[0], scene=apply_moves(STEPS[0].scene, {"add": [[x, y, 0]]}))
    assert AnswerKey(doubled).mark((5, 24, 40)).remark == "You found 3 of 3."


def test_a_sketch_must_cover_the_line_and_little_else():
    assert all(is_right((circle(radius),), STEPS[2]) for radius in (0.52, 0.6, 0.66))
    spiral = tuple(circle(radius) for radius in np.linspace(0.1, 1, 12))
    poor = [(circle(0.6, 0.5),), (circle(0.25),), (circle(0.6, centre=(0.45, 0)),), spiral, (), ((),), (((1e200, 0),),)]
    assert not any(is_right(strokes, STEPS[2]) for strokes in poor)


@pytest.mark.parametrize("name", ["moons", "xor", "spirals", "four-blobs", "wave", "iris", "penguins"])
def test_the_true_line_is_right_in_any_units_and_a_diagonal_is_not(name):
    scene = load_gallery(opening_scene(), name, ["1", "3"] if name in ("iris", "penguins") else None)
    key = AnswerKey(Step("", scene, question=Question("sketch", "?")))
    ends = scene.positions.min(axis=0), scene.positions.max(axis=0)
    assert key.mark(key.best()).right and not key.mark((tuple(map(tuple, ends)),)).right


def test_a_hidden_models_numbers_are_not_read():
    assert read(STEPS[0], state_after(STEPS[0], {}), asking=True).numbers == {"margin": "?", "points": "40"}


@pytest.mark.parametrize(
    ("step", "entries", "message"),
    [
        (0, {"question": {"kind": "essay", "prompt": "?"}}, "must be one of"),
        (0, {"question": {"kind": "text"}}, "needs words"),
        (0, {"question": {"kind": "number", "prompt": "?"}}, "needs an answer"),
        (0, {"question": {"kind": "number", "prompt": "?", "answer": "margn"}}, "not a live number"),
        (0, {"question": {"kind": "number", "prompt": "?", "answer": 1, "within": -1}}, "negative"),
        (0, {"question": {"kind": "text", "prompt": "?", "answer": "hinge"}}, "cannot have 'answer'"),
        (
            0,
            {"question": {"kind": "choice", "prompt": "?", "options": [{"text": "a"}, {"text": "b"}]}},
            "that is right",
        ),
        (0, {"scene": {"source": {"name": "iris"}}}, "one or two features"),
        (0, {"scene": {"source": {"name": "moons"}, "model": {"name": "logistic"}}}, "no support vectors"),
        (0, {"pictures": {"dot": "PHN2Zy8+"}}, "PNG or JPEG"),
        (0, {"pictures": {"dot": "file:///etc/passwd"}}, "not Base64"),
        (0, {"text": "[it](show everything)"}, "cannot be shown"),
        (0, {"text": "[it](term Unicorn)"}, "no entry 'Unicorn'"),
    ],
)
def test_a_broken_question_or_picture_is_refused_by_name(tmp_path, step, entries, message):
    with pytest.raises(InputError, match=f"step {step + 1} .*{message}"):
        open_lesson(altered(tmp_path, step, of=HOMEWORK, **entries))


def test_symbols_points_and_terms_are_linked_and_urls_stay_text():
    text = r"Point 7 has {alpha 3}, and $w$, the hinge loss, a hinge loss, [$x$ here](show class 1), [a](http://b.c)."
    (block,) = linked(parse(text))
    links = [run.link for run in block.runs if run.link]
    assert links == ["show point 7", "show point 3", "show w", "term hinge loss", "show class 1", "show class 1"]
    assert block.runs[-1].content.endswith("[a](http://b.c).")
    assert [each.marker for each in parse("3. a\n4. b\n\n- c")] == ["3.", "4.", "•"]


@pytest.mark.parametrize("name", ["curve", "wave", "sinc"])
def test_a_trace_of_the_curve_from_the_first_point_to_the_last_is_a_full_match(name):
    step = Step("", load_gallery(opening_scene(), name), question=Question("sketch", "?"))
    xs = np.linspace(step.scene.data.items.min(), step.scene.data.items.max(), 200)
    trace = np.column_stack([xs, state_after(step, {}).fitted.outputs(xs[:, None])])
    assert "100%" in AnswerKey(step).mark((tuple(map(tuple, trace.tolist())),)).remark
