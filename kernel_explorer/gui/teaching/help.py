"""The Help pages."""

from importlib.metadata import version

from PySide6.QtWidgets import QDialog, QLineEdit

from kernel_explorer.gui.controls.segments import Segments
from kernel_explorer.gui.controls.widgets import column, described, row, set_shown
from kernel_explorer.gui.keys import shortcuts
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.menus import Menus
from kernel_explorer.gui.teaching.prose_view import TEXT_SIZE, ProseView
from kernel_explorer.session.find.finder import Finder
from kernel_explorer.session.help import PAGES, HelpPages


class Help(QDialog):
    def __init__(self, window: WindowLayout, menus: Menus, finder: Finder) -> None:
        super().__init__(window)
        self._document, self._finder, self._page = window.document, finder, ""
        self._pages = HelpPages(menus.listed, finder, version("kernel-explorer"), shortcuts)
        self.text = ProseView(window.document, "Help")
        self.text.followed.connect(self._show_term)
        self._tabs = Segments(PAGES, "Choose a page.", self.show_page)
        self.search = described(QLineEdit(placeholderText="Search"), "Search", "Show only the lines with this text.")
        self.search.textChanged.connect(self._fill)
        self.setLayout(column(row(self._tabs, None, self.search), self.text, spacing=12, margins=(18, 10, 10, 12)))
        self.setWindowTitle("Help")
        self.resize(min(760, window.width()), min(620, window.height() - 60))

    def show_page(self, page: str, wanted: str = "") -> None:
        self._page = page
        self._tabs.display(page)
        self.search.setText(wanted)
        set_shown(self.search, page != "about")
        self.text.set_text_size(self._document.theme.px(TEXT_SIZE))
        self._fill()
        self.show()
        self.raise_()
        self.activateWindow()
        self.search.setFocus()

    def _fill(self) -> None:
        self.text.display(self._pages.blocks(self._page, self.search.text()))

    def _show_term(self, link: str) -> None:
        if entry := self._pages.linked_entry(link):
            self.hide()
            self._finder.open(entry)
