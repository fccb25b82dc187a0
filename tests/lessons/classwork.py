"""A lesson as JSON that a test can change, and the commands that hand it out, solve it and grade it."""

import copy
import csv
import json

from kernel_explorer.cli.main import main

TWO_POINTS = {
    "data": {"classes": ["a", "b"], "points": [[-1, 0, 0], [1, 0, 1]]},
    "kernel": "linear",
    "model": {"name": "svc", "C": 10},
}
MOONS = {"source": {"name": "moons", "n": 30}, "kernel": "rbf(gamma=1)", "model": {"name": "svc", "C": 10}}
_WEEK = {
    "format": "kernel-explorer lesson",
    "version": 2,
    "title": "Margins, week 3",
    "steps": [
        {
            "title": "A narow band",
            "scene": TWO_POINTS,
            "question": {"kind": "number", "prompt": "How wide is the band?", "answer": 2},
        },
        {
            "title": "Reach",
            "scene": MOONS,
            "question": {
                "kind": "choice",
                "prompt": "What does a larger gamma do to the reach?",
                "options": [
                    {"text": "It shortnes it", "right": True},
                    {"text": "It lengthens it"},
                    {"text": "Nothing"},
                ],
            },
        },
        {
            "title": "Soften it",
            "scene": TWO_POINTS,
            "task": "Make the band wider than 3.",
            "controls": ["C"],
            "goal": {"conditions": [{"measure": "margin", "is": ">", "value": 3}], "solution": {"C": 0.25}},
        },
        {
            "title": "The loss",
            "scene": MOONS,
            "question": {"kind": "text", "prompt": "Name the SVM's loss.", "accept": ["hinge"]},
        },
    ],
}
ADDED = {"title": "Count", "scene": MOONS, "question": {"kind": "number", "prompt": "How many points?", "answer": 30}}


def week():
    """Four marks, and no ids."""
    return json.loads(json.dumps(_WEEK))


def added():
    return copy.deepcopy(ADDED)


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def write(path, document):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


def solve(lesson, path, name="Ada", **firsts):
    """The model hand-in, but for the first answers of some steps: step_2="Nothing"."""
    path.parent.mkdir(exist_ok=True)
    assert main(["lessons", str(lesson), "--solve", str(path)]) == 0
    document = read(path) | {"name": name}
    for key, answer in firsts.items():
        document["steps"][int(key.removeprefix("step_")) - 1]["question"]["first"] = answer
    return write(path, document)


def hand_out(lesson, path):
    assert main(["lessons", str(lesson), "--student-copy", str(path)]) == 0
    return path


def rows_of(lesson, folder, *options):
    """By file."""
    output = folder.parent / "marks.csv"
    assert main(["grade", str(lesson), str(folder), "-o", str(output), *options]) == 0
    with output.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def scores(lesson, folder):
    """By name: '3/4', and any problem."""
    rows = rows_of(lesson, folder).values()
    return {row["name"]: f"{row['marks']}/{row['out_of']} {row['problem']}".strip() for row in rows}
