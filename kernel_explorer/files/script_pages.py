"""What the open pages compute apart from the fit, as Python source for the copied script."""

from itertools import combinations

from kernel_explorer.kernels import expression
from kernel_explorer.kernels.maps.approximating import Nystroem
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import PairSettings
from kernel_explorer.views.feature_space.components import ComponentsPage
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.registry import VIEWS, view_class
from kernel_explorer.views.scores.figure import ScoresSettings
from kernel_explorer.views.scores.two_samples import TwoSamplesPage


def page_code(scene: Scene, points: str, imports: set[str]) -> list[str]:
    """`points` is the source of the training points as the model sees them. Their labels are in y."""
    pages = {view_class(name, scene.view) for name in (scene.main_view, scene.view.side) if name in VIEWS}
    kernel, blocks = repr(expression(scene.full_kernel)), []
    learns = isinstance(scene.feature_map, Nystroem) or scene.data.kind == "text"  # from all the points, in their order
    if ComponentsPage in pages:
        settings = scene.view.get(FeatureSpaceSettings)
        items = "X[:, 1 + X[:, 0].astype(int)]" if scene.data.kind == "matrix" else points
        blocks.append(
            f"pca = ke.kernel_pca({items}, {kernel}, components={max(settings.across, settings.up)})\n"
            'print("kernel PCA eigenvalues:", pca.eigenvalues)  # pca.scores has the points\' coordinates'
        )
    plain = scene.data.kind != "matrix" and scene.data.weights is None  # as `ke.mmd` takes them
    if TwoSamplesPage in pages and len(scene.class_names) > 1 and plain:
        pairs, index = list(combinations(scene.class_names, 2)), scene.view.get(PairSettings).output
        first, second = (f"{points}[y == {name!r}]" for name in pairs[index if 0 <= index < len(pairs) else 0])
        options = f"seed={scene.view.get(ScoresSettings).seed}" + ", adapt=False" * learns
        kernel = f"ke.parse_kernel({kernel}).adapted({points})" if learns else kernel
        blocks.append(
            f"test = ke.mmd({second}, {first}, {kernel}, {options})\n"
            'print("MMD squared:", test.statistic, "p:", test.p_value)'
        )
    imports.update(["import kernel_explorer as ke"] * bool(blocks))
    return blocks
