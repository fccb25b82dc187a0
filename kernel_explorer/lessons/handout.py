"""A lesson as one HTML page that needs no other file."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from io import BytesIO
from string import Template

from PIL import Image

from kernel_explorer.formatting import writable
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.prose import TextRun
from kernel_explorer.lessons.replay import StepReading
from kernel_explorer.lessons.typeset import SIZE, typeset
from kernel_explorer.locations import resource

_INK = "#1d2533"
_EM = 1.1 / SIZE  # the formulas' face is small for its size


@dataclass(frozen=True)
class HandoutStep:
    step: Step
    reading: StepReading
    png: bytes


def handout(chapters: Sequence[tuple[str, Sequence[HandoutStep]]]) -> str:
    """`chapters` pairs each lesson's title with its steps."""
    body = []
    for c, (title, pages) in enumerate(chapters):
        links = "".join(f'<li><a href="#s{c}-{i}">{escape(page.step.title)}</a></li>' for i, page in enumerate(pages))
        body.append(f"<h1>{escape(title)}</h1>\n<ol>{links}</ol>")
        body += [_section(page, f"s{c}-{i}", i + 1) for i, page in enumerate(pages)]
    template = Template(resource("lessons", "handout.html").read_text(encoding="utf-8"))
    return writable(template.substitute(title=escape(" · ".join(title for title, _ in chapters)), body="\n".join(body)))


def _section(page: HandoutStep, anchor: str, count: int) -> str:
    step = page.step
    task = f'<div class="task"><b>{"Goal" if step.goal else "Try it"}</b>{_html(step.task, page.reading)}</div>'
    return (
        f'<section id="{anchor}"><h2>{count}. {escape(step.title)}</h2>\n'
        f'<img class="figure" alt="{escape(step.title)}" src="{_embedded("webp", _lighter(page.png))}">\n'
        f"{_html(step.text, page.reading)}{task * bool(step.task)}</section>"
    )


def _html(text: str, reading: StepReading) -> str:
    """Folds start open, so that they print."""
    pieces, folded = [], False
    for block in reading.blocks(text):
        inner = "".join(_run(run, reading.numbers) for run in block.runs)
        if block.kind in ("fold", "heading"):
            pieces.append("</details>" * folded)
            folded = block.kind == "fold"
            pieces.append(f"<details open><summary>{inner}</summary>" if folded else f"<h3>{inner}</h3>")
        else:
            pieces.append(f'<p class="{block.kind}">{inner}</p>\n')
    return "".join(pieces) + "</details>" * folded


def _run(run: TextRun, numbers: Mapping[str, str]) -> str:
    if run.kind in ("formula", "display"):
        formula = typeset(run.content, run.kind == "display")
        style = f"width:{formula.width * _EM:.3f}em;vertical-align:{-formula.depth * _EM:.3f}em"
        return f'<img alt="{escape(run.content)}" style="{style}" src="{_embedded("svg+xml", formula.svg(_INK))}">'
    text = escape(numbers[run.content] if run.kind == "number" else run.content)
    for tag, wanted in (("code", run.kind == "code"), ("b", run.bold), ("i", run.italic)):
        text = f"<{tag}>{text}</{tag}>" if wanted else text
    return text


def _lighter(png: bytes) -> bytes:
    """Soft shades make large PNGs, and a handout should fit in an e-mail."""
    file = BytesIO()
    Image.open(BytesIO(png)).save(file, "WEBP", quality=90)
    return file.getvalue()


def _embedded(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
