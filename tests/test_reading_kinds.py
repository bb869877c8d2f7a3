"""Tables as databases and other tools write them. The values in ``data/cases`` are invented."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mi3net
from mi3net import InputError, Mi3netWarning
from reference.preparation import prepared

CASES = Path(__file__).parent / "data" / "cases"
TFS = ["TFA", "TFB", "TFC", "TFD"]
# Genes in rows.
TABLE = pd.read_csv(CASES / "expr.tsv", sep="\t", index_col=0)


@pytest.fixture
def file(tmp_path):
    def written(content, name="file.txt", encoding="utf-8"):
        text = content if isinstance(content, str) else content.to_csv(sep="\t")
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return written


def assert_is(adata, table):
    assert (list(adata.var_names), list(adata.obs_names)) == (list(table.index), list(table.columns))
    np.testing.assert_array_equal(adata.X.T, table)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("comment_inside.tsv", {"genes": "rows"}),
        ("coords_first.bed", {"genes": "rows"}),
        ("unicode_text.txt", {"genes": "rows"}),
        ("dataset.soft", {"gene_symbols": "IDENTIFIER"}),
        ("unknown_numeric_ids.csv", {"genes": "rows", "gene_symbols": "gene_symbol"}),
        ("expr.tsv", {"sample_table": CASES / "meta_name_last.tsv"}),
    ],
)
def test_cases_give_the_clean_table(name, options):
    assert_is(mi3net.read(CASES / name, **options), TABLE)


def test_cases_with_other_labels():
    assert_is(
        mi3net.read(CASES / "hash_header.txt", genes="columns"), TABLE.set_axis(map(str, range(40)), axis=1)
    )
    assert_is(
        mi3net.read(CASES / "confidence_bounds.tsv", genes="rows"), TABLE.iloc[:, :10].add_suffix("_FPKM")
    )
    counts = mi3net.read(CASES / "counters_without_underscores.tsv", genes="rows")
    assert list(counts.var_names) == list(TABLE.index)
    assert counts.obs["no_feature"].iloc[0] == 2934
    with pytest.raises(InputError, match=r"holds one sample.*'unstranded'"):
        mi3net.read(CASES / "gdc_one_sample.tsv", genes="rows")


@pytest.mark.parametrize(
    ("name", "listed", "options", "first"),
    [
        ("id_and_symbol.exp", TFS, {"gene_symbols": "geneSymbol", "collapse": "mean"}, "TFA"),
        ("symbol_with_id.csv", TFS, {}, "TFA (100)"),
        ("versioned.gct", mi3net.read_genes(CASES / "tfs_ensembl.txt"), {}, "ENSG00000000000.3"),
        ("expr.tsv", [name.title() for name in TFS], {}, "TFA"),
    ],
)
def test_listed_genes_are_found_and_orient_the_table(name, listed, options, first):
    expression = prepared(CASES / name, regulators=listed, **options)
    assert len(expression.regulators) == 4
    assert expression.genes[expression.regulators[0]] == first
    assert any("Matched 4 names in regulators" in note for note in expression.notes) == (not options)


def test_a_list_of_another_kind_of_name_is_pointed_to_its_column():
    with pytest.raises(InputError, match="column 'Description'; set gene_symbols"):
        prepared(CASES / "versioned.gct", regulators=TFS)


def test_windows_1252(file):
    table = TABLE.rename(index={"TFA": "café\u20131"}, columns={"s01": "5 µM"})
    for encoding in "cp1252", "utf-16", "utf-8":
        assert_is(mi3net.read(file(table, encoding=encoding), genes="rows"), table)


SAMPLE_FACTS = re.findall(
    r"\S+",
    """UMAP_1 tSNE_2 PC1 PC2 PC_3 X_umap1 leiden louvain_r0.5 seurat_clusters nUMI nGene
    RNA_snn_res.0.8 nCount_RNA percent.mt pct_counts_ribo n_genes_by_counts log1p_total_counts S.Score RIN
    doublet_score subject_id dpt_pseudotime""",
)
REAL_GENES = re.findall(
    r"\S+", "PCA3 PC PCNA CLU PCT1 rin MAX TIMELESS AGER ID1 BID GRID1 NGEF SEX1 yjiD MT-CO1"
)


def test_facts_of_samples_are_not_genes(file, caplog):
    names = [*SAMPLE_FACTS, *REAL_GENES]
    table = pd.DataFrame(np.random.default_rng(0).random((len(names), 40)), names, TABLE.columns)
    for genes, content in ("rows", table), ("columns", table.T):
        adata = mi3net.read(file(content), genes=genes)
        assert_is(adata, table.loc[REAL_GENES])
        assert set(adata.obs) == set(SAMPLE_FACTS)
    assert "kept as annotation, not as expression: 'UMAP_1'" in caplog.text
    assert "RIN" in mi3net.read(file(table), keep_genes=["RIN", "MAX"]).var_names


def test_values_show_ids_and_counters_under_any_heading(file, caplog):
    numbers = np.random.default_rng(0).permutation(12) * 37 + 1000
    assert_is(mi3net.read(file(TABLE.assign(LLnum=numbers)), genes="rows"), TABLE)
    assert_is(mi3net.read(file(TABLE.T.assign(step=range(0, 200, 5))), genes="columns"), TABLE)
    assert "unlike" not in caplog.text
    mi3net.read(file(TABLE.T.assign(k5=np.arange(40) % 5)), genes="columns")
    assert re.search("unlike those of the other columns: 'k5'.*keep_genes", caplog.text)


def test_a_column_that_does_not_follow_the_counts_raises_a_doubt(file, caplog):
    rng = np.random.default_rng(0)
    counts = (
        pd.DataFrame(rng.poisson(rng.lognormal(4, 2, (200, 1)), (200, 8)))
        .add_prefix("s")
        .add_prefix("g", axis=0)
    )
    assert_is(mi3net.read(file(counts), genes="rows"), counts)
    assert not caplog.text
    mi3net.read(file(counts.assign(exons=rng.integers(1, 30, 200))), genes="rows")
    assert "unlike those of the other columns: 'exons'" in caplog.text


def test_samples_named_like_annotations_stay_samples(file):
    table = TABLE.rename(columns={"s01": "LEN", "s05": "start", "s40": "End"})
    assert_is(mi3net.read(file(table), genes="rows"), table)
    counts = (table * 100).round().iloc[:, :4].rename_axis(None)
    assert_is(mi3net.read(file(counts), genes="rows"), counts)
    assert list(prepared(table.T).sample_table.index) == list(table.columns)


@pytest.mark.parametrize(
    "header",
    [
        "Name Length EffectiveLength TPM NumReads",
        "target_id length eff_length est_counts tpm",
        "gene_id length expected_count TPM FPKM",
    ],
)
def test_one_sample_is_not_several(file, header):
    with pytest.raises(InputError, match="holds one sample"):
        mi3net.read(file(f"{header}\nA 900 750 3.5 20\nB 1200 1050.5 1.25 7\n"), genes="rows")


def test_several_measures_of_each_sample(file):
    both = pd.concat([TABLE.add_suffix("_count"), TABLE.add_suffix("_FPKM")], axis=1)
    with pytest.raises(InputError, match=r"several measures.*'s01_count', 's01_FPKM'"):
        mi3net.read(file(both), genes="rows")
    assert_is(mi3net.read(file(both), samples=list(both)[40:]), TABLE.add_suffix("_FPKM"))
    firehose = (
        "Hybridization REF\ta\ta\tb\tb\ngene_id"
        + "\traw_count\tscaled_estimate" * 2
        + "\nA|1\t5\t.1\t7\t.2\n"
    )
    with pytest.raises(InputError, match="several measures"):
        mi3net.read(file(firehose), genes="rows")


def test_extra_attributes_of_feature_counts(file):
    text = "# Program:featureCounts\nGeneid Chr Start End Strand Length {} a.bam b.bam\n"
    text += "A 1 5 9 + 5 {} 3 4\nB 1;1 5;20 9;30 +;+ 16 {} 0 7\n"
    for extra in ("level", 2, 1), ("gene_version", 5, 14):
        adata = mi3net.read(file(text.format(*extra).replace(" ", "\t")))
        assert adata.to_df().to_dict("list") == {"A": [3, 4], "B": [0, 7]}
        assert list(adata.var[extra[0]]) == list(extra[1:])


def test_gct_has_its_own_missing_value(file):
    text = "#1.3\n2\t2\t1\t1\nid\tsymbol\ta\tb\ndose\tna\t-666\t5\np1\t-666\t1.5\t-666\np2\tB\t{}\t3\n"
    adata = mi3net.read(file(text.format(2)))
    np.testing.assert_array_equal(adata.X.T, [[1.5, np.nan], [2, 3]])
    assert (adata.obs["dose"].isna().tolist(), adata.var["symbol"].isna().tolist()) == ([True, False],) * 2
    assert mi3net.read(file(text.format(-665))).X[1, 0] == -666


def test_geo_series(file):
    lines = [
        '!Series_title\t"5 µM"',
        '!Sample_title\t"a 5" disc"\t"the "b"\t"c"',
        '!Sample_characteristics_ch1\t"age: 5"\t"age: "\t"age: 7"',
        '!Sample_characteristics_ch1\t"tissue: liver"\t"tissue: lung"\t""',
        '!Sample_characteristics_ch2\t"tissue: pool"\t"tissue: pool"\t"tissue: pool"',
        "!series_matrix_table_begin",
        '"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"',
        '"p1"\t1.5\tNull\t',
        "!series_matrix_table_end",
    ]
    adata = mi3net.read(file("\n".join(lines), encoding="latin-1"))
    np.testing.assert_array_equal(adata.X.ravel(), [1.5, np.nan, np.nan])
    assert adata.obs.astype(object).fillna(-1).to_dict("list") == {
        "age": [5, -1, 7],
        "tissue": ["liver", "lung", -1],
        "tissue_ch2": ["pool"] * 3,
        "title": ['a 5" disc', 'the "b', "c"],
    }


def test_geo_dataset_with_subsets_and_the_platform(file):
    subset = "^SUBSET = x\n!subset_description = {}\n!subset_sample_id = {}\n!subset_type = disease state\n"
    text = (
        "^DATABASE = Geo\n"
        + subset.format("control", "GSM3,GSM1")
        + subset.format("tumour, late", "GSM2")
        + "#ID_REF = probe\n!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\tGSM2\tGSM3\tGene ID\tGI\n"
        + "1_at\tA\t1.5\tnull\t3\t780\t1753221\n2_at\tB\t4\t5\t6\t\t\n!dataset_table_end\n"
    )
    adata = mi3net.read(file(text, "GDS1_full.soft"))
    np.testing.assert_array_equal(adata.X.T, [[1.5, np.nan, 3], [4, 5, 6]])
    assert list(adata.obs["disease state"]) == ["control", "tumour, late", "control"]


def test_strict_open_xml(tmp_path):
    TABLE.to_excel(usual := io.BytesIO())
    names = {
        "schemas.openxmlformats.org/spreadsheetml/2006/main": "purl.oclc.org/ooxml/spreadsheetml/main",
        "schemas.openxmlformats.org/officeDocument/2006/": "purl.oclc.org/ooxml/officeDocument/",
    }
    with zipfile.ZipFile(usual) as book, zipfile.ZipFile(tmp_path / "strict.xlsx", "w") as strict:
        for name in book.namelist():
            strict.writestr(
                name, re.sub("|".join(names), lambda found: names[found[0]], book.read(name).decode())
            )
    assert_is(mi3net.read(tmp_path / "strict.xlsx", genes="rows"), TABLE)


@pytest.mark.parametrize(
    "top",
    [
        "#Patient Identifier\tSite\tAge\n#Identifier\tWhere\tYears\n#STRING\tSTRING\tNUMBER\n#1\t1\t1\n"
        "PATIENT_ID\tsite\tage\n",
        "#SampleID\tsite\tage\n#q2:types\tcategorical\tnumeric\n",
        "# made by hand\n# who\tsite\tage\n",
        "# one\ttwo\tthree\nwho\tsite\tage\n",
        "who\tsite\tage\n\t\tyears\n",
    ],
)
def test_headers_of_sample_tables_on_and_under_comments(file, top):
    body = "".join(f"{name}\t{'north' if n < 9 else 'south'}\t{n + 20}\n" for n, name in enumerate(TABLE))
    samples = mi3net.read(CASES / "expr.tsv", sample_table=file(top + body), samples="site=north").obs
    assert samples["age"].tolist() == list(range(20, 29))


def test_choices_overlook_case_and_spaces(caplog):
    sites = ["north"] * 5 + ["North", "north "] + ["south"] * 33
    table = pd.DataFrame({"site": sites, "KEEP": [True, False] * 20}, TABLE.columns.str.upper())
    for choice, count in ("site=north", 7), ("Site=NORTH", 7), ("keep", 20):
        assert mi3net.read(CASES / "expr.tsv", sample_table=table, samples=choice).n_obs == count
    assert "count as one: 'North', 'north '" in caplog.text
    assert "Matched 40 names in sample_table" in caplog.text


def test_a_catalogue_gives_the_genes_that_it_marks(file, caplog):
    path = CASES / "tf_catalogue.csv"
    assert mi3net.read_genes(path) == mi3net.read_genes(path, column=2) == TFS
    assert "took the 4 of 7 rows" in caplog.text
    assert len(mi3net.read_genes(path, gene_set="Is TF?=Yes,No")) == 7
    other = file("gene,validated\nA,TRUE\nB,FALSE\n")
    with pytest.warns(Mi3netWarning, match="'validated' marks only some"):
        assert mi3net.read_genes(other) == ["A", "B"]
    assert mi3net.read_genes(other, gene_set="validated") == ["A"]
