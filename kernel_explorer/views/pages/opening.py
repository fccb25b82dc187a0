"""Which page a view is showing, and the edits that open and close pages."""

from typing import NamedTuple

from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import toggle_side, with_view
from kernel_explorer.views.pages.page import Form, TabPage
from kernel_explorer.views.pages.sections import sections


class Shown(NamedTuple):
    section: str
    page: TabPage
    form: Form


def shown_by(view: str, scene: Scene) -> Shown | None:
    """What this view or table shows with the scene's settings. None for the canvas."""
    for section, pages in sections().items():
        for page in pages:
            for form in page.forms:
                if form.view == view and form.is_selected(scene):
                    return Shown(section, page, form)
    return None


def on_show(scene: Scene) -> list[Shown]:
    found = (shown_by(view, scene) for view in (scene.main_view, scene.view.side))
    return [each for each in found if each]


def has_page_open(scene: Scene) -> bool:
    return bool(scene.view.side) or scene.main_view != scene.natural_view


def open_form(scene: Scene, form: Form) -> Scene:
    """Beside the main picture or, if it draws the same points, in that picture's place.

    A view that the user has put in the main place stays there.
    """
    main = shown_by(scene.main_view, scene)
    came_by_itself = main is not None and main.form.is_wide(scene) and not scene.view.side
    scene = form.select(scene)
    if form.view == scene.natural_view:
        return with_view(scene, main="", side="" if scene.view.side == form.view else scene.view.side)
    if form.view == scene.main_view and not came_by_itself:
        return scene
    if form.is_wide(scene):
        return with_view(scene, main=form.view, side="")
    return with_view(scene, main="" if came_by_itself else scene.view.main, side=form.view)


def open_page(scene: Scene, page: TabPage) -> Scene:
    return open_form(scene, page.form_for(scene))


def open_example(page: TabPage) -> Scene:
    return open_page(page.example(), page)


def toggle_section(scene: Scene, section: str) -> Scene:
    """Close its page, or open the one at which it was left."""
    for shown in on_show(scene):
        if shown.section == section:
            return toggle_side(scene, shown.form.view)
    last = shown_by(section, scene)
    if last and last.section == section and last.form.offered(scene):
        return open_form(scene, last.form)
    pages = sections()[section]
    return open_page(scene, next((page for page in pages if page.offered_forms(scene)), pages[0]))
