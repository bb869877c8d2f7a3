import csv
import gzip
import io
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import mi3net
from mi3net import InputError, Network
from mi3net.api.results import as_result, export
from mi3net.io import tables
from mi3net.io.exports import check_format
from mi3net.io.tables import write_table
from reference.results import HOSTILE, assert_same_result, hostile_simulation, result_of


def small(directed=True):
    edges = pd.DataFrame(
        {"source": list("aaba"), "target": list("bccd"), "weight": [0.9, 0.5, 0.25, 0], "sign": [-1, 1, 0, 1]}
    )
    return Network(method="test", n_samples=9, edges=edges, strengths=pd.DataFrame(), directed=directed)


def written(result, format, **options):
    stream = io.StringIO()
    export(result, stream, format, **options)
    return stream.getvalue().replace("\t", " ").splitlines()


@pytest.mark.parametrize(
    ("format", "lines"),
    [
        ("tsv", ["source target weight sign", "a b 0.9 -1", "a c 0.5 1", "b c 0.25 0", "a d 0 1"]),
        ("csv", ["source,target,weight,sign", "a,b,0.9,-1", "a,c,0.5,1", "b,c,0.25,0", "a,d,0,1"]),
        ("decoupler", ["source target weight", "a b -0.9", "a c 0.5"]),
        ("pyscenic", ["TF target importance", "a b 0.9", "a c 0.5", "b c 0.25"]),
        ("beeline", ["Gene1 Gene2 EdgeWeight", "a b 0.9", "a c 0.5", "b c 0.25", "a d 0"]),
        ("dream", ["a b 0.9", "a c 0.5", "b c 0.25", "a d 0"]),
        ("sif", ["a negative b", "a positive c", "b unsigned c", "a positive d"]),
    ],
)
def test_each_format_line_by_line(format, lines):
    assert written(small(), format) == lines
    empty = replace(small(), edges=small().edges[:0])
    assert written(empty, format) == ([] if format in ("dream", "sif") else lines[:1])


def test_undirected_edges_go_both_ways_where_a_tool_expects_direction():
    assert written(small(False), "dream", top_edges=2) == ["a b 0.9", "b a 0.9", "a c 0.5", "c a 0.5"]
    assert small(False).to_decoupler(top_edges=9).weight.tolist() == [-0.9, -0.9, 0.5, 0.5]
    assert not small(False).to_networkx().is_directed()


def test_the_strongest_edges_can_be_chosen():
    shuffled = small().edges[::-1]
    assert as_result(shuffled).to_pyscenic(per_source=1).to_numpy().tolist() == [
        ["a", "b", 0.9],
        ["b", "c", 0.25],
    ]
    assert list(as_result(shuffled).to_networkx(top_edges=1).edges(data=True)) == [
        ("a", "b", {"weight": 0.9, "sign": -1})
    ]


def test_endings_choose_separator_and_compression(tmp_path):
    export(small(), tmp_path / "rankedEdges.csv", "beeline")
    export(small(), tmp_path / "adjacencies.CSV.gz", "pyscenic")
    assert (tmp_path / "rankedEdges.csv").read_text().startswith("Gene1\tGene2\t")
    assert gzip.decompress((tmp_path / "adjacencies.CSV.gz").read_bytes()).startswith(b"TF,target,")


@pytest.mark.parametrize("kind", ["search_pairs", "cmi2ni", "rank_edges"])
@pytest.mark.parametrize("name", ["table.tsv", "table.csv", "table.tsv.gz"])
def test_tables_with_hostile_names_load_back_exactly(kind, name, tmp_path):
    export(result_of(kind), tmp_path / name)
    table = as_result(tmp_path / name).to_frame()
    expected = result_of(kind).to_frame()
    pd.testing.assert_frame_equal(
        table, expected, check_exact=True, check_dtype=False, check_categorical=False
    )


@pytest.mark.parametrize("format", ["tsv", "csv", "decoupler", "pyscenic", "beeline", "dream"])
def test_no_name_becomes_a_formula(format, tmp_path):
    export(result_of("rank_edges"), tmp_path / "edges.txt", format)
    with (tmp_path / "edges.txt").open(encoding="utf-8", newline="") as stream:
        names = {
            cell for row in csv.reader(stream, delimiter="," if format == "csv" else "\t") for cell in row[:2]
        }
    assert "'=1+1" in names
    assert not any(name.startswith(tuple("=+-@")) for name in names)
    assert set(as_result(tmp_path / "edges.txt").edges.source) == set(HOSTILE)


def test_graphs_keep_hostile_names(tmp_path):
    net = result_of("rank_edges")
    net.export(tmp_path / "net.graphml.gz")
    net.export(tmp_path / "net.sif")
    graph = nx.read_graphml(tmp_path / "net.graphml.gz")
    assert {(*pair, data["weight"], data["sign"]) for *pair, data in graph.edges(data=True)} == set(
        net.edges[["source", "target", "weight", "sign"]].itertuples(index=False, name=None)
    )
    lines = (tmp_path / "net.sif").read_text(encoding="utf-8").splitlines()
    assert {line.split("\t")[0] for line in lines} == set(HOSTILE)
    columns = ["source", "target", "sign"]
    assert (
        as_result(tmp_path / "net.sif").edges[columns].to_numpy().tolist()
        == net.edges[columns].to_numpy().tolist()
    )


@pytest.mark.parametrize(("name", "gene"), [("net.sif", "a\tb"), ("net.graphml", "a\x01")])
def test_names_that_a_format_cannot_hold_are_refused(name, gene, tmp_path):
    with pytest.raises(InputError, match="control characters"):
        export([(gene, "b")], tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_simulated_matrix_reads_back(tmp_path):
    data = hostile_simulation()[0]
    write_table(data, tmp_path / "data.csv", index=True)
    pd.testing.assert_frame_equal(
        mi3net.read(tmp_path / "data.csv", genes="columns").to_df(),
        data,
        check_exact=True,
        check_index_type=False,
        check_column_type=False,
    )


def test_the_writer_agrees_with_pandas_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_BLOCK_CELLS", 1)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "number": np.append(
                random.normal(size=997) * 10.0 ** random.integers(-300, 300, 997), [np.nan, np.inf, 0]
            ),
            "flag": random.random(1000) < 0.5,
            "text": random.choice(["a,b", 'say "x"', "two\nlines", " padded "], 1000),
        }
    )
    write_table(frame, tmp_path / "table.csv")
    found = pd.read_csv(tmp_path / "table.csv")
    pd.testing.assert_frame_equal(found, frame, check_exact=True)


def test_groups_are_stacked_saved_or_taken_one_at_a_time(tmp_path):
    groups = {"=B": result_of("cmi2ni"), "007": result_of("cmi2ni")}
    export(groups, tmp_path / "groups.mi3net")
    export(tmp_path / "groups.mi3net", tmp_path / "groups.tsv")
    assert_same_result(mi3net.load(tmp_path / "groups.mi3net")["007"], groups["007"])
    for name in groups:
        assert written(tmp_path / "groups.tsv", "dream", group=name) == written(groups[name], "dream")
    with pytest.raises(InputError, match="one group at a time"):
        written(groups, "sif")
    with pytest.raises(InputError, match="one of '=B', '007'"):
        written(groups, "sif", group="T")


def test_pair_models_are_assembled_for_network_formats():
    models = result_of("search_pairs")
    assert written(models, "dream") == written(models.network(), "dream")
    assert len(written(models, "tsv", alpha=1, acyclic=False)) == 1 + 2 * len(HOSTILE)


@pytest.mark.parametrize(
    ("path", "format", "cause"),
    [
        ("net.gml", None, "names no format"),
        ("net.xlsx.gz", None, "A workbook needs"),
        ("net.xlsx", "decoupler", "A workbook needs"),
        (None, "xlsx", "A workbook needs"),
        ("net.tsv", "gml", "must be one of"),
        (None, "mi3net", "needs an output file"),
        ("net.mi3net.gz", None, "not compressed"),
        ("net.h5", "dream", "for whole results"),
    ],
)
def test_formats_are_checked_before_the_job(path, format, cause):
    with pytest.raises(InputError, match=cause):
        check_format(path, format)


def test_what_a_table_lacks_is_not_invented(tmp_path):
    write_table(result_of("search_pairs").table.drop(columns=["sign_1", "sign_2"]), tmp_path / "models.tsv")
    with pytest.raises(InputError, match="needs signs"):
        as_result(tmp_path / "models.tsv").to_decoupler()
    with pytest.raises(InputError, match="lacks the parameters"):
        export(tmp_path / "models.tsv", tmp_path / "models.mi3net")


def test_output_never_replaces_its_input_or_stops_halfway(tmp_path, monkeypatch):
    path = tmp_path / "net.tsv"
    export(small(), path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="also an input"):
        export(path, path, "dream")
    with pytest.raises(InputError, match="does not exist"):
        export(small(), tmp_path / "absent" / "net.tsv")

    def full_disk(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(tables.compute, "binary_join", full_disk)
    with pytest.raises(OSError, match="No space"):
        export(small(), path, "beeline")
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]
