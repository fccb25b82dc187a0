"""The controls below the tuning map."""

from functools import partial

from PySide6.QtWidgets import QWidget

from kernel_explorer.engine.tuning import Cell, ScoreMap, swept, tunable
from kernel_explorer.engine.wording import parameter_title
from kernel_explorer.gui.controls.widgets import Menu, button, label, row, set_shown
from kernel_explorer.gui.document import Document
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.tuning import TuningSettings


def go_to(document: Document, found: ScoreMap, cell: Cell, merge: object = None) -> None:
    def edit(scene: Scene) -> Scene:
        moved = found.set(scene, cell)
        return scene if moved.problem == scene.problem else moved

    document.apply(edit, merge)


class ParameterMenus(QWidget):
    """Which two parameters the map is of."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._menus = [
            Menu(f"Parameter {way}", f"The parameter that changes {way} the map.", partial(self._pick, i))
            for i, way in enumerate(("up", "across"))
        ]
        for menu, name in zip(self._menus, ("up", "across"), strict=True):
            menu.setObjectName(f"tuning-{name}")
        self.setLayout(row(self._menus[0], label("by", "note"), self._menus[1]))

    def sync(self) -> None:
        offered = tunable(self._document.scene)
        set_shown(self, len(offered) > 2)
        entries = [(parameter_title(ref), name) for name, ref in offered.items()]
        for menu, name in zip(self._menus, self._names(), strict=False):
            menu.offer(entries, name)

    def _names(self) -> list[str]:
        settings = self._document.scene.view.get(TuningSettings)
        return [ref.name for ref in swept(self._document.scene, settings.up, settings.across)]

    def _pick(self, axis: int, name: str) -> None:
        """Picking the other axis's parameter swaps the two."""
        names = self._names()
        if names[axis] != name:
            names = names[::-1] if name in names else [name if i == axis else old for i, old in enumerate(names)]
            self._document.adjust(
                TuningSettings, up=names[0], across=names[1], up_span=(), across_span=(), stopped=False
            )


class ProgressButtons(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._stop = button("Cancel", "Stop computing the map, or carry on with it.", self._toggle)
        self._best = button("Use best", "Move the sliders to the best setting (Return).", self._use_best)
        self._stop.setObjectName("tuning-stop")
        self._best.setObjectName("tuning-best")
        self.setLayout(row(self._best, self._stop))

    def sync(self) -> None:
        """Both buttons always keep their room, so that the map does not jump when it is finished."""
        found, stopped = self._map(), self._document.scene.view.get(TuningSettings).stopped
        self._stop.setText("Resume" if stopped else "Cancel")
        self._stop.setEnabled(stopped or (found is not None and not found.finished))
        self._best.setEnabled(found is not None and found.best is not None)

    def _map(self) -> ScoreMap | None:
        return next((f.figure for f in self._document.frames.values() if isinstance(f.figure, ScoreMap)), None)

    def _toggle(self) -> None:
        self._document.adjust(TuningSettings, stopped=not self._document.scene.view.get(TuningSettings).stopped)

    def _use_best(self) -> None:
        if (found := self._map()) and found.best:
            go_to(self._document, found, found.best)
