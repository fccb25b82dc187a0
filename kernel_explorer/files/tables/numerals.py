"""Numbers as people and spreadsheets write them: with either decimal mark, grouped, in brackets, as money or shares."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_MAGNITUDE

MISSING_TEXT = frozenset({"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "#N/A", "<NA>"})
_DASHES = ("-", "--", "–", "—")
_MISSING_NUMBER = frozenset(text.lower() for text in MISSING_TEXT) | {
    *("none", "n.a.", "-nan", ".", *_DASHES),
    *("#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
}

# Cells that differ only in their digits have one shape, and a column has few shapes: each is parsed once.
_SHAPE = str.maketrans("23456789−–—－＋．，％（）\u00a0\u202f\u2009’", "11111111----+.,%()   '")


def _numeral(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"\d++|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})++|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"(?:(?:{whole})(?:[{mark}]\d*+)?|[{mark}]\d++)(?:[eE][-+]?\d++)?")


_WITH = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_OTHER = {".": ",", ",": "."}
_UNGROUP = {
    ".": str.maketrans("．−–—－＋", ".----+", ",， '\u00a0\u202f\u2009’"),
    ",": str.maketrans(",，−–—－＋", "..----+", ".． '\u00a0\u202f\u2009’"),
}
_DIGITS = re.compile(r"(?:(?<![^\W\d])[.,])?\d(?:[\d.,']|(?<=\d) (?=\d))*+(?:[eE][-+]?\d++)?")
_UNIT = re.compile(
    r"""%|"$|[A-Z]{0,3}[$¢-¥֏৳฿៛\u20a0-\u20c0﷼＄￠￡￥￦](?: ?(?:US|CA|AU|NZ|MXN)D?)?"""
    "|USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|NZD|SEK|NOK|DKK|ISK|PLN|CZK|HUF|RON|BGN|RUB|UAH|TRY|BRL|MXN|ARS|CLP|COP"
    "|PEN|ZAR|NGN|KES|GHS|EGP|MAD|AED|SAR|QAR|ILS|PKR|BDT|LKR|NPR|IDR|MYR|SGD|HKD|TWD|KRW|THB|VND|PHP"
    r"|(?i:euros?|dollars?|usd|eur|gbp|kr\.?|zł|kč|lei|ksh|руб\.?|р\.|грн\.?|лв\.?)|(?:Rs|Rp|S?Fr|S/)\.?|RM|TL|Ft|[元円원đ]"
    r"|R(?= |\d+[., ]\d)"  # R1 and R2 are codes
)
_SAME_MONEY = {
    **dict.fromkeys(("usd", "us$", "dollar", "dollars"), "$"),
    **dict.fromkeys(("eur", "euro", "euros"), "€"),
    **dict.fromkeys(("inr", "rs"), "₹"),
    "gbp": "£",
}
_SIGNS = {"#": 1, "+#": 1, "-#": -1, "#-": -1, "(#)": -1}
_LONGEST = 400  # characters in a number
_UNREADABLE = re.compile(
    r"[$€£(<>~]? ?[-+]?[.,]?\d[\d.,]*+ ?[%$€£)-]?|[-+]?\d++[.,]\d++ ?[^\d\s]{1,4}|[-+]?inf(?:inity)?|-?∞", re.IGNORECASE
)
_PROOF = {
    mark: re.compile(
        rf"[{mark}](?:(?<=\d.)(?:\d\d?|\d{{4,}}+)|(?<=(?<![\d.,])0.)\d++|(?<=[{group}]\d{{3}}.)\d++)(?![\d.,])"
    )
    for mark, group in _OTHER.items()
}


@dataclass
class Reading:
    """A column's values, what is wrong with each row that has no value and is not missing, and what was decided."""

    values: Array
    faults: dict[int, str] = field(default_factory=dict)
    decisions: list[str] = field(default_factory=list)


class _Form(NamedTuple):
    digits: slice  # empty for the dash that stands for no money
    marks: str  # the decimal marks under which the digits are a number
    sign: str  # a key of _SIGNS
    unit: str

    @property
    def money(self) -> bool:
        return self.unit not in ("", "%", '"')


def canonical(value: float) -> str:
    """The one spelling of a number that serves as a label: +1, 1 and 1.0 are all '1'."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def is_missing(cell: str) -> bool:
    """Whether a cell of a numeric column says that there is no value."""
    return cell.lower() in _MISSING_NUMBER


def marks_of(cell: str) -> str:
    """The decimal marks under which the cell is a number: '.', ',', both or neither."""
    form = _form(cell.translate(_SHAPE))
    return form.marks if form else ""


def looks_numeric(cell: str) -> bool:
    """Whether the cell is meant as a number, even one that cannot be read, such as <5, 1.5 kg or inf."""
    return bool(_UNREADABLE.fullmatch(cell) or marks_of(cell))


def shows_decimal_mark(joined: str, joiner: str, mark: str) -> bool:
    """Whether one of the joined cells can only be a number with this decimal mark."""
    start = 0
    for _ in range(100):  # a column with so many near misses holds dates or text
        if not (match := _PROOF[mark].search(joined, start)):
            break
        start = joined.find(joiner, match.end()) % (len(joined) + 1)
        if marks_of(joined[joined.rfind(joiner, 0, match.start()) + 1 : start].strip()) == mark:
            return True
    return False


def _form(shape: str) -> _Form | None:
    if len(shape) > _LONGEST:
        return None
    unit = ""
    if found := _UNIT.search(shape):
        unit = found[0].lower().rstrip(".")
        unit = _SAME_MONEY.get(unit, unit)
        shape = shape[: found.start()] + "\t" * len(found[0]) + shape[found.end() :]
    if not (digits := _DIGITS.search(shape)):
        zero = _Form(slice(0), ".,", "#", unit)
        return zero if zero.money and shape.strip() in _DASHES else None
    after = shape[digits.end() :]
    if digits[0][-1] in ".,":
        after = after.lstrip("-")  # 12,- is a round price
    sign = "".join(f"{shape[: digits.start()]}#{after}".split())
    marks = "".join(mark for mark, pattern in _WITH.items() if pattern.fullmatch(digits[0]))
    return _Form(slice(*digits.span()), marks, sign, unit) if marks and sign in _SIGNS else None


def read_numbers(typed: Sequence[str], commas_elsewhere: bool, doubtful: bool = False) -> Reading | None:
    """None unless at least half of the values are meant as numbers, so that a typo cannot turn a column into text.

    `doubtful` says that the rest of the file speaks for both decimal marks.
    """
    cells = [cell.strip() for cell in typed]
    known: dict[str, str] = {}
    shapes = [known.setdefault(shape := cell.translate(_SHAPE), shape) for cell in cells]
    counts = {shape: count for shape, count in Counter(shapes).items() if not is_missing(shape)}
    forms = {shape: form for shape in counts if (form := _form(shape))}
    numbers = sum(count for shape, count in counts.items() if shape in forms or _UNREADABLE.fullmatch(shape))
    if not numbers or 2 * numbers < sum(counts.values()):
        return None
    column = _Numbers(cells, shapes, counts, forms)
    column.read(commas_elsewhere, doubtful)
    column.read_dashes(typed)
    column.read_units()
    return column.reading


class _Numbers:
    """A column whose cells are read in the light of each other."""

    def __init__(self, cells: list[str], shapes: list[str], counts: dict[str, int], forms: dict[str, _Form]) -> None:
        self.cells, self.shapes, self.counts, self.forms = cells, shapes, counts, forms
        self.reading = Reading(np.full(len(cells), math.nan))
        self.money = any(form.money for form in forms.values())

    def read(self, commas_elsewhere: bool, doubtful: bool) -> None:
        mark = self._mark(commas_elsewhere and not (doubtful and any("," in shape for shape in self.forms)))
        group, values = _OTHER[mark], self.reading.values
        fitting = {shape: form for shape, form in self.forms.items() if mark in form.marks}
        values[:] = [
            _value(cell, form, mark) if (form := fitting.get(shape)) else math.nan
            for cell, shape in zip(self.cells, self.shapes, strict=True)
        ]
        self._refuse(self._rows(self.counts.keys() - self.forms.keys()), "is not a number")
        self._refuse(
            self._rows(self.forms.keys() - fitting.keys()),
            f"has “{group}” as its decimal mark, but the rest of the column has “{mark}”",
        )
        self._refuse(np.abs(values) > MAX_MAGNITUDE, f"is larger than the limit of {MAX_MAGNITUDE:g}")

        if not any(form.marks == mark and group in shape[form.digits] for shape, form in fitting.items()):
            self._settle_groups(mark, doubtful)
        if any(form.sign in ("(#)", "#-") for form in fitting.values()):
            self.reading.decisions.append("Numbers in brackets or with a minus behind them are read as negative")

    def read_dashes(self, typed: Sequence[str]) -> None:
        """A bare dash is a gap, except in accounts. Those bracket their negatives, or pad the dash to line it up."""
        forms = self.forms.values()
        bracketed = any(form.sign == "(#)" for form in forms)
        zeros = any(form.digits == slice(0) for form in forms)
        if bracketed or zeros or self.money or any("," in shape for shape in self.forms):
            for row in np.flatnonzero(self._rows({"-"})).tolist():
                if bracketed or zeros or (typed[row].endswith("  ") and not typed[row - 1].endswith("  ")):
                    self.reading.values[row], zeros = 0, True
        if zeros:
            self.reading.decisions.append("A dash is read as 0, as in accounts")

    def read_units(self) -> None:
        units: Counter[str] = Counter()
        for shape, form in self.forms.items():
            units[form.unit] += self.counts[shape]
        usual = max(units, key=lambda unit: (bool(unit), units[unit]), default="")
        if not usual:
            return
        self._refuse(self._with_unit(*units.keys() - {"", usual}), f"has another unit than the “{usual}” of other rows")
        if usual == "%":
            self.reading.decisions.append("Percentages are read as fractions, so 12% is 0.12")
            sizes, bare, shares = np.abs(self.reading.values), self._with_unit(""), self._with_unit("%")
            if (sizes[bare] > 1).any() or not (sizes[shares] > 0.01).any():
                odd = bare if units[""] <= units["%"] else shares
                self._refuse(odd & (sizes > 0), "is ambiguous: only some of the column's numbers have a % sign")

    def _mark(self, commas_elsewhere: bool) -> str:
        points, commas = (sum(self.counts[s] for s, form in self.forms.items() if form.marks == mark) for mark in ".,")
        if points or commas:
            return "," if commas > points else "."
        # Only a cheap thing has a price with three decimals, so 45.000 € and $45,000 are thousands in any file.
        for shape, form in self.forms.items():
            large = re.match(r"\d\d+([.,])", shape[form.digits])
            if large and form.money and (large[1] == "," or form.unit not in "$£"):
                return _OTHER[large[1]]
        return "," if commas_elsewhere else "."

    def _settle_groups(self, mark: str, doubtful: bool) -> None:
        """1,234 and 1.234, in a column where no cell proves that its thousands are grouped."""
        group = _OTHER[mark]
        rows = self._rows({s for s, form in self.forms.items() if mark in form.marks and group in s[form.digits]})
        if not rows.any():
            return
        others = np.abs(self.reading.values[~rows])
        others = others[others > 0]
        among_small = len(others) > 0 and others.max() < 100 and (group == "." or (others % 1 > 0).any())
        own_mark = any(form.marks == mark for form in self.forms.values())
        if self.money or not (among_small or (doubtful and not own_mark)):
            self.reading.decisions.append(f"“{group}” is read as separating thousands, so 1{group}234 is 1234")
            return
        for row in np.flatnonzero(rows).tolist():
            cell = self.cells[row]
            whole, fraction = cell.replace(group, ""), re.sub(rf"[{group}](\d+)", rf"{mark}\g<1>0", cell)
            self.reading.faults[row] = f"is ambiguous: write {whole} or {fraction}"
        self.reading.values[rows] = math.nan

    def _rows(self, shapes: set[str]) -> Array:
        return np.array([shape in shapes for shape in self.shapes]) if shapes else np.zeros(len(self.shapes), bool)

    def _with_unit(self, *units: str) -> Array:
        return self._rows({shape for shape, form in self.forms.items() if form.unit in units})

    def _refuse(self, rows: Array, cause: str) -> None:
        self.reading.values[rows] = math.nan
        self.reading.faults.update(dict.fromkeys(np.flatnonzero(rows).tolist(), cause))


def _value(cell: str, form: _Form, mark: str) -> float:
    digits = cell[form.digits].translate(_UNGROUP[mark]) or "0"
    if form.unit != "%":
        return _SIGNS[form.sign] * float(digits) or 0.0
    # Moving the point gives the number nearest to 0.121, which 12.1 / 100 need not be.
    return _SIGNS[form.sign] * (float(digits) / 100 if "e" in digits.lower() else float(digits + "e-2"))
