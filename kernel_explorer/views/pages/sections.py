"""The pages behind each button of the rail. Tabs, menus and Find all follow from this list."""

from functools import lru_cache, partial

from kernel_explorer.drawing.items import has_pictures
from kernel_explorer.kernels import RBF, Fourier, Polynomial, computes, parts
from kernel_explorer.models import SVC, KernelMean, Ridge
from kernel_explorer.models.stepping import can_be_stepped
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.pages import examples
from kernel_explorer.views.pages.examples import gallery_scene
from kernel_explorer.views.pages.page import Form, TabPage
from kernel_explorer.views.probe.representer import MOST_POINTS
from kernel_explorer.views.registry import VIEWS, listings

_MOST_BY_HAND = 20  # points, beyond which the constraints of the primal are a thicket


def _has_coordinates(scene: Scene) -> bool:
    return scene.data.dimension > 0


def _has_graphs(scene: Scene) -> bool:
    return scene.data.kind == "graph"


def _on_plane(scene: Scene) -> bool:
    return scene.data.dimension == 2


def _is_small_curve(scene: Scene) -> bool:
    return scene.data.dimension == 1 and scene.task == "regression" and len(scene.data.train) <= MOST_POINTS


def _can_fail(scene: Scene) -> bool:
    return not scene.full_kernel.always_valid


def _is_pair(scene: Scene) -> bool:
    return len(scene.data.train) == 2


def _has_pixels(scene: Scene) -> bool:
    return scene.data.pixel_shape is not None


def _has_pictures(scene: Scene) -> bool:
    return has_pictures(scene.data)


def _is_table(scene: Scene) -> bool:
    data = scene.data
    return not data.pixel_shape and (data.dimension > 2 or (data.dimension > 0 and bool(data.file_columns)))


def _has_endless_map(scene: Scene) -> bool:
    return _has_coordinates(scene) and computes(scene.full_kernel, RBF)


def _has_steps(scene: Scene) -> bool:
    return can_be_stepped(scene.model) and len(scene.class_names) <= 2


def _has_waves(scene: Scene) -> bool:
    return isinstance(scene.feature_map, Fourier)


def _has_classes(scene: Scene) -> bool:
    return scene.task == "classification"


def _is_polynomial(scene: Scene) -> bool:
    return any(isinstance(part, Polynomial) for _, part in parts(scene.kernel))


_few_moons = partial(gallery_scene, "moons", "rbf(gamma=2)", n=40, noise=0.15)
_noisy_moons = partial(gallery_scene, "moons", model=SVC(C=1.0), n=200, noise=0.3)

_SECTIONS: dict[str, tuple[TabPage, ...]] = {  # by the view whose listing the section goes by
    "lift": (
        TabPage(
            "lift",
            "Lift",
            "Lift into 3-D",
            "Raise the points until a flat plane separates them.",
            (Form("lift"),),
            "3d, three dimensions, extra dimension, height, hyperplane, landscape, paraboloid",
            partial(gallery_scene, "circles", "linear", n=120, noise=0.06, feature_map="gaussian"),
        ),
    ),
    "feature-space": (
        TabPage(
            "feature-space",
            "Boundary",
            "Feature space",
            "The space in which the boundary is straight.",
            (Form("feature-space", "boundary"),),
            "hyperplane, phi, embedding, linearly separable, hilbert space",
        ),
        TabPage(
            "pca",
            "Kernel PCA",
            "Kernel PCA",
            "The directions in feature space in which the points spread most.",
            (
                Form("feature-space", "pca", "Projection"),
                Form("feature-space", "directions", "Directions", draws_points=True, offered=_on_plane),
            ),
            "pca, kpca, principal component analysis, dimensionality reduction, unsupervised, projection, "
            "principal directions, principal axes",
            partial(gallery_scene, "rings", "rbf(gamma=2)"),
        ),
        TabPage(
            "means",
            "Means",
            "Two means in feature space",
            "Each class as one point, and the distance between the two.",
            (Form("feature-space", "means", offered=_has_classes),),
            "mean embedding, centroid, class centres, distance between distributions",
            partial(gallery_scene, "moons", "rbf(gamma=2)", KernelMean(), n=60),
        ),
        TabPage(
            "waves",
            "Waves",
            "Random features as waves",
            "The products of random waves average out to the RBF kernel.",
            (Form("feature-space", "waves", offered=_has_waves),),
            "rff, cosines, frequency, phase, bochner, random kitchen sinks",
            partial(gallery_scene, "moons", "linear", n=60, feature_map="fourier(gamma=2, count=25)"),
        ),
    ),
    "probe": (
        TabPage(
            "terms",
            "One prediction",
            "The terms of one prediction",
            "Why this answer? What each training point adds to f at one place.",
            (Form("probe", "parts", "Terms"), Form("probe", "dot", "As a dot product")),
            "probe, at the probe, explain, contribution, votes, decision function, predict a new point, "
            "reproducing property, "
            "rkhs, evaluation functional, inner product, beta, weighted sum",
        ),
        TabPage(
            "bumps",
            "Sum of bumps",
            "f as a sum of bumps",
            "Add the support vectors' functions one by one, and see f take shape.",
            (Form("probe", "sum", draws_points=True, offered=_on_plane),),
            "everywhere, expansion, basis functions, bump",
        ),
        TabPage(
            "representer",
            "Representer",
            "The representer theorem",
            "Add to f a part that is 0 at every training point, and see that it only adds penalty.",
            (Form("probe", "representer", draws_points=True, offered=_is_small_curve),),
            "orthogonal, right angles, span, projection, pythagoras, rkhs norm, why bumps",
            examples.few_points_for_ridge,
        ),
        TabPage(
            "draw",
            "Draw",
            "Draw a digit",
            "Draw with the mouse, and watch the prediction follow each stroke.",
            (Form("probe", "draw", offered=_has_pixels),),
            "handwriting, sketch, paint, pad, my own picture, recognise, recognize",
            examples.drawn_digit,
        ),
        TabPage(
            "row",
            "New row",
            "Make up a row",
            "Slide or type the values of a new point, and watch the prediction follow.",
            (Form("probe", "row", offered=_is_table),),
            "what if, made-up, predict my own values, new observation, new case",
            examples.penguins,
        ),
    ),
    "kernel": (
        TabPage(
            "similarity",
            "Similarity",
            "What the kernel measures",
            "How alike the kernel finds two points, by their distance or their angle.",
            (
                Form("kernel", "profile", "Profile", offered=_has_coordinates),
                Form("kernel", "field", "Field", draws_points=True),
            ),
            "similarity, profile, field, width, bandwidth, sigma, gamma, length scale, reach, local, global, shape",
        ),
        TabPage(
            "trick",
            "The trick",
            "The kernel trick",
            "A dot product of features, which the kernel finds without building them.",
            (
                Form("kernel", "taylor", "Taylor series", offered=_has_endless_map),
                Form("kernel", "trick", "Two points", offered=_has_coordinates),
                Form("kernel", "graphs", "Two graphs", offered=_has_graphs),
            ),
            "dot product, phi, taylor series, infinite dimensions, expansion",
            partial(gallery_scene, "xor", "poly(degree=2)", n=40),
        ),
        TabPage(
            "cost",
            "Cost",
            "What explicit features cost",
            "The work of writing out every monomial, against the kernel's.",
            (
                Form("kernel", "count", "Predicting", offered=_has_coordinates),
                Form("kernel", "training", "Training", offered=_has_coordinates),
            ),
            "monomial, number of features, complexity, curse of dimensionality, speed, efficient",
            partial(gallery_scene, "strokes", "poly(degree=3, gamma=0.01)"),
            _is_polynomial,
        ),
    ),
    "gram": (
        TabPage(
            "gram",
            "Matrix",
            "The Gram matrix",
            "The kernel between every two points: all that the model sees of them.",
            (Form("gram", "matrix"),),
            "kernel matrix, similarity matrix, covariance matrix, heat map, heatmap",
            _few_moons,
        ),
        TabPage(
            "eigenvalues",
            "Eigenvalues",
            "Eigenvalues and Mercer's test",
            "Is this a valid kernel? No eigenvalue of its Gram matrix may be negative.",
            (
                Form("gram", "eigenvalues", "Eigenvalues"),
                Form("gram", "mercer", "Mercer's test", draws_points=True, offered=_can_fail),
                Form("gram", "pair", "Two points", offered=_can_fail),
                Form("gram", "mix", "Mixes", offered=_is_pair),
            ),
            "positive semi-definite, psd, positive definite, indefinite, spectrum, rank, eigenvector, false kernel",
            partial(gallery_scene, "moons", "sigmoid(gamma=1)", n=40, noise=0.15),
        ),
        TabPage(
            "mercer-sum",
            "Mercer's sum",
            "Mercer's sum and its eigenfunctions",
            "Build the kernel up from its own features, a term at a time.",
            (Form("gram", "sum", "Sum"), Form("gram", "eigenfunction", "Eigenfunction", draws_points=True)),
            "mercer's theorem, eigendecomposition, low rank, ripples",
            partial(gallery_scene, "wave", "rbf(gamma=0.5)", Ridge(lambda_=0.1), n=10),
        ),
        TabPage(
            "gram-by-hand",
            "By hand",
            "A Gram matrix by hand",
            "Edit a 3×3 matrix, and see whether any vectors have those dot products.",
            (Form("gram", "by-hand"),),
            "cholesky, cauchy-schwarz, yourself, manually",
        ),
    ),
    "solver": (
        TabPage(
            "steps",
            "Steps",
            "The solver, step by step",
            "Watch the α's change until the primal and the dual meet.",
            (Form("solver", "steps", draws_points=True, offered=_has_steps),),
            "smo, training, optimisation, optimization, iterations, convergence, duality gap, algorithm, objective",
            _few_moons,
        ),
        TabPage(
            "loss",
            "Loss",
            "What each point costs",
            "Every training point on its model's loss curve.",
            (Form("solver", "loss"),),
            "hinge loss, loss function, slack, penalty, log loss, soft margin",
        ),
        TabPage(
            "primal",
            "Primal by hand",
            "The primal by hand",
            "Turn and stretch w yourself, until every constraint holds.",
            (Form("solver", "primal", draws_points=True),),
            "primal, w by hand, weights, weight vector, norm, hard margin, maximum margin, solve, manually",
            examples.primal_by_hand,
            lambda scene: len(scene.data) <= _MOST_BY_HAND,
        ),
        TabPage(
            "dual",
            "Dual by hand",
            "The dual by hand",
            "Push each α yourself, and climb to the optimum.",
            (Form("solver", "dual", draws_points=True),),
            "dual, alpha by hand, multiplier, lagrange multipliers, lagrangian, kkt conditions, dual problem, duality, "
            "solve, manually",
            examples.dual_by_hand,
        ),
    ),
    "tuning": (
        TabPage(
            "map",
            "Map",
            "Tuning two parameters",
            "Cross-validate every pair of values, or see nine of the fits.",
            (Form("tuning", "map", "Scores"), Form("compare", "grid", "Fits", "by", draws_points=True)),
            "c × γ, grid search, cross-validation, fold, hyperparameters, model selection, best c and gamma, evidence",
            _noisy_moons,
        ),
        TabPage(
            "validation",
            "Curve",
            "The validation curve",
            "The error against one parameter, from too stiff to too wiggly.",
            (Form("tuning", "validation"),),
            "too wiggly, too smooth, overfitting, underfitting, "
            "generalisation, generalization, regularisation, regularization",
            _noisy_moons,
        ),
        TabPage(
            "learning",
            "More data",
            "The learning curve",
            "Would more points help? The error against their number.",
            (Form("tuning", "learning"),),
            "more data, against n, sample size",
            partial(gallery_scene, "moons", "rbf(gamma=5)", n=200, noise=0.3),
        ),
        TabPage(
            "variance",
            "Variance",
            "Bias and variance",
            "One model fitted to many samples, with its error taken apart.",
            (Form("tuning", "variance", draws_points=True),),
            "bias, trade-off, tradeoff, bootstrap, resampling, stability",
            partial(gallery_scene, "wave", "rbf(gamma=5)", Ridge(lambda_=0.1), n=40),
        ),
    ),
    "compare": (
        TabPage(
            "compare",
            "Side by side",
            "Fits side by side",
            "Compare kernels, models or data sets.",
            tuple(
                Form("compare", by, label, "by", draws_points=True)
                for by, label in (("kernel", "Kernels"), ("model", "Models"), ("data", "Data sets"))
            ),
            "which kernel is best, comparison, versus",
        ),
        TabPage(
            "baseline",
            "Baseline",
            "Against k nearest neighbours",
            "Does the model beat something simple, on points that neither has seen?",
            (Form("compare", "neighbours", setting="by", draws_points=True),),
            "baseline, knn, k-nn, nearest neighbors, k nearest neighbors, nearest neighbours, is it any good",
            examples.with_test_points,
        ),
        TabPage(
            "two-samples",
            "Two-sample test",
            "The two-sample test",
            "Do two samples come from one distribution?",
            (Form("scores", "two-samples"),),
            "mmd, maximum mean discrepancy, permutation test, hypothesis test, p-value, significance, 2-sample, "
            "different distributions",
            partial(gallery_scene, "circles", "rbf(gamma=8)", KernelMean(), n=60),
        ),
    ),
    "scores": (
        TabPage(
            "scores",
            "Scores",
            "Scores",
            "How well the model predicts, on training points and on test points.",
            (Form("scores", "scores"),),
            "accuracy, balanced accuracy, confusion matrix, roc curve, auc, precision, recall, threshold, rmse, r2, "
            "hold out, train test split, errors, metrics, evaluate",
            examples.with_test_points,
        ),
    ),
    "points": (
        TabPage(
            "points",
            "Points",
            "The table of points",
            "Every point with its α and f, in a table that you can edit.",
            (Form("points"),),
            "spreadsheet, coordinates, list of support vectors, alpha values, type in, sample weight",
        ),
        TabPage(
            "features",
            "Features",
            "Explicit features and their weights",
            "φ(x) written out for each point, and the w that is learned.",
            (Form("features"),),
            "feature map, phi, coefficients, table",
            partial(gallery_scene, "xor", "linear", n=80, feature_map="quadratic"),
        ),
        TabPage(
            "pictures",
            "Pictures",
            "A sheet of pictures",
            "The support vectors, the mistakes, w and the principal components, as pictures.",
            (
                Form("pictures", "support", "Support vectors", offered=_has_pictures),
                Form("pictures", "mistakes", "Mistakes", offered=_has_pictures),
                Form("pictures", "w", "w", offered=_has_pixels),
                Form("pictures", "components", "PCA", offered=_has_pixels),
            ),
            "images, misclassified, wrong digits, eigenfaces, eigendigits, weights as an image, gallery",
            examples.digits,
        ),
    ),
}


def sections() -> dict[str, list[TabPage]]:
    """In the rail's order. A registered view or page that the list above leaves out gets a plain page."""
    return _sections_for(tuple(VIEWS))


@lru_cache(1)  # it is asked for many times in each frame of a drag
def _sections_for(views: tuple[str, ...]) -> dict[str, list[TabPage]]:
    placed = {(form.view, form.value) for pages in _SECTIONS.values() for page in pages for form in page.forms}
    found = {}
    for name, listing in listings().items():
        if not listing.button:
            continue
        pages = found[name] = list(_SECTIONS.get(name, ()))
        settings = VIEWS[name].settings if name in VIEWS else None
        for value, label in (settings.pages() if settings else {}).items():
            if (name, value) not in placed:
                pages.append(TabPage(f"{name}-{value}", label, label, listing.tip, (Form(name, value),)))
        if not pages:
            pages.append(TabPage(name, listing.button, listing.title, listing.tip, (Form(name),)))
    return found


def all_pages() -> dict[str, TabPage]:
    return {page.name: page for pages in sections().values() for page in pages}
