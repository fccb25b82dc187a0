"""The kernel's controls: its formula, its parts with their sliders, and the tools that combine them."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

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
from kernel_explorer.session.controls.declarations import (
    Declaration,
    FormulaInput,
    Group,
    ShownFormula,
    Stretch,
    in_row,
)
from kernel_explorer.session.controls.parameters import ParameterControls
from kernel_explorer.session.document import Document
from kernel_explorer.views.controls import Button, Caption, Dropdown

KERNEL_TIP = "The kernel says how alike two points are."
_ADD_TIP = "Add another kernel to this one."
_COMBINE_TIP = "Scale, add and multiply kernels, or type an expression."
_CUSTOM_TIP = "Your own k(x, z), from x, z, dot(x, z), dist(x, z), numbers, + − * / ^ and functions such as exp."
_EXPRESSION_TIP = "Type a kernel, such as rbf(gamma=2) + 0.5*poly(degree=2), or your own k(x, z), and press Return."


class KernelSection:
    def __init__(self, document: Document, parameters: ParameterControls, changed: Callable[[], None]) -> None:
        self._document, self._parameters, self._changed = document, parameters, changed
        self._combining = False
        polynomial = parameter_refs(replace(document.scene, kernel=Polynomial()))
        self._always_declared = [polynomial["gamma"], polynomial["degree"]]  # the manual names their sliders

    def controls(self, wanted: Callable[[str], bool], refs: list[ParameterRef]) -> Group:
        scene, may_combine = self._document.scene, wanted("combine")
        only_adds = wanted("add-kernel") and not may_combine  # the builder's short form, for a lesson
        nodes, editable = parts(scene.kernel), wanted("kernel") or may_combine or only_adds
        mine = [ref for ref in refs if ref.owner == "kernel" and (wanted(ref.name) or may_combine)]
        leaves = sum(not isinstance(kernel, Scaled) for _, kernel in nodes)
        part_groups = []
        for i, (path, kernel) in enumerate(nodes):
            its_own = [ref for ref in mine if ref.path == path]
            sliders = self._parameters.in_column(its_own, hidden=self._always_declared if i == 0 else ())
            head = self._head(path, kernel, one_of_several=leaves > 1, may_weigh=not only_adds, shown=editable)
            part_groups.append(Group([head, self._own_formula(path, kernel, editable), sliders], spacing=4))
        combine = Button(
            "link-combine",
            "Combine",
            _COMBINE_TIP,
            self._toggle_combining,
            role="link",
            on=self._combining,
            shown=may_combine and len(nodes) == 1,
        )
        add = Button(
            "link-add", "+ Add a part", _ADD_TIP, partial(self._grow, operator.add), role="link", shown=only_adds
        )
        section: list[Declaration] = [
            in_row(Caption("KERNEL", "heading"), Stretch(), combine, add),
            ShownFormula(_formula(scene), leaves, shown=not only_adds),
            Group(part_groups),
            self._editor(shown=may_combine and (self._combining or len(nodes) > 1)),
        ]
        return Group(section, shown=bool(mine) or editable)

    def _head(self, path: Path, kernel: Kernel, one_of_several: bool, may_weigh: bool, shown: bool) -> Group:
        """Which kernel a part is. The weight in front of a part has only its slider."""
        entries = _offered(self._document.scene.data.kind)
        weigh, remove = partial(self._put, path, lambda old: 1.0 * old), partial(self._put, path, lambda old: None)
        return in_row(
            Dropdown("menu-kernel", "Kernel", KERNEL_TIP, partial(self._pick, path), entries, type(kernel)),
            Button(
                "kernel-weight",
                "Weight",
                "Give this part a weight.",
                weigh,
                "tuning",
                True,
                shown=one_of_several and may_weigh,
            ),
            Button("kernel-remove", "Remove", "Take this part out.", remove, "close", True, shown=one_of_several),
            spacing=2,
            shown=shown and not isinstance(kernel, Scaled),
        )

    def _own_formula(self, path: Path, kernel: Kernel, editable: bool) -> FormulaInput:
        def typed(text: str) -> None:
            custom = Custom(text=text)
            self._put(path, lambda old: custom)

        text = kernel.text if isinstance(kernel, Custom) else ""
        return FormulaInput("formula-kernel", "Your kernel", _CUSTOM_TIP, typed, text, shown=editable and bool(text))

    def _editor(self, shown: bool) -> Group:
        add, multiply = partial(self._grow, operator.add), partial(self._grow, operator.mul)
        scale = partial(self._grow, lambda old, new: 1.0 * old)
        buttons = in_row(
            Button("kernel-add", "+ Add", _ADD_TIP, add),
            Button("kernel-multiply", "× Multiply", "Multiply this kernel by another.", multiply),
            Button("kernel-scale", "Scale", "Give the whole kernel a weight.", scale),
            spacing=4,
        )
        text = expression(self._document.scene.kernel) if shown else ""
        box = FormulaInput("formula-expression", "Kernel expression", _EXPRESSION_TIP, self._expression_typed, text)
        return Group([buttons, box], spacing=4, shown=shown)

    def _toggle_combining(self) -> None:
        self._combining = not self._combining
        self._changed()

    def _expression_typed(self, text: str) -> None:
        kernel = parse_kernel(text)
        tried = check_suited(replace(self._document.scene, kernel=kernel))
        tried.full_kernel.adapted(self._document.scene.inputs[:200])  # refuses a kernel that does not suit the data
        self._document.apply(lambda scene: replace(scene, kernel=kernel))

    def _grow(self, combine: Callable[[Kernel, Kernel], Kernel]) -> None:
        def edit(scene: Scene) -> Scene:
            simplest, *_ = kernels_for(scene.data.kind).values()
            return _with_kernel(scene, combine(scene.kernel, simplest()))

        self._document.apply(edit)

    def _pick(self, path: Path, cls: type[Kernel]) -> None:
        scene = self._document.scene
        if type(old := dict(parts(scene.kernel))[path]) is not cls:
            new = choose_kernel(replace(scene, kernel=old), cls).kernel
            self._document.choose(lambda now: _with_kernel(now, replace_part(now.kernel, path, new)))

    def _put(self, path: Path, change: Callable[[Kernel], Kernel | None]) -> None:
        def edit(scene: Scene) -> Scene:
            old = dict(parts(scene.kernel))[path]
            return _with_kernel(scene, replace_part(scene.kernel, path, change(old)))

        self._document.apply(edit)


def kernel_menu(document: Document, may_type: bool) -> Dropdown:
    """For the kernel as a whole, where there is no room for its parts."""

    def pick(cls: type[Kernel]) -> None:
        document.choose(lambda scene: scene if type(scene.kernel) is cls else choose_kernel(scene, cls))

    scene, present = document.scene, type(document.scene.kernel)
    entries = [
        (title, cls) for title, cls in _offered(scene.data.kind) if may_type or cls is not Custom or cls is present
    ]
    return Dropdown("menu-kernel", "Kernel", KERNEL_TIP, pick, entries, present, placeholder="Combined")


def _formula(scene: Scene) -> str:
    """With the sliders' own symbols, if it is a single kernel that has them. A subclass may compute something else."""
    formula = vars(type(scene.kernel)).get("notation") or scene.kernel.formula()
    if scene.feature_map:
        formula = "φ(x)·φ(z)" if computes(scene.kernel, Linear) else f"{formula}, on φ(x) and φ(z)"
    return f"<i>k</i>(<i>x</i>, <i>z</i>) = {formula}"


def _with_kernel(scene: Scene, kernel: Kernel) -> Scene:
    """By way of its text, so that a kernel too deep to be saved and read back is refused now."""
    return replace(scene, kernel=parse_kernel(expression(kernel)))


@cache
def _offered(kind: str) -> list[tuple[str, type[Kernel]]]:
    return [(cls.title, cls) for cls in kernels_for(kind).values()]
