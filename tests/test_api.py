"""The public names as tools see them: docstrings, signatures and types."""

import doctest
import inspect
import os
import pathlib
import pydoc
import re
import subprocess
import sys
from dataclasses import fields

import anndata
import matplotlib
import pytest

import mi3net
from mi3net.api.table import METHODS
from mi3net.options import members, parameters
from mi3net.settings import JobSettings

ROOT = pathlib.Path(__file__).resolve().parents[1]


def public_functions():
    found = {}
    for name in mi3net.__all__:
        owner = getattr(mi3net, name)
        if inspect.isfunction(owner):
            found[name] = owner
        elif hasattr(owner, "__all__"):
            found |= {f"{name}.{member}": getattr(owner, member) for member in owner.__all__}
        elif inspect.ismodule(owner) or inspect.isclass(owner):
            home = getattr(owner, "__module__", owner.__name__)
            own = {member: one for member, one in vars(owner).items() if not member.startswith("_")}
            found |= {
                f"{name}.{member}": one
                for member, one in own.items()
                if getattr(one, "__module__", "") == home
            }
    return {name: one for name, one in found.items() if inspect.isfunction(one)}


PUBLIC = public_functions()


@pytest.mark.parametrize("name", PUBLIC)
def test_every_option_has_help_and_every_example_runs(name, tmp_path, monkeypatch, request):
    function = PUBLIC[name]
    assert [option for option, parameter in parameters(function).items() if not parameter.option.help] == []
    assert max(map(len, pydoc.render_doc(function).splitlines())) < 1000
    if name.startswith("r."):
        request.getfixturevalue("r")
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {"mi3net": mi3net, "anndata": anndata, "pathlib": pathlib}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(function), names, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert outcome.attempted
    assert not outcome.failed


def test_each_declared_option_is_a_typed_setting():
    kinds = {kind.declared: kind for kind in JobSettings.__subclasses__()}
    assert len(kinds) == len(METHODS)
    for declared, kind in kinds.items():
        assert members(declared).keys() <= {field.name for field in fields(kind)}


def test_every_method_is_a_tool_with_all_its_options():
    for name, method in METHODS.items():
        tool = inspect.signature(getattr(mi3net.tl, name)).parameters
        assert parameters(method.function).keys() <= tool.keys()


WRONG = """import mi3net
from mi3net.settings import JobSettings
mi3net.no_such_function()
def read(settings: JobSettings) -> None: settings.no_such_option
mi3net.tl.search_pairs(1, nonsense=3)
mi3net.search_pairs([], score="mi4")
mi3net.search_pairs([], dry_run=True).network()
"""


@pytest.mark.slow
def test_mypy_accepts_the_manual_and_rejects_mistakes(tmp_path):
    pytest.importorskip("mypy")
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        blocks = re.findall(
            r"^```python\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
        )
        (tmp_path / f"page_{page.stem.replace('-', '_')}.py").write_text("".join(blocks), encoding="utf-8")
    (tmp_path / "wrong.py").write_text(WRONG)
    command = [sys.executable, "-m", "mypy", "--ignore-missing-imports", "--follow-imports=silent", "."]
    environment = os.environ | {"MYPYPATH": str(ROOT / "python")}
    report = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    rejected = set(re.findall(r"^(\w+)\.py:(\d+): error", report, re.MULTILINE))
    assert rejected == {("wrong", str(line)) for line in range(3, 8)}, report
    assert 'Unexpected keyword argument "nonsense"' in report
