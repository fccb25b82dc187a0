"""The last course's forecast, made with the window's own controls."""

import numpy as np
import pytest
from PySide6.QtWidgets import QComboBox
from sklearn.gaussian_process.kernels import RBF, DotProduct, ExpSineSquared

from kernel_explorer.lessons.answers import AnswerKey
from kernel_explorer.lessons.measures import measure
from kernel_explorer.lessons.reading import state_after
from kernel_explorer.locations import resource
from tests.lessons.wording import step_of
from tests.student import at_step, goal_met, settled

KERNEL = "linear + periodic(period=1, sharpness=0.5) + rbf(gamma=0.125)"


def add_part(app, title):
    settled(app)
    app.push("kernel-add")
    menus = settled(app).findChildren(QComboBox, "menu-kernel")
    app.pick([menu for menu in menus if menu.isVisible()][-1], title)
    settled(app)


def test_the_forecasts_numbers_agree_with_a_direct_solve():
    ppm = np.loadtxt(resource("datasets", "co2.csv"), delimiter=",", skiprows=1, usecols=1)
    years = (np.arange(192)[:, None] + 0.5) / 12
    gram = (DotProduct(0) + ExpSineSquared(1, 1) + RBF(2))(years)
    bordered = np.block([[gram[:144, :144] + 0.25 * np.eye(144), np.ones((144, 1))], [np.ones(144), 0]])
    across = np.vstack([gram[:144, 144:], np.ones(48)])
    weights = np.linalg.solve(bordered, across)  # kriging, with an unknown constant mean
    misses, std = ppm[144:] - ppm[:144] @ weights[:144], np.sqrt(gram.diagonal()[144:] - (weights * across).sum(0))
    state = state_after(step_of("beyond", "The hidden years"), {"kernel": KERNEL})
    assert measure("test_rmse", state) == pytest.approx(np.sqrt(np.mean(misses**2)))
    assert measure("test_in_band", state) == np.mean(np.abs(misses) <= 2 * std)


def test_the_leading_share_agrees_with_numpy():
    state = state_after(step_of("beyond", "When a few are enough"), {"gamma": 2})
    values = np.linalg.eigvalsh(RBF(0.5)(state.scene.data.items))
    assert measure("leading_share 10", state) == pytest.approx(values[-10:].sum() / 50)


def test_the_students_own_kernel_meets_the_hidden_years_only_at_the_end(launch):
    app = launch()
    panel, teaching = at_step(app, "beyond", "Say what you know"), app.window.teaching
    app.push("link-combine")
    add_part(app, "Periodic")
    assert not goal_met(app)
    app.type_into("value-period", "1")
    assert goal_met(app) and not panel.task_card.visibleRegion().isEmpty()
    teaching.player.go(teaching.player.index + 1)
    teaching.player.commit(AnswerKey(teaching.stage.step).best())
    add_part(app, "RBF")
    app.push("maximise-evidence")
    app.wait(lambda: goal_met(app))
    built = app.scene
    assert len(built.data) == 144 and built.data.items.max() < 12
    teaching.player.go(teaching.player.index + 1)
    settled(app)
    assert (app.scene.kernel, app.scene.model) == (built.kernel, built.model)
    assert app.scene.data.test.tolist() == [False] * 144 + [True] * 48
