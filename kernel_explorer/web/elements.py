"""The elements of the page. Their text is always text: no markup is ever sent."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Listener = Callable[[Any], object]  # given the event's value
Listeners = Mapping[str, Listener]  # by the kind of event; resources/web/events.js says what their values are


class Element(NamedTuple):
    tag: str
    attributes: dict[str, Any]
    children: "list[Element | str]"
    listeners: Listeners


Child = Element | str | None


def element(tag: str, classes: str = "", *children: Child, on: Listeners | None = None, **attributes: Any) -> Element:
    """An attribute's underscores become hyphens, and one that is None or False is left out. Listeners need an id."""
    named = {
        name.replace("_", "-"): value for name, value in attributes.items() if value is not None and value is not False
    }
    if classes:
        named["class"] = classes
    if on:
        named["data-on"] = " ".join(on)
    return Element(tag, named, [child for child in children if child is not None], on or {})


def block(classes: str = "", *children: Child, on: Listeners | None = None, **attributes: Any) -> Element:
    return element("div", classes, *children, on=on, **attributes)


def span(classes: str = "", *children: Child, **attributes: Any) -> Element:
    return element("span", classes, *children, **attributes)


def button(name: str, classes: str, action: Callable[[], object], *children: Child, **attributes: Any) -> Element:
    return element("button", classes, *children, id=name, on={"click": lambda _: action()}, **attributes)


def icon(name: str) -> Element:
    return span("icon", style=f"--icon:var(--icon-{name})")


def classes_of(*names: str | None) -> str:
    return " ".join(filter(None, names))


def truth(value: bool | None) -> str | None:
    """As an ARIA attribute has it."""
    return None if value is None else str(bool(value)).lower()


NOTHING = block(hidden=True)  # it holds the place of a part that is not on show


def as_lists(tree: Element, listeners: dict[str, Listeners], taken: set[str]) -> list[Any]:
    """The tag, the attributes and then the children, for JSON. `listeners` is filled, by the elements' ids.

    Two controls may have one name, as the menus of a combined kernel do. So an id that is `taken` gains a number.
    """
    attributes = tree.attributes
    if name := attributes.get("id"):
        numbered = (f"{name}--{number}" if number > 1 else name for number in itertools.count(1))
        name = next(each for each in numbered if each not in taken)
        taken.add(name)
        attributes, listeners[name] = {**attributes, "id": name}, tree.listeners
    children = (each if isinstance(each, str) else as_lists(each, listeners, taken) for each in tree.children)
    return [tree.tag, attributes, *children]
