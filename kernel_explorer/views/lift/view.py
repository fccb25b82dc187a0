"""The points rise from the plane, a flat plane cuts them apart, and the cut falls back as the boundary."""

import time
from dataclasses import replace

import numpy as np

from kernel_explorer import jit
from kernel_explorer.analysis.solid import Camera, eased
from kernel_explorer.analysis.surface import shade_of
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DOTTED
from kernel_explorer.drawing.legend import LEGEND_HEIGHT
from kernel_explorer.drawing.markers import Marks, draw_halos, draw_points, marker_radius
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.sheet import SheetImage, open_stretches, sheet_image, stretches
from kernel_explorer.drawing.surface import level_stroke, sign_tints
from kernel_explorer.drawing.theme import Theme, colour, greys, ramp, rgb
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_notice
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels.maps import FeatureMap
from kernel_explorer.models import Fit
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.marks import draw_pair_legend, pair_marks
from kernel_explorer.views.common.pairs import pair_menu, pair_points
from kernel_explorer.views.controls import Button, ControlList, Dropdown
from kernel_explorer.views.gestures import Drag, Editor, Pointer
from kernel_explorer.views.lift.cube import draw_floor, draw_height_axis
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
_LIGHT = np.array([-0.45, -0.45, 0.77])
_SLACK = 6.0  # pixels by which a point or a line may be under the sheet that it lies on
_SHEET = 0.88  # its opacity, so that the floor shows through
_BEHIND = 0.55  # the opacity of what the sheet hides
_MOVING_NODES = 110  # along each side, at most, while the sheet rises or is turned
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
    _image: tuple[object, SheetImage] | None = None  # the sheet as last drawn, after all that it depends on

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
        uncut = _uncut(context, lift)
        rect = draw_heading(
            ink,
            context.rect,
            *_words(lift, uncut, "margins" in context.scene.view.layers),
            ink.hint("Drag to turn it."),
            share=0.13,
        )
        area = rect.adjusted(theme.px(MARGIN), theme.px(LEGEND_HEIGHT - 4), -theme.px(MARGIN), -theme.px(6))
        area = area._replace(width=max(area.width, 8), height=max(area.height, 8))
        room = area.adjusted(theme.px(24), 0, 0, -theme.px(10))
        angles = self._turning or context.scene.view.get(LiftSettings)
        size = max(room.width, 8), max(room.height, 8)
        camera = Camera.filling(angles.turn, angles.tilt, lift.depth, *size, room.centre_x, room.centre_y)
        progress = self._progress(context, lift)
        risen, cut, fallen = (eased(progress, *stage) for stage in (_RISE, _CUT, _FALL))
        if uncut:
            cut = fallen = 0.0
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
        points, ids = lift.points * stretch, context.fitted.scene.data.ids[lift.pair.rows]
        seen, radius = camera.seen(points), min(4.0, marker_radius(len(ids), area, theme))
        pixels, order = seen[:, :2], np.argsort(seen[:, 2])
        plane = camera.seen_plane(*lift.plane) if lift.plane and cut and len(lift.outline) else None
        has_sheet = "surface" in context.scene.view.layers or _uncut(context, lift)
        image = self._sheet(context, camera, lift, risen, cut) if has_sheet else None
        hidden = image.cover(seen[order]) > _SLACK if image else np.zeros(len(order), bool)
        beyond = seen[order] @ plane[0] + plane[1] < 0 if plane else np.zeros(len(order), bool)

        def draw(chosen: Array, opacity: float = 1.0) -> None:
            with ink.clipped(context.rect, opacity):
                draw_points(ink, pixels[order[chosen]], looks.take(order[chosen]), radius, context.rect)

        if image:
            with ink.clipped(context.rect, risen * _SHEET):
                image.draw(ink)
        draw(beyond & ~hidden)
        if plane:
            with ink.clipped(context.rect, cut):
                outline = camera.pixels(lift.outline)
                ink.fill(outline, colour(theme.faint, 0.3))
                ink.lines([np.vstack([outline, outline[:1]])], theme.muted)
                if image:
                    image.draw(ink, plane)
        draw(hidden, 1 - risen * (1 - _BEHIND))
        with ink.clipped(context.rect, cut):
            _draw_cuts(context, camera, lift, 1.0, image)
        for chosen, strong in ((context.selection, False), (context.hover, True)):
            lit_up = np.isin(ids, list(chosen))
            draw_halos(ink, pixels[lit_up], radius, strong)
            if strong:
                ink.segments(pixels[lit_up], camera.pixels(points[lit_up] * _FLAT), theme.accent, 1.4, DOTTED)
        draw(~beyond & ~hidden)
        self._drawn.append((pixels, ids, (radius + 3) * theme.scale, context.rect))

    def _sheet(self, context: PaintContext, camera: Camera, lift: Lift, risen: float, cut: float) -> SheetImage:
        still = lift.fine and not (self.moving or self._turning)
        density, tinted = context.frame.request.density if context.frame else 1.0, cut if lift.feature else 1.0
        key = lift, camera, context.rect, context.theme, risen, tinted, still, density, jit.ready()
        if self._image is None or self._image[0] != key:
            count = len(lift.sheet)
            lines = np.linspace(0, count - 1, count if still else min(count, _MOVING_NODES)).round().astype(int)
            nodes = np.ix_(lines, lines)
            with np.errstate(all="ignore"):
                places = camera.seen(lift.sheet[nodes] * (1, 1, risen))
            values = None if lift.values is None else lift.values[nodes]
            colours = _colours(context.theme, lift.pair.fitted.fit, values, lift.normals[nodes], tinted)
            kept = 1e-9 + (lift.sheet[nodes][..., 2] - SHEET_BASE) / (1 - SHEET_BASE) * (1 - 2e-9)
            self._image = key, sheet_image(context.rect, places, colours, kept, density, still)
        return self._image[1]


def _uncut(context: PaintContext, lift: Lift) -> bool:
    """With neither of the model's layers on show, a feature's sheet is drawn grey and without the plane."""
    return bool(lift.feature) and not {"surface", "boundary"} & context.scene.view.layers


def _turned(settings: LiftSettings, right: float, down: float) -> LiftSettings:
    turn = (settings.turn + right + 180) % 360 - 180
    return replace(settings, turn=turn, tilt=min(max(settings.tilt + down, 0.0), STEEPEST))


def _colours(theme: Theme, fit: Fit, values: Array | None, normals: Array, tinted: float) -> Array:
    """Grey or, as far as `tinted`, the colours of f. Slopes that face away from the light are deeper in colour."""
    grey, shadow = rgb(theme.faint), 1 - (normals @ _LIGHT).clip(0, 1)[..., None]
    wanted = np.broadcast_to(grey, normals.shape)
    if values is not None and fit.task == "regression":
        wanted = ramp(theme)[shade_of(fit, np.nan_to_num(values).clip(-1e150, 1e150))]
    elif values is not None and not fit.flat[0]:
        unit = 1.0 if fit.model.has_margins else max(np.abs(fit.values).max(), 1e-150)
        share = np.tanh(2 * (np.nan_to_num(values).clip(-1e150, 1e150) - fit.threshold) / unit)[..., None]
        tints = np.where(share > 0, *map(rgb, sign_tints(theme, fit)[::-1]))
        strength = (0.5 + 0.3 * np.abs(share) if theme.dark else 0.25 + 0.33 * np.abs(share)) + 0.2 * shadow
        wanted = 255 + strength * (tints - 255)  # mixed with dark paper, orange would be brown
    lit = (grey + tinted * (wanted - grey)) * (1 - (0.26 if theme.dark else 0.14) * shadow)
    return greys(lit.reshape(-1, 3)).reshape(lit.shape) if theme.grey else lit


def _draw_shadows(context: PaintContext, camera: Camera, lift: Lift, looks: Marks, area: Rect) -> None:
    """The points where they came from."""
    rows = np.arange(0, len(lift.points), 1 + len(lift.points) // _MOST_SHADOWS)
    plain = replace(looks, roles=np.zeros_like(looks.roles), wrong=np.zeros_like(looks.wrong)).take(rows)
    with context.ink.clipped(context.rect, 0.8 if context.theme.dark else 0.55):
        draw_points(context.ink, camera.pixels(lift.points[rows] * _FLAT), plain, 2.0, area)


def _draw_cuts(
    context: PaintContext, camera: Camera, lift: Lift, raised: float, image: SheetImage | None = None
) -> None:
    """The boundary and the margins, at this share of their height. Only the boundary falls to the floor."""
    theme, layers = context.theme, context.scene.view.layers
    for level, lines in lift.cuts.items():
        is_boundary = level == lift.pair.fitted.fit.threshold
        shown = "boundary" in layers if is_boundary else ("margins" in layers and raised == 1)
        if shown:
            pieces = [piece * (1, 1, raised) for line in lines for piece in (_inside(line) if raised else [line])]
            seen, stroke = list(map(camera.seen, pieces)), level_stroke(theme, is_boundary, margin_opacity=0.6)
            if is_boundary and image:
                context.ink.lines([line[:, :2] for line in seen], colour(theme.ink, _BEHIND / 2), 1)
            context.ink.lines(open_stretches(image, seen, _SLACK), *stroke)


def _inside(line: Array) -> list[Array]:
    """The stretches of a line that are on the part of the sheet that is drawn."""
    return stretches(line, (line[:, 2] >= SHEET_BASE - 1e-9) & (line[:, 2] <= 1 + 1e-9))


def _words(lift: Lift, uncut: bool, margins: bool) -> list[str]:
    fitted, rows = lift.pair.fitted, lift.pair.rows
    fit, pair = fitted.fit, f" ({lift.pair.name})" if lift.pair.name else ""
    units = ", after standardising" if fitted.scene.scaled else ""
    height = f"Height is {lift.feature}{units}{pair}." if lift.feature else f"Height is f, the model's value{pair}."
    if fit.task == "regression":
        return ["The model is a landscape that follows the targets", height, "Each point floats at its own target."]
    if uncut or not fit.has_model:
        return ["The added feature lifts each point", height]
    if fit.flat[0]:
        return ["There is no boundary", height, "Here w = 0, so f is the same everywhere."]
    plane, train = "A flat plane" if lift.feature else "A level plane", rows[~fitted.scene.data.test[rows]]
    if fit.task == "novelty":
        title = f"{plane} cuts off the usual points"
    elif wrong := int(np.count_nonzero(fitted.wrong[train])):
        title = f"{plane} parts all but {wrong:,} of the {len(train):,} points"
    else:
        title = f"{plane} parts the two classes"
    cut = f"The cut, at f = {number(fit.threshold)}, falls to the floor as the boundary."
    return [title, height, cut, "Dashes mark the margins." if margins and fit.model.has_margins else ""]
