"""A goal is met only in the ways that its author chose, and alike on every machine."""

import numpy as np
import pytest

from kernel_explorer.lessons.catalogue import TOUR, shipped_names
from kernel_explorer.lessons.goals import judge
from kernel_explorer.lessons.homework.student_copy import student_copy
from kernel_explorer.lessons.lesson import Condition
from kernel_explorer.lessons.lesson_file import lesson_from_json
from kernel_explorer.lessons.measures import measure, parse_condition
from kernel_explorer.lessons.meters import meter, metered
from kernel_explorer.lessons.reading import state_after
from tests.lessons.classwork import hand_out, read, scores, solve, write
from tests.lessons.wording import recruiting, step_of

FEW = [{"measure": "errors", "is": "<=", "value": 1}, {"measure": "support_vectors", "is": "<", "value": 25}]
ERASE = {"keep": list(range(20))}


def lesson_with(controls=("C",), **goal):
    scene = {"source": {"name": "moons"}, "kernel": "rbf(gamma=1)", "model": {"name": "svc", "C": 1}}
    step = {"title": "Few", "scene": scene, "task": "Do it.", "controls": list(controls)}
    return {"title": "Goals", "steps": [step | {"goal": {"conditions": FEW, "solution": {"C": 100}} | goal}]}


def met(step, moves):
    return judge(step, state_after(step, moves)).met


def conditions_hold(step, moves):
    return all(each.holds(measure(each.measure, state_after(step, moves))) for each in step.goal.conditions)


@pytest.mark.parametrize("controls", [["C"], ["C", "data"], ["C", "scores-options"]])
def test_a_goal_solved_by_sliders_does_not_yield_to_edits(controls):
    lesson = lesson_from_json(lesson_with(controls))
    heavy = {"weigh": [[point, 100] for point in range(100)]}
    for step in (lesson.steps[0], student_copy(lesson).steps[0]):
        assert conditions_hold(step, ERASE) and conditions_hold(step, heavy)
        assert not met(step, ERASE) and not met(step, heavy)
        assert met(step, {"C": 100}) and met(step, {"C": 100, "add": [[-1, 0.3, 0]]})


@pytest.mark.parametrize(
    ("task", "shown", "hidden"),
    [
        ("Get the test error under 8%.", ["test_error < 0.08"], ["edited_points = 0", "support_vectors > 8"]),
        ("Get $\\|w\\| < 1.5$, with at most 1,200 errors.", ["norm < 1.5", "errors <= 1200"], ["at_bound >= 1"]),
        ("Beat −81.", ["log_evidence > -81"], ["margin < 81"]),
        ("Keep 10 points, and bring f within 0.05 of 0.", ["probe_f = 0 ± 0.05"], ["points = 10", "C < 10"]),
        (
            "Get α over 0 for point 5, at $x_1$, with $R^2$ high.",
            [],
            ["errors = 0", "at_bound < 5", "norm > 1", "dual < 2"],
        ),
        ("Halve the slope of 0.418, to within 0.02.", [], ["weight 0 = 0.209 ± 0.02"]),
        ("Get the margin over 3.", [], ["margin > 3", "support_vectors >= 3"]),
    ],
)
def test_a_meter_tells_only_a_target_that_the_task_states(task, shown, hidden):
    assert metered(task, tuple(map(parse_condition, hidden + shown))) == tuple(map(parse_condition, shown))


@pytest.mark.parametrize("text", ["accuracy > 0.9", "norm < 1.5", "log_evidence > -81", "probe_f = 0 ± 0.05"])
def test_a_meters_dot_is_in_the_zone_just_when_the_condition_holds(text):
    condition = parse_condition(text)
    for value in [*(condition.value + np.array([-0.5, -0.06, -0.04, -1e-4, 1e-4, 0.04, 0.06, 9e9])), np.inf]:
        drawn = meter(condition, value)
        assert 0 <= drawn.place <= 1 and (drawn.zone[0] <= drawn.place <= drawn.zone[1]) == condition.holds(value)


def test_points_that_an_offered_control_makes_are_no_edit():
    (step,) = lesson_from_json(lesson_with(["n"], solution={"n": 20})).steps
    assert met(step, {"n": 20}) and not met(step, ERASE)


@pytest.mark.parametrize("goal", [{"counts": ["points"]}, {"solution": ERASE}])
def test_an_author_can_choose_that_edits_count(goal):
    (step,) = lesson_from_json(lesson_with(**goal)).steps
    assert met(step, ERASE) and not met(step, {"weigh": [[point, 100] for point in range(100)]})


def test_a_support_vector_is_recruited_by_neither_weights_nor_deletions():
    step = recruiting()
    light = {"weigh": [[point, 0.001] for point in range(20)]}
    assert conditions_hold(step, light) and not met(step, light)
    assert met(step, step.goal.solution) and not met(step, {"delete": [0], **step.goal.solution})


def test_the_grader_refuses_erased_points_too(tmp_path):
    header = {"format": "kernel-explorer lesson", "version": 2}
    solve(write(tmp_path / "cheat.kexl", header | lesson_with(solution=ERASE)), tmp_path / "in" / "a.kexh")
    document = read(path := tmp_path / "in" / "a.kexh")
    lesson = write(tmp_path / "lesson.kexl", header | lesson_with())
    write(path, read(solve(lesson, path)) | {"steps": document["steps"]})
    assert scores(lesson, path.parent)["Ada"].startswith(
        "0/1 Step 1: the scene misses the goal (it must be met without"
    )


def test_rounding_does_not_decide_a_comparison():
    for share, found in ((0.05, 1 - 0.95), (0.1, 1 - 0.9)):
        assert found != share
        holding = [sign for sign in ("<", "<=", "=", ">=", ">") if Condition("test_error", sign, share).holds(found)]
        assert holding == ["<=", "=", ">="]


@pytest.mark.parametrize("course", [name for name in shipped_names() if name != TOUR])
def test_a_course_earns_every_mark_with_another_machines_last_bits_and_is_called_practice(course, tmp_path, capsys):
    random = np.random.default_rng(0)

    def nudge(value):
        return float(np.nextafter(value, random.choice([-np.inf, np.inf]))) if isinstance(value, float) else value

    document = read(path := solve(course, tmp_path / "in" / "a.kexh"))
    scenes = [work[key] for work in document["steps"] for key in ("scene", "start") if key in work]
    for scene in scenes + [scene["pinned"] for scene in scenes if "pinned" in scene]:
        if scene["source"] and scene["data"]["kind"] == "vector":
            scene["data"]["points"] = [[nudge(value) for value in point] for point in scene["data"]["points"]]
    for step in document["edition"]["steps"]:
        step["points"] = nudge(step["points"])
    write(path, document)
    marks, out_of = scores(course, path.parent)["Ada"].split("/")
    assert marks == out_of and "answers are public" in capsys.readouterr().err


def test_handing_out_a_course_or_a_part_of_one_says_that_it_is_practice(tmp_path, capsys):
    lesson = read(hand_out("tour", tmp_path / "tour.kexl"))
    assert "answers are public" in capsys.readouterr().err
    hand_out(write(tmp_path / "mine.kexl", lesson | {"id": "mine"}), tmp_path / "copy.kexl")
    assert "3 of its steps come from a course" in capsys.readouterr().err


def test_whoever_meets_the_challenge_of_margins_passes_its_test():
    trap, challenge, test = (
        step_of("margins", title) for title in ("γ and C", "Let some points go", "Judge it on new points")
    )
    settings = [{"gamma": gamma} for gamma in np.geomspace(0.1, 100, 31).tolist()]
    obeying = [moves for moves in settings if met(challenge, moves)]
    assert len(obeying) >= 5 and all(measure("test_error", state_after(test, moves)) < 0.05 for moves in obeying)
    assert all(measure("errors", state_after(challenge, moves)) > 0 for moves in obeying)
    perfect = {"C": 1000, "gamma": 1.9}
    assert met(trap, perfect) and not met(challenge, perfect)
    assert measure("test_error", state_after(test, perfect)) >= 0.05 and test.goal is None
    assert "trap" in trap.goal.done
