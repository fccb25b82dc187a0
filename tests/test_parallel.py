import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_info, threadpool_limits

import kernel_explorer as ke
from kernel_explorer import cancellation, parallel
from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.models.fitting import driver
from kernel_explorer.scene.choices import gallery_source, generate
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.tuning.score_map import blank_map, fill
from kernel_explorer.views.tuning.settings import TuningSettings


@pytest.fixture
def two_threads():
    with threadpool_limits(2, "blas"), parallel.blas_threads_taken() as count:
        if count < 2:
            pytest.skip("BLAS cannot have two threads here")
        yield


def test_work_is_shared_and_comes_back_in_order(two_threads):
    both = threading.Barrier(2, timeout=30)

    def work(item):
        both.wait()
        return item * item

    assert parallel.each(work, range(6), cost=1e9) == [0, 1, 4, 9, 16, 25]


@pytest.mark.parametrize(("seconds", "most"), [(1e-6, 8), (1, 1)])
def test_little_or_large_work_stays_on_its_thread(two_threads, seconds, most):
    assert set(parallel.each(lambda _: threading.get_ident(), range(50), seconds, most)) == {threading.get_ident()}


def test_an_error_on_any_thread_reaches_the_caller(two_threads):
    caller, both = threading.current_thread(), threading.Barrier(2, timeout=30)

    def work(_):
        both.wait()
        if threading.current_thread() is not caller:
            raise OverflowError

    with pytest.raises(OverflowError):
        parallel.each(work, range(2), cost=1e9)


def test_cancelling_stops_a_helper_that_outlasts_the_caller(two_threads):
    caller, both, before = threading.current_thread(), threading.Barrier(2, timeout=30), threading.active_count()
    met = threading.Event()

    def work(_):
        both.wait()
        met.set()
        while threading.current_thread() is not caller:
            cancellation.checkpoint()

    def checkpoint():
        if met.is_set():
            raise Cancelled

    with interruptible(Interrupter(checkpoint)), pytest.raises(Cancelled):
        parallel.each(work, range(2), cost=1e9)
    assert threading.active_count() == before


def test_blas_gets_its_threads_back():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        parallel.each(abs, range(4), cost=1e9)
        assert threadpool_info() == before


def blas_info():
    return [each for each in threadpool_info() if each["user_api"] == "blas"]


def blas_threads():
    return {each["num_threads"] for each in blas_info()}


def overlapping(look):
    """What two threads see, where the first to take BLAS is the first to finish: inside, between, and afterwards."""
    holds = parallel.blas_threads_taken(), parallel.blas_threads_taken()
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        counts = [pool.submit(hold.__enter__).result() for pool, hold in zip((first, second), holds, strict=True)]
        seen = [(first.submit(look).result(), second.submit(look).result())]
        for pool, hold in zip((first, second), holds, strict=True):
            pool.submit(hold.__exit__, None, None, None).result()
            seen.append((first.submit(look).result(), second.submit(look).result()))
    return counts, seen


class Library:
    """A BLAS of three threads. As in MKL, a thread's own limit of 0 means that of the process."""

    filepath, internal_api = "library", "mkl"

    def __init__(self, per_thread):
        self.shared = SimpleNamespace(limit=3)
        self.own = threading.local() if per_thread else self.shared

    @property
    def num_threads(self):
        return getattr(self.own, "limit", 0) or self.shared.limit

    def set_num_threads(self, count):
        replaced, self.own.limit = getattr(self.own, "limit", 0), count
        return replaced


@pytest.fixture
def pretend(monkeypatch):
    def pretend(*libraries):
        monkeypatch.setattr(parallel, "_blas", lambda _: libraries)
        monkeypatch.setattr(parallel, "_per_thread", {})

    return pretend


def test_overlapping_work_gives_the_real_blas_back_when_the_last_ends():
    with threadpool_limits(2, "blas"):
        if blas_threads() != {2} or any(each["threading_layer"] != "pthreads" for each in blas_info()):
            pytest.skip("This needs a BLAS of two threads for the whole process")
        assert overlapping(blas_threads) == ([2, 2], [({1}, {1}), ({1}, {1}), ({2}, {2})])


@pytest.mark.parametrize(("per_thread", "between"), [(False, (1, 1)), (True, (3, 1))])
def test_overlapping_work_gives_back_either_kind_of_limit(pretend, per_thread, between):
    pretend(library := Library(per_thread))
    assert overlapping(lambda: library.num_threads) == ([3, 3], [(1, 1), between, (3, 3)])
    assert library.num_threads == 3


def test_each_helper_limits_a_blas_that_counts_by_thread(pretend):
    pretend(library := Library(per_thread=True))
    three = threading.Barrier(3, timeout=30)
    assert parallel.each(lambda _: (three.wait(), library.num_threads)[1], range(3), cost=1e9) == [1, 1, 1]
    library.shared.limit = 5
    assert library.num_threads == 5


@pytest.mark.parametrize("before", [1, 3])
def test_a_limit_that_the_program_sets_meanwhile_stays(pretend, before):
    pretend(library := Library(per_thread=False))
    library.set_num_threads(before)
    with parallel.blas_threads_taken():
        library.set_num_threads(4)
    assert library.num_threads == 4


@pytest.mark.parametrize(
    ("variables", "threads"),
    [({}, 4), ({"OMP_NUM_THREADS": "2,1"}, 2), ({"VECLIB_MAXIMUM_THREADS": "1"}, 1), ({"OMP_NUM_THREADS": "all"}, 4)],
)
def test_without_a_known_blas_every_allowed_core_works(pretend, monkeypatch, variables, threads):
    pretend()
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)  # as on a Mac
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    for name in ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        monkeypatch.setenv(name, variables.get(name, ""))
    everyone = threading.Barrier(threads, timeout=30)
    assert len(set(parallel.each(lambda _: (everyone.wait(), threading.get_ident())[1], range(8), 1e9))) == threads
    with parallel.switched_off():
        assert set(parallel.each(lambda _: threading.get_ident(), range(8), 1e9)) == {threading.get_ident()}


def test_fits_in_a_thread_pool_equal_a_fit_alone_and_leave_blas_as_it_was():
    X, y = make_blobs(700, 12, centers=2, cluster_std=9, random_state=0)
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(2) as pool:
        before, alone = blas_threads(), ke.fit(X, y, model=ke.Ridge())
        for fit in pool.map(lambda _: ke.fit(X, y, model=ke.Ridge()), range(4)):
            np.testing.assert_array_equal(fit.coef, alone.coef)
        assert blas_threads() == before


@pytest.mark.parametrize("model", [ke.SVC(3), ke.NuSVC(0.3), ke.Logistic()], ids=repr)
def test_fits_are_the_same_on_any_number_of_threads(monkeypatch, model):
    monkeypatch.setattr(parallel, "WORTHWHILE", 0.0)
    X, y = make_blobs(900, 12, centers=4, cluster_std=9, random_state=0)
    found = []
    for threads in (1, 2):
        with threadpool_limits(threads, "blas"), parallel.blas_threads_taken():
            fit = ke.fit(X, y, ke.RBF(1e-3), model)
            found.append((fit.coef, fit.outputs(X + 1)))
        assert fit.status == "optimal"
    np.testing.assert_equal(*found)


def test_tuning_is_the_same_with_folds_side_by_side(monkeypatch, two_threads):
    scene, settings = Scene(generate(gallery_source("moons", 150, 0.3, 0))), TuningSettings(cells=3)
    *_, alone = fill(scene, settings, blank_map(scene, settings))
    monkeypatch.setattr(parallel, "WORTHWHILE", 0.0)
    monkeypatch.setattr(driver, "_SHORTEST", 0.0)
    *_, together = fill(scene, settings, blank_map(scene, settings))
    assert np.isfinite(alone.scores).all()
    np.testing.assert_array_equal(together.scores, alone.scores)


def test_a_blas_that_is_loaded_while_the_threads_are_taken_is_taken_too():
    code = """
import numpy as np, kernel_explorer as ke
from threadpoolctl import threadpool_info
from kernel_explorer import parallel
counts = lambda: {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}
before = counts()
with parallel.blas_threads_taken():
    ke.fit([0, 1, 2], [0.5, 1, 3], model=ke.GaussianProcess())
    assert counts() <= {1}
assert counts() == before
"""
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0
