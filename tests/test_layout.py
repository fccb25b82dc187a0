"""Rules of the source tree that the import contracts cannot state."""

import ast
from collections import Counter
from pathlib import Path

import pytest

import kernel_explorer
from kernel_explorer.models import MODELS

ROOT = Path(kernel_explorer.__file__).parent


@pytest.fixture(scope="module")
def trees():
    return {path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.rglob("*.py")}


def test_no_two_public_classes_share_a_name(trees):
    """The estimators must have scikit-learn's names."""
    ours = [tree for path, tree in trees.items() if path.parts[0] != "sklearn"]
    names = Counter(node.name for tree in ours for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_only_the_models_ask_which_model_they_have(trees):
    models = {cls.__name__ for cls in MODELS.values()}
    asking = [
        f"{path}:{call.lineno}"
        for path, tree in trees.items()
        for call in ast.walk(tree)
        if path.parts[0] != "models" and isinstance(call, ast.Call) and ast.unparse(call.func) == "isinstance"
        if models & {node.id for node in ast.walk(call.args[1]) if isinstance(node, ast.Name)}
    ]
    assert asking == []


def test_no_text_is_multiplied_by_a_condition(trees):
    """A conditional says the same plainly. Text may still be repeated a number of times."""

    def is_text(node):
        return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))

    def is_condition(node):
        is_not = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        return is_not or isinstance(node, ast.Compare | ast.BoolOp) or ast.unparse(node).startswith("bool(")

    found = [
        f"{path}:{node.lineno}"
        for path, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        if is_text(node.left) and is_condition(node.right)
    ]
    assert found == []


def test_no_test_module_imports_another():
    found = [
        f"{path.name}:{node.lineno}"
        for path in Path(__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and (node.module or "").rpartition(".")[2].startswith("test_")
    ]
    assert found == []
