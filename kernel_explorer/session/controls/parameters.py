"""Sliders and switches for parameters."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from kernel_explorer.parameters import Parameter, parse_number
from kernel_explorer.scene.parameter_refs import ParameterRef, parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.controls.declarations import Group, NumberSlider, Stretch, in_row
from kernel_explorer.session.controls.slider_scale import SliderScale
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.views.controls import Switch


def number_slider(
    document: Document,
    name: str,
    parameter: Parameter,
    value: float,
    change: Callable[[float, bool], object],
    shown: bool = True,
    caption_width: int = 18,
) -> NumberSlider:
    """`change` is given the new value, and whether it comes from a drag."""
    assert parameter.slider

    def slid(value: float) -> None:
        change(value, True)

    def typed(text: str) -> None:
        with refusals(document):
            change(parameter.checked(parse_number(text)), False)

    scale = SliderScale(parameter.slider, parameter.whole)
    return NumberSlider(
        name, parameter.symbol, parameter.help, slid, scale, value, typed, caption_width, parameter.word, shown=shown
    )


class ParameterControls:
    """For the parameters of the scene's model, kernel and feature map."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._finite: dict[str, float] = {}  # what a switch such as Hard margin goes back to

    def in_column(self, refs: list[ParameterRef], hidden: Iterable[ParameterRef] = ()) -> Group:
        """The sliders of `hidden` are declared too, for scripts that look them up before they apply."""
        names = {ref.name for ref in refs}
        unused = [self._slider(ref, ref.parameter.default, shown=False) for ref in hidden if ref.name not in names]
        return Group([*self.sliders(refs), *unused, self._switches(refs)], spacing=4)

    def in_row(self, refs: list[ParameterRef]) -> Group:
        sliders = Group(self.sliders(refs), across=True, spacing=18, stretch=100)
        return Group([sliders, self._switches(refs)], across=True, spacing=18, stretch=1)

    def sliders(self, refs: list[ParameterRef]) -> list[NumberSlider]:
        return [self._slider(ref, ref.get(self._document.scene)) for ref in refs if ref.parameter.slider]

    def _slider(self, ref: ParameterRef, value: float, shown: bool = True) -> NumberSlider:
        return number_slider(self._document, ref.name, ref.parameter, value, partial(self._set, ref.name), shown)

    def _switches(self, refs: list[ParameterRef]) -> Group:
        """Those that set a parameter to ∞ come first."""
        scene, switches = self._document.scene, []
        for ref in refs:
            if text := ref.parameter.infinite:
                tip = f"Set {ref.parameter.symbol} = ∞: no point may be inside the margin or on the wrong side."
                action = partial(self._set_infinite, ref.name)
                switches.append(Switch(f"switch-{ref.name}", text, tip, action, ref.get(scene) == math.inf))
        for ref in refs:
            if not (ref.parameter.infinite or ref.parameter.slider):
                text, action = ref.parameter.symbol.capitalize(), partial(self._set, ref.name, dragging=False)
                switches.append(Switch(f"switch-{ref.name}", text, ref.parameter.help, action, bool(ref.get(scene))))
        return in_row(*switches, Stretch(), spacing=12)

    def _set_infinite(self, name: str, on: bool) -> None:
        ref = parameter_refs(self._document.scene)[name]
        if on:
            self._finite[name] = ref.get(self._document.scene)
        self._set(name, math.inf if on else self._finite.get(name, ref.parameter.default), False)

    def _set(self, name: str, value: float, dragging: bool) -> None:
        def edit(scene: Scene) -> Scene:
            ref = parameter_refs(scene).get(name)
            return scene if ref is None or ref.get(scene) == value else ref.set(scene, value)

        self._document.apply(edit, merge=("parameter", name) if dragging else None)
