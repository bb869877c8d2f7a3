"""Path consistency against the authors' programs and against a plain reference."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mi3net
from mi3net.estimators import gaussian
from mi3net.methods.cmi2ni import orders, screen
from reference import path_consistency as reference

LOCAL = Path(__file__).parent / "data" / "cmi2ni"
MEASURES, RULES, SCHEDULES = ("cmi2", "cmi"), ("min", "max", "gmean"), ("stable", "sequential")


def named(values):
    return pd.DataFrame(values, columns=[f"g{gene:03d}" for gene in range(values.shape[1])])


def linear_network(n_genes, n_samples, seed, noise=1.0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n_samples, n_genes))
    for gene in range(2, n_genes):
        parents = values[:, rng.choice(gene, 2, replace=False)]
        signal = parents @ (rng.uniform(0.5, 1, 2) * rng.choice([-1, 1], 2))
        values[:, gene] = signal / signal.std() + noise * values[:, gene]
    return named(values[:, rng.permutation(n_genes)])


def published_input(shared, name):
    if name == "sos":
        return pd.DataFrame(
            np.loadtxt(shared / "data/sos/SOS.txt").T, columns=[f"G{n}" for n in range(1, 10)]
        )
    path = shared / f"data/dream3/InSilicoSize{name.removeprefix('yeast')}-Yeast1-null-mutants.tsv"
    return pd.read_csv(path, sep="\t", index_col=0).drop("wt")


def assert_matches_authors(data, path):
    measure, threshold, order = re.search(r"_(cmi2?)_t([\d.]+?)(?:_order(\d))?$", path.stem).groups()
    net = mi3net.cmi2ni(
        data, preset="paper", measure=measure, threshold=float(threshold), max_order=order and int(order)
    )
    expected = pd.read_csv(path)
    pairs = list(zip(data.columns[expected.gene_1 - 1], data.columns[expected.gene_2 - 1], strict=True))
    found = {frozenset(edge) for edge in zip(net.edges.source, net.edges.target, strict=True)}
    assert found == {frozenset(pair) for pair, kept in zip(pairs, expected.kept, strict=True) if kept}
    for strengths in (net.strengths, net.strengths.T):
        np.testing.assert_allclose(strengths.stack()[pairs], expected.strength, rtol=0, atol=1e-9)


@pytest.mark.parametrize("path", sorted(LOCAL.glob("linear16_*.csv")), ids=lambda path: path.stem)
def test_matches_the_authors_programs(path):
    assert_matches_authors(pd.read_csv(LOCAL / "linear16.csv"), path)


@pytest.mark.parametrize("name", ["yeast10", "yeast50", "yeast100", "sos"])
def test_matches_the_authors_programs_on_the_papers_data(shared, name):
    paths = list((shared / "reference/cmi2ni").glob(f"{name}_*.csv"))
    assert len(paths) == 2
    for path in paths:
        assert_matches_authors(published_input(shared, name), path)


@pytest.mark.parametrize(
    ("name", "threshold", "measure", "counts"),
    [
        ("yeast10", 0.03, "cmi2", [18, 2, 68, 2]),
        ("yeast10", 0.03, "cmi", [18, 2, 68, 2]),
        ("yeast50", 0.03, "cmi2", [78, 80, 2216, 76]),
        ("yeast50", 0.03, "cmi", [72, 78, 2218, 82]),
        ("yeast100", 0.05, "cmi2", [128, 76, 9492, 204]),
        ("yeast100", 0.05, "cmi", [114, 96, 9472, 218]),
        ("sos", 0.01, "cmi2", [17, 3, 9, 7]),
        ("sos", 0.01, "cmi", [16, 3, 9, 8]),
    ],
)
def test_reproduces_the_counts_of_tables_1_and_2(shared, name, threshold, measure, counts):
    data = published_input(shared, name)
    if name == "sos":
        truth = [
            tuple(data.columns[pair]) for pair in np.argwhere(np.loadtxt(shared / "data/sos/SOS_golden.txt"))
        ]
    else:
        truth = shared / f"data/dream3/DREAM3GoldStandard_InSilicoSize{data.shape[1]}_Yeast1.txt"
    net = mi3net.cmi2ni(data, preset="paper", measure=measure, threshold=threshold)
    metrics = mi3net.evaluate(net, truth, directed=False, count_twice=name != "sos")
    assert list(metrics[["tp", "fp", "tn", "fn"]]) == counts


def assert_matches_reference(data, threshold, regulators=None, **options):
    names = None if regulators is None else data.columns[regulators]
    net = mi3net.cmi2ni(data, threshold=threshold, transform="standardize", regulators=names, **options)
    strengths, removed_at, explained_by = reference.path_consistency(
        data.to_numpy(), threshold, regulators=regulators, **options
    )
    assert explained_by
    for pair, strength in strengths.items():
        assert net.explain(*data.columns[list(pair)]) == {
            "kept": removed_at[pair] is None,
            "strength": pytest.approx(strength, abs=1e-9),
            "order": removed_at[pair],
            "given": sorted(data.columns[list(explained_by.get(pair, []))]),
        }
    return net


@pytest.mark.parametrize(("measure", "combine", "schedule"), list(product(MEASURES, RULES, SCHEDULES)))
@pytest.mark.parametrize("regulators", [None, [1, 2, 4, 5, 7, 10]], ids=["all", "listed"])
def test_matches_the_plain_reference(measure, combine, schedule, regulators):
    data = linear_network(11, 80, seed=5, noise=0.7)
    data.columns = data.columns[::-1]  # so that the source's order is not the names' order
    threshold = 0.06 if combine == "max" else 0.01
    net = assert_matches_reference(
        data, threshold, regulators, measure=measure, combine=combine, schedule=schedule, near_copy=1.0
    )
    assert net.order >= 2


def test_matches_the_plain_reference_at_high_orders():
    data = linear_network(9, 60, seed=1, noise=0.8)
    net = assert_matches_reference(
        data, 0.004, measure="cmi2", combine="max", schedule="sequential", near_copy=1
    )
    assert net.order >= 5


@pytest.mark.parametrize(("measure", "combine"), list(product(MEASURES, RULES)))
def test_matches_the_plain_reference_with_copies(measure, combine):
    data = linear_network(10, 80, seed=2, noise=0.3)
    assert (data.corr().abs().to_numpy() > 0.9).sum() > 12
    threshold = 0.3 if combine == "max" else 0.03
    assert_matches_reference(
        data, threshold, measure=measure, combine=combine, schedule="stable", near_copy=0.9
    )


@pytest.mark.filterwarnings("ignore:The network is very dense")
@pytest.mark.parametrize(("measure", "combine"), list(product(MEASURES, RULES[:2])))
@pytest.mark.parametrize("near_copy", [0.9, 1.0])
@pytest.mark.parametrize(("listed", "schedule"), list(product([False, True], SCHEDULES)))
def test_the_float32_screen_changes_no_bit(monkeypatch, measure, combine, near_copy, listed, schedule):
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(70, 3)) @ rng.uniform(0, 1, (3, 170))
    values = factors + rng.normal(size=(70, 170)) * rng.uniform(0.3, 2, 170)
    # Ties, near-ties that float32 cannot order, and collinear genes.
    for gene, gap in enumerate([0, 0, 1e-9, 1e-8, 1e-7, 1e-7, 1e-6, 1e-5, 1e-3, 1e-2, 0.1]):
        values[:, 100 + gene] = values[:, gene] + gap * rng.normal(size=70)
    values[:, 120] = values[:, 20] - values[:, 21]
    data = named(values)
    options = {"measure": measure, "combine": combine, "near_copy": near_copy, "transform": "standardize"}
    options |= {"max_order": 1, "schedule": schedule, "regulators": data.columns[:130] if listed else None}
    plain = mi3net.cmi2ni(data, **options)

    lengths, shortlist = [], screen.shortlist

    def watched(*arguments, **keywords):
        result = shortlist(*arguments, **keywords)
        lengths.append(result[1])
        return result

    monkeypatch.setattr(orders, "SCREEN_FROM_TESTS", 0)
    monkeypatch.setattr(screen, "shortlist", watched)
    screened = mi3net.cmi2ni(data, **options)
    assert (np.concatenate(lengths) >= 0).sum() > 2000
    pd.testing.assert_frame_equal(screened.strengths, plain.strengths, check_exact=True)
    pd.testing.assert_frame_equal(screened.removed(), plain.removed(), check_exact=True)


@pytest.mark.parametrize("seed", range(20))
def test_the_closed_forms_follow_the_definitions(seed):
    rng = np.random.default_rng(seed)
    size = 2 + seed % 5
    values = rng.normal(size=(size, size)) @ rng.normal(size=(size, 40))
    x, y, z = values[0], values[1], values[2:]
    covariance, given = np.cov(values), range(2, size)
    inclusive, plain = (
        gaussian.conditional_information(x, y, z),
        gaussian.conditional_information(x, y, z, inclusive=False),
    )
    assert inclusive == pytest.approx(reference.cmi2(covariance, 0, 1, given), rel=1e-7)
    assert plain == pytest.approx(reference.cmi(covariance, 0, 1, given), rel=1e-7)
    assert inclusive > plain if len(z) else inclusive == pytest.approx(plain)
    assert gaussian.conditional_information(y, x, z[::-1]) == pytest.approx(inclusive)
    assert gaussian.conditional_information(1e6 * x + 3, -1e-6 * y, 7 * z) == pytest.approx(inclusive)


def test_entropy_is_that_of_the_fitted_normal():
    from scipy.stats import multivariate_normal

    values = linear_network(4, 50, seed=0).to_numpy().T
    assert gaussian.entropy(values) == pytest.approx(multivariate_normal(cov=np.corrcoef(values)).entropy())


def test_degenerate_genes_give_finite_measures():
    x, y, z = linear_network(3, 30, seed=0).to_numpy().T
    assert gaussian.conditional_information(x, x, np.empty((0, 30))) == pytest.approx(11.513, abs=1e-3)
    assert gaussian.conditional_information(x, y, 2 * x[None]) == 0
    assert gaussian.conditional_information(x, y, np.stack([z, -z])) == pytest.approx(
        gaussian.conditional_information(x, y, z[None])
    )
    assert np.isfinite(gaussian.entropy(np.stack([x, y, x + y])))
