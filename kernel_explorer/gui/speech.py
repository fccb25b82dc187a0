"""What screen readers hear where Qt's own account of a widget would mislead."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QAccessibleInterface
from PySide6.QtWidgets import QAccessibleWidget, QWidget


def announce(source: QWidget, text: str, urgent: bool = False) -> None:
    """It is read out, wherever the focus is."""
    event = QAccessibleAnnouncementEvent(source, text)
    levels = QAccessible.AnnouncementPoliteness
    event.setPoliteness(levels.Assertive if urgent else levels.Polite)
    QAccessible.updateAccessibility(event)


class Spoken:
    """Mix this into a widget that says its own value."""

    spoken_role: QAccessible.Role

    def spoken_value(self) -> str:
        raise NotImplementedError


class _Interface(QAccessibleWidget):
    def text(self, kind: QAccessible.Text) -> str:
        widget, usual = self.widget(), super().text(kind)
        if not isinstance(widget, Spoken):  # it is being destroyed
            return usual
        if kind == QAccessible.Text.Name and widget.spoken_role == QAccessible.Role.StaticText:  # which has no value
            return f"{usual}: {widget.spoken_value()}"
        return widget.spoken_value() if kind == QAccessible.Text.Value else usual


def _interface_for(_: str, subject: QObject) -> QAccessibleInterface | None:
    if isinstance(subject, QWidget) and isinstance(subject, Spoken):
        return _Interface(subject, subject.spoken_role)
    return None


QAccessible.installFactory(_interface_for)
