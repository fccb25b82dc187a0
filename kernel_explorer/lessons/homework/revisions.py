"""Comparing a question with an earlier form of it: is it the same one, and does its answer correct the earlier one?"""

from contextlib import suppress
from dataclasses import replace

from kernel_explorer.errors import InputError
from kernel_explorer.lessons import numbers
from kernel_explorer.lessons.answers import essence
from kernel_explorer.lessons.homework.likeness import likeness, paired, reworded, same_but_for_spelling, symbols
from kernel_explorer.lessons.identity import short_id
from kernel_explorer.lessons.lesson import Option, Question


def is_same_question(old: Question, new: Question) -> bool:
    """A question with new words and a new answer is a new question. With only one of those, it has been corrected."""
    if old.kind != new.kind:
        return False
    if old.on_picture or same_but_for_spelling(old.prompt, new.prompt):
        return True
    if not (old.earns_mark or new.earns_mark):
        return reworded(old.prompt, new.prompt)
    related = old.id == new.id or numbers.is_live(new) or reworded(old.prompt, new.prompt)
    return related and keys_agree(old, new)


def corrects(old: Question, new: Question, same_scene: bool) -> bool:
    """Whether answers to `old` are to be marked by the key of `new`. A key that changed with its scene is not."""
    return is_same_question(old, new) and (same_scene or numbers.is_live(new) or keys_agree(old, new))


def may_correct(old: Question, new: Question, same_scene: bool) -> bool:
    """Whether the key has changed in a way that only the author can tell from a correction."""
    if old.kind != new.kind or corrects(old, new, same_scene) or keys_agree(old, new):
        return False
    return with_key_of(old, new) != old


def keys_agree(old: Question, new: Question) -> bool:
    """Whether what was right still is, for two questions of one kind."""
    if old.kind == "choice":
        pairs = pair_options(old, new, by_id=False)
        right = [index for index, each in enumerate(old.options) if each.right]
        return all(index in pairs and new.options[pairs[index]].right == old.options[index].right for index in right)
    if old.kind == "text":
        return not old.accept or not set(map(essence, old.accept)).isdisjoint(map(essence, new.accept))
    if old.kind == "number" and not (numbers.is_live(old) or numbers.is_live(new)):
        with suppress(InputError):
            told = numbers.key_words(old, numbers.fixed_key(old))
            return numbers.is_near(new, numbers.fixed_key(new), told)
    return old.answer.split() == new.answer.split()


def with_key_of(old: Question, new: Question) -> Question:
    """`old` in its own words, to be marked as `new` is."""
    pairs = _surviving_options(old, new)
    options = tuple(
        replace(each, right=i in pairs and new.options[pairs[i]].right) for i, each in enumerate(old.options)
    )
    if not any(each.right for each in options):  # the right option is a new one, which nobody could have chosen
        options = old.options
    return replace(old, options=options, answer=new.answer, within=new.within, unit=new.unit, accept=new.accept)


def with_ids_of(old: Question, new: Question) -> Question:
    """`new` under the ids that students' answers to `old` have. An option that replaces another gets none of them."""
    ids = {j: old.options[i].id for i, j in _surviving_options(old, new).items()}
    taken = {each.id for each in old.options}
    options = tuple(
        replace(each, id=ids.get(j) or (short_id(each.id, each.text) if each.id in taken else each.id))
        for j, each in enumerate(new.options)
    )
    return replace(new, id=old.id, options=options)


def pair_options(old: Question, new: Question, by_id: bool = True) -> dict[int, int]:
    """Words come before ids, since options can be put in another order by typing over them."""

    def score(a: Option, b: Option) -> float:
        if a.text == b.text:
            return 4
        if same_but_for_spelling(a.text, b.text):
            return 2 + likeness(a.text, b.text)
        if reworded(a.text, b.text):
            return 1 + likeness(a.text, b.text)
        return 1 if by_id and a.id and a.id == b.id else 0

    return paired(old.options, new.options, score)


def same_option(old: Question, new: Question, text: str) -> str | None:
    """The words that the option of `old` with this text has in `new`."""
    pairs = pair_options(old, new)
    return next((new.options[j].text for i, j in pairs.items() if old.options[i].text == text), None)


def _surviving_options(old: Question, new: Question) -> dict[int, int]:
    """An option that was rewritten is the same one only if it is as right as before, and has the same numbers."""

    def survives(a: Option, b: Option) -> bool:
        rewritten = bool(a.right) == bool(b.right) and not (symbols(a.text) and symbols(b.text) - symbols(a.text))
        return same_but_for_spelling(a.text, b.text) or rewritten

    pairs = pair_options(old, new)
    if len(old.options) == len(new.options):  # a file without ids has only their places to go by
        pairs |= {i: i for i in range(len(old.options)) if i not in pairs and i not in pairs.values()}
    return {i: j for i, j in pairs.items() if survives(old.options[i], new.options[j])}
