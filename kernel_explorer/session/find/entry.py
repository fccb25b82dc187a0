"""A thing that Find can open."""

from collections.abc import Callable
from dataclasses import dataclass

from kernel_explorer.scene.scene import Scene


@dataclass(frozen=True, eq=False)
class Entry:
    kind: str  # as it is shown: "Page", "Model", "Glossary"…
    title: str
    about: str
    open: Callable[[], object]
    words: str = ""  # others by which it is looked for, separated by commas
    body: str = ""  # longer text, in which a match counts for little
    icon: str = "layers"  # shown until there is a thumbnail, or in place of one
    pictured: Callable[[], Scene] | None = None  # the scene whose main picture is its thumbnail
    definition: str = ""  # in the lessons' Markdown
    keys: str = ""
    replaces_lesson: bool = True  # it acts on the user's own scene, so an open lesson is left first
