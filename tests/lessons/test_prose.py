import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.measures import MEASURES
from kernel_explorer.lessons.prose import TextRun, contents, parse
from kernel_explorer.lessons.typeset import typeset
from kernel_explorer.locations import resource


def test_blocks_and_runs():
    blocks = parse("A **b *c*** $x_{i} * y_{j} * z$ {alpha  5}\n$$e$$ on\n\n- one\n- `two`\n\n## Why\n\nso\n\n# Next")
    kinds = ["paragraph", "display", "paragraph", "item", "item", "fold", "paragraph", "heading"]
    assert [block.kind for block in blocks] == kinds
    assert [run for run in blocks[0].runs if run.content != " "] == [
        TextRun("text", "A "),
        TextRun("text", "b ", bold=True),
        TextRun("text", "c", bold=True, italic=True),
        TextRun("formula", "x_{i} * y_{j} * z"),
        TextRun("number", "alpha 5"),
    ]
    assert (blocks[2].runs, blocks[4].runs) == ((TextRun("text", "on"),), (TextRun("code", "two"),))


@pytest.mark.parametrize(
    "text",
    [
        '<img src="secret.png"> <b>bold</b> &amp;',
        "[a link](page.html) ![a picture](secret.png) <file:///secret>",
        "from $5 to $6, or {1, 2}",
    ],
)
def test_markup_that_could_load_something_stays_text(text):
    assert parse(text)[0].runs == (TextRun("text", text),)


def test_every_measure_can_be_written_as_a_live_number():
    assert [run.content for run in contents(tuple(f"{{{name}}}" for name in MEASURES), "number")] == list(MEASURES)


def test_a_backslash_makes_a_plain_dollar_or_brace():
    assert "".join(run.content for run in contents((r"\$x\$ \{margin}",), "text")) == "$x$ {margin}"


def test_a_stop_stays_with_its_formula():
    assert parse("So $x$, then")[0].runs[1:] == (TextRun("formula", r"x \text{,}"), TextRun("text", " then"))


def test_a_formula_knows_its_baseline_and_takes_a_colour():
    assert typeset("x").depth < 2 < typeset("x_j").depth
    assert typeset(r"\sum_i x", display=True).height > typeset(r"\sum_i x").height
    assert typeset("y = -1").width < typeset("y = {}-1").width
    drawing = typeset(r"\frac{a}{b}").svg("#123456")
    assert b"#123456" in drawing and b"<symbol" not in drawing and b"<text" not in drawing


@pytest.mark.parametrize(
    "tex",
    [
        r"\def\a{\a\a}\a",
        r"\newcommand{\a}{\a\a}\a",
        r"\href{page.html}{x}",
        r"\includegraphics{secret.png}",
        r"x\hspace{99999em}y",
        r"x\hspace{1e9em}y",
        r"x\hspace{900em}y",
        "x^{" * 20 + "x" + "}" * 20,
        "x+" * 300,
        r"\text{<a>&}",
    ],
)
def test_formulas_are_bounded_and_closed(tex):
    with pytest.raises(InputError, match="the formula"):
        typeset(tex)


def test_every_formula_of_the_glossary_can_be_set():
    formulas = contents((resource("help", "glossary.md").read_text(encoding="utf-8"),), "formula", "number")
    assert len(formulas) > 40
    assert all(run.kind == "formula" and typeset(run.content).width > 0 for run in formulas)
