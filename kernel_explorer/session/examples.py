"""Opening a page on a scene that suits it, as one step that can be undone."""

from dataclasses import replace

from kernel_explorer.datasets.dataset import same_points
from kernel_explorer.engine.frame import Request, frames
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.views.common.features import has_feature_table
from kernel_explorer.views.pages.opening import open_example, open_page
from kernel_explorer.views.pages.page import TabPage
from kernel_explorer.views.registry import VIEWS, view_class

_TRIAL_SIZE = 200, 150  # pixels


def show_example(document: Document, example: Scene) -> None:
    has_other_points = not same_points(example.data, document.scene.data)
    if document.apply(lambda _: example) and has_other_points:
        document.announced.emit("These points are an example. Undo brings back what you had.", False)


def show_page(document: Document, page: TabPage) -> None:
    """On the present scene if the page can show it, and otherwise on the page's example."""
    scene, latest = document.scene, document.fitted
    with refusals(document):
        if document.host.wait_for("Opening…", lambda: can_show(page, scene, latest)):
            document.apply(lambda now: open_page(now, page))
        else:
            show_example(document, open_example(page))


def show_at_its_best(document: Document, page: TabPage) -> None:
    """A user who has not begun loses nothing by going straight to the example."""
    if is_untouched(document.scene):
        show_example(document, open_example(page))
    else:
        show_page(document, page)


def is_untouched(scene: Scene) -> bool:
    """Whether it is still the scene that the app opens with."""
    first = opening_scene()
    same_choices = (scene.source, scene.pinned, scene.problem[1:]) == (first.source, None, first.problem[1:])
    return same_choices and same_points(scene.data, first.data)


def can_show(page: TabPage, scene: Scene, latest: SceneFit | None) -> bool:
    """Only a view knows what it refuses, so it is asked for its first figure."""
    if not (page.suits(scene) and page.offered_forms(scene)):
        return False
    form = page.form_for(scene)
    fitted = replace(latest, scene=scene) if latest and latest.scene.problem == scene.problem else fit_scene(scene)
    if form.view not in VIEWS:
        return form.view != "features" or has_feature_table(fitted)
    view = form.select(scene).view
    return next(frames(Request(form.view, view_class(form.view, view), fitted, view, *_TRIAL_SIZE))).figure is not None
