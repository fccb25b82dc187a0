from playwright.sync_api import expect

from tests.lessons.talk import talk_file


def test_a_text_takes_the_page_and_a_written_answer_has_lines(visit, tmp_path):
    visitor = visit().open("~ada/explorer/")
    page = visitor.page
    with page.expect_file_chooser() as chooser:
        visitor.choose("file", "open")
    chooser.value.set_files(talk_file(tmp_path))
    expect(visitor["lesson-title"]).to_have_text("Today")
    assert page.locator(".lesson").bounding_box()["width"] > 1270
    for title in ("Moons", "Essay"):
        page.keyboard.press("PageDown")
        expect(visitor["lesson-title"]).to_have_text(title)
        expect(visitor["canvas"]).to_have_count(int(title == "Moons"))
    box = visitor["answer-writing"]
    low = box.bounding_box()["height"]
    page.keyboard.type("a line\n" * 8)
    page.keyboard.press("PageUp")
    expect(visitor["canvas"]).to_be_visible()
    page.keyboard.press("PageDown")
    expect(box).to_have_value("a line\n" * 8)
    assert box.bounding_box()["height"] > low
    visitor["answer-commit"].click()
    expect(visitor["question"]).to_contain_text("Recorded")
