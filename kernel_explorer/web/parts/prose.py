"""The lessons' text as elements: typeset formulas, folds, links, pictures and live numbers."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.links import SHOW, TERM, definition
from kernel_explorer.lessons.pictures import media_type
from kernel_explorer.lessons.prose import SIGN_TINTS, TextBlock, TextRun, formula_source
from kernel_explorer.lessons.spoken import formula_in_words
from kernel_explorer.lessons.typeset import ON_SCREEN, SIZE, typeset
from kernel_explorer.session.document import Document
from kernel_explorer.web.elements import Element, block, classes_of, element, span


class Prose:
    """For the texts of one region. `follow` is given a link that is neither to the canvas nor to the glossary."""

    def __init__(self, document: Document, outdate: Callable[[], None], follow: Callable[[str], object]) -> None:
        self._document, self._outdate, self._follow = document, outdate, follow
        self.numbers: Mapping[str, str] = {}
        self.pictures: Mapping[str, bytes] = {}
        self.defined = ""  # the place and the link of the term whose glossary entry is open

    def element(self, name: str, blocks: Sequence[TextBlock]) -> Element:
        parts: list[Element | str] = []
        into = parts
        for index, text in enumerate(blocks):
            place = f"{name}-{index}"
            if text.kind == "fold":
                parts.append(fold := element("details", "", element("summary", "", *self.runs(text, place))))
                into = fold.children
                continue
            if text.kind == "heading":
                into = parts
            into.append(self._block(text, place))
            if self.defined.startswith(f"{place} "):
                with suppress(KeyError):
                    into.append(self._block(definition(self.defined.removeprefix(f"{place} ")), ""))
        return block("prose", *parts, id=name, hidden=not parts, on={"pick": self._clicked, "hover": self._hovered})

    def runs(self, text: TextBlock, place: str = "") -> list[Element]:
        """They are links only where the block has a place."""
        ink = self._document.theme.muted if text.kind == "aside" else self._document.theme.ink
        return [_linked(self._run(run, ink), run, place) for run in text.runs]

    def _block(self, text: TextBlock, place: str) -> Element:
        runs = self.runs(text, place)
        if text.kind == "item":
            marker = span(classes_of("marker", SIGN_TINTS.get(text.marker)), text.marker)
            return element("p", "item", marker, span("", *runs))
        return element("h3" if text.kind == "heading" else "p", text.kind, *runs)

    def _run(self, run: TextRun, ink: str) -> Element:
        if run.kind == "picture":
            content = self.pictures.get(run.link)
            return element("img", src=_picture_address(content), alt=run.content) if content else span("", run.source)
        if run.kind in ON_SCREEN:
            try:
                return _formula(run, ink)
            except InputError:
                return span("alarm", formula_source(run))
        text = self.numbers.get(run.content, "…") if run.kind == "number" else run.content.replace(" = ", "\xa0=\xa0")
        tint = SIGN_TINTS.get(text[:1]) if run.kind == "text" and run.bold else None
        return span(classes_of(run.kind, "bold" if run.bold else None, "italic" if run.italic else None, tint), text)

    def _clicked(self, value: str) -> None:
        link = value.partition(" ")[2]
        if link.startswith(TERM):
            self.defined = "" if self.defined == value else value
            self._outdate()
        elif link.startswith(SHOW):
            self._hovered(value)  # a finger cannot hover
        else:
            self._follow(link)

    def _hovered(self, value: str | None) -> None:
        link = (value or "").partition(" ")[2]
        self._document.set_interaction(spotlight=link.removeprefix(SHOW) if link.startswith(SHOW) else "")


def _linked(made: Element, run: TextRun, place: str) -> Element:
    if not (place and run.link) or run.kind == "picture":
        return made
    value = f"{place} {run.link}"
    if run.link.startswith(SHOW):
        return span("shows" if run.kind == "text" else "", made, data_value=value)
    return span("term" if run.link.startswith(TERM) else "goes", made, data_value=value, role="button", tabindex=0)


@lru_cache(300)
def _formula(run: TextRun, ink: str) -> Element:
    is_display = run.kind == "display"
    formula, em = typeset(run.content, is_display), ON_SCREEN[run.kind] / SIZE
    style = f"width:{formula.width * em:.3f}em;vertical-align:{-formula.depth * em:.3f}em"
    address = _address("image/svg+xml", formula.svg(ink))
    return element("img", src=address, alt=formula_in_words(run.content, is_display), style=style, draggable="false")


@lru_cache(8)
def _picture_address(content: bytes) -> str:
    return _address(media_type(content), content)


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"
