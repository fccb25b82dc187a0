"""The work that `test_numpy_alone.py` does twice. It imports nothing that needs more than NumPy."""

from dataclasses import replace

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.kernels import KERNELS, MAPS
from kernel_explorer.models import MODELS
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.probe.terms import ProbeSettings
from kernel_explorer.views.registry import PAGES, VIEWS, show_page
from kernel_explorer.views.tuning.settings import TuningSettings
from tests.scenes_to_explain import frame_of, scene_of

DATA = {"text": "sentences", "graph": "graphs", "matrix": "matrix"}


def scenes_to_fit():
    """The gallery has regression data only for kernels of coordinates."""
    scenes = {}
    for model_name, model in MODELS.items():
        regresses = model.tasks == ("regression",)
        points = scene_of("wave" if regresses else "moons", model=model(), n=30)
        for name, kernel in KERNELS.items():
            if kernel().domain == "vector":
                scenes[f"{model_name} {name}"] = replace(points, kernel=kernel())
            elif not regresses:
                scenes[f"{model_name} {name}"] = scene_of(DATA[kernel().domain], name, model())
        for name, feature_map in MAPS.items():
            scenes[f"{model_name} {name}"] = replace(points, kernel=KERNELS["linear"](), feature_map=feature_map())
    return scenes


def fits():
    found = {name: fit_scene(scene).fit for name, scene in scenes_to_fit().items()}
    return {name: (fit.status, fit.values.ravel().tolist()) for name, fit in found.items()}


def views_with_figures():
    """For each of a few scenes, the views and pages that have a figure."""
    scenes = {
        "two classes": scene_of("moons", "rbf", n=24),
        "four classes": scene_of("four-blobs", "poly", MODELS["logistic"](), n=24),
        "feature map": scene_of("circles", model=MODELS["ridge"](), feature_map="gaussian", n=24),
        "random features": scene_of("moons", feature_map="fourier(count=10)", n=12),
        "regression": scene_of("wave", "matern32", MODELS["gp"](), n=20),
        "two samples": scene_of("circles", "laplacian", MODELS["mean"](), n=24),
        "text": scene_of("sentences"),
        "pictures": adjust(scene_of("strokes", "rbf(gamma=0.002)", n=12), ProbeSettings, strokes=(((0.5, 0.5),),)),
    }
    scenes = {title: adjust(scene, TuningSettings, cells=3, folds=2, samples=3) for title, scene in scenes.items()}
    places = [*((name, None) for name in VIEWS), *PAGES]
    return {
        title: [
            f"{name}/{page}" if page else name
            for name, page in places
            if frame_of(name, show_page(scene, name, page)).figure is not None
        ]
        for title, scene in scenes.items()
    }
