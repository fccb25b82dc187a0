"""What the words of a text point to: things on the canvas, and entries of the glossary."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.prose import TextBlock, TextRun, parse
from kernel_explorer.locations import resource
from kernel_explorer.views.canvas.spotlight import check_target

SHOW, TERM = "show ", "term "
_SYMBOLS = {  # a formula that is just this, apart from its indices
    "w": "w", r"\|w\|": "w", r"2/\|w\|": "margin", "f": "boundary", "f(x)": "boundary", "b": "boundary",
    "f=0": "boundary", r"f=\pm1": "margin", r"\alpha": "support", r"\beta": "support", r"\xi": "bound", "C": "bound",
    "x_i": "points", "y_i": "points", r"\gamma": "reach", r"\sigma": "reach", r"\varepsilon": "margin",
    r"\epsilon": "margin",
}  # fmt: skip
_NUMBERS = {  # N stands for the live number's argument
    "alpha": "point N", "beta": "point N", "moved": "point N", "listed_as": "point N", "support_vectors": "support",
    "at_bound": "bound", "errors": "mistakes", "accuracy": "mistakes", "test_points": "test", "test_error": "test",
    "test_accuracy": "test", "margin": "margin", "half_margin": "margin", "norm": "w", "weight": "w", "sigma": "reach",
    "gamma": "reach", "points": "points",
}  # fmt: skip
_NAMED_POINT = r"(?P<point>\b[Pp]oint \d{1,9}\b(?![.,]\d))"


def linked(blocks: Sequence[TextBlock], terms: bool = True) -> tuple[TextBlock, ...]:
    """The blocks with links on symbols and named points, and on the first mention of each term of the glossary."""
    seen = set() if terms else set(_entries())
    return tuple(
        replace(block, runs=tuple(piece for run in block.runs for piece in _linked(run, seen)))
        if block.kind in ("paragraph", "item")
        else block
        for block in blocks
    )


def definition(link: str) -> TextBlock:
    return replace(_entries()[link.removeprefix(TERM).casefold()], kind="note")


def check_link(link: str) -> None:
    if link.startswith(SHOW):
        check_target(link.removeprefix(SHOW))
    elif link.removeprefix(TERM).casefold() not in _entries():
        raise InputError(f"the glossary has no entry {link.removeprefix(TERM)[:40]!r}.")


def _linked(run: TextRun, seen: set[str]) -> Iterator[TextRun]:
    if run.link or run.kind != "text":
        yield run if run.link or not (target := _target(run)) else replace(run, link=SHOW + target)
        return
    start = 0
    for found in _mentions().finditer(run.content):
        term = (found["term"] or "").casefold()
        if term not in seen:
            if term:
                seen.add(term)
            if found.start() > start:
                yield replace(run, content=run.content[start : found.start()])
            yield replace(run, content=found[0], link=TERM + term if term else SHOW + found[0].lower())
            start = found.end()
    if start < len(run.content):
        yield replace(run, content=run.content[start:])


def _target(run: TextRun) -> str:
    if run.kind == "number":
        name, _, argument = run.content.partition(" ")
        target = _NUMBERS.get(name, "")
        return target.replace("N", argument) if argument.isdecimal() or "N" not in target else ""
    if run.kind != "formula":
        return ""
    symbol = re.sub(r"\\text\{.\}$|\s", "", run.content)
    if point := re.fullmatch(r"(?:\\alpha|\\beta|\\xi)_\{?(\d{1,9})\}?", symbol):
        return f"point {point[1]}"
    return _SYMBOLS.get(symbol) or _SYMBOLS.get(symbol.removesuffix("_i"), "")


@cache
def _entries() -> dict[str, TextBlock]:
    """The glossary's entries, by the term in lower case without its symbol."""
    blocks = parse(resource("help", "glossary.md").read_text(encoding="utf-8"))
    return {block.runs[0].content.split(",")[0].removesuffix(".").casefold(): block for block in blocks}


@cache
def _mentions() -> re.Pattern[str]:
    terms = sorted((term for term in _entries() if len(term) > 2), key=len, reverse=True)
    return re.compile(rf"{_NAMED_POINT}|(?<![\w-])(?P<term>(?ai:{'|'.join(map(re.escape, terms))}))s?(?![\w-])")
