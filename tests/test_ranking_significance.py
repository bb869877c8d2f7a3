"""The q-values of rank_edges."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mi3net
from mi3net import rank_edges
from mi3net.methods.ranking.association import p_values
from mi3net.methods.ranking.significance import edge_q_values
from reference.ranking import association, edge, noise, pairs


def significant(net):
    return set(pairs(net.edges[net.edges["q_value"] < 0.05]))


def test_each_predictor_is_tested_given_those_that_passed_before_it():
    rng = np.random.default_rng(0)
    x = rng.standard_t(5, (4, 120))
    x[3] += x[0]
    y = 1.5 * x[0] + 0.7 * x[2] + rng.normal(size=120) * (1 + np.abs(x[1]) / 2)
    x, y = x - x.mean(axis=1, keepdims=True), y - y.mean()
    found = p_values(x.astype(np.float32), np.array([[0, 1, -1, 2, 3]]), y[None].astype(np.float32), 119)[0]
    expected = [
        association(x[one], y, x[given], 119) for one, given in [(0, []), (1, [0]), (2, [0]), (3, [0, 2])]
    ]
    assert found[2] == 1
    np.testing.assert_allclose(np.delete(found, 2), expected, rtol=1e-3)


def test_a_target_is_taken_out_of_a_sum_that_holds_it():
    y, other = np.random.default_rng(0).normal(size=(2, 1, 200)).astype(np.float32)
    sums, own = np.vstack([other + 2 * y, 0.3 * y]), np.array([[2, 0.3]], dtype=np.float32)
    found = p_values(sums, np.array([[0, 1]]), y, 199, own_part=own)[0]
    np.testing.assert_allclose(found, [association(other[0], y[0], [], 199), 1], rtol=1e-3)


def test_q_values_are_benjamini_and_hochbergs_over_all_pairs():
    rng = np.random.default_rng(0)
    regulators, p = rng.integers(6, size=(40, 4)), rng.random((40, 4)) ** 6
    every = np.ones((40, 6))
    np.minimum.at(every, (np.arange(40)[:, None], regulators), p)
    expected = stats.false_discovery_control(every, axis=None).reshape(40, 6)
    np.testing.assert_allclose(
        edge_q_values(regulators, p, np.ones((40, 6), dtype=bool)), expected, rtol=1e-5
    )


@pytest.mark.parametrize("kind", ["normal", "heavy", "sparse", "unequal"])
@pytest.mark.filterwarnings("ignore:Left out")
def test_unrelated_genes_rarely_get_an_edge(kind):
    rng = np.random.default_rng(0)
    draw = {
        "normal": lambda: rng.normal(size=(100, 120)),
        "heavy": lambda: rng.lognormal(0, 2, (30, 120)),
        "sparse": lambda: np.log1p(rng.poisson(rng.lognormal(-4, 1.5, 120), (200, 120))),
        "unequal": lambda: rng.normal(size=(100, 120)) * rng.lognormal(0, 0.7, (100, 1)),
    }[kind]
    nets = (rank_edges(pd.DataFrame(draw()).add_prefix("g"), rounds=3, progress=False) for _ in range(50))
    assert sum(bool(significant(net)) for net in nets) <= 5


def test_gates_are_found_with_few_false_edges():
    data, truth = mi3net.datasets.gates(100, n_regulators=20, noise=1.0, rng=2)
    found = significant(rank_edges(data, regulators=data.columns[:20], rounds=48))
    true = set(pairs(truth))
    assert len(found & true) >= 0.95 * len(true)
    assert len(found - true) <= 0.1 * len(found)


def test_an_edge_that_a_heavier_one_explains_is_not_significant():
    data = noise(500, 6)
    data["g001"] += 1.5 * data["g000"]
    data["g002"] += data["g001"]
    assert significant(rank_edges(data, regulators=["g000", "g001"], targets="g002")) == {("g001", "g002")}


def test_a_few_shared_cells_are_not_enough():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.random((2000, 60)) < 0.005, dtype=float).add_prefix("g")
    data.loc[:3, ["g0", "g1"]] = 1
    data.loc[100:140, ["g2", "g3"]] = 1
    assert stats.pearsonr(data["g0"], data["g1"]).pvalue < 1e-20
    net = rank_edges(data, rounds=12, drop_broken=False, merge_replicates=False)
    assert significant(net) == {("g2", "g3"), ("g3", "g2")}
    assert edge(net, "g0", "g1")["q_value"] > 0.5


def test_many_cells_of_a_donor_are_no_evidence_of_what_differs_between_donors():
    rng = np.random.default_rng(0)
    donors = np.repeat(np.arange(6), 60)
    data = noise(360, 30) + rng.normal(size=(6, 30))[donors]
    data["g001"] += 0.5 * data["g000"]
    options = {"sample_table": pd.DataFrame({"donor": donors}), "rounds": 24}
    assert len(significant(rank_edges(data, **options))) > 30
    assert significant(rank_edges(data, donor="donor", **options)) == {("g000", "g001"), ("g001", "g000")}


def test_what_is_left_of_depth_in_many_cells_is_no_edge():
    rng = np.random.default_rng(0)
    rates = rng.lognormal(-0.7, 1.5, 200) * rng.lognormal(0, 0.6, (25_000, 1))
    rates[:, :2] = 0
    rates[:60, :2] = 5  # a true edge, though in few cells
    counts = rng.poisson(rates * rng.gamma(5, 0.2, rates.shape))
    data = np.log1p(counts / counts.sum(axis=1, keepdims=True) * 1e4).astype(np.float32)
    net = rank_edges(data, regulators=[f"G{number}" for number in range(2, 14)], rounds=4)
    assert significant(net) == {("G2", "G1")}
    assert "too weak to show in 5,000 samples" in net.notes[-1]
