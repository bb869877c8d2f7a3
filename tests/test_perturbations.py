"""Labelled perturbations in rank_edges and cmi2ni."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from mi3net import Mi3netWarning, cmi2ni, evaluate, rank_edges
from mi3net.methods.effects import Perturbations
from reference.preparation import prepared
from reference.ranking import assert_same, edge, noise, pairs

CHAIN = [("g000", "g001", 1.0), ("g001", "g002", -1.0)]


def experiment(labels, edges=CHAIN, shift=-5.0, n_genes=8, hidden=False):
    """Each label shifts its genes. With ``hidden``, their measured level stays, as often in CRISPR."""
    table = pd.DataFrame({"guide": labels})
    data = noise(len(labels), n_genes)
    shifts = table["guide"].str.get_dummies(",").reindex(columns=data.columns, fill_value=0) * shift
    data += shifts
    for source, target, slope in edges:
        data[target] += slope * data[source]
    if hidden:
        data[edges[0][0]] = noise(len(labels), 1, seed=1)["g000"]
    return data, {"perturbed": "guide", "sample_table": table, "progress": False}


def test_effects_are_a_ridge_regression_on_all_labels():
    labels = [""] * 20 + ["g000"] * 4 + ["g000,g001"] * 3 + ["g001,unmeasured"] * 2 + ["unmeasured"]
    data, options = experiment(labels)
    expression = prepared(data, perturbed="guide", sample_table=options["sample_table"])
    indicators = pd.Series(labels).str.get_dummies(",")[["g000", "g001", "unmeasured"]]
    expected = Ridge(alpha=0.5).fit(indicators, data).coef_[:, :2]
    np.testing.assert_allclose(data.T @ Perturbations.of(expression).contrasts.T, expected, atol=1e-4)


def test_many_perturbations_show_a_genes_own_baseline_and_noise():
    data, options = experiment([""] * 100 + [f"g{gene:03}" for gene in range(100)], edges=[], n_genes=102)
    data.loc[:99, "g100"] = 4 + 2 * data["g100"][:100]  # The unlabelled samples are of another kind.
    expression = prepared(data, perturbed="guide", sample_table=options["sample_table"])
    perturbations = Perturbations.of(expression)
    scores = perturbations.effects(expression, np.array([100, 101])) / perturbations.errors
    np.testing.assert_allclose(scores.mean(axis=1), 0, atol=0.2)
    np.testing.assert_allclose(scores.std(axis=1), 1, atol=0.3)


@pytest.mark.parametrize("each", [1, 3, 40])
@pytest.mark.parametrize("shift", [-8.0, 8.0])
def test_a_chain_gets_its_direction_and_signs_and_no_short_cut(each, shift):
    data, options = experiment([""] * 60 + ["g000", "g001", "g002", "g003"] * each, shift=shift)
    net = rank_edges(data, rounds=48, **options)
    assert set(pairs(net.edges)[:2]) == {("g000", "g001"), ("g001", "g002")}
    assert (edge(net, "g000", "g001")["sign"], edge(net, "g001", "g002")["sign"]) == (1, -1)
    assert net.strengths.loc["g000", "g002"] < net.strengths.loc["g001", "g002"] / 4


def test_many_cells_refute_an_association_that_runs_the_other_way():
    data, options = experiment([""] * 100 + ["g000", "g001"] * 30, CHAIN[:1])
    edges = rank_edges(data, rounds=24, **options).edges
    assert pairs(edges[edges["q_value"] < 0.05]) == [("g000", "g001")]


def test_a_knock_out_counts_where_the_regulators_own_level_stays():
    data, options = experiment(["non-targeting"] * 200 + ["g000"] * 50, CHAIN[:1], shift=-2.0, hidden=True)
    top = rank_edges(data, rounds=24, **options).edges.iloc[0]
    assert (top["source"], top["target"], top["sign"]) == ("g000", "g001", 1)
    assert top["q_value"] < 1e-6


def test_a_gene_that_is_often_perturbed_along_is_not_credited():
    data, options = experiment([""] * 60 + ["g000,g003"] * 30 + ["g000", "g003"] * 10, CHAIN[:1])
    net = rank_edges(data, rounds=24, **options)
    assert net.strengths.loc["g003", "g001"] < net.strengths.loc["g000", "g001"] / 10
    assert edge(net, "g003", "g001")["q_value"] > 0.05


def test_a_batch_is_not_taken_for_a_response():
    data, options = experiment([""] * 100 + ["g003"] * 40, edges=[])
    options["sample_table"]["batch"] = ["a"] * 70 + ["b"] * 70
    data.loc[70:, "g004"] += 4
    assert edge(rank_edges(data, rounds=12, **options), "g003", "g004")["q_value"] < 0.05
    assert edge(rank_edges(data, rounds=12, covariates="batch", **options), "g003", "g004")["q_value"] > 0.05


@pytest.mark.parametrize("labels", [[""] * 40, ["g000"] * 40, ["g007"] * 20 + [""] * 20])
def test_labels_that_test_no_regulator_change_nothing(labels):
    data, options = experiment(labels, shift=0.0)
    lists = {"regulators": ["g000", "g001"], "targets": ["g001", "g002"], "rounds": 12}
    with pytest.warns(Mi3netWarning, match="tests no edge"):
        labelled = rank_edges(data, **options, **lists)
    assert_same(labelled, rank_edges(data, **lists))


def test_gene_order_does_not_matter():
    data, options = experiment([""] * 30 + ["g000", "g001,g002"] * 3)
    assert_same(*(rank_edges(genes, rounds=12, **options) for genes in (data, data.iloc[:, ::-1])))


@pytest.mark.parametrize("regulators", [None, ["g000", "g001", "g002", "g003", "g004"]])
def test_cmi2ni_orients_the_edges_that_a_perturbation_tests(regulators):
    chain = [("g002", "g000", 1.0), ("g000", "g001", 1.0), ("g003", "g004", 1.0)]
    data, options = experiment([""] * 300 + ["g000", "g002"] * 10, chain, shift=-3.0)
    net = cmi2ni(data, regulators=regulators, **options)
    assert net.directed
    assert dict(zip(pairs(net.edges), net.edges["oriented"], strict=True)) == {
        ("g002", "g000"): True,
        ("g000", "g001"): True,
        ("g003", "g004"): False,
        ("g004", "g003"): False,
    }


def test_cmi2ni_leaves_a_feedback_loop_unoriented():
    data, options = experiment([""] * 300 + ["g000", "g001"] * 20, CHAIN[:1])
    data.loc[options["sample_table"]["guide"] == "g001", "g000"] -= 3
    edges = cmi2ni(data, **options).edges
    assert sorted(pairs(edges[~edges["oriented"]])) == [("g000", "g001"), ("g001", "g000")]


def test_accuracy_on_dream4(shared):
    folder = shared / "data/dream4_perturbed/1"
    table = {"sample_table": folder / "samples.tsv", "perturbed": "gene", "genes": "rows"}
    net = rank_edges(folder / "expression.tsv.gz", rounds=256, **table)
    assert evaluate(net, folder / "truth.tsv")["aupr"] > 0.62
