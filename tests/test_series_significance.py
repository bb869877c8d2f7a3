"""The series estimator's tests: of models, regulators, interactions and cofactors."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mi3net import search_pairs
from mi3net.estimators.series.testing import Choices, Fits
from reference import series, simulations

AS_GIVEN = {"normalize": False, "drop_broken": False}


def best(data, names, **options):
    return search_pairs(data, top=1, **names, **options, **AS_GIVEN).table


def test_with_even_variance_a_regulators_test_is_the_t_test_of_its_slope():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 3000))
    target = 0.07 * a + stats.norm.ppf(rng.permutation(3000) / 3000 + 1 / 6000)
    found = Fits(np.array([target, a, b]), np.array([[0, 1, 2]]), None).dependence(Choices((1, 1), (1, 1), 1))
    expected = stats.linregress(*(series.of_ranks(stats.norm.ppf, gene) for gene in (a, target))).pvalue
    # The slope has a quarter of the error rate.
    assert np.log(found[1, 0]) == pytest.approx(np.log(4 * expected), rel=0.1)
    assert found[1, 0] < 0.01 < found[2, 0]


@pytest.mark.parametrize("n_samples", [15, 50, 400])
@pytest.mark.parametrize("kind", ["gaussian", "mixed"])
def test_at_most_one_null_target_in_twenty_is_significant(kind, n_samples):
    table = best(*simulations.null_data(kind, n_samples, np.random.default_rng(n_samples), n_targets=1500))
    assert 0.005 <= (table["p_value"] < 0.05).mean() <= 0.05
    assert (table["logic"] != "none").sum() <= 1


def test_rare_genes_that_share_a_cell_type_give_no_discoveries():
    rng = np.random.default_rng(1)
    kinds = rng.choice(4, 1000, p=[0.03, 0.07, 0.3, 0.6])
    counts = rng.poisson(rng.lognormal(-3, 2, (640, 4)).clip(max=5)[:, kinds])
    data, names = simulations.frame(counts[:40], counts[40:])
    data = data.loc[:, data.any()].rename(index=str)
    names = {role: data.columns.intersection(genes) for role, genes in names.items()}
    assert (best(data, names, cell_states=0)["q_value"] < 0.05).mean() > 0.3
    table = best(data, names, sample_table=pd.DataFrame({"kind": kinds}, data.index), covariates="kind")
    assert (table["p_value"] < 0.05).mean() < 0.05
    assert (table["q_value"] < 0.05).sum() == 0


def test_samples_that_are_noisy_in_all_genes_give_no_discoveries():
    rng = np.random.default_rng(2)
    values = rng.normal(size=(4020, 300)) * np.where(np.arange(300) < 40, 4, 1)
    p_values = best(*simulations.frame(values[:20], values[20:]))["p_value"]
    assert (p_values < 0.05).mean() < 0.05
    assert (p_values < 0.002).mean() < 0.005


def test_two_genes_that_share_their_only_cells_are_not_significant():
    rng = np.random.default_rng(11)
    rare = (np.arange(2000) < 2) * 1.0
    table = best(*simulations.frame([rare, *rng.normal(size=(3, 2000))], [rare]))
    assert table[["regulator_1", "logic"]].to_numpy().tolist() == [["R0000", "none"]]


def test_in_many_cells_a_few_wrong_labels_give_no_discoveries():
    rng = np.random.default_rng(10)
    kinds = np.arange(40_000) % 2
    values = rng.normal(size=(16, 40_000)) + 2 * (kinds ^ (rng.random(40_000) < 0.008))
    values[6] += 0.15 * values[0]
    data, names = simulations.frame(values[:6], values[6:])
    data = data.rename(index=str)
    models = search_pairs(
        data, top=1, sample_table=pd.DataFrame({"kind": kinds}, data.index), covariates="kind", **names
    )
    assert list(models.table.query("q_value < 0.05")["target"]) == ["T0000"]
    assert "too weak to show in 5,000 samples" in models.notes[-1]


def test_a_strong_effect_is_significant_in_twenty_samples():
    rng = np.random.default_rng(3)
    regulators = rng.normal(size=(200, 20))
    table = best(*simulations.frame(regulators, regulators[:50] + 0.1 * rng.normal(size=(50, 20))))
    assert (table["q_value"] < 0.05).mean() > 0.9


@pytest.mark.parametrize("correlation", [0, 0.7])
@pytest.mark.parametrize("kind", simulations.ADDITIVE)
def test_regulators_that_add_do_not_interact(kind, correlation):
    table = best(*simulations.additive(kind, correlation, 600, np.random.default_rng(4), n_targets=200))
    assert (table["p_interaction"] < 0.05).mean() <= 0.08
    assert (table["logic"] == "additive").mean() > 0.75


@pytest.mark.parametrize(
    ("shape", "logic"),
    [
        *[(name, name) for name in ("and", "or", "xor", "switch", "spread")],
        ("sum", "additive"),
        ("maximum", "or"),
        ("sin(1.5 (x + y))", "other"),
    ],
)
def test_shapes_are_named(shape, logic):
    data, names, _ = simulations.of_shape(shape, np.random.default_rng(5), 40, noise=1, n_samples=600)
    assert (best(data, names)["logic"] == logic).mean() >= 0.9


def test_a_repressor_keeps_the_gates_name_and_shows_in_the_sign():
    data, names, planted = simulations.of_shape("and", np.random.default_rng(6), 1, noise=0.5)
    data[planted[0, 1]] *= -1
    assert best(data, names)[["logic", "sign_1", "sign_2"]].to_numpy().tolist() == [["and", 1, -1]]


def test_one_regulator_is_named_single():
    assert (
        best(*simulations.one_regulator("gaussian", 300, np.random.default_rng(7)))["logic"] == "single"
    ).mean() > 0.95


def test_a_marker_does_not_interact_with_a_regulator_that_acts_in_its_cell_type():
    rng = np.random.default_rng(8)
    kind, regulators = np.arange(600) % 2, rng.normal(size=(6, 600))
    regulators[1] += 3 * kind
    data, names = simulations.frame(regulators, kind * regulators[0] + rng.normal(0, 0.5, (40, 600)))
    data = data.rename(index=str)
    assert (best(data, names)["logic"] == "switch").mean() > 0.9
    table = best(data, names, sample_table=pd.DataFrame({"kind": kind}, data.index), covariates="kind")
    assert (table["logic"] == "single").mean() > 0.9


def test_cofactors_have_a_direction_and_targets_and_ignore_the_seed():
    rng = np.random.default_rng(9)
    regulators = rng.normal(size=(20, 400))
    given, helper, opponent, bystander = regulators[:4]
    slopes = [1 + np.tanh(helper), -1 - np.tanh(helper), 1 - np.tanh(opponent), 1 + 0 * given]
    targets = np.repeat(slopes, 2, axis=0) * given + rng.normal(0, 0.7, (8, 400))
    targets[6:] += bystander
    data, names = simulations.frame(regulators, targets)
    first, second = (search_pairs(data, given="R0000", rng=seed, **names).cofactors() for seed in (0, 1))
    assert first.equals(second)
    found = first[first["q_value"] < 0.05].sort_values("regulator")
    assert found[["regulator", "effect"]].to_numpy().tolist() == [["R0001", 1], ["R0002", -1]]
    assert [sorted(listed.split(",")) for listed in found["targets"]] == [
        names["targets"][:4],
        names["targets"][4:6],
    ]
    assert list(search_pairs(data, given="R0000", given_shuffles=0, **names).counts) == ["regulator", "count"]
