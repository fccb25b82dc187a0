import random

import pytest

from kernel_explorer.cli.main import main
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.branches import chosen
from kernel_explorer.lessons.prose import contents, parse
from kernel_explorer.lessons.reading import read, state_after
from kernel_explorer.lessons.replay import faults
from kernel_explorer.lessons.validation import open_lesson
from tests.lessons.sample import altered
from tests.lessons.wording import plain, words

WIDTH = "It is {if margin > 3}*wide*{else if has margin}{margin}{else}gone{end}."
ONE_CLASS = {"delete": [0]}


def step_with(folder, **entries):
    return open_lesson(altered(folder, **entries)).steps[0]


def random_text(rng, truths, depth):
    """Nested branches over several paragraphs, with the words that they should show."""
    text, shown = "", []
    for _ in range(rng.randint(1, 3)):
        if depth == 0 or rng.random() < 0.5:
            shown.append(f"w{rng.randrange(1000)}")
            text += shown[-1] + rng.choice([" ", "\n\n"])
            continue
        tests = [*rng.sample(sorted(truths), rng.randint(1, 3)), *[None] * rng.randint(0, 1)]
        parts = [random_text(rng, truths, depth - 1) for _ in tests]
        for i, (test, (inner, _)) in enumerate(zip(tests, parts, strict=True)):
            keyword = "else if" if i else "if"
            text += (f"{{{keyword} {test}}}" if test else "{else}") + inner
        text += "{end} "
        shown += next((inner for test, (_, inner) in zip(tests, parts, strict=True) if truths.get(test, True)), [])
    return text, shown


@pytest.mark.parametrize("seed", range(40))
def test_the_first_branch_that_holds_is_shown_at_any_depth(seed):
    rng = random.Random(seed)
    truths = {f"C > {i}": rng.random() < 0.5 for i in range(4)}
    text, shown = random_text(rng, truths, 3)
    assert plain(chosen(parse(text), truths)).replace("\n", " ") == " ".join(shown)


def test_the_words_follow_the_scene(tmp_path):
    step = step_with(tmp_path, text=WIDTH)
    said = [words(step, moves).splitlines()[0] for moves in ({}, {"C": 0.25}, ONE_CLASS)]
    assert said == ["It is 2.", "It is wide.", "It is gone."]


def test_no_branch_is_shown_before_the_first_reading():
    assert plain(chosen(parse(WIDTH), {})) == "It is …."


def test_a_hint_with_nothing_to_say_gives_way_to_the_next(tmp_path):
    hints = ("{if C > 50}Lower C.{end}", "Widen it.")
    step = step_with(
        tmp_path, goal={"conditions": [{"measure": "margin", "is": ">", "value": 3, "hint": h} for h in hints]}
    )
    assert [read(step, state_after(step, {"C": C})).hint for C in (100, 10, 0.25)] == [*hints, ""]


@pytest.mark.parametrize("text", [r"\{if margin > 3} \{end}", "`{else}` $a_{end}$  and { if } {1 if}", "##\n\n- a  b "])
def test_what_was_plain_text_in_earlier_lessons_still_is(text):
    assert not contents((text,), "branch") and chosen(parse(text), {}) == parse(text)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("{if margin > 3}a", "has no {end}"),
        ("a{end}", "has no {if"),
        ("{if margin > 3}a{else}b{else}c{end}", "only {end}"),
        ("{if}a{end}", "is not one of"),
        ("{if margin}a{end}", "not a condition"),
        ("{if margn > 3}a{end}", "'margn' is not a live number"),
        ("{if has alpha}a{end}", "takes one number"),
        ("{if margin > 1 + 2}a{end}", "is not a number"),
        ("{if margin > 3}a{else}{margn}{end}", "'margn'"),
        ("".join(f"{{if C > {i}}}a{{end}}" for i in range(41)), "at most 40 conditions"),
    ],
)
def test_a_broken_branch_is_refused_on_opening(tmp_path, text, complaint):
    with pytest.raises(InputError, match="step 1") as refusal:
        step_with(tmp_path, text=text)
    assert complaint in str(refusal.value)


def test_the_check_reads_the_branches_after_each_move(tmp_path):
    checks = [{"measure": "points", "value": 1, "after": ONE_CLASS}]
    assert faults(step_with(tmp_path, text=WIDTH, task="Go.", checks=checks)) == []
    assert faults(step_with(tmp_path, text="{margin}", task="Go.", checks=checks)) == []
    unguarded = step_with(tmp_path, text="{if points < 2}{margin}{end}", task="Go.", checks=checks)
    assert faults(unguarded) == ["{margin} has no value after {'delete': [0]}."]
    assert "tests r_squared" in faults(step_with(tmp_path, text="{if r_squared > 0}a{end}"))[0]


def test_the_handout_has_the_opening_words(tmp_path, qapp):
    assert main(["lessons", str(altered(tmp_path, text=WIDTH)), "--export", str(tmp_path)]) == 0
    page = (tmp_path / "handout.html").read_text(encoding="utf-8")
    assert ">It is 2.</p>" in page
