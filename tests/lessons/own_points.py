"""A lesson with personal steps, as JSON that a test can change."""

import copy

from kernel_explorer.lessons.lesson_file import lesson_from_json

MOONS = {"source": {"name": "moons", "n": 40, "seed": 1}, "kernel": "rbf(gamma=200)", "model": {"name": "svc", "C": 10}}
_STEPS = [
    {
        "id": "islands",
        "title": "Islands",
        "personal": True,
        "scene": MOONS | {"split": {"fraction": 0.4}},
        "question": {"kind": "number", "prompt": "What is b?", "answer": "intercept", "within": "0.01%", "marks": 2},
        "task": "Make no test error.",
        "controls": ["gamma"],
        "goal": {
            "conditions": [{"measure": "test_error", "is": "=", "value": 0}],
            "solution": {"gamma": 2},
            "marks": 3,
        },
    },
    {
        "id": "flowers",
        "title": "Flowers",
        "personal": True,
        "scene": {"source": {"name": "iris"}, "split": {"fraction": 0.3}},
        "question": {"kind": "number", "prompt": "How many support vectors?", "answer": "support_vectors"},
    },
    {
        "id": "loss",
        "title": "The loss",
        "scene": MOONS,
        "question": {"kind": "text", "prompt": "Name the loss.", "accept": ["hinge"]},
    },
]


def document(*steps):
    """By default it is worth 7 marks, of which 6 are personal."""
    steps = copy.deepcopy(list(steps) or _STEPS)
    return {"format": "kernel-explorer lesson", "version": 4, "title": "Own points", "id": "own", "steps": steps}


def lesson_of(entries):
    return lesson_from_json({key: entries[key] for key in ("title", "id", "steps")})


def one_step(scene=MOONS, **entries):
    return lesson_of(document({"id": "one", "title": "One", "personal": True, "scene": scene, **entries}))
