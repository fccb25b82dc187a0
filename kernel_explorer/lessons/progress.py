"""The names under which versions up to 1.6.0 kept a student's progress. They come from the lesson's content.

Nothing here depends on a setting that is at its default, so they do not change when a later version adds one.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256

from kernel_explorer.files.scene_file import model_name
from kernel_explorer.kernels import expression
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.locations import resource
from kernel_explorer.parameters import Parameterised
from kernel_explorer.scene.scene import Scene

_MOST_TWINS = 200  # steps with one title and the same points


def step_keys(lesson: Lesson) -> list[str]:
    """Steps are told apart by their titles, and equal titles by their order."""
    keys, seen = [], Counter[str]()
    for step in lesson.steps:
        key = _titled_points(lesson.title, step.title, step)
        keys.append(digest(key, seen[key]))
        seen[key] += 1
    return keys


def had_key(step: Step, key: str, lesson_title: str, title: str) -> bool:
    """Whether a step with these points had that key, at a time when the lesson and the step had these titles."""
    start = _titled_points(lesson_title, title, step)
    return any(digest(start, seen) == key for seen in range(_MOST_TWINS))


def scene_key(step_key: str, step: Step) -> str:
    """A student's changes are to the scene as it stood, and must not hide a corrected one."""
    scene = step.scene
    return digest(step_key, *_setup(scene), *([*_points(scene.pinned), *_setup(scene.pinned)] if scene.pinned else []))


def goal_key(step_key: str, step: Step) -> str:
    """A key that changes with the goal, since a tick is for the goal as it stood."""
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
    ids = [step.id for step in lesson.steps]
    return [EarlierStep(key, goal, ids.index(successor)) for key, goal, successor in known.get(name, [])]


def model_setup(scene: Scene) -> list[object]:
    return [expression(scene.full_kernel), model_name(scene.model), _changed(scene.model), scene.scaled]


def view_settings(scene: Scene) -> Sequence[object]:
    """The views' settings that are not at their defaults."""
    changes = ((key, _changed(each)) for key, each in scene.view.settings.items())
    return sorted((key, changed) for key, changed in changes if changed)


def digest(*parts: object) -> str:
    return sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def _points(scene: Scene) -> list[object]:
    """Rounded, since another machine may draw the gallery's points with another last bit."""
    data = scene.data
    sums = [data.targets.sum(), *([abs(data.items).sum()] if data.items.dtype == float else [])]
    others = [] if data.items.dtype == float else data.items.tolist()
    return [len(data), *(f"{each:.9g}" for each in sums), *others]


def _titled_points(lesson_title: str, title: str, step: Step) -> str:
    return digest(lesson_title, title, *_points(step.scene))


def _setup(scene: Scene) -> list[object]:
    view, weights = scene.view, scene.data.weights
    return [
        *model_setup(scene),
        *(int(scene.data.test.sum()), view.main, view.side, sorted(view.layers)),
        *view_settings(scene),
        *filter(None, (scene.class_weight, scene.threshold, weights is not None and weights.tolist())),
    ]


def _changed(holder: Parameterised) -> list[tuple[str, object]]:
    defaults = asdict(type(holder)())
    return sorted((name, value) for name, value in asdict(holder).items() if value != defaults[name])
