"""What a page is. A scene file knows only views and their settings; pages arrange those for people."""

from collections.abc import Callable
from dataclasses import dataclass

from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.registry import VIEWS


def any_scene(scene: Scene) -> bool:
    return True


@dataclass(frozen=True)
class Form:
    """One way of showing a page: a view or a table, with one of its settings at one value."""

    view: str
    value: str = ""  # empty for a view that has only one form
    label: str = ""  # of its button, where the page has other forms
    setting: str = "page"
    draws_points: bool = False  # as the canvas does, so that it takes the canvas's place
    offered: Callable[[Scene], bool] = any_scene

    def is_selected(self, scene: Scene) -> bool:
        cls = VIEWS[self.view].settings if self.value else None
        return cls is None or getattr(scene.view.get(cls), self.setting) == self.value

    def select(self, scene: Scene) -> Scene:
        cls = VIEWS[self.view].settings if self.value else None
        return scene if cls is None else adjust(scene, cls, **{self.setting: self.value})

    def is_wide(self, scene: Scene) -> bool:
        return self.draws_points and scene.data.dimension in (1, 2)


@dataclass(frozen=True)
class TabPage:
    name: str
    tab: str
    title: str
    about: str
    forms: tuple[Form, ...]
    words: str = ""  # others by which a student may look for it, separated by commas
    example: Callable[[], Scene] = opening_scene
    suits: Callable[[Scene], bool] = any_scene  # false for a scene that it can show, but teaches nothing on

    def offered_forms(self, scene: Scene) -> list[Form]:
        return [form for form in self.forms if form.offered(scene)]

    def form_for(self, scene: Scene) -> Form:
        """The one in which it opens."""
        return (self.offered_forms(scene) or self.forms)[0]
