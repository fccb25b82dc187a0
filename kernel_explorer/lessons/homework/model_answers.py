"""The hand-in that a lesson's own answers give, and whether it has the answers that grading needs."""

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.answers import AnswerKey
from kernel_explorer.lessons.goals import started_from
from kernel_explorer.lessons.homework.dealing import Dealer
from kernel_explorer.lessons.homework.hand_in import Answers, HandIn, StepWork, time_now
from kernel_explorer.lessons.homework.outline import outline_of
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.lesson import Lesson, Step, step_name
from kernel_explorer.lessons.replay import solved

MODEL_ID = "model"


def model_hand_in(undealt: Lesson, student_id: str = "") -> HandIn:
    """For the points of this ID. A personal lesson needs one, and takes MODEL_ID if none is given."""
    _require_answers(undealt)
    student_id = student_id if normal_id(student_id) or not undealt.is_personal else MODEL_ID
    lesson, works = Dealer(undealt).dealt(student_id), []
    for index, step in enumerate(lesson.steps):
        answers, (start, scene) = None, solved(lesson, index) or (None, None)
        if step.question:
            best = _sound_key(index, started_from(step, start) if start else step).best()
            answers = Answers(step.question.kind, best, best)
        if answers or scene:
            works.append(StepWork(step.id, step.title, answers, scene, start))
    return HandIn(lesson.title, "Model answers", tuple(works), 0, outline_of(undealt, lesson), student_id, time_now())


def check_answers(lesson: Lesson) -> None:
    """A fault of the lesson must not cost a whole class its marks."""
    _require_answers(lesson)
    for index, step in enumerate(lesson.steps):
        if step.question:
            _sound_key(index, step)


def _require_answers(lesson: Lesson) -> None:
    if lesson.student_copy:
        raise InputError("This is a student copy, which has no answers. Use the lesson that it was made from.")
    if not any(each.sets_work for each in (lesson, *lesson.editions)):
        raise InputError("This lesson has no goal and no question.")


def _sound_key(index: int, step: Step) -> AnswerKey:
    key = AnswerKey(step)
    if key.trouble:
        raise InputError(f"The question of {step_name(index, step.title)} has no right answer: {key.trouble}.")
    return key
