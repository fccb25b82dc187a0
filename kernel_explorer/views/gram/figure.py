"""The Gram matrix of the training points, its eigenvalues and eigenfunctions, and Mercer's verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.field import Field, kernel_field, signed_codes
from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.analysis.spectrum import Spectrum, gram_matrix, orientation, spectrum
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings, choice
from kernel_explorer.views.canvas.exact import exact_scene
from kernel_explorer.views.common.pairs import data_kernel
from kernel_explorer.views.common.panels import panel_box, panel_key, passes
from kernel_explorer.views.common.thumbnail import curve_places
from kernel_explorer.views.gram.by_hand import LARGEST, SHORTEST, HandGram, hand_gram
from kernel_explorer.views.gram.mix import Mixes, mixes_of
from kernel_explorer.views.gram.pair import PairTest, worst_pair
from kernel_explorer.views.gram.ripples import Ripples, ripples

SAMPLE, DRAG_SAMPLE = 500, 160


@dataclass(frozen=True)
class GramSettings(Settings):
    """The mercer page shows the least eigenvalue's vector on the points."""

    key = "gram"

    page: Literal["matrix", "eigenvalues", "eigenfunction", "sum", "mercer", "pair", "mix", "by-hand"] = choice(
        "matrix",
        {
            "matrix": "Matrix",
            "eigenvalues": "Eigenvalues",
            "eigenfunction": "Eigenfunction",
            "sum": "Sum",
            "mercer": "Mercer",
            "pair": "Two points",
            "mix": "Mixes",
            "by-hand": "By hand",
        },
        "The matrix, its eigenvalues, an eigenfunction, Mercer's sum or test, or a 3×3 matrix of your own.",
    )
    number: int = parameter(
        1,
        symbol="Number",
        slider=Range(1, 20),
        least=1,
        most=1000,
        help="Which eigenfunction, counting from the one with the largest eigenvalue.",
    )
    terms: int = parameter(
        1, symbol="Terms", slider=Range(1, 20), least=1, most=1000, help="How many terms of Mercer's sum to add up."
    )
    mix: float = parameter(
        20.0,
        symbol="Mix",
        word="in degrees",
        slider=Range(-180, 180),
        least=-180,
        most=180,
        help="The weights of the two points are the cosine and the sine of this angle.",
    )
    entries: tuple[float, float, float, float, float, float] = (1, 1, 1, 0.5, 0.3, 0.3)  # xx, zz, uu, xz, xu, zu
    held: bool = False  # by hand, the diagonal stays as it is, and the other entries within ±0.9
    bare: bool = False  # the matrix comes without Mercer's verdict and the count of eigenvalues
    point: int = -1  # the id of x in Mercer's sum for one feature; the middle point where there is no such id

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.entries[:3]) < SHORTEST or max(map(abs, self.entries)) > LARGEST:
            raise InputError(
                f"The matrix's entries are at most {LARGEST:g} in size, and at least {SHORTEST} on its diagonal."
            )


@dataclass(frozen=True, eq=False)
class GramFigure:
    page: str
    rows: Array  # the point of each row of the matrix
    spectrum: Spectrum
    valid: bool
    verdict: str  # empty on a bare page
    shade: Array  # the matrix as signed codes
    reach: float  # its largest |entry|
    index: int | None = None  # of the eigenvector on show
    vector: Array | None = None
    box: Box | None = None  # the plane that it is drawn on
    field: Field | None = None  # its eigenfunction, for two features
    curve: Array | None = None  # and for one
    sums: tuple[Array, Array] | None = None  # Mercer's sum before and after the term at `index`
    exact: Array | None = None  # the matrix of the kernel that this one approximates

    @property
    def error(self) -> float:
        """The root mean square of the difference from `exact`, or 0 if that is only rounding."""
        assert self.exact is not None
        found = float(np.sqrt(np.mean((self.spectrum.matrix - self.exact) ** 2)))
        return found if found > 1e-9 else 0.0


AnyGramFigure = GramFigure | HandGram | Ripples | PairTest | Mixes


def sorted_sample(scene: Scene, size: int = SAMPLE) -> Array:
    """Training rows by class, and within a class by the first feature."""
    data = scene.data
    rows = data.train[steady_sample(data.ids[data.train], size)]
    within = data.items[rows, 0] if data.dimension else data.targets[rows]
    ranks = np.argsort(data.class_order)[data.targets[rows]] if data.classes else np.zeros(len(rows))
    return rows[np.lexsort((within, ranks))]


def spectrum_of(fitted: SceneFit, size: int = SAMPLE) -> Spectrum:
    """The Gram matrix of the rows of `sorted_sample`, with its eigenvalues and eigenvectors."""
    if not len(fitted.scene.data.train):
        raise Unavailable("The Gram matrix compares every two training points, and there are none. Add some.")
    return spectrum(data_kernel(fitted), fitted.scene.inputs[sorted_sample(fitted.scene, size)])


def depends_on(request: Request) -> object:
    settings = request.view.get(GramSettings)
    plane = panel_key(request) if settings.page in ("eigenfunction", "mercer") else None
    return _subject(request.fitted), settings, plane


def partial_sum(found: Spectrum, terms: int) -> Array:
    """Mercer's sum at the points, Σ μvvᵀ, over so many of the largest eigenvalues."""
    return found.vectors[:, :terms] * found.values[:terms] @ found.vectors[:, :terms].T


def compute(request: Request) -> Iterator[AnyGramFigure]:
    fitted, memo, settings = request.fitted, request.memo, request.view.get(GramSettings)
    if settings.page == "by-hand":
        yield hand_gram(settings.entries)
        return
    count = len(fitted.scene.data.train)
    for fine in passes(request):
        size = min(count, SAMPLE if fine else DRAG_SAMPLE)
        if memo.get("subject") != _subject(fitted) or len(memo["gram"].rows) < size:
            memo.update(gram=examined_gram(fitted, size), subject=_subject(fitted))
        figure = _page(request, replace(memo["gram"], page=settings.page), fine)
        yield figure
        has_field = isinstance(figure, GramFigure) and figure.field is not None
        if not has_field and len(memo["gram"].rows) == min(count, SAMPLE):
            return


def _page(request: Request, gram: GramFigure, fine: bool) -> AnyGramFigure:
    settings, found = request.view.get(GramSettings), gram.spectrum
    if gram.page == "eigenfunction":
        return _with_eigenfunction(request, gram, settings.number, fine)
    if gram.page == "sum" and request.fitted.scene.data.dimension == 1:
        return ripples(request.fitted, gram.rows, found, settings.point, settings.terms)
    if gram.page == "sum":
        terms = min(settings.terms, len(gram.rows))
        return replace(gram, index=terms - 1, sums=(partial_sum(found, terms - 1), partial_sum(found, terms)))
    if gram.page == "matrix" and settings.bare:
        return replace(gram, verdict="")
    if gram.page == "pair":
        return worst_pair(gram.rows, found)
    if gram.page == "mix":
        return mixes_of(worst_pair(gram.rows, found))
    if gram.page == "mercer" and found.negative:
        return _with_vector(request, gram, len(gram.rows) - 1)
    return gram


def _subject(fitted: SceneFit) -> object:
    """All that the matrix and its verdict depend on. The model's parameters are not part of it."""
    scene = fitted.scene
    return scene.data, scene.full_kernel, scene.scaled, scene.task, _found_invalid(fitted)


def _found_invalid(fitted: SceneFit) -> bool:
    """Whether the solver, which looks at all the points, found the kernel not to be valid."""
    return fitted.fit.has_model and not fitted.fit.valid_kernel


def examined_gram(fitted: SceneFit, size: int = SAMPLE) -> GramFigure:
    found, rows = spectrum_of(fitted, size), sorted_sample(fitted.scene, size)
    sampled, reach = len(rows) < len(fitted.scene.data.train), float(np.abs(found.matrix).max())
    fails_in_full = sampled and _found_invalid(fitted)
    if found.negative:
        verdict = f"Fails Mercer's test: the least eigenvalue is {number(found.least)}."
    elif fails_in_full:
        verdict = "Fails Mercer's test on all the points, though this sample passes."
    elif data_kernel(fitted).always_valid:
        verdict = "Passes Mercer's test, as this kernel does on any points."
    else:
        verdict = f"Passes Mercer's test on {'this sample' if sampled else 'these points'}; on others it may not."
    valid, shade = not (found.negative or fails_in_full), signed_codes(found.matrix, reach)
    exact = exact_scene(fitted.scene)
    matrix = gram_matrix(exact.kernel, fitted.scene.inputs[rows]) if exact else None
    return GramFigure("", rows, found, valid, verdict, shade, reach, exact=matrix)


def _with_vector(request: Request, gram: GramFigure, index: int) -> GramFigure:
    data = request.fitted.scene.data
    vector, ids = gram.spectrum.vectors[:, index], data.ids[gram.rows]
    vector = vector * orientation(vector, ids, request.memo.get("vector"))
    request.memo["vector"] = vector, ids
    return replace(gram, index=index, vector=vector, box=panel_box(request)[0] if data.dimension == 2 else None)


def _with_eigenfunction(request: Request, gram: GramFigure, wanted: int, fine: bool) -> GramFigure:
    """ψ(u) = Σ vⱼk(xⱼ, u)/μ, which at the points is the eigenvector v itself."""
    usable = np.flatnonzero(np.abs(gram.spectrum.values) > 1e3 * gram.spectrum.noise)
    if not len(usable):
        raise Unavailable("Every eigenvalue is 0 here, so there is no eigenfunction. Move the points, or add some.")
    index = int(usable[min(wanted, len(usable)) - 1])
    gram, scene = _with_vector(request, gram, index), request.fitted.scene
    assert gram.vector is not None
    kernel, centres = data_kernel(request.fitted), scene.inputs[gram.rows]
    coef = gram.vector / gram.spectrum.values[index]
    if gram.box:
        reach = float(np.abs(gram.vector).max())
        return replace(gram, field=kernel_field(kernel, scene.scaler, centres, coef, gram.box, fine, reach))
    if scene.data.dimension == 1:
        xs = curve_places(scene, Box.around(scene.positions[gram.rows]), 600)
        return replace(gram, curve=np.column_stack([xs, kernel.matvec(scene.scaler(xs[:, None]), centres, coef)]))
    return gram
