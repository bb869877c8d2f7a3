import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import mi3net
from mi3net import InputError, Mi3netWarning, compare_edges
from mi3net.api.results import as_result
from mi3net.cli import main
from mi3net.data.design import Design
from mi3net.methods.compare import change, explanations
from mi3net.methods.compare.condition import split
from reference.conditions import REWIRED, UNCHANGED, study
from reference.results import assert_same_result


@pytest.fixture(scope="module")
def rewired():
    return study(np.random.default_rng(0), slope=1.5, sizes=(120, 80))


@pytest.fixture(scope="module")
def changes(rewired):
    return rewired.compare()


def noise(labels, n_genes=6, **columns):
    values = np.random.default_rng(0).normal(size=(len(labels), n_genes))
    obs = pd.DataFrame({"arm": labels, **columns}, index=[f"s{row}" for row in range(len(labels))])
    return anndata.AnnData(values, obs=obs, var=pd.DataFrame(index=[f"g{gene}" for gene in range(n_genes)]))


@pytest.mark.parametrize("name", UNCHANGED)
@pytest.mark.filterwarnings("ignore:Left out")  # some rare genes are never seen
def test_no_edge_differs_where_only_the_genes_or_the_samples_do(name):
    assert UNCHANGED[name](np.random.default_rng(1)).found() == set()


@pytest.mark.parametrize("name", REWIRED)
def test_rewired_edges_are_found_and_few_others(name):
    simulated = REWIRED[name](np.random.default_rng(1))
    found = simulated.found()
    assert len(found & simulated.rewired) >= 0.75 * len(simulated.rewired)
    assert len(found - simulated.rewired) <= 0.1 * len(found)


def test_donors_reach_the_p_values():
    assert len(UNCHANGED["donors that differ"](np.random.default_rng(1)).found(donor=None)) > 5
    with pytest.warns(Mi3netWarning, match="from one donor"):
        compare_edges(noise(["a", "b"] * 20, who=[1, 2] * 20), condition="arm", donor="who")


def test_the_table_holds_correlations_and_their_q_values(rewired, changes):
    edges, data = changes.edges, rewired.adata.to_df()
    assert len(edges) == 20 * 319 and edges.p_value.is_monotonic_increasing
    for column, rows in (("effect_1", data[:120]), ("effect_2", data[120:])):
        cap = 3.5 * (rows - rows.mean()).abs().quantile(0.75) / 1.15
        correlations = (rows - rows.mean()).clip(-cap, cap, axis=1).corr()
        expected = correlations.stack()[list(zip(edges.source, edges.target, strict=True))]
        np.testing.assert_allclose(edges[column], expected, atol=1e-5)
    np.testing.assert_array_equal(edges.difference, edges.effect_2 - edges.effect_1)
    np.testing.assert_allclose(edges.q_value, stats.false_discovery_control(edges.p_value))
    assert (changes.conditions, changes.sizes) == (["control", "treated"], [120, 80])


def test_in_gaussian_noise_the_p_values_are_near_fishers_and_seldom_small():
    edges = compare_edges(noise(["a", "b"] * 500, 120), condition="arm").edges
    z = (np.arctanh(edges.effect_2) - np.arctanh(edges.effect_1)) / np.sqrt(2 / 497)
    assert np.median(np.abs(edges.p_value - 2 * stats.norm.sf(z.abs()))) < 0.01
    assert 0.035 < (edges.p_value < 0.05).mean() < 0.055


def test_slopes_given_other_regulators_are_those_of_least_squares(monkeypatch):
    monkeypatch.setattr("mi3net.methods.compare.condition.LARGEST_SCORE", 100)
    random = np.random.default_rng(0)
    x = random.normal(size=(4, 200)) + random.normal(size=200)
    y = x[:1] + x[1:2] * (np.arange(200) >= 100) + random.normal(size=200)
    sides = []
    for condition in split(Design.plain(200), np.arange(200) >= 100, ["a", "b"]):
        target, regulators = condition.profiles(y), condition.profiles(x)
        plain = change.Effects(target.rows @ regulators.rows.T, 98, np.zeros((1, 4)))
        sides.append(explanations.Side(target, regulators, plain))

    def fit(rows, regulator):
        design = np.column_stack([x[[regulator, *({0, 1} - {regulator})]][:, rows].T, np.ones(100)])
        slopes, squares = np.linalg.lstsq(design, y[0, rows], rcond=None)[:2]
        return slopes[0], squares[0] / 96 * np.linalg.inv(design.T @ design)[0, 0]

    fits = np.array(
        [[fit(rows, regulator) for rows in np.split(np.arange(200), 2)] for regulator in range(4)]
    )
    t = (fits[:, 1, 0] - fits[:, 0, 0]) / np.sqrt(fits[:, :, 1].sum(axis=1))
    found = explanations.p_given_others(sides, np.ones((1, 4), dtype=bool))
    np.testing.assert_allclose(found[0], 2 * stats.t.sf(np.abs(t), 96), rtol=1e-5)


def test_a_reversed_edge_of_a_skewed_gene_is_found_in_a_small_study():
    data = mi3net.datasets.nine_genes(120).data
    data.iloc[60:, 3] *= -1
    adata = anndata.AnnData(data)
    adata.obs["arm"] = ["a"] * 60 + ["b"] * 60
    edges = compare_edges(adata, condition="arm", regulators=["x1", "x2", "x3"]).edges.query("q_value < 0.05")
    assert edges[["source", "target"]].to_numpy().tolist() == [["x1", "u1"]]


def test_a_few_cells_cannot_make_a_change():
    adata = noise(["a", "b"] * 500)
    adata.X[:, :2] = 0
    adata.X[[0, 2, 4, 6], :2], adata.X[1, 0], adata.X[3, 1] = 3, 1, 1
    edge = compare_edges(adata, condition="arm", regulators="g0", targets="g1").edges.iloc[0]
    assert edge.effect_1 > 0.99 and edge.p_value > 0.01


def test_a_change_is_not_passed_down_a_cascade():
    adata = noise(["a", "b"] * 400)
    adata.X[1::2, 1] += 1.5 * adata.X[1::2, 0]
    adata.X[:, 2] += adata.X[:, 1]
    edges = compare_edges(adata, condition="arm", regulators=["g0", "g1"]).edges.set_index(
        ["source", "target"]
    )
    assert edges.q_value["g0", "g1"] < 1e-6
    assert edges.difference["g0", "g2"] > 0.5 and edges.q_value["g0", "g2"] > 0.05


def test_gene_order_threads_storage_and_scale_do_not_matter(rewired, changes):
    shuffled = rewired.adata[:, np.random.default_rng(0).permutation(320)].copy()
    shuffled.X = sparse.csr_matrix(shuffled.X)
    pd.testing.assert_frame_equal(compare_edges(shuffled, **changes.params, n_jobs=1).edges, changes.edges)

    swapped = rewired.compare(levels=["treated", "control"]).edges
    both = changes.edges.merge(swapped, on=["source", "target"])
    np.testing.assert_allclose(both.p_value_x, both.p_value_y, rtol=1e-6)
    np.testing.assert_array_equal(both.effect_1_x, both.effect_2_y)

    shrunk = anndata.AnnData(rewired.adata.to_df() / 100 + 0.1, obs=rewired.adata.obs)
    np.testing.assert_allclose(compare_edges(shrunk, **changes.params).edges.p_value, changes.edges.p_value)

    shuffled.X = 2 ** (shuffled.X.toarray() + 12) - 1
    linear = compare_edges(shuffled, **changes.params)
    np.testing.assert_allclose(linear.edges.p_value, changes.edges.p_value, rtol=0.05)
    assert any("took logs" in note for note in linear.notes)


@pytest.mark.parametrize(
    ("labels", "conditions"),
    [
        (["treated", "untreated"] * 9, ["untreated", "treated"]),
        (["KO", "WT", "KO "] * 9, ["WT", "KO"]),
        ([10.0, 2.0] * 9, ["2", "10"]),
        ([True, False] * 9, ["False", "True"]),
        (pd.Categorical(["late", "early"] * 9, ["unused", "late", "early"]), ["late", "early"]),
    ],
)
@pytest.mark.filterwarnings("ignore:In column")
def test_the_reference_is_the_control_or_the_first(labels, conditions):
    assert compare_edges(noise(labels), condition="arm").conditions == conditions


def test_two_of_several_levels_can_be_compared():
    adata = noise(["a", "b", "c", None] * 20)
    found = compare_edges(adata, condition="arm", levels=["C", "a"])
    assert (found.conditions, found.n_samples) == (["c", "a"], 40)
    pd.testing.assert_frame_equal(compare_edges(adata[::2], **found.params).edges, found.edges)
    pd.testing.assert_frame_equal(compare_edges(adata, **found.params).edges, found.edges)
    assert "No edge differs" in found.notes[-1]


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        (["a", "b"] * 9, {"condition": None}, "Set condition"),
        (["a", "b"] * 9, {"condition": "group"}, "no column 'group'"),
        (["a"] * 18, {}, "Two conditions are compared, but the column 'arm' has 'a'"),
        (["a", "b", "c"] * 9, {}, "Set levels"),
        (["a", "b", None] * 9, {}, "empty cells"),
        (["a", "b"] * 9, {"levels": ["a", "z"]}, "levels must be two different values"),
        (["a"] * 20 + ["b"] * 3, {}, "'b' has 3"),
        (["a", "b"] * 9, {"regulators": "g0", "targets": "g0"}, "no edge to compare"),
    ],
)
def test_refusals(labels, options, cause):
    with pytest.raises(InputError, match=cause):
        compare_edges(noise(labels), **{"condition": "arm"} | options)


def test_constant_genes_copies_and_nested_batches():
    adata = noise(["a", "b"] * 30, batch=list("pqrs") * 15)
    adata.X[::2, 0], adata.X[:, 2] = 1.5, adata.X[:, 1]
    found = compare_edges(adata, condition="arm", covariates="batch")
    assert found.dropped["constant_in_a_condition"] == ["g0"]
    assert len(found.edges) == 20 and found.edges.notna().all(axis=None) and found.edges.q_value.min() > 0.05


def test_a_cell_type_that_one_condition_lacks_is_left_out_aloud():
    adata = noise(["a"] * 100 + ["b"] * 150, kind=["B", "T"] * 100 + ["NK"] * 50)
    adata.X[200:, 1] += 5 * adata.X[200:, 0]
    found = compare_edges(adata, condition="arm", covariates="kind")
    assert found.edges.effect_2.abs().max() < 0.4
    assert any("Left out 50 samples" in note for note in found.notes)


def test_the_summary_counts_and_tests_by_regulator(changes):
    summary = changes.summary().set_index("regulator")
    simes = {}
    for name, own in changes.edges.groupby("source", observed=True):
        changed = own[own.q_value <= 0.05]
        stronger = (changed.effect_2.abs() > changed.effect_1.abs()).sum()
        assert summary.loc[name, :"weaker"].tolist() == [len(changed), stronger, len(changed) - stronger]
        assert summary.targets[name] == ",".join(changed.target[:10])
        simes[name] = stats.false_discovery_control(own.p_value).min()
    np.testing.assert_allclose(
        summary.q_value[list(simes)], stats.false_discovery_control(list(simes.values()))
    )
    assert summary.changed.is_monotonic_decreasing


def test_files_exports_and_evaluation_see_the_changed_edges(rewired, changes, tmp_path):
    changed = changes.edges.query("q_value <= 0.05")
    for name in ("changes.mi3net", "changes.tsv", "changes.sif", "changes.xlsx"):
        changes.export(tmp_path / name)
    assert_same_result(mi3net.load(tmp_path / "changes.mi3net"), changes)
    pd.testing.assert_frame_equal(as_result(tmp_path / "changes.tsv").summary(), changes.summary())
    assert len((tmp_path / "changes.sif").read_text().splitlines()) == len(changed)
    book = pd.read_excel(tmp_path / "changes.xlsx", sheet_name=None)
    assert list(book) == ["edges", "regulators", "about"] and list(book["edges"]) == list(changed)
    assert book["edges"].target.tolist() == changed.target.tolist()
    for source in (changes, tmp_path / "changes.tsv"):
        assert mi3net.evaluate(source, sorted(rewired.rewired)).sensitivity > 0.9


def test_the_tool_and_the_command_give_the_same(rewired, changes, tmp_path):
    adata = mi3net.tl.compare_edges(rewired.adata, condition="arm", regulators=rewired.regulators, copy=True)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    assert_same_result(mi3net.tl.result(anndata.read_h5ad(tmp_path / "cells.h5ad")), changes)
    assert adata.varp["compare_edges"].nnz == changes.summary().changed.sum()

    (tmp_path / "tfs.txt").write_text("\n".join(rewired.regulators))
    options = "--condition arm --levels control --levels treated --regulators {0}/tfs.txt -o {0}/out.mi3net"
    main(f"compare {{0}}/cells.h5ad {options} --summary {{0}}/summary.tsv".format(tmp_path).split())
    assert_same_result(mi3net.load(tmp_path / "out.mi3net"), changes)
    assert pd.read_table(tmp_path / "summary.tsv").regulator.tolist() == changes.summary().regulator.tolist()


@pytest.mark.parametrize("replicates", [1, 2])
def test_donors_may_have_one_sample_in_each_condition(replicates):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(100, 30)) + np.repeat(rng.normal(size=(50, 30)), 2, axis=0)
    values[:, 1] += values[:, 0] * np.resize([2, -2], 100)
    samples = np.repeat(np.arange(100), replicates)
    values = values[samples] + rng.normal(0, 0.1, (len(samples), 30))
    table = {"arm": samples % 2, "patient": samples // 2}
    changes = compare_edges(values, condition="arm", donor="patient", sample_table=table, regulators="G1")
    assert changes.sizes == [50, 50]
    assert changes.network().edges["target"].tolist() == ["G2"]
