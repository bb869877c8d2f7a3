"""Imports point down the layers of docs/architecture.md, and form no cycle."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import mi3net

ROOT = Path(mi3net.__file__).parent
LAYERS = [
    {"_version", "messages", "options", "common_options", "settings", "files", "interrupt"},
    {"data"},
    {"estimators"},
    {"execution"},
    {"io"},
    {"results"},
    {"methods", "rlink", "scores", "datasets"},
    {"api"},
    {"cli", "tl", "pl", "r"},
    {"", "__main__"},
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}


def imports():
    """For each module, those that it imports anywhere: in functions and for type checkers too."""
    paths = {
        ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path for path in ROOT.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__") for name in paths}
    graph = {}
    for name, path in paths.items():
        found = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                home = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                found |= {full if (full := f"{home}.{one.name}") in modules else home for one in node.names}
        graph[name.removesuffix(".__init__")] = found & modules
    return graph


def top(module):
    return [*module.split("."), ""][1]


def test_no_module_imports_a_higher_layer():
    pairs = [(module, other) for module, others in imports().items() for other in others]
    assert [pair for pair in pairs if HEIGHT[top(pair[1])] > HEIGHT[top(pair[0])]] == []
    assert [pair for pair in pairs if (top(pair[0]), top(pair[1])) == ("methods", "io")] == []


def test_neither_files_nor_folders_form_a_cycle():
    graph = imports()
    for depth in (2, 3, 9):
        merged = {}
        for module, others in graph.items():
            own, *cut = (".".join(name.split(".")[:depth]) for name in (module, *others))
            merged.setdefault(own, set()).update(set(cut) - {own})
        assert set(TopologicalSorter(merged).static_order()) == set(merged)
