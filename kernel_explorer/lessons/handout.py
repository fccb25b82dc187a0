"""A lesson as an HTML page that needs no other file, and its answers as another."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from io import BytesIO
from string import Template

from PIL import Image

from kernel_explorer.formatting import writable
from kernel_explorer.lessons.answers import AnswerKey
from kernel_explorer.lessons.lesson import Step, worth_words
from kernel_explorer.lessons.numbers import unit_of
from kernel_explorer.lessons.pictures import decoded
from kernel_explorer.lessons.prose import TextRun
from kernel_explorer.lessons.reading import StepReading
from kernel_explorer.lessons.typeset import SIZE, typeset
from kernel_explorer.locations import resource

_INK = "#1d2533"
_EM = 1.1 / SIZE  # the formulas' face is small for its size


_HOW = {
    "number": "Your number: ______________",
    "text": "Your answer: ______________________________________",
    "support": "Circle them in the figure.",
    "sketch": "Draw it in the figure.",
}


@dataclass(frozen=True)
class HandoutStep:
    count: int  # from 1
    step: Step
    reading: StepReading
    png: bytes


Parts = Sequence[tuple[str, Sequence[HandoutStep]]]  # each lesson's title, with its steps


def handout(parts: Parts) -> str:
    body = []
    for c, (title, pages) in enumerate(parts):
        links = "".join(f'<li><a href="#s{c}-{i}">{escape(page.step.title)}</a></li>' for i, page in enumerate(pages))
        body.append(f"<h1>{escape(title)}</h1>\n<ol>{links}</ol>")
        body += [_section(page, f"s{c}-{i}") for i, page in enumerate(pages)]
    return html_page(" · ".join(title for title, _ in parts), body)


def answer_sheet(parts: Parts) -> str:
    """The page of answers, from the steps that have a question."""
    body = []
    for title, pages in parts:
        body += [f"<h1>Answers: {escape(title)}</h1>", *map(_answer, pages)]
    return html_page("Answers: " + " · ".join(title for title, _ in parts), body)


def html_page(title: str, body: list[str]) -> str:
    template = Template(resource("lessons", "handout.html").read_text(encoding="utf-8"))
    return writable(template.substitute(title=escape(title), body="\n".join(body)))


def _section(page: HandoutStep, anchor: str) -> str:
    step = page.step
    chapter = f'<p class="chapter">{escape(step.chapter)}</p>' if step.chapter else ""
    cards = (
        card(_with_marks("Goal", step.goal.marks) if step.goal else "Try it", _html(step.task, page))
        if step.task
        else ""
    )
    if question := step.question:
        options = "".join(f"<li>{_html(each.text, page)}</li>" for each in question.options)
        how = (
            f'<ol class="options">{options}</ol>'
            if options
            else f"<p>{_HOW[question.kind]} {escape(unit_of(question))}</p>"
        )
        cards = card(_with_marks("Question", question.marks), _html(question.prompt, page) + how) + cards
    return f'<section id="{anchor}">{chapter}{_heading(page)}{_html(step.text, page)}{cards}</section>'


def _answer(page: HandoutStep) -> str:
    question = page.step.question
    assert question
    right = _html(AnswerKey(page.step).words() or "There is no one right answer.", page)
    notes = [f"{each.text}: {each.feedback}" for each in question.options if each.feedback]
    told = "".join(_html(text, page) for text in (question.explanation, *notes))
    return f"<section>{_heading(page)}{_html(question.prompt, page)}{card('Answer', right)}{told}</section>"


def _heading(page: HandoutStep) -> str:
    if not page.step.has_scene:
        return f"<h2>{page.count}. {escape(page.step.title)}</h2>\n"
    title, figure = escape(page.step.title), _webp(Image.open(BytesIO(page.png)))
    return f'<h2>{page.count}. {title}</h2>\n<img class="figure" alt="{title}" src="{figure}">\n'


def _with_marks(word: str, marks: float | None) -> str:
    return word if marks is None else f"{word} ({worth_words(marks)})"


def card(word: str, inner: str, style: str = "task") -> str:
    return f'<div class="{style}"><b>{word}</b>{inner}</div>'


def _html(text: str, page: HandoutStep) -> str:
    return prose_html(text, page.step, page.reading)


def prose_html(text: str, step: Step, reading: StepReading) -> str:
    """Folds start open, so that they print."""
    pieces, folded = [], False
    for block in reading.blocks(text):
        inner = "".join(_run(run, step, reading) for run in block.runs)
        if block.kind in ("fold", "heading"):
            if folded:
                pieces.append("</details>")
            folded = block.kind == "fold"
            pieces.append(f"<details open><summary>{inner}</summary>" if folded else f"<h3>{inner}</h3>")
        else:
            marker = f'<span class="marker">{block.marker}</span>' if block.marker else ""
            pieces.append(f'<p class="{block.kind}">{marker}{inner}</p>\n')
    if folded:
        pieces.append("</details>")
    return "".join(pieces)


def _run(run: TextRun, step: Step, reading: StepReading) -> str:
    if run.kind == "picture":
        content = step.pictures.get(run.link)
        return f'<img alt="{escape(run.content)}" src="{_picture(content)}">' if content else escape(run.source)
    if run.kind in ("formula", "display"):
        formula = typeset(run.content, run.kind == "display")
        style = f"width:{formula.width * _EM:.3f}em;vertical-align:{-formula.depth * _EM:.3f}em"
        return f'<img alt="{escape(run.content)}" style="{style}" src="{embedded("svg+xml", formula.svg(_INK))}">'
    text = escape(reading.numbers[run.content] if run.kind == "number" else run.content)
    for tag, wanted in (("code", run.kind == "code"), ("b", run.bold), ("i", run.italic)):
        text = f"<{tag}>{text}</{tag}>" if wanted else text
    return text


@lru_cache(64)
def _picture(content: bytes) -> str:
    """Every student's feedback page has the same ones."""
    return _webp(decoded(content))


def _webp(picture: Image.Image) -> str:
    """Soft shades make large PNGs, and a handout should fit in an e-mail."""
    file = BytesIO()
    picture.save(file, "WEBP", quality=90)
    return embedded("webp", file.getvalue())


def embedded(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
