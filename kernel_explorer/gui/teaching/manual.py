"""The manual's window: the contents or a search's results, beside a page."""

import re

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QImageReader, QKeySequence, QShortcut, QTextDocument
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QTreeWidget, QTreeWidgetItem

from kernel_explorer.gui.controls.widgets import IconButton, column, described, panel, row
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.locations import manual_folder
from kernel_explorer.session.manual import GUIDE, ManualSection, listed_pages, manual_page, search_manual

_ADDRESS = Qt.ItemDataRole.UserRole
_PICTURE_WIDTH = 640
_STYLE = """
    body {{ font-size: 14px; }}
    p, li {{ line-height: 135%; }}
    p {{ margin: 10px 0; }}
    h1, h2, h3 {{ margin: 26px 0 6px 0; }}
    h1 {{ margin-top: 0; }}
    a[href] {{ color: {theme.accent}; text-decoration: none; }}
    code {{ font-size: 13px; }}
    pre {{ background-color: {theme.panel}; white-space: pre-wrap; margin: 10px 0; }}
    table {{ border-collapse: collapse; margin: 10px 0; }}
    th, td {{ border-bottom: 1px solid {theme.line}; padding: 6px 16px 6px 0; font-size: 13px; }}
    th {{ color: {theme.muted}; }}
"""


class Manual(QDialog):
    def __init__(self, window: WindowLayout) -> None:
        super().__init__(window)
        self._document, self._page = window.document, GUIDE
        self._trail: list[tuple[str, int]] = []  # the pages that Back returns to, and how far each was scrolled
        self.text = _Text(openLinks=False)
        self.text.setAccessibleName("Page")
        self.text.document().setDocumentMargin(28)
        self.search = described(QLineEdit(placeholderText="Search"), "Search", "List the sections with these words.")
        self.contents = QTreeWidget()
        self.contents.setHeaderHidden(True)
        self.contents.setIndentation(14)
        self.contents.setRootIsDecorated(False)
        self.contents.setItemsExpandable(False)
        self.contents.setAccessibleName("Contents")
        self.back = IconButton(window.document, "back", "Back", "Return to where you were.", self._go_back)
        side = panel(column(row(self.back, self.search), self.contents, spacing=8, margins=(8, 10, 8, 0)))
        side.setFixedWidth(270)
        self.setLayout(row(side, self.text, spacing=0))
        self.setObjectName("manual")
        self.setWindowTitle("Manual")
        self.resize(min(1020, window.width()), min(760, window.height() - 60))
        self.text.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(lambda: self.contents.setCurrentIndex(self.contents.model().index(0, 0)))
        self.contents.currentItemChanged.connect(self._choose)
        QShortcut(QKeySequence(QKeySequence.StandardKey.Find), self).activated.connect(self.search.setFocus)
        window.document.restyled.connect(lambda: self._display(self._page, self.text.verticalScrollBar().value()))
        self._list()
        self._display(GUIDE)

    def bring_up(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
        self.search.setFocus()

    def go(self, address: str) -> None:
        """To a page, or to a section of one."""
        page, _, anchor = address.partition("#")
        self._trail.append((self._page, self.text.verticalScrollBar().value()))
        self._display(page)
        if address != manual_page(page).sections[0].address:
            self.text.scrollToAnchor(anchor)

    def _follow(self, link: QUrl) -> None:
        if link.scheme():
            QDesktopServices.openUrl(link)
        else:
            self._unselect()
            self.go(f"{link.path()}#{link.fragment(QUrl.ComponentFormattingOption.FullyDecoded)}")

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item and (address := item.data(0, _ADDRESS)):
            self.go(address)

    def _go_back(self) -> None:
        self._unselect()
        self._display(*self._trail.pop())

    def _unselect(self) -> None:
        """So that a click on the entry that was last chosen leads there again."""
        self.contents.selectionModel().clear()

    def _display(self, page: str, scrolled: int = 0) -> None:
        self._page = page
        html = re.sub(r'<(h\d) id="([^"]*)">(.*?)</\1>', r'<\1><a name="\2">\3</a></\1>', manual_page(page).html)
        html = re.sub(r'<p><img src="([^"]*)"', _sized_picture, html)
        html = html.replace("\n</code>", "</code>")
        html = html.replace("<table>", '<table width="100%">').replace("<th>", '<th align="left">')
        self.text.document().setDefaultStyleSheet(_STYLE.format(theme=self._document.theme))
        self.text.setHtml(f"<body>{html}</body>")
        self.text.document().size()  # lays it all out, so that it can be scrolled
        self.text.verticalScrollBar().setValue(scrolled)
        self.back.setEnabled(bool(self._trail))
        for index in range(self.contents.topLevelItemCount()):
            if item := self.contents.topLevelItem(index):
                item.setExpanded(str(item.data(0, _ADDRESS)).startswith(f"{page}#"))

    def _list(self) -> None:
        """The pages, with the sections of the one on show. During a search, the sections that are found."""
        self.contents.clear()
        if query := self.search.text().strip():
            found = [_entry(section) for section in search_manual(query)]
            self.contents.addTopLevelItems(found or [QTreeWidgetItem(["No section has those words."])])
            return
        for name in listed_pages():
            top, *sections = map(_entry, manual_page(name).sections)
            font = top.font(0)
            font.setBold(True)
            top.setFont(0, font)
            top.addChildren(sections)
            self.contents.addTopLevelItem(top)
            top.setExpanded(name == self._page)


class _Text(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Pictures are scaled here, since Qt would not smooth them."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return None
        image = QImage(str(manual_folder() / QUrl(name).path()))
        width = round(_PICTURE_WIDTH * self.devicePixelRatioF())
        return image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


def _entry(section: ManualSection) -> QTreeWidgetItem:
    item = QTreeWidgetItem([section.title])
    item.setData(0, _ADDRESS, section.address)
    item.setToolTip(0, f"{manual_page(section.address.partition('#')[0]).sections[0].title}: {section.title}")
    return item


def _sized_picture(found: re.Match[str]) -> str:
    """A paragraph's line height would stretch the room that its picture takes."""
    size = QImageReader(str(manual_folder() / found[1])).size()
    size.scale(QSize(_PICTURE_WIDTH, 10 * _PICTURE_WIDTH), Qt.AspectRatioMode.KeepAspectRatio)
    return f'<p style="line-height: 100%"><img width="{size.width()}" height="{size.height()}" src="{found[1]}"'
