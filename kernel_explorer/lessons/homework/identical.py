"""Work that is the same in ways that chance cannot explain. Choices, numbers and picks never are."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256

from kernel_explorer.files.scene_file import scene_to_json
from kernel_explorer.lessons.homework.hand_in import HandIn, work_to_json
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.scene.scene import Scene

_LEAST_VERTICES = 6  # two students can draw a short or straight stroke through the same pixels
_LEAST_WORDS = 12
_LEAST_LETTERS = 30  # different ones, in a script without spaces
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_SLIDER_DIGITS = 3  # a rounder value is one that many would type
_LEAST_SETTINGS = 5  # a goal may leave only some tens of a slider's positions, and a class has thousands of pairs


@dataclass(frozen=True)
class WorkFingerprint:
    what: str  # "the sketch in “Reach”"
    digest: bytes


@dataclass(frozen=True)
class Identical:
    files: tuple[str, ...]
    shared: tuple[str, ...]  # what all of them have


class Fingerprinter:
    def __init__(self, lesson: Lesson) -> None:
        steps = [step for edition in (lesson, *lesson.editions) for step in edition.steps]
        self._given = " ".join(_plain(f"{step.text} {step.task} {step.question}") for step in steps)
        solutions = " ".join(str(step.goal.solution) for step in steps if step.goal)
        self._set = _unround(solutions).union(*(_settings(step.scene) for step in steps))

    def fingerprints(self, hand_in: HandIn) -> tuple[WorkFingerprint, ...]:
        return tuple(
            WorkFingerprint(what, sha256(json.dumps(value, default=str).encode()).digest())
            for what, value in self._rare(hand_in)
        )

    def _rare(self, hand_in: HandIn) -> Iterator[tuple[str, object]]:
        for work in hand_in.steps:
            title = f"“{work.title[:60]}”"
            for answer in (work.answers.first, work.answers.final) if work.answers else ():
                assert work.answers
                if work.answers.kind == "sketch" and sum(map(len, answer)) >= _LEAST_VERTICES:
                    yield f"the sketch in {title}", answer
                elif work.answers.kind == "text" and _is_long(text := _plain(answer)) and text not in self._given:
                    yield f"the written answer in {title}", text
        settings = {value for work in hand_in.steps if work.scene for value in _settings(work.scene)} - self._set
        if len(settings) >= _LEAST_SETTINGS:
            yield f"{len(settings)} settings to the last digit", sorted(settings)
        if hand_in.saved and any(work.begun for work in hand_in.steps):  # in a large class, two may save in one second
            yield "all the work and the time of saving", [hand_in.saved, list(map(work_to_json, hand_in.steps))]


def identical_groups(work: Iterable[tuple[str, Hashable, Iterable[WorkFingerprint]]]) -> list[Identical]:
    """From each file, its student and its fingerprints. A student's own files may be alike."""
    having: dict[WorkFingerprint, dict[Hashable, str]] = defaultdict(dict)
    for file, student, fingerprints in work:
        for fingerprint in fingerprints:
            having[fingerprint].setdefault(student, file)
    groups = defaultdict(list)
    for fingerprint, files in having.items():
        if len(files) > 1:
            groups[tuple(sorted(files.values()))].append(fingerprint.what)
    return [Identical(files, tuple(dict.fromkeys(shared))) for files, shared in sorted(groups.items())]


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _is_long(text: str) -> bool:
    return len(text.split()) >= _LEAST_WORDS or len({each for each in text if each >= "\u2e80"}) >= _LEAST_LETTERS


def _settings(scene: Scene) -> set[float]:
    entries = scene_to_json(scene)
    return _unround(str([entries.get(key) for key in ("kernel", "feature_map", "model", "threshold")]))


def _unround(text: str) -> set[float]:
    values = map(float, _NUMBER.findall(text))
    return {each for each in values if each != float(f"{each:.{_SLIDER_DIGITS - 1}g}")}
