"""The parts of rank_edges against slow references."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mi3net.data.design import Design
from mi3net.data.expression import Expression
from mi3net.methods.ranking.nonlinear import NonlinearTerms
from mi3net.methods.ranking.profiles import Factors, profiles
from mi3net.methods.ranking.report import ranked_edges
from mi3net.methods.ranking.sharing import nearest
from mi3net.methods.ranking.stepwise import Searches
from mi3net.methods.ranking.weights import edge_weights
from reference import ranking as reference


def profiles_of(genes):
    every = np.arange(len(genes))
    expression = Expression(
        matrix=genes.T,
        genes=pd.Index(every),
        sample_table=pd.DataFrame(),
        identity=every,
        regulators=every,
        targets=every,
        design=Design.plain(genes.shape[1]),
        source_order=every,
    )
    return profiles(expression, every)


def test_profiles_are_normal_scores_that_keep_extremes():
    rng = np.random.default_rng(0)
    genes = np.vstack([rng.standard_t(2, (3, 200)), rng.poisson(0.3, (3, 200))])
    genes[0, 0] = -1e4
    np.testing.assert_allclose(profiles_of(genes), [reference.profile(gene) for gene in genes], atol=1e-5)


@pytest.mark.parametrize("n_regulators", [1, 3, 21])
def test_credit_is_conditional_mutual_information(n_regulators):
    rng = np.random.default_rng(n_regulators)
    regulators = rng.normal(size=(n_regulators, 90)) + rng.normal(size=90)
    targets = rng.normal(size=(4, n_regulators)) @ regulators / 3 + rng.normal(size=(4, 90))
    allowed = rng.random((4, n_regulators)) < 0.8
    searches = Searches.draw(5, 90, n_regulators, rng)
    credit, signed = searches.credit(regulators.astype(np.float32), targets.astype(np.float32), allowed)
    for target in range(4):
        expected = [
            reference.greedy(regulators[:, samples], targets[target, samples], allowed[target], handicap)
            for samples, handicaps in zip(searches.subsamples, searches.handicaps, strict=True)
            for handicap in handicaps
        ]
        np.testing.assert_allclose(signed[target], np.mean(expected, axis=0), atol=1e-4)
        np.testing.assert_allclose(credit[target], np.abs(expected).mean(axis=0), atol=1e-4)


def test_searches_favour_no_sample_and_no_regulator():
    searches = Searches.draw(256, 1000, 7, np.random.default_rng(0))
    assert set(np.bincount(np.concatenate(searches.subsamples))) == {len(searches.subsamples) // 3}
    handicaps = np.concatenate(searches.handicaps)
    assert handicaps.shape == (256, 7)
    assert np.ptp(np.sort(handicaps, axis=0), axis=1).max() == 0
    assert np.ptp(handicaps, axis=1).min() > 0


@pytest.mark.parametrize("shape", [(40, 150), (150, 40)])
def test_damping_caps_the_eigenvalues(shape):
    rng = np.random.default_rng(0)
    genes = profiles_of(
        rng.normal(size=shape) + rng.normal(size=(shape[0], 3)) @ rng.normal(size=(3, shape[1]))
    )
    correlations, share = reference.damped(genes.astype(float))
    factors = Factors.of(genes, shape[1] - 1)
    assert len(factors.excess) == 3
    assert factors.share == pytest.approx(share, abs=1e-5)
    for rows in (factors.damped(genes), factors.damped(genes) @ factors.axes.T):
        np.testing.assert_allclose(rows @ rows.T, correlations, atol=1e-4)


@pytest.mark.parametrize("n_samples", [12, 40, 400])
@pytest.mark.parametrize("kind", ["normal", "heavy", "sparse", "unequal"])
def test_noise_rarely_gets_a_term(kind, n_samples):
    rng = np.random.default_rng(0)
    shape = (1030, n_samples)
    genes = {
        "normal": rng.normal(size=shape),
        "heavy": rng.lognormal(0, 2, shape),
        "sparse": rng.poisson(0.2, shape).astype(float),
        "unequal": rng.normal(size=shape) * rng.lognormal(0, 0.7, n_samples),
    }[kind]
    regulators, targets = np.split(profiles_of(genes), [30])
    credit, *_ = NonlinearTerms.of(regulators, 1000, n_samples - 1).take_out(
        targets, np.ones((1000, 30), dtype=bool)
    )
    assert credit.any(axis=1).mean() < 0.02


def test_anchors_find_products_where_not_all_pairs_are_tried():
    rng = np.random.default_rng(0)
    genes = rng.normal(size=(620, 2000))
    genes[600:] += genes[:20] * genes[20:40]
    regulators, targets = np.split(profiles_of(genes), [600])
    terms = NonlinearTerms.of(regulators, 20_000, 1999)
    assert terms.n_anchors == 4
    credit, *_ = terms.take_out(targets, np.ones((20, 600), dtype=bool))
    assert [list(np.flatnonzero(row)) for row in credit] == [[gene, gene + 20] for gene in range(20)]


def weights_of(credit, damped=None, detecting=None, factor_share=0.0, n_samples=1000):
    """Without sharing."""
    credit = np.array(credit, dtype=np.float32)
    damped = np.ones_like(credit) if damped is None else damped
    everywhere = [np.full(count, n_samples) for count in credit.shape]
    alone = sparse.csr_array(np.eye(len(credit), dtype=np.float32))
    detecting = everywhere[1] if detecting is None else np.array(detecting)
    return edge_weights(credit, damped, alone, (everywhere[0], detecting), factor_share, n_samples)


def test_a_tie_goes_to_the_hub():
    to_hub, to_other = weights_of([[0.3, 0.3], *[[0.6, 0.0]] * 9])[0]
    assert to_hub > 2 * to_other


def test_an_edge_does_not_make_its_own_regulator_a_hub():
    strong, weak = weights_of([[0.6, 0.2]])[0]
    assert strong / weak == pytest.approx(3, rel=0.05)


def test_poor_detection_is_made_up_for_unless_a_regulator_is_rare():
    common, scarce, rare = weights_of([[0.1, 0.1, 0.1]], detecting=[1000, 175, 3])[0]
    assert scarce == pytest.approx(2 * common, rel=0.05)
    assert rare < common / 2


def test_damped_correlation_counts_less_between_genes_that_share_much_with_others():
    damped = np.full((20, 20), 0.01, dtype=np.float32)
    damped[0] = damped[:, 0] = damped[5, 5] = 0.2
    weights = weights_of(np.ones_like(damped), damped, factor_share=0.9)
    assert weights[5, 5] > 3 * max(weights[0].max(), weights[:, 0].max())


def test_a_target_shares_with_its_twenty_nearest_by_squared_correlation():
    genes = np.random.default_rng(0).normal(size=(60, 30))
    genes -= genes.mean(axis=1, keepdims=True)
    neighbours, votes = nearest(genes / np.linalg.norm(genes, axis=1, keepdims=True), slice(40, 50))
    squares = np.corrcoef(genes)[40:50] ** 2
    np.testing.assert_array_equal(neighbours, np.argsort(-squares, axis=1)[:, :21])
    largest = -np.sort(-squares, axis=1)[:, :21]
    np.testing.assert_allclose(votes, largest / largest.sum(axis=1, keepdims=True))


def test_the_table_is_a_stable_sort_of_the_allowed_pairs():
    rng = np.random.default_rng(0)
    weights = rng.choice(np.array([0, 1e-42, 0.5, 3e8], dtype=np.float32), (9, 4))
    marks, allowed = np.arange(36).reshape(9, 4), rng.random((9, 4)) < 0.8
    sources, targets = pd.Index(list("abcd")), pd.Index(list("rstuvwxyz"))
    table = ranked_edges({"weight": weights, "mark": marks}, allowed, sources, targets)
    rows = [(sources[s], targets[t], float(weights[t, s]), marks[t, s]) for t, s in np.argwhere(allowed)]
    assert list(table.itertuples(index=False)) == sorted(rows, key=lambda row: (-row[2], *row[:2]))
