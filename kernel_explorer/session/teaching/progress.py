"""A student's progress through one lesson: the place, the answers, and the goals met."""

from collections.abc import Iterable

from kernel_explorer.lessons.catalogue import shipped_names
from kernel_explorer.lessons.goals import started_from
from kernel_explorer.lessons.homework.dealing import Dealer
from kernel_explorer.lessons.homework.grading import Graded, items_of
from kernel_explorer.lessons.homework.hand_in import HandIn, time_now
from kernel_explorer.lessons.homework.marking import Mark, Marker
from kernel_explorer.lessons.homework.outline import outline_of
from kernel_explorer.lessons.homework.saved_work import SavedWork
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.lessons.progress import digest, earlier_steps, goal_key, scene_key, step_keys
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.host import Preferences
from kernel_explorer.session.unsaved.keeper import Keeper

LAST_STUDENT_ID = "student-id"  # a preference
_MOST_PLACES = 20  # one for each of the lessons that share a title


class Progress:
    """A rehearsal, which has no keeper, is a lecturer's trial of a lesson. Its answers are not stored."""

    def __init__(self, lesson: Lesson, keeper: Keeper | None, preferences: Preferences, student_id: str = "") -> None:
        """Personal steps are dealt to `student_id`, or else to the ID that was last used with this lesson."""
        self._preferences, self._id_key = preferences, f"student-ids/{lesson.id}"
        self.student_id = student_id if normal_id(student_id) else preferences.get(self._id_key) if keeper else ""
        dealer = Dealer(lesson)
        self.undealt, self.chains, lesson = lesson, dealer.chains, dealer.dealt(self.student_id)
        self.lesson, self.work, self._marker = lesson, SavedWork(lesson, keeper), Marker(lesson)
        self.keys, self._rehearsal = [step.id for step in lesson.steps], keeper is None
        self.later_starts: dict[int, Scene | None] = {}  # of steps whose goal stays on record as it was first met
        self.scene_keys = [
            scene_key(digest(lesson.id, step.id, outline.scene.local_key), step)
            for step, outline in zip(lesson.steps, self.work.outline.steps, strict=True)
        ]
        self._places, self._done_earlier = f"places/{lesson.id}", f"done-earlier/{lesson.id}"
        earlier = list(zip(step_keys(lesson), lesson.steps, strict=True))  # as 1.6.0 named them
        self.earlier_scene_keys = [scene_key(key, step) for key, step in earlier]
        self._ticks = [f"met/{goal_key(key, step)}" for key, step in earlier]

    @property
    def place(self) -> int:
        return next((self.keys.index(key) for key in self._all_places() if key in self.keys), 0)

    @place.setter
    def place(self, index: int) -> None:
        others = [key for key in self._all_places() if key not in self.keys]
        self._preferences.set(self._places, " ".join([self.keys[index], *others][:_MOST_PLACES]))

    @property
    def reached(self) -> set[int]:
        """The steps whose goal has been met at some time."""
        return {index for index, work in self.work.all().items() if work.scene} | self.ticked

    @property
    def ticked(self) -> set[int]:
        """The goals that were met with no scene to prove it now: in 1.3.0 or before, or before a course was changed."""
        ticks = (index for index, tick in enumerate(self._ticks) if self._preferences.get(tick))
        return {index for index in ticks if not (self._rehearsal or self.work.has_goal_scene(index))}

    @property
    def done_earlier(self) -> set[int]:
        """The steps of a shipped course that were done before it was changed."""
        ids = self._preferences.get(self._done_earlier).split()
        return {index for index, key in enumerate(self.keys) if key in ids and not self._rehearsal}

    @property
    def restarts(self) -> int:
        return self.work.restarts

    def step(self, index: int) -> Step:
        """As this student meets it."""
        step = self.lesson.steps[index]
        start = self.later_starts.get(index, self.work.of(index).start) if step.continues else None
        return started_from(step, start) if start else step

    def remember_id(self, student_id: str) -> None:
        """A lesson keeps an ID of its own, so that what is typed for another cannot change its points."""
        self.student_id = student_id
        if student_id and not self._rehearsal:
            self._preferences.set(self._id_key, student_id)
            self._preferences.set(LAST_STUDENT_ID, student_id)

    def hand_in(self, name: str) -> HandIn:
        works = tuple(work for work in self.work.all().values() if work.begun)
        outline = outline_of(self.undealt, self.lesson)
        return HandIn(self.lesson.title, name, works, self.restarts, outline, self.student_id, time_now())

    def results(self) -> Graded:
        """As the grader will see them, so far as this copy of the lesson knows the answers. It may take some fits."""
        marks, ticked = {}, self.ticked
        for item in items_of(self.lesson):
            work = self.work.of(item.index)
            if item.kind == "question":
                marks[item] = self._marker.question(item.index, work)
            else:
                marks[item] = Mark(done=bool(work.scene), right=bool(work.scene) or item.index in ticked)
        return Graded("", marks=marks)

    def tick(self, indices: Iterable[int]) -> None:
        for index in indices:
            self._preferences.set(self._ticks[index], "true")

    def clear_ticks(self) -> None:
        self._preferences.remove(self._done_earlier)
        for tick in self._ticks:
            self._preferences.remove(tick)

    def migrate(self, name: str) -> None:
        """Up to 1.1.0, the place and the ticks were kept by step number, under the lesson's name or path.

        Later they were kept by key. Either way, those of a course's earlier steps pass to the steps that replaced them.
        """
        stored, key, earlier = self._preferences, f"lessons/{digest(name)}", earlier_steps(name, self.lesson)
        indices = [each.index for each in earlier] or list(range(len(self.keys)))
        if numbers := [int(word) for word in stored.get(key).split() if word.isdecimal()]:
            self.place = indices[min(numbers[0], len(indices) - 1)]
            self.tick(indices[number] for number in numbers[1:] if number < len(indices))
            stored.remove(key)
        restarts = stored.get(f"restarts/{digest(self.lesson.title, False)}")  # up to 1.6.0
        if restarts.isdecimal() and int(restarts) > self.restarts:
            self.work.restarts = int(restarts)
        places = self._all_places()
        for each in earlier:
            if each.key in places and not set(places) & set(self.keys):
                self.place = each.index
            if stored.get(tick := f"met/{each.goal_key}") and each.goal_key and tick != self._ticks[each.index]:
                self.tick([each.index])
                stored.remove(tick)
        if name in shipped_names():
            self._keep_what_was_done()

    def _keep_what_was_done(self) -> None:
        """A course is for practice, so its steps stay done when their scenes or questions change.

        This happens once for each edition, or else starting over would not last.
        """
        stored, key = self._preferences, f"editions/{self.lesson.id}"
        asked = [(step.question and step.question.id, step.goal) for step in self.work.outline.steps]
        if stored.get(key) == (edition := digest(self.scene_keys, asked)):
            return
        stored.set(key, edition)
        works, done = self.work.of_any_edition(), set(stored.get(self._done_earlier).split())
        for index, step in enumerate(self.lesson.steps):
            own, present = [work for work in works if work.key == step.id], self.work.of(index)
            met, answered = any(work.scene for work in own), any(work.answers for work in own)
            if step.goal and met and not present.scene:
                self.tick([index])
            if met or (answered and not step.goal):
                done.add(step.id)
        if done:
            stored.set(self._done_earlier, " ".join(sorted(done)))

    def _all_places(self) -> list[str]:
        return self._preferences.get(self._places).split()
