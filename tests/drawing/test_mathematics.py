import unicodedata

import pytest

from kernel_explorer.drawing.mathematics import runs, typeset_html
from kernel_explorer.drawing.plot import log_ticks, ticks


@pytest.mark.parametrize(
    ("text", "mathematics"),
    [
        ("A larger γ makes k(x, z) a narrower bump", ["γ", "k", "x", "z"]),
        ("cᵀKc, and Σαy = 0", ["c", "Kc", "Σαy"]),
        ("It's 1e−12, e.g. in 3-D", []),
        ("καλημέρα και αντίο", []),
        ("C", []),
    ],
)
def test_only_variables_are_set_in_italics_and_no_letter_is_lost(text, mathematics):
    pieces = [(unicodedata.normalize("NFKC", piece), is_mathematics) for piece, is_mathematics in runs(text)]
    assert [piece for piece, is_mathematics in pieces if is_mathematics] == mathematics
    assert "".join(piece for piece, _ in pieces) == unicodedata.normalize("NFKC", text)


def test_escaped_text_and_indices_stay_as_they_are():
    assert typeset_html("&lt;em&gt; &amp; 2<sup><i>n</i></sup>", "F", 10) == "&lt;em&gt; &amp; 2<sup><i>n</i></sup>"


def test_the_ticks_of_an_axis_have_one_format():
    assert [label for _, label in log_ticks(-3, 4, 400)][::3] == ["10⁻³", "10⁰", "10³"]
    assert [label for _, label in ticks(0, 1.6e5, 300)] == ["0", "5×10⁴", "1×10⁵", "1.5×10⁵"]
