import asyncio

import pytest

from kernel_explorer.engine.worker import Pause
from kernel_explorer.session.event_loop import AsyncioLoop
from kernel_explorer.session.loop_worker import LoopWorker


@pytest.fixture
def loop():
    loop = asyncio.new_event_loop()
    yield loop
    loop.close()


def run_until(loop, condition):
    async def wait():
        while not condition():
            await asyncio.sleep(0.001)

    loop.run_until_complete(asyncio.wait_for(wait(), 20))


def test_a_new_job_replaces_the_one_that_waits(loop):
    done = []
    worker = LoopWorker(AsyncioLoop(loop), done.append, None)
    for job in "abc":
        worker.post(job)
    assert worker.busy and not done
    run_until(loop, lambda: not worker.busy)
    assert done == ["c"]


def test_a_new_job_ends_a_long_pause_and_the_running_one_can_tell(loop):
    seen = []

    def run(job):
        seen.append(job)
        yield Pause(3600 if job == "first" else 0)
        seen.append(worker.superseded)

    worker = LoopWorker(AsyncioLoop(loop), run, None)
    worker.post("first")
    run_until(loop, lambda: seen)
    worker.post("second")
    run_until(loop, lambda: not worker.busy)
    assert seen == ["first", True, "second", False]


def test_an_error_is_reported_and_the_next_job_runs(loop):
    errors, done = [], []
    worker = LoopWorker(AsyncioLoop(loop), lambda job: done.append(1 / job), lambda job, error: errors.append(job))
    for job in (0, 2):
        worker.post(job)
        run_until(loop, lambda: not worker.busy)
    assert (errors, done) == ([0], [0.5])
