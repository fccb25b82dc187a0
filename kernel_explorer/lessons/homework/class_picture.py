"""A question's scene with the whole class's sketches or picks on it. It holds nothing that tells who gave which."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from kernel_explorer.analysis.box import Box
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.answers import Answer
from kernel_explorer.lessons.homework.grading import Grader, Item
from kernel_explorer.lessons.homework.hand_in import HandIn
from kernel_explorer.lessons.homework.outline import fingerprint
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.views.canvas.class_answers import ClassSettings, points_checksum
from kernel_explorer.views.guess import Stroke, together

_FINEST = 1 / 300  # of the picture's width or height: a vertex nearer than this to the last is dropped
_OWN_POINTS = "Each student had points of their own in this step, so their answers do not belong on one picture."


@dataclass(frozen=True, eq=False)
class ClassPicture:
    scene: Scene
    students: int
    left_out: int  # who answered on another scene


def class_picture(grader: Grader, hand_ins: Iterable[HandIn], item: Item) -> ClassPicture:
    """Where editions or carried-over scenes differ, it is of the scene that most students had."""
    steps: dict[str, Step] = {}
    answers: dict[str, list[Answer]] = defaultdict(list)
    personal = False
    for hand_in in hand_ins:
        try:
            step, work = grader.work_for(hand_in, item) or (None, None)
        except InputError:  # the grading has said why
            continue
        if not (step and work and work.answers and step.question and step.question.on_picture):
            continue
        if step.personal:
            personal = True
        elif work.answers.kind == step.question.kind and (answer := getattr(work.answers, grader.attempt)):
            key = f"{work.answers.kind} {fingerprint(step).local_key}"
            steps[key] = step
            answers[key].append(answer)
    if not answers:
        raise InputError(_OWN_POINTS if personal else "No student has answered this on the picture.")
    key = max(sorted(answers), key=lambda each: len(answers[each]))
    scene, given = steps[key].scene, answers[key]
    if len(given) == 1 < len(answers):
        raise InputError(_OWN_POINTS)
    if key.startswith("sketch"):
        strokes = (_thinned(stroke, scene.view.limits) for sketch in given for stroke in sketch if stroke[1:])
        scene = adjust(scene, ClassSettings, students=len(given), strokes=tuple(sorted(strokes)), picks=())
    else:
        counts = Counter(point for picks in given for point in together(scene, frozenset(picks)))
        scene = adjust(scene, ClassSettings, students=len(given), strokes=(), picks=tuple(sorted(counts.items())))
    scene = adjust(scene, ClassSettings, points=points_checksum(scene), shown=True)
    scene = with_view(scene, main="", side="", layers=scene.view.layers | {"legend"})
    return ClassPicture(scene, len(given), sum(map(len, answers.values())) - len(given))


def _thinned(stroke: Stroke, box: Box) -> Stroke:
    across, up = box.width * _FINEST, box.height * _FINEST
    kept = [stroke[0]]
    for x, y in stroke[1:-1]:
        if abs(x - kept[-1][0]) > across or abs(y - kept[-1][1]) > up:
            kept.append((x, y))
    x_digits, y_digits = (2 - math.floor(math.log10(each)) for each in (across, up))
    return tuple((round(x, x_digits), round(y, y_digits)) for x, y in (*kept, stroke[-1]))
