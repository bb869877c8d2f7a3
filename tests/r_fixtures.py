"""Fixtures for tests that need R."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mi3net.rlink import session

ROOT = Path(__file__).resolve().parents[1]
# Taken before rpy2 starts R, which changes the environment.
ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="session")
def r():
    """Evaluates R code in this process, through rpy2, with the plain-R references loaded."""
    if not shutil.which("R"):
        pytest.skip("R is not installed")
    pytest.importorskip("rpy2", reason="rpy2 is not installed")
    session.interface()
    from rpy2 import robjects

    for path in (ROOT / "tests" / "reference").glob("*.R"):
        robjects.r["source"](str(path))
    return robjects.r


@pytest.fixture(scope="session")
def r_environment(tmp_path_factory):
    """The environment of a process that has the R package installed, and runs it on this Python."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    if subprocess.run(["Rscript", "-e", "loadNamespace('reticulate')"], capture_output=True).returncode:
        pytest.skip("the R package reticulate is not installed")
    library = tmp_path_factory.mktemp("r-library")
    libraries = os.pathsep.join(filter(None, [str(library), ENVIRONMENT.get("R_LIBS")]))
    environment = ENVIRONMENT | {"R_LIBS": libraries, "RETICULATE_PYTHON": sys.executable}
    command = ["R", "CMD", "INSTALL", "--no-docs", "--no-byte-compile", "--no-test-load", ROOT / "r-wrapper"]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return environment


@pytest.fixture
def rscript(r_environment, tmp_path):
    """Runs R code in a fresh session in tmp_path, which must exit cleanly. Returns what it printed."""

    def run(code, **variables):
        script = tmp_path / "script.R"
        script.write_text(f"library(mi3net)\n{code}\n", encoding="utf-8")
        done = subprocess.run(
            ["Rscript", script],
            cwd=tmp_path,
            env=r_environment | variables,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
