"""Lessons as versioned JSON: the .kexl format of docs/reference/lesson-format.md."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_from_json, scene_to_json
from kernel_explorer.files.typed_json import checked_keys, encoded, paragraphs, read_versioned, typed
from kernel_explorer.lessons import VERSION
from kernel_explorer.lessons.identity import id_from_json, with_ids
from kernel_explorer.lessons.lesson import (
    COMPARISONS,
    Check,
    Condition,
    Goal,
    Lesson,
    PointEdit,
    Slide,
    Step,
    empty_scene,
    step_name,
)
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.lessons.numbers import with_tolerance_in_points
from kernel_explorer.lessons.pictures import MAX_PICTURES
from kernel_explorer.lessons.question_json import marks_from_json, marks_to_json, question_from_json, question_to_json
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import fit_view, with_view

MAX_FILE_BYTES = 20_000_000
MAX_STEPS = 200
MAX_POINTS_IN_ALL = 500_000
MAX_TITLE, MAX_TEXT = 120, 10_000  # characters
MAX_CONDITIONS = 40  # of a goal, and among a step's checks
MAX_EDITIONS = 100
_WITH_EDITIONS = 4  # times the limits on bytes and points
_TOO_MANY_EDITIONS = "The editions that were handed out take too much room. Go on with a separate lesson."
TOOLS = ("add", "brush", "erase", "select", "probe")
_STEP_KEYS = {
    *("title", "text", "task", "controls", "tool", "scene", "prepare", "goal", "checks"),
    *("question", "locked", "continues", "chapter", "slide", "pictures", "id", "personal", "seeds"),
}


def read_lesson(path: Path) -> Lesson:
    """The lesson's structure and scenes. validation.open_lesson also checks its texts."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    too_large = InputError(f"{path.name} is larger than a lesson's limit of {MAX_FILE_BYTES // 10**6} MB.")
    if size > _WITH_EDITIONS * MAX_FILE_BYTES:
        raise too_large
    document, version = read_versioned(path, "lesson", VERSION)
    if size > MAX_FILE_BYTES and "editions" not in document:
        raise too_large
    with naming(path.name):
        return lesson_from_json(document, version)


def lesson_bytes(lesson: Lesson) -> bytes:
    """Refuses a lesson that would not open again."""
    lesson = with_ids(lesson)
    document = {
        "format": "kernel-explorer lesson",
        "version": VERSION,
        "title": lesson.title,
        "id": lesson.id,
        **({"student_copy": True} if lesson.student_copy else {}),
        **({"handed_out": lesson.handed_out} if lesson.handed_out else {}),
        "steps": [step_to_json(step) for step in lesson.steps],
    }
    content = encoded(document)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"This lesson is larger than the limit of {MAX_FILE_BYTES // 10**6} MB. Use fewer points.")
    _check_limits(lesson)
    if lesson.editions:
        editions = editions_to_json(lesson.editions)
        _check_editions(len(lesson.editions), sum(len(scene["data"]["points"]) for scene in editions["scenes"]))
        content = encoded(document | {"editions": editions})
        if len(content) > _WITH_EDITIONS * MAX_FILE_BYTES:
            raise InputError(_TOO_MANY_EDITIONS)
    return content


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put the place in front of any refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def lesson_from_json(value: Any, version: int = VERSION) -> Lesson:
    entries = checked_keys(value, "the lesson", {"title", "id", "steps", "student_copy", "handed_out", "editions"})
    with naming("editions"):
        editions = editions_from_json(entries["editions"]) if "editions" in entries else ()
    lesson = replace(_one_lesson(entries, partial(step_from_json, version=version)), editions=editions)
    if lesson.student_copy and version < 3:
        return replace(lesson, steps=tuple(map(_counting_every_edit, lesson.steps)))
    return lesson


def _counting_every_edit(step: Step) -> Step:
    """An early student copy does not say which edits its goal's solution needed."""
    return replace(step, goal=step.goal and replace(step.goal, counts=get_args(PointEdit)))


def _one_lesson(entries: dict[str, Any], read_step: Callable[[Any], Step]) -> Lesson:
    title, listed = typed(entries.get("title"), str, "title"), typed(entries.get("steps"), list, "steps")
    steps: list[Step] = []
    for index, entry in enumerate(listed):
        checkpoint()
        heading = entry.get("title") if isinstance(entry, dict) else ""
        with naming(step_name(index, heading if isinstance(heading, str) else "")):
            steps.append(read_step(entry))
        _check_limits(Lesson(title, tuple(steps)))  # as it grows, since a few bytes can ask for many points
    lesson = Lesson(
        title,
        tuple(steps),
        typed(entries.get("student_copy", False), bool, "student_copy"),
        id_from_json(entries.get("id", "")),
        handed_out=typed(entries.get("handed_out", ""), str, "handed_out"),
    )
    _check_limits(lesson)
    return with_ids(lesson)


def editions_to_json(editions: Sequence[Lesson]) -> dict[str, Any]:
    """Editions mostly have the same scenes, so each scene is written once, and a step gives its number."""
    scenes: list[Any] = []
    lessons = []
    for edition in editions:
        steps = [step_to_json(step) for step in edition.steps]
        for step in (each for each in steps if "scene" in each):
            if step["scene"] not in scenes:
                scenes.append(step["scene"])
            step["scene"] = scenes.index(step["scene"])
        lessons.append({"title": edition.title, "id": edition.id, "handed_out": edition.handed_out, "steps": steps})
    return {"lessons": lessons, "scenes": scenes}


def editions_from_json(value: Any) -> tuple[Lesson, ...]:
    entries = checked_keys(value, "editions", {"lessons", "scenes"})
    lessons, scenes = typed(entries.get("lessons"), list, "lessons"), list[Scene]()
    for entry in typed(entries.get("scenes"), list, "scenes"):
        checkpoint()
        scenes.append(scene_from_json(entry))
        _check_editions(len(lessons), sum(len(scene.data) for scene in scenes))

    def read_step(entry: Any) -> Step:
        step = checked_keys(entry, "the step", _STEP_KEYS)
        if "scene" not in step:
            return _step(step, empty_scene())
        if (number := typed(step.get("scene"), int, "scene")) not in range(len(scenes)):
            raise InputError(f"there is no scene {number}.")
        return _step(step, scenes[number])

    known = {"title", "id", "handed_out", "steps"}
    return tuple(_one_lesson(checked_keys(each, "an edition", known), read_step) for each in lessons)


def _check_editions(count: int, points: int) -> None:
    if count > MAX_EDITIONS or points > _WITH_EDITIONS * MAX_POINTS_IN_ALL:
        raise InputError(_TOO_MANY_EDITIONS)


def _check_limits(lesson: Lesson) -> None:
    if not 1 <= len(lesson.steps) <= MAX_STEPS:
        raise InputError(f"a lesson has from 1 to {MAX_STEPS} steps.")
    if len(lesson.title) > MAX_TITLE:
        raise InputError(f"the lesson's title is longer than {MAX_TITLE} characters.")
    scenes = [scene for step in lesson.steps for scene in (step.scene, step.scene.pinned) if scene]
    if sum(len(scene.data) for scene in scenes) > MAX_POINTS_IN_ALL:
        raise InputError(f"the steps hold more than {MAX_POINTS_IN_ALL:,} points in all.")
    for index, step in enumerate(lesson.steps):
        with naming(step_name(index, step.title)):
            if max(len(step.title), len(step.chapter)) > MAX_TITLE or sum(map(len, step.texts)) > MAX_TEXT:
                raise InputError(f"a step has at most {MAX_TITLE} characters of title and {MAX_TEXT:,} of text.")
            if len(step.pictures) > MAX_PICTURES:
                raise InputError(f"a step has at most {MAX_PICTURES} pictures.")
            if len(step.checks) > MAX_CONDITIONS or (step.goal and not 0 < len(step.goal.conditions) <= MAX_CONDITIONS):
                raise InputError(
                    f"a goal has from 1 to {MAX_CONDITIONS} conditions, and a step as many checks at most."
                )


def step_from_json(value: Any, version: int = VERSION) -> Step:
    entries = checked_keys(value, "the step", _STEP_KEYS)
    if "scene" not in entries and "prepare" in entries:
        raise InputError("a step without a scene has nothing to prepare.")
    scene = scene_from_json(typed(entries["scene"], dict, "scene")) if "scene" in entries else empty_scene()
    if moves := typed(entries.get("prepare", {}), dict, "prepare"):
        prepared, framed = apply_moves(scene, moves), "window" in entries["scene"].get("view", {})
        scene = with_view(prepared, limits=scene.view.limits) if framed else fit_view(prepared)
    step = _step(entries, scene)
    if version < 3 and step.question:
        return replace(step, question=with_tolerance_in_points(step.question))
    return step


def _step(entries: dict[str, Any], scene: Scene) -> Step:
    return Step(
        typed(entries.get("title"), str, "title"),
        scene,
        paragraphs(entries.get("text", ""), "text"),
        paragraphs(entries.get("task", ""), "task"),
        frozenset(typed(entries.get("controls", []), tuple[str, ...], "controls")),
        typed(entries.get("tool", "add"), Literal[TOOLS], "tool"),
        _goal(entries["goal"]) if "goal" in entries else None,
        tuple(_check(entry) for entry in typed(entries.get("checks", []), list, "checks")),
        question_from_json(entries["question"]) if "question" in entries else None,
        typed(entries.get("locked", False), bool, "locked"),
        typed(entries.get("continues", False), bool, "continues"),
        typed(entries.get("chapter", ""), str, "chapter"),
        typed(entries.get("slide", {}), Slide, "slide"),
        {name: _picture(name, each) for name, each in typed(entries.get("pictures", {}), dict, "pictures").items()},
        id_from_json(entries.get("id", "")),
        typed(entries.get("personal", False), bool, "personal"),
        seeds=typed(entries.get("seeds", []), tuple[int, ...], "seeds"),
        has_scene="scene" in entries,
    )


def _picture(name: str, value: Any) -> bytes:
    try:
        return b64decode(typed(value, str, "a picture"), validate=True)
    except ValueError as error:
        raise InputError(f"the picture {name[:40]!r} is not Base64 text.") from error


def _goal(value: Any) -> Goal:
    entries = checked_keys(value, "goal", {"conditions", "done", "solution", "sweep", "counts", "marks"})
    return Goal(
        tuple(_condition(entry, "hint") for entry in typed(entries.get("conditions"), list, "goal.conditions")),
        paragraphs(entries.get("done", ""), "goal.done"),
        typed(entries.get("solution", {}), dict, "goal.solution"),
        typed(entries.get("sweep", False), bool, "goal.sweep"),
        typed(entries.get("counts"), tuple[PointEdit, ...] | None, "goal.counts"),
        marks_from_json(entries.get("marks"), "goal.marks"),
    )


def _check(value: Any) -> Check:
    condition = _condition(value, "after", "always")
    return Check(
        condition, typed(value.get("after", {}), dict, "after"), typed(value.get("always", False), bool, "always")
    )


def _condition(value: Any, *extra: str) -> Condition:
    entries = checked_keys(value, "a condition", {"measure", "is", "value", "within", *extra})
    return Condition(
        typed(entries.get("measure"), str, "measure"),
        typed(entries.get("is", "="), Literal[tuple(COMPARISONS)], "is"),
        typed(entries.get("value"), float, "value"),
        typed(entries.get("within", 0), float, "within"),
        typed(entries.get("hint", ""), str, "hint"),
    )


def step_to_json(step: Step) -> dict[str, Any]:
    goal = step.goal and {
        "conditions": [_condition_to_json(each) for each in step.goal.conditions],
        **{
            key: value
            for key, value in (
                ("done", step.goal.done),
                ("solution", dict(step.goal.solution)),
                ("sweep", step.goal.sweep),
            )
            if value
        },
        **({} if step.goal.counts is None else {"counts": list(step.goal.counts)}),
        **marks_to_json(step.goal.marks),
    }
    entries = {
        "id": step.id,
        "chapter": step.chapter,
        "text": step.text.split("\n\n") if step.text else [],
        "task": step.task,
        "controls": sorted(step.controls),
        "tool": step.tool,
        "locked": step.locked,
        "continues": step.continues,
        "personal": step.personal,
        "seeds": list(step.seeds),
        "slide": {key: value for key, value in asdict(step.slide).items() if value},
        "question": step.question and question_to_json(step.question),
        "goal": goal,
        "checks": [
            _condition_to_json(check.condition)
            | {"after": dict(check.after)}
            | ({"always": True} if check.always else {})
            for check in step.checks
        ],
        "scene": step.has_scene and scene_to_json(step.scene),
        "pictures": {name: b64encode(content).decode() for name, content in step.pictures.items()},
    }
    return {"title": step.title} | {key: value for key, value in entries.items() if value}


def _condition_to_json(condition: Condition) -> dict[str, Any]:
    entries = asdict(condition)
    optional = {key: entries[key] for key in ("within", "hint") if entries[key]}
    return {"measure": condition.measure, "is": condition.comparison, "value": condition.value, **optional}
