"""Compiled code is made again exactly when something in it has changed, and its cache can fail no job."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

_INNER = """
from mi3net.estimators.jit import jit
STEP = {step}
@jit
def scaled(x):
    return {factor} * x
def unrelated():
    return {unrelated}
"""
_OUTER = """
from mi3net.estimators.jit import jit
from . import inner
from .inner import STEP
@jit
def total(x):
    return inner.scaled(x) + STEP
"""
# Prints the value, and whether it came from the cache.
_CALL = "from package.outer import total; print(total(1), sum(total.stats.cache_hits.values()))"


@pytest.fixture
def call(tmp_path):
    """Installs a package of two modules, of which only the inner one ever changes, and calls it."""
    (tmp_path / "package").mkdir()
    (tmp_path / "package" / "outer.py").write_text(_OUTER)

    def call(factor=2, step=10, unrelated=0, first=""):
        inner = _INNER.format(factor=factor, step=step, unrelated=unrelated)
        (tmp_path / "package" / "inner.py").write_text(inner)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", first + _CALL]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return call


def test_a_change_in_another_file_is_seen_and_an_unrelated_one_is_not(call):
    assert call() == ["12", "0"]
    assert call(unrelated=1) == ["12", "1"]
    assert call(factor=3) == ["13", "0"]
    assert call(factor=3, step=20) == ["23", "0"]


def test_a_full_or_damaged_cache_costs_only_time(call, tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)); "
    assert call(first=full) == ["12", "0"]
    indexes = list((tmp_path / "cache").rglob("*.nbi"))
    assert indexes
    for index in indexes:
        index.write_bytes(b"")
    assert call() == ["12", "0"]
