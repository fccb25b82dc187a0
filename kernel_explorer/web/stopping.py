"""Abandoning slow work, by going back to the last scene whose pictures were finished.

Work that pauses is simply superseded. For work that does not, the page starts Python again, so that scene is on disk.
"""

from contextlib import suppress

from kernel_explorer.engine.pipeline import MAIN, SIDE
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.scene_file import brief_scene_bytes, open_scene
from kernel_explorer.lessons.catalogue import shipped_names
from kernel_explorer.locations import state_folder
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.work import Work
from kernel_explorer.session.session import Session
from kernel_explorer.views.registry import VIEWS

_PLACE = "finished-in"  # the preference that holds that scene's step and lesson


class Stopping:
    def __init__(self, session: Session) -> None:
        self._session, self._document = session, session.document
        self._path = state_folder() / "finished.kex"
        self._finished: tuple[Scene, str] | None = None

    @property
    def busy(self) -> bool:
        """Whether a fit is still to come."""
        current = self._document.current
        return self._document.behind or bool(current and current.fit.interrupted)

    def note_if_finished(self) -> None:
        """Call it after each turn."""
        document, lessons, known = self._document, self._session.lessons, self._finished
        is_read = not lessons.playing or lessons.player.reader.has_reading
        if self.busy or document.gesturing or not (is_read and self._is_drawn(MAIN) and self._is_drawn(SIDE)):
            return
        place = self._place()
        self._finished = document.scene, place
        if known is None or (_work_in(known[0]), known[1]) != (_work_in(document.scene), place):
            document.host.preferences.set(_PLACE, place)
            write_atomically(self._path, brief_scene_bytes(document.scene))

    def stop(self) -> None:
        self._go_back(*self._finished or (opening_scene(), ""))

    def resume(self) -> None:
        """In a session that takes the place of one that was stopped."""
        with suppress(InputError):
            self._finished = open_scene(self._path), self._document.host.preferences.get(_PLACE)
        self.stop()

    def _go_back(self, scene: Scene, place: str) -> None:
        document, (index, _, lesson) = self._document, place.partition(" ")
        lessons = self._session.lessons
        if lesson in shipped_names() and place != self._place():
            lessons.start(lesson, int(index))
        elif lessons.playing and lesson == lessons.playing.id and place != self._place():
            lessons.player.go(min(int(index), len(lessons.playing.steps) - 1))
        if place == self._place() and not document.asking:
            document.apply(lambda _: scene)
        elif not place:
            document.open(scene, Work.opened(scene))
        document.announced.emit("Stopped. This is the last picture that was finished.", False)

    def _place(self) -> str:
        """The step and the lesson: its name if the site holds it, and its id if it came from a file."""
        lessons = self._session.lessons
        if lessons.playing is None:
            return ""
        name = lessons.player.name
        return f"{lessons.player.index} {name if name in shipped_names() else lessons.playing.id}"

    def _is_drawn(self, place: str) -> bool:
        """At least in its first, quick form. An inspector need not draw again for an edit that it does not show."""
        document = self._document
        if document.view_at(place) not in VIEWS:
            return True
        return document.has_current_frame(MAIN) if place == MAIN else place in document.frames


def _work_in(scene: Scene) -> object:
    return scene.problem, scene.pinned, scene.main_view, scene.view.side
