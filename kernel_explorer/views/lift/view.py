"""The points rise from the plane, a flat plane cuts them apart, and the cut falls back as the boundary."""

import time
from dataclasses import replace

import numpy as np

from kernel_explorer.analysis.field import signed_codes
from kernel_explorer.analysis.solid import Camera
from kernel_explorer.analysis.surface import value_span
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DOTTED
from kernel_explorer.drawing.legend import LEGEND_HEIGHT
from kernel_explorer.drawing.markers import Marks, draw_halos, draw_points, marker_radius
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import level_stroke, sign_tints
from kernel_explorer.drawing.theme import colour, greys, ramp, rgb
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_notice
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels.maps import FeatureMap
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.marks import draw_pair_legend, pair_marks
from kernel_explorer.views.common.pairs import pair_menu, pair_points
from kernel_explorer.views.common.panels import signed_table
from kernel_explorer.views.controls import Button, ControlList, Dropdown
from kernel_explorer.views.gestures import Drag, Editor, Pointer
from kernel_explorer.views.lift.cube import draw_floor, draw_height_axis, draw_tiles, lit
from kernel_explorer.views.lift.figure import (
    FEATURES,
    SHEET_BASE,
    STEEPEST,
    Lift,
    LiftSettings,
    compute,
    depends_on,
    has_feature,
    with_feature,
)

SECONDS = 2.0  # of the whole animation
_RISE, _CUT, _FALL = (0.05, 0.5), (0.48, 0.7), (0.7, 1.0)  # its stages, as shares of that
_DEGREES_PER_PIXEL = 0.45
_KEYS = {"Left": (-10, 0), "Right": (10, 0), "Up": (0, -5), "Down": (0, 5)}
_MOST_SHADOWS = 400
_FLAT = np.array([1.0, 1.0, 0.0])


class LiftView(View[Lift]):
    listing = Listing("Lift", "Raise the points into 3-D, where a flat plane separates them.", "Ctrl+1", "Lift", "lift")
    compute = staticmethod(compute)
    legend_of = staticmethod(pair_points)
    depends_on = staticmethod(depends_on)
    settings = LiftSettings
    narrow_shape = 0.9
    _began: float | None = None
    _shown: object = None  # what rose last; anything else rises afresh
    _turning: LiftSettings | None = None  # stored only on release, so that turning disturbs nothing else

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return has_feature(scene)

    @staticmethod
    def stands_for(scene: Scene, with_options: bool) -> set[str]:
        return {"map"} if with_options and not has_feature(scene) else set()

    def controls(self, editor: Editor, figure: Lift | None) -> ControlList:
        def replay() -> None:
            self._began = None

        def add(feature: FeatureMap) -> None:
            editor.apply(lambda scene: with_feature(scene, feature))

        scene = editor.scene
        offered = scene.data.dimension == 2 and scene.task != "regression" and not has_feature(scene)
        tip = "Give the points a third coordinate, and separate them with a flat plane (the linear kernel)."
        return [
            Button("lift-replay", "Replay", "Watch the points rise again.", replay, "play"),
            Dropdown("lift-feature", "Add a feature", tip, add, FEATURES, None, 12, "Add a feature…", shown=offered),
            pair_menu(editor),
        ]

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        start = editor.scene.view.get(LiftSettings)

        def drag(to: Pointer) -> None:
            if self._turning or np.hypot(*(to.at - pointer.at)) > 3:
                self._turning = _turned(start, *(_DEGREES_PER_PIXEL * (to.at - pointer.at)).tolist())
            if to.released and self._turning:
                turned, self._turning = self._turning, None
                editor.adjust(LiftSettings, turn=turned.turn, tilt=turned.tilt)
            elif to.released:
                View.press(self, pointer, editor)

        return drag

    def key_pressed(self, name: str, editor: Editor) -> bool:
        if step := _KEYS.get(name.removeprefix("Shift+")):
            turned = _turned(editor.scene.view.get(LiftSettings), *step)
            editor.adjust(LiftSettings, turn=turned.turn, tilt=turned.tilt)
        return step is not None

    def forget(self) -> None:
        super().forget()
        self.moving = False

    def subject(self, context: PaintContext, figure: object) -> list[str]:
        return [f"{counted(len(context.scene.data), 'point')} raised into 3-D"] if figure else []

    def draw(self, context: PaintContext, lift: Lift) -> None:
        ink, theme, scene, fit = context.ink, context.theme, context.fitted.scene, context.fitted.fit
        rect = draw_heading(ink, context.rect, *_words(lift), ink.hint("Drag to turn it."), share=0.13)
        area = rect.adjusted(theme.px(MARGIN), theme.px(LEGEND_HEIGHT - 4), -theme.px(MARGIN), -theme.px(6))
        room = area.adjusted(theme.px(24), 0, 0, -theme.px(10))
        angles = self._turning or context.scene.view.get(LiftSettings)
        size = max(room.width, 8), max(room.height, 8)
        camera = Camera.filling(angles.turn, angles.tilt, lift.depth, *size, room.centre_x, room.centre_y)
        progress = self._progress(context, lift)
        risen, cut, fallen = (_eased(progress, *stage) for stage in (_RISE, _CUT, _FALL))
        looks = pair_marks(context, lift.pair)
        across, up = (given or own for given, own in zip(theme.axis_titles, scene.axis_titles, strict=True))
        draw_floor(ink, camera, (across, up))
        with ink.clipped(context.rect, risen):
            draw_height_axis(ink, camera, lift.low, lift.high)
            _draw_shadows(context, camera, lift, looks, area)
        if fallen:
            _draw_cuts(context, camera, lift, 1 - fallen)
        shown = looks if cut else replace(looks, roles=np.zeros_like(looks.roles))  # the rings come with the plane
        self._draw_in_depth(context, camera, lift, shown, area, risen, cut)
        draw_pair_legend(context, area, lift.pair, looks, regions=False)
        if not fit.has_model:
            draw_notice(ink, area, context.worded(fit.message), at_top=False, quiet=True)

    def _progress(self, context: PaintContext, lift: Lift) -> float:
        """How far the animation is. An export shows its end."""
        if context.ink.exact:
            return 1.0
        subject = bool(lift.feature), context.fitted.scene.data.name
        if self._began is None or subject != self._shown:
            self._began, self._shown = time.perf_counter(), subject
        progress = (time.perf_counter() - self._began) / SECONDS
        self.moving = progress < 1
        return progress

    def _draw_in_depth(
        self, context: PaintContext, camera: Camera, lift: Lift, looks: Marks, area: Rect, risen: float, cut: float
    ) -> None:
        """Whatever is beyond the plane, then the plane, then whatever is on the eye's side of it."""
        ink, theme, stretch = context.ink, context.theme, np.array([1, 1, risen])
        tiles, points = lift.tiles * stretch, lift.points * stretch
        colours = lit(lift.tiles, _tile_colours(context, lift, cut if lift.feature else 1))
        pixels, ids = camera.pixels(points), context.fitted.scene.data.ids[lift.pair.rows]
        order, radius = np.argsort(camera.nearness(points)), min(4.0, marker_radius(len(ids), area, theme))
        near_tiles, near = np.ones(len(tiles), bool), np.ones(len(order), bool)
        if lift.plane and cut:
            near_tiles, near = (camera.in_front(each, *lift.plane) for each in (tiles.mean(axis=1), points[order]))
        opacity = 0.0
        if "surface" in context.scene.view.layers:
            opacity = risen * (0.3 if lift.feature else 0.6)
        draw_tiles(ink, camera, tiles[~near_tiles], colours[~near_tiles], opacity)
        draw_points(ink, pixels[order[~near]], looks.take(order[~near]), radius, context.rect)
        with ink.clipped(context.rect, cut):
            if len(lift.outline):
                outline = camera.pixels(lift.outline)
                ink.fill(outline, colour(theme.faint, 0.36))
                ink.lines([np.vstack([outline, outline[:1]])], theme.muted)
        draw_tiles(ink, camera, tiles[near_tiles], colours[near_tiles], opacity)
        with ink.clipped(context.rect, cut):
            _draw_cuts(context, camera, lift, 1.0)
        for chosen, strong in ((context.selection, False), (context.hover, True)):
            lit_up = np.isin(ids, list(chosen))
            draw_halos(ink, pixels[lit_up], radius, strong)
            if strong:
                ink.segments(pixels[lit_up], camera.pixels(points[lit_up] * _FLAT), theme.accent, 1.4, DOTTED)
        draw_points(ink, pixels[order[near]], looks.take(order[near]), radius, context.rect)
        self._drawn.append((pixels, ids, (radius + 3) * theme.scale, context.rect))


def _turned(settings: LiftSettings, right: float, down: float) -> LiftSettings:
    turn = (settings.turn + right + 180) % 360 - 180
    return replace(settings, turn=turn, tilt=min(max(settings.tilt + down, 0.0), STEEPEST))


def _eased(progress: float, start: float, end: float) -> float:
    share = min(max((progress - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)


def _tile_colours(context: PaintContext, lift: Lift, tinted: float) -> Array:
    """Grey or, as far as `tinted`, the colours of f."""
    theme, fit, grey = context.theme, lift.pair.fitted.fit, rgb(context.theme.faint)
    if lift.values is None:
        return np.tile(grey, (len(lift.tiles), 1))
    values = lift.values.clip(-1e150, 1e150) - fit.threshold
    if fit.task == "regression":
        low, high = value_span(fit.targets)
        wanted = ramp(theme)[np.clip((values - low) / (high - low) * 254, 0, 254).astype(int)]
    else:
        share = np.tanh(2 * values / (1.0 if fit.model.has_margins else max(np.abs(fit.values).max(), 1e-150)))
        table = signed_table(theme, sign_tints(theme, fit), 0.7)
        wanted = table[signed_codes(0.4 * np.sign(share) + 0.6 * share, 1), :3]
    return greys(wanted) if theme.grey else grey + tinted * (wanted - grey)


def _draw_shadows(context: PaintContext, camera: Camera, lift: Lift, looks: Marks, area: Rect) -> None:
    """The points where they came from."""
    rows = np.arange(0, len(lift.points), 1 + len(lift.points) // _MOST_SHADOWS)
    plain = replace(looks, roles=np.zeros_like(looks.roles), wrong=np.zeros_like(looks.wrong)).take(rows)
    with context.ink.clipped(context.rect, 0.55):
        draw_points(context.ink, camera.pixels(lift.points[rows] * _FLAT), plain, 2.0, area)


def _draw_cuts(context: PaintContext, camera: Camera, lift: Lift, raised: float) -> None:
    """The boundary and the margins, at this share of their height. Only the boundary falls to the floor."""
    theme, layers = context.theme, context.scene.view.layers
    for level, lines in lift.cuts.items():
        is_boundary = level == lift.pair.fitted.fit.threshold
        shown = "boundary" in layers if is_boundary else ("margins" in layers and raised == 1)
        if shown:
            pieces = [piece * (1, 1, raised) for line in lines for piece in (_inside(line) if raised else [line])]
            context.ink.lines(map(camera.pixels, pieces), *level_stroke(theme, is_boundary, margin_opacity=0.6))


def _inside(line: Array) -> list[Array]:
    """The stretches of a line that are on the part of the sheet that is drawn."""
    within = (line[:, 2] >= SHEET_BASE - 1e-9) & (line[:, 2] <= 1 + 1e-9)
    breaks = np.flatnonzero(np.diff(within)) + 1
    stretches = np.split(line, breaks)  # inside and outside by turns
    return stretches[::2] if within[0] else stretches[1::2]


def _words(lift: Lift) -> list[str]:
    fit, pair = lift.pair.fitted.fit, f" ({lift.pair.name})" if lift.pair.name else ""
    no_cut = "Here w = 0, so f is the same everywhere, and there is no boundary." if fit.flat[0] else ""
    if lift.feature:
        cut = "A flat plane cuts the lifted sheet, and the cut falls to the floor as the boundary."
        units = ", after standardising" if lift.pair.fitted.scene.scaled else ""
        return [
            f"Height: {lift.feature}{units}{pair}",
            cut if lift.plane else no_cut or "The added feature lifts each point.",
        ]
    if fit.task == "regression":
        return ["Height: f, the model's value", "Each point floats at its own target value."]
    margins = "Dashed: f = ±1." if fit.model.has_margins and not no_cut else ""
    cut = f"The level plane f = {number(fit.threshold)} cuts this landscape,"
    cut += " and the cut falls to the floor as the boundary."
    return [f"Height: f, the model's value{pair}", no_cut or cut, margins]
