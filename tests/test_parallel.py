import subprocess
import sys
import threading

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

    assert parallel.each(work, range(6), seconds=1) == [0, 1, 4, 9, 16, 25]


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
        parallel.each(work, range(2), seconds=1)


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
        parallel.each(work, range(2), seconds=1)
    assert threading.active_count() == before


def test_blas_gets_its_threads_back():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        parallel.each(abs, range(4), seconds=1)
        assert threadpool_info() == before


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
