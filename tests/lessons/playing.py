"""Waiting for a window that plays a lesson."""


def settled(app):
    """The lesson's panel, once the fit and the step's live numbers are up to date."""
    player = app.window.teaching.player
    for _ in range(2):
        app.settle().wait(lambda: not player.reader.busy)
    return app.window.teaching.panel


def goal_met(app):
    settled(app)
    return app.window.teaching.player.met
