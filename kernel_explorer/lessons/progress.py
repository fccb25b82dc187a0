"""The names under which a student's progress is kept. They come from the lesson's content, not from its file.

A lesson that is moved, renamed or handed out again with its text corrected or a step added keeps them. Nothing here
depends on a setting that is at its default, so neither do they change when a later version adds one.
"""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from hashlib import sha256

from kernel_explorer.files.scene_file import model_name
from kernel_explorer.kernels import expression
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.locations import resource
from kernel_explorer.parameters import Parameterised
from kernel_explorer.scene.scene import Scene


def step_keys(lesson: Lesson) -> list[str]:
    """For the place in the lesson. Steps are told apart by their titles, and equal titles by their order."""
    keys, seen = [], Counter[str]()
    for step in lesson.steps:
        key = digest(lesson.title, step.title, *_points(step.scene))
        keys.append(digest(key, seen[key]))
        seen[key] += 1
    return keys


def scene_key(step_key: str, step: Step) -> str:
    """A student's changes are to the scene as it stood, and must not hide a corrected one."""
    scene = step.scene
    return digest(step_key, *_setup(scene), *([*_points(scene.pinned), *_setup(scene.pinned)] if scene.pinned else []))


def goal_key(step_key: str, step: Step) -> str:
    """A tick is for the goal as it stood."""
    return digest(step_key, *(step.goal.conditions if step.goal else ()))


@dataclass(frozen=True)
class EarlierStep:
    """A step of a shipped course as it was up to 1.3.0."""

    key: str
    goal_key: str  # empty if it had no goal
    index: int  # of the step that has taken its place


def earlier_steps(name: str, lesson: Lesson) -> list[EarlierStep]:
    """In their order at that time. A lesson that has not been reworked has none."""
    known = json.loads(resource("lessons", "earlier-steps.json").read_text(encoding="utf-8"))
    titles = [step.title for step in lesson.steps]
    return [EarlierStep(key, goal, titles.index(title)) for key, goal, title in known.get(name, [])]


def digest(*parts: object) -> str:
    return sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def _points(scene: Scene) -> list[object]:
    """Rounded, since another machine may draw the gallery's points with another last bit."""
    data = scene.data
    sums = [data.targets.sum(), *([abs(data.items).sum()] if data.items.dtype == float else [])]
    others = [] if data.items.dtype == float else data.items.tolist()
    return [len(data), *(f"{each:.9g}" for each in sums), *others]


def _setup(scene: Scene) -> list[object]:
    view = scene.view
    return [
        *(expression(scene.full_kernel), model_name(scene.model), _changed(scene.model)),
        *(scene.scaled, int(scene.data.test.sum()), view.main, view.side, sorted(view.layers)),
        *sorted((key, changed) for key, each in view.settings.items() if (changed := _changed(each))),
        *filter(
            None, (scene.class_weight, scene.threshold, scene.data.weights is not None and scene.data.weights.tolist())
        ),
    ]


def _changed(holder: Parameterised) -> list[tuple[str, object]]:
    defaults = asdict(type(holder)())
    return sorted((name, value) for name, value in asdict(holder).items() if value != defaults[name])
