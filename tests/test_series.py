"""The series estimator and its search, against plain least squares."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mi3net
from mi3net import InputError, Mi3netWarning, scores, search_pairs
from mi3net.estimators.series import integers, scan
from mi3net.estimators.series.information import REGULATOR_TERMS, TARGET_TERMS, measure
from mi3net.estimators.series.terms import Terms
from mi3net.methods.pairs import examination
from mi3net.methods.pairs.series import contenders, tiles
from reference import series, simulations
from reference.pair_search import brute_force

GENES = [f"g{i:02d}" for i in range(11)]
DESIGNS = {
    "all against all": {},
    "overlapping": {"regulators": GENES[3:], "targets": GENES[:7]},
    "given": {"given": GENES[4], "regulators": GENES[2:], "targets": GENES[:9]},
}
AS_GIVEN = {"normalize": False, "merge_replicates": False, "drop_broken": False}


def shaped_genes(n_samples, rng):
    """Genes that need every kind of fit: a product, curves, bends, a spread, and an exact copy."""
    values = rng.normal(size=(11, n_samples))
    a, b, c, d = values[:4]
    values[4:9] *= 0.3
    values[4:8] += [a * b, c**2 + np.sin(2 * d), np.sin(1.5 * (a + d)), b - c]
    values[8] *= np.exp(a * d)
    values = simulations.shaped(values, "mixed", rng)
    values[10] = values[3]
    return values


DATA = pd.DataFrame(shaped_genes(90, np.random.default_rng(0)).T, columns=GENES)
scorer = cache(lambda score: series.scorer(DATA, score, "extremes"))


def small_pieces(monkeypatch, size):
    """Many squares, tiles and blocks, with products in integers and pools that overflow."""
    for module, name, value in [
        (tiles, "_RUN", size),
        (tiles, "_TILE_PAIRS", 5 * size),
        (tiles, "_TILE_TARGETS", 2 * size),
        (scan, "_PAIRS", size),
        (scan, "_INTEGERS_FROM", 0),
        (scan, "HAS_INSTRUCTION", True),
        (contenders, "_LEAST_CAPACITY", 1),
        (examination, "_BLOCK_MODELS", 4 * size),
    ]:
        monkeypatch.setattr(module, name, value)


def assert_same_models(found, expected):
    assert_frame_equal(found[expected.columns], expected, atol=1e-8, rtol=0, check_dtype=False)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("score", ["mi3", "bn", "mi2"])
def test_the_search_equals_plain_least_squares(score, design, monkeypatch):
    options = {"score": score, "top": 4, **DESIGNS[design]}
    first = search_pairs(DATA, **options, **AS_GIVEN)
    assert_same_models(first.table, brute_force(DATA, of=scorer(score), **options))
    small_pieces(monkeypatch, 3)
    second = search_pairs(DATA.iloc[:, ::-1], n_jobs=3, rng=1, **options, **AS_GIVEN)
    assert_frame_equal(second.table, first.table, rtol=1e-6, atol=1e-12)
    assert_frame_equal(second.counts, first.counts, rtol=1e-6, atol=1e-12)


@pytest.mark.filterwarnings("ignore::mi3net.Mi3netWarning")
@pytest.mark.parametrize("seed", range(8))
def test_random_jobs_with_covariates_equal_plain_least_squares(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    n_samples = int(rng.choice([12, 25, 61]))
    batch = np.arange(n_samples) % 2
    counts = rng.poisson(np.exp(shaped_genes(n_samples, rng).clip(-2, 2) + batch))
    data = pd.DataFrame(counts.T, columns=GENES).rename(index=str)
    options = {
        "regulators": list(rng.choice(GENES, rng.integers(3, 8), replace=False)),
        "targets": list(rng.choice(GENES, rng.integers(1, 6), replace=False)),
        "score": ["mi3", "bn", "mi2"][seed % 3],
        "top": int(rng.choice([1, 4, 1000])),
        "transform": ["extremes", "rank", "normal", "standardize"][seed % 4],
    }
    expected = brute_force(
        data, of=series.scorer(data, options["score"], options["transform"], batch), **options
    )
    small_pieces(monkeypatch, int(rng.integers(2, 6)))
    table = pd.DataFrame({"batch": batch}, index=data.index)
    found = search_pairs(data, sample_table=table, covariates="batch", **options, **AS_GIVEN)
    assert_same_models(found.table, expected)


def test_scores_are_those_of_the_search():
    best = search_pairs(DATA, targets="g04", top=1, **AS_GIVEN).table.iloc[0]
    t, a, b = (DATA[gene] for gene in best[:3])
    assert scores.mi3(t, a, b, estimator="series") == pytest.approx(best["score"])
    assert scores.mutual_information(t, a, estimator="series") == pytest.approx(best["mi_1"])
    assert scores.conditional_mutual_information(t, a, b, estimator="series") == pytest.approx(
        best["weight_1"]
    )
    assert scores.interaction_information(t, a, b, estimator="series") == pytest.approx(best["coordinative"])
    with pytest.raises(InputError, match="one gene, the first argument"):
        scores.entropy(t, estimator="series")


@pytest.mark.parametrize("in_integers", [False, True])
@pytest.mark.parametrize("n_samples", [11, 301, 3000])
def test_the_scans_bounds_hold_with_room_to_spare(n_samples, in_integers, monkeypatch):
    rng = np.random.default_rng(n_samples)
    values = shaped_genes(n_samples, rng)
    near_copies = values[[0, 4]] + 0.01 * rng.normal(size=(2, n_samples))
    rare = rng.random((3, n_samples)).argsort() < [[1], [2], [5]]
    values = np.vstack([values, near_copies, rare])
    monkeypatch.setattr(scan, "_INTEGERS_FROM", 0)
    monkeypatch.setattr(scan, "HAS_INSTRUCTION", in_integers)
    pairs = np.transpose(np.triu_indices(len(values), 1))
    models = np.array([(target, *pair) for pair in pairs for target in range(len(values))])
    exact = [measure(values, some, "extremes") for some in np.array_split(models, 8)]
    targets = scan.Targets.of([Terms.of(values, TARGET_TERMS, "extremes", None)], len(values))
    regulators = Terms.of(values, REGULATOR_TERMS, "extremes", None)
    for bounds, merit in zip(
        scan.scan(regulators, pairs, [targets], list(scan.Merit)), scan.Merit, strict=True
    ):
        expected = np.expm1(2 * np.concatenate([contenders.exact_merit(merit, some) for some in exact]))
        assert (np.abs(bounds.merits.ravel() - expected) <= bounds.slack.ravel() / 2).all()


def test_integer_products_stay_within_their_bound():
    rng = np.random.default_rng(1)
    left, right = rng.standard_t(2, (13, 77)).astype(np.float32), rng.normal(size=(70, 77)).astype(np.float32)
    left[0], left[1], right[0] = 0, -np.eye(77)[5], -np.eye(77)[5]
    found = np.empty((13, 70), dtype=np.float32)
    error = integers.multiply(integers.Rounded.left(left), integers.Rounded.right(right), found)
    lengths = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))
    assert (np.abs(found - left @ right.T) <= error * lengths).all()
    assert error < 77**0.5 / 32767


def test_a_flood_of_ties_is_settled_by_name(monkeypatch):
    monkeypatch.setattr(contenders, "_LEAST_CAPACITY", 100)
    values = np.random.default_rng(1).normal(size=(20, 2))
    data = pd.DataFrame(values[:, [0] * 30 + [1] * 20], columns=[f"g{i:03d}" for i in range(50)])
    table = search_pairs(
        data, regulators=data.columns[:30], targets=data.columns[30:], top=2, **AS_GIVEN
    ).table
    assert list(table["regulator_1"] + table["regulator_2"]) == ["g000g001", "g000g002"] * 20


def test_mi2_keeps_probes_of_one_gene_apart_and_still_finds_the_best():
    probes = pd.DataFrame({"probe": GENES, "symbol": [f"S{i % 4}" for i in range(11)]})
    options = {"probe_map": probes, "collapse": "none", "score": "mi2", "permutations": 0, **AS_GIVEN}
    everything = search_pairs(DATA, top=100, **options).table
    assert len(everything) == 9 * 21 + 2 * 27
    expected = everything[everything["rank"] <= 3].reset_index(drop=True)
    assert_frame_equal(search_pairs(DATA, top=3, **options).table, expected)


def test_a_target_that_the_covariates_explain_is_reported():
    data = DATA.assign(marker=np.arange(90) % 2).rename(index=str)
    table = pd.DataFrame({"batch": data["marker"]})
    with pytest.warns(Mi3netWarning, match="No model is possible for 'marker'"):
        models = search_pairs(data, sample_table=table, covariates="batch", **AS_GIVEN)
    assert set(models.table["target"]) == set(GENES)


@pytest.mark.parametrize("correlation", [0.3, 0.6, 0.9])
def test_information_is_that_of_a_gaussian(correlation):
    x, noise = np.random.default_rng(2).normal(size=(2, 20_000))
    y = correlation * x + np.sqrt(1 - correlation**2) * noise
    expected = -np.log2(1 - np.corrcoef(x, y)[0, 1] ** 2) / 2
    assert scores.mutual_information(y, x, estimator="series") == pytest.approx(expected, rel=0.03)


def test_linear_values_are_taken_by_their_ranks_unless_a_transform_is_named():
    linear = 100 * 2 ** DATA.clip(-20, 20)
    models = search_pairs(linear, **AS_GIVEN)
    assert "not logs" in models.notes[-1]
    assert_frame_equal(
        models.table.iloc[:, :9],
        search_pairs(np.log(linear), transform="normal", **AS_GIVEN).table.iloc[:, :9],
    )
    assert search_pairs(linear, transform="extremes", **AS_GIVEN).params["transform"] == "extremes"


def test_a_rare_gene_shares_no_more_than_its_entropy():
    detected = np.arange(2000) < 20
    assert 0.04 < scores.mutual_information(detected, detected, estimator="series") < 0.0808


@pytest.mark.parametrize("kind", ["gaussian", "sparse", "rare"])
def test_noise_has_no_information_and_no_synergy(kind):
    rng = np.random.default_rng(3)
    data, names = simulations.null_data(kind, 300, rng, 40, 200)
    if kind == "rare":
        data[:] = rng.poisson(0.04, data.shape)
    table = search_pairs(data, top=1, permutations=0, **names, **AS_GIVEN).table
    assert abs(table["coordinative"].median()) < 0.02
    assert 0 <= table["mi_1"].min() <= table["mi_1"].median() < 0.02
    assert (table["correlative"] >= table[["mi_1", "mi_2"]].max(axis=1)).all()


@pytest.mark.parametrize("shape", sorted({*simulations.SHAPES, "spread"} - {"checkerboard"}))
def test_planted_shapes_are_found(shape):
    data, names, planted = simulations.of_shape(shape, np.random.default_rng(4), n_targets=40)
    table = search_pairs(data, top=1, permutations=0, **names).table
    assert (table[["regulator_1", "regulator_2"]] == planted).all(axis=1).mean() >= 0.9


def test_the_nine_genes_are_found_as_well_as_in_the_paper():
    found = []
    for draw in range(200, 230):
        data, truth = mi3net.datasets.nine_genes(rng=draw)
        edges = search_pairs(data, targets=data.columns[3:], top=1, permutations=0).edges()
        found.append(len(edges.merge(truth)) / len(truth))
    assert np.mean(found) >= 0.77
