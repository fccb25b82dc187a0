"""The column that a lesson takes: the text, the question, the task, the step's controls, and the way on."""

from functools import partial

from kernel_explorer.lessons.answers import MAX_TYPED, MAX_WRITTEN
from kernel_explorer.lessons.meters import Meter
from kernel_explorer.lessons.numbers import unit_of
from kernel_explorer.session.controls.declarations import Stretch, in_row
from kernel_explorer.session.session import Session
from kernel_explorer.session.teaching.page import CardWords
from kernel_explorer.web.display import Display
from kernel_explorer.web.elements import NOTHING, Element, block, button, classes_of, element, span, truth
from kernel_explorer.web.parts.controls import ControlElements
from kernel_explorer.web.parts.prose import Prose

_LINE_LENGTH = 45  # characters, roughly


class LessonColumn:
    def __init__(self, session: Session, display: Display) -> None:
        document, self._display, self._stage = session.document, display, session.stage
        player, page = self._player, self._page = session.lessons.player, session.lessons.page
        self._controls, self._shelf = ControlElements(document, display), ControlElements(document, display)
        self._shelf.fill("lesson-shelf", self._shelf_element, page.controls.changed, page.turned, self._stage.arranged)
        signals = page.turned, page.hint_given, player.reader.changed, page.answer.answer_changed, self._stage.arranged
        self.region = self._controls.fill("lesson", self._element, *signals)
        self._prose = Prose(document, self.region.outdate, page.follow)
        self._step_id = ""
        player.step_shown.connect(self._show_step)
        page.hint_given.connect(partial(display.ask, "reveal", "task-feedback"))

    def _show_step(self) -> None:
        """A question that has just been answered, or asked again, comes into sight."""
        if self._step_id == self._page.step.id and self._page.step.question:
            self._display.ask("reveal", "question")
        self._step_id, self._prose.defined = self._page.step.id, ""

    def _shelf_element(self) -> Element:
        if not (self._page.shown and self._page.parts().controls):
            return NOTHING
        return block("shelf", self._shelf.element(self._page.controls.controls()))

    def _element(self) -> Element:
        page, make = self._page, self._controls.element
        if not page.shown:
            return NOTHING
        self._prose.numbers, self._prose.pictures = self._player.reader.reading.numbers, page.step.pictures
        if page.showing == "step":
            body = self._step()
        else:
            body = self._contents() if page.showing == "contents" else [self._prose.element("results", page.results)]
        done = f"width:{(self._player.index + 1) / len(page.lesson.steps):.1%}"
        return element(
            "section",
            "lesson",
            make(page.heading()),
            block("progress", block(style=done)),
            element("h2", "", page.title, id="lesson-title"),
            block("flow", *body, data_key=f"{page.step.id} {page.showing}"),
            self._shelf.region.slot,
            block("stretch"),
            make(page.next_course_button()),
            make(page.buttons()),
            aria_label="Lesson",
        )

    def _step(self) -> list[Element]:
        page, parts = self._page, self._page.parts()
        return [
            self._prose.element("lesson-text", page.text())
            if parts.words
            else self._controls.element(page.text_link()),
            self._card("question", page.question_card(), self._answer_box()) if parts.question else NOTHING,
            self._card("task", page.task_card()) if parts.task else NOTHING,
        ]

    def _contents(self) -> list[Element]:
        parts = []
        for index, (step, entry) in enumerate(zip(self._page.lesson.steps, self._page.contents, strict=True)):
            if step.chapter:
                parts.append(element("h3", "", step.chapter))
            is_current, go = index == self._player.index, partial(self._player.go, index)
            parts.append(
                button(
                    f"step-{index + 1}", "entry", go, entry, aria_current=truth(is_current), data_autofocus=is_current
                )
            )
        return [block("contents", *parts, data_arrows=True)]

    def _card(self, name: str, words: CardWords, answer_box: Element = NOTHING) -> Element:
        return block(
            classes_of("card", f"edge-{words.edge}" if words.edge else None),
            self._prose.element(f"{name}-words", words.blocks),
            answer_box,
            block("meters", *map(_meter, words.meters), hidden=not words.meters),
            self._prose.element(f"{name}-feedback", words.feedback),
            self._controls.element(in_row(Stretch(), *words.buttons)),
            id=name,
        )

    def _answer_box(self) -> Element:
        form, question = self._page.answer, self._page.answer.question
        if question is None or not self._stage.asking:
            return NOTHING
        options = [
            button(
                f"answer-option-{index + 1}",
                "option prose",
                partial(form.choose, index),
                span("marker", option.marker),
                span("", *self._prose.runs(option)),
                aria_pressed=truth(index == form.chosen),
                disabled=index == form.missed_option,
            )
            for index, option in enumerate(form.options())
        ]
        if form.is_written:
            return block(
                "answer", self._writing_box(), block("row", block("stretch"), self._controls.element(form.buttons()))
            )
        unit = unit_of(question)
        field = element(
            "input",
            "grows",
            id="answer-field",
            value=form.typed,
            maxlength=MAX_TYPED,
            placeholder=form.placeholder,
            aria_label=f"Your answer, in {unit}" if unit else "Your answer",
            data_takes_typing=True,
            on={"input": form.type, "enter": lambda _: form.commit()},
        )
        typing = [field, span("", unit)] if form.placeholder else [block("stretch")]
        ends = block("row", *typing, self._controls.element(form.buttons()))
        return block("answer", block("options", *options, hidden=not options), ends)

    def _writing_box(self) -> Element:
        """The rows are for a browser that cannot fit a box to its text."""
        form = self._page.answer
        lines = sum(1 + len(line) // _LINE_LENGTH for line in form.typed.split("\n"))
        return element(
            "textarea",
            "",
            id="answer-writing",
            value=form.typed,
            rows=min(14, max(4, lines)),
            maxlength=MAX_WRITTEN,
            placeholder=form.placeholder,
            aria_label="Your answer",
            data_takes_typing=True,
            on={"input": form.type},
        )


def _meter(meter: Meter) -> Element:
    low, high = meter.zone
    dot = None if meter.place is None else block("dot", style=f"left:{meter.place:.1%}")
    return block(
        classes_of("meter", "holds" if meter.holds else None),
        span("name", meter.name),
        span("now", f"✓ {meter.now}" if meter.holds else meter.now),
        block("track", block("zone", style=f"left:{low:.1%};width:{high - low:.1%}"), dot),
        span("target", f"target: {meter.target}"),
    )
