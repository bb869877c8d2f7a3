"""Expression files: one table saved in many ways, and the public formats against plain parsing."""

import csv
import datetime
import gzip
import io

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

import mi3net
from mi3net import InputError, Mi3netWarning
from mi3net.io.reading import cells
from mi3net.io.reading.dataset import read_dataset
from mi3net.io.reading.escaping import escape, unescape
from mi3net.io.reading.plain import dataset_from_frame
from reference.preparation import prepared

HOSTILE = [
    "NA",
    "1-Mar",
    "007",
    "7157",
    "<script>",
    "=1+1",
    "5'UTR",
    "$x$",
    'a "b", c;',
    "ген 基因",
    "#1",
    "-",
]
SAMPLES = ["01005", "s 2", "s3", "s4", "s5", "s6"]


@pytest.fixture
def table():
    """Genes in rows, with all 17 digits."""
    values = np.random.default_rng(0).normal(0, 1, (len(HOSTILE), len(SAMPLES))) * 10.0 ** np.arange(-3, 3)
    return pd.DataFrame(values, index=HOSTILE, columns=SAMPLES)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(cells, "BATCH_CHARACTERS", 400)
    monkeypatch.setattr(cells, "FEWEST_BATCH_LINES", 3)


@pytest.fixture
def read(tmp_path):
    def read_text(text, genes="rows", name="data.txt", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_dataset(tmp_path / name, genes=genes, **options)

    return read_text


def assert_holds(dataset, table):
    assert list(dataset.gene_table.index) == list(table.index)
    assert list(dataset.sample_table.index) == list(table.columns)
    np.testing.assert_array_equal(dataset.matrix.T, table)


def as_r_writes(table, **options):
    return table.to_csv(quoting=csv.QUOTE_NONNUMERIC, index_label=False, **options)


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


WAYS = {
    "csv": lambda table: table.to_csv(),
    "tsv": lambda table: table.to_csv(sep="\t", index_label="gene"),
    "unknown corner": lambda table: table.to_csv(index_label="what"),
    "short header": lambda table: as_r_writes(table, sep="\t"),
    "spaces": lambda table: as_r_writes(table, sep=" "),
    "decimal commas": lambda table: table.to_csv(sep=";", decimal=","),
    "quoted decimal commas": lambda table: table.to_csv(decimal=","),
    "tabs and decimal commas": lambda table: table.to_csv(sep="\t", decimal=","),
    "all quoted": lambda table: table.to_csv(quoting=csv.QUOTE_ALL),
    "exponents": lambda table: table.to_csv(float_format="%.17E"),
    "windows": lambda table: "\ufeff" + table.to_csv(lineterminator="\r\n"),
    "old mac": lambda table: table.to_csv(lineterminator="\r").rstrip(),
    "titles": lambda table: "Table 1,,,,,,\nExported,2024\n,,,,,,\n" + table.to_csv() + ",,,,,,\n\n",
    "comments": lambda table: '# made by "a tool, 1\n# in 2024\n' + table.to_csv(sep="\t"),
    "commented header": lambda table: table.to_csv(index_label="# gene"),
    "declared separator": lambda table: "sep=|\n" + table.to_csv(sep="|"),
    "empty rows": lambda table: each_line(table.to_csv(), lambda line: line + "\n  "),
    "margins": lambda table: each_line(table.to_csv(sep="\t"), lambda line: f"\t\t{line}\t"),
    "padded cells": lambda table: table.to_csv(sep="\t").replace("\t", "\t "),
    "row numbers": lambda table: table.rename_axis("gene").reset_index().to_csv(),
    "names last": lambda table: table.assign(gene=table.index).to_csv(index=False),
    "annotations": lambda table: (
        pd.concat(
            [
                pd.DataFrame({"Description": "a, b\nc", "Entrez_Gene_Id": 5, "Length": 900}, table.index),
                table,
            ],
            axis=1,
        )
        .assign(**{"Detection Pval": 0.01, "Remarks": "fine"})
        .to_csv()
    ),
    "totals": lambda table: pd.concat([table, table.sum().to_frame("Total").T]).assign(Mean=1.5).to_csv(),
    "escaped": lambda table: table.rename(index=escape).to_csv(),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_saving_gives_the_same_table(way, table, read):
    assert_holds(read(WAYS[way](table)), table)
    assert_holds(read(gzip.compress(WAYS[way](table).encode()), name="DATA.CSV.GZ"), table)


@pytest.mark.parametrize("way", list(WAYS)[:19])
def test_genes_in_columns(way, table, read):
    assert_holds(read(WAYS[way](table.T), genes="columns"), table)


def test_escaping_gives_back_every_text():
    for text in [*HOSTILE, "'", "''=a", "'a", "@a", "+", "\ta", ""]:
        assert unescape(escape(text)) == text
        assert not escape(text).startswith(("=", "+", "-", "@", "\t"))


def test_tables_without_labels(table, read):
    numbered = table.set_axis([f"S{number}" for number in range(1, 7)], axis=1)
    assert_holds(read(table.T.to_csv(index=False), genes="columns"), numbered)
    assert_holds(read(table.to_csv(header=False)), numbered)
    numbered.index = [f"G{number}" for number in range(1, 13)]
    assert_holds(read(table.to_csv(header=False, index=False, sep=" ")), numbered)
    assert_holds(read(table.T.to_csv(header=False, index=False), genes="columns"), numbered)


def test_numbers_as_names(table, read):
    table = table.set_axis([str(7157 - 9 * n) for n in range(12)]).set_axis(list("425316"), axis=1)
    assert_holds(read(table.to_csv(index_label="locus tag")), table)
    assert_holds(read(table.T.to_csv(), genes="columns"), table)
    assert list(read(table.T.to_csv(index=False), genes="columns").gene_table.index) == list(table.index)

    counts = (table.abs() * 100).astype(int).set_axis(list("abcdef"), axis=1)
    assert_holds(read(counts.to_csv(index_label="GeneID")), counts)
    with pytest.warns(Mi3netWarning, match="'what', is read as gene IDs"):
        assert_holds(read(counts.to_csv(index_label="what")), counts)


def test_genes_named_like_annotations_stay_genes(read):
    table = pd.DataFrame(
        np.arange(30).reshape(5, 6) ** 2, ["END", "MAX", "GC", "TF", "start"], list("abcdef")
    )
    assert_holds(read(table.to_csv()), table)
    assert_holds(read(table.T.to_csv(), genes="columns"), table)
    np.testing.assert_array_equal(read(table.T.to_csv(index=False), genes="columns").matrix.T, table)


def test_annotations_are_kept_and_announced(read, caplog):
    dataset = read("id,Time,A,B,tissue\nx,0,1.5,2,liver\ny,10,2.5,3,lung\n", genes="columns")
    assert list(dataset.gene_table.index) == ["A", "B"]
    assert dataset.sample_table.to_dict("list") == {"tissue": ["liver", "lung"], "Time": [0, 10]}
    assert "not as expression: 'tissue', 'Time'" in caplog.text

    dataset = read("id,a,b,c\ntype,T,T,N\nA,1,2,3\nB,NA,NA,NA\n__no_feature,4,5,6\n")
    assert dataset.sample_table.to_dict("list") == {"type": ["T", "T", "N"], "__no_feature": [4, 5, 6]}
    np.testing.assert_array_equal(dataset.matrix.T, [[1, 2, 3], [np.nan] * 3])

    dataset = read("id,exons,kind,a,b,c,d\nA,3,coding,1,2,3,4\nB,9,lnc,5,6,7,8\n")
    assert dataset.gene_table.to_dict("list") == {"exons": [3, 9], "kind": ["coding", "lnc"]}


def test_orientation_is_never_guessed(table, read):
    assert_holds(read(table.to_csv(), genes=None, listed=["007", "absent"]), table)
    assert_holds(read(table.T.to_csv(), genes=None, listed=["NA"]), table)
    assert_holds(read(table.T.to_csv(), genes=None, samples=["s3"]), table)
    for listed, message in [
        ([], "does not say"),
        (["07"], "neither way.*zeros"),
        (["NA", "s3"], "both ways"),
    ]:
        with pytest.raises(InputError, match=message + ".*--genes"):
            read(table.to_csv(index_label="gene"), genes=None, listed=listed)


GOOD = "id\ta\tb\tc\nA\t1.5\t2\t3\nB\t4\t5\t6\n"
GCT = "#1.2\n2\t2\nName\tDescription\ta\tb\nA\tna\t1\t2\nB\tna\t3\t4\n"
GEO = '!Series_title\t"x"\n!series_matrix_table_begin\n"ID_REF"\t"a"\n"A"\t1\n!series_matrix_table_end\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("id\ta\tb\n", "no table of numbers"),
        (GOOD + "C\t7\t8", "line 4: it has 3 cells.*cut short"),
        (GOOD + "C\t7\t8\t9\t10\n", "line 4: it has 5 cells"),
        (GOOD + "C\t7\tabout 8\t9\n", "line 4: 'about 8' in column 'b' is not a plain number"),
        (GOOD + "C\t7\t#DIV/0!\t9\n", "line 4: '#DIV/0!'"),
        (GOOD + "C\t7\t1,234.5\t9\n", "line 4: '1,234.5'.*thousands"),
        (GOOD + "C\t7\t8,5\t9\n", "line 4: '8,5'.*one decimal mark"),
        ("id;a;b\nA;1,234;17\nB;950;12,001\n", "'1,234'.*could be a decimal"),
        ("id;a;b;c\nA;1.234;17;2.000\nB;5.950;12.001;3.100\n", "'1.234'.*could be a decimal"),
        ("id\ta\t\tb\t\nA\t1\t0.1\t2\t0.2\n", "header has 4 names"),
        ("id\ta\t\tb\nA\t1\t0.1\t2\n", "column 3 has numbers but no name"),
        ('id\tnote\ta\nA\t"x\t1\nB\ty\t2\nC\tz"\t3\n', "line 2: a quotation mark"),
        (GOOD.encode("utf-16-le"), "not plain text"),
        (GCT.replace("2\t2", "3\t2"), "2 genes, not the 3"),
        (GCT.replace("2\t2", "2\t3"), "2 samples, not the 3"),
        (GEO.rpartition("!")[0], "cut short"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_unreadable_files(read, tmp_path):
    for name, content, options, message in [
        ("cut.tsv.gz", gzip.compress(GOOD.encode())[:-12], {}, "cannot be read"),
        ("text.xlsx", GOOD, {}, "not a sound xlsx"),
        ("text.h5ad", GOOD, {}, "cannot be read as h5ad"),
        ("matrix.mtx.gz", GOOD, {}, "no features.tsv beside it"),
        ("a.tsv", GOOD, {"sheet": 1}, "sheet is for xlsx"),
        ("a.gct", GCT, {"genes": "columns"}, "genes in rows"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content, name=name, **options)
    for path, message in (tmp_path.parent, "is a folder"), (tmp_path / "absent.csv", "There is no file"):
        with pytest.raises(InputError, match=message):
            mi3net.read(path, genes="rows")


def test_workbooks(read):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (
        ["Title"],
        [],
        [None, "gene", "a", 2],
        [None, 7, 0.1, 1 / 8],
        [None, datetime.datetime(2020, 3, 1), 3],
    ):
        sheet.append(row)
    sheet["B4"].number_format, sheet["B5"].number_format = "000", "d-mmm"
    expected = pd.DataFrame([[0.1, 0.125], [3, np.nan]], ["007", "1-Mar"], ["a", "2"])

    def saved():
        book.save(content := io.BytesIO())
        return content.getvalue()

    notes = book.create_sheet("Notes", 0)
    assert_holds(read(gzip.compress(saved()), name="a.xlsx.gz"), expected)
    notes["A1"] = "Read me"
    with pytest.raises(InputError, match="several sheets: 'Notes', 'Sheet'"):
        read(saved(), name="a.xlsx")
    for choice in "Sheet", 2, "2":
        assert_holds(read(saved(), name="a.xlsx", sheet=choice), expected)


def test_frames_with_genes_in_rows(table):
    frame = table.assign(Length=5, kind="coding")
    for source in frame, frame.rename_axis("Geneid").reset_index():
        dataset = dataset_from_frame(source)
        assert_holds(dataset, table)
        assert list(dataset.gene_table) == ["kind", "Length"]


class TestRead:
    TEXT = "id,symbol,a,b,c,d,e\np3,B,1,3,7,0,0\np1,A,0,1,NA,3,7\np2,B,7,7,3,1,0\np4,C,0,0,0,0,1\n"

    @pytest.fixture
    def path(self, tmp_path):
        (tmp_path / "data.csv").write_text(self.TEXT)
        return tmp_path / "data.csv"

    @pytest.mark.filterwarnings("ignore:Variable names are not unique")
    def test_nothing_is_changed_unasked(self, path):
        adata = mi3net.read(path, genes="rows")
        assert (list(adata.var_names), list(adata.var["symbol"])) == (["p3", "p1", "p2", "p4"], list("BABC"))
        assert np.isnan(adata.X[2, 1])
        assert list(mi3net.read(path, genes="rows", gene_symbols="symbol").var_names) == list("BABC")
        with pytest.raises(InputError, match="gene 'p1' in sample 'c'"):
            mi3net.read(path, genes="rows", missing="error")

    def test_options_apply(self, path, tmp_path):
        options = {"gene_symbols": "symbol", "collapse": "max_mean", "log": True, "min_detected": 0.5}
        adata = mi3net.read(path, sample_table={"n": list("abde"), "k": [1] * 4}, samples="k=1", **options)
        assert adata.to_df().to_dict("list") == {"A": [0, 1, 2, 3], "B": [3, 3, 1, 0]}
        assert list(adata.var["probe_id"]) == ["p1", "p2"]
        adata.write_h5ad(tmp_path / "out.h5ad")

    def test_probes_stay_related_in_a_later_job(self, path):
        adata = mi3net.read(path, genes="rows", gene_symbols="symbol", collapse="none")
        expression = prepared(adata, regulators="B", targets="C")
        assert list(expression.genes) == ["p2", "p3", "p4"]
        assert expression.identity[0] == expression.identity[1] != expression.identity[2]

    def test_h5ad(self, tmp_path):
        values, path = sparse.csr_matrix(np.arange(12.0).reshape(4, 3)), tmp_path / "a.h5ad"
        anndata.AnnData(values, layers={"twice": 2 * values}, obsm={"pca": np.eye(4)}).write_h5ad(path)
        (tmp_path / "a.h5ad.gz").write_bytes(gzip.compress(path.read_bytes()))
        for file in path, tmp_path / "a.h5ad.gz":
            assert "pca" in mi3net.read(file).obsm
            part = mi3net.read(file, layer="twice", keep_genes=["2", "0"], samples=["3", "1"])
            np.testing.assert_array_equal(part.X.toarray(), [[6, 10], [18, 22]])
        assert mi3net.read(path, backed=True).isbacked
        with pytest.raises(InputError, match="backed is for"):
            mi3net.read(path, backed=True, log=True)


# File pattern: where its genes are, and what pandas must be told to read it.
PUBLIC = {
    "aml/*": ("rows", {"sep": "\t", "index_col": 0}),
    "beeline/*/ExpressionData.csv": ("rows", {"index_col": 0}),
    "dream3/InSilico*": ("columns", {"sep": "\t", "index_col": 0}),
    "dream4/insilico*": ("columns", {"sep": "\t"}),
    "dream5/*expression*": ("columns", {"sep": "\t"}),
    "sos/SOS.txt": ("rows", {"sep": "\t", "header": None}),
    "formats/R_write.csv.csv": ("rows", {"index_col": 0}),
    "formats/R_write.csv2.csv": ("rows", {"sep": ";", "decimal": ",", "index_col": 0}),
    "formats/R_write.table_default.txt": ("rows", {"sep": " "}),
    "formats/R_write.table_tab.tsv": ("rows", {"sep": "\t"}),
    "formats/GSE19161*": (None, {"sep": "\t", "comment": "!", "index_col": 0}),
    "formats/Leukemia*": (None, {"sep": "\t", "skiprows": 2, "index_col": [0, 1]}),
    "formats/p100*": (None, {"sep": "\t", "skiprows": [0, 1, *range(3, 22)], "index_col": list(range(12))}),
    "formats/featureCounts*": (None, {"sep": "\t", "skiprows": 1, "index_col": list(range(6))}),
}


@pytest.mark.parametrize("pattern", PUBLIC)
def test_public_files(shared, pattern, monkeypatch):
    monkeypatch.setattr(cells, "BATCH_CHARACTERS", 100_000)
    genes, options = PUBLIC[pattern]
    paths = list((shared / "data").glob(pattern))
    assert paths
    for path in paths:
        expected = pd.read_csv(path, **options)
        expected = expected.T if genes == "columns" else expected
        dataset = read_dataset(path, genes=genes)
        np.testing.assert_array_equal(dataset.matrix.T, expected.to_numpy(float), strict=True)
        for table, names in (dataset.gene_table, expected.index), (dataset.sample_table, expected.columns):
            if names.get_level_values(0).dtype.kind == "O":
                assert list(table.index) == list(names.get_level_values(0))


def test_public_annotations_and_refusals(shared):
    folder = shared / "data" / "formats"
    geo = read_dataset(folder / "GSE19161_series_matrix.txt.gz").sample_table
    assert list(geo["survival in months"][:3]) == [66, 12, 55]
    gct = read_dataset(folder / "p100_v1.3.gct")
    assert (gct.gene_table.shape, gct.sample_table.shape) == ((96, 11), (96, 19))
    assert (gct.gene_table["pr_gene_symbol"].iloc[0], gct.sample_table["cell_id"].iloc[0]) == (
        "DYRK1A",
        "MCF7",
    )
    with pytest.raises(InputError, match=r"table of values is empty.*counts\.csv\.gz"):
        read_dataset(folder / "GSE99709_series_matrix.txt.gz")
    for genes in "rows", None:
        with pytest.raises(InputError, match="p-value or call beside each value"):
            read_dataset(folder / "geworkbench_test_data.exp", genes=genes)
