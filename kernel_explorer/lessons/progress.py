"""The names under which a student's progress is kept. They come from the lesson's content, not from its file.

A lesson that is moved, renamed or handed out again with its text corrected or a step added keeps them. A step whose
title, points, kernel or model is changed counts as a new one.
"""

from collections import Counter
from hashlib import sha256

from kernel_explorer.files.scene_file import model_name
from kernel_explorer.kernels import expression
from kernel_explorer.lessons.lesson import Lesson, Step


def step_keys(lesson: Lesson) -> list[str]:
    keys, seen = [], Counter[str]()
    for step in lesson.steps:
        scene, data = step.scene, step.scene.data
        # Rounded, since another machine may draw the gallery's points with another last bit.
        sample = [data.items[:: 1 + len(data) // 100], data.targets[:: 1 + len(data) // 100]]
        points = [f"{each:.5g}" if isinstance(each, float) else each for part in sample for each in part.flat[:500]]
        key = digest(lesson.title, step.title, len(data), *points, expression(scene.kernel), model_name(scene.model))
        keys.append(digest(key, seen[key]))
        seen[key] += 1
    return keys


def goal_key(step_key: str, step: Step) -> str:
    """A tick is for the goal as it stood."""
    return digest(step_key, *(step.goal.conditions if step.goal else ()))


def digest(*parts: object) -> str:
    return sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]
