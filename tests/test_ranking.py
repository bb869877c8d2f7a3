"""rank_edges as users call it."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score

import mi3net
from mi3net import InputError, Mi3netWarning, rank_edges
from mi3net.methods.ranking import cost
from reference.ranking import assert_same, noise, pairs, sign


@pytest.fixture(scope="module")
def counts():
    """Three blocks of targets, with gates, ties and a broad factor."""
    rng = np.random.default_rng(0)
    data = mi3net.datasets.gates(600, n_regulators=12, n_samples=120).data
    return pd.DataFrame(rng.poisson(np.exp(data + rng.normal(0, 0.5, (120, 1)))), data.index, data.columns)


@pytest.fixture(scope="module")
def options(counts):
    return {"regulators": list(counts.columns[:12]), "rounds": 12, "progress": False}


@pytest.fixture(scope="module")
def ranked(counts, options):
    return rank_edges(counts, n_jobs=1, **options)


def test_every_pair_is_ranked_once(ranked):
    edges = ranked.edges
    assert ranked.directed
    assert list(edges) == ["source", "target", "weight", "sign", "q_value"]
    assert len(set(pairs(edges))) == len(edges) == 12 * 599
    assert all(source != target for source, target in pairs(edges))
    assert edges["weight"].is_monotonic_decreasing
    assert edges["weight"].between(0, np.inf).all()
    assert edges["weight"].nunique() > 0.99 * len(edges)
    assert list(ranked.strengths.unstack().swaplevel()[pairs(edges)]) == list(edges["weight"])
    assert all(ranked.strengths.loc[gene, gene] == 0 for gene in ranked.strengths.index)


def test_gene_order_and_threads_do_not_matter(counts, options, ranked):
    shuffled = counts.sample(frac=1, axis=1, random_state=1)
    assert_same(
        ranked, rank_edges(shuffled, n_jobs=3, **options | {"regulators": options["regulators"][::-1]})
    )


def test_the_seed_matters(counts, options, ranked):
    assert not ranked.strengths.equals(rank_edges(counts, rng=1, **options).strengths)


def test_block_size_changes_only_rounding(counts, options, ranked, monkeypatch):
    monkeypatch.setattr(cost, "block_size", lambda _: 77)
    np.testing.assert_allclose(rank_edges(counts, **options).strengths, ranked.strengths, atol=1e-4)


@pytest.mark.parametrize("backed", [None, "r"])
def test_sparse_input_gives_the_same(counts, options, ranked, backed, tmp_path):
    cells = anndata.AnnData(counts.astype(np.float32))
    cells.X = sparse.csr_matrix(cells.X)
    cells.write_h5ad(tmp_path / "cells.h5ad")
    assert_same(ranked, rank_edges(anndata.read_h5ad(tmp_path / "cells.h5ad", backed=backed), **options))


@pytest.mark.slow
def test_a_cluster_gives_the_same(counts, options, ranked):
    from distributed import Client

    with Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as client:
        assert_same(ranked, rank_edges(counts, client=client, **options))


def test_estimates_and_limits(counts, options, tmp_path):
    small = rank_edges(counts, dry_run=True, checkpoint=tmp_path / "kept", n_jobs=1, **options)
    large = rank_edges(counts, dry_run=True, n_jobs=1)
    assert "7,200 edges" in str(small)
    assert large.seconds > 3 * small.seconds > 0
    assert large.memory_bytes > small.memory_bytes
    assert not (tmp_path / "kept").exists()
    with pytest.raises(InputError, match=r"past the limit.*fewer regulators"):
        rank_edges(counts, max_hours=1e-9)


def test_direct_edges_come_before_indirect_ones():
    data = noise(500, 12)
    data["g001"] += 1.5 * data["g000"]
    data["g002"] -= data["g001"]
    net = rank_edges(data, regulators=data.columns.drop("g002"), targets=["g002", "g003"])
    assert pairs(net.edges)[0] == ("g001", "g002")
    assert sign(net, "g001", "g002") == -1
    # Plain mutual information gives a ratio under 2.
    assert net.strengths.loc["g001", "g002"] > 4 * net.strengths.loc["g000", "g002"]
    assert net.strengths["g002"].sum() > 1.3 * net.strengths["g003"].sum()


def test_the_sign_is_that_given_the_other_regulators():
    data = noise(500, 8)
    data["g001"] += 2 * data["g000"]
    data["g002"] += 2 * data["g001"] - 2.5 * data["g000"]
    assert data["g002"].corr(data["g000"]) > 0.3
    net = rank_edges(data, regulators=["g000", "g001"])
    assert (sign(net, "g000", "g002"), sign(net, "g001", "g002")) == (-1, 1)


def test_one_regulator_ranks_its_targets_by_strength():
    data = noise(1000, 5)
    for gene, slope in {"g001": 2, "g002": 0.6, "g003": 0.25}.items():
        data[gene] += slope * data["g000"]
    assert list(rank_edges(data, regulators="g000").edges["target"]) == ["g001", "g002", "g003", "g004"]


def test_a_hub_points_to_its_targets():
    data = noise(200, 30)
    children = list(data.columns[1:9])
    data[children] = data[children].add(data["g000"], axis=0)
    assert set(pairs(rank_edges(data).edges)[:8]) == {("g000", child) for child in children}


def test_nonlinear_effects_are_found_and_have_no_sign():
    data = noise(300, 30)
    data["bend"] = data["g000"] ** 2 + data.pop("g028") / 2
    data["xor"] = np.sign(data["g001"] * data["g002"]) + data.pop("g029") / 2
    top = rank_edges(data, regulators=data.columns[:28], targets=["bend", "xor"]).edges.head(3)
    assert set(pairs(top)) == {("g000", "bend"), ("g001", "xor"), ("g002", "xor")}
    assert list(top["sign"]) == [0, 0, 0]


def test_a_knock_out_counts():
    data = noise(60, 20)
    data.loc[0, ["g000", "g001"]] = -15
    assert set(pairs(rank_edges(data).edges)[0]) == {"g000", "g001"}


@pytest.mark.parametrize("column", ["batch", "depth"])
def test_covariates_remove_what_looks_like_regulation(column):
    data = noise(300, 10)
    table = pd.DataFrame({"batch": np.resize(list("abc"), 300), "depth": noise(300, 1, seed=1)["g000"]})
    effect = 4 * (table["batch"] == "b") if column == "batch" else 2 * table["depth"]
    data[["g000", "g005"]] = data[["g000", "g005"]].add(effect, axis=0)
    data["g006"] += 0.6 * data["g001"]
    lists = {"regulators": data.columns[:5], "targets": data.columns[5:]}
    assert pairs(rank_edges(data, **lists).edges)[0] == ("g000", "g005")
    net = rank_edges(data, covariates=column, sample_table=table, **lists)
    assert net.strengths.loc["g001", "g006"] > 3 * net.strengths.loc["g000", "g005"]


def test_a_column_is_found_in_any_case_and_an_exact_name_wins():
    table = pd.DataFrame({"BATCH": np.resize(list("ab"), 60)})

    def ranking(name, **more):
        return rank_edges(noise(60, 5), covariates=name, sample_table=table.assign(**more), rounds=6)

    assert_same(ranking("batch"), ranking("BATCH"))
    assert_same(ranking("BATCH", batch=np.resize(list("abc"), 60)), ranking("BATCH"))


def test_genes_that_covariates_explain_are_reported():
    table = pd.DataFrame({"batch": np.resize(list("ab"), 60)})
    data = noise(60, 5).assign(marker=(table["batch"] == "a") * 3.0)
    with pytest.warns(Mi3netWarning, match="explain 'marker' in full"):
        net = rank_edges(data, covariates="batch", sample_table=table)
    assert net.strengths["marker"].sum() == net.strengths.loc["marker"].sum() == 0
    with pytest.raises(InputError, match="every regulator"):
        rank_edges(data, regulators="marker", covariates="batch", sample_table=table)


def test_copies_of_a_regulator_share_its_credit():
    data = noise(200, 10)
    data["g001"] += data["g000"]
    strengths = rank_edges(data.assign(copy=data["g000"])).strengths
    assert np.isfinite(strengths.to_numpy()).all()
    assert set(strengths["g001"].nlargest(2).index) == {"g000", "copy"}
    assert strengths.loc["copy", "g001"] == pytest.approx(strengths.loc["g000", "g001"], rel=0.2)


def test_probes_of_one_gene_never_regulate_each_other():
    data = noise(100, 4)
    data["g001"] += 5 * data["g000"]
    probes = pd.DataFrame({"probe": data.columns, "symbol": ["A", "A", "B", "C"]})
    net = rank_edges(data, probe_map=probes, collapse="none")
    assert len(net.edges) == 10
    assert net.strengths.iloc[:2, :2].to_numpy().max() == 0


def test_genes_seen_in_a_few_cells_do_not_lead():
    data = noise(1000, 10)
    data["g001"] += 0.3 * data["g000"]
    rng = np.random.default_rng(0)
    rare = pd.DataFrame(rng.random((1000, 100)) < 0.003, dtype=float).add_prefix("rare")
    rare = rare.loc[:, rare.any()].assign(once=np.eye(1000)[0], also=np.eye(1000)[0])
    net = rank_edges(data.join(rare), rounds=64)
    assert set(pairs(net.edges)[0]) == {"g000", "g001"}
    assert np.isfinite(net.strengths.to_numpy()).all()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (noise(8, 5), {}, "at least 9 samples"),
        (noise(20, 5), {"regulators": "g000", "targets": "g000"}, "no edge to rank"),
        (noise(20, 5), {"rounds": 0}, "rounds must be"),
        (noise(20, 5), {"covariates": "batch"}, "no column 'batch'"),
        (
            noise(12, 5),
            {"covariates": "batch", "sample_table": pd.DataFrame({"batch": list("abcdef") * 2})},
            "covariates take up 5 of 12",
        ),
        (
            noise(20, 5),
            {"covariates": "age", "sample_table": pd.DataFrame({"age": ["unknown", *range(11), *range(8)]})},
            "'age' has text among its numbers: 'unknown'",
        ),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(InputError, match=message):
        rank_edges(data, **options)


def test_accuracy_on_gates():
    data, truth = mi3net.datasets.gates(100, rng=3)
    assert mi3net.evaluate(rank_edges(data, rounds=256), truth)["aupr"] > 0.7


def precision(net, gold_standard):
    gold = pd.read_table(gold_standard, names=["source", "target", "true"])
    return average_precision_score(
        gold["true"], net.strengths.unstack()[pd.MultiIndex.from_frame(gold[["target", "source"]])]
    )


def test_accuracy_on_dream4(shared):
    folder = shared / "data/dream4"
    precisions = [
        precision(
            rank_edges(pd.read_table(folder / f"insilico_size100_{number}_multifactorial.tsv")),
            folder / f"DREAM4_GoldStandard_InSilico_Size100_multifactorial_{number}.tsv",
        )
        for number in (1, 2, 3)
    ]
    assert np.mean(precisions) >= 0.23


@pytest.mark.slow
@pytest.mark.parametrize(("number", "least"), [(1, 0.42), (3, 0.12)])
def test_accuracy_on_dream5(shared, number, least):
    stem = f"{shared}/data/dream5/net{number}"
    regulators = pd.read_table(f"{stem}_transcription_factors.tsv", header=None)[0]
    net = rank_edges(pd.read_table(f"{stem}_expression_data.tsv.gz"), regulators=regulators)
    assert precision(net, f"{stem}_gold_standard.tsv.gz") >= least


def test_with_many_samples_a_weak_true_edge_outranks_all_noise():
    data = noise(20_000, 40)
    data["g010"] += data["g000"] + 0.4 * data["g001"]
    net = rank_edges(data, regulators=data.columns[:10], rounds=24)
    assert pairs(net.edges)[:2] == [("g000", "g010"), ("g001", "g010")]


def test_nine_samples_are_enough_also_at_uneven_depth():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(5, 1, 200) * rng.lognormal(0, 0.5, (9, 1)))
    net = rank_edges(counts, regulators="G1", rounds=4)
    assert "allowed for depth" in net.notes[0] and net.n_samples == 9
