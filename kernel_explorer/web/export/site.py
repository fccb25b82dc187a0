"""What a folder publishes, and what its author should know of that."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from kernel_explorer.datasets.dataset import same_points
from kernel_explorer.files.scene_file import scene_bytes
from kernel_explorer.formatting import counted, printable
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.catalogue import FOLDER, shipped_names
from kernel_explorer.lessons.homework.shipped import practice_notice
from kernel_explorer.lessons.lesson import Lesson, step_name
from kernel_explorer.lessons.lesson_file import lesson_bytes
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.scene.choices import generate, opening_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.web.export.runtime import RESOURCES, Files
from kernel_explorer.web.slowness import is_slow, slow_steps
from kernel_explorer.web.visit import SCENE, SETTINGS

OWN_LESSON = "lesson"  # the name under which a page holds a lesson that is not one of ours
_ONLY_BUILT_IN = "It publishes only built-in data."
_MOST_COLUMNS = 8  # that are named


@dataclass(frozen=True)
class Site:
    """With neither a scene nor a lesson, it is the explorer and the courses."""

    scene: Scene | None = None
    lesson: Lesson | None = None  # as its visitors get it
    course: str = ""  # the name of that lesson, if it is one of ours, unchanged

    @property
    def title(self) -> str:
        if self.lesson:
            return printable(self.lesson.title)
        return printable(self.scene.data.name or "A scene") if self.scene else "Explore kernel methods"

    def opening(self) -> tuple[Scene, bool]:
        """The first scene, and whether a question hides its model."""
        if self.lesson is None:
            return self.scene or opening_scene(), False
        step = next((each for each in self.lesson.steps if each.has_scene), self.lesson.steps[0])
        asked = step.question.while_asking if step.question else {}
        return apply_moves(step.scene, asked or {}), asked is None

    def files(self) -> Files:
        """A lesson comes without the courses, which may hold its answers."""
        name = self.course or (OWN_LESSON if self.lesson else "")
        files = {f"site/{SETTINGS}": json.dumps({"version": version("kernel-explorer"), "lesson": name}).encode()}
        if self.scene:
            files[f"site/{SCENE}"] = scene_bytes(self.scene)
        if self.lesson and not self.course:
            files[f"{RESOURCES}/lessons/{name}{SUFFIX}"] = lesson_bytes(self.lesson)
        courses = [self.course] if self.course else [] if self.lesson else shipped_names()
        paths = [FOLDER / "covers.json", FOLDER / "earlier-steps.json", *_course_files(courses)]
        return files | {
            f"{RESOURCES}/lessons/{path.relative_to(FOLDER).as_posix()}": path.read_bytes() for path in paths
        }

    def about_answers(self) -> list[str]:
        lesson = self.lesson
        if lesson is None or not lesson.sets_work:
            return []
        if not lesson.student_copy:
            return ["The answers and solutions are included, and anyone can read them: this is for practice."]
        return list(filter(None, ["The answers and solutions are left out.", practice_notice(lesson)]))

    def about_data(self) -> list[str]:
        if self.course:
            return [_ONLY_BUILT_IN]
        scenes = [step.scene for step in self.lesson.steps if step.has_scene] if self.lesson else [self.scene]
        scenes += [scene.pinned for scene in scenes if scene]
        own = dict.fromkeys(_described(scene) for scene in scenes if scene and not _is_built_in(scene))
        if self.lesson and (count := len({file for step in self.lesson.steps for file in step.pictures.values()})):
            own[counted(count, "picture")] = None
        if not own:
            return [_ONLY_BUILT_IN]
        return [f"It publishes, for anyone with the address to download: {'; '.join(own)}."]

    def about_speed(self) -> list[str]:
        """It may take some fits."""
        if self.lesson:
            named = [step_name(index, self.lesson.steps[index].title) for index in slow_steps(self.lesson)]
        else:
            named = ["this scene"] if self.scene and is_slow(self.scene) else []
        return [printable(f"In a browser, {name} will be slow: a move may take over a second.") for name in named]


def _course_files(names: Iterable[str]) -> list[Path]:
    """With their earlier editions, by which older work is recognised."""
    patterns = [pattern for name in names for pattern in (name + SUFFIX, f"editions/{name}/[!.]*{SUFFIX}")]
    return [path for pattern in patterns for path in sorted(FOLDER.glob(pattern))]


def _is_built_in(scene: Scene) -> bool:
    if scene.source is None:
        return False
    made = generate(scene.source)
    return len(made) == len(scene.data) and same_points(replace(made, test=scene.data.test), scene.data)


def _described(scene: Scene) -> str:
    data = scene.data
    columns = [*data.features, *([data.target] if data.labelled else [])]
    if len(columns) > _MOST_COLUMNS:
        columns[_MOST_COLUMNS:] = [f"and {len(columns) - _MOST_COLUMNS:,} more"]
    of = f" of “{data.name}”" if data.name else ""
    return printable(f"{counted(len(data), 'point')}{of} ({', '.join(columns)})")
