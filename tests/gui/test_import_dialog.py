import pytest
from PySide6.QtWidgets import QToolButton

from kernel_explorer.files.tables import parse_table
from kernel_explorer.gui.import_dialog import ImportDialog
from kernel_explorer.gui.theme import THEMES


@pytest.fixture
def dialog_for(qtbot):
    def dialog_for(text):
        qtbot.addWidget(dialog := ImportDialog(None, parse_table(text), THEMES["light"]))
        return dialog

    return dialog_for


def pick(menu, text):
    menu.setCurrentIndex(index := menu.findText(text))
    menu.activated.emit(index)


def test_all_ticks_the_column_that_was_the_target_before(dialog_for):
    dialog = dialog_for("a,b,c,d\n1,2,3,0.5\n2,2,5,1.5\n1,4,7,2.5\n")
    pick(dialog.target, "a")
    next(link for link in dialog.findChildren(QToolButton) if link.text() == "All").click()
    dialog.ok.click()
    assert (dialog.data.features, dialog.data.classes) == (("b", "c", "d"), ("1", "2"))


def test_a_matrix_s_target_is_read_as_the_menu_says(dialog_for):
    dialog = dialog_for("2.5,0,0,0,1\n0,2.5,0,0,2\n0,0,2.5,0,3\n0,0,0,2.5,1\n")
    dialog.matrix.click()
    pick(dialog.reading, "Values to regress on")
    assert (dialog.data.kind, dialog.data.classes, dialog.data.targets.tolist()) == ("matrix", (), [1, 2, 3, 1])
