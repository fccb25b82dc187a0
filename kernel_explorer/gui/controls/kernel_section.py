"""The kernel: its formula, its parts with their sliders, and the tools that combine them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.formula import FormulaBox, FormulaCard
from kernel_explorer.gui.controls.parameter_rows import ParameterRows
from kernel_explorer.gui.controls.widgets import IconButton, Menu, button, column, label, link, panel, row, set_shown
from kernel_explorer.kernels import (
    Custom,
    Kernel,
    Linear,
    Path,
    Polynomial,
    Scaled,
    computes,
    expression,
    kernels_for,
    parse_kernel,
    parts,
    replace_part,
)
from kernel_explorer.scene.choices import check_suited, choose_kernel
from kernel_explorer.scene.parameter_refs import ParameterRef, parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import Document

_CUSTOM_TIP = "Your own k(x, z), from x, z, dot(x, z), dist(x, z), numbers, + − * / ^ and functions such as exp."


class KernelSection(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._parts = [_Part(document)]
        for ref in parameter_refs(replace(document.scene, kernel=Polynomial())).values():
            if ref.owner == "kernel":
                self._parts[0].rows.slider(ref)  # scripts may look these up before they apply
        self._combine = link("Combine", "Scale, add and multiply kernels, or type an expression.", self._toggle)
        self._combine.setCheckable(True)
        self.formula = FormulaCard(document)
        self._part_column = column(self._parts[0], spacing=6)
        self.expression = FormulaBox(
            "Kernel expression",
            "Type a kernel, such as rbf(gamma=2) + 0.5*poly(degree=2), or your own k(x, z), and press Return.",
            self._typed,
        )
        buttons = row(
            button("+ Add", "Add another kernel to this one.", lambda: self._grow(lambda k, new: k + new)),
            button("× Multiply", "Multiply this kernel by another.", lambda: self._grow(lambda k, new: k * new)),
            button("Scale", "Give the whole kernel a weight.", lambda: self._grow(lambda k, _: 1.0 * k)),
            spacing=4,
        )
        self._editor = panel(column(buttons, self.expression, spacing=4))
        heading = row(label("KERNEL", "heading"), None, self._combine)
        self.setLayout(column(heading, self.formula, self._part_column, self._editor))
        self._wanted: Callable[[str], bool] = lambda name: True

    def sync(self, wanted: Callable[[str], bool], all_refs: list[ParameterRef]) -> None:
        self._wanted = wanted
        scene = self._document.scene
        nodes = parts(scene.kernel)
        while len(self._parts) < len(nodes):
            self._parts.append(_Part(self._document))
            self._part_column.addWidget(self._parts[-1])
        mine = [ref for ref in all_refs if ref.owner == "kernel" and (wanted(ref.name) or wanted("combine"))]
        leaves = sum(not isinstance(kernel, Scaled) for _, kernel in nodes)
        for i, part in enumerate(self._parts):
            if i < len(nodes):
                part.sync(
                    *nodes[i], [k for k in mine if k.path == nodes[i][0]], wanted("kernel") or wanted("combine"), leaves
                )
            set_shown(part, i < len(nodes))
        formula = scene.kernel.formula()
        if scene.feature_map:
            formula = "φ(x)·φ(z)" if computes(scene.kernel, Linear) else f"{formula}, on φ(x) and φ(z)"
        self.formula.display(f"<i>k</i>(<i>x</i>, <i>z</i>) = {formula}", leaves)
        editing = wanted("combine") and (self._combine.isChecked() or len(nodes) > 1)
        if editing:
            self.expression.field.display(expression(scene.kernel))
        set_shown(self._editor, editing)
        set_shown(self._combine, wanted("combine") and len(nodes) == 1)
        set_shown(self, bool(mine) or wanted("kernel") or wanted("combine"))

    def _toggle(self) -> None:
        self.sync(self._wanted, list(parameter_refs(self._document.scene).values()))

    def _typed(self, text: str) -> None:
        kernel = parse_kernel(text)
        tried = check_suited(replace(self._document.scene, kernel=kernel))
        tried.full_kernel.adapted(self._document.scene.inputs[:200])  # refuses a kernel that does not suit the data
        self._document.apply(lambda scene: replace(scene, kernel=kernel))

    def _grow(self, combine: Callable[[Kernel, Kernel], Kernel]) -> None:
        def edit(scene: Scene) -> Scene:
            simplest, *_ = kernels_for(scene.data.kind).values()
            return _with_kernel(scene, combine(scene.kernel, simplest()))

        self._document.apply(edit)


class _Part(QWidget):
    """One kernel of a combination, or the weight in front of one."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._path: Path = ()
        self.menu = Menu("Kernel", "The kernel says how alike two points are.", self._picked)
        self._weigh = IconButton(
            document, "tuning", "Weight", "Give this part a weight.", lambda: self._put(lambda k: 1.0 * k)
        )
        self._remove = IconButton(document, "close", "Remove", "Take this part out.", lambda: self._put(lambda k: None))
        self.text = FormulaBox("Your kernel", _CUSTOM_TIP, self._typed)
        self.rows = ParameterRows(document)
        self._head = panel(row(self.menu, self._weigh, self._remove, spacing=2))
        self.setLayout(column(self._head, self.text, self.rows, spacing=4))

    def sync(self, path: Path, kernel: Kernel, shown: list[ParameterRef], editable: bool, leaves: int) -> None:
        self._path, kind = path, self._document.scene.data.kind
        self.menu.offer(_offered(kind), type(kernel))
        if isinstance(kernel, Custom):
            self.text.field.display(kernel.text)
        self.rows.sync(shown)
        set_shown(self._head, editable and not isinstance(kernel, Scaled))
        set_shown(self.text, editable and isinstance(kernel, Custom))
        set_shown(self._remove, leaves > 1)
        set_shown(self._weigh, leaves > 1)

    def _put(self, change: Callable[[Kernel], Kernel | None]) -> None:
        def edit(scene: Scene) -> Scene:
            old = dict(parts(scene.kernel))[self._path]
            return _with_kernel(scene, replace_part(scene.kernel, self._path, change(old)))

        self._document.apply(edit)

    def _picked(self, cls: type[Kernel]) -> None:
        scene = self._document.scene
        self._put(lambda old: old if type(old) is cls else choose_kernel(replace(scene, kernel=old), cls).kernel)

    def _typed(self, text: str) -> None:
        kernel = Custom(text=text)
        self._put(lambda _: kernel)


def _with_kernel(scene: Scene, kernel: Kernel) -> Scene:
    """By way of its text, so that a kernel too deep to be saved and read back is refused now."""
    return replace(scene, kernel=parse_kernel(expression(kernel)))


@cache
def _offered(kind: str) -> list[tuple[str, type[Kernel]]]:
    return [(cls.title, cls) for cls in kernels_for(kind).values()]
