"""A student's whole visit, for `test_session.py` to run where little can be imported. It prints what happened."""

import json
import sys
from pathlib import Path

import numpy as np

from kernel_explorer.session.teaching.handing_in import hand_in_file, work_summary
from tests.lessons.sample import HOMEWORK
from tests.session.front_end import FrontEnd, shown_controls


def explore(app, scene_file):
    app.session.open_scene(scene_file)
    app.settle().click(0.5, -0.75, "right")
    frames, slider = [], app.control("gamma")
    app.document.frame_arrived.connect(lambda place: frames.append(app.document.frames[place].fitted.scene.kernel))
    for position in range(250, 300, 10):
        app.control("gamma").action(slider.scale.value_at(position))
        app.wait(lambda: app.scene.kernel in frames)
    data, fit = app.settle().scene.data, app.document.current.fit
    return {
        "points": data.items.tolist(),
        "labels": data.targets.tolist(),
        "gamma": app.scene.kernel.gamma,
        "gammas drawn": len(set(frames)),
        "f": fit.values.ravel().tolist(),
        "status": app.session.status.text,
        "painted": sorted(set(app.paint().calls)),
    }


def take_lesson(app):
    """Every answer is right, except the second, which is missed twice."""
    lessons, verdicts = app.session.lessons, []
    lessons.open(HOMEWORK)
    page, form = lessons.page, lessons.page.answer

    def commit():
        form.commit()
        app.settle()
        verdicts.append(page.question_card().edge)

    def turn():
        shown_controls(page.buttons())["lesson-next"].action()
        app.settle()

    for row in np.flatnonzero(app.settle().document.current.roles):
        app.click(*app.scene.positions[row])
    commit()
    turn()
    for miss in ("17", "16"):
        form.type(miss)
        commit()
    turn()
    radii = np.hypot(*app.scene.positions.T)
    between = (radii[app.scene.data.targets == 0].mean() + radii[app.scene.data.targets == 1].mean()) / 2
    app.drag([(between * np.cos(angle), between * np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 40)])
    commit()
    turn()
    form.choose(1)
    commit()
    app.control("gamma", page.controls).typed("1.25")
    app.settle()
    turn()
    form.type("Hinge")
    commit()
    app.control("C", page.controls).typed("0.03")
    app.settle()
    turn()
    return {"verdicts": verdicts, "page": page.title, "summary": work_summary(lessons.player)}


def visit(folder, threads):
    app = FrontEnd(threads=threads)
    happened = explore(app, folder / "scene.kex") | take_lesson(app)
    name, content = hand_in_file(app.session.lessons.player, " Ada  Lovelace ")
    (folder / "handed in").mkdir()
    (folder / "handed in" / f"{name}.kexh").write_bytes(content)
    app.close()
    return happened


if __name__ == "__main__":
    print(json.dumps(visit(Path(sys.argv[1]), sys.argv[2] == "threads")))
