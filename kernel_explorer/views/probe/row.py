"""Make up a row of a table, by sliding or typing its values, and see what the model makes of it."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.columns import TableColumn, columns_of
from kernel_explorer.drawing.bars import bars_that_fit, draw_bars
from kernel_explorer.drawing.markers import style_colour
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import MARGIN, draw_heading
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.wording import item_label
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.base import Listing, PaintContext
from kernel_explorer.views.common.items import point_bar, short_label
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.controls import ControlList, ControlRow, Dropdown, TextBox
from kernel_explorer.views.gestures import ARROWS, Drag, Editor, Hover, Pointer
from kernel_explorer.views.probe import new_point
from kernel_explorer.views.probe.new_point import Judgement, NewPointPage, alike_title
from kernel_explorer.views.probe.terms import ProbeSettings, probe_item

_ROW = 26  # pixels
_MOST_TICKS = 150  # training points along each slider


@dataclass(frozen=True, eq=False)
class MadeUpRow:
    judgement: Judgement
    columns: tuple[TableColumn, ...]
    sample: Array  # the training points that are marked along the sliders


class RowPage(NewPointPage[MadeUpRow]):
    listing = Listing("Make up a row", button="New row")

    def __init__(self) -> None:
        super().__init__()
        self.tracks: dict[int, Rect] = {}  # of the sliders as last drawn, by column
        self._columns: tuple[TableColumn, ...] = ()
        self._chosen = self._first = 0  # the column that keys and typing change, and the first in sight

    @staticmethod
    def compute(request: Request) -> Iterator[MadeUpRow]:
        data, memo = request.fitted.scene.data, request.memo
        if not data.dimension:
            raise Unavailable("A row can be made up only for a table of numbers or categories.")
        for found in new_point.compute(request):
            if memo.get("data") is not data:
                memo.update(columns=columns_of(data), data=data)
            yield MadeUpRow(found, memo["columns"], data.train[steady_sample(data.ids[data.train], _MOST_TICKS)])

    def controls(self, editor: Editor, figure: MadeUpRow | None) -> ControlList:
        if figure is None:
            return []
        columns = figure.columns
        index = min(self._chosen, len(columns) - 1)
        column, entries = columns[index], [(each.name[:40], i) for i, each in enumerate(columns)]

        def choose(wanted: int) -> None:
            self._chosen = wanted

        def enter(text: str) -> None:
            editor.apply(lambda scene: _with_value(scene, column, column.parsed(text)))

        menu = Dropdown("row-column", "Column", "Choose the column to type a value for.", choose, entries, index, 12)
        value = column.text(column.value_in(_item(editor.scene)), exact=True)
        return [ControlRow([menu, TextBox("row-value", "Value", "Type a value, and press Enter.", enter, value, 96)])]

    def subject(self, context: PaintContext, figure: MadeUpRow | None) -> list[str]:
        return ["Up and Down choose a column, and Left and Right change it"] if figure else []

    def forget(self) -> None:
        super().forget()
        self.tracks = {}

    def draw(self, context: PaintContext, figure: MadeUpRow) -> None:
        ink, theme, px, scene, found = (
            context.ink,
            context.theme,
            context.theme.px,
            context.fitted.scene,
            figure.judgement,
        )
        row, reason = found.probe.row, f" ({found.reason})" if found.reason else ""
        subject = (
            "A made-up row."
            if row is None
            else f"This is {textwrap.shorten(item_label(scene.data, row), 30, placeholder='…')}."
        )
        rect = draw_heading(ink, context.rect, f"The model says {found.answer}{reason}")
        advice = f"{subject} {ink.hint('Slide or type its values.')}"
        ink.text(rect.left + px(MARGIN), rect.top + px(6), advice, colour(theme.ink, 0.82), room=rect.width - px(24))
        rect, self._columns = rect.below(rect.top + px(20)), figure.columns
        is_wide = rect.width > 1.6 * rect.height
        room = rect._replace(width=0.55 * rect.width) if is_wide else rect._replace(height=0.62 * rect.height)
        bottom = self._draw_sliders(context, room.adjusted(px(MARGIN), 0, -px(MARGIN), 0), figure)
        rest = rect.adjusted(room.width, 0, 0, 0) if is_wide else rect.below(bottom + px(4))
        shown, styles = max(1, bars_that_fit(rest, theme)), marks(scene, None).styles
        bars = [
            replace(
                point_bar(scene.data, row, styles[row], k, style_colour(styles[row], theme)),
                detail=short_label(scene.data, row),
            )
            for row, k in zip(found.rows[:shown].tolist(), found.similarities.tolist(), strict=False)
        ]
        if bars:
            self.point_rows = draw_bars(ink, rest, bars, ("", "k"), context.hover | context.selection)
            ink.text(rest.left + px(MARGIN), rest.top + px(11), alike_title(context.fitted), theme.muted, 11)

    def _draw_sliders(self, context: PaintContext, rect: Rect, figure: MadeUpRow) -> float:
        """As many as fit, with the chosen one among them. Returns their bottom."""
        ink, theme, px, columns = context.ink, context.theme, context.theme.px, figure.columns
        fitting = max(2, int(rect.height // px(_ROW - 6)))
        count = len(columns) if len(columns) <= fitting else fitting - 1
        step, item = min(px(_ROW), rect.height / (count + (count < len(columns)))), _item(context.scene)
        self._chosen = min(self._chosen, len(columns) - 1)
        self._first = min(max(self._first, self._chosen - count + 1), self._chosen, len(columns) - count)
        shown = range(self._first, self._first + count)
        names = min(0.34 * rect.width, max(ink.width_of(columns[i].name) for i in shown))
        values = min(0.27 * rect.width, max(px(54), *(ink.width_of(columns[i].widest) for i in shown)))
        for place, index in enumerate(shown):
            line, column = Rect(rect.left, rect.top + place * step, rect.width, step), columns[index]
            if index == self._chosen and not ink.exact:
                ink.box(line.adjusted(-px(5), 0, px(5), 0), theme.soft, radius=4)
            track = self.tracks[index] = line.adjusted(names + px(14), 0, -values - px(14), 0)
            ink.text(line.left, line.centre_y, column.name, room=names)
            ink.text(line.right, line.centre_y, column.text(column.value_in(item)), align="right", room=values + px(4))
            _draw_slider(context, track, column, item, figure.sample)
        if count == len(columns):
            return rect.top + count * step
        others = f"and {len(columns) - count:,} more columns{ink.hint(', in the menu below')}"
        ink.text(rect.left, rect.top + (count + 0.5) * step, others, theme.muted, 11, room=rect.width)
        return rect.top + (count + 1) * step

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        return super().hover(pointer, editor) if self._slider_at(pointer, editor) is None else Hover(grab=True)

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        if (index := self._slider_at(pointer, editor)) is None:
            return super().press(pointer, editor)
        track, column, self._chosen = self.tracks[index], self._columns[index], index

        def slide(to: Pointer) -> None:
            value = column.at_share((float(to.at[0]) - track.left) / track.width)
            editor.apply(lambda scene: _with_value(scene, column, value), "row")

        slide(pointer)
        return slide

    def key_pressed(self, name: str, editor: Editor) -> bool:
        if not ((arrow := ARROWS.get(name.removeprefix("Shift+"))) and self.tracks):
            return False
        right, down = arrow
        self._chosen = (self._chosen + down) % len(self._columns)
        column = self._columns[self._chosen]
        if right:
            value = column.stepped(column.value_in(_item(editor.scene)), right)
            editor.apply(lambda scene: _with_value(scene, column, value), "row")
        else:
            editor.adjust(ProbeSettings)  # so that the controls follow
        return True

    def pointer_words(self, editor: Editor) -> str:
        column = self._columns[self._chosen]
        return f"{column.name} {column.text(column.value_in(_item(editor.scene)))}"

    def _slider_at(self, pointer: Pointer, editor: Editor) -> int | None:
        reach, (x, y) = editor.theme.px(9), pointer.at.tolist()
        return next((i for i, track in self.tracks.items() if track.adjusted(-reach, 0, reach, 0).contains(x, y)), None)


def _item(scene: Scene) -> Array:
    items, _ = probe_item(scene, scene.view.get(ProbeSettings))
    return np.asarray(items[0])


def _with_value(scene: Scene, column: TableColumn, value: float) -> Scene:
    return adjust(scene, ProbeSettings, position=tuple(column.with_value(_item(scene), value).tolist()))


def _draw_slider(context: PaintContext, track: Rect, column: TableColumn, item: Array, sample: Array) -> None:
    """Some training points stand along it, as ticks in their colours."""
    ink, theme, scene = context.ink, context.theme, context.fitted.scene
    ink.line(track.left, track.centre_y, track.right, track.centre_y, theme.line, 2)
    if column.levels:
        for level in range(len(column.levels)):
            ink.circle(track.left + float(column.share(level)) * track.width, track.centre_y, 2.5, theme.faint)
    else:
        xs = track.left + column.share(scene.data.items[sample, column.features[0]]) * track.width
        styles, reach = marks(scene, None).styles[sample], 0.24 * track.height
        for style in np.unique(styles).tolist():
            middles = np.column_stack(np.broadcast_arrays(xs[styles == style], track.centre_y))
            ink.segments(middles - (0, reach), middles + (0, reach), colour(style_colour(style, theme), 0.5))  # noqa: RUF005
    x = track.left + float(column.share(column.value_in(item))) * track.width
    ink.circle(x, track.centre_y, 6, theme.paper, theme.ink, 2)
