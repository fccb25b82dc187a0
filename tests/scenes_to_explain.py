"""Small scenes for the views that explain a fit."""

from dataclasses import replace

from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.kernels import parse_kernel, parse_map
from kernel_explorer.scene.choices import load_gallery, opening_scene, regenerate
from kernel_explorer.scene.view_edits import fit_view
from kernel_explorer.views.registry import view_class


def scene_of(name, kernel=None, model=None, feature_map=None, features=None, scaled=None, **recipe):
    scene = load_gallery(opening_scene(), name, features)
    scene = regenerate(scene, **recipe) if recipe else scene
    if feature_map:
        scene, kernel = replace(scene, feature_map=parse_map(feature_map)), kernel or "linear"
    changes = {"kernel": kernel and parse_kernel(kernel), "model": model, "scaled": scaled}
    return fit_view(replace(scene, **{key: value for key, value in changes.items() if value is not None}))


def course_moons(kernel):
    return scene_of("moons", kernel, n=50, noise=0.2, seed=43)


def frame_of(view, scene, memo=None):
    memo = {} if memo is None else memo
    request = Request(
        view,
        view_class(view, scene.view),
        fit_scene(scene),
        scene.view,
        400,
        400,
        live=False,
        memo=memo,
        pinned=scene.pinned,
    )
    return final_frame(request)


def figure_of(view, scene, memo=None):
    frame = frame_of(view, scene, memo)
    assert frame.figure is not None, frame.message
    return frame.figure
