"""The lessons' small Markdown, read into blocks that the window and the handout each lay out their own way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_SPECIAL = re.compile(
    r"\$\$(?P<display>[^$]+)\$\$|\$(?P<formula>[^$\s][^$]*(?<!\s))\$|\{(?P<number>[^\W\d_][^{}\n]*)\}"
)
_STOPS = frozenset(".,;:?!")
_BRANCH_WORDS = ("if", "else", "end")  # no live number has these names


@dataclass(frozen=True)
class TextRun:
    kind: Literal["text", "code", "formula", "display", "number", "branch"]
    content: str  # for a number, its measure; for a branch, a marker that branches.py reads
    bold: bool = False
    italic: bool = False


@dataclass(frozen=True)
class TextBlock:
    """A fold hides the blocks after it, up to the next fold or heading. An entry is a term, a tab and its meaning."""

    kind: Literal["paragraph", "item", "display", "heading", "fold", "entry"]
    runs: tuple[TextRun, ...]


@lru_cache(maxsize=200)
def parse(text: str) -> tuple[TextBlock, ...]:
    blocks: list[TextBlock] = []
    tokens = _markdown().parse(text)
    for i, token in enumerate(tokens):
        if token.type == "inline":
            opening, runs = tokens[i - 1], tuple(_runs(token))
            if opening.type == "heading_open":
                blocks.append(TextBlock("heading" if opening.tag == "h1" else "fold", runs))
            elif opening.level:
                blocks.append(TextBlock("item", runs))
            else:
                blocks += _paragraph(runs)
    return tuple(blocks)


def contents(texts: tuple[str, ...], *kinds: str) -> list[TextRun]:
    """The runs of these kinds in these texts."""
    return [run for text in texts for block in parse(text) for run in block.runs if run.kind in kinds]


def _paragraph(runs: tuple[TextRun, ...]) -> list[TextBlock]:
    """A displayed formula interrupts its paragraph."""
    groups: list[list[TextRun]] = [[]]
    for run in runs:
        if run.kind == "display":
            groups += [[run], []]
        elif groups[-1] or run.content.strip():
            groups[-1].append(run if groups[-1] else TextRun(run.kind, run.content.lstrip(), run.bold, run.italic))
    return [
        TextBlock("display" if group[0].kind == "display" else "paragraph", tuple(group)) for group in groups if group
    ]


def _runs(inline: "Token") -> Iterator[TextRun]:
    bold = italic = 0
    for token in inline.children or ():
        if token.tag == "strong":
            bold += token.nesting
        elif token.tag == "em":
            italic += token.nesting
        elif token.type.endswith("break"):
            yield TextRun("text", " ")
        elif token.content:
            kind = "code" if token.type == "code_inline" else token.type
            yield TextRun(kind, token.content, bool(bold), bool(italic))  # type: ignore[arg-type]


def _special(state: "StateInline", silent: bool) -> bool:
    found = _SPECIAL.match(state.src, state.pos, state.posMax)
    if found and found.lastgroup:
        content, state.pos = " ".join(found[found.lastgroup].split()), found.end()
        after = state.src[state.pos : state.posMax][:1]
        if found.lastgroup != "number" and after in _STOPS:  # else a line could begin with it
            content, state.pos = rf"{content} \text{{{after}}}", state.pos + 1
        if not silent:
            branch = found.lastgroup == "number" and content.split()[0] in _BRANCH_WORDS
            state.push("branch" if branch else found.lastgroup, "", 0).content = content
    return found is not None


@cache
def _markdown() -> "MarkdownIt":
    """Only what is named here is switched on, so there is no HTML, and there are no links or images."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("zero").enable(["emphasis", "backticks", "escape", "newline", "list", "heading"])
    markdown.inline.ruler.before("escape", "special", _special)
    return markdown
