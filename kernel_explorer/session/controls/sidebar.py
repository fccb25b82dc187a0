"""The column of controls for data, model, kernel and feature map."""

from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.controls.data_section import data_section
from kernel_explorer.session.controls.declarations import ControlPanel, Declaration, Group
from kernel_explorer.session.controls.kernel_section import KernelSection
from kernel_explorer.session.controls.model_section import map_section, model_section
from kernel_explorer.session.controls.parameters import ParameterControls
from kernel_explorer.session.document import Document, related
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.controls import Button


class Sidebar(ControlPanel):
    """All the controls, or only some.

    Their names are data, gallery, n, noise, seed, scale, model, kernel, add-kernel, combine, map, and those of the
    parameters.
    """

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._scene = document, document.scene
        self.open_requested = Signal[()]()
        self.fold_requested = Signal[()]()
        self.foldable = False
        self._only: frozenset[str] | None = None
        self._parameters = ParameterControls(document)
        self._kernel = KernelSection(document, self._parameters, self.changed.emit)
        document.changed.connect(self._scene_changed)

    def show_only(self, names: frozenset[str] | None) -> None:
        self._only = names
        self.changed.emit()

    def controls(self) -> Group:
        document, wanted = self._document, self._wanted
        refs = list(parameter_refs(document.scene).values())
        fold_tip = "Give the pictures more room, and keep the chief controls in a bar below them."
        sections: list[Declaration] = [
            data_section(document, wanted, self.open_requested.emit),
            model_section(document, wanted, refs, self._parameters),
            self._kernel.controls(wanted, refs),
            map_section(document, wanted, refs, self._parameters),
            Button("sidebar-fold", "Fold these away", fold_tip, self.fold_requested.emit, "back", shown=self.foldable),
        ]
        return Group(sections, spacing=10)

    def _wanted(self, name: str) -> bool:
        return self._only is None or name in self._only

    def _scene_changed(self) -> None:
        old, self._scene = self._scene, self._document.scene
        if self._only != frozenset() and not only_points_moved(old, self._scene):
            self.changed.emit()


def only_points_moved(old: Scene, new: Scene) -> bool:
    """As in a drag, which changes no control."""
    same_points = new.data is not old.data and new.data.ids is old.data.ids and related(old, new)
    same_labels = new.data.targets is old.data.targets or not new.data.classes
    return (
        same_points
        and same_labels
        and new.data.weights is old.data.weights
        and (new.problem[1:], new.source) == (old.problem[1:], old.source)
    )
