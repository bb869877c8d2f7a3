"""The search with the kernel and binned estimators, and what all searches share."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

import mi3net
from mi3net import InputError, Mi3netWarning, scores, search_pairs
from mi3net.estimators.binned import Binned
from mi3net.estimators.choice import encode
from mi3net.estimators.kernel.exact import Kernel
from mi3net.methods.pairs.kernel import exhaustive
from reference import simulations
from reference.pair_search import brute_force, scorer

SCORES = ["mi3", "dmi3", "bn", "mi2"]
GENES = [f"g{i:02d}" for i in range(14)]
DESIGNS = {
    "all against all": {},
    "apart": {"regulators": GENES[:6], "targets": GENES[6:]},
    "overlapping": {"regulators": GENES[3:11], "targets": GENES[:7]},
    "few targets": {"regulators": GENES[1:], "targets": [GENES[0], GENES[5]]},
    "given": {"given": GENES[4], "regulators": GENES[2:], "targets": GENES[:9]},
}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(14, 41))
    values[5:10] += values[:5] * values[1:6]
    values = simulations.shaped(values, "mixed", rng)
    values[13] = values[3]  # exact ties, which names must break
    return pd.DataFrame(values.T, columns=GENES)


def small_tiles(monkeypatch, side):
    for estimator in (Kernel, Binned):
        monkeypatch.setattr(estimator, "tile_side", side)


def assert_same_models(found, expected):
    assert_frame_equal(found[expected.columns], expected, atol=1e-9, rtol=0, check_dtype=False)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("score", SCORES)
def test_the_search_equals_brute_force(data, score, design, monkeypatch):
    options = {"score": score, "top": 3, "transform": "rank", **DESIGNS[design]}
    expected = brute_force(data, **options)
    options["estimator"] = "exact"
    assert_same_models(search_pairs(data, permutations=0, **options).table, expected)
    for side, threads in ((3, 1), (7, 3)):
        small_tiles(monkeypatch, side)
        monkeypatch.setattr(exhaustive, "TABLE_ENTRIES", 20 * side)
        reordered = data.sample(frac=1, axis=1, random_state=side)
        assert_same_models(search_pairs(reordered, permutations=0, n_jobs=threads, **options).table, expected)


@pytest.mark.filterwarnings("ignore::mi3net.Mi3netWarning")
@pytest.mark.parametrize("seed", range(12))
def test_random_designs_equal_brute_force(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.poisson(2, size=(rng.integers(12, 40), 14)), columns=GENES)
    options = {
        "regulators": list(rng.choice(GENES, rng.integers(3, 15), replace=False)),
        "targets": list(rng.choice(GENES, rng.integers(1, 15), replace=False)),
        "score": SCORES[seed % 4],
        "top": int(rng.choice([1, 4, 1000])),
    }
    small_tiles(monkeypatch, int(rng.integers(2, 30)))
    assert_same_models(search_pairs(data, preset="paper", **options).table, brute_force(data, **options))


def test_a_flood_of_ties_is_settled_by_name():
    values = np.random.default_rng(1).normal(size=(20, 2))
    data = pd.DataFrame(values[:, [0] * 40 + [1] * 400], columns=[f"g{i:03d}" for i in range(440)])
    table = search_pairs(
        data, regulators=data.columns[:40], targets=data.columns[40:], score="dmi3", top=2, permutations=0
    ).table
    assert list(table["regulator_1"] + table["regulator_2"]) == ["g000g001", "g000g002"] * 400


@pytest.mark.parametrize(
    ("estimator", "n_samples"), [("exact", 30), ("exact", 3000), ("binned", 3000), ("grid", 60000)]
)
def test_float32_errors_are_far_inside_the_margin(estimator, n_samples):
    rng = np.random.default_rng(2)
    values = simulations.shaped(simulations.correlated(6, n_samples, rng), "mixed", rng)
    genes = encode(values, estimator, "standardize", "silverman", 5)
    for tuples in (np.array([[0, 1], [2, 4], [1, 2]]), np.array([[0], [1], [2]])):
        quick = genes.crossed(tuples, genes.take(np.array([3, 5])))
        exact = np.transpose([genes.entropies(np.c_[tuples, [other] * 3]) for other in (3, 5)])
        assert np.abs(quick - exact).max() < genes.margin / 10


@pytest.mark.parametrize("design", ["all against all", "given"])
@pytest.mark.parametrize("score", SCORES)
def test_the_kernel_does_not_depend_on_gene_order_threads_or_tiles(data, score, design, monkeypatch):
    options = {"estimator": "kernel", "score": score, "subsamples": 2, **DESIGNS[design]}
    first = search_pairs(data, n_jobs=1, **options)
    second = search_pairs(data.iloc[:, ::-1], n_jobs=3, **options)
    assert_frame_equal(first.table, second.table, check_exact=True)
    assert_frame_equal(first.cofactors(), second.cofactors(), check_exact=True)
    small_tiles(monkeypatch, 40)
    monkeypatch.setattr(exhaustive, "TABLE_ENTRIES", 200)
    assert_frame_equal(first.table, search_pairs(data, **options).table, atol=1e-4)


@pytest.mark.parametrize("score", SCORES)
def test_adjusted_is_the_score_less_its_mean_on_shuffled_targets(data, score):
    rng = np.random.default_rng(3)
    genes = GENES[:4]
    table = search_pairs(
        data, regulators=genes, targets="g08", score=score, top=6, permutations=3000, estimator="exact"
    ).table
    shuffled = data[genes].join(pd.DataFrame({f"t{i}": rng.permutation(data["g08"]) for i in range(200)}))
    of = scorer(shuffled, score, "rank")
    for model in table.itertuples():
        null = [of(f"t{i}", model.regulator_1, model.regulator_2) for i in range(200)]
        assert model.score - model.adjusted == pytest.approx(np.mean(null), abs=4 * np.std(null) / 200**0.5)
    assert table["adjusted"].is_monotonic_decreasing


@pytest.mark.parametrize("transform", [None, "normal", "rank"])
def test_sparse_and_float32_input_give_the_same_result_and_ranks_ignore_the_scale(transform):
    counts = np.random.default_rng(4).poisson(0.8, size=(50, 7))
    expected = search_pairs(counts.astype(float), transform=transform).table
    variants = [sparse.csr_matrix(counts), counts.astype(np.float32)]
    for variant in variants + [np.log1p(counts)] * (transform is not None):
        assert_frame_equal(search_pairs(variant, transform=transform).table, expected)


def test_min_mi_keeps_the_targets_that_given_informs():
    data = mi3net.datasets.nine_genes().data
    models = search_pairs(data, given="x1", min_mi=0.3, preset="paper")
    informed = {
        gene for gene in data.columns.drop("x1") if scores.mutual_information(data[gene], data["x1"]) >= 0.3
    }
    assert set(models.table["target"]) == informed
    assert set(models.dropped["below min_mi"]) == set(data.columns) - informed - {"x1"}
    assert set(models.table["regulator_1"]) == {"x1"}
    counts = models.cofactors().set_index("regulator")["count"]
    assert counts.to_dict() == models.table["regulator_2"].value_counts().to_dict()
    assert counts.is_monotonic_decreasing


@pytest.mark.parametrize("estimator", ["series", "kernel"])
def test_an_empty_result_says_why(data, estimator):
    with pytest.warns(Mi3netWarning, match="the best has .* 41 samples") as caught:
        models = search_pairs(data, given="g00", min_mi=9, estimator=estimator)
    assert caught[0].filename == __file__
    assert models.table.empty
    assert list(models.table.columns) == list(search_pairs(data).table.columns)
    assert models.network().edges.empty
    assert models.cofactors().empty


def test_probes_of_one_gene_never_meet_in_a_model(data):
    probes = pd.DataFrame({"probe": GENES, "symbol": [f"S{i % 10}" for i in range(14)]})
    symbol = dict(probes.to_numpy())
    for options, estimator in product([{}, {"score": "mi2"}, {"given": "g03"}], ["series", "kernel"]):
        table = search_pairs(
            data, probe_map=probes, collapse="none", top=500, estimator=estimator, **options
        ).table
        assert set(table[["target", "regulator_1", "regulator_2"]].map(symbol.get).nunique(axis=1)) == {3}


def test_the_grid_is_chosen_by_its_cost_and_finds_the_exact_pairs():
    data, names, _ = simulations.planted_pairs(np.random.default_rng(5), n_targets=6, n_samples=3001)
    grid = search_pairs(data, permutations=0, top=1, estimator="kernel", **names)
    assert (
        search_pairs(data[:300], permutations=0, estimator="kernel", **names).params["estimator"] == "exact"
    )
    exact = search_pairs(data, permutations=0, top=1, estimator="exact", **names)
    assert (grid.params["estimator"], exact.params["estimator"]) == ("grid", "exact")
    assert "grid estimator" in grid.notes[0]
    assert_frame_equal(grid.table[:3], exact.table[:3], atol=0.01)  # only dense pairs win without a null


def test_the_preset_yields_to_options_and_units_scale(data):
    paper = search_pairs(mi3net.datasets.nine_genes(60).data, preset="paper")
    assert (paper.params["transform"], paper.params["permutations"], paper.unit) == ("standardize", 0, "bits")
    assert " ".join(paper.table.columns[3:]) == "rank score correlative coordinative mi_1 mi_2 sign_1 sign_2"
    bits, nats = (search_pairs(data, preset="paper", transform="rank", unit=unit) for unit in (None, "nats"))
    assert nats.params["transform"] == "rank"
    np.testing.assert_allclose(nats.table["score"], bits.table["score"] * np.log(2))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"score": "dmi3", "bins": 3},
        {"score": "mi2", "unit": "nats", "permutations": 0},
        {"bandwidth": "scott", "subsamples": 2},
        {"given": "g04", "min_mi": 0.01, "subsamples": 2},
        {"given": "g04", "estimator": "grid", "given_shuffles": 0},
        {"preset": "paper", "targets": GENES[:3]},
    ],
)
def test_a_results_params_give_the_result_again(data, options):
    first = search_pairs(data, **options)
    second = search_pairs(data, **first.params)
    assert second.params == first.params
    assert_frame_equal(second.table, first.table, check_exact=True)
    assert_frame_equal(second.counts, first.counts, check_exact=True)


def test_a_bandwidth_selects_the_kernel(data):
    assert search_pairs(data, permutations=0).params["estimator"] == "series"
    named, kernel = (
        search_pairs(data, **options) for options in ({"bandwidth": "silverman"}, {"estimator": "kernel"})
    )
    assert (named.params["estimator"], named.params["transform"]) == ("exact", "rank")
    assert_frame_equal(named.table, kernel.table)


def test_a_target_without_two_other_regulators_is_reported(data):
    with pytest.warns(Mi3netWarning, match="No model is possible for 'g00', 'g01'"):
        models = search_pairs(data, regulators=GENES[:2])
    assert list(models.table["target"]) == GENES[2:]
    assert models.table["p_value"].between(0, 1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"score": "MI4"}, "score must be 'mi3' or"),
        ({"top": 0}, "top must be a whole number from 1"),
        ({"top": 2.5}, "top must be a whole number"),
        ({"bandwidth": -1}, "bandwidth must be"),
        ({"bandwidth": 1, "estimator": "series"}, "belongs to the kernel"),
        ({"min_mi": 0.1}, "needs given"),
        ({"permutations": 3}, "at least 10"),
        ({"regulators": ["g00"]}, "two different regulators"),
        ({"given": "g00", "targets": "g00"}, "no target other"),
        ({"strata": "batch"}, "no column 'batch'"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"regulator": GENES}, "Did you mean regulators"),
        ({"samples": np.arange(41) < 6}, "samples"),
    ],
)
def test_bad_options_are_named(data, options, message):
    with pytest.raises(InputError, match=message):
        search_pairs(data, **options)


@pytest.mark.slow
def test_the_papers_experiment_reproduces():
    found = {score: [] for score in SCORES}
    for draw in range(100):
        data, truth = mi3net.datasets.nine_genes(350, rng=draw)
        true_edges = set(zip(truth["source"], truth["target"], strict=True))
        for score in SCORES:
            table = search_pairs(
                data, targets=[f"u{i}" for i in range(1, 7)], score=score, top=1, preset="paper"
            ).table
            edges = {
                (source, model.target)
                for model in table.itertuples()
                for source in (model.regulator_1, model.regulator_2)
            }
            found[score].append(len(edges & true_edges) / 13)
    sensitivity = {score: np.mean(values) for score, values in found.items()}
    assert sensitivity["mi3"] == pytest.approx(0.76, abs=0.02)
    assert sensitivity["mi3"] > max(sensitivity["bn"], sensitivity["dmi3"])
    assert sensitivity["mi2"] < min(sensitivity["bn"], sensitivity["dmi3"])


@pytest.mark.parametrize("estimator", ["series", "kernel"])
def test_planted_pairs_are_found_for_dense_and_sparse_regulators(estimator):
    data, names, planted = simulations.planted_pairs(np.random.default_rng(6), n_targets=400)
    table = search_pairs(data, top=1, estimator=estimator, **names).table
    found = (table[["regulator_1", "regulator_2"]] == planted).all(axis=1)
    assert found[:200].mean() >= 0.85
    assert found[200:].mean() >= 0.85
