"""Values come back with the model or kernel that had them."""

from dataclasses import replace

from kernel_explorer.kernels import RBF, Linear, Polynomial
from kernel_explorer.models import SVC, SVR, Ridge
from kernel_explorer.scene.choices import choose_kernel, choose_model, load_gallery, opening_scene
from kernel_explorer.scene.history import History
from kernel_explorer.scene.recall import with_earlier_values


def after(scene, *choices):
    history = History(scene)
    for each in choices:
        choose = load_gallery if isinstance(each, str) else choose_model if hasattr(each, "tasks") else choose_kernel
        history.record(with_earlier_values(history, choose(history.scene, each)))
    return history.scene


def test_a_detour_costs_no_value():
    start = replace(opening_scene(), kernel=Polynomial(degree=5, gamma=0.7, coef0=2.0), model=SVC(7.0, False))
    for detour in ((Ridge, SVC), (Linear, Polynomial), (RBF, Polynomial), ("blobs", "moons"), (Ridge, "wave", SVC)):
        end = after(start, *detour, "moons")
        assert (end.kernel, end.model) == (start.kernel, start.model), detour
    assert after(replace(start, kernel=RBF(3.0)), "sentences", "moons").kernel == RBF(3.0)


def test_a_value_that_is_carried_over_wins_over_an_earlier_one():
    history = History(opening_scene())
    history.record(replace(history.scene, kernel=Polynomial(gamma=4.0), model=SVR(C=3.0)))
    chosen = with_earlier_values(history, choose_model(choose_kernel(history.scene, RBF), SVC))
    assert (chosen.kernel.gamma, chosen.model.C) == (4.0, 3.0)


def test_a_value_in_other_units_stays_behind():
    start = replace(opening_scene(), kernel=RBF(77.0))
    assert after(start, Linear, "blobs", RBF).kernel == after(start, "blobs").kernel != start.kernel
