"""The parts of rank_edges against slow references."""

import numpy as np
import pandas as pd
import pytest

from mi3net.data.design import Design
from mi3net.data.expression import Expression
from mi3net.methods.ranking.nonlinear import Terms, anchor_count
from mi3net.methods.ranking.profiles import Factors, profiles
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
    assert len(factors.axes) == 3
    assert factors.share == pytest.approx(share, abs=1e-5)
    np.testing.assert_allclose(factors.damped(genes) @ factors.damped(genes).T, correlations, atol=1e-4)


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
    credit = Terms.of(regulators).take_out(targets, np.ones((1000, 30), dtype=bool))
    assert credit.any(axis=1).mean() < 0.02


def test_anchors_find_products_where_not_all_pairs_are_tried():
    rng = np.random.default_rng(0)
    genes = rng.normal(size=(620, 2000))
    genes[600:] += genes[:20] * genes[20:40]
    regulators, targets = np.split(profiles_of(genes), [600])
    assert anchor_count(*regulators.shape) == 4
    credit = Terms.of(regulators).take_out(targets, np.ones((20, 600), dtype=bool))
    assert [list(np.flatnonzero(row)) for row in credit] == [[gene, gene + 20] for gene in range(20)]


def test_a_tie_goes_to_the_hub_unless_factors_dominate():
    def weights(share):
        credit = np.array([[0.3, 0.3], *[[0.6, 0.0]] * 9], dtype=np.float32)
        return edge_weights(credit, np.ones_like(credit), (np.ones(10), np.ones(2)), share, 10)[0]

    assert weights(0)[0] > 2 * weights(0)[1]
    assert weights(0.9)[0] == pytest.approx(weights(0.9)[1])


def test_being_detected_more_often_does_not_make_a_hub():
    """Each regulator has ten targets of its own, about which it tells in proportion to its detection."""
    detected = np.linspace(0.1, 1, 40)
    credit = np.repeat(np.diag(0.02 * detected), 10, axis=0)
    credit = np.vstack([credit, np.full(40, 0.001)]).astype(np.float32)

    def tie(known):
        weights = edge_weights(credit.copy(), np.ones_like(credit), (np.ones(401), known), 0, 1000)
        return weights[-1, -1] / weights[-1, 0]

    assert tie(np.ones(40)) > 3
    assert tie(detected) == pytest.approx(1, abs=0.3)


def test_poor_detection_is_made_up_for_only_on_clear_evidence():
    detected = np.linspace(0.1, 1, 40)
    credit = np.repeat(np.diag(0.02 * detected), 10, axis=0)
    alone = np.eye(40)[[0, -1]]
    credit = np.vstack([credit, 0.1 * alone, 0.0005 * alone]).astype(np.float32)
    weights = edge_weights(credit, np.zeros_like(credit), (np.ones(404), detected), 0, 1000)
    clear_rare, clear_common, faint_rare, faint_common = weights[-4:].sum(axis=1)
    assert clear_rare > 1.5 * clear_common
    assert faint_rare == pytest.approx(faint_common, rel=0.01)


def test_damped_information_counts_less_between_genes_that_share_much_with_others():
    specific = np.full((20, 20), 0.01, dtype=np.float32)
    specific[0] = specific[:, 0] = specific[5, 5] = 0.2
    weights = edge_weights(np.ones_like(specific), specific, (np.ones(20), np.ones(20)), 0.9, 100)
    assert weights[5, 5] > 3 * max(weights[0].max(), weights[:, 0].max())
