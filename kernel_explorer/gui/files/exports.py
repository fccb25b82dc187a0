"""The window's ways of handing things out: figures, the points, and a script."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from kernel_explorer.engine.frame import Frame
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.report import fitted_csv
from kernel_explorer.files.versions import same_file
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.files import dialogs, figures
from kernel_explorer.gui.keys import with_native_keys
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.panes.picture import PictureWidget
from kernel_explorer.gui.preferences import tables_read
from kernel_explorer.session.document import refusals
from kernel_explorer.views.figure_settings import FigureSettings

_KINDS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}


class Exports:
    def __init__(self, window: WindowLayout) -> None:
        self._parent, self._document = window, window.document

    def figure(self, picture: PictureWidget | None = None) -> None:
        """By default, the canvas."""
        from kernel_explorer.gui.files.figure_dialog import FigureDialog
        from kernel_explorer.gui.files.styled import StyledFigure

        document, picture = self._document, picture or self._parent.canvas
        with refusals(document):
            document.require_revealed()
            _require_picture(picture)
            view, shown = document.view_at(picture.picture.place), document.frames.get(picture.picture.place)
            memo = shown.request.memo if shown and document.settled else None

            def drawn(fitted: SceneFit) -> StyledFigure:
                return wait_for(
                    dialog, "Drawing…", lambda _: StyledFigure.of(fitted, view, document.theme, memo=dialog.memo)
                )

            def save(fitted: SceneFit) -> None:
                style = fitted.scene.view.get(FigureSettings).style
                kinds = dict(reversed(_KINDS.items())) if style == "print" else _KINDS
                path = dialogs.ask_to_save(dialog, "Export figure", view, kinds)
                self._write(path, drawn(fitted).content(figures.file_kind(path)))

            actions = {"save": save, "copy": lambda fitted: self._copy(drawn(fitted).image())}
            dialog = FigureDialog(self._parent, document, self._fitted(), view, memo, actions)
            dialog.exec()
            dialog.deleteLater()

    def copy_figure(self) -> None:
        picture = self._parent.canvas
        with refusals(self._document):
            _require_picture(picture)
            page = figures.Page(picture.width(), picture.height(), 2)
            self._copy(figures.figure_image(self._frame(picture, page), page, self._document.theme))

    def points(self) -> None:
        with refusals(self._document):
            self._document.require_revealed()
            path = dialogs.ask_to_save(self._parent, "Export points", "points", {".csv": "CSV table"})
            self._require_other_than_source(path)
            fitted = self._fitted()
            self._write(path, wait_for(self._parent, "Exporting…", lambda _: fitted_csv(fitted)))

    def copy_python(self) -> None:
        from kernel_explorer.files.script import python_script

        with refusals(self._document):
            self._document.require_revealed()
            scene = self._document.scene
            QApplication.clipboard().setText(wait_for(self._parent, "Writing…", lambda _: python_script(scene)))
            self._document.announced.emit("A script that reproduces this fit is on the clipboard.", False)

    def _require_other_than_source(self, path: Path) -> None:
        """A scene from another computer knows its data file by name only."""
        by_name = path.name.casefold() == self._document.scene.data.name.casefold() and path.exists()
        if by_name or any(same_file(path, each) for each in tables_read()):
            raise InputError(
                f"Points were read from {path.name}, and it may hold other columns and rows. Export under another name."
            )

    def _fitted(self) -> SceneFit:
        """The finished fit of the present scene, never one that is an edit behind."""
        self._document.require_revealed()
        scene, latest, current = self._document.scene, self._document.fitted, self._document.current
        if current and not current.fit.interrupted:
            return replace(current, scene=scene)
        return wait_for(self._parent, "Solving…", lambda _: fit_scene(scene, latest))

    def _frame(self, picture: PictureWidget, page: figures.Page) -> Frame:
        document, fitted = self._document, self._fitted()
        name, shown = document.view_at(picture.picture.place), document.frames.get(picture.picture.place)
        memo = shown.request.memo if shown and document.settled else None
        return wait_for(
            self._parent,
            "Drawing…",
            lambda _: figures.compute_frame(name, fitted, document.scene.view, page, document.theme, memo),
        )

    def _copy(self, image: QImage) -> None:
        QApplication.clipboard().setImage(image)
        self._document.announced.emit("The figure is on the clipboard.", False)

    def _write(self, path: Path, content: bytes) -> None:
        write_atomically(path, content)
        self._document.announced.emit(f"Saved {path.name}.", False)


def _require_picture(picture: PictureWidget) -> None:
    if picture.view is None:
        raise InputError(with_native_keys("A table has the main place. Swap it with a picture first (Ctrl+M)."))
