"""Every code block of the manual runs, and so does every vignette."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# Arguments, with {data} for the public data, and the pictures expected.
VIGNETTES = {
    "mi3_paper.py": (["{output}", "2"], 3),
    "cmi2ni_paper.py": (["{data}", "{output}"], 3),
    "scanpy_kang.py": (["{data}/kang", "{output}"], 4),
    "cross_validation.py": (["{output}"], 1),
    "myc_all.R": (["{data}/annotation", "{output}", "300"], 2),
}

pytestmark = pytest.mark.slow


def run(command, folder, request, needs_r):
    environment = request.getfixturevalue("r_environment") if needs_r else dict(os.environ)
    path = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    environment = environment | {"PATH": path, "MPLBACKEND": "agg"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_code_blocks_run(page, tmp_path, request):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    assert {language for language, _ in blocks} <= {"python", "sh", "r", "text"}
    python = "".join(code for language, code in blocks if language == "python")
    r_code = "".join(code for language, code in blocks if language == "r")
    if "rpy2" in python or "mi3net.r." in python:
        request.getfixturevalue("r")
    # One Python session, with the shell blocks in their places. The set-up commands are what runs this test.
    program = [
        code
        if language == "python"
        else f"__import__('subprocess').run(['bash', '-ec', {code!r}], check=True)\n"
        for language, code in blocks
        if language == "python" or (language == "sh" and "-m venv" not in code)
    ]
    if program:
        (tmp_path / "page.py").write_text("".join(program), encoding="utf-8")
        run([sys.executable, "page.py"], tmp_path, request, needs_r=False)
    if r_code:
        (tmp_path / "page.R").write_text(r_code, encoding="utf-8")
        run(["Rscript", "page.R"], tmp_path, request, needs_r=True)


def test_every_vignette_is_listed():
    assert {path.name for path in ROOT.glob("vignettes/*") if path.suffix in (".py", ".R")} == set(VIGNETTES)


@pytest.mark.parametrize("name", VIGNETTES)
def test_vignettes_run(name, tmp_path, request):
    arguments, n_pictures = VIGNETTES[name]
    data = request.getfixturevalue("shared") / "data" if "{data}" in arguments[0] else None
    if name == "cross_validation.py":
        request.getfixturevalue("r")
    interpreter = "Rscript" if name.endswith(".R") else sys.executable
    arguments = [argument.format(data=data, output=tmp_path) for argument in arguments]
    run([interpreter, ROOT / "vignettes" / name, *arguments], tmp_path, request, needs_r=name.endswith(".R"))
    assert len(list(tmp_path.glob("*.png"))) == n_pictures
