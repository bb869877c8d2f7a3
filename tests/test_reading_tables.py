"""Gene lists, sample tables and edge lists."""

import warnings

import numpy as np
import pandas as pd
import pytest

from mi3net import InputError, Mi3netWarning, read, read_genes
from mi3net.api.results import as_network
from mi3net.io.reading import edges as edge_files
from mi3net.io.reading.tables import read_table
from mi3net.io.tables import write_table

NAMES = ["NA", "007", "1-Mar", "=1+1", "'=x", "<script>", '"q"', "a, b;\tc", "ген", "#1", "-", "1e5"]


def read_edges(path):
    return as_network(path).edges


@pytest.fixture
def file(tmp_path):
    def written(text, name="file.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return written


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("MYC\nNA\n007\n", {}),
        ("\ufeff# factors, by hand\r\nMYC \r\n\r\nNA\r\nMYC\r\n007", {}),
        ("Gene Symbol\nMYC\nNA\n007\n", {}),
        ("MYC, NA, 007\n", {}),
        ('"","x"\n"1","MYC"\n"2","NA"\n"3","007"\n', {}),
        ("score;gene\n1,5;MYC\n2;NA\n3;007\n", {}),
        ("up\tdown\nMYC\tA\nNA\tB\n007\t\n\tC\n", {"column": "up"}),
        ("1\tMYC\n2\tNA\n3\t007\n", {"column": 2}),
        ("id\tsymbol\n1\tMYC\n2\tNA\n3\t007\n", {"column": 2}),
        ("mine\nMYC\nNA\n007\n", {"column": "mine"}),
    ],
)
def test_gene_lists(file, text, options):
    assert read_genes(file(text), **options) == ["MYC", "NA", "007"]


def test_gene_sets_and_unclear_lists(file):
    assert read_genes(file("UP\t\tA\tB\t\n", "one.gmt")) == ["A", "B"]
    sets = file("UP\tsome, words\tA\tB\nDOWN\tna\tC\n", "two.GMT")
    assert read_genes(sets, gene_set="DOWN") == ["C"]
    for path, options, message in [
        (sets, {}, "several sets.*'UP', 'DOWN'"),
        (sets, {"gene_set": "up"}, "no set 'up'.*: 'UP'.$"),
        (file("up,down\nA,B\n", "a.csv"), {}, "several columns"),
        (file("up,down\nA,B\n", "a.csv"), {"column": "top"}, "no column 'top'"),
        (file("# nothing\n"), {}, "lists no genes"),
    ]:
        with pytest.raises(InputError, match=message):
            read_genes(path, **options)


@pytest.mark.parametrize(
    "text",
    [
        "sample,batch,depth,ok\n01,NA,1.5,TRUE\n1.10,b,,FALSE\n",
        "Samples of 2024;;;\n\nsample;batch;depth;ok\n01;;1,5;TRUE\n1.10;b;NA;FALSE\n;;;\n",
        '"batch" "depth" "ok"\n"01" NA 1.5 TRUE\n"1.10" "b" NA FALSE\n',
    ],
)
def test_sample_tables(file, text):
    table = read_table(file(text))
    assert list(table.iloc[:, 0]) == ["01", "1.10"]
    assert table["batch"].isna().tolist() == [True, False]
    np.testing.assert_array_equal(table["depth"], [1.5, np.nan])
    assert table["ok"].tolist() == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        "A\tB\t1\r\nB\tNA\t0\r\n",
        "TF,target,importance\nA,B,1\nB,NA,0\n",
        "Gene1\tGene2\tEdgeWeight\nA\tB\t1.0\nB\tNA\t0\n",
        ",target,p_value,source,weight\n0,B,0.5,A,1\n1,NA,0.5,B,0\n",
        "left right strength\nA B 1\nB NA 0\n",
    ],
)
def test_edge_lists(file, text):
    edges = read_edges(file(text))
    assert edges[["source", "target", "weight"]].to_numpy().tolist() == [["A", "B", 1], ["B", "NA", 0]]


def test_edges_without_weights(file):
    assert read_edges(file("1,2\n2,3\n")).to_dict("list") == {"source": ["1", "2"], "target": ["2", "3"]}
    assert read_edges(file("Gene1,Gene2,Type\nA,B,+\nB,A,-\n"))["sign"].tolist() == [1, -1]
    assert "weight" not in read_edges(file("source,target,p_value\nA,B,0.1\n"))
    assert read_edges(file("A pd B C\nD\n", "a.sif"))["target"].tolist() == ["B", "C"]
    signed = read_edges(file('"A\tnegative\tB 1\nC\tunsigned\tD\n', "a.sif"))
    assert signed.to_numpy().tolist() == [['"A', "B 1", -1], ["C", "D", 0]]
    with pytest.raises(InputError, match="weights that are not plain numbers: 'high'"):
        read_edges(file("A,B,high\nB,C,1\nC,A,2\n"))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0 1 0\n0 0 1\n0 0 0\n", ["G1", "G2", "G3"]),
        (",A,B,C\nA,0,1,0\nB,0,0,1\nC,0,0,0\n", "ABC"),
        ("A,B,C\n0,1,0\n0,0,1\n0,0,0\n", "ABC"),
    ],
)
def test_matrices(file, text, names):
    edges = read_edges(file(text))
    assert len(edges) == 6
    assert edges[edges["weight"] > 0].to_numpy().tolist() == [[*names[:2], 1], [*names[1:], 1]]


@pytest.mark.parametrize("name", ["edges.tsv", "edges.csv", "edges.tsv.gz"])
def test_our_own_tables_load_back_unchanged(tmp_path, name):
    weights = np.random.default_rng(0).normal(size=len(NAMES))
    for shift in range(len(NAMES)):
        names = NAMES[shift:] + NAMES[:shift]
        edges = pd.DataFrame({"source": names, "target": names[::-1], "weight": weights, "oriented": False})
        models = pd.DataFrame({"target": names, "regulator_1": names, "regulator_2": names, "score": weights})
        for table in edges, edges[:1], edges[:0], models:
            write_table(table, tmp_path / name)
            assert edge_files.read_edges(tmp_path / name).to_dict("list") == table.to_dict("list")


def test_public_references(shared):
    folder = shared / "data"
    gold = read_edges(folder / "dream3" / "DREAM3GoldStandard_InSilicoSize10_Yeast1.txt")
    assert (len(gold), gold["weight"].sum()) == (90, 10)
    assert read_edges(folder / "sos" / "SOS_golden.txt")["weight"].sum() == 2 * 24
    assert list(read_edges(folder / "beeline" / "GSD" / "refNetwork.csv").iloc[0]) == ["SOX9", "AMH", 1]
    tfs = folder / "annotation" / "human_tfs.txt"
    assert read_genes(tfs) == tfs.read_text().split()


def test_a_first_edge_that_may_be_a_header_is_pointed_out(file):
    body = "lexA\trecA\nlexA\tsulA\ncrp\tlacZ\n"
    with pytest.warns(Mi3netWarning, match="'Regulador', 'Objetivo'.* is read as an edge"):
        assert len(read_edges(file("Regulador\tObjetivo\n" + body))) == 4
    with warnings.catch_warnings(action="error"):
        assert len(read_edges(file("crp\tmalT\n" + body))) == 4


@pytest.mark.parametrize("names", ["7157,4609", "7157,4609,7157", "7157.1,4609.2,672.1"])
def test_a_first_sample_that_may_be_a_header_is_pointed_out(file, names):
    row = ",0.5" * len(names.split(","))
    with pytest.warns(Mi3netWarning, match="seems to have no header"):
        read(file(f"Muestra,{names}\na{row}\nb{row}\nc{row}\n"), genes="columns")


def test_numeric_ids_that_repeat_are_no_sample(file):
    ids = ["7157", "4609", "1956", "672", "55", "7157", "99"]
    path = file("Gen,a,b,c\n" + "".join(f"{name},{at}.5,2.5,{at}.25\n" for at, name in enumerate(ids)))
    data = read(path, genes="rows", collapse="mean")
    assert list(data.obs_names) == ["a", "b", "c"] and set(data.var_names) == set(ids)
