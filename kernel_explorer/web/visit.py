"""A visit to a published folder. resources/web/worker.js makes one, and gives it its turns."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from kernel_explorer.drawing.theme import LIGHT, THEMES
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.scene_file import open_scene
from kernel_explorer.locations import state_folder
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.work import Work
from kernel_explorer.session.commands import Command
from kernel_explorer.session.document import refusals
from kernel_explorer.session.host import Host
from kernel_explorer.session.session import HINT, Session
from kernel_explorer.views.registry import VIEWS
from kernel_explorer.web import links
from kernel_explorer.web.display import Update
from kernel_explorer.web.elements import button, element
from kernel_explorer.web.loop import TurnLoop
from kernel_explorer.web.page import WebPage
from kernel_explorer.web.stopping import Stopping
from kernel_explorer.web.storage import StoredFolder

SETTINGS, SCENE = "site.json", "scene.kex"  # in the site's own folder

_HINT_FOR_FINGERS = "Tap to add a point of the class chosen above. Drag a point or a slider and watch."
_NOT_KEPT = (
    "This browser does not keep your work, so it will be lost when the page closes. "
    "Save a scene with File ▸ Save, and a lesson's answers with Learn ▸ Hand in."
)


class Visit:
    """`start` is JSON from the page: its address after the #, its look, and the files that it has kept."""

    def __init__(self, site: str, start: str) -> None:
        settings, given = json.loads(Path(site, SETTINGS).read_bytes()), json.loads(start)
        self._stored = StoredFolder(state_folder())
        self._stored.receive(given["files"])
        loop = TurnLoop()
        host = Host(loop, threads=False)
        theme = THEMES.get(host.preferences.get("theme") or ("dark" if given["dark"] else "light"), LIGHT)
        hint = _HINT_FOR_FINGERS if given["touch"] else HINT
        has_scene = Path(site, SCENE).exists()
        session = Session(open_scene(Path(site, SCENE)) if has_scene else opening_scene(), host, theme, hint)
        self._session, self._document = session, session.document
        copy = Command("copy-link", "Copy &link", "", "Put the scene in the address, and copy that.", self._copy_link)
        corner = button("copy-link", "link", copy.run, copy.title, title=copy.tip)
        self.page = WebPage(session, loop, settings["version"], [copy], [corner])
        self._display, self._stopping = self.page.display, Stopping(session)
        self._display.start()
        self._display.listen("address", self._follow)
        self._display.listen("copied", self._copied)
        self._display.listen("stored", self._stored.receive)
        self._display.listen("storage-failed", self._storage_failed)
        self._display.listen("stop", lambda _: self._stopping.stop())
        session.lessons.player_made.connect(lambda player: player.step_shown.connect(self._address_lesson))
        session.lessons.player_made.connect(lambda player: player.left.connect(lambda: self._set_address("")))
        self._address, self._own_lesson = given["address"], state_folder() / "my lesson.kexl"
        self.page.files.lesson_opened.connect(partial(write_atomically, self._own_lesson))
        if given["stopped"]:
            if self._address == links.OWN_LESSON:  # any other address may be what was slow
                with refusals(self._document):
                    self._follow(self._address)
            self._stopping.resume()
        else:
            self._open(settings["lesson"], offers_tour=not has_scene)

    def turn(self, events: str) -> tuple[*Update, float | None]:
        """With the seconds until the next turn is wanted."""
        return *self.page.turn(json.loads(events), self._state), self.page.rest()

    def _open(self, lesson: str, offers_tour: bool) -> None:
        with refusals(self._document):
            self._follow(self._address)
        if lesson and not (self._document.in_lesson or self._document.history.can_undo):
            self._session.lessons.start(lesson)
        if not self._document.in_lesson:
            self._session.recovery.offer()
        if offers_tour and not (lesson or self._address):
            self._session.lessons.offer_tour()

    def _follow(self, address: str) -> None:
        self._address = address
        if name := links.linked_lesson(address):
            self._session.lessons.start(name)
        elif address == links.OWN_LESSON and self._own_lesson.exists():
            self.page.files.open_lesson(self._own_lesson.read_bytes(), self._own_lesson.name)
        elif scene := links.linked_scene(address):
            self._document.open(scene, Work.opened(scene))
            self._set_address(address)  # leaving a lesson has cleared it

    def _address_lesson(self) -> None:
        """So that reloading the page comes back to it."""
        self._set_address(links.lesson_fragment(self._session.lessons.player.name))

    def _set_address(self, address: str) -> None:
        if address != self._address:
            self._address = address
            self._display.ask("address", address)

    def _copy_link(self) -> None:
        self._document.require_revealed()
        self._set_address(links.scene_fragment(self._document.scene))
        self._display.ask("copyAddress")

    def _copied(self, refused_link: str | None) -> None:
        """A page within another may be refused the clipboard."""
        if refused_link is None:
            self._document.announced.emit("A link to this scene is on the clipboard.", False)
            return
        box = element("input", id="link", value=refused_link, readonly=True, aria_label="Link", data_autofocus=True)
        self.page.dialogs.show("link", "Copy this link", lambda: [box])

    def _storage_failed(self, _: object) -> None:
        self._session.messages.retract("storage")
        self._session.messages.offer(_NOT_KEPT, [], "storage", first=True)

    def _state(self) -> dict[str, Any]:
        """What the page needs beyond its elements."""
        document = self._document
        self._stopping.note_if_finished()
        is_table = document.scene.main_view not in VIEWS
        return {
            "title": self._session.title,
            "live": self.page.layout.main.canvas.painted or is_table or bool(document.frames),
            "busy": self._stopping.busy,
            "stored": {} if document.gesturing else self._stored.changes(),
        }
