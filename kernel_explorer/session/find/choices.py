"""Find's entries for the models, kernels, feature maps and data sets."""

from collections.abc import Callable
from functools import partial

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import KERNELS, MAPS, FeatureMap, Kernel
from kernel_explorer.kernels.base import KINDS
from kernel_explorer.models import MODELS, Model
from kernel_explorer.scene.choices import choose_kernel, choose_model, load_gallery, opening_scene, pick_map
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.controls.data_section import load_set
from kernel_explorer.session.controls.thumbnails import PICTURED
from kernel_explorer.session.document import Document
from kernel_explorer.session.examples import is_untouched, show_example
from kernel_explorer.session.find.entry import Entry
from kernel_explorer.views.pages.examples import few_points_on_a_wave, gallery_scene

_MODEL_WORDS = {
    "svc": "support vector machine, classifier, classification, support vector, margin, soft margin, c",
    "svr": "support vector regression, tube, epsilon, fit a curve",
    "ridge": "kernel ridge, ridge regression, krr, least squares, lambda, fit a curve",
    "logistic": "probability, log-odds, classifier",
    "perceptron": "online learning, mistakes, classifier",
    "nu-svc": "nu, classifier",
    "one-class": "outliers, anomaly detection, novelty detection, unsupervised",
    "gp": "band, confidence band, uncertainty, error bars, confidence interval, bayesian, posterior, prior, kriging, "
    "regression, gpr",
    "mean": "witness function, mean embedding, parzen window, nearest centroid",
}
_KERNEL_WORDS = {
    "linear": "straight line, dot product",
    "poly": "degree, quadratic, cubic",
    "rbf": "gaussian kernel, radial basis function, squared exponential",
    "sigmoid": "tanh, invalid kernel, neural",
    "matern32": "matern kernel, rough",
    "custom": "my own kernel, write a kernel",
    "words": "text, documents, tf-idf, nlp",
    "subsequence": "string kernel, dna, text",
    "wl": "graph kernel, molecules, networks",
    "precomputed": "my own gram matrix",
}
_MAP_WORDS = {
    "square": "x^2, x squared",
    "fourier": "rff, approximation, large data",
    "nystroem": "nyström method, approximation, large data",
}
_SET_WORDS = {
    "iris": "three classes, multiclass, one against one, real data",
    "penguins": "multiclass, real data",
    "digits": "mnist, images, pictures, handwriting, ocr, multiclass, real data",
}
_SET_OF_KIND = {"text": "sentences", "graph": "graphs", "matrix": "matrix"}


def choice_entries(document: Document) -> list[Entry]:
    def entry(
        kind: str, title: str, about: str, words: str, example: Callable[[], Scene], choose: Callable[[Scene], Scene]
    ) -> Entry:
        return Entry(kind, title, about, partial(_choose, document, choose, example), words, pictured=example)

    entries = []
    for name, model in MODELS.items():
        words, example = f"{name}, {_MODEL_WORDS.get(name, '')}", partial(_model_example, model)
        entries.append(entry("Model", model.title, model.help, words, example, partial(_with_model, model)))
    for name, kernel in KERNELS.items():
        about, words = f"A kernel that compares {KINDS[kernel().domain]}.", f"{name}, {_KERNEL_WORDS.get(name, '')}"
        example = partial(_kernel_example, kernel)
        entries.append(entry("Kernel", f"{kernel.title} kernel", about, words, example, partial(_with_kernel, kernel)))
    for name, feature_map in MAPS.items():
        about, example = "Explicit features φ(x), with a linear model on top.", partial(_map_example, feature_map)
        words, choose = f"{name}, feature map, {_MAP_WORDS.get(name, '')}", partial(pick_map, cls=feature_map)
        entries.append(entry("Feature map", feature_map.title, about, words, example, choose))
    for name, recipe in GALLERY.items():
        load, example = partial(load_set, document, name), partial(_set_example, name)
        words = f"data set, dataset, {_SET_WORDS.get(name, '')}"
        entries.append(Entry("Data set", recipe.title, recipe.description, load, words, pictured=example))
    return entries


def _choose(document: Document, choose: Callable[[Scene], Scene], example: Callable[[], Scene]) -> None:
    """`choose` raises InputError for a scene that does not suit the choice."""
    try:
        chosen = None if is_untouched(document.scene) else choose(document.scene)
    except InputError:
        chosen = None
    if chosen is None:
        show_example(document, example())
    else:
        document.choose(lambda _: chosen)


def _with_model(cls: type[Model], scene: Scene) -> Scene:
    data = scene.data
    has_its_targets = "novelty" in cls.tasks or (data.labelled and data.task in cls.tasks)
    if not has_its_targets or (cls.bayesian and data.dimension != 1):  # only a curve has a band
        raise InputError("These points do not suit it.")
    return choose_model(scene, cls)


def _with_kernel(cls: type[Kernel], scene: Scene) -> Scene:
    cls().require(scene.data.kind)
    return choose_kernel(scene, cls)


def _model_example(cls: type[Model]) -> Scene:
    if cls.bayesian:
        return few_points_on_a_wave()
    return choose_model(_set_example("wave") if "regression" in cls.tasks else opening_scene(), cls)


def _kernel_example(cls: type[Kernel]) -> Scene:
    kind = cls().domain
    return choose_kernel(opening_scene() if kind == "vector" else _set_example(_SET_OF_KIND[kind]), cls)


def _map_example(cls: type[FeatureMap]) -> Scene:
    return pick_map(gallery_scene("circles"), cls)


def _set_example(name: str) -> Scene:
    return load_gallery(opening_scene(), name, PICTURED.get(name))
