import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QToolButton

from kernel_explorer.drawing.theme import THEMES
from kernel_explorer.files.tables import parse_table, read_table
from kernel_explorer.gui.files.importing.column_list import KIND, ROLE, WHY
from kernel_explorer.gui.files.importing.dialog import ImportDialog
from kernel_explorer.gui.files.importing.preview import Preview
from tests.driver import when_shown
from tests.files.tables.made_pictures import HEADER, PASSENGERS, X, Y, csv, put_digits
from tests.files.tables.made_tables import text_of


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


def cell(dialog, row, column):
    return dialog.columns.topLevelItem(row).text(column)


def change(qtbot, dialog, row, column, text):
    """Click a kind or a role, and pick from its menu."""
    columns = dialog.columns
    place = columns.visualRect(columns.model().index(row, column)).center()
    qtbot.mouseClick(columns.viewport(), Qt.MouseButton.LeftButton, pos=place)
    next(action for action in columns.menu.actions() if action.text() == text).trigger()
    columns.menu.close()
    qtbot.wait(1)


def test_it_asks_for_an_unclear_target_and_every_role_can_be_changed(qtbot, dialog_for):
    dialog = dialog_for(text_of("Gender:answer Height:real Floor:rating Weight:real"))
    dialog.show()
    assert not dialog.ok.isEnabled() and cell(dialog, 0, WHY) == cell(dialog, 3, WHY) == "It could be the target."
    change(qtbot, dialog, 3, ROLE, "Target")
    assert (dialog.data.target, dialog.data.features) == ("Weight", ("Height", "Floor"))
    change(qtbot, dialog, 0, ROLE, "Feature")
    change(qtbot, dialog, 1, ROLE, "Not used")
    change(qtbot, dialog, 2, KIND, "Category")
    assert (dialog.data.columns, dialog.data.dimension) == (("Gender", "Floor"), 7)
    pick(dialog.target, "No target")
    assert dialog.data.target == "" and dialog.ok.isEnabled()


def test_it_names_the_column_whose_gaps_cost_rows(dialog_for):
    dialog = dialog_for("a,b,label\n1,,p\n2,3,q\n3,4,p\n4,6,q\n")
    assert cell(dialog, 1, WHY).startswith("Its gaps cost 1 row.") and "1 in “b”" in dialog.message.text()


def test_the_encoding_can_be_changed_or_is_asked_for(launch, tmp_path):
    def check(dialog, title):
        pick(dialog.encoding, title)
        dialog.ok.click()

    when_shown(QInputDialog, lambda asked: (asked.setTextValue("Japanese (Shift JIS)"), asked.accept()))
    app = launch()
    for labels, codec, title in (
        (("кот", "пёс"), "cp1251", "Cyrillic (Windows)"),
        (("、", "。"), "cp932", "Japanese (Shift JIS)"),
    ):
        (tmp_path / "t.csv").write_bytes("x,label\n1,{}\n2,{}\n".format(*labels).encode(codec))
        when_shown(ImportDialog, lambda dialog, title=title: check(dialog, title))
        app.window.files.open(tmp_path / "t.csv")
        assert app.scene.data.classes == labels


def test_choices_outlast_other_changes(qtbot, tmp_path):
    (path := tmp_path / "t.csv").write_text(text_of("Stt:up a:real town:word label:bit"))
    qtbot.addWidget(dialog := ImportDialog(None, read_table(path), THEMES["light"], path))
    dialog.show()
    pick(dialog.target, "town")
    dialog.classes.item(0).setCheckState(Qt.CheckState.Unchecked)
    change(qtbot, dialog, 0, KIND, "Number")
    dialog.exact.click()
    pick(dialog.encoding, "Greek")
    assert (dialog.data.features, dialog.data.classes) == (("Stt", "a"), ("south", "west"))


def test_the_question_gives_its_reason(dialog_for):
    dialog = dialog_for(text_of("digit same pixel whole pixel same"))
    assert not dialog.ok.isEnabled() and "“column 6” would have to be passed over" in dialog.findChild(Preview).text
    pick(dialog.target, "column 1")
    assert len(dialog.data.classes) == 10


def test_it_asks_whether_a_counter_is_a_feature(qtbot, dialog_for):
    dialog = dialog_for(text_of("Spannung:up a:real Strom:rising"))
    dialog.show()
    assert dialog.message.text().startswith("“Spannung” may number the rows")
    change(qtbot, dialog, 0, ROLE, "Feature")
    assert dialog.data.features == ("Spannung", "a") and "Spannung" not in dialog.message.text()


def test_categories_beside_three_numbers_start_ticked(dialog_for):
    dialog = dialog_for(text_of("smoker:answer a:real b:real c:real cost:real"))
    assert dialog.data.columns == ("smoker", "a", "b", "c")


def test_pixels_share_a_row_and_their_shape_can_be_changed_or_turned_off(qtbot, dialog_for):
    dialog = dialog_for(csv(np.c_[Y, X]))
    dialog.show()
    preview = dialog.findChild(Preview)
    assert dialog.data.pixel_shape == (8, 8) and dialog.columns.topLevelItemCount() == 2
    assert preview.pictures is dialog.data and not dialog.grab().isNull()
    for size, shape in (("9x9", None), ("16x4", (4, 16))):
        dialog.shape.setText(size)
        dialog.shape.editingFinished.emit()
        assert (dialog.data and dialog.data.pixel_shape) == shape and ("81 pixels" in preview.text) == (not shape)
    dialog.pixels.click()
    pick(dialog.target, "column 1")
    assert dialog.data.pixel_shape is None and dialog.columns.topLevelItemCount() == 65 and not preview.pictures
    dialog.pixels.click()
    assert dialog.data.pixel_shape == (4, 16) and np.array_equal(dialog.data.items, X)


def test_it_offers_to_fill_gaps_and_the_names_can_be_changed(qtbot, dialog_for):
    dialog = dialog_for(csv(PASSENGERS, HEADER))
    dialog.show()
    assert len(dialog.data) == 18 and dialog.fill.isVisible() and "6 of the 24 rows" in dialog.losses.text()
    dialog.fill.click()
    assert (len(dialog.data), dialog.data.gaps.sum(), cell(dialog, 3, ROLE)) == (24, 6, "Name ▾")
    change(qtbot, dialog, 0, ROLE, "Name")
    assert dialog.data.names[:2].tolist() == ["1", "2"]
    for row in (0, 3, 2):
        change(qtbot, dialog, row, ROLE, "Not used")
    change(qtbot, dialog, 4, ROLE, "Not used")
    assert dialog.data.names is None and not dialog.fill.isVisible()


def test_a_folder_is_read_again_at_another_size(qtbot, tmp_path):
    put_digits(tmp_path, range(20))
    qtbot.addWidget(dialog := ImportDialog(None, read_table(tmp_path), THEMES["light"], tmp_path))
    assert dialog.data.dimension == 64 and not dialog.scale.isChecked()
    dialog.shape.setText("4x5")
    dialog.shape.editingFinished.emit()
    assert dialog.data.pixel_shape == (5, 4) and dialog.data.names[:2].tolist() == ["0/0.png", "0/10.png"]
