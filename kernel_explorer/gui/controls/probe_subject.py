"""What the probe is for data without a plane: a typed sentence, or the selected item."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from kernel_explorer.engine.probing import probe_shown
from kernel_explorer.gui.controls.follower import SelectionFollower
from kernel_explorer.gui.controls.widgets import TextField, set_shown
from kernel_explorer.gui.document import Document
from kernel_explorer.scene.settings.probe import ProbeSettings


class SentenceField(TextField):
    def __init__(self, document: Document) -> None:
        tip = "Type any text and press Enter to see where it lands, and which items pull it there."
        super().__init__("New text", tip, lambda text: document.adjust(ProbeSettings, text=text))
        self._document = document
        self.setObjectName("probe-text")
        self.setPlaceholderText("Type a new text, then press Enter")

    def sizeHint(self) -> QSize:
        return QSize(self._document.theme.px(230), super().sizeHint().height())

    def sync(self) -> None:
        scene = self._document.scene
        self.display(scene.view.get(ProbeSettings).text)
        set_shown(self, scene.data.kind == "text")


def subject_controls(document: Document) -> list[QWidget]:
    def follow(ids: list[int]) -> None:
        view = document.scene.view
        if len(ids) == 1 and document.scene.data.dimension not in (1, 2):
            document.adjust(ProbeSettings, item=ids[0], text="" if probe_shown(view) else view.get(ProbeSettings).text)

    return [SentenceField(document), SelectionFollower(document, follow)]
