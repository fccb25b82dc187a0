import json
import random
import re
from dataclasses import replace

import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_to_json
from kernel_explorer.lessons import lesson_file
from kernel_explorer.lessons.catalogue import shipped_names, shipped_path
from kernel_explorer.lessons.draft import DraftStep, parse_goal
from kernel_explorer.lessons.lesson import Condition, Goal, Lesson
from kernel_explorer.lessons.lesson_file import lesson_bytes, read_lesson
from kernel_explorer.lessons.measures import MEASURES
from kernel_explorer.lessons.progress import goal_key, scene_key, step_keys
from kernel_explorer.lessons.replay import faults
from kernel_explorer.lessons.validation import open_lesson
from kernel_explorer.locations import resource
from tests.lessons.sample import SAMPLE, altered

DOCS = (resource().parent / "docs/reference/lesson-format.md").read_text(encoding="utf-8")


def test_the_version_1_sample_still_opens_and_is_sound():
    first, second = open_lesson(SAMPLE).steps
    assert (first.controls, first.goal.solution, second.tool) == ({"C"}, {"C": 0.25}, "probe")
    assert first.text.count("\n\n") == 2
    assert second.scene.data.items.mean(axis=0) == pytest.approx([1, 1], abs=0.1)
    assert second.scene.view.limits.centre == pytest.approx((1, 1), abs=0.3)
    assert faults(first) == faults(second) == []


def test_progress_stays_under_the_keys_that_earlier_versions_stored():
    lesson = read_lesson(SAMPLE)
    keys = zip(step_keys(lesson), lesson.steps, strict=True)
    assert [(key, scene_key(key, step), goal_key(key, step)) for key, step in keys] == [
        ("a81504bf1ef80ca0", "da7706be89161881", "2c423b13cab4613e"),
        ("b36301fe525b95a3", "fba7e98f263649dc", "b9011cedd8ff11d7"),
    ]


@pytest.mark.parametrize("source", [SAMPLE, *map(shipped_path, shipped_names())], ids=lambda path: path.stem)
def test_saving_loses_nothing(source, tmp_path):
    def plain(lesson):
        return lesson.title, [vars(step) | {"scene": scene_to_json(step.scene)} for step in lesson.steps]

    lesson = read_lesson(source)
    (tmp_path / "copy.kexl").write_bytes(lesson_bytes(lesson))
    assert plain(read_lesson(tmp_path / "copy.kexl")) == plain(lesson)


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"text": "{margin.__class__}"}, "not a live number"),
        ({"text": "{alpha}"}, "one number"),
        ({"text": "{margin 1}"}, "nothing after"),
        ({"text": "{alpha nan}"}, "one number"),
        ({"text": r"$\frac{$"}, "cannot be read"),
        ({"task": r"$\alhpa$"}, "unknown command"),
        ({"text": "x" * 10_001}, "at most"),
        ({"text": "$x$ " * 101}, "at most"),
        ({"text": 3}, "text must be"),
        ({"controls": ["gama"]}, "not the name of a control"),
        ({"tool": "hammer"}, "tool must be"),
        ({"script": "print(1)"}, "unknown entry"),
        ({"scene": "other.kex"}, "scene must be an object"),
        ({"scene": {"source": {"name": "points.csv"}}}, "unknown data set"),
        ({"scene": {"source": {"name": "moons"}, "kernel": "__import__('os')"}}, ""),
        ({"prepare": {"open": "points.csv"}}, "not a move"),
        ({"prepare": {"move": [[99, 0, 0]]}}, "no point 99"),
        ({"prepare": {"add": [[0, 0, 7]]}}, "no class 7"),
        ({"prepare": {"test": {"name": "wave"}}}, "same features"),
        ({"goal": {"conditions": []}, "task": "Do it."}, "from 1 to"),
        ({"goal": {"conditions": [{"measure": "margin", "value": 1}]}}, "needs a task"),
        ({"checks": [{"measure": "margin", "is": "~", "value": 1}]}, "is must be"),
        ({"checks": [{"measure": "nonsense", "value": 1}]}, "not a live number"),
    ],
)
def test_a_broken_lesson_names_the_file_the_step_and_the_cause(tmp_path, entries, cause):
    with pytest.raises(InputError, match=rf"^altered.kexl: step 2 \(“Shifted rings”\): .*{cause}"):
        open_lesson(altered(tmp_path, 1, **entries))


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"version": 5}, "newer"),
        ({"format": "kernel-explorer scene"}, "not a Kernel Explorer lesson"),
        ({"steps": []}, "from 1 to 200 steps"),
        ({"steps": [{"title": "", "scene": {"source": {"name": "sixteen"}}}] * 201}, "from 1 to 200 steps"),
        ({"steps": [{"title": "", "scene": {"source": {"name": "moons", "n": 50_000}}}] * 200}, "points in all"),
    ],
)
def test_the_whole_file_has_limits(tmp_path, entries, cause):
    with pytest.raises(InputError, match=cause):
        open_lesson(altered(tmp_path, None, **entries))


def test_what_would_not_open_is_not_saved(monkeypatch):
    with pytest.raises(InputError, match="from 1 to"):
        lesson_bytes(Lesson("Empty", ()))
    lesson = read_lesson(SAMPLE)
    monkeypatch.setattr(lesson_file, "MAX_FILE_BYTES", 100)
    for attempt in (lambda: lesson_bytes(lesson), lambda: read_lesson(SAMPLE)):
        with pytest.raises(InputError, match="limit"):
            attempt()


def test_any_damaged_entry_is_refused_or_played_and_never_crashes(tmp_path):
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    choose, outcomes = random.Random(0).choice, set()
    for _ in range(300):
        document = json.loads(SAMPLE.read_text(encoding="utf-8"))
        holder, key = choose(list(places(document["steps"])))
        holder[key] = choose([None, True, -1, 0.5, 1e308, 10**30, "", "$", "{a", [], [[]], {}, {"a.b": 1}])
        try:
            outcomes |= {bool(faults(step)) for step in open_lesson(altered(tmp_path, None, **document)).steps}
        except InputError as error:
            assert re.match(r"altered.kexl: step [12]", str(error))
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}


def test_typed_goals_read_back_and_keep_their_hints():
    old = Goal((Condition("alpha 3", ">", 0, hint="Closer."),), "Well done.")
    goal = parse_goal([("test_error ≤ 8 %", ""), ("alpha  3 = 0,5 +- 0.1;", "Closer.")], old)
    assert goal == Goal((Condition("test_error", "<=", 0.08), Condition("alpha 3", "=", 0.5, 0.1, "Closer.")), old.done)
    assert parse_goal(DraftStep(replace(read_lesson(SAMPLE).steps[0], goal=goal)).goal_rows, goal) == goal
    assert parse_goal([(" ", "")], old) is None
    for text in ("margin", "margin < wide", "width < 1", "margin < inf", "margin < nan"):
        with pytest.raises(InputError):
            parse_goal([(text, "")])


def test_the_manual_lists_every_measure_and_its_example_is_sound(tmp_path):
    assert [name for name in MEASURES if not re.search(rf"`{name}( [A-Z])?`", DOCS)] == []
    (tmp_path / "example.kexl").write_text(re.search(r"```json\n(.*?)```", DOCS, re.DOTALL)[1], encoding="utf-8")
    assert [faults(step) for step in open_lesson(tmp_path / "example.kexl").steps] == [[]]
