"""The lessons' small Markdown, read into blocks that the window and the handout each lay out their own way."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_SPECIAL = re.compile(
    r"!\[(?P<caption>[^\[\]\n]*)\]\((?P<picture>[\w-]+)\)|"
    r"\$\$(?P<display>[^$]+)\$\$|\$(?P<formula>[^$\s][^$]*(?<!\s))\$|\{(?P<number>[^\W\d_][^{}\n]*)\}"
)
_LINK = re.compile(r"\[((?:[^\[\]$]|\$[^$]+\$)+)\]\(((?:show|term) [^()\n]+)\)")
SIGN_TINTS = {"✓": "good", "✗": "alarm", "○": "muted", "●": "accent"}  # the theme's colour for each
_STOPS = frozenset(".,;:?!")
_APART: dict[str, Literal["display", "picture", "paragraph"]] = {"display": "display", "picture": "picture"}
_BRANCH_WORDS = ("if", "else", "end")  # no live number has these names


@dataclass(frozen=True)
class TextRun:
    kind: Literal["text", "code", "formula", "display", "number", "branch", "picture"]
    content: str  # for a number, its measure; for a branch, a marker that branches.py reads; for a picture, its caption
    bold: bool = False
    italic: bool = False
    link: str = ""  # "show point 5" or "term Margin"; for a picture, its name

    @property
    def source(self) -> str:
        """How a picture that the step does not hold is shown."""
        return f"![{self.content}]({self.link})"


@dataclass(frozen=True)
class TextBlock:
    """A fold hides the blocks after it, up to the next fold or heading. An entry is a term, a tab and its meaning."""

    kind: Literal["paragraph", "item", "display", "heading", "fold", "entry", "picture", "note", "aside"]
    runs: tuple[TextRun, ...]
    marker: str = ""  # before an item: "•" or "2."; nothing for an item's later paragraphs


@lru_cache(maxsize=200)
def parse(text: str) -> tuple[TextBlock, ...]:
    blocks: list[TextBlock] = []
    tokens, marker = _markdown().parse(text), ""
    counts: list[int | None] = []  # the next number of each open list
    for i, token in enumerate(tokens):
        if token.type.endswith("list_open"):
            counts.append(int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
        elif token.type.endswith("list_close"):
            counts.pop()
        elif token.type == "list_item_open":
            count = counts[-1]
            marker, counts[-1] = ("•", None) if count is None else (f"{count}.", count + 1)
        elif token.type == "inline":
            opening, runs = tokens[i - 1], tuple(_runs(token))
            if opening.type == "heading_open":
                blocks.append(TextBlock("heading" if opening.tag == "h1" else "fold", runs))
            elif opening.level:
                blocks.append(TextBlock("item", runs, marker))
                marker = ""
            else:
                blocks += _paragraph(runs)
    return tuple(blocks)


def contents(texts: tuple[str, ...], *kinds: str) -> list[TextRun]:
    """The runs of these kinds in these texts."""
    return [run for text in texts for block in parse(text) for run in block.runs if run.kind in kinds]


def plain(blocks: Sequence[TextBlock], numbers: Mapping[str, str] = {}) -> str:
    """The text on one line, with each formula as its LaTeX."""
    words = ((numbers.get(r.content, "…") if r.kind == "number" else r.content for r in b.runs) for b in blocks)
    return " ".join(map("".join, words))


def literal(text: str) -> str:
    """Markdown that reads as this text, whatever it holds."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))


def formula_source(run: TextRun) -> str:
    """A formula as an author writes it. The stop that parsing moved into it comes out again."""
    sign = "$$" if run.kind == "display" else "$"
    stop = re.search(r" \\text\{([.,;:?!])\}$", run.content)
    return f"{sign}{run.content[: stop.start()]}{sign}{stop[1]}" if stop else f"{sign}{run.content}{sign}"


def _paragraph(runs: tuple[TextRun, ...]) -> list[TextBlock]:
    """A displayed formula or a picture interrupts its paragraph."""
    groups: list[list[TextRun]] = [[]]
    for run in runs:
        if run.kind in _APART:
            groups += [[run], []]
        elif groups[-1] or run.content.strip():
            groups[-1].append(run if groups[-1] else replace(run, content=run.content.lstrip()))
    return [TextBlock(_APART.get(group[0].kind, "paragraph"), tuple(group)) for group in groups if group]


def _runs(inline: "Token") -> Iterator[TextRun]:
    bold = italic = 0
    link = ""
    for token in inline.children or ():
        if token.tag == "strong":
            bold += token.nesting
        elif token.tag == "em":
            italic += token.nesting
        elif token.tag == "a":
            link = token.info
        elif token.type == "picture":
            yield TextRun("picture", token.content or token.info, link=token.info)
        elif token.type.endswith("break"):
            yield TextRun("text", " ")
        elif token.content:
            kind = "code" if token.type == "code_inline" else token.type
            yield TextRun(kind, token.content, bool(bold), bool(italic), link)  # type: ignore[arg-type]


def _special(state: "StateInline", silent: bool) -> bool:
    found = _SPECIAL.match(state.src, state.pos, state.posMax)
    if found and found.lastgroup == "picture":
        state.pos = found.end()
        if not silent:
            token = state.push("picture", "", 0)
            token.content, token.info = found["caption"], found["picture"]
    elif found and found.lastgroup:
        content, state.pos = " ".join(found[found.lastgroup].split()), found.end()
        after = state.src[state.pos : state.posMax][:1]
        if found.lastgroup != "number" and after in _STOPS:  # else a line could begin with it
            content, state.pos = rf"{content} \text{{{after}}}", state.pos + 1
        if not silent:
            branch = found.lastgroup == "number" and content.split()[0] in _BRANCH_WORDS
            state.push("branch" if branch else found.lastgroup, "", 0).content = content
    return found is not None


def _link(state: "StateInline", silent: bool) -> bool:
    found, end = _LINK.match(state.src, state.pos, state.posMax), state.posMax
    if found and not silent:
        state.push("link_open", "a", 1).info = " ".join(found[2].split())
        state.pos, state.posMax = found.span(1)
        state.md.inline.tokenize(state)
        state.push("link_close", "a", -1)
    if found:
        state.pos, state.posMax = found.end(), end
    return found is not None


@cache
def _markdown() -> "MarkdownIt":
    """Only what is named here is switched on, so there is no HTML, and no link or picture can point outside."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("zero").enable(["emphasis", "backticks", "escape", "newline", "list", "heading"])
    markdown.inline.ruler.before("escape", "special", _special)
    markdown.inline.ruler.before("escape", "inner_link", _link)
    return markdown
