"""Giving each student a sound variant of every personal step."""

from collections import Counter
from dataclasses import replace

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.homework.hand_in import HandIn
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.homework.tickets import seed_of, tickets
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.lessons.variants import Chain, chains_of
from kernel_explorer.lessons.vetting import Vetted, vet

DEALT_TO_ANOTHER = "the work was done on points that were dealt to another student ID"
_LEAST_SOUND = 0.2  # of a step's variants. All of an ID's tickets then miss once in five billion times


class Dealer:
    """A student copy lists its sound seeds, since it lacks the answers to try them with. Any other lesson is tried."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.chains = lesson, chains_of(lesson)
        self._vetted: dict[tuple[Chain, int], Vetted] = {}

    def dealt(self, student_id: str) -> Lesson:
        """The lesson as this student gets it. Without an ID, it has the author's own points."""
        if not (self.chains and normal_id(student_id)):
            return self.lesson
        steps = list(self.lesson.steps)
        for chain in self.chains:
            ticket = self.ticket(chain, student_id)
            for index, step in zip(chain.indices, self.variant(chain, seed_of(ticket, chain.size)), strict=True):
                steps[index] = replace(step, ticket=ticket)
        return replace(self.lesson, steps=tuple(steps))

    def ticket(self, chain: Chain, student_id: str) -> str:
        row, listed = tickets(self.lesson.id, chain.steps[0].id, student_id), self._listed(chain)
        for ticket in row:
            seed = seed_of(ticket, chain.size)
            if seed in listed if listed else not self._tried(chain, seed).fault:
                return ticket
        fault = self._tried(chain, seed_of(row[0], chain.size)).fault
        raise InputError(f"{chain.name}: no sound points can be dealt. On the first that were tried, {fault}")

    def variant(self, chain: Chain, seed: int) -> tuple[Step, ...]:
        return chain.variant(seed) if self._listed(chain) else self._tried(chain, seed).steps

    def sound_seeds(self, chain: Chain) -> tuple[int, ...]:
        """It tries every variant, and refuses a step that has too few sound ones."""
        if listed := self._listed(chain):
            return listed
        faults = [self._tried(chain, seed).fault for seed in range(chain.size)]
        sound = tuple(seed for seed, fault in enumerate(faults) if not fault)
        if len(sound) < _LEAST_SOUND * chain.size:
            ((commonest, _),) = Counter(filter(None, faults)).most_common(1)
            raise InputError(
                f"{chain.name}: only {len(sound)} of its {chain.size} variants are sound, which is too few to deal. "
                f"For example, {commonest}"
            )
        return sound

    def _listed(self, chain: Chain) -> tuple[int, ...]:
        return chain.steps[0].seeds if self.lesson.student_copy else ()

    def _tried(self, chain: Chain, seed: int) -> Vetted:
        if (chain, seed) not in self._vetted:
            self._vetted[chain, seed] = vet(chain, seed, self.lesson.student_copy)
        return self._vetted[chain, seed]


def with_sound_seeds(lesson: Lesson) -> Lesson:
    """The lesson, ready to have its answers taken out. It takes some seconds for each personal step."""
    dealer = Dealer(lesson)
    seeds = {chain.indices.start: dealer.sound_seeds(chain) for chain in dealer.chains}
    return replace(lesson, steps=tuple(replace(step, seeds=seeds.get(i, ())) for i, step in enumerate(lesson.steps)))


def claimed_ticket(hand_in: HandIn, ticket: str) -> str:
    """A ticket of the hand-in's, if it was dealt to the hand-in's ID. Raises InputError otherwise."""
    if not normal_id(hand_in.id):
        raise InputError("it is personal, and the hand-in has no student ID")
    if not (ticket and hand_in.edition):
        raise InputError("it is personal, but the work was done on the points that everyone has")
    first = next(step for step in hand_in.edition.steps if step.ticket == ticket)
    if ticket not in tickets(hand_in.edition.lesson, first.id, hand_in.id):
        raise InputError(DEALT_TO_ANOTHER)
    return ticket
