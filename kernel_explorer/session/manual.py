"""The manual as it is shown inside the app: its pages as HTML, their sections, and a search through them."""

import posixpath
import re
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kernel_explorer.locations import manual_folder

GUIDE = "guide.md"


@dataclass(frozen=True)
class ManualSection:
    address: str  # the page's path in the manual's folder, then # and the heading's anchor
    title: str
    text: str  # what a search looks through, which includes the page's title


@dataclass(frozen=True)
class ManualPage:
    """In its HTML, links and pictures are addressed from the manual's folder."""

    html: str
    sections: tuple[ManualSection, ...]  # the first is headed by the page's title


def listed_pages() -> list[str]:
    """Those for users. The contributors' pages are reached only by links."""
    folder = manual_folder()
    reference = [path.relative_to(folder).as_posix() for path in folder.glob("reference/[!.]*.md")]
    return [GUIDE, *sorted(reference, key=lambda name: manual_page(name).sections[0].title), "installing.md"]


def search_manual(query: str) -> list[ManualSection]:
    """The sections that have all of these words, starting with those whose headings have the most."""
    words = query.casefold().split()
    sections = [section for name in listed_pages() for section in manual_page(name).sections]
    found = [each for each in sections if all(word in each.text.casefold() for word in words)]
    return sorted(found, key=lambda each: -sum(word in each.title.casefold() for word in words))


@cache
def manual_page(name: str) -> ManualPage:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse((manual_folder() / name).read_text(encoding="utf-8"))
    headed: list[tuple[str, str, list[str]]] = []
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[index + 1].children or ())
            anchor = re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")  # as GitHub makes it
            token.attrSet("id", anchor)
            headed.append((f"{name}#{anchor}", title, []))
        if token.children:
            token.children = _addressed(name, token.children)
        if headed:
            headed[-1][2].append(token.content)
    sections = tuple(ManualSection(place, title, " ".join([headed[0][1], *texts])) for place, title, texts in headed)
    return ManualPage(markdown.renderer.render(tokens, markdown.options, {}), sections)


def _addressed(page: str, tokens: list[Token]) -> list[Token]:
    """A link to a file that is no page of the manual becomes plain text."""
    kept, dropping = [], False
    for token in tokens:
        if token.type == "image":
            token.attrSet("src", _from_folder(page, str(token.attrs["src"])))
        elif token.type == "link_open" and not urlsplit(target := str(token.attrs["href"])).scheme:
            path, _, anchor = unquote(target).partition("#")
            path = _from_folder(page, path) if path else page
            token.attrSet("href", f"{path}#{anchor}")
            dropping = path.startswith("..") or not path.endswith(".md")
        if not (dropping and token.type in ("link_open", "link_close")):
            kept.append(token)
        dropping = dropping and token.type != "link_close"
    return kept


def _from_folder(page: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path))
