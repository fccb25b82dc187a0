import errno
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox, QPushButton

from kernel_explorer.files.scene_file import open_scene, save_scene
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.files.importing.dialog import ImportDialog
from kernel_explorer.kernels import parse_kernel
from kernel_explorer.scene.choices import load_gallery, opening_scene, regenerate
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.session.unsaved import keeper
from kernel_explorer.views.compare.variants import CompareSettings
from tests.driver import when_shown

MINE = (-1.3, 1.3)
TABLE = "x,y,note,label\n0,0,first,a\n1,1,second,b\n2,0,third,a\n3,2,fourth,b\n"


def buttons(parent, text):
    return [made for made in parent.findChildren(QPushButton) if made.text() == text and made.isVisible()]


def offered(app, text):
    app.settle().window.session.messages.withdraw()
    return buttons(app.window.banner, text)


def replaced(app, press="Close", steps=False):
    """What each row of File ▸ History holds. Restore is for the first."""
    rows = []

    def read(dialog):
        dialog.steps.click() if steps else None
        rows.extend(dialog.list.topLevelItem(i).text(1) for i in range(dialog.list.topLevelItemCount()))
        buttons(dialog, press)[0].click() if rows else dialog.reject()

    when_shown(QDialog, read)
    app.trigger("history")
    return rows


def has_mine(scene):
    return bool(np.isclose(scene.data.items, MINE, atol=1e-6).all(axis=1).any())


def edited(launch):
    app = launch()
    app.click(app.pixel(*MINE))
    return app


def choose(text):
    when_shown(QMessageBox, lambda box: buttons(box, text)[0].click())


def open_table(app, path):
    when_shown(ImportDialog, lambda dialog: dialog.ok.click())
    app.window.files.open(path)
    return app.settle()


@pytest.fixture
def full_disk(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        yield lambda is_full=True: patch.setattr(os, "fsync", full) if is_full else patch.undo()


def test_a_scenes_file_travels_with_it_through_undo_and_redo(launch, tmp_path):
    for name, n in (("a", 10), ("b", 20)):
        save_scene(regenerate(opening_scene(), n=n), tmp_path / f"{name}.kex")
    app, b = launch(), (tmp_path / "b.kex").read_bytes()
    app.window.files.open(tmp_path / "a.kex")
    app.settle().click(app.pixel(0.5, 0.9))
    app.window.files.open(tmp_path / "b.kex")
    app.trigger("undo")
    assert app.window.windowTitle().startswith("a.kex •")
    app.trigger("save")
    assert (len(open_scene(tmp_path / "a.kex").data), (tmp_path / "b.kex").read_bytes()) == (11, b)
    app.trigger("redo")
    assert app.window.windowTitle().startswith("b.kex —") and not replaced(app)


def test_drawing_the_points_again_keeps_the_file_and_a_click_in_the_gallery_does_not(launch, answer, tmp_path):
    app = launch()
    answer(tmp_path / "a.kex")
    app.trigger("save")
    for n in range(40, 60):
        app.document.apply(lambda scene, n=n: regenerate(scene, n=n), merge="drag")
    answer(tmp_path / "b.kex")
    app.trigger("save")
    assert len(open_scene(tmp_path / "a.kex").data) == 59 and not replaced(app)
    app.push("gallery-moons")
    app.trigger("save")
    assert [len(open_scene(tmp_path / name).data) for name in ("a.kex", "b.kex")] == [59, 100]


def promote_a_data_set(app):
    from kernel_explorer.views.compare.variants import comparison

    scene = adjust(app.scene, CompareSettings, by="data")
    variants = comparison(scene, scene.view.get(CompareSettings)).variants
    app.document.apply(variants[0].promote)
    app.settle().click(app.pixel(0.5, 0.9))
    app.document.apply(variants[1].promote)


@pytest.mark.parametrize(
    "give_way",
    [
        lambda app: app.push("gallery-moons"),
        lambda app: app.push("gallery-xor"),
        lambda app: app.type_into("value-seed", "7"),
        lambda app: app.type_into("value-n", "50"),
        lambda app: app.trigger("clear"),
    ],
)
def test_edited_points_outlive_whatever_replaces_them(launch, give_way):
    app = edited(launch)
    give_way(app)
    assert not has_mine(app.scene) and "File ▸ History" in app.messages[-1]
    app.window.close()
    app = launch()
    app.push(*offered(app, "Restore"))
    assert has_mine(app.scene)


def test_each_panel_taken_from_compare_is_new_work(launch):
    app = edited(launch)
    promote_a_data_set(app)
    assert len(replaced(app)) == 2


def test_looking_through_the_gallery_leaves_no_litter(launch):
    app = launch()
    for name in ("xor", "wave", "circles"):
        app.push(f"gallery-{name}")
    app.window.close()
    app = launch()
    assert not offered(app, "Restore")
    app.type_into("value-C", "7")
    for name in ("xor", "circles"):
        app.push(f"gallery-{name}")
    app.window.close()
    app = launch()
    assert len(replaced(app, "Restore")) == 1
    assert (app.scene.data.name, app.scene.model.C) == ("Circles", 7)


def test_history_lists_lesson_steps_only_on_request(launch):
    app = launch()
    app.trigger("tour")
    app.settle().trigger("lesson-next")
    app.settle().click(app.pixel(*MINE))
    app.trigger("lesson-leave")
    assert not replaced(app) and not has_mine(app.scene)
    assert len(replaced(app, "Restore", steps=True)) == 1 and has_mine(app.scene)


def test_a_typed_kernel_is_kept_when_other_data_cannot_take_it(launch):
    app = launch()
    app.document.apply(lambda scene: replace(scene, kernel=parse_kernel("exp(-3*dist(x, z))")))
    app.push("gallery-xor")
    assert not replaced(app)
    app.document.apply(lambda scene: load_gallery(scene, "sentences"))
    assert replaced(app, "Restore")
    assert app.scene.kernel.text == "exp(-3*dist(x, z))"


def test_edits_to_a_table_outlive_another_of_the_same_name_and_so_do_pasted_cells(launch, tmp_path):
    for folder in ("old", "new"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "data.csv").write_text(TABLE)
    app = open_table(launch(), tmp_path / "old" / "data.csv")
    app.click(app.pixel(1.5, 0.5))
    open_table(app, tmp_path / "new" / "data.csv")
    QApplication.clipboard().setText("a\tb\tlabel\n0\t0\tno\n1\t1\tyes\n")
    when_shown(ImportDialog, lambda dialog: dialog.ok.click())
    app.trigger("paste")
    app.push("gallery-xor")
    assert [row.split(",")[0] for row in replaced(app)] == ["2 points", "5 points"]


def test_work_survives_a_kill_and_restoring_it_does_not_put_it_at_risk(launch, home):
    code = f"""
import os, signal
from tests.driver import Driver
from kernel_explorer.files.unsaved import list_pieces, unsaved_folder
app = Driver()
app.click(app.pixel(*{MINE}))
app.wait(lambda: list_pieces(unsaved_folder()))
os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
"""
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode not in (0, 1)
    for _ in range(2):
        app = launch()
        app.push(*offered(app, "Restore"))
        assert has_mine(app.scene)
        app.push("gallery-xor")
        app.window.close()
    assert len(list((home / "unsaved").glob("*.kex"))) == 1


def test_restored_work_still_knows_its_file_and_saving_ends_the_offer(launch, answer, tmp_path):
    app = launch()
    answer(tmp_path / "a.kex")
    app.trigger("save")
    app.click(app.pixel(*MINE))
    app.window.close()
    app = launch()
    app.push(*offered(app, "Restore"))
    answer(tmp_path / "other.kex")
    app.trigger("save")
    assert has_mine(open_scene(tmp_path / "a.kex"))
    app.window.close()
    assert not offered(launch(), "Restore")


def test_the_work_of_two_windows_is_offered_once_they_are_gone(launch):
    first, second = edited(launch), launch()
    second.type_into("value-C", "7")
    assert first.window.session.keeper.flush() and second.window.session.keeper.flush()
    early = launch()
    assert not offered(early, "Restore") and not replaced(early)
    first.window.close()
    second.window.close()
    third, late = launch(), launch()
    third.push(*offered(third, "Restore"))
    assert has_mine(third.scene)  # points come before settings, though these are newer
    third.push(*offered(third, "Restore"))
    third.window.close()
    late.push(*offered(late, "Restore"))
    assert "another window" in late.messages[-1]
    fourth = launch()  # neither was saved, so both are still there
    for _ in range(2):
        fourth.push(*offered(fourth, "Discard"))
    assert not offered(fourth, "Restore") and not replaced(launch())


def test_there_is_no_limit_and_the_list_discards_what_is_selected(launch):
    app = launch()
    for _ in range(25):
        app.trigger("clear")
        app.settle().click(app.pixel(*MINE))

    def discard_all_but_the_oldest(dialog):
        assert dialog.list.topLevelItemCount() == 24  # the last one is open
        dialog.list.selectAll()
        dialog.list.topLevelItem(23).setSelected(False)
        choose("Discard")
        buttons(dialog, "Discard")[0].click()
        buttons(dialog, "Close")[0].click()

    when_shown(QDialog, discard_all_but_the_oldest)
    app.trigger("history")
    assert len(replaced(app)) == 1


@pytest.mark.parametrize(("choice", "sizes"), [("Cancel", [101]), ("Replace", [102]), ("Save as…", [101, 102])])
def test_a_file_that_changed_on_disk_is_not_overwritten_unasked(launch, answer, tmp_path, choice, sizes):
    save_scene(opening_scene(), tmp_path / "a.kex")
    first, second = launch(), launch()
    for app in (first, second):
        app.window.files.open(tmp_path / "a.kex")
        app.settle().click(app.pixel(*MINE))
    second.click(second.pixel(0.5, 1.3))
    os.utime(tmp_path / "a.kex", (0, 0))  # the same content is no change
    first.trigger("save")
    answer(tmp_path / "b.kex")
    choose(choice)
    second.trigger("save")
    assert [len(open_scene(path).data) for path in sorted(tmp_path.glob("*.kex"))] == sizes
    assert second.document.unsaved == (choice == "Cancel")


def test_exported_points_never_replace_the_table_that_they_came_from(launch, answer, tmp_path):
    table = tmp_path / "data.csv"
    table.write_text(TABLE)
    os.link(table, tmp_path / "alias.csv")
    app = open_table(launch(), table)
    for name in ("data.csv", "alias.csv"):
        answer(tmp_path / name)
        app.trigger("export-points")
        assert "another name" in app.messages[-1]
    app.window.close()
    app = launch()
    app.push(*offered(app, "Restore"))
    answer(table)
    app.trigger("export-points")
    assert table.read_text() == TABLE


def test_a_full_disk_is_reported_quitting_asks_and_the_write_is_tried_again(launch, home, monkeypatch, full_disk):
    monkeypatch.setattr(keeper, "LONGEST", 0.05)
    app = launch()
    full_disk()
    app.click(app.pixel(*MINE))
    app.wait(lambda: app.messages)
    assert "No space left" in app.messages[0]
    app.push("gallery-xor")
    monkeypatch.setattr(dialogs, "confirm", lambda *_: False)
    assert not app.window.close()
    assert replaced(app, "Restore")
    assert has_mine(app.scene)
    full_disk(False)
    app.wait(lambda: [path for path in (home / "unsaved").glob("*.kex") if has_mine(open_scene(path))])


def test_restoring_onto_a_full_disk_leaves_the_old_copy(launch, full_disk):
    edited(launch).window.close()
    app = launch()
    full_disk()
    app.push(*offered(app, "Restore"))
    app.window.shut_down()
    full_disk(False)
    app = launch()
    app.push(*offered(app, "Restore"))
    assert has_mine(app.scene)


def test_what_an_earlier_version_left_is_offered(launch, home):
    sample = Path(__file__).parents[2] / "files" / "samples" / "version-1.kex"
    for name in ("recovery/0f3a.kex", "replaced/12-0f3b.kex"):
        (home / name).parent.mkdir(parents=True)
        shutil.copy(sample, home / name)
    (home / "recovery" / "0f3a.kex.lock").write_text("1\npython\nanother-computer\n")
    app = launch()
    for _ in range(2):
        app.push(*offered(app, "Restore"))
        assert app.scene.data.labels.tolist() == open_scene(sample).data.labels.tolist()
    app.window.close()
    assert len(replaced(launch())) == 2


def test_a_damaged_piece_is_named_and_left_alone(launch, home):
    edited(launch).window.close()
    (piece,) = (home / "unsaved").glob("*.kex")
    piece.with_suffix(".label").write_text("[")
    piece.write_text("{")
    app = launch()
    app.push(*offered(app, "Restore"))
    assert "damaged" in app.messages[-1]
    app.window.close()
    assert piece.read_text() == "{"


def test_a_new_seed_leaves_a_file_that_holds_points_of_the_users_own(launch, answer, tmp_path):
    app = edited(launch)
    for name, seed in (("a.kex", "4"), ("b.kex", "5")):
        answer(tmp_path / name)
        app.trigger("save")
        app.type_into("value-seed", seed)
    assert has_mine(open_scene(tmp_path / "a.kex")) and open_scene(tmp_path / "b.kex").source.seed == 4
    answer(tmp_path / "c.kex")
    app.trigger("save-as")
    titles = []
    for _ in range(2):
        app.trigger("undo")
        titles.append(app.window.windowTitle().split(" —")[0])
    assert titles == ["b.kex", "a.kex"]


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: save_scene(opening_scene(), path)])
@pytest.mark.parametrize("away", [False, True])
def test_a_scene_is_unsaved_again_once_its_file_no_longer_holds_it(launch, answer, tmp_path, spoil, away):
    app = edited(launch)
    answer(tmp_path / "a.kex")
    for _ in range(2):
        app.trigger("save")
        assert not app.settle().document.unsaved
    app.push("gallery-xor") if away else None
    spoil(tmp_path / "a.kex")
    app.trigger("undo") if away else None
    app.wait(lambda: app.document.unsaved)
    app.push("gallery-xor")
    assert replaced(app, "Restore")
    assert has_mine(app.scene)


def test_a_test_file_is_safe_from_exports_in_later_runs_too(launch, answer, tmp_path):
    for name in ("train.csv", "test.csv"):
        (tmp_path / name).write_text(TABLE)
    open_table(launch(), tmp_path / "train.csv").window.files.open_test(tmp_path / "test.csv")
    answer(tmp_path / "test.csv")
    launch().trigger("export-points")
    assert (tmp_path / "test.csv").read_text() == TABLE


def test_a_closed_window_no_longer_follows_its_file(launch, answer, tmp_path):
    closed, still_open = edited(launch), launch()
    answer(tmp_path / "a.kex")
    closed.trigger("save")
    still_open.trigger("open")
    closed.window.close()
    (tmp_path / "a.kex").unlink()
    still_open.wait(lambda: still_open.document.unsaved)
    assert not closed.settle().document.unsaved
