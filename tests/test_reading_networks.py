"""Networks as databases and other tools write them. The values in ``data/cases`` are invented."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mi3net import InputError, Mi3netWarning, Network, evaluate
from mi3net.api.results import as_network, fitted

CASES = Path(__file__).parent / "data" / "cases"
TRUTH = pd.read_csv(CASES / "truth.tsv", sep="\t")
PAIRS = list(TRUTH.itertuples(index=False, name=None))
MATRIX = pd.read_csv(CASES / "gold_genes_by_tfs.tsv", sep="\t", index_col=0)
# Four regulators by twelve targets, with the nine true edges on top.
NET = Network(method="test", edges=TRUTH.assign(weight=1.0, sign=1), strengths=MATRIX.T + 0.0, directed=True)


@pytest.fixture
def file(tmp_path):
    def written(header, row="", name="file.txt"):
        """``row`` is filled in for each true edge. A space stands for a tab, and ~ for a space."""
        rows = (
            row.format(
                s=s,
                t=t,
                n=n,
                w=0.9 - n / 100,
                odd=n % 2,
                even=1 - n % 2,
                sign=n % 2 * 2 - 1,
                mark="-+"[n % 2],
            )
            for n, (s, t) in enumerate(PAIRS)
        )
        (tmp_path / name).write_text(
            "\n".join([header, *rows, ""]).lstrip("\n").replace(" ", "\t").replace("~", " ")
        )
        return tmp_path / name

    return written


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.glob("gold_*")))
def test_references_of_the_cases(name):
    assert evaluate(NET, CASES / name)[["tp", "fn", "unsearched", "aupr"]].tolist() == [9, 0, 0, 1]


@pytest.mark.parametrize("name", ["net_rows.adj", "net_mi_after_symbols.tsv"])
def test_networks_of_the_cases(name):
    assert evaluate(CASES / name, TRUTH).equals(evaluate(CASES / "net_3col.tsv", TRUTH))


# Each tool's header and row, and whether it has weights and signs.
LAYOUTS = {
    "ARACNe-AP": ("Regulator Target MI pvalue", "{s} {t} {w} 1e-{n}", True, False),
    "ARACNe3": (
        "regulator.values target.values count.values mi.values log.p.values",
        "{s} {t} {n} {w} -{n}.5",
        True,
        False,
    ),
    "ARACNe 2": (">~~Input~file~~a.exp\n>~~MI~threshold~~0.1", "{s} {t} {w}", True, False),
    "SJARACNe": (
        "source target source.symbol target.symbol MI pearson",
        "1{n} 2{n} {s} {t} {w} -0.{n}",
        True,
        False,
    ),
    "DoRothEA": ("tf confidence target mor likelihood", "{s} A {t} {sign} {w}", True, True),
    "OmniPath": (
        "source target source_genesymbol target_genesymbol is_directed is_stimulation is_inhibition n_refs",
        "P{n} Q{n} {s} {t} 1 {odd} {even} {n}",
        False,
        True,
    ),
    "RegulonDB 10": (
        "#~Columns:\n#~(1)~Factor,~by~name\n#",
        "{s} {t} {mark} [GEA,~BPP] Strong ",
        False,
        True,
    ),
    "RegulonDB 12": (
        "#~Columns:\n1)regulatorId 2)regulatorName 3)RegulatorGeneName 4)regulatedId "
        "5)regulatedName 6)function 7)confidenceLevel",
        "RDB{n} Protein{n} {s} RDG{n} {t} {mark} S",
        False,
        True,
    ),
    "TRRUST": ("", "{s} {t} Unknown 1000{n};2000{n}", False, False),
    "STRING": ("protein1 protein2 neighborhood combined_score", "{s} {t} 0 {w}", True, False),
    "TFLink": (
        "UniprotID.TF UniprotID.Target Name.TF Name.Target PubmedID",
        "P{n} Q{n} {s} {t} 2712{n}",
        False,
        False,
    ),
    "CellOracle": (" source target coef_mean coef_abs p -logp", "{n} {s} {t} {w} {w} 0.01 2", True, False),
    "SCENIC": ("TF target importance regulation rho", "{s} {t} {w} {sign} 0.{n}", True, True),
    "database as source": ("tf gene source", "{s} {t} ENCODE", False, False),
    "sign before weight": ("", "{s} {t} {sign} {w}", True, True),
    "relation between": ("", "{s} {mark} {t}", False, True),
    "header on a comment": ("#~made~today\n#TF gene MI", "{s} {t} {w}", True, False),
    "two headers": ("Edge Edge Measure\nsource target weight", "{s} {t} {w}", True, False),
    "units": ("source target weight\n(name) (name) bits", "{s} {t} {w}", True, False),
    "header twice": ("source target\nTF Target", "{s} {t}", False, False),
    "RegNetwork": ("", "{s} 70{n} {t} 80{n}", False, False),
    "PANDA": ("tf gene motif force", "{s} {t} {odd} {w}", True, False),
    "gene sets": ("", "{s}_TARGET_GENES na {t}", False, False),
}


@pytest.mark.parametrize("tool", LAYOUTS)
def test_layouts(tool, file):
    header, row, has_weights, has_signs = LAYOUTS[tool]
    path = file(header, row, "sets.gmt" if tool == "gene sets" else "edges.txt")
    edges = fitted(as_network(path), NET, "the reference").edges
    assert sorted(zip(edges["source"], edges["target"], strict=True)) == sorted(PAIRS)
    assert ("weight" in edges, "sign" in edges) == (has_weights, has_signs)
    if has_weights:
        np.testing.assert_allclose(edges["weight"], 0.9 - np.arange(9) / 100)
    if has_signs:
        assert list(edges["sign"]) == [-1, 1] * 4 + [-1]


def test_users_name_the_columns(file):
    path = file("note b a x y", "hello {t} {s} {n}.5 {w}")
    for columns in ["a", "b", "y"], "3,2,5", "A, B, Y":
        edges = as_network(path, columns=[columns] if isinstance(columns, str) else columns).edges
        assert edges.iloc[0].to_dict() == {"source": "TFA", "target": "TFB", "weight": 0.9}
        assert (
            evaluate(NET, path, truth_columns=columns).tp
            == evaluate(path, TRUTH, net_columns=columns).tp
            == 9
        )
    assert evaluate(NET, pd.read_csv(path, sep="\t"), truth_columns=["a", "b"]).tp == 9
    with pytest.raises(InputError, match=r"no column 'tf'.*'note'"):
        evaluate(NET, path, truth_columns=["tf", "b"])


def test_a_transposed_matrix_is_not_scored_backwards(caplog):
    square = MATRIX.reindex(columns=MATRIX.index, fill_value=0)
    for matrix in MATRIX, square, MATRIX.reset_index():
        assert evaluate(NET, matrix).tp == 9
    assert caplog.text.count("regulators in columns") == 3
    assert evaluate(MATRIX, TRUTH).tp == 9
    # Where every gene was a candidate regulator, both ways fit.
    everything = Network(method="test", edges=NET.edges, strengths=square.T + 0.0, directed=True)
    with pytest.warns(Mi3netWarning, match="reversed: it has 9 regulators for 4 targets"):
        assert evaluate(everything, MATRIX).tp == 0
    assert evaluate(everything, MATRIX, truth_columns="columns,rows").tp == 9
    assert evaluate(everything, MATRIX.T).tp == 9
    with pytest.warns(Mi3netWarning, match="reversed"):
        evaluate(NET, [pair[::-1] for pair in PAIRS])


def test_rows_left_out_are_counted(file, caplog):
    assert evaluate(NET, file("", "{s} {t} {odd}")).tp == 4
    assert "5 of 9 rows have a weight of 0" in caplog.text
    with pytest.warns(Mi3netWarning, match="Left out 1 of 10 edges"):
        assert evaluate(NET, file("source target\nTFA ", "{s} {t}")).tp == 9


def test_names_of_a_reference_are_matched(caplog):
    assert evaluate(NET, [*PAIRS[1:], ("Tfa", "TFB ")]).tp == 9
    assert "Matched 2 names in the reference" in caplog.text


@pytest.mark.parametrize("last", ["TFA", "TFA\t", "TFA\tGE", "TFA\tGEN1\t", "TFA\tGEN1\t0.5", "TFA\tGEN1\n"])
def test_a_table_that_is_cut_inside_a_row_is_refused(last, tmp_path):
    (tmp_path / "cut.tsv").write_text("source\ttarget\tweight\tsign\nTFA\tTFB\t0.9\t1\n" + last)
    with pytest.raises(InputError, match="cut short"):
        evaluate(tmp_path / "cut.tsv", TRUTH)


def test_edges_between_numbered_genes_are_no_matrix(tmp_path):
    (tmp_path / "entrez.txt").write_text("".join(f"7157\t{100 + n}\t0.{n + 1}\t0.01\n" for n in range(8)))
    assert as_network(tmp_path / "entrez.txt").edges.iloc[0, :3].tolist() == ["7157", "100", 0.1]


@pytest.mark.parametrize("compression", ["", ".gz", ".bz2", ".xz"])
@pytest.mark.parametrize(
    "kind", ["tsv", "csv", "sif", "graphml", "decoupler", "pyscenic", "beeline", "dream"]
)
def test_every_export_reads_back(kind, compression, tmp_path):
    path = tmp_path / f"net.{kind if kind in ('csv', 'sif', 'graphml') else 'txt'}{compression}"
    NET.export(path, kind)
    assert evaluate(path, TRUTH)[["tp", "fp", "fn"]].tolist() == [9, 0, 0]


def test_cell_oracle_as_parquet(tmp_path):
    peaks = pd.read_csv(CASES / "gold_base_grn.csv")
    pd.concat([peaks, peaks.assign(TFA=0)], ignore_index=True).to_parquet(tmp_path / "base.parquet")
    assert evaluate(NET, tmp_path / "base.parquet").tp == 9
