"""Comparing a step's question with an earlier form: is it the same one, and does its answer correct the earlier one?

An author can type a new question over an old one, so ids cannot tell. Where words and answer have both changed, the
earlier form keeps its own answer, and the author is told.
"""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from kernel_explorer.errors import InputError
from kernel_explorer.lessons import numbers
from kernel_explorer.lessons.answers import essence
from kernel_explorer.lessons.homework import likeness
from kernel_explorer.lessons.homework.likeness import same_but_for_spelling, symbols_differ
from kernel_explorer.lessons.homework.outline import fingerprint
from kernel_explorer.lessons.identity import short_id
from kernel_explorer.lessons.lesson import Option, Question, Step


class Revision:
    """An earlier and a later form of a step, each with a question."""

    def __init__(self, earlier: Step, later: Step) -> None:
        assert earlier.question and later.question
        self._earlier, self._later = earlier, later
        self.old, self.new = earlier.question, later.question

    @cached_property
    def is_same_question(self) -> bool:
        """Whether a student's answer to one form stands for the other."""
        old, new = self.old, self.new
        if old.kind != new.kind:
            return False
        if old.on_picture or (self.has_same_prompt and self._has_same_context):
            return True
        return self.keys_agree and (self.has_same_prompt or self._is_reworded)

    @property
    def corrects(self) -> bool:
        """Whether answers to the earlier form are to be marked by the later key."""
        return self.is_same_question and (self.keys_agree or numbers.is_live(self.new) or self._has_same_scene)

    @property
    def passes_on_corrections(self) -> bool:
        """Whether a correction of the later form is one of the earlier too. It may instead follow from new numbers."""
        same_numbers = not symbols_differ(self._earlier.text, self._later.text)
        return same_numbers and self._has_same_scene and self._asks_on_same_scene

    @property
    def may_correct(self) -> bool:
        """Whether the key has changed in a way that only the author can tell from a correction."""
        old, new = self.old, self.new
        if old.kind != new.kind or numbers.unit_of(old) not in ("", numbers.unit_of(new)) or self.keys_agree:
            return False
        return with_key_of(old, new, surely=True) != (with_key_of(old, new) if self.corrects else old)

    @cached_property
    def has_same_prompt(self) -> bool:
        prompts = filter(None, (self.old.prompt, self.old.reworded_as))
        return any(same_but_for_spelling(prompt, self.new.prompt) for prompt in prompts)

    @cached_property
    def keys_agree(self) -> bool:
        """Whether what was right still is."""
        old, new = self.old, self.new
        if old.kind == "choice":
            pairs = _surviving_options(old, new)
            right = [index for index, each in enumerate(old.options) if each.right]
            return all(i in pairs and new.options[pairs[i]].right == old.options[i].right for i in right)
        if old.kind == "text":
            return set(map(essence, old.accept)) <= set(map(essence, new.accept))
        if old.kind == "number" and not (numbers.is_live(old) or numbers.is_live(new)):
            with suppress(InputError):
                return math.isclose(numbers.fixed_key(old), numbers.fixed_key(new))
        return old.answer.split() == new.answer.split()

    @property
    def _is_reworded(self) -> bool:
        """Whether forms whose keys agree are one question. Many have the answer 2, or Yes, so that shows little."""
        old, new = self.old, self.new
        if new.id not in (old.id, short_id(new.kind, new.prompt)):  # it has been made a question of its own
            return False
        if numbers.is_live(new) or old.accept:
            return True
        kept = [each.text for each in old.options if any(each.text == other.text for other in new.options)]
        if len(kept) == len(old.options) > 2:
            return not symbols_differ(old.prompt, new.prompt)
        return likeness.same_subject(old.prompt, new.prompt)

    @property
    def _has_same_context(self) -> bool:
        """Whether the unit, the moves and the step's text, which can hold a question's numbers, are the same."""
        same_unit = numbers.unit_of(self.old) == numbers.unit_of(self.new) or numbers.is_live(self.new)
        return same_unit and self._asks_on_same_scene and same_but_for_spelling(self._earlier.text, self._later.text)

    @property
    def _asks_on_same_scene(self) -> bool:
        return (self.old.while_asking or {}) == (self.new.while_asking or {})

    @cached_property
    def _has_same_scene(self) -> bool:
        return fingerprint(self._earlier).matches(fingerprint(self._later))


def with_key_of(old: Question, new: Question, surely: bool = False) -> Question:
    """`old` in its own words, to be marked as `new` is. `surely` is the author's word that the options correspond."""
    pairs = options_by_words_or_place(old, new) if surely else _surviving_options(old, new)
    options = tuple(
        replace(each, right=i in pairs and new.options[pairs[i]].right) for i, each in enumerate(old.options)
    )
    if not any(each.right for each in options):  # the right option is a new one, which nobody could have chosen
        options = old.options
    unit = old.unit or new.unit
    return replace(old, options=options, answer=new.answer, within=new.within, unit=unit, accept=new.accept)


def with_ids_of(old: Question, new: Question) -> Question:
    """`new` under the ids that students' answers to `old` have. An option that replaces another gets none of them."""
    ids = {j: old.options[i].id for i, j in _surviving_options(old, new).items()}
    taken = {each.id for each in old.options}
    options = tuple(
        replace(each, id=ids.get(j) or (short_id(each.id, each.text) if each.id in taken else each.id))
        for j, each in enumerate(new.options)
    )
    return replace(new, id=old.id, options=options)


def same_option(old: Question, new: Question, text: str) -> str | None:
    """The words that the option of `old` with this text has in `new`."""
    pairs = likeness.paired(old.options, new.options, _option_resemblance)
    return next((new.options[j].text for i, j in pairs.items() if old.options[i].text == text), None)


def _option_resemblance(a: Option, b: Option) -> float:
    """The same words come before the same id, since options can be put in another order by typing over them."""
    if same_but_for_spelling(a.text, b.text):
        return 2 + likeness.likeness(a.text, b.text) + (1 if a.text == b.text else 0)
    return 1 if a.id and a.id == b.id else 0


def options_by_words_or_place(old: Question, new: Question) -> dict[int, int]:
    """In a file without ids, an option that was reworded has only its remaining words and its place to go by."""

    def score(a: Option, b: Option) -> float:
        if known := _option_resemblance(a, b):
            return known
        shared = likeness.shared_words(a.text, b.text)
        return (1 + shared) / 3 if shared >= 0.5 or len(old.options) == len(new.options) else 0

    return likeness.paired(old.options, new.options, score)


def _surviving_options(old: Question, new: Question) -> dict[int, int]:
    """A reworded option is the same one if it is as right as before, or if the tick has plainly moved to it."""
    pairs = options_by_words_or_place(old, new)
    intact = {i for i, j in pairs.items() if same_but_for_spelling(old.options[i].text, new.options[j].text)}
    tick_moved = any(old.options[i].right and not new.options[pairs[i]].right for i in intact)

    def survives(a: Option, b: Option) -> bool:
        if symbols_differ(a.text, b.text):
            return False
        return bool(a.right) == bool(b.right) or (tick_moved and likeness.likeness(a.text, b.text) >= 0.6)

    return {i: j for i, j in pairs.items() if i in intact or survives(old.options[i], new.options[j])}
