"""Imports point down the layers of docs/architecture.md."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import mi3net

LAYERS = [
    {"_version", "messages", "options", "common_options", "files", "interrupt"},
    {"data", "io"},
    {"estimators"},
    {"execution"},
    {"results"},
    {"methods", "scores", "datasets", "evaluation"},
    {"cli", "tl", "pl", "r", "groups", "__init__", "__main__"},
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}


def test_no_module_imports_a_higher_layer():
    root = Path(mi3net.__file__).parent
    upward = set()
    for path in root.rglob("*.py"):
        parts = path.relative_to(root).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = resolve_name(
                    "." * node.level + (node.module or ""), ".".join(["mi3net", *parts[:-1]])
                )
                for name in module.split(".")[1:2] or [alias.name for alias in node.names]:
                    if HEIGHT.get(name, len(LAYERS) - 1) > HEIGHT[parts[0]]:
                        upward.add((parts[0], name))
    # Input asks the R bridge to open R's objects.
    assert upward == {("data", "r"), ("io", "r")}
