from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import mi3net
from mi3net import InputError, scores
from reference.pair_search import kernel_entropy
from reference.simulations import KINDS, shaped

REFERENCE = Path(__file__).parent / "data" / "scores"
EXPRESSION = pd.read_csv(REFERENCE / "expression.csv", index_col=0)
KERNEL = pd.read_csv(REFERENCE / "kernel.csv")
BINNED = pd.read_csv(REFERENCE / "binned.csv")
MODEL = ["target", "regulator_1", "regulator_2"]


def test_kernel_measures_match_scikit_learn():
    for row in KERNEL.itertuples():
        t, a, b = (EXPRESSION[getattr(row, role)] for role in MODEL)
        options = {"transform": row.transform, "bandwidth": row.bandwidth}
        ours = {
            "mi_1": scores.mutual_information(t, a, **options),
            "mi_2": scores.mutual_information(t, b, **options),
            "correlative": scores.mutual_information(t, np.c_[a, b], **options),
            "coordinative": scores.interaction_information(t, a, b, **options),
            **{name: getattr(scores, name)(t, a, b, **options) for name in ("mi3", "bn", "mi2")},
        }
        assert ours == pytest.approx({name: getattr(row, name) for name in ours}, abs=1e-9, rel=0)


def test_dmi3_matches_infotheo():
    ours = [scores.dmi3(*(EXPRESSION[gene] for gene in model)) for model in BINNED[MODEL].to_numpy()]
    np.testing.assert_allclose(ours, BINNED["dmi3"], atol=1e-9, rtol=0)


@pytest.mark.parametrize("score", ["mi3", "bn", "mi2"])
def test_the_search_reports_the_reference_values(score):
    for (transform, bandwidth), expected in KERNEL.groupby(["transform", "bandwidth"]):
        found = mi3net.search_pairs(
            EXPRESSION, score=score, top=99, transform=transform, bandwidth=bandwidth, permutations=0
        ).table
        swapped = found.rename(
            columns={
                "regulator_1": "regulator_2",
                "regulator_2": "regulator_1",
                "mi_1": "mi_2",
                "mi_2": "mi_1",
            }
        )
        ours = expected[MODEL].merge(pd.concat([found, swapped]), how="left")
        parts = ["mi_1", "mi_2", "correlative", "coordinative"]
        np.testing.assert_allclose(ours[["score", *parts]], expected[[score, *parts]], atol=1e-9, rtol=0)


@pytest.mark.parametrize("shape", [(3, 1), (16, 2), (31, 3), (50, 5)])
def test_entropy_in_any_dimension(shape):
    values = np.random.default_rng(0).normal(size=shape)
    assert scores.entropy(values) == pytest.approx(kernel_entropy(values), abs=1e-11)


def test_gaussian_measures_are_in_nats():
    x, y, z = np.random.default_rng(1).normal(size=(3, 80)).cumsum(axis=0)
    correlation = np.corrcoef([x, y, z])
    precision = np.linalg.inv(correlation)
    partial = precision[0, 1] ** 2 / (precision[0, 0] * precision[1, 1])
    conditional = scores.conditional_mutual_information(x, y, z, estimator="gaussian")
    assert conditional == pytest.approx(-np.log(1 - partial) / 2)
    assert scores.entropy(np.c_[x, y, z], estimator="gaussian") == pytest.approx(
        multivariate_normal(cov=correlation).entropy()
    )
    assert scores.cmi2(x, y, z) > conditional
    assert scores.cmi2(x, y) == pytest.approx(-np.log(1 - correlation[0, 1] ** 2) / 2)
    assert scores.cmi2(x, y, z, unit="bits") == pytest.approx(scores.cmi2(x, y, z) / np.log(2))


@pytest.mark.parametrize("estimator", ["exact", "grid", "binned", "gaussian"])
def test_identities_hold_for_every_estimator(estimator):
    t, a, b = np.random.default_rng(2).normal(size=(3, 90)).cumsum(axis=0)
    score = scores.mi3(t, a, b, estimator=estimator)
    conditional = (
        scores.conditional_mutual_information(t, *pair, estimator=estimator) for pair in ((a, b), (b, a))
    )
    assert score == pytest.approx(sum(conditional))
    assert score == pytest.approx(scores.mi3(1e200 * t, 3 * b + 7, a, estimator=estimator))
    assert score * np.log(2) == pytest.approx(
        scores.mi3(t, a, b, estimator=estimator, unit="nats") * (np.log(2) if estimator == "gaussian" else 1)
    )


@pytest.mark.parametrize("transform", ["rank", "standardize"])
@pytest.mark.parametrize("kind", KINDS[:3])
def test_the_grid_is_within_a_hundredth_of_a_bit(kind, transform):
    rng = np.random.default_rng(3)
    a, b, noise = rng.normal(size=(3, 5000))
    for target in (noise, a + b + noise, a + b + 0.1 * noise, np.sign(a * b) + noise / 2):
        model = shaped(np.array([target, a, b]), kind, rng)
        grid, exact = (scores.mi3(*model, estimator=name, transform=transform) for name in ("grid", "exact"))
        assert abs(grid - exact) < 0.01


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3], [1, 2, 3, 4], [1, 2, 4]), "samples differ"),
        (([1, 2, 3], [1, np.nan, 3], [1, 2, 4]), "regulator_1 has a missing .* sample 2"),
        (([1, 2, 3], [1, 2, 4], [5, 5, 5]), "regulator_2 is constant"),
        (([1, 2], [1, 2], [1, 2]), "at least 3 samples"),
        ((["a", "b", "c"], [1, 2, 3], [1, 2, 4]), "must hold numbers"),
        ((np.eye(3), [1, 2, 3], [1, 2, 4]), "each a vector"),
    ],
)
def test_bad_vectors_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        scores.mi3(*arguments)


@pytest.mark.parametrize("estimator", ["exact", "grid", "binned", "gaussian"])
def test_no_genes_have_no_entropy(estimator):
    assert scores.entropy(np.empty((50, 0)), estimator=estimator) == 0
