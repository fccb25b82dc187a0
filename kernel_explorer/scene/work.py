"""A piece of work: one set of points through all its edits, and the file that it is saved in.

Undo carries a scene's Work along with it, so the scene is never saved over the file of another.
"""

import uuid
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from kernel_explorer.datasets.dataset import Dataset, same_points
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Custom, FormulaMap, parts
from kernel_explorer.scene.choices import generate, keep_features
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import PinSettings


@dataclass(frozen=True)
class FileVersion:
    """A file, and the digest of what it held when we last read or wrote it."""

    path: Path
    digest: str


@dataclass(frozen=True, eq=False)
class Saved:
    """The scene as it could be loaded again, from its file or from the gallery."""

    scene: Scene | None = None
    file: FileVersion | None = None

    @cached_property
    def may_be_redrawn(self) -> bool:
        """Whether the file would lose nothing by taking other points of the same gallery set."""
        return self.scene is not None and has_gallery_points(self.scene)


@dataclass(eq=False)
class Work:
    loaded: Dataset | None  # the points as they came, if they can be loaded again
    saved: Saved = field(default_factory=Saved)
    chain: object = field(default_factory=object)  # shared by works that took over each other's kernel and model
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def opened(cls, scene: Scene, file: FileVersion | None = None) -> "Work":
        return cls(scene.data, Saved(scene, file))

    def unsaved(self, scene: Scene) -> bool:
        """Whether it differs from the saved scene in its problem, or in anything drawn or typed."""
        saved = self.saved.scene
        return saved is None or scene.problem != saved.problem or _handmade(scene) != _handmade(saved)

    def has_own_points(self, scene: Scene) -> bool:
        """Whether the points are neither as they were loaded nor as they were saved."""
        saved = self.saved.scene.data if self.saved.scene else None
        known = [self.loaded] if saved is self.loaded else [self.loaded, saved]
        return len(scene.data) > 0 and not any(data is not None and same_points(scene.data, data) for data in known)

    def after(self, old: Scene, new: Scene) -> "Work":
        """The work that an edit leads to: this one, unless the edit brings other points in place of these."""
        if new.origin is old.origin:
            if new.source is old.source:
                return self
            if self.saved.file and self.saved.may_be_redrawn:
                return Work(new.data, self.saved, self.chain)
        following = Work(new.data, Saved(), self.chain)
        inherits_changes = self.unsaved(old) and not self.outlives(old, following, new)
        if not len(new.data) or (new.origin is not old.origin and new.source and not inherits_changes):
            following.saved = Saved(new)
        return following

    def outlives(self, scene: Scene, following: "Work", new: Scene) -> bool:
        """Whether `scene`, giving way to `new`, holds anything unsaved that would be lost with it."""
        if not self.unsaved(scene):
            return False
        if following.chain is not self.chain or (self.saved.file and following.saved is not self.saved):
            return True
        elsewhere = _handmade(new) + (_handmade(self.saved.scene) if self.saved.scene else [])
        return self.has_own_points(scene) or any(each not in elsewhere for each in _handmade(scene))


def has_gallery_points(scene: Scene) -> bool:
    """Whether the points are a gallery set's, untouched."""
    if scene.source is None:
        return False
    try:
        data = generate(scene.source)
        return same_points(scene.data, keep_features(data, list(scene.data.features)) if data.dimension else data)
    except InputError:  # the source may have come from a file
        return False


def _handmade(scene: Scene) -> list[object]:
    """Besides the points, whatever was drawn, typed or put together rather than picked."""
    view, kernels = scene.view, [part for _, part in parts(scene.kernel)]
    found: list[object] = []
    if scene.pinned:
        found.append((scene.pinned, view.get(PinSettings).follows))
    for key in sorted(view.settings):
        found.extend(view.settings[key].handmade)
    if len(kernels) > 1:
        found.append([type(part) for part in kernels])
    found.extend(each.text for each in (*kernels, scene.feature_map) if isinstance(each, Custom | FormulaMap))
    return [each for each in found if each]
