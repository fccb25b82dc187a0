"""The manual inside the app."""

import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest

from kernel_explorer.locations import manual_folder
from kernel_explorer.session.manual import listed_pages, manual_page


def test_every_link_and_picture_leads_somewhere():
    for name in listed_pages():
        html = manual_page(name).html
        for page, anchor in re.findall(r'href="(?!https:)([^"#]*)#([^"]*)"', html):
            assert not anchor or f'id="{anchor}"' in manual_page(page).html, (name, page, anchor)
            assert (manual_folder() / page).is_file()
        assert all((manual_folder() / path).is_file() for path in re.findall(r'src="([^"]*)"', html))
        assert html.count("<a ") == html.count("</a>")


def test_f1_opens_the_guide_and_links_search_and_back_work(launch):
    app = launch()
    app.key(Qt.Key.Key_F1)
    manual = app.window.teaching.manual

    def line_at_top():
        return manual.text.cursorForPosition(manual.text.viewport().rect().topLeft()).block()

    assert manual.isVisible() and manual.text.toPlainText().startswith("A guide to Kernel Explorer")
    manual.text.anchorClicked.emit(QUrl("reference/mathematics.md#the-models"))
    assert "The models" in (line_at_top().text(), line_at_top().next().text())
    app.push(manual.back)
    assert manual.text.toPlainText().startswith("A guide to Kernel Explorer")
    QTest.keyClicks(manual.search, "status means")
    app.key(Qt.Key.Key_Return, widget=manual.search)
    assert "What the status means" in (line_at_top().text(), line_at_top().next().text())
