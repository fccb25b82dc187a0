"""The grammar of everything that users type: kernel expressions, k(x, z) and feature maps. Text in, tree out.

sum     = product {("+" | "-") product}
product = signed {("*" | "/" | "·") signed}
signed  = ("+" | "-") signed | atom ["^" signed]
atom    = number | "text" | name | name "(" [[name "="] sum {"," [name "="] sum}] ")" | "(" sum ")"
"""

import difflib
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from kernel_explorer.errors import InputError

MAX_DEPTH = 32

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<name>[A-Za-z_γπ][A-Za-z_0-9₀-₉]*)
      | (?P<text>"[^"]*"|'[^']*')
      | (?P<sign>\*\*|[-+*/^(),=−×·²³])
      | (?P<stray>\S)""",
    re.VERBOSE,
)
_SPELLINGS = {"**": "^", "−": "-", "×": "*"}
PLAIN_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


class FormulaError(InputError):
    """A mistake in typed text. `position` is the offset of the character at fault."""

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


@dataclass(frozen=True)
class Node:
    kind: str  # number, text, name, call, keyword, sum, product, negative or power; for tokens also sign and end
    text: str
    start: int
    end: int
    children: tuple["Node", ...] = ()
    signs: tuple["Node", ...] = ()  # the operators between the children of a sum or product

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def require_text(text: object) -> None:
    if not isinstance(text, str):
        raise FormulaError(f"A formula must be text, not {type(text).__name__}.")


def parse(text: str, limit: int) -> Node:
    """The tree of one expression of at most `limit` characters."""
    first, *others = parse_list(text, limit)
    if others:
        comma = text.index(",", first.end)
        raise FormulaError("Only one formula is allowed here. (Write decimals with a point: 0.5.)", comma)
    return first


def parse_list(text: str, limit: int) -> list[Node]:
    """The trees of comma-separated expressions."""
    require_text(text)
    if len(text) > limit:
        raise FormulaError(f"The formula is longer than the limit of {limit:,} characters.", limit)
    if not text.strip():
        raise FormulaError("The formula is empty.")
    parser = _RecursiveDescent(text)
    nodes = [parser.sum()]
    while parser.accept(","):
        nodes.append(parser.sum())
    if parser.next.kind != "end":
        raise parser.unexpected()
    return nodes


def unknown(what: str, node: Node, choices: Iterable[str], otherwise: str) -> FormulaError:
    """The error for a name that is not among the choices, with the nearest one if there is a near one."""
    close = difflib.get_close_matches(node.text.lower(), list(choices), 1, 0.55)
    advice = f"Did you mean {close[0]}?" if close else otherwise
    return FormulaError(f"There is no {what} called '{node.text:.30}'. {advice}", node.start)


@contextmanager
def located(position: int) -> Iterator[None]:
    """Makes errors about a piece of text, or a value, point into the whole text where that piece starts."""
    try:
        yield
    except InputError as error:
        raise FormulaError(str(error), position + getattr(error, "position", 0)) from None


def _tokens(text: str) -> Iterator[Node]:
    for match in _TOKEN.finditer(text):
        kind, word, (start, end) = str(match.lastgroup), match.group(), match.span()
        if kind == "stray":
            problem = "This quotation mark is never closed." if word in "\"'" else f"{word!r} is not allowed here."
            raise FormulaError(problem + (" Use norm(x - z) or abs(…)." if word in "|‖" else ""), start)
        if kind == "number" and math.isinf(float(word)):
            raise FormulaError("This number is too large.", start)
        if word in ("²", "³"):
            yield Node("sign", "^", start, end)
            yield Node("number", "2" if word == "²" else "3", start, end)
        elif kind == "text":
            yield Node(kind, word[1:-1], start, end)
        else:
            yield Node(kind, _SPELLINGS.get(word, word.translate(PLAIN_DIGITS)), start, end)
    yield Node("end", "", len(text), len(text))


class _RecursiveDescent:
    """One method for each rule of the grammar."""

    def __init__(self, text: str) -> None:
        self._tokens = list(_tokens(text))
        self._index = 0
        self._depth = 0

    @property
    def next(self) -> Node:
        return self._tokens[self._index]

    def accept(self, *signs: str) -> Node | None:
        token = self.next
        if token.kind != "sign" or token.text not in signs:
            return None
        self._index += 1
        return token

    def unexpected(self) -> FormulaError:
        """The error for what follows a finished operand."""
        token = self.next
        if token.kind != "sign" or token.text == "(":
            return FormulaError("An operator is missing here. Write * to multiply.", token.start)
        problem = "This bracket was never opened." if token.text == ")" else f"'{token.text}' is not expected here."
        return FormulaError(problem, token.start)

    def sum(self) -> Node:
        return self._chain("sum", ("+", "-"), self._product)

    def _product(self) -> Node:
        return self._chain("product", ("*", "/", "·"), self._signed)

    def _chain(self, kind: str, between: tuple[str, ...], operand: Callable[[], Node]) -> Node:
        start, children, signs = self.next.start, [operand()], []
        while sign := self.accept(*between):
            signs.append(sign)
            children.append(operand())
        return replace(self._node(kind, start, *children), signs=tuple(signs)) if signs else children[0]

    def _signed(self) -> Node:
        start = self.next.start
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise FormulaError(f"The formula is nested more than {MAX_DEPTH} deep.", start)
        if sign := self.accept("+", "-"):
            node = self._signed()
            if sign.text == "-":
                node = self._node("negative", start, node)
        else:
            node = self._atom()
            if self.accept("^"):
                node = self._node("power", start, node, self._signed())
        self._depth -= 1
        return node

    def _atom(self) -> Node:
        token = self.next
        if self.accept("("):
            node = self.sum()
            self._close(token)
            return node
        if token.kind == "end":
            raise FormulaError("The formula stops too soon.", token.start)
        if token.kind == "sign":
            raise FormulaError(f"A number or a name is missing before '{token.text}'.", token.start)
        self._index += 1
        if token.kind != "name" or not (opening := self.accept("(")):
            return token
        arguments = []
        if not self.accept(")"):
            arguments.append(self._argument())
            while self.accept(","):
                arguments.append(self._argument())
            self._close(opening)
        return replace(self._node("call", token.start, *arguments), text=token.text)

    def _argument(self) -> Node:
        node = self.sum()
        if node.kind == "name" and self.accept("="):
            return replace(self._node("keyword", node.start, self.sum()), text=node.text)
        return node

    def _close(self, opening: Node) -> None:
        if self.next.kind == "end":
            raise FormulaError("This bracket is never closed.", opening.start)
        if not self.accept(")"):
            raise self.unexpected()

    def _node(self, kind: str, start: int, *children: Node) -> Node:
        return Node(kind, "", start, self._tokens[self._index - 1].end, children)
