"""A student's work as versioned JSON: the .kexh format of docs/reference/homework.md. It holds no marks or ticks."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_from_json, scene_to_json
from kernel_explorer.files.typed_json import checked_keys, encoded, parse_document, typed
from kernel_explorer.lessons.answers import ANSWER_TYPES, MAX_TYPED, MAX_WRITTEN, Answer
from kernel_explorer.lessons.homework.outline import Outline, outline_from_json, outline_to_json
from kernel_explorer.lessons.lesson import QuestionKind
from kernel_explorer.lessons.lesson_file import MAX_POINTS_IN_ALL, MAX_STEPS, naming
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.guess import MAX_VERTICES

VERSION = 3
MAX_FILE_BYTES = 30_000_000
MAX_NAME = 120  # characters


@dataclass(frozen=True)
class Answers:
    """A choice is answered with the option's words, as the student saw them."""

    kind: QuestionKind
    first: Answer
    final: Answer


@dataclass(frozen=True, eq=False)
class StepWork:
    key: str  # the step's id
    title: str
    answers: Answers | None = None
    scene: Scene | None = None  # that met the goal
    start: Scene | None = None  # that was carried over from the step before
    revealed: bool = False  # presenting showed the question's answer before the student gave one

    @property
    def begun(self) -> bool:
        return bool(self.answers or self.scene or self.revealed)


@dataclass(frozen=True, eq=False)
class HandIn:
    lesson: str  # its title
    name: str
    steps: tuple[StepWork, ...]
    restarts: int = 0  # how often the student started over after seeing an answer
    edition: Outline | None = None  # version 1 does not say
    id: str = ""  # the student's, as they typed it
    saved: str = ""  # when, by the student's clock, in ISO 8601 with a time zone; empty before version 3


def time_now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def hand_in_bytes(hand_in: HandIn) -> bytes:
    """The hand-in as a file. Refuses one that could not be graded."""
    assert hand_in.edition
    document = {
        "format": "kernel-explorer hand-in",
        "version": VERSION,
        "lesson": hand_in.lesson,
        "name": hand_in.name,
        "id": hand_in.id,
        "saved": hand_in.saved,
        "restarts": hand_in.restarts,
        "steps": list(map(work_to_json, hand_in.steps)),
        "edition": outline_to_json(hand_in.edition),
    }
    content = encoded(document)
    check_size(len(content))
    _check_points(hand_in.steps)
    return content


def read_hand_in(path: Path) -> HandIn:
    return parse_hand_in(content_of(path), path.name)


def content_of(path: Path) -> bytes:
    """The bytes of a file, if it is small enough to be a hand-in."""
    try:
        if not path.is_file():
            raise InputError(f"{path.name} is not an ordinary file.")
        with naming(path.name):
            check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path.name}: {error.strerror or error}.") from error


def parse_hand_in(content: bytes, file_name: str) -> HandIn:
    document, _ = parse_document(content, file_name, "hand-in", VERSION)
    with naming(f"{file_name} is damaged"):
        entries = checked_keys(
            document, "the hand-in", {"lesson", "name", "id", "saved", "restarts", "steps", "edition"}
        )
        listed, steps = typed(entries.get("steps"), list, "steps"), list[StepWork]()
        if len(listed) > MAX_STEPS:
            raise InputError(f"it has more than {MAX_STEPS} steps.")
        for entry in listed:
            checkpoint()
            steps.append(work_from_json(entry))
            _check_points(tuple(steps))
        if len({each.key for each in steps}) < len(steps):
            raise InputError("it has a step twice.")
        lesson, name = (typed(entries.get(key), str, key)[:MAX_NAME] for key in ("lesson", "name"))
        edition = outline_from_json(entries["edition"]) if "edition" in entries else None
        student_id, saved = (typed(entries.get(key, ""), str, key)[:MAX_NAME] for key in ("id", "saved"))
        restarts = max(0, typed(entries.get("restarts", 0), int, "restarts"))
        return HandIn(lesson, name, tuple(steps), restarts, edition, student_id, saved)


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"It is larger than a hand-in's limit of {MAX_FILE_BYTES // 10**6} MB.")


def work_to_json(work: StepWork) -> dict[str, Any]:
    entries: dict[str, Any] = {"step": work.key, "title": work.title}
    if answers := work.answers:
        entries["question"] = {"kind": answers.kind, "first": answers.first, "final": answers.final}
    if work.revealed:
        entries["revealed"] = True
    return entries | {key: scene_to_json(each) for key, each in (("scene", work.scene), ("start", work.start)) if each}


def work_from_json(value: Any) -> StepWork:
    entries = checked_keys(value, "a step", {"step", "title", "question", "scene", "start", "revealed"})
    scene, start = (scene_from_json(entries[key]) if key in entries else None for key in ("scene", "start"))
    return StepWork(
        typed(entries.get("step"), str, "step"),
        typed(entries.get("title"), str, "title")[:MAX_NAME],
        _answers(entries["question"]) if "question" in entries else None,
        scene,
        start,
        typed(entries.get("revealed", False), bool, "revealed"),
    )


def _check_points(steps: tuple[StepWork, ...]) -> None:
    scenes = [scene for each in steps for scene in (each.scene, each.start) if scene]
    if sum(len(each.data) for scene in scenes for each in (scene, scene.pinned) if each) > 2 * MAX_POINTS_IN_ALL:
        raise InputError(f"its scenes hold more than {2 * MAX_POINTS_IN_ALL:,} points.")


def _answers(value: Any) -> Answers:
    entries = checked_keys(value, "question", {"kind", "first", "final"})
    kind = typed(entries.get("kind"), QuestionKind, "question.kind")
    first, final = (typed(entries.get(key), ANSWER_TYPES[kind], f"question.{key}") for key in ("first", "final"))
    if kind == "sketch" and max(sum(len(stroke) + 1 for stroke in each) for each in (first, final)) > 2 * MAX_VERTICES:
        raise InputError("a sketch is too long.")
    longest = MAX_WRITTEN if kind == "text" else MAX_TYPED
    if kind in ("number", "text") and max(len(first), len(final)) > longest:
        raise InputError(f"an answer is longer than {longest:,} characters.")
    return Answers(kind, first, final)
