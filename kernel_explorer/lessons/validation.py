"""Finding what is wrong with a step before a student meets it."""

import re
from dataclasses import replace
from pathlib import Path

from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import KERNELS, MAPS, Scaled
from kernel_explorer.lessons.branches import chosen, conditions_in, tests_in
from kernel_explorer.lessons.lesson import Lesson, Question, Step, options_of, step_name
from kernel_explorer.lessons.lesson_file import naming, read_lesson
from kernel_explorer.lessons.links import SHOW, check_link
from kernel_explorer.lessons.measures import find_measure
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.lessons.numbers import PER_CENT, fixed_key, is_live, is_share, tolerance, typed_number, unit_of
from kernel_explorer.lessons.pictures import check_picture
from kernel_explorer.lessons.prose import contents, parse
from kernel_explorer.lessons.single_options import single_options
from kernel_explorer.lessons.typeset import typeset
from kernel_explorer.lessons.variants import check_personal_steps
from kernel_explorer.models import MODELS
from kernel_explorer.parameters import Parameterised
from kernel_explorer.views.registry import VIEWS

MAX_FORMULAS, MAX_NUMBERS, MAX_TESTED = 100, 40, 40  # in one step
MAX_OPTIONS = 6
MAX_UNIT = 20  # characters
SECTIONS = {  # the controls that are neither parameters nor a view's own
    "data": "Data gallery",
    "n": "n",
    "noise": "noise",
    "seed": "seed",
    "scale": "Standardise",
    "model": "Model menu",
    "balance": "Balance",
    "threshold": "Threshold, in Scores",
    "kernel": "Kernel menu",
    "add-kernel": "Add kernels",
    "combine": "Combine kernels",
    "map": "Feature map menu",
}


def open_lesson(path: Path, typeset_formulas: bool = True) -> Lesson:
    lesson = read_lesson(path)
    with naming(path.name):
        return validate(lesson, typeset_formulas)


def validate(lesson: Lesson, typeset_formulas: bool = True) -> Lesson:
    for index, step in enumerate(lesson.steps):
        with naming(step_name(index, step.title)):
            validate_step(step, typeset_formulas, lesson.student_copy)
            if step.continues and index and not lesson.steps[index - 1].has_scene:
                raise InputError("it cannot start from the student's last scene, since the step before has none.")
    check_personal_steps(lesson)
    return lesson


def validate_step(step: Step, typeset_formulas: bool = True, student_copy: bool = False) -> None:
    formulas, numbers = contents(step.texts, "formula", "display"), contents(step.texts, "number")
    if len(formulas) > MAX_FORMULAS or len(numbers) > MAX_NUMBERS:
        raise InputError(f"a step has at most {MAX_FORMULAS} formulas and {MAX_NUMBERS} live numbers.")
    if not step.has_scene:
        _validate_without_scene(step)
    if step.goal and not step.task.strip():
        raise InputError("a goal needs a task that says what to do.")
    for text in step.texts:
        chosen(parse(text), {})  # refuses branches that do not pair up
    tested = [each for conditions in tests_in(step.texts).values() for each in conditions]
    if len(tested) > MAX_TESTED:
        raise InputError(f"a step's text has at most {MAX_TESTED} conditions.")
    conditions = [*tested, *(check.condition for check in step.checks), *(step.goal.conditions if step.goal else ())]
    asked = _validate_question(step, step.question, student_copy) if step.question else []
    _validate_measures(step, [run.content for run in numbers] + [each.measure for each in conditions] + asked)
    _validate_controls(step)
    for run in contents(step.texts, "text", "code", "formula", "number"):
        if run.link:
            check_link(run.link)
    for content in step.pictures.values():
        check_picture(content)
    if typeset_formulas:
        for run in formulas:
            checkpoint()
            typeset(run.content, run.kind == "display")


def _validate_without_scene(step: Step) -> None:
    question = step.question or Question("text", "")
    links = [run.link for run in contents(step.texts, "text", "code", "formula")]
    needs_scene = {
        "a goal": step.goal,
        "controls": step.controls,
        "checks": step.checks,
        "live numbers": contents(step.texts, "number", "branch"),
        "words that light something up": any(link.startswith(SHOW) for link in links),
        "a question on the picture": question.on_picture,
        "a live number as its answer": is_live(question),
        "an option that is right under conditions": any(isinstance(o.right, str) and o.right for o in question.options),
        "another scene to show while asking": question.while_asking,
        "the student's last scene": step.continues,
        "personal points": step.personal,
    }
    for name, has in needs_scene.items():
        if has:
            raise InputError(f"a step without a scene cannot have {name}. Give it a scene, or take that out.")


def _validate_measures(step: Step, names: list[str]) -> None:
    untestable = not step.scene.data.test.any() and options_of("scores") not in step.controls
    for name in names:
        find_measure(name)
        if name.startswith("test_") and untestable:
            raise InputError(f"the scene has no test points, which {name} needs. Hold some out in Scores.")


def _validate_controls(step: Step) -> None:
    for name in sorted(step.controls):
        if re.sub(r"-\d+$", "", name) not in _control_names():
            raise InputError(f"{name[:40]!r} is not the name of a control.")


def _validate_question(step: Step, question: Question, student_copy: bool) -> list[str]:
    """Returns the live numbers that its answer depends on."""
    kind, scene, texts = question.kind, step.scene, [each.text.strip() for each in question.options]
    if not question.prompt.strip():
        raise InputError("a question needs words that ask it.")
    _validate_entries(question)
    if kind == "choice" and not (2 <= len(texts) <= MAX_OPTIONS and all(texts) and len(set(texts)) == len(texts)):
        raise InputError(f"a choice needs from 2 to {MAX_OPTIONS} options, each with words of its own.")
    if kind == "choice" and not student_copy and not any(each.right for each in question.options):
        raise InputError("a choice needs an option that is right.")
    if kind == "number" and not student_copy and not question.answer.strip():
        raise InputError("a number question needs an answer: a number, or the name of a live number.")
    if kind == "number":
        _validate_number(question)
    if question.on_picture and question.within.strip() and not 0 <= typed_number(question.within) < 1:
        raise InputError("a tolerance cannot be negative. For a question on the picture, it is a share such as 20%.")
    if question.on_picture and not {scene.main_view, scene.view.side} & {"plane", "curve"}:
        raise InputError("a question on the picture needs the plane or the curve, and so one or two features.")
    if kind == "support" and not scene.model.sparse:
        raise InputError(f"{scene.model.title} has no support vectors to ask for.")
    if kind == "sketch" and scene.data.dimension == 2 and scene.task == "regression":
        raise InputError("a regression on two features has no boundary to sketch.")
    apply_moves(scene, question.while_asking or {})
    tests = [each.right for each in question.options if each.right and isinstance(each.right, str)]
    tested = [each.measure for test in tests for each in conditions_in(test)]
    return [question.answer, *tested] if is_live(question) else tested


def _validate_entries(question: Question) -> None:
    kinds_that_have = {
        "options": ("choice",),
        "answer": ("number",),
        "unit": ("number",),
        "accept": ("text",),
        "within": ("number", "support", "sketch"),
    }
    for name, kinds in kinds_that_have.items():
        if getattr(question, name) and question.kind not in kinds:
            raise InputError(f"a {question.kind} question cannot have {name!r}.")


def _validate_number(question: Question) -> None:
    if len(question.unit) > MAX_UNIT:
        raise InputError(f"a unit has at most {MAX_UNIT} characters.")
    if is_share(question) and unit_of(replace(question, answer="")) not in ("", PER_CENT):
        raise InputError(f"the answer is a share, so its unit is {PER_CENT}, not {question.unit!r}.")
    if tolerance(question, 1.0) < 0:
        raise InputError("a tolerance cannot be negative.")
    if question.answer.strip() and not is_live(question):
        fixed_key(question)


def _control_names() -> set[str]:
    """A step may name the parameters of a kernel or model that the student has yet to pick."""
    holders: tuple[type[Parameterised], ...] = (*KERNELS.values(), *MODELS.values(), Scaled)
    names = {parameter.key for cls in holders for parameter in cls.parameters()}
    names |= {f"map-{parameter.name}" for cls in MAPS.values() for parameter in cls.parameters()}
    return names.union(SECTIONS, map(options_of, VIEWS), *map(single_options, VIEWS))
