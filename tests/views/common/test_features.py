import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVC

from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import scene_from_json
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


def test_the_feature_table_gives_the_ten_polynomial_weights():
    entries = {"source": {"name": "wave"}, "kernel": "linear", "feature_map": "powers(degree=10)"}
    table = features(fit_scene(scene_from_json({**entries, "model": {"name": "ridge"}})))
    expected = [0.643, 0.297, -0.690, -0.264, 0.410, 0.096, -0.076, -0.014, 0.004, 0.001]
    np.testing.assert_allclose(table.weights[:, 0], expected, atol=5e-4)
    assert (table.names[1], table.caption[:11]) == ("x²", "10 features")
    with pytest.raises(Unavailable, match="no finite list"):
        features(fit_scene(scene_from_json({"source": {"name": "wave"}})))
