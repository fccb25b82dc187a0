import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVC

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.views.common.features import features


def test_the_words_are_listed_with_the_weights_of_a_linear_machine_on_tf_idf():
    scene = load_gallery(opening_scene(), "sentences")
    table, vectoriser = features(fit_scene(scene)), TfidfVectorizer(token_pattern=r"\w+")
    values = vectoriser.fit_transform(scene.data.items).toarray()
    weights = SVC(kernel="linear", C=scene.model.C, tol=1e-9).fit(values, scene.data.targets).coef_[0]
    columns = [vectoriser.vocabulary_[word] for word in table.names]
    assert table.values == pytest.approx(values[:, columns]) and f"{values.shape[1]} features" in table.caption
    assert table.weights[:, 0] == pytest.approx(weights[columns], abs=1e-5)
    assert np.abs(table.weights[0, 0]) == pytest.approx(np.abs(weights).max(), abs=1e-5)
