import io
import shlex
import subprocess
import sys
from pathlib import Path

import anndata
import click
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mi3net
from mi3net import cli
from mi3net.options import parameters

DATA, TRUTH = mi3net.datasets.gates(20, n_samples=120)
REGULATORS = list(DATA.columns[:4])
METHODS = {"pairs": mi3net.search_pairs, "cmi2ni": mi3net.cmi2ni, "rank": mi3net.rank_edges}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder with data.tsv, truth.tsv, tfs.txt and samples.csv."""
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        try:
            cli.main(shlex.split(command))
            code = 0
        except SystemExit as exit:
            code = exit.code
        output = capsys.readouterr()
        assert code == status, output.err
        return output

    run("simulate gates --n-genes 20 --n-samples 120 -o data.tsv --truth truth.tsv")
    Path("tfs.txt").write_text("\n".join(REGULATORS))
    pd.DataFrame({"batch": list("ab") * 60}, index=DATA.index).to_csv("samples.csv")
    return run


def table(text):
    return pd.read_csv(io.StringIO(text), sep="\t")


def assert_same(printed, expected):
    plain = expected.astype(dict.fromkeys(expected.select_dtypes("category"), object))
    assert_frame_equal(table(printed).fillna({"targets": ""}).astype(plain.dtypes), plain, check_exact=True)


@pytest.mark.parametrize("command", METHODS)
def test_commands_print_pythons_table(run, command):
    output = run(f"{command} data.tsv --regulators tfs.txt")
    assert_same(output.out, METHODS[command](DATA, regulators=REGULATORS).to_frame())
    assert not output.err


@pytest.mark.parametrize("command", METHODS)
def test_every_option_of_python_is_a_flag(command):
    flags = {flag for option in cli.mi3net.get_command(None, command).params for flag in option.opts}
    assert {"--" + name.replace("_", "-") for name in parameters(METHODS[command])} <= flags
    assert "--scheduler" in flags


def test_options_reach_python(run):
    Path("sets.gmt").write_text("ONE\t-\tT01\tT02\tT03\nTWO\t-\tT04\n")
    output = run(
        "pairs data.tsv --targets sets.gmt --targets-set ONE --given R1 --top 2 --bandwidth 0.5 --seed 3 "
        "--sample-table samples.csv --strata batch --permutations 40 --no-progress --cofactors cofactors.tsv"
    )
    expected = mi3net.search_pairs(
        DATA,
        targets=["T01", "T02", "T03"],
        given="R1",
        top=2,
        bandwidth=0.5,
        rng=3,
        sample_table="samples.csv",
        strata="batch",
        permutations=40,
    )
    assert_same(output.out, expected.table)
    assert_same(Path("cofactors.tsv").read_text(), expected.cofactors())


def test_a_result_is_saved_evaluated_exported_and_shown(run):
    run("pairs data.tsv --regulators tfs.txt -o models.mi3net -o models.csv --network edges.tsv --alpha 0.01")
    expected = mi3net.search_pairs(DATA, regulators=REGULATORS)
    assert_frame_equal(mi3net.load("models.mi3net").table, expected.table, check_dtype=False)
    assert len(pd.read_csv("models.csv")) == len(expected.table)
    assert_same(Path("edges.tsv").read_text(), expected.network(alpha=0.01).edges)
    metrics = table(run("evaluate models.mi3net truth.tsv").out).set_index("metric")["value"]
    assert metrics.to_dict() == mi3net.evaluate(expected, TRUTH).to_dict()
    assert run("export models.mi3net --format pyscenic").out.startswith("TF\ttarget\timportance\n")
    assert_same(run("show models.mi3net cofactors").out, expected.cofactors())
    assert "transform\textremes\n" in run("show models.mi3net").out


def test_a_printed_table_shows_what_it_holds(run):
    run("pairs data.tsv --regulators tfs.txt -o models.tsv --network edges.tsv")
    expected = pd.read_table("edges.tsv")[["source", "target", "weight"]]
    for name in "models.tsv", "edges.tsv":
        assert_frame_equal(table(run(f"show {name} network").out)[list(expected)], expected)
        for part in "strengths", "removed", "details":
            assert "Save the result to a .mi3net file" in run(f"show {name} {part}", status=2).err


def test_cmi2ni_writes_strengths_and_removed_pairs(run):
    run("cmi2ni data.tsv --genes rows -o edges.tsv --strengths strengths.tsv --removed removed.tsv")
    expected = mi3net.cmi2ni(DATA)
    assert pd.read_table("strengths.tsv", index_col=0).to_numpy() == pytest.approx(
        expected.strengths.to_numpy()
    )
    assert len(pd.read_table("removed.tsv")) == len(expected.removed()) > 0


def test_groups_are_stacked(run):
    printed = table(run("rank data.tsv --sample-table samples.csv --groupby batch").out)
    expected = mi3net.rank_edges(DATA.iloc[1::2]).edges
    assert list(printed.loc[printed["group"] == "b", "weight"]) == pytest.approx(list(expected["weight"]))


def test_scores_reading_and_dry_runs(run):
    assert float(run("score data.tsv mi3 T01 R2 R1 --transform rank").out) == mi3net.scores.mi3(
        DATA["T01"], DATA["R2"], DATA["R1"], transform="rank"
    )
    assert float(run("score data.tsv cmi2 T01 R1 R2 R3").out) == mi3net.scores.cmi2(
        DATA["T01"], DATA["R1"], DATA[["R2", "R3"]]
    )
    run("read data.tsv --genes rows --most-variable 5 -o five.h5ad")
    assert set(table(run("read five.h5ad").out)["gene"]) == set(DATA.var().nlargest(5).index)
    assert "190 pairs for 20 targets" in run("pairs data.tsv --genes rows --dry-run -o unused.tsv").out
    assert not Path("unused.tsv").exists()


@pytest.mark.slow
def test_every_picture_is_drawn(run):
    pytest.importorskip("matplotlib")
    run("pairs data.tsv --regulators tfs.txt --given R1 -o models.mi3net")
    run("compare data.tsv --sample-table samples.csv --condition batch -o changes.mi3net")
    inputs = {
        "model": "data.tsv --genes rows",
        "roc": "models.mi3net --truth truth.tsv",
        "precision-recall": "--truth truth.tsv",
    }
    for name in cli.mi3net.get_command(None, "plot").commands:
        result = "changes" if name == "comparison" else "models"
        run(f"plot {name} {result}.mi3net {inputs.get(name, '')} -o {name}.png")
        assert Path(f"{name}.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("pairs absent.tsv --genes rows", "absent.tsv"),
        ("pairs data.tsv", "--genes"),
        ("pairs data.tsv --genes sideways", "'rows' or 'columns'"),
        ("pairs data.tsv --genes rows --min-mi 0.3", "--min-mi keeps"),
        ("pairs data.tsv --genes rows --given min_mi", "'min_mi'"),
        ("pairs data.tsv --genes rows --top many", "whole number"),
        ("pairs data.tsv --genes rows --colour", "--colour"),
        ("pairs data.tsv --genes rows --targets-set A", "need --targets"),
        ("pairs data.tsv --genes rows -o nowhere/out.tsv", "does not exist"),
        ("pairs data.tsv --genes rows -o out.docx", "names no format"),
        ("pairs data.tsv --genes rows -o data.tsv", "also an input"),
        ("pairs data.tsv --regulators tfs.txt --cofactors tfs.txt", "also an input"),
        ("pairs data.tsv --genes rows -o out.tsv --network out.tsv", "Two outputs"),
        ("pairs data.tsv --genes rows --alpha 2", "alpha must be"),
        ("evaluate data.tsv truth.tsv -o truth.tsv", "also an input"),
        ("score data.tsv mi3 T01 R1", "at least 3 genes"),
    ],
)
def test_bad_input_exits_2_with_one_message_before_any_work(run, command, message, monkeypatch):
    monkeypatch.setattr("mi3net.execution.runner.Runner.run", None)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    output = run(command, status=2)
    assert message in output.err
    assert output.err.count("\n") == 1
    assert not output.out
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_warnings_go_to_standard_error(run):
    Path("tfs.txt").write_text("\n".join([*REGULATORS, "ABSENT"]))
    output = run("rank data.tsv --regulators tfs.txt")
    assert output.err.startswith("Warning:")
    assert "ABSENT" in output.err
    assert output.out.startswith("source\ttarget")


def test_the_demo_shows_the_found_network_beside_the_true_one(run):
    assert ["u2", "x1", "x2", "x1", "x2"] in [line.split()[:5] for line in run("demo").out.splitlines()]


def test_every_command_has_help(run):
    for name in cli.COMMANDS:
        assert isinstance(cli.mi3net.get_command(None, name), click.Command)
        assert f"mi3net {name}" in run(f"{name} --help").out


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "mi3net", "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "cmi2ni" in process.stdout
    assert "numpy" not in process.stderr


def test_scores_work_where_no_cache_can_be_written():
    program = (
        "from numba.core import caching\n"
        "def refuse(self): raise PermissionError\n"
        "caching._CacheLocator.ensure_cache_path = refuse\n"
        "from mi3net import scores; print(scores.entropy([0, 0, 1, 1], estimator='binned'))"
    )
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert process.stdout == "1.0\n", process.stderr


def test_notices_name_flags(run, caplog):
    pd.concat([DATA, DATA.add_suffix("b", axis=0)]).to_csv("twice.csv")
    run("cmi2ni twice.csv --genes columns")
    assert "Turn off --merge-replicates" in caplog.text
    mi3net.cmi2ni("twice.csv", genes="columns")
    assert "Turn off merge_replicates" in caplog.text


def test_a_model_is_drawn_from_a_folder_of_data(run):
    anndata.AnnData(DATA).write_zarr("data.zarr")
    run("pairs data.zarr --regulators tfs.txt -o models.mi3net")
    run("plot model models.mi3net data.zarr -o model.svg")
    assert any(name in Path("model.svg").read_text() for name in REGULATORS)
