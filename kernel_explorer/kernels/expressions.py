"""Kernels and feature maps as text, in both directions: rbf(gamma=2) + 0.5*poly(degree=2)."""

import math
from collections.abc import Mapping
from dataclasses import fields, replace
from types import MappingProxyType
from typing import Any, TypeVar

from kernel_explorer.errors import InputError
from kernel_explorer.kernels.base import Combination, Kernel, Product, Scaled, Sum
from kernel_explorer.kernels.custom import Custom
from kernel_explorer.kernels.language.formula import POINT_FUNCTIONS, constant, is_known
from kernel_explorer.kernels.language.parser import FormulaError, Node, located, parse, parse_list, unknown
from kernel_explorer.kernels.mapped import Mapped
from kernel_explorer.kernels.maps import FeatureMap
from kernel_explorer.kernels.maps.appending import FormulaMap
from kernel_explorer.kernels.maps.approximating import Approximation
from kernel_explorer.kernels.registry import KERNELS, MAPS
from kernel_explorer.kernels.steps import FUNCTIONS
from kernel_explorer.parameters import Parameterised

MAX_LENGTH = 15_000  # room for the most parts that a kernel may have, each a formula of the greatest length

GAMMA_RULES = ("spread", "scale")  # words for γ, whose values on the data come with the `defaults`
_WORDS = {"true": True, "false": False, "inf": math.inf}
_NONE: Mapping[str, float] = MappingProxyType({})

P = TypeVar("P", bound=Parameterised)


def parse_kernel(text: str, defaults: Mapping[str, float] = _NONE) -> Kernel:
    """The kernel that `text` gives as a name, an expression or a typed k(x, z). `defaults` fills in missing parameters.

    >>> parse_kernel("linear + rbf", defaults={"gamma": 2})
    Sum(parts=(Linear(), RBF(gamma=2.0)))
    """
    return _kernel(parse(text, MAX_LENGTH), text, defaults)


def expression(kernel: Kernel) -> str:
    """Text that `parse_kernel` reads back as an equal kernel."""
    match kernel:
        case Sum(parts):
            return " + ".join(f"({expression(part)})" if isinstance(part, Sum) else expression(part) for part in parts)
        case Product(parts):
            return " * ".join(map(_factor, parts))
        case Scaled(inner, weight):
            return f"{_literal(weight)}*{_factor(inner)}"
        case Mapped(feature_map, inner):
            return f'mapped("{_quotable(feature_map)}", {expression(inner)})'
    return _written(kernel, KERNELS)


def parse_map(text: str, defaults: Mapping[str, float] = _NONE) -> FeatureMap:
    """A feature map from its name, with or without parameters, or from comma-separated formulas.

    `defaults` fills in what an approximation of a kernel leaves out, as it would for that kernel.
    """
    head = text.partition("(")[0].strip() if isinstance(text, str) else ""
    if head.lower() in MAPS:  # a name may hold a hyphen, which the grammar would read as a minus
        node = parse(text.replace(head, head.replace("-", "_"), 1), MAX_LENGTH)
        if node.kind not in ("name", "call"):
            raise FormulaError("Feature maps cannot be combined. List formulas instead: x1^2, x1*x2.", node.start)
        kind = MAPS[head.lower()]
        return _built(kind, replace(node, text=head), defaults if issubclass(kind, Approximation) else _NONE)
    first, *others = parse_list(text, MAX_LENGTH)
    if not others and first.kind in ("name", "call") and not is_known(first.text):
        choices = [*MAPS, *(FUNCTIONS if first.kind == "call" else ())]
        raise unknown("feature map or function", first, choices, f"Use {', '.join(MAPS)}, or a formula such as x1*x2.")
    with located(len(text) - len(text.lstrip())):
        return FormulaMap(text.strip())


def map_expression(feature_map: FeatureMap) -> str:
    """Text that `parse_map` reads back as an equal map."""
    return _written(feature_map, MAPS)


def _kernel(node: Node, text: str, defaults: Mapping[str, float]) -> Kernel:
    if not any(map(_names_a_kernel, node.walk())):
        return _typed(node, text)
    if node.kind in ("name", "call"):
        if node.text.lower() == "mapped":
            return _mapped(node, text, defaults)
        if node.text.lower() in KERNELS:
            return _built(KERNELS[node.text.lower()], node, defaults)
    if node.kind == "sum":
        for sign in node.signs:
            if sign.text == "-":
                raise FormulaError("Kernels cannot be subtracted: the difference need not be a kernel.", sign.start)
        return _combined(Sum, [_kernel(child, text, defaults) for child in node.children], node)
    if node.kind == "product":
        return _product(node, text, defaults)
    raise FormulaError("Named kernels can only be added, multiplied, and scaled by positive numbers.", node.start)


def _names_a_kernel(node: Node) -> bool:
    return node.kind in ("name", "call") and node.text.lower() in (*KERNELS, "mapped")


def _typed(node: Node, text: str) -> Kernel:
    """A piece with no named kernel in it is a typed k(x, z), unless it looks like a misspelt kernel."""
    for each in node.walk():
        if each.kind in ("name", "call") and not is_known(each.text):
            if each is node and each.kind == "name":
                raise unknown("kernel", each, KERNELS, f"Use {', '.join(KERNELS)}, or a formula in x and z.")
            if each.kind == "call":
                functions = [*FUNCTIONS, *POINT_FUNCTIONS]
                advice = f"Use a kernel such as rbf, or {', '.join(functions)}."
                raise unknown("kernel or function", each, [*KERNELS, *functions], advice)
    with located(node.start):
        return Custom(text[node.start : node.end])


def _product(node: Node, text: str, defaults: Mapping[str, float]) -> Kernel:
    factors, weights = [], []
    for sign, child in zip(["*", *(sign.text for sign in node.signs)], node.children, strict=True):
        weight = constant(child)
        if weight is None and sign == "/":
            raise FormulaError("A named kernel can be divided only by a number.", child.start)
        if weight is None:
            factors.append(_kernel(child, text, defaults))
        elif weight > 0:
            weights.append(1 / weight if sign == "/" else weight)
        else:
            raise FormulaError("The weight of a kernel must be greater than 0.", child.start)
    kernel = _combined(Product, factors, node) if len(factors) > 1 else factors[0]
    with located(node.start):
        return Scaled(kernel, math.prod(weights)) if weights else kernel


def _combined(kind: type[Combination], kernels: list[Kernel], node: Node) -> Kernel:
    with located(node.start):
        return kind(tuple(kernels))


def _mapped(node: Node, text: str, defaults: Mapping[str, float]) -> Kernel:
    if len(node.children) != 2 or node.children[0].kind != "text":
        raise FormulaError('mapped takes a feature map in quotes and a kernel: mapped("square", linear).', node.start)
    quoted, inner = node.children
    with located(quoted.start + 1):
        feature_map = parse_map(quoted.text)
    kernel = _kernel(inner, text, defaults)
    with located(inner.start):
        return Mapped(feature_map, kernel)


def _built(kind: type[P], node: Node, defaults: Mapping[str, float]) -> P:
    """An entry of a registry, from its name or from a call with arguments in order or by name."""
    declared = {each.name: each for each in kind.parameters()}
    order = [*declared, *(["text"] if _holds_text(kind) else [])]
    spellings = {each.symbol.replace("₀", "0"): each.name for each in declared.values()} | {n: n for n in order}
    takes = f"{node.text} takes {', '.join(order) or 'no parameters'}."
    given: dict[str, Any] = {}
    start = node.start
    for i, argument in enumerate(node.children):
        if argument.kind == "keyword" and argument.text not in spellings:
            raise unknown("parameter", argument, order, takes)
        if i >= len(order):
            raise FormulaError(takes, argument.start)
        name, value = (
            (spellings[argument.text], argument.children[0]) if argument.kind == "keyword" else (order[i], argument)
        )
        if name in given:
            raise FormulaError(f"{name} is given twice.", argument.start)
        if name in declared:
            amount = _WORDS[value.text] if value.kind == "name" and value.text in _WORDS else constant(value)
            if name == "gamma" and value.kind == "name" and value.text in GAMMA_RULES:
                amount = defaults.get(value.text)
            if amount is None:
                raise FormulaError(f"{name} must be a number.", value.start)
            with located(value.start):
                given[name] = declared[name].checked(amount)
        elif value.kind == "text":
            given[name], start = value.text, value.start + 1
        else:
            raise FormulaError(f'Put the formula in quotes: {node.text}("…").', value.start)
    with located(start):
        return kind(**({name: defaults[name] for name in declared if name in defaults} | given))


def _holds_text(kind: type[Parameterised]) -> bool:
    return any(each.name == "text" for each in fields(kind))


def _written(thing: Parameterised, table: Mapping[str, type[Parameterised]]) -> str:
    name = next((name for name, kind in table.items() if kind is type(thing)), None)
    if name is None:
        raise InputError(f"{type(thing).__name__} has no name in the table, so it cannot be written as text.")
    arguments = [f"{key}={_literal(value)}" for key, value in thing.values().items()]
    if _holds_text(type(thing)):
        arguments.append(f'"{vars(thing)["text"]}"')
    return f"{name}({', '.join(arguments)})" if arguments else name


def _quotable(feature_map: FeatureMap) -> str:
    return map_expression(feature_map).replace('"', "'")


def _factor(kernel: Kernel) -> str:
    return f"({expression(kernel)})" if isinstance(kernel, Combination | Scaled) else expression(kernel)


def _literal(value: float) -> str:
    """The shortest digits that read back as the same number."""
    return repr(value).lower().removesuffix(".0")
