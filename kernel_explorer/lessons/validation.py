"""Finding what is wrong with a step before a student meets it."""

import re
from pathlib import Path

from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import KERNELS, MAPS, Scaled
from kernel_explorer.lessons.branches import chosen, tests_in
from kernel_explorer.lessons.lesson import Lesson, Step, options_of, step_name
from kernel_explorer.lessons.lesson_file import naming, read_lesson
from kernel_explorer.lessons.measures import find_measure
from kernel_explorer.lessons.prose import contents, parse
from kernel_explorer.lessons.typeset import typeset
from kernel_explorer.models import MODELS
from kernel_explorer.parameters import Parameterised
from kernel_explorer.views.registry import VIEWS

MAX_FORMULAS, MAX_NUMBERS, MAX_TESTED = 100, 40, 40  # in one step
SECTIONS = {  # the controls that are neither parameters nor a view's own
    "data": "Data gallery",
    "n": "n",
    "noise": "noise",
    "seed": "seed",
    "scale": "Standardise",
    "model": "Model menu",
    "kernel": "Kernel menu",
    "combine": "Combine kernels",
    "map": "Feature map menu",
}


def open_lesson(path: Path) -> Lesson:
    lesson = read_lesson(path)
    with naming(path.name):
        return validate(lesson)


def validate(lesson: Lesson) -> Lesson:
    for index, step in enumerate(lesson.steps):
        with naming(step_name(index, step.title)):
            validate_step(step)
    return lesson


def validate_step(step: Step, typeset_formulas: bool = True) -> None:
    formulas, numbers = contents(step.texts, "formula", "display"), contents(step.texts, "number")
    if len(formulas) > MAX_FORMULAS or len(numbers) > MAX_NUMBERS:
        raise InputError(f"a step has at most {MAX_FORMULAS} formulas and {MAX_NUMBERS} live numbers.")
    if step.goal and not step.task.strip():
        raise InputError("a goal needs a task that says what to do.")
    for text in step.texts:
        chosen(parse(text), {})  # refuses branches that do not pair up
    tested = [each for conditions in tests_in(step.texts).values() for each in conditions]
    if len(tested) > MAX_TESTED:
        raise InputError(f"a step's text has at most {MAX_TESTED} conditions.")
    conditions = [*tested, *(check.condition for check in step.checks), *(step.goal.conditions if step.goal else ())]
    for name in [run.content for run in numbers] + [condition.measure for condition in conditions]:
        find_measure(name)
        untestable = not step.scene.data.test.any() and options_of("scores") not in step.controls
        if name.startswith("test_") and untestable:
            raise InputError(f"the scene has no test points, which {name} needs. Hold some out in Scores.")
    for name in sorted(step.controls):
        if re.sub(r"-\d+$", "", name) not in _control_names():
            raise InputError(f"{name[:40]!r} is not the name of a control.")
    for run in formulas if typeset_formulas else ():
        checkpoint()
        typeset(run.content, run.kind == "display")


def _control_names() -> set[str]:
    """A step may name the parameters of a kernel or model that the student has yet to pick."""
    holders: tuple[type[Parameterised], ...] = (*KERNELS.values(), *MODELS.values(), Scaled)
    names = {parameter.key for cls in holders for parameter in cls.parameters()}
    names |= {f"map-{parameter.name}" for cls in MAPS.values() for parameter in cls.parameters()}
    return names | set(SECTIONS) | {options_of(view) for view in VIEWS}
