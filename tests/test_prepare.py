"""Sources and preparation options, against the same steps written plainly in pandas."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mi3net
from mi3net import InputError, Mi3netWarning
from mi3net.data import memory, selection
from mi3net.io.reading.dataset import read_dataset
from reference.preparation import prepared

GENES = ["MYC", "NA", "007", "1-Mar", "7157", "TP53", "MAX", "actb"]
SAMPLES = [f"c{number:02}" for number in range(40)]


def as_frame(expression):
    values = expression.values(np.arange(len(expression.genes)))
    return pd.DataFrame(values.T, index=expression.sample_table.index, columns=expression.genes)


def assert_holds(expression, expected):
    found, expected = as_frame(expression), expected[sorted(expected)]
    assert (list(found.index), list(found)) == (list(expected.index), list(expected))
    np.testing.assert_allclose(found, expected, rtol=1e-14)


@pytest.fixture
def counts():
    values = np.random.default_rng(0).poisson(np.linspace(0.4, 3, len(GENES)), (len(SAMPLES), len(GENES)))
    return pd.DataFrame(values, index=SAMPLES, columns=GENES)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(selection, "BLOCK_VALUES", 50)
    monkeypatch.setattr(selection, "SPARSE_SPAN", 2)


def annotated(frame, convert=np.asarray, **more):
    obs, var = pd.DataFrame(index=frame.index), pd.DataFrame(index=frame.columns)
    return anndata.AnnData(convert(frame.to_numpy()), obs=obs, var=var, **more)


def stored(frame, convert, folder):
    annotated(frame, convert).write_h5ad(folder / "data.h5ad")
    return folder / "data.h5ad"


def with_duplicate_entries(values):
    whole = sparse.csr_matrix(values)
    halves = (np.repeat(whole.data / 2, 2), np.repeat(whole.indices, 2), whole.indptr * 2)
    return sparse.csr_matrix(halves, shape=values.shape)


SOURCES = {
    "integers": lambda frame, _: frame,
    "shuffled": lambda frame, _: frame.iloc[:, ::-1],
    "nullable": lambda frame, _: frame.astype("Int64"),
    "objects": lambda frame, _: frame.astype(object),
    "float16": lambda frame, _: frame.astype(np.float16),
    "sparse frame": lambda frame, _: frame.astype(pd.SparseDtype(float, 0)),
    "float32": lambda frame, _: annotated(frame.astype(np.float32), np.ascontiguousarray),
    "uint8": lambda frame, _: annotated(frame.astype(np.uint8), sparse.csr_matrix),
    "csc": lambda frame, _: annotated(frame, sparse.csc_array),
    "duplicate entries": lambda frame, _: annotated(frame, with_duplicate_entries),
    "view": lambda frame, _: annotated(frame.assign(extra=1), sparse.csr_matrix)[:, :-1],
    "csr file": lambda frame, folder: stored(frame, sparse.csr_matrix, folder),
    "csc file": lambda frame, folder: stored(frame, sparse.csc_matrix, folder),
    "dense file": lambda frame, folder: stored(frame, np.asarray, folder),
    "backed": lambda frame, folder: anndata.read_h5ad(stored(frame, sparse.csr_matrix, folder), backed="r"),
    "expression set": lambda frame, _: SimpleNamespace(exprs=frame.T, pData=frame.iloc[::-1, :1]),
    "accessors": lambda frame, _: SimpleNamespace(
        exprs=lambda: frame.to_numpy().T, featureNames=lambda: GENES, sampleNames=lambda: SAMPLES
    ),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_values(source, counts, tmp_path):
    data = SOURCES[source](counts, tmp_path)
    assert_holds(prepared(data), counts)
    assert_holds(prepared(data, regulators=["TP53", "007"], targets="NA"), counts[["TP53", "007", "NA"]])

    logs = np.log2(counts.iloc[3::2] + 1)
    detected = logs.loc[:, (logs != 0).mean() >= 0.5]
    assert 3 < detected.shape[1] < len(GENES)
    expression = prepared(data, samples=SAMPLES[3::2], log=True, min_detected=0.5, most_variable=3)
    assert_holds(expression, detected[detected.var().nlargest(3).index])


def test_sparse_stays_sparse_and_the_source_is_untouched(counts):
    source = sparse.csc_matrix(counts.to_numpy(float))
    expression = prepared(source, log=True)
    assert expression.matrix.format == "csc"
    assert (expression.genes[0], expression.sample_table.index[-1]) == ("G1", "S40")
    np.testing.assert_array_equal(source.toarray(), counts)


def test_roles_and_source_order(counts):
    expression = prepared(counts, regulators=["TP53", "007"], given="MYC")
    assert list(expression.genes[expression.regulators]) == ["007", "TP53"]
    assert expression.genes[expression.given] == "MYC"
    assert len(expression.targets) == len(GENES)
    assert list(expression.genes[np.argsort(expression.source_order)]) == GENES


def test_without_the_design_step_unused_genes_are_not_read():
    asked = []

    class Lazy:
        shape, dtype = (10, 100_000), np.dtype(float)

        def __getitem__(self, key):
            asked.extend(key[1])
            return np.add.outer(np.arange(10.0), key[1])

    expression = prepared(Lazy(), regulators=["G99999", "G2"], targets=["G50000"], preset="paper")
    assert sorted(asked) == [1, 49_999, 99_998]
    assert list(as_frame(expression).iloc[0]) == [1, 49_999, 99_998]


def test_memory_is_checked_before_it_is_taken(counts, monkeypatch):
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: SimpleNamespace(available=100))
    for data in counts, annotated(counts, sparse.csr_matrix):
        with pytest.raises(InputError, match="Holding 8 genes of 40 samples would need"):
            prepared(data)


@pytest.mark.parametrize("on_disk", [False, True])
def test_layers_and_raw_are_used_only_on_request(counts, tmp_path, on_disk):
    data = annotated(counts, layers={"twice": sparse.csr_matrix(2 * counts.to_numpy())})
    data.raw = annotated(counts.assign(more=range(40)))
    empty = anndata.AnnData(obs=data.obs, var=data.var, layers={"twice": data.layers["twice"]})
    if on_disk:
        data.write_h5ad(tmp_path / "a.h5ad")
        empty.write_h5ad(tmp_path / "b.h5ad")
        data, empty = tmp_path / "a.h5ad", tmp_path / "b.h5ad"
    assert_holds(prepared(data), counts)
    assert_holds(prepared(data, layer="twice"), 2 * counts)
    assert_holds(prepared(data, use_raw=True), counts.assign(more=range(40)))
    for source, options, message in [
        (data, {"layer": "log"}, "no layer 'log'. Its layers are 'twice'"),
        (data, {"layer": "twice", "use_raw": True}, "not both"),
        (empty, {}, "no X matrix"),
        (empty, {"use_raw": True}, "no raw matrix"),
        (counts, {"layer": "twice"}, "has no layers"),
    ]:
        with pytest.raises(InputError, match=message):
            prepared(source, **options)


def test_ties_in_variance_go_by_name_in_any_storage():
    rng = np.random.default_rng(1)
    values = rng.poisson(0.7, 40) * 0.1
    frame = pd.DataFrame({name: rng.permutation(values) for name in "hgfedcba"}, index=SAMPLES)
    for data in frame, annotated(frame, sparse.csr_matrix), annotated(frame, np.ascontiguousarray):
        assert list(prepared(data, most_variable=3).genes) == ["a", "b", "c"]


def test_most_variable_keeps_listed_genes(counts):
    quietest, loudest = counts.var().idxmin(), counts.var().idxmax()
    expression = prepared(counts, most_variable=1, regulators=[quietest])
    assert set(expression.genes) == {quietest, loudest}
    assert len(expression.dropped["most_variable"]) == len(GENES) - 2


class TestProbes:
    MAP = pd.DataFrame({"ID": GENES, "Gene Symbol": list("AAABBCDE"), "Title": "words"})

    @pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix])
    @pytest.mark.parametrize("collapse", ["max_mean", "max_variance", "mean", "sum"])
    def test_collapse(self, counts, collapse, convert):
        logs, symbols = np.log2(counts + 1), self.MAP["Gene Symbol"].to_numpy()
        if collapse == "sum":
            expected = np.log2(counts.T.groupby(symbols).sum().T + 1)
        elif collapse == "mean":
            expected = logs.T.groupby(symbols).mean().T
        else:
            best = (logs.mean() if collapse == "max_mean" else logs.var()).groupby(symbols).idxmax()
            expected = logs[best].set_axis(best.index, axis=1)
        data = annotated(counts, convert)
        assert_holds(prepared(data, probe_map=self.MAP, collapse=collapse, log=True), expected)
        data.var["symbol"] = pd.Categorical(symbols)
        assert_holds(prepared(data, gene_symbols="symbol", collapse=collapse, log=True), expected)

    def test_repeats_are_refused_where_they_are_used(self, counts):
        for data, options in (
            (counts, {"probe_map": self.MAP}),
            (counts.set_axis(list("AAABBCDE"), axis=1), {}),
        ):
            with pytest.raises(InputError, match=r"'A', 'B'. Set collapse"):
                prepared(data, **options)
            assert list(prepared(data, regulators=["C", "D"], targets="E", **options).genes) == list("CDE")

    def test_probes_kept_apart_share_an_identity(self, counts):
        options = {"probe_map": self.MAP, "collapse": "none"}
        expression = prepared(counts, regulators=["A", "7157"], given="C", **options)
        assert_holds(expression, counts)
        assert set(expression.genes[expression.regulators]) == {"MYC", "NA", "007", "7157"}
        assert expression.genes[expression.given] == "TP53"
        groups = pd.Series(expression.genes).groupby(expression.identity).agg(set)
        assert [group for group in groups if len(group) > 1] == [{"007", "MYC", "NA"}, {"1-Mar", "7157"}]
        with pytest.raises(InputError, match="given must be one probe, but 'B' has 2"):
            prepared(counts, given="B", **options)

    def test_repeats_without_ids_are_numbered(self, counts):
        expression = prepared(counts.iloc[:, :3].set_axis(list("ABA"), axis=1), collapse="none")
        assert list(expression.genes) == ["A#1", "A#2", "B"]
        assert expression.identity[0] == expression.identity[1] != expression.identity[2]

    def test_a_probe_of_two_genes_is_neither_one_s_regulator(self, counts):
        probe_map = pd.DataFrame({"id": ["MYC", "NA", "NA", "007"], "symbol": list("ABAC")})
        expression = prepared(counts.iloc[:, :3], probe_map=probe_map)
        assert list(expression.genes) == ["A", "A /// B", "C"]
        assert expression.identity[0] == expression.identity[1] != expression.identity[2]

    def test_probes_without_a_symbol_are_reported(self, counts):
        probe_map = {"MYC": "A", "NA": "---", "007": None, "TP53": "B"}
        with pytest.warns(Mi3netWarning, match="6 of 8 genes, which have no gene symbol"):
            expression = prepared(counts, probe_map=probe_map)
        assert list(expression.genes) == ["A", "B"]
        assert expression.dropped["no_symbol"] == sorted(set(GENES) - {"MYC", "TP53"})
        with pytest.warns(Mi3netWarning, match="6 of 8 probes have no gene symbol"):
            assert len(set(prepared(counts, probe_map=probe_map, collapse="none").identity)) == 8

    def test_a_map_without_a_header_loses_no_probe(self, counts, tmp_path):
        self.MAP.iloc[:, :2].to_csv(tmp_path / "map.tsv", sep="\t", header=False, index=False)
        symbols = self.MAP["Gene Symbol"].to_numpy()
        expression = prepared(counts, probe_map=tmp_path / "map.tsv", collapse="sum")
        assert_holds(expression, counts.T.groupby(symbols).sum().T)


class TestLists:
    def test_a_partial_match_is_counted(self, counts):
        with pytest.warns(Mi3netWarning, match=r"2 of the 3 names .* 'TP53.1'.* suffixes such as"):
            expression = prepared(counts, regulators=["MYC", "MAX", "TP53.1"])
        assert list(expression.genes[expression.regulators]) == ["MAX", "MYC"]
        assert len(expression.notes) == 1

    @pytest.mark.parametrize(
        ("names", "message"),
        [
            (["MYC.1", "TP53.2"], "0 of the 2 .* The data have 'MYC'.* 2 would match if suffixes"),
            (["ENSG00000136997"], "list seems to hold Ensembl IDs and the data symbols"),
            (["c01", "c02"], "transposed"),
            ("tfs.txt", "read_genes"),
            ([], "regulators is empty"),
        ],
    )
    def test_no_match_is_an_error(self, counts, names, message):
        with pytest.raises(InputError, match=message):
            prepared(counts, regulators=names)

    def test_samples_named_like_genes(self, counts):
        with pytest.warns(Mi3netWarning, match="may be transposed"):
            prepared(counts.set_axis([f"{number}_at" for number in range(40)]))

    def test_keep_genes(self, counts):
        data = annotated(counts)
        data.var["good"], data.var["kind"] = counts.columns.isin(["MYC", "MAX"]), list("tooooott")
        for choice in "good", data.var["good"][::-1], list(data.var["good"]), ["MAX", "MYC"]:
            assert list(prepared(data, keep_genes=choice).genes) == ["MAX", "MYC"]
        assert list(prepared(data, keep_genes="kind=t").genes) == ["MAX", "MYC", "actb"]
        with (
            pytest.warns(Mi3netWarning, match="leaves out"),
            pytest.raises(InputError, match="No gene in given"),
        ):
            prepared(data, keep_genes="good", given="TP53")


class TestSamples:
    TABLE = pd.DataFrame({"name": SAMPLES, "batch": [1, 2, 3, 4] * 10, "good": [True, False] * 20})

    def test_the_table_is_matched_by_name(self, counts, tmp_path):
        shuffled = self.TABLE.sample(frac=1, random_state=0)
        shuffled.to_csv(tmp_path / "samples.csv", sep=";", index=False)
        for table in shuffled, shuffled.set_index("name"), shuffled.iloc[:, ::-1], tmp_path / "samples.csv":
            found = prepared(counts, sample_table=table).sample_table
            assert (list(found.index), list(found["batch"])) == (SAMPLES, list(self.TABLE["batch"]))

    def test_only_data_without_names_are_matched_by_position(self, counts):
        table = self.TABLE[["batch"]]
        assert list(prepared(counts.to_numpy(), sample_table=table).column("batch")) == list(table["batch"])
        with pytest.raises(InputError, match="no row for 40 of the 40 samples"):
            prepared(counts, sample_table=table)

    def test_ways_to_choose(self, counts):
        mask = self.TABLE.set_index("name")["good"]
        for choice in "good", "good=true", "batch=1,3", mask[::-1], mask.to_numpy(), SAMPLES[::2][::-1]:
            assert_holds(prepared(counts, sample_table=self.TABLE, samples=choice), counts.iloc[::2])
        assert_holds(prepared(counts, sample_table=self.TABLE[::2], samples="good"), counts.iloc[::2])

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"sample_table": TABLE[1:]}, "no row for 1 of the 40 samples: 'c00'"),
            ({"sample_table": TABLE.assign(name=TABLE["name"] + ".bam")}, "file endings were removed"),
            ({"sample_table": TABLE.iloc[[*range(40), 7]]}, "several rows for 'c07'"),
            ({"sample_table": TABLE, "samples": "batch=5"}, "no value '5'. It holds '1', '2'"),
            ({"sample_table": TABLE, "samples": "batch"}, "not true or false"),
            ({"samples": "batch=1"}, "no column 'batch'"),
            ({"samples": [True, False]}, "2 values for 40 samples"),
            ({"samples": ["c00", "x"]}, "not in the data: 'x'"),
            ({"samples": SAMPLES[:4]}, "at least 5 samples, but only 4 are left"),
        ],
    )
    def test_errors(self, counts, options, message):
        with pytest.raises(InputError, match=message):
            prepared(counts, **options)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_missing_and_constant_values(counts, convert):
    frame = counts.astype(float)
    frame.loc["c31", "TP53"], frame.loc["c05", "actb"] = np.nan, -np.inf
    data = annotated(frame, convert)
    with pytest.raises(InputError, match=r"gene 'TP53' in sample 'c31'.*drop_genes.*drop_samples"):
        prepared(data)
    with pytest.warns(Mi3netWarning, match="'TP53', 'actb'"):
        assert_holds(prepared(data, missing="drop_genes"), frame.drop(columns=["TP53", "actb"]))
    with pytest.warns(Mi3netWarning, match="'c05', 'c31'"):
        assert_holds(
            prepared(data, missing="drop_samples", log=True), np.log2(counts.drop(["c05", "c31"]) + 1)
        )

    data = annotated(counts.assign(zero=0, late=[3] * 39 + [4]), convert)
    with pytest.warns(Mi3netWarning, match="same value in every sample"):
        assert prepared(data, samples=SAMPLES[:39]).dropped == {"constant": ["late", "zero"]}
    with (
        pytest.warns(Mi3netWarning),
        pytest.raises(InputError, match=r"given can be used.*'zero' \(constant"),
    ):
        prepared(data, given="zero")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.assign(tissue="liver"), "not numeric: 'tissue'"),
        (lambda frame: frame.rename(index={"c00": "Length"}), "annotations of genes, not samples: 'Length'"),
        (lambda frame: frame["MYC"].to_numpy(), "two axes"),
        (lambda frame: frame.to_numpy(complex), "real numbers"),
        (lambda frame: np.ma.masked_equal(frame.to_numpy(), 0), "missing or infinite"),
        (lambda frame: frame.iloc[:, :0], "empty"),
        (lambda frame: frame * 0, "No gene is left"),
        (lambda frame: frame.to_dict(), "not dict"),
    ],
)
def test_unusable_data(counts, change, message):
    with pytest.raises(InputError, match=message):
        prepared(change(counts))


def test_log_refuses_centred_values(counts):
    with pytest.raises(InputError, match="log needs values above -1"):
        prepared(counts - 2, log=True)


class TestScale:
    def test_counts_linear_and_scaled_values_are_noticed(self):
        rng = np.random.default_rng(0)
        cells = rng.negative_binomial(0.4, 0.3, (300, 50))
        logs = np.log1p(rng.poisson(0.2, (300, 50)))
        for values, message in [
            (cells, "like counts"),
            (rng.poisson(rng.lognormal(4, 2, 200) + 5, (8, 200)), "like counts"),
            (rng.lognormal(3, 1, (60, 50)), "like linear"),
            ((logs - logs.mean(axis=0)) / logs.std(axis=0), "scaled"),
        ]:
            with pytest.warns(Mi3netWarning, match=message):
                prepared(values, wants_log=True, normalize=False)
            assert not prepared(values, normalize=False).notes
        assert not prepared(cells, wants_log=True, log=True).notes

    @pytest.mark.parametrize("n_samples", [6, 25, 350])
    def test_no_false_alarm(self, n_samples):
        for seed in range(10):
            rng = np.random.default_rng(seed)
            noise = rng.normal(size=(n_samples, 9))
            nine_genes = mi3net.datasets.nine_genes(n_samples, seed)[0]
            for values in noise, noise + 8, 100 * noise, 100 * noise + 1000, nine_genes:
                assert not prepared(values, wants_log=True).notes

    def test_public_data(self, shared):
        def notes(name, genes):
            return prepared(
                read_dataset(shared / "data" / name, genes=genes), wants_log=True, collapse="mean"
            ).notes

        assert not notes("formats/R_write.csv.csv", "rows")
        assert not notes("sos/SOS.txt", "rows")
        assert not notes("beeline/mDC/ExpressionData.csv", "rows")
        assert not notes("dream4/insilico_size100_1_multifactorial.tsv", "columns")
        for name in "aml/tcga_laml_714_genes.tsv.gz", "formats/Leukemia_hgu95av2.gct.gz":
            with pytest.warns(Mi3netWarning, match="like linear"):
                notes(name, "rows")


@pytest.mark.slow
def test_text_tables_need_no_anndata(counts, tmp_path):
    counts.to_csv(tmp_path / "counts.csv")
    code = (
        "import sys; sys.path.append(sys.argv[2]); from reference.preparation import prepared;"
        "found = prepared(sys.argv[1], regulators=['MYC']);"
        "print(found.matrix.shape, 'anndata' in sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "counts.csv", Path(__file__).parent],
        capture_output=True,
        text=True,
    )
    assert run.stdout.strip() == "(40, 8) False", run.stderr
