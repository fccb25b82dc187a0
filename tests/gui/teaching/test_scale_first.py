"""The lesson step that asks for Standardise to be switched on."""

from tests.student import at_step, settled


def test_a_gamma_that_suits_the_new_units_stays(launch):
    app = launch()
    panel = at_step(app, "non-linear", "Scale first")
    app.push(
        next(each for each in panel.findChildren(type(app.find("switch-intercept"))) if each.text() == "Standardise")
    )
    assert app.scene.kernel.gamma == 1.9 and "95.2%" in settled(app).task.toPlainText()
