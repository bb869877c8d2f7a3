"""Regulons, and the exports that are made for people: GMT and xlsx."""

from pathlib import Path

import decoupler
import numpy as np
import openpyxl
import pandas as pd
import pytest

import mi3net
from mi3net import InputError
from mi3net.api.results import as_result, export
from mi3net.cli import main
from reference.results import HOSTILE, result_of

STORED = Path(__file__).parent / "data" / "stored"


@pytest.fixture
def edges():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "source": np.repeat(["B", "A", "C"], [400, 20, 20]),
            "target": [f"g{number}" for number in range(440)],
            "weight": random.random(440) * (random.random(440) < 0.9),
            "sign": random.integers(-1, 2, 440),
            "q_value": np.append(random.random(420) / 10, np.ones(20)),
        }
    )


def expected_regulons(edges, alpha, size):
    rows = []
    for source in sorted(set(edges.source)):
        own = [row for row in edges.itertuples() if row.source == source and row.q_value <= alpha]
        own = sorted((row for row in own if row.sign and row.weight), key=lambda row: -row.weight)
        rows += [[source, row.target, row.weight * row.sign] for row in own[:size]]
    return rows


def sheets(path):
    return {sheet.title: list(sheet.iter_rows()) for sheet in openpyxl.load_workbook(path)}


def test_regulons_are_the_strongest_signed_and_significant_targets(edges, caplog):
    net = as_result(edges)
    assert net.regulons().to_numpy().tolist() == expected_regulons(edges, 0.05, 50)
    assert net.regulons().source.value_counts().to_dict().keys() == {"A", "B"}
    assert net.regulons(alpha=1, per_source=3).to_numpy().tolist() == expected_regulons(edges, 1, 3)
    assert net.regulons(alpha=0).empty
    assert "set alpha to 1" in caplog.text
    pd.testing.assert_frame_equal(net.to_decoupler(), net.regulons())
    assert "C" in set(net.to_decoupler(per_source=10).source)


@pytest.mark.parametrize("kind", ["search_pairs", "cmi2ni", "rank_edges"])
def test_every_result_and_its_printed_table_give_the_same_regulons(kind, tmp_path):
    regulons = result_of(kind).regulons()
    assert len(regulons) and not regulons.duplicated(["source", "target"]).any()
    for name, format in (("table.tsv", None), ("regulons.csv", "decoupler")):
        result_of(kind).export(tmp_path / name, format)
        pd.testing.assert_frame_equal(as_result(tmp_path / name).regulons(), regulons, check_dtype=False)
    stored = mi3net.load(STORED / f"v1_{kind}.mi3net").regulons(per_source=2)
    assert stored.source.value_counts().max() == 2


def test_decoupler_reads_the_gmt_file(edges, tmp_path):
    export(edges, tmp_path / "regulons.gmt")
    found = decoupler.pp.read_gmt(str(tmp_path / "regulons.gmt"))
    assert found.to_numpy().tolist() == [row[:2] for row in expected_regulons(edges, 0.05, 50)]


def test_gmt_keeps_names_as_text_and_needs_no_signs(tmp_path):
    export([("=A1", name) for name in HOSTILE], tmp_path / "sets.gmt")
    assert not any(cell[0] in "=+-@" for cell in (tmp_path / "sets.gmt").read_text("utf-8").split("\t"))
    assert mi3net.read_genes(tmp_path / "sets.gmt", gene_set="=A1") == list(HOSTILE)
    with pytest.raises(InputError, match="control characters"):
        export([("a\tb", "c")], tmp_path / "other.gmt")


def test_a_workbook_holds_the_significant_edges_with_names_as_text(edges, tmp_path):
    names = [*HOSTILE, "SEPT2", "1e5", "#N/A", "<r>x</r>"]
    edges["target"] = np.resize(names, len(edges))
    export(edges, tmp_path / "net.xlsx")
    heading, *rows = sheets(tmp_path / "net.xlsx")["edges"]
    expected = edges[edges.q_value <= 0.05].sort_values("weight", ascending=False, kind="stable")
    assert [cell.value for cell in heading] == list(edges)
    assert [row[1].value for row in rows] == expected.target.tolist()
    assert {(row[1].data_type, row[1].number_format) for row in rows} == {("s", "@")}
    np.testing.assert_allclose([row[2].value for row in rows], expected.weight)
    with pytest.raises(InputError, match="control characters"):
        export([("a\x01", "c")], tmp_path / "other.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["net.xlsx"]


def test_a_workbook_of_groups_says_where_it_came_from(tmp_path):
    models = result_of("search_pairs")
    export({"=B": models, "007": models}, tmp_path / "models.xlsx")
    book = sheets(tmp_path / "models.xlsx")
    assert [row[0].value for row in book["models"][1:]] == ["=B"] * len(models.table) + ["007"] * len(
        models.table
    )
    assert ["007", "method", "search_pairs"] in [[cell.value for cell in row] for row in book["about"]]


def test_the_transcription_factors_reach_the_shell(tmp_path):
    factors = mi3net.datasets.transcription_factors()
    assert len(set(factors)) == len(factors) == 1639
    assert {"STAT1", "PHF19", "NKX2-1"} <= set(factors) and "ACTB" not in factors
    main(["tfs", "-o", str(tmp_path / "tfs.txt")])
    assert mi3net.read_genes(tmp_path / "tfs.txt") == factors
