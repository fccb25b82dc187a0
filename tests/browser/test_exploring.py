import os
import re
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from sklearn.svm import SVC

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.files.scene_file import open_scene, save_scene, scene_from_json
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import fit_view
from kernel_explorer.web.links import scene_fragment
from tests.browser.chromium import export

EXPLORER = "~ada/explorer/"


def saved_scene(visitor, folder):
    return open_scene(visitor.download(lambda: visitor.choose("file", "save"), folder))


def test_the_folder_is_within_its_size_and_names_no_other_site_to_load_from(web_space):
    folder = web_space[0] / EXPLORER
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 15e6
    assert not re.search(r'(src|href)="(\w+:|/)', (folder / "index.html").read_text(encoding="utf-8"))
    notices = (folder / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    assert all(name in notices for name in ("Pyodide", "Emscripten", "Python", "NumPy", "ziamath", "STIX", "enguin"))


def test_a_visitor_adds_a_point_drags_gamma_and_shares_what_scikit_learn_would_draw(visit, tmp_path):
    visitor, start = visit(device_scale_factor=2, permissions=["clipboard-read", "clipboard-write"]), opening_scene()
    page = visitor.page
    page.goto(f"{visitor.origin}/{EXPLORER}")
    assert visitor["still"].evaluate("image => image.naturalWidth") > 500
    assert "optimal" not in visitor["status"].inner_text()
    expect(visitor.live()["status"]).to_contain_text("of 100 wrong")
    page.mouse.click(*visitor.pixel(start, -1.0, -0.5), button="right")
    expect(visitor["status"]).to_contain_text("of 101 wrong")
    slider = visitor["slider-gamma"].bounding_box()
    page.mouse.move(slider["x"] + slider["width"] / 2, middle := slider["y"] + slider["height"] / 2)
    page.mouse.down()
    page.mouse.move(slider["x"] + 0.62 * slider["width"], middle, steps=10)
    page.mouse.up()
    scene = saved_scene(visitor, tmp_path)
    assert scene.data.items[-1] == pytest.approx([-1, -0.5], abs=0.01) and scene.data.targets[-1] == 1
    assert scene.kernel.gamma > 2

    oracle = SVC(C=scene.model.C, gamma=scene.kernel.gamma, tol=1e-9).fit(scene.data.items, scene.data.targets)
    expect(visitor["status"]).to_have_text(re.compile(f"^{len(oracle.support_)} support vectors.*optimal$"))
    assert visitor["canvas"].evaluate("canvas => canvas.width / canvas.clientWidth") == 2
    shot = Image.open(BytesIO(page.screenshot(scale="css"))).convert("RGB")
    places = np.random.default_rng(0).uniform([-1.3, -0.7], [2.3, 1.4], (400, 2))
    gaps = np.linalg.norm(places[:, None] - scene.data.items, axis=2).min(axis=1)
    places = places[(gaps > 0.1) & (np.abs(np.abs(oracle.decision_function(places)) - 0.6) < 0.3)]
    pixels = np.array([shot.getpixel(tuple(map(round, visitor.pixel(scene, *place)))) for place in places])
    assert len(places) > 30 and ((pixels[:, 0] > pixels[:, 2]) == oracle.predict(places)).all()

    visitor["copy-link"].click()
    expect(visitor["message"]).to_contain_text("clipboard")
    link, status = page.evaluate("navigator.clipboard.readText()"), visitor["status"].inner_text()
    page.keyboard.press("Control+z")
    expect(visitor["value-gamma"]).to_have_value("1")
    friend = visit(color_scheme="dark").open(link)
    expect(friend["status"]).to_have_text(status)
    assert saved_scene(friend, tmp_path).data.items.tolist() == scene.data.items.tolist()
    assert max(Image.open(BytesIO(friend.page.screenshot())).convert("RGB").getpixel((5, 700))) < 60


def test_it_works_in_a_frame_by_touch_and_by_keyboard_on_a_tablet(visit, web_space, tmp_path):
    (web_space[0] / "course.html").write_text(
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,"><body style="margin:0">'
        f'<iframe src="{EXPLORER}" style="border:0;width:100vw;height:99vh"></iframe>'
    )
    visitor, start = visit(viewport={"width": 768, "height": 1024}, has_touch=True, is_mobile=True), opening_scene()
    visitor.page.goto(f"{visitor.origin}/course.html")
    visitor.frame = visitor.page.frame_locator("iframe")
    expect(visitor["status"]).to_contain_text("optimal")
    visitor.live()
    visitor.touch([visitor.pixel(start, -1.0, -0.5)])
    expect(visitor["status"]).to_contain_text("of 101 wrong")
    visitor.touch([visitor.pixel(start, x, -0.5) for x in (-1.0, -0.8, -0.6, -0.4)])
    visitor.touch([(300 - d, 300) for d in range(20, 100, 20)], [(300 + d, 300) for d in range(20, 100, 20)])
    slider = visitor["slider-gamma"].bounding_box()
    visitor.touch([(slider["x"] + share * slider["width"], slider["y"] + 12) for share in (0.5, 0.45, 0.4, 0.35)])
    scene = saved_scene(visitor, tmp_path)
    assert len(scene.data) == 101 and scene.data.items[-1] == pytest.approx([-0.4, -0.5], abs=0.02)
    assert scene.view.limits.width == pytest.approx(start.view.limits.width / 4, rel=0.2) and scene.kernel.gamma < 0.5

    visitor["value-C"].fill("3")
    visitor["value-C"].press("Enter")
    visitor["slider-gamma"].press("ArrowRight")
    for key in ("ArrowUp", "ArrowUp", "Shift+Enter"):
        visitor["canvas"].press(key)
    later = saved_scene(visitor, tmp_path)
    assert later.model.C == 3 and later.kernel.gamma == pytest.approx(scene.kernel.gamma * 10**0.05, rel=0.01)
    assert len(later.data) != 101


def test_markup_in_a_scene_stays_text_and_a_folder_needs_no_node(visit, web_space, tmp_path):
    name = "</title><img src=x onerror=console.log(1)>"
    data = Dataset(np.eye(4, 2), np.array([0, 1, 0, 1]), (name, "<b>b</b>"), (name, "y"), name=name)
    save_scene(fit_view(Scene(data)), tmp_path / "odd.kex")
    no_node = {"PATH": os.devnull, "KERNEL_EXPLORER_CACHE": str(tmp_path / "cache")}
    done = export(web_space[0] / "odd", tmp_path / "odd.kex", home=tmp_path, **no_node)
    assert "4 points" in done.stdout
    visitor = visit().open("odd/")
    visitor["inspector-points"].click()
    expect(visitor["point-table"]).to_contain_text(name)
    assert name in visitor.page.title() and visitor.page.locator("img:not(#still), b").count() == 0
    visitor.page.evaluate("location.hash = 'scene=AAAA'")
    expect(visitor["message"]).to_contain_text("damaged or cut off")


@pytest.mark.parametrize("model", [{"name": "svc", "C": 1e6}, {"name": "gp"}], ids=["in slices", "at one go"])
def test_a_slow_fit_can_be_stopped_and_the_points_stay(visit, model):
    visitor, start = visit().open(EXPLORER), opening_scene()
    visitor.page.mouse.click(*visitor.pixel(start, -1.0, -0.5))
    expect(visitor["status"]).to_contain_text("of 101 wrong")
    visitor.page.wait_for_timeout(1500)
    source = {"name": "wave" if model["name"] == "gp" else "moons", "n": 5000, "noise": 0.5}
    slow = scene_from_json({"source": source, "model": model, "kernel": "laplacian(gamma=5)"})
    visitor.page.evaluate("fragment => location.hash = fragment", scene_fragment(slow))
    visitor["stop"].click()
    expect(visitor["message"]).to_contain_text("Stopped")
    expect(visitor["status"]).to_have_text(re.compile("of 101 wrong.*optimal"))
    expect(visitor["working"]).to_be_hidden()


def test_a_visitor_draws_a_digit_and_sees_the_points_as_pictures(visit):
    settings = {"probe": {"page": "draw"}}
    entries = {
        "source": {"name": "digits"},
        "kernel": "rbf(gamma=0.001)",
        "view": {"main": "probe", "settings": settings},
    }
    scene = scene_from_json(entries)
    scene = replace(scene, data=scene.data.take(np.arange(100)))
    visitor = visit().open(f"{EXPLORER}#{scene_fragment(scene).lstrip('#')}")
    canvas, mouse = visitor["canvas"], visitor.page.mouse
    expect(canvas).to_have_attribute("aria-label", re.compile("Draw one, and the model answers"))
    box = canvas.bounding_box()
    mouse.move(box["x"] + 150, box["y"] + 80)
    mouse.down()
    mouse.move(box["x"] + 150, box["y"] + 300, steps=8)
    mouse.up()
    expect(canvas).to_have_attribute("aria-label", re.compile("The model says 1"))
    visitor["inspector-points"].click()
    expect(visitor["point-table"].locator("canvas").first).to_be_visible()
