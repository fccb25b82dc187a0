from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.views.probe.overlay import ProbeOverlay
from kernel_explorer.views.registry import VIEWS


def placed(**settings):
    data = {"classes": ["low", "high"], "points": [[0, -1, 0], [0, 1, 1]]}
    scene = scene_from_json({"data": data, "view": {"side": "probe", "settings": settings}})
    return final_frame(Request("plane", VIEWS["plane"], fit_scene(scene), scene.view, 100, 100)).figure.overlays.get(
        ProbeOverlay
    )


def test_while_own_lines_hide_the_model_the_probe_gives_their_verdicts():
    lines, probe = [[0, 0, 1, 1], [0, 0, 1, -1]], {"position": [3, 0]}
    assert placed(probe=probe, lines={"lines": lines}).verdicts == (0, 1)  # below y = x, and above y = −x
    assert placed(probe=probe, lines={"lines": lines, "revealed": True}).verdicts == ()


def test_the_page_of_whole_functions_keeps_the_probe_off_the_canvas():
    assert placed(probe={"page": "sum"}) is None
    assert placed(probe={"page": "sum", "shown": True}) is not None


def test_one_feature_has_no_page_of_whole_functions_so_its_probe_stays():
    scene = scene_from_json(
        {"source": {"name": "wave"}, "view": {"side": "probe", "settings": {"probe": {"page": "sum"}}}}
    )
    assert (
        ProbeOverlay
        in final_frame(Request("curve", VIEWS["curve"], fit_scene(scene), scene.view, 100, 100)).figure.overlays
    )
