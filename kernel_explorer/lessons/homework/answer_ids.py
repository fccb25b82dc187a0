"""What a mark given by hand is tied to. It all comes from the hand-in, so no correction of the lesson changes it."""

from dataclasses import dataclass

from kernel_explorer.lessons.homework.hand_in import HandIn
from kernel_explorer.lessons.homework.outline import fingerprint
from kernel_explorer.lessons.homework.placing import Placed
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.progress import digest


@dataclass(frozen=True)
class AnswerId:
    lesson: str = ""  # its id
    item: str = ""  # the step's id, and "question" or "goal"
    answer: str = ""  # a digest; empty where the student gave none


def answer_id(hand_in: HandIn, placed: Placed, kind: str, attempt: str) -> AnswerId:
    lesson = hand_in.edition.lesson if hand_in.edition else digest(hand_in.lesson)
    step = placed.work.key if placed.work else placed.received.id
    work = next((each for each in hand_in.steps if placed.work and each.key == step), None)  # in the student's words
    answer = ""
    if work and kind == "question" and work.answers:
        question, scene = placed.received.question, placed.received.scene
        asked = (question.id, scene.local_key) if hand_in.edition and question else ""
        answer = digest(asked, ascii(getattr(work.answers, attempt)))
    elif work and kind == "goal" and work.scene:
        answer = fingerprint(Step("", work.scene)).local_key
    return AnswerId(lesson, f"{step} {kind}", answer)
