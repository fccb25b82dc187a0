"""File ▸ Export for the web: what to publish, and then what the author should know of it."""

import threading
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QRadioButton

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import file_stem, printable
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.controls.widgets import button, column, described, label, row, set_shown, switch
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.teaching.stills import web_still
from kernel_explorer.lessons.catalogue import shipped_names
from kernel_explorer.lessons.homework.handing_out import handed_out, record_edition
from kernel_explorer.lessons.homework.student_copy import student_copy
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.web.export.folder import INDEX, folder_within, write_folder
from kernel_explorer.web.export.server import local_server
from kernel_explorer.web.export.site import Site

_ABOUT = (
    "This writes a folder of about 14 MB. Put it on any web space, and it opens from a link, with nothing to install. "
    "The first export fetches 13 MB from the internet."
)


class _Choice(NamedTuple):
    name: str
    text: str
    site: Site


class WebDialog(QDialog):
    def __init__(self, window: WindowLayout) -> None:
        super().__init__(window)
        self._window, self._choices = window, _choices(window)
        self._options = [
            described(QRadioButton(each.text.replace("&", "&&")), each.text, "Publish this.") for each in self._choices
        ]
        for option, choice in zip(self._options, self._choices, strict=True):
            option.setObjectName(f"web-{choice.name}")
        self._options[0].setChecked(True)
        tip = "Students then see at once whether they were right. Anyone can read the answers."
        self.with_answers = switch("Leave the answers in, for practice", tip, lambda _: self._describe())
        self.report, self._published = label(wrap=True), label("", "note", wrap=True)
        self._export = button("Export…", "Choose where the folder goes.", self._write, primary=True)
        self._try = button("Try it", "Open it in this computer's browser, while the app runs.", self._serve)
        self._close = button("Cancel", "Close this.", self.reject)
        self._export.setDefault(True)
        for name, part in (("export", self._export), ("try", self._try), ("answers", self.with_answers)):
            part.setObjectName(f"web-{name}")
        self._folder: Path | None = None
        self.report.setText(_ABOUT)
        self._try.hide()
        options = column(self._options[0], row(self.with_answers, margins=(22, 0, 0, 0)), *self._options[1:], spacing=8)
        ends = row(None, self._try, self._close, self._export)
        self.setLayout(column(self.report, options, self._published, None, ends, spacing=14, margins=(18, 16, 18, 14)))
        self.setWindowTitle("Export for the web")
        self.setMinimumWidth(520)
        for option in self._options:
            option.toggled.connect(self._describe)
        self._describe()

    @property
    def _chosen(self) -> Site:
        return next(each.site for each, made in zip(self._choices, self._options, strict=True) if made.isChecked())

    @property
    def _own_lesson(self) -> Lesson | None:
        return None if self._chosen.course else self._chosen.lesson

    def _describe(self) -> None:
        lesson, site = self._own_lesson, self._chosen
        if lesson and not self.with_answers.isChecked():
            site = Site(lesson=student_copy(lesson))
        set_shown(self.with_answers, bool(lesson and lesson.sets_work and not lesson.student_copy))
        self._published.setText(" ".join(site.about_answers() + site.about_data()))

    def _write(self) -> None:
        chosen_site, lesson, with_answers = self._chosen, self._own_lesson, self.with_answers.isChecked()

        def export(folder: Path) -> list[str]:
            site = Site(lesson=handed_out(lesson, with_answers)) if lesson else chosen_site
            notes = write_folder(site, folder, web_still) + site.about_speed()
            return notes + (record_edition(lesson) if lesson else [])

        try:
            chosen = dialogs.ask_for_folder(self, "Choose where the folder goes")
            folder = folder_within(chosen, file_stem(chosen_site.title))
            notes = wait_for(self, "Writing the folder…", lambda _: export(folder))
        except Cancelled:
            return
        except InputError as error:
            self.report.setText(printable(str(error)))
        else:
            self._show_done(folder, notes)
        self.adjustSize()

    def _show_done(self, folder: Path, notes: list[str]) -> None:
        self._folder = folder
        done = f"Saved in {folder}. Put the whole folder on a web space, and link to its {INDEX}."
        self.report.setText("\n\n".join(map(printable, [done, *notes])))
        for part in (*self._options, self.with_answers, self._export):
            part.hide()
        self._close.setText("Close")
        self._try.show()
        self._close.setFocus()

    def _serve(self) -> None:
        assert self._folder
        server = local_server(self._folder)
        thread = threading.Thread(target=server.serve_forever, name="web server", daemon=True)

        def stop() -> None:
            server.shutdown()
            server.server_close()
            thread.join()

        thread.start()
        self._window.closed.connect(stop)
        QDesktopServices.openUrl(QUrl(server.address))
        self._window.document.announced.emit(f"It is at {server.address} while the app is open.", False)
        self.accept()


def _choices(window: WindowLayout) -> list[_Choice]:
    """A lesson that is only being tried out in the editor has no file to be graded with."""
    document, lessons, choices = window.document, window.session.lessons, []
    if (lesson := lessons.playing) and (name := lessons.player.name):
        site = Site(lesson=lesson, course=name if name in shipped_names() else "")
        choices.append(_Choice("lesson", f"The lesson “{printable(lesson.title)[:60]}”", site))
    if not document.asking:
        choices.append(_Choice("scene", "This scene", Site(document.scene)))
    return [*choices, _Choice("explorer", "The explorer, with the courses", Site())]
