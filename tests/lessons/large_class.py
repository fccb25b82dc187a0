"""A class of 150 that answers a personal homework well, badly and by copying, as Canvas and Moodle would pack it."""

import json
import zipfile
from dataclasses import dataclass, replace

from sklearn.svm import SVC

from kernel_explorer.lessons.homework.dealing import Dealer
from kernel_explorer.lessons.homework.hand_in import Answers, hand_in_bytes
from kernel_explorer.lessons.homework.model_answers import model_hand_in
from tests.lessons.own_points import document, lesson_of

SCENE = {"source": {"name": "moons", "n": 30, "seed": 1}, "kernel": "rbf(gamma=2)", "model": {"name": "svc", "C": 10}}
STEPS = [
    {
        "id": "b",
        "title": "The intercept",
        "personal": True,
        "scene": SCENE,
        "question": {"kind": "number", "prompt": "What is b?", "answer": "intercept", "within": "0.001", "marks": 2},
    },
    {
        "id": "picks",
        "title": "Support vectors",
        "personal": True,
        "scene": SCENE,
        "question": {"kind": "support", "prompt": "Pick them.", "marks": 4},
    },
    {
        "id": "smooth",
        "title": "Smoother",
        "personal": True,
        "scene": SCENE | {"kernel": "rbf(gamma=300)"},
        "task": "Leave at most 15 support vectors.",
        "controls": ["gamma"],
        "goal": {
            "conditions": [{"measure": "support_vectors", "is": "<=", "value": 15}],
            "solution": {"gamma": 1},
            "marks": 3,
        },
    },
    {
        "id": "loss",
        "title": "The loss",
        "question": {"kind": "text", "prompt": "Name the loss.", "accept": ["hinge"]},
    },
    {"id": "why", "title": "Why?", "question": {"kind": "text", "prompt": "Explain."}},
]
HOMEWORK = document(*STEPS)
SIZE, OUT_OF = 150, 10


@dataclass
class Student:
    number: int
    hand_in: bytes | None
    marks: float | None

    def __post_init__(self):
        self.id, self.name = f"{7_000_000 + 13 * self.number:08}", f"Given{self.number:03} Family{self.number:03}"
        self.email, self.words = f"mail{self.number:03}@example.edu", f"Reason{self.number:03}"


def students():
    """scikit-learn works out each student's answers, from their own points."""
    lesson, found = lesson_of(HOMEWORK), [Student(i, None, None) for i in range(SIZE)]
    dealer = Dealer(lesson)
    for student in found[:140]:
        steps = dealer.dealt(student.id).steps
        first, second = (SVC(C=10, gamma=2, tol=1e-10).fit(s.scene.data.items, s.scene.data.targets) for s in steps[:2])
        b, picks, loss, student.marks = first.intercept_[0], second.support_.tolist(), "Hinge", OUT_OF
        model = model_hand_in(lesson, student.id)
        work = {each.key: each for each in model.steps}
        if student.number >= 100:
            half = len(picks) // 2
            b, picks, loss, student.marks = b + 0.1, picks[:half], "square", 400 * half // len(picks) / 100
            del work["smooth"]
        for key, answer in {"b": f"{b:.5f}", "picks": tuple(picks), "loss": loss, "why": student.words}.items():
            work[key] = replace(work[key], answers=Answers(work[key].answers.kind, answer, answer))
        saved = f"2030-01-01T10:{student.number // 60:02}:{student.number % 60:02}+00:00"
        student.hand_in = hand_in_bytes(replace(model, name=student.name, steps=tuple(work.values()), saved=saved))
    for student in found[140:146]:  # the first four retype the name and the ID, and two upload the file as it is
        entries = json.loads(found[student.number - 140].hand_in)
        entries |= {"name": student.name, "id": student.id} if student.number < 144 else {}
        student.hand_in, student.marks = json.dumps(entries).encode(), 1
    return found


def write_class(folder, platform, everyone):
    """The lesson, the platform's zip, and its gradebook's export."""
    (lesson := folder / "homework.kexl").write_text(json.dumps(HOMEWORK))
    with zipfile.ZipFile(packed := folder / f"{platform}.zip", "w") as archive:
        for each in (each for each in everyone if each.hand_in):
            given, family = each.name.lower().split()
            names = {
                "canvas": f"{family}{given}_{500 + each.number}_{90_000 + each.number}_work.kexh",
                "moodle": f"{each.name}_{800 + each.number}_assignsubmission_file_/work.kexh",
            }
            archive.writestr(names[platform], each.hand_in)
    if platform == "canvas":
        lines = ["Student,ID,SIS User ID,SIS Login ID,Section", "    Points Possible,,,,"]
        lines += [f'"{", ".join(s.name.split()[::-1])}",{500 + s.number},{s.id},{s.email},A' for s in everyone]
    else:
        lines = ['"First name","Last name","ID number",Institution,Department,"Email address"']
        lines += [f"{','.join(s.name.split())},{s.id},,,{s.email}" for s in everyone]
    (roster := folder / f"{platform}-export.csv").write_text("\n".join(lines))
    return lesson, packed, roster
