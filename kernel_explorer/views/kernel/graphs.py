"""The Weisfeiler–Lehman kernel for two graphs: the names of their nodes, counted and multiplied."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import chain, count, product

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.graphs import draw_graph
from kernel_explorer.drawing.products import draw_products
from kernel_explorer.drawing.words import MARGIN, draw_heading
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import Graph, WeisfeilerLehman
from kernel_explorer.kernels.graph import names_by_round
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.kernel.settings import KernelSettings
from kernel_explorer.views.kernel.trick import chosen_rows

_ALPHABET = "ABDEFGHIJLMNOPQRSTUVWXYZ"  # C and K already mean the price and the Gram matrix


@dataclass(frozen=True, eq=False)
class TwoGraphs:
    graphs: tuple[Graph, Graph]  # x and z
    rounds: int
    letters: tuple[tuple[str, ...], ...]  # for each graph, each node's name after the last round
    meanings: tuple[str, ...]  # of the names of every round, such as "D = A(A, B)"
    counts: Array  # a row for each graph, and a column for each name
    value: float  # k(x, z)


def _letters() -> Iterator[str]:
    """The single letters, then AA, AB and so on."""
    for length in count(1):
        yield from map("".join, product(_ALPHABET, repeat=length))


def two_graphs(kernel: WeisfeilerLehman, x: Graph, z: Graph) -> TwoGraphs:
    numbers: dict[Hashable, int] = {}
    named = [names_by_round(graph, kernel.rounds, numbers) for graph in (x, z)]
    made_of = {name: description for description, name in numbers.items()}
    letter: dict[int, str] = {}
    meanings, unused = [], _letters()

    def spelt(name: int) -> tuple[str, ...]:
        """The letters of the node and of its neighbours in the round before."""
        description = made_of[name]
        assert isinstance(description, tuple)
        own, *near = (letter[each] for each in description)
        return own, *sorted(near)

    for label in sorted({*x.labels, *z.labels}):
        letter[numbers[label]] = next(unused)
        meanings.append(letter[numbers[label]])
    for in_x, in_z in zip(named[0][1:], named[1][1:], strict=True):
        for name in sorted({*in_x, *in_z}, key=spelt):
            own, *near = spelt(name)
            letter[name] = next(unused)
            meanings.append(f"{letter[name]} = {own}({', '.join(near)})")
    tallies = [Counter(chain(*rounds)) for rounds in named]
    counts = np.array([[tally[name] for name in letter] for tally in tallies], float)
    shared_first = np.argsort(~counts.all(axis=0), kind="stable")  # a long table loses its end
    return TwoGraphs(
        (x, z),
        kernel.rounds,
        tuple(tuple(letter[name] for name in rounds[-1]) for rounds in named),
        tuple(meanings[i] for i in shared_first),
        counts[:, shared_first],
        float(kernel(np.array([x]), np.array([z]))[0, 0]),
    )


def compute(request: Request) -> Iterator[TwoGraphs]:
    scene = request.fitted.scene
    if not isinstance(scene.kernel, WeisfeilerLehman) or len(scene.data) < 2:
        raise Unavailable("This picture needs two graphs, and the Weisfeiler–Lehman kernel by itself. Try the graphs.")
    x, z = chosen_rows(scene, request.view.get(KernelSettings))
    yield two_graphs(scene.kernel, scene.data.items[x], scene.data.items[z])


def draw_two_graphs(context: PaintContext, figure: TwoGraphs) -> None:
    ink, px = context.ink, context.theme.px
    beside_markers = context.scene.view.side == "kernel"
    rect = draw_heading(
        ink,
        context.rect,
        f"These two graphs have k = {number(figure.value, 2)}",
        f"A letter on a node is its name after {counted(figure.rounds, 'round')}.",
        ink.hint("Click a marker to make it x.") if beside_markers else "",
        share=0.14,
    ).adjusted(px(MARGIN), px(4), -px(MARGIN), -px(6))
    if rect.width > px(640):
        drawings = rect._replace(width=0.42 * rect.width)
        table = rect.adjusted(drawings.width + px(20), 0, 0, 0)
        first = drawings._replace(height=drawings.height / 2 - px(12))
        second = drawings.below(first.bottom + px(24))
    else:
        drawings = rect._replace(height=min(0.5 * rect.width, 0.36 * rect.height))
        table = rect.below(drawings.bottom + px(4))
        first = drawings._replace(width=drawings.width / 2)
        second = first._replace(left=first.right)
    for place, title, graph, letters in zip((first, second), "xz", figure.graphs, figure.letters, strict=True):
        ink.rich(place.left + px(2), place.top + px(8), f"<i>{title}</i>", size=14)
        draw_graph(ink, place.adjusted(px(4), px(4), -px(4), -px(4)), graph, letters)
    results = (
        ("φ(<i>x</i>)·φ(<i>z</i>), their sum", float(figure.counts[0] @ figure.counts[1])),
        ("k = sum / (‖φ(<i>x</i>)‖ ‖φ(<i>z</i>)‖)", figure.value),
    )
    draw_products(ink, table, ("name", "in x", "in z"), figure.meanings, figure.counts, results)
