"""A goal's meters: for each, a track with the target's zone, and a dot for where the student is."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.event_loop import follow
from kernel_explorer.lessons.meters import Meter
from kernel_explorer.session.document import Document

_LINE, _ROW = 1.25, 3.0  # the heights of a line of words and of a whole meter, in sizes of type


class Meters(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._size = document, 12
        self.meters: tuple[Meter, ...] = ()
        follow(document.restyled, self, self.update)

    def display(self, meters: tuple[Meter, ...]) -> None:
        if meters != self.meters:
            self.meters = meters
            self.setAccessibleName(" ".join(map(str, meters)))
            self.update()

    def fit(self, text_size: int) -> None:
        """`text_size` is that of the words above."""
        self._size = round(0.87 * text_size)
        self.setFixedHeight(round(len(self.meters) * _ROW * self._size))

    def paintEvent(self, event: QPaintEvent) -> None:
        """The name and the value are on one line, and the track and the target on the next."""
        theme, font, height = self._document.theme, QFont(self.font()), _LINE * self._size
        font.setPixelSize(self._size)
        bold, metrics, width = QFont(font), QFontMetrics(font), self.contentsRect().width()
        bold.setBold(True)
        targets = [f"target: {each.target}" for each in self.meters]
        track = width - max(map(metrics.horizontalAdvance, targets), default=0) - self._size
        left, right = Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for i, (meter, target) in enumerate(zip(self.meters, targets, strict=True)):
                line = QRectF(0, (i + 1) * _ROW * self._size - 2 * height, width, height)
                now = f" ✓ {meter.now}" if meter.holds else f" {meter.now}"
                painter.setFont(bold)
                painter.setPen(QColor(theme.good if meter.holds else theme.accent))
                painter.drawText(line, right, now)
                room = width - QFontMetrics(bold).horizontalAdvance(now)
                painter.setFont(font)
                painter.setPen(QColor(theme.ink))
                painter.drawText(line, left, metrics.elidedText(meter.name, Qt.TextElideMode.ElideRight, room))
                painter.setPen(QColor(theme.muted))
                painter.drawText(line.translated(0, height), right, target)
                self._paint_track(painter, meter, track, line.center().y() + height)

    def _paint_track(self, painter: QPainter, meter: Meter, width: float, y: float) -> None:
        theme, radius = self._document.theme, 0.36 * self._size

        def at(place: float, down: float = 0) -> QPointF:
            return QPointF(radius + 1 + place * (width - 2 * radius - 2), y + down)

        def stroke(start: QPointF, end: QPointF, tint: str, width: float, opacity: float = 1) -> None:
            colour = QColor(tint)
            colour.setAlphaF(opacity)
            painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawLine(start, end)

        stroke(at(0), at(1), theme.faint, 0.8 * radius, 0.5)
        stroke(at(meter.zone[0]), at(meter.zone[1]), theme.good, 0.8 * radius, 0.6)
        for edge in meter.zone:
            if 0 < edge < 1:
                stroke(at(edge, -radius), at(edge, radius), theme.good, 0.4 * radius)
        if meter.place is not None:
            painter.setPen(QPen(QColor(theme.paper), 0.3 * radius))
            painter.setBrush(QColor(theme.good if meter.holds else theme.accent))
            painter.drawEllipse(at(meter.place), 1.15 * radius, 1.15 * radius)
