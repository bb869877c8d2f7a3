"""Files are written whole or not at all. The failures are real: a limit on a file's size, and signals."""

import errno
import json
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import anndata
import pandas as pd
import pytest

import mi3net
from mi3net import InputError, pl
from mi3net.cli import main

DATA = mi3net.datasets.nine_genes(60).data
TABLES = ["mi3net", "tsv", "csv.gz", "tsv.bz2", "tsv.xz", "xlsx", "gmt", "graphml", "sif"]
# Each output's command, and how many limits it is tried with. A picture takes long to draw.
COMMANDS = {
    **{f"out/net.{ending}": ("export net.mi3net", 50) for ending in TABLES},
    "out/data.h5ad": ("read data.tsv --genes rows", 50),
    **{f"out/net.{ending}": ("plot network net.mi3net", 3) for ending in ("png", "svg", "pdf")},
}

_UNDER_LIMITS = """
import contextlib, io, json, os, pathlib, resource, sys
from mi3net.cli import main

for output, (command, count) in json.loads(sys.argv[1]).items():
    arguments, path = [*command.split(), "-o", output], pathlib.Path(output)
    main(arguments)
    # A workbook holds the time, so its compressed size varies a little.
    largest = path.stat().st_size - (20 if path.suffix == ".xlsx" else 1)
    path.write_text("good")
    for step in range(count):
        status = 0
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest * step // (count - 1), resource.RLIM_INFINITY))
        with contextlib.redirect_stderr(io.StringIO()) as said:
            try:
                main(arguments)
            except SystemExit as stop:
                status = stop.code
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        last_line = said.getvalue().strip().rpartition("\\n")[2]
        print(json.dumps([output, status, last_line, path.read_bytes() == b"good", os.listdir("out")]))
    path.unlink()
"""


@pytest.fixture
def net(tmp_path, monkeypatch):
    """A result, saved beside its data in the current folder."""
    monkeypatch.chdir(tmp_path)
    DATA.T.to_csv("data.tsv", sep="\t")
    found = mi3net.cmi2ni(DATA)
    found.save("net.mi3net")
    return found


def python(program, *arguments, **options):
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, **options)


def shell(command, **environment):
    line = f'"{sys.executable}" -m mi3net {command}'
    return subprocess.run(line, shell=True, capture_output=True, env=os.environ | environment)


@pytest.mark.slow
def test_a_write_that_is_cut_short_leaves_the_good_file_and_nothing_else(net):
    Path("out").mkdir()
    run = python(_UNDER_LIMITS, json.dumps(COMMANDS))
    assert run.returncode == 0, run.stderr
    attempts = [json.loads(line) for line in run.stdout.splitlines()]
    assert len(attempts) == sum(count for _, count in COMMANDS.values())
    for output, status, message, is_good, files in attempts:
        assert (status, is_good, files) == (2, True, [Path(output).name])
        assert message.startswith("Error:")
        assert output in message


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_a_write_leaves_nothing_behind(number, tmp_path):
    program = """
import signal, sys
from mi3net.files import written_whole
signal.signal(int(sys.argv[2]), signal.SIG_DFL)  # under nohup, SIGHUP starts out ignored
with written_whole(sys.argv[1]) as stream:
    stream.write(b"half")
    signal.raise_signal(int(sys.argv[2]))
"""
    (tmp_path / "good.tsv").write_text("good")
    assert python(program, tmp_path / "good.tsv", str(int(number))).returncode == -number
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"good.tsv": "good"}


@pytest.mark.parametrize("name", ["private.mi3net", "private.tsv", "x" * 250 + ".tsv"], ids=len)
def test_a_replaced_file_keeps_its_mode_and_its_links(name, net, tmp_path):
    (tmp_path / name).touch(mode=0o600)
    link = tmp_path / f"link{Path(name).suffix}"
    link.symlink_to(name)
    net.export(link)
    assert link.is_symlink()
    assert stat.S_IMODE(Path(name).stat().st_mode) == 0o600
    assert Path(name).stat().st_size > 0
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_no_input_is_written_over(net, tmp_path):
    (tmp_path / "regulators.txt").write_text("x1\nx2\nx3\n")
    pd.DataFrame({"batch": ["a", "b"] * 30}, DATA.index).to_csv("samples.csv")
    os.link("data.tsv", "other name.svg")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    regulators = mi3net.read_genes("regulators.txt")
    found = mi3net.cmi2ni("data.tsv", regulators=regulators, sample_table="samples.csv")
    for result, name in [(found, "data.tsv"), (found, "samples.csv"), (net, "regulators.txt")]:
        with pytest.raises(InputError, match="also an input"):
            result.export(tmp_path / name)
    with pytest.raises(InputError, match="also an input"):
        pl.check_picture("other name.svg")
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_a_result_may_replace_the_files_that_it_came_from(net):
    net.export("edges.tsv")
    mi3net.evaluate("edges.tsv", mi3net.datasets.nine_genes().truth)
    net.export("edges.tsv", top_edges=2)
    mi3net.load("net.mi3net").save("net.mi3net")
    assert len(pd.read_csv("edges.tsv", sep="\t")) == 2


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz"])
def test_a_table_is_compressed_as_its_ending_says(compression, net):
    net.export(f"edges.tsv.{compression}", "tsv")
    assert list(pd.read_csv(f"edges.tsv.{compression}", sep="\t")["source"]) == list(net.edges["source"])
    assert mi3net.evaluate(f"edges.tsv.{compression}", net)["precision"] == 1
    with pytest.raises(InputError, match=r"cannot be written as \.zip"):
        net.export("edges.tsv.zip", "tsv")


def test_an_h5ad_output_opens_in_anndata(net):
    main(["read", "data.tsv", "--genes", "rows", "-o", "data.h5ad"])
    pd.testing.assert_frame_equal(anndata.read_h5ad("data.h5ad").to_df(), DATA, check_names=False)


@pytest.mark.slow
def test_standard_output_is_utf8_and_its_failures_are_plain(net, tmp_path):
    gamma = "IFN\N{GREEK SMALL LETTER GAMMA}"
    mi3net.cmi2ni(DATA.rename(columns={"x1": gamma})).save("net.mi3net")
    assert gamma in shell("export net.mi3net", PYTHONIOENCODING="cp1252").stdout.decode()
    for redirection, number in ((">&-", errno.EBADF), ("> /dev/full", errno.ENOSPC)):
        failed = shell(f"export net.mi3net {redirection}")
        assert failed.returncode == 2
        assert failed.stderr.decode() == f"Error: [Errno {number}] {os.strerror(number)}: '<stdout>'\n"
    (tmp_path / "log").write_text("earlier\n")
    assert shell("export net.mi3net -o /dev/stdout >> log").returncode == 0
    assert (tmp_path / "log").read_text().startswith("earlier\nsource\t")
