"""What the Learn panel says of each course, and how far the student has come in it."""

from dataclasses import dataclass, replace

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.formatting import counted, printable
from kernel_explorer.lessons.catalogue import course_names, cover_of, shipped_path, shipped_title
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.commands import Commands
from kernel_explorer.session.document import Document
from kernel_explorer.session.experiments import start_game
from kernel_explorer.session.host import Preferences
from kernel_explorer.session.teaching.progress import Progress
from kernel_explorer.session.unsaved.keeper import Keeper

HEADING = "Learn kernel methods"
LEAD = "Each step is a live picture, with a question or a goal. Your place is kept."
OTHER_STARTS = (  # the command, its icon and its words
    ("tour", "play", "Two-minute tour", "See what the app does."),
    ("beat", "beat", "Beat the SVM", "Can you draw a better line?"),
    ("open-lesson", "open", "Open a lesson…", "A file from your teacher."),
)


@dataclass(frozen=True)
class CourseCard:
    name: str
    title: str
    line: str
    cover: Scene | None = None
    done: tuple[bool, ...] = ()  # for each step; empty for a damaged file
    place: int = 0  # the step at which it opens
    place_title: str = ""
    suggested: bool = False  # it is the one to take next

    @property
    def finished(self) -> bool:
        return bool(self.done) and all(self.done)

    @property
    def begun(self) -> bool:
        return self.place > 0 or any(self.done)

    @property
    def progress(self) -> str:
        steps = counted(len(self.done), "step")
        if self.finished:
            return "Finished"
        if any(self.done):
            return f"{sum(self.done)} of {steps} done"
        return f"At step {self.place + 1} of {len(self.done)}" if self.place else steps

    @property
    def action(self) -> str:
        return "Review" if self.finished else "Continue" if self.begun else "Start"

    @property
    def tip(self) -> str:
        return f"Opens at step {self.place + 1}: {self.place_title}" if self.done else self.line


def begin(document: Document, commands: Commands, name: str) -> None:
    """What a click on the card with this name does. The game's own command would end a game that is under way."""
    if name == "beat":
        start_game(document)
    else:
        commands[name].run()


def course_cards(keeper: Keeper, preferences: Preferences) -> list[CourseCard]:
    """The first course that is under way is suggested, or else the first that is not finished."""
    cards = [_card(name, keeper, preferences) for name in course_names()]
    unfinished = [card for card in cards if card.done and not card.finished]
    suggested = min(unfinished, key=lambda card: not card.begun, default=None)
    return [replace(card, suggested=card is suggested) for card in cards]


def _card(name: str, keeper: Keeper, preferences: Preferences) -> CourseCard:
    """A course without a cover is described by its chapters, and has no picture."""
    try:
        lesson = read_lesson(shipped_path(name))
    except InputError:
        return CourseCard(name, printable(shipped_title(name)), "This course's file is damaged.")
    progress, cover = Progress(lesson, keeper, preferences), cover_of(name)
    progress.migrate(name)
    line = cover.get("line") or " · ".join(step.chapter for step in lesson.steps if step.chapter)
    scene = scene_from_json(cover["scene"]) if "scene" in cover else None
    title, place = printable(lesson.title), progress.place
    return CourseCard(name, title, printable(line), scene, _steps_done(progress), place, lesson.steps[place].title)


def _steps_done(progress: Progress) -> tuple[bool, ...]:
    """A step is done once its question is answered and its goal met. One that sets neither need only be passed."""
    steps, works, reached = progress.lesson.steps, progress.work.all(), progress.reached
    answered = {index for index, work in works.items() if work.answers}
    furthest = max(progress.place, 0, *answered, *reached)
    earlier = progress.done_earlier

    def is_done(index: int, step: Step) -> bool:
        if not (step.question or step.goal):
            return index < furthest
        return (not step.question or index in answered) and (not step.goal or index in reached)

    return tuple(index in earlier or is_done(index, step) for index, step in enumerate(steps))
