"""What a typed formula means: its tree, checked against a short list of names, as steps of arithmetic."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_WIDTH, InputError
from kernel_explorer.formatting import counted
from kernel_explorer.kernels.language.parser import FormulaError, Node, parse, parse_list, unknown
from kernel_explorer.kernels.steps import (
    ARITHMETIC,
    FUNCTIONS,
    Distances,
    Operation,
    Steps,
    evaluate,
    summed_differences,
)

MAX_LENGTH = 500

CONSTANTS = {"pi": np.pi, "π": np.pi, "e": np.e}
POINT_FUNCTIONS = {"dot": 2, "dist": 2, "sqdist": 2, "manhattan": 2, "norm": 1}  # and how many points each takes
_SQRT = Operation("sqrt")


@dataclass(frozen=True)
class _Point:
    """The point αx + βz. Only α and β are kept, so no array ever has an axis for the coordinates and two for pairs."""

    of_x: float
    of_z: float


_Value = float | _Point | Steps


@dataclass(frozen=True)
class ParsedFormula:
    """A checked formula, and what it asks of the points."""

    text: str
    steps: Steps
    highest: int  # the highest coordinate that it names
    scalar: bool  # whether it uses a whole point as a number, which suits one dimension only

    def require(self, dimension: int) -> None:
        if self.highest > dimension:
            raise InputError(
                f"The formula uses coordinate {self.highest}, but the points have {counted(dimension, 'coordinate')}."
            )
        if self.scalar and dimension != 1:
            raise InputError(
                f"The formula uses a whole point as a number, but the points have {dimension} coordinates: "
                "write x1 or x2, or use dot, dist or norm."
            )

    def __call__(self, a: Array, b: Array, distances: Distances = summed_differences) -> Array:
        self.require(a.shape[1])
        out = np.empty((len(a), len(b)))
        with np.errstate(all="ignore"):
            out[:] = evaluate(self.steps, np.asarray(a, float), np.asarray(b, float), distances)
        return out


@lru_cache(maxsize=64)
def formula_of_pair(text: str) -> ParsedFormula:
    """A formula in x and z."""
    return _Reader("xz").formula(parse(text, MAX_LENGTH), text)


@lru_cache(maxsize=64)
def formulas_of_point(text: str) -> tuple[ParsedFormula, ...]:
    """Comma-separated formulas in x alone."""
    return tuple(_Reader("x").formula(node, text) for node in parse_list(text, MAX_LENGTH))


def constant(node: Node) -> float | None:
    """The value of a tree that is plain arithmetic on numbers."""
    if any(each.kind in ("name", "call") and each.text not in (*CONSTANTS, *FUNCTIONS) for each in node.walk()):
        return None
    value = _Reader("").read(node)
    assert isinstance(value, float)
    return value


def is_known(name: str) -> bool:
    """Whether a name has a meaning in formulas."""
    return name in (*CONSTANTS, *FUNCTIONS, *POINT_FUNCTIONS) or bool(re.fullmatch(r"[xz][0-9]*", name))


class _Reader:
    """Turns a tree into a value, working out at once whatever does not depend on the points."""

    def __init__(self, points: str) -> None:
        self._points = points
        self._highest = 0
        self._scalar = False

    def formula(self, node: Node, text: str) -> ParsedFormula:
        steps = self._steps(self.read(node))
        return ParsedFormula(text[node.start : node.end], steps, self._highest, self._scalar)

    def read(self, node: Node) -> _Value:
        match node.kind:
            case "number":
                return float(node.text)
            case "name":
                return self._name(node)
            case "call":
                return self._call(node)
            case "negative":
                return self._operate("*", -1.0, self.read(node.children[0]))
            case "power":
                return self._power(*map(self.read, node.children))
            case "sum" | "product":
                return self._chain(node)
        raise FormulaError("Only numbers, names and arithmetic are allowed here.", node.start)

    def _name(self, node: Node) -> _Value:
        name = node.text
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name in FUNCTIONS or name in POINT_FUNCTIONS:
            raise FormulaError(f"{name} is a function: write {name}(…).", node.start)
        if not is_known(name):
            coordinates = " or ".join(f"{point}, {point}1, {point}2, …" for point in self._points)
            raise unknown("variable", node, (), f"Use {coordinates} and numbers.")
        if name[0] not in self._points:
            raise FormulaError("A feature depends on one point only: use x, x1, x2, …", node.start)
        if len(name) == 1:
            return _Point(1.0, 0.0) if name == "x" else _Point(0.0, 1.0)
        i = int(name[1:])
        if not 1 <= i <= MAX_WIDTH:
            raise FormulaError(f"Coordinates are numbered from 1 to {MAX_WIDTH:,}.", node.start)
        self._highest = max(self._highest, i)
        return (Operation(name[0], i - 1),)

    def _call(self, node: Node) -> _Value:
        name = node.text
        if name not in FUNCTIONS and name not in POINT_FUNCTIONS:
            if is_known(name):
                raise FormulaError(f"{name} is not a function. Write * to multiply.", node.start)
            names = [*FUNCTIONS, *POINT_FUNCTIONS]
            raise unknown("function", node, names, f"Use {', '.join(names)}.")
        wanted = FUNCTIONS[name].nin if name in FUNCTIONS else POINT_FUNCTIONS[name]
        if len(node.children) != wanted:
            raise FormulaError(f"{name} takes {counted(wanted, 'argument')}, not {len(node.children)}.", node.start)
        if name in FUNCTIONS:
            return self._apply(name, *map(self.read, node.children))
        points = []
        for child in node.children:
            point = self.read(child)
            if not isinstance(point, _Point):
                raise FormulaError(f"{name} needs whole points here, such as {' or '.join(self._points)}.", child.start)
            points.append(point)
        if name == "dot":
            return _dot(*points)
        point = points[0] if name == "norm" else _combined(points[0], -1, points[1])
        if name == "manhattan":
            return (Operation("cityblock", point.of_x, point.of_z),)
        return _dot(point, point) if name == "sqdist" else (*_dot(point, point), _SQRT)

    def _chain(self, node: Node) -> _Value:
        values = [self.read(child) for child in node.children]
        signs = [sign.text for sign in node.signs]
        for i in reversed(range(len(signs))):  # x·z binds tighter than the arithmetic around it
            left, right = values[i : i + 2]
            if signs[i] == "·" and isinstance(left, _Point) and isinstance(right, _Point):
                values[i : i + 2] = [_dot(left, right)]
                del signs[i]
        total = values[0]
        for sign, value in zip(signs, values[1:], strict=True):
            total = self._operate("*" if sign == "·" else sign, total, value)
        return total

    def _power(self, base: _Value, exponent: _Value) -> _Value:
        """A general power is slow, so the usual ones are put in other terms."""
        if base == np.e:
            return self._apply("exp", exponent)
        if not (isinstance(exponent, float) and exponent.is_integer() and 1 <= abs(exponent) <= 100):
            return self._apply("^", base, exponent)
        steps, whole = self._steps(base), abs(exponent)
        if whole % 2 == 0 and steps[-1] == _SQRT and steps[-2].name == "sqeuclidean":
            steps, whole = steps[:-1], whole / 2
        if exponent < 0:
            steps = (Operation("number", 1.0), *steps, Operation("/"))
        steps = steps if whole == 1 else (*steps, Operation("power", whole))
        return _worked_out(steps) if isinstance(base, float) else steps

    def _operate(self, sign: str, left: _Value, right: _Value) -> _Value:
        if isinstance(left, _Point) and isinstance(right, _Point) and sign in "+-":
            return _combined(left, 1 if sign == "+" else -1, right)
        if isinstance(left, float) and isinstance(right, _Point) and sign == "*":
            left, right = right, left
        if isinstance(left, _Point) and isinstance(right, float) and sign in "*/":
            with np.errstate(all="ignore"):
                return _Point(*ARITHMETIC[sign]((left.of_x, left.of_z), right).tolist())
        return self._apply(sign, left, right)

    def _apply(self, name: str, *values: _Value) -> _Value:
        steps = (*(step for value in values for step in self._steps(value)), Operation(name))
        return _worked_out(steps) if all(isinstance(value, float) for value in values) else steps

    def _steps(self, value: _Value) -> Steps:
        if isinstance(value, float):
            return (Operation("number", value),)
        if isinstance(value, _Point):
            self._scalar = True
            return _weighted_sum(value.of_x, Operation("x"), value.of_z, Operation("z"))
        return value


def _worked_out(steps: Steps) -> float:
    with np.errstate(all="ignore"):
        return float(evaluate(steps, np.empty(0), np.empty(0)))


def _weighted_sum(p: float, first: Operation, q: float, second: Operation) -> Steps:
    return Operation("number", p), first, Operation("*"), Operation("number", q), second, Operation("*"), Operation("+")


def _combined(u: _Point, sign: int, v: _Point) -> _Point:
    return _Point(u.of_x + sign * v.of_x, u.of_z + sign * v.of_z)


def _dot(u: _Point, v: _Point) -> Steps:
    if u == v:
        return (Operation("sqeuclidean", u.of_x, u.of_z),)
    xx, xz, zz = u.of_x * v.of_x, u.of_x * v.of_z + u.of_z * v.of_x, u.of_z * v.of_z
    if not (xx or zz):
        return (Operation("dot", xz),)
    lengths = _weighted_sum(xx, Operation("sqeuclidean", 1.0, 0.0), zz, Operation("sqeuclidean", 0.0, 1.0))
    return Operation("dot", xz), *lengths, Operation("+")
