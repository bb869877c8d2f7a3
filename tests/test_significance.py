import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mi3net
from mi3net import search_pairs
from mi3net.methods.pairs.examination import q_values
from mi3net.methods.pairs.kernel.significance import tail_probability
from reference import simulations


def share_significant(draws, **options):
    """Under the kernel, whose shuffles make p-values exact. The series tests are in test_series.py."""
    tables = [
        search_pairs(data, top=1, estimator="kernel", **names, **options).table for data, names in draws
    ]
    return (pd.concat(tables)["p_value"] < 0.05).mean()


@pytest.mark.parametrize("n_samples", [50, 200, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", simulations.KINDS)
def test_one_null_target_in_twenty_is_significant(kind, n_samples):
    draws = [simulations.null_data(kind, n_samples, np.random.default_rng(seed), 6, 400) for seed in (1, 2)]
    assert 0.02 <= share_significant(draws) <= 0.08


@pytest.mark.parametrize("score", ["dmi3", "bn", "mi2"])
def test_every_score_is_calibrated(score):
    draws = [simulations.null_data("mixed", 100, np.random.default_rng(seed)) for seed in (1, 2)]
    assert 0.02 <= share_significant(draws, score=score) <= 0.08


def test_dense_and_sparse_targets_are_each_calibrated():
    data, names = simulations.null_data("mixed", 100, np.random.default_rng(3), n_targets=3000)
    significant = search_pairs(data, top=1, estimator="kernel", **names).table["p_value"].to_numpy() < 0.05
    assert 0.02 <= significant[0::3].mean() <= 0.08
    assert 0.02 <= significant[2::3].mean() <= 0.08


@pytest.mark.parametrize("cause", ["batch", "depth"])
def test_strata_remove_what_the_samples_share(cause):
    draws = [simulations.confounded(cause, 200, np.random.default_rng(seed)) for seed in (4, 5, 6)]
    assert share_significant(draws[:1], normalize=False) > 0.3
    assert 0.02 <= share_significant(draws, strata=cause) <= 0.08


@pytest.mark.parametrize("estimator", ["series", "kernel"])
def test_regulation_is_still_found_within_strata(estimator):
    data, names = simulations.confounded("batch", 300, np.random.default_rng(7), n_targets=50)
    data["T0000"] += data["R0003"] - data["R0008"]
    edges = search_pairs(data, strata="batch", estimator=estimator, **names).network().edges
    assert sorted(edges[["source", "target", "sign"]].to_numpy().tolist()) == [
        ["R0003", "T0000", 1],
        ["R0008", "T0000", -1],
    ]


@pytest.mark.parametrize("kind", ["gaussian", "sparse"])
def test_a_gene_with_one_regulator_gets_one_edge(kind):
    data, names = simulations.one_regulator(kind, 300, np.random.default_rng(8))
    edges = search_pairs(data, **names).network().edges
    is_true = edges["source"].str[1:].astype(int) == edges["target"].str[1:].astype(int) % 12
    assert is_true.sum() >= 0.9 * 240
    assert edges["target"].duplicated().sum() <= 0.1 * 240


def test_a_regulators_own_test_holds_its_level_without_a_search():
    rng = np.random.default_rng(9)
    first = rng.normal(size=200)
    data, names = simulations.frame(
        [first, first + rng.normal(size=200)], np.tanh(2 * first) + rng.normal(0, 0.3, (1500, 200))
    )
    table = search_pairs(data, **names, given="R0000", given_shuffles=0).table
    assert (table["p_1"] < 1e-3).all()
    assert 0.01 <= (table["p_2"] < 0.05).mean() <= 0.07


@pytest.mark.slow
def test_ten_xor_gates_stand_out_from_two_thousand_null_targets():
    false_shares = []
    for seed in range(3):
        data, names = simulations.xor_among_nulls(np.random.default_rng(seed))
        models = search_pairs(data, top=1, **names)
        passing = models.table["q_value"].to_numpy() < 0.05
        assert passing[:10].sum() >= 9
        assert models.network().edges["target"].isin(names["targets"][:10]).sum() >= 18
        false_shares.append(passing[10:].sum() / passing.sum())
    assert np.mean(false_shares) < 0.1


def test_noise_gives_an_empty_network_that_says_why():
    data, names = simulations.null_data("gaussian", 80, np.random.default_rng(10), n_targets=40)
    models = search_pairs(data, **names)
    assert models.network().edges.empty
    assert "smallest q-value" in models.network().notes[-1]
    assert len(models.network(alpha=1).edges) == 80


def test_the_fitted_tail_follows_the_true_one_past_the_null():
    null = stats.gumbel_r.rvs(size=3000, random_state=0)
    values = stats.gumbel_r.isf([0.5, 0.1, 1e-2, 1e-3, 1e-5])
    np.testing.assert_allclose(
        np.log(tail_probability(values, null)), stats.gumbel_r.logsf(values), rtol=0.12
    )
    assert np.all(np.diff(tail_probability(np.linspace(-3, 40, 500), null)) <= 0)
    assert tail_probability(np.zeros(1), np.zeros(50))[0] == 1


def test_q_values_are_benjamini_and_hochbergs():
    p_values = np.array([0.04, 0.001, 0.03, 0.5, 0.03])
    np.testing.assert_allclose(q_values(p_values, p_values), [0.05, 0.005, 0.05, 0.5, 0.05])


@pytest.mark.parametrize("estimator", ["series", "kernel"])
def test_a_true_cofactor_is_found_and_a_mere_regulator_is_not(estimator):
    rng = np.random.default_rng(11)
    regulators = rng.normal(size=(30, 200))
    given, cofactor, hub = regulators[:3]
    signals = np.repeat([np.sign(given * cofactor), 2 * hub], 30, axis=0)
    data, names = simulations.frame(regulators, signals + rng.normal(0, 0.5, signals.shape))
    counts = (
        search_pairs(data, given="R0000", top=1, subsamples=4, estimator=estimator, **names)
        .cofactors()
        .set_index("regulator")
    )
    assert list(counts.index[counts["q_value"] < 0.05]) == ["R0001"]
    hub = counts.loc["R0002"]
    assert (hub["count"], hub["support"]) == (30, 1)
    assert hub["expected"] >= 30
    assert hub["expected_weight"] == pytest.approx(hub["weight"], rel=0.1)


def test_a_cofactor_is_found_in_sparse_counts():
    data, names = simulations.cofactor_and_hub(600, np.random.default_rng(0), sparse=True)
    counts = search_pairs(data, given="R0000", permutations=60, **names).counts
    assert list(counts["regulator"][counts["q_value"] < 0.05]) == ["R0001"]


def test_every_edge_that_passes_in_sparse_counts_has_weight_and_is_exported():
    rng = np.random.default_rng(0)
    regulators = rng.normal(size=(10, 600))
    data, names = simulations.frame(
        simulations.log_counts(regulators - 1, rng),
        simulations.log_counts(regulators.repeat(3, axis=0) - 1, rng),
    )
    network = search_pairs(data, permutations=60, **names).network()
    assert len(network.to_decoupler()) == len(network.to_pyscenic()) == len(network.edges) >= 25


@pytest.mark.parametrize("score", ["mi3", "mi2"])
def test_weights_follow_the_true_conditional_information(score):
    rng = np.random.default_rng(0)
    regulators = rng.normal(size=(3, 2000))
    slopes = np.array([[1.0, 0.5], [0.3, 0.8]])
    data, names = simulations.frame(regulators, slopes @ regulators[:2] + rng.normal(size=(2, 2000)))
    models = search_pairs(data, score=score, top=1, permutations=10, **names)
    shares = models.table[["weight_1", "weight_2"]].to_numpy() / (np.log2(1 + slopes**2) / 2)
    assert 0.75 < shares.min() < shares.max() < 1.1
    assert sorted(models.network(alpha=1).edges["weight"]) == sorted(
        models.table[["weight_1", "weight_2"]].to_numpy().ravel()
    )


def test_a_given_that_acts_on_nothing_has_no_cofactors():
    discoveries = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        genes = simulations.correlated(100, 60, rng)
        genes[0] = rng.normal(size=60)
        data, names = simulations.frame(genes[:60], genes[60:])
        discoveries += (
            search_pairs(data, given="R0000", permutations=50, **names).counts["q_value"] < 0.05
        ).any()
    assert discoveries <= 3


def test_min_mi_does_not_turn_noise_into_discoveries():
    data, names = simulations.null_data("gaussian", 60, np.random.default_rng(14), n_targets=3000)
    table = search_pairs(data, given="R0000", min_mi=0.12, top=1, given_shuffles=0, **names).table
    assert len(table) < 300
    assert (table["p_value"] < 0.05).mean() > 0.1  # the filter favours them
    assert (table["q_value"] < 0.05).sum() <= 1


def test_support_tells_true_models_from_chance_ones():
    data, names = simulations.xor_among_nulls(np.random.default_rng(12), n_nulls=20)
    support = search_pairs(data, top=1, subsamples=6, permutations=30, **names).table["support"]
    assert support[:10].min() == 1
    assert support[10:].mean() < 0.3


def test_assembly_takes_models_by_score_and_drops_those_that_close_a_cycle():
    networkx = pytest.importorskip("networkx")
    models = search_pairs(mi3net.datasets.tiled(120).data.iloc[:, :36], preset="paper", top=2)
    expected = networkx.DiGraph()
    best = models.table[models.table["rank"] == 1]
    for model in best.sort_values("score", ascending=False).itertuples():
        trial = expected.copy()
        trial.add_edge(model.regulator_1, model.target, weight=max(0, model.correlative - model.mi_2))
        trial.add_edge(model.regulator_2, model.target, weight=max(0, model.correlative - model.mi_1))
        expected = trial if networkx.is_directed_acyclic_graph(trial) else expected
    edges = models.network().edges
    assert set(edges[["source", "target", "weight"]].itertuples(index=False)) == set(
        expected.edges(data="weight")
    )
    assert len(edges) < len(models.network(acyclic=False).edges) == 72
