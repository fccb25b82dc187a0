import threading

import pytest

from tests.session.front_end import FrontEnd


@pytest.fixture(params=[False, True], ids=["no threads", "threads"])
def start(request, monkeypatch):
    """start(scene=None) -> a FrontEnd on a settled session. Leaked threads and errors fail the test."""
    monkeypatch.setattr("kernel_explorer.engine.pipeline.IDLE", 0.01)
    before, started = set(threading.enumerate()), []

    def start(scene=None):
        started.append(FrontEnd(scene, threads=request.param))
        return started[-1]

    yield start
    for each in started:
        each.close()
    assert not set(threading.enumerate()) - before
    assert not [error for each in started for error in each.errors]
