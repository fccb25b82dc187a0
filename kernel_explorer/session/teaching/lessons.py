"""A session's lessons and their commands. The player is imported and made when it is first wanted."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kernel_explorer.formatting import printable
from kernel_explorer.lessons.catalogue import SHORTCUTS, TOUR, course_names, shipped_path, shipped_title
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.session.commands import Command
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.session.messages import Messages, Reply
from kernel_explorer.session.signals import Signal
from kernel_explorer.session.teaching.stage import Stage
from kernel_explorer.session.unsaved.keeper import Keeper
from kernel_explorer.views.pages.opening import has_page_open

if TYPE_CHECKING:
    from kernel_explorer.session.teaching.courses import CourseCard
    from kernel_explorer.session.teaching.page import LessonPage
    from kernel_explorer.session.teaching.player import Player
    from kernel_explorer.session.teaching.slide import StepSlide

_TOUR_OFFER = "tour-offered"  # the key of the offer, and of the preference that says it has been made


class Lessons:
    page: "LessonPage"  # these two are made with the player
    slide: "StepSlide"

    def __init__(self, document: Document, stage: Stage, keeper: Keeper, messages: Messages) -> None:
        self._document, self._stage, self._keeper, self._messages = document, stage, keeper, messages
        self.player_made = Signal["Player"]()
        self.hand_in_requested = Signal[()]()
        self.id_requested = Signal[()]()  # the front end asks for the student's ID
        self.learn_requested = Signal[()]()  # the front end shows `cards`
        self.learn_requested.connect(partial(messages.retract, _TOUR_OFFER))
        self._player: Player | None = None

    @property
    def player(self) -> "Player":
        if self._player is None:
            from kernel_explorer.session.teaching.narrator import Narrator
            from kernel_explorer.session.teaching.page import LessonPage
            from kernel_explorer.session.teaching.player import Player
            from kernel_explorer.session.teaching.slide import StepSlide

            player = self._player = Player(self._document, self._stage, self._keeper, self._messages)
            self.page, self.slide = LessonPage(player, self._stage), StepSlide(player, self._stage)
            self.page.hand_in_requested.connect(self.hand_in_requested.emit)
            player.id_requested.connect(self.id_requested.emit)
            self.page.course_requested.connect(self.start)
            player.step_shown.connect(partial(self._messages.retract, _TOUR_OFFER))
            Narrator(player)
            self.player_made.emit(player)
        return self._player

    @property
    def playing(self) -> Lesson | None:
        return self._player.lesson if self._player else None

    def piece(self) -> Path | None:
        """The unsaved work that the lesson has open."""
        return self._player.piece if self._player else None

    def cards(self) -> list["CourseCard"]:
        """One for each course. Raises Cancelled."""
        from kernel_explorer.session.teaching.courses import course_cards

        host = self._document.host
        return host.wait_for("Opening the courses…", lambda: course_cards(self._keeper, host.preferences))

    def start(self, name: str, index: int | None = None) -> None:
        """One of the shipped lessons, at the step with this index. By default a course opens where it was left."""
        from kernel_explorer.lessons.lesson_file import read_lesson

        with refusals(self._document):
            self.player.play(read_lesson(shipped_path(name)), 0 if name == TOUR and index is None else index, name)

    def open(self, path: Path) -> None:
        """Raises Cancelled or InputError."""
        from kernel_explorer.lessons.validation import open_lesson

        lesson = self._document.host.wait_for(f"Opening {path.name}…", lambda: open_lesson(path))
        self.player.play(lesson, name=str(path.resolve()))

    def offer_tour(self) -> None:
        """Only ever once."""
        preferences = self._document.host.preferences
        if not preferences.get(_TOUR_OFFER):
            preferences.set(_TOUR_OFFER, "true")
            reply = Reply("Take the tour", "It takes two minutes, and is also under Learn.", partial(self.start, TOUR))
            self._messages.offer("Click to add a point, or drag a slider. New here?", [reply], _TOUR_OFFER)
            self._document.changed.connect(self._retract_tour_from_pages)

    def _retract_tour_from_pages(self) -> None:
        """The offer speaks of the canvas, and would lie over the page."""
        if has_page_open(self._document.scene):
            self._document.changed.disconnect(self._retract_tour_from_pages)
            self._messages.retract(_TOUR_OFFER)

    def close(self) -> None:
        if self._player:
            self._player.reader.close()

    def commands(self) -> list[Command]:
        return [*self._courses(), *self._step_commands(), *self._stage_commands()]

    def _courses(self) -> list[Command]:
        learn_tip = "See the courses, and how far you have come."
        commands = [Command("learn", "&All courses…", "L", learn_tip, self.learn_requested.emit)]
        if shipped_path(TOUR).exists():  # a lesson that is published for the web comes alone
            tour_tip = "See what the app does."
            commands.append(Command("tour", "Two-minute &tour", "", tour_tip, partial(self.start, TOUR)))
        for i, name in enumerate(course_names(), 1):
            text, keys = f"&{i}  {printable(shipped_title(name)).replace('&', '&&')}", SHORTCUTS.get(name, "")
            commands.append(Command(f"course-{name}", text, keys, f"Take course {i}.", partial(self.start, name)))
        return commands

    def _step_commands(self) -> list[Command]:
        def in_lesson() -> bool:
            return self._stage.step is not None

        def sets_work() -> bool:
            return in_lesson() and self.player.has_results

        def is_personal() -> bool:
            return bool(self.playing and self.playing.is_personal)

        command = partial(Command, enabled=in_lesson, listed=in_lesson)
        id_tip = "See or correct the ID from which your own points come."
        over_tip = "Reset every step and clear your answers and ticks. A hand-in says that you did."
        hand_in_tip = "Save your answers as one file, for your teacher."
        return [
            command("lesson-next", "&Next step", "PgDown", "Go on to the next step.", lambda: self.page.turn(1)),
            command("lesson-back", "Step &back", "PgUp", "Go back a step.", lambda: self.page.turn(-1)),
            command("lesson-contents", "&Contents", "C", "List the steps.", lambda: self.page.toggle_contents()),
            command(
                "lesson-reset", "&Reset the step", "R", "Put the step back as it began.", lambda: self.player.reset()
            ),
            command("lesson-start-over", "Start the lesson o&ver", "", over_tip, lambda: self.player.start_over()),
            Command(
                "lesson-id", "Student &ID…", "", id_tip, self.id_requested.emit, enabled=is_personal, listed=is_personal
            ),
            command("lesson-hand-in", "&Hand in…", "", hand_in_tip, self.hand_in_requested.emit, enabled=sets_work),
            command(
                "lesson-leave", "&Leave the lesson", "Ctrl+W", "Return to your own work.", lambda: self.player.leave()
            ),
        ]

    def _stage_commands(self) -> list[Command]:
        stage = self._stage

        def presenting() -> bool:
            return stage.presenting

        def in_use() -> bool:
            return stage.presenting or stage.step is not None

        staged = partial(Command, enabled=in_use, listed=in_use)
        zooming = partial(Command, enabled=presenting, listed=presenting)
        text_tip = "Hide the step's text to give the pictures more room, or show it again."
        controls_tip = "Show every control and view, to try a “what if”. They stay when you turn the page."
        present_tip = "Full screen, with large type and thick lines. Esc leaves."
        return [
            staged("lesson-text", "Show the te&xt", "T", text_tip, stage.toggle_text, lambda: stage.text_shown),
            staged(
                "lesson-controls", "All controls", "W", controls_tip, stage.toggle_controls, lambda: stage.all_controls
            ),
            Command("present", "&Present", "F5", present_tip, stage.toggle_presenting, presenting),
            zooming(
                "presenter-larger", "Larger t&ype", "Ctrl++ Ctrl+=", "Enlarge a presentation.", partial(stage.zoom, 1)
            ),
            zooming(
                "presenter-smaller", "S&maller type", "Ctrl+-", "Make a presentation smaller.", partial(stage.zoom, -1)
            ),
        ]
