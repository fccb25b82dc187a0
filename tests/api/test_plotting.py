"""`ke.plot` with pipelines, searches, test points and baselines. The oracle is the estimator's own `predict`."""

import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, PowerTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import kernel_explorer as ke
from kernel_explorer import sklearn as ours
from kernel_explorer.analysis.surface import TINTS

pytestmark = pytest.mark.usefixtures("qapp")

RANDOM = np.random.default_rng(1)
POINTS = RANDOM.normal(size=(200, 5)) * (1, 30, 1, 1, 1) + 4
LABELS = np.array(["9", "10", "2"])[np.digitize(POINTS[:, 0] + POINTS[:, 1] / 30 + RANDOM.normal(size=200), [3.5, 5])]
WIDE, WIDE_TEST, y, v = POINTS[:120], POINTS[120:], LABELS[:120], LABELS[120:]
X, U = WIDE[:, :2], WIDE_TEST[:, :2]
TREE = DecisionTreeClassifier(max_depth=4, random_state=0)


def drawn(*given, **options):
    return ke.plot(*given, size=(640, 420), **options)._styled.frame


def errors(figure):
    return [panel.results["test"].wrong for panel in figure.panels]


def wrong(estimator, points, labels=v):
    return np.count_nonzero(estimator.predict(points) != labels)


def nodes_and_classes(surface, scene):
    nodes = np.stack(np.meshgrid(*surface.box.grid(*surface.shade.shape[::-1])), axis=-1).reshape(-1, 2)
    known = surface.shade.ravel() // TINTS < len(scene.classes)
    return nodes[known], np.array(scene.class_names)[surface.shade.ravel()[known] // TINTS]


@pytest.mark.parametrize(("machine", "train"), [(ours.SVC, None), (ours.SVC, (X, y)), (svm.SVC, (X, y))])
@pytest.mark.parametrize("searched", [False, True])
def test_a_pipeline_and_a_tree_are_drawn_in_the_users_units_as_they_predict(machine, train, searched):
    model = make_pipeline(StandardScaler(), machine(gamma=3, tol=1e-9))
    model = (GridSearchCV(model, {"svc__C": [3, 30]}, cv=2) if searched else model).fit(X, y)
    frame = drawn(model, "compare", train=train, test=(U, v), baselines=[TREE])
    (first, second), tree, scene = frame.figure.panels, clone(TREE).fit(X, y), frame.fitted.scene
    assert errors(frame.figure) == [wrong(model, U), wrong(tree, U)] and not hasattr(TREE, "tree_")
    for surface, rival in ((first.thumbnail.surface, model), (second.answers.surface, tree)):
        nodes, classes = nodes_and_classes(surface, scene)
        assert np.array_equal(classes, rival.predict(nodes))  # also where the votes are tied


@pytest.mark.parametrize("train", [None, (X, y)])
def test_after_another_scaler_the_axes_say_so_and_the_baseline_still_learns_from_the_users_points(train):
    model, rival = make_pipeline(MinMaxScaler(), ours.SVC()).fit(X, y), KNeighborsClassifier().fit(X, y)
    frame = drawn(model, train=train, test=(U, v), baselines=KNeighborsClassifier())
    assert frame.fitted.scene.axis_titles == ("x1 (scaled)", "x2 (scaled)")
    assert errors(frame.figure) == [wrong(model, U), wrong(rival, U)]
    nodes, classes = nodes_and_classes(frame.figure.panels[1].answers.surface, frame.fitted.scene)
    assert np.array_equal(classes, rival.predict(model[0].inverse_transform(nodes)))


@pytest.mark.parametrize(("step", "points", "tested"), [(PCA(2), WIDE, WIDE_TEST), (PowerTransformer(), X, U)])
def test_a_baseline_with_no_true_picture_is_charted(step, points, tested):
    model = make_pipeline(StandardScaler(), step, ours.SVC()).fit(points, y)
    figure = drawn(model, "compare", train=(points, y), test=(tested, v), baselines=[TREE]).figure
    assert not figure.pictured
    assert errors(figure) == [wrong(model, tested), wrong(clone(TREE).fit(points, y), tested)]


def test_steps_that_have_learned_from_every_point_are_not_cross_validated():
    model = make_pipeline(PCA(2), ours.SVC()).fit(WIDE, y)
    frame = drawn(model, "compare", baselines=[TREE])
    assert frame.fitted.scene.axis_titles == ("pca0", "pca1")
    assert frame.figure.part == "training" and "as the pipeline's steps leave them" in frame.figure.caption


@pytest.mark.parametrize("machine", [ours.SVC(), svm.SVC(tol=1e-9)])
def test_a_table_with_gaps_and_categories(machine):
    table = pd.DataFrame({"a": POINTS[:, 0], "b": POINTS[:, 1], "port": RANDOM.choice(["S", "C"], 200)})
    table.loc[::9, "a"] = np.nan
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    steps = make_column_transformer((numbers, ["a", "b"]), (OneHotEncoder(), ["port"]))
    model, rival = (make_pipeline(clone(steps), clone(each)).fit(table[:120], y) for each in (machine, TREE))
    test = table[120:][["port", "b", "a"]], v
    figure = drawn(model, "compare", train=(table[:120], y), test=test, baselines={"Tree": rival}).figure
    assert errors(figure) == [wrong(model, table[120:]), wrong(rival, table[120:])]
    assert figure.panels[1].variant.title == "Tree"


def test_a_fit_to_a_frame_gives_its_baselines_frames_and_weights():
    table, weights = pd.DataFrame(POINTS[:, :2], columns=["a", "b"]), RANDOM.integers(0, 4, 120)
    rival = make_pipeline(make_column_transformer(("passthrough", ["b"])), TREE)
    fit = ke.fit(table[:120], y, sample_weight=weights)
    figure = drawn(fit, test=(table[120:], v), baselines=[rival, KNeighborsClassifier()]).figure
    kept = weights > 0
    rival = clone(rival).fit(table[:120][kept], y[kept], decisiontreeclassifier__sample_weight=weights[kept])
    assert errors(figure)[:2] == [wrong(fit, U), wrong(rival, table[120:])]
    assert figure.panels[2].variant.title == "KNeighborsClassifier, unweighted"


@pytest.mark.parametrize("columns", [1, 2, 5])
def test_regression(columns):
    points, tested, heights = WIDE[:, :columns], WIDE_TEST[:, :columns], np.sin(POINTS[:, 0])
    rivals = [DecisionTreeRegressor(random_state=0), DummyRegressor()]
    model = make_pipeline(StandardScaler(), ours.SVR()).fit(points, heights[:120])
    figure = drawn(
        model, "compare", train=(points, heights[:120]), test=(tested, heights[120:]), baselines=rivals
    ).figure
    expected = [clone(each).fit(points, heights[:120]).score(tested, heights[120:]) for each in (model, *rivals)]
    assert [panel.results["test"].r_squared for panel in figure.panels] == pytest.approx(expected)


def test_classes_may_be_renamed():
    figure = drawn(ke.fit(X, y), test=(U, v), baselines=[TREE], class_names={"9": "10", "10": "9"}).figure
    assert errors(figure)[1] == wrong(clone(TREE).fit(X, y), U)


def test_texts():
    texts, topics = ke.gallery("sentences")
    train, test = (list(texts[::3]), topics[::3]), (list(texts[1::3]), topics[1::3])
    rival = make_pipeline(CountVectorizer(), MultinomialNB()).fit(*train)
    fit, model = ke.fit(*train), make_pipeline(TfidfVectorizer(), ours.SVC(kernel="linear")).fit(*train)
    for each, given in ((fit, None), (model, train)):
        figure = drawn(each, "compare", train=given, test=test, baselines=[rival]).figure
        assert errors(figure) == [wrong(each, *test), wrong(rival, *test)]


def test_a_given_matrix():
    gram = ke.RBF(0.01)(POINTS, WIDE)
    fit, rival = ke.fit(gram[:120], y, ke.Precomputed()), svm.SVC(kernel="precomputed").fit(gram[:120], y)
    figure = drawn(fit, "compare", test=(gram[120:], v), baselines=[rival], k=3).figure
    assert errors(figure) == [
        wrong(fit, gram[120:]),
        wrong(KNeighborsClassifier(3).fit(WIDE, y), WIDE_TEST),
        wrong(rival, gram[120:]),
    ]


def test_pictures_with_test_points_and_a_forest():
    rows, digits = ke.gallery("digits")
    stack, forest = rows.reshape(-1, 8, 8), RandomForestClassifier(10, random_state=0)
    fit, test = ke.fit(stack[:300], digits[:300]), (stack[300:600], digits[300:600])
    frame = drawn(fit, "compare", test=test, baselines=[forest, DummyClassifier()])
    expected = wrong(clone(forest).fit(rows[:300], digits[:300]), rows[300:600], test[1])
    assert errors(frame.figure)[:2] == [wrong(fit, *test), expected] and frame.fitted.scene.data.pixel_shape == (8, 8)


@pytest.mark.parametrize("view", ["scores", "plane", "gram"])
def test_any_view_takes_test_points(view):
    fit = ke.fit(X, y)
    assert drawn(fit, view, test=(U, v)).fitted.scores()["test"].wrong == wrong(fit, U)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"baselines": [DecisionTreeRegressor()]}, "DecisionTreeRegressor is a regressor"),
        ({"baselines": [KMeans()]}, "KMeans is a clusterer"),
        ({"baselines": [DecisionTreeClassifier]}, "must be an estimator"),
        ({"baselines": [MultinomialNB()]}, "MultinomialNB could not be fitted: Negative"),
        ({"baselines": [KNeighborsClassifier(500)]}, r"n_neighbors=500\) could not predict"),
        ({"baselines": [TREE], "view": "gram"}, "drawn by Compare"),
        ({"baselines": [TREE], "by": "grid"}, "no place"),
        ({"test": U}, "test must be"),
        ({"test": (WIDE_TEST, v)}, "same columns"),
        ({"test": (U, np.zeros(80))}, "none of the labels"),
        ({"train": (X, y)}, "leave train out"),
    ],
)
def test_odd_options_are_refused_by_name(options, words):
    with pytest.raises(ValueError, match=words):
        ke.plot(ke.fit(X, y), **options)


@pytest.mark.parametrize(
    ("model", "train", "words"),
    [
        (svm.SVC().fit(X, y), None, r"train=\(X, y\)"),
        (svm.SVC().fit(X, y), (U, v), "not the solution"),
        (svm.SVC().fit(X, y, sample_weight=1 + np.arange(120) % 3), (X, y), "not the solution"),
        (ours.SVC().fit(X, y), (X + 1, y), "not what this SVC was fitted to"),
        (make_pipeline(StandardScaler(), svm.SVC()), (X, y), "not been fitted"),
        (GridSearchCV(svm.SVC(), {"C": [1]}), (X, y), "no best_estimator_"),
        (clone(TREE).fit(X, y), (X, y), "no model here"),
    ],
)
def test_a_model_that_cannot_be_drawn_truly_is_refused(model, train, words):
    with pytest.raises(ValueError, match=words):
        ke.plot(model, train=train)
