import kernel_explorer as ke
from kernel_explorer.scene.choices import choose_map, opening_scene


def test_a_typed_kernel_may_use_the_feature_that_a_map_adds(launch):
    app = launch(choose_map(opening_scene(), ke.AddSquare()))
    app.push("link-combine")
    app.type_into(app.find("formula-expression").field, "x1*z1 + x3*z3")
    assert (app.scene.kernel, app.fit.status) == (ke.Custom("x1*z1 + x3*z3"), "optimal")
