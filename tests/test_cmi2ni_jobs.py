"""Budgets, half-samples, and the same result however a job is run."""

import numpy as np
import pandas as pd
import pytest

import mi3net
from mi3net import InputError, Mi3netWarning, cmi2ni
from mi3net.methods.cmi2ni import orders

dense = pytest.mark.filterwarnings("ignore:The network is very dense")


def module(n_genes, n_samples=150):
    """Genes that share a factor which is not among them."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n_samples, n_genes)) + rng.normal(size=(n_samples, 1)) * rng.uniform(
        0, 2, n_genes
    )
    return pd.DataFrame(values).add_prefix("g")


def assert_same(net, other):
    for part in ("edges", "strengths", "orders"):
        pd.testing.assert_frame_equal(getattr(net, part), getattr(other, part), check_exact=True)
    pd.testing.assert_frame_equal(net.removed(), other.removed(), check_exact=True)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(orders, "_SHORTEST_BLOCK", 1e-4)
    monkeypatch.setattr(orders, "_LONGEST_BLOCK", 1e-4)


def test_a_run_stops_before_an_order_past_the_budget():
    data = module(20)
    with pytest.warns(
        Mi3netWarning, match=r"Stopped after order 2: order 3 would need .* budget is 3.0e\+04"
    ):
        net = cmi2ni(data, preset="paper", max_tests=3e4, measure="cmi", threshold=0.01)
    assert (net.order, net.stopped) == (2, "max_tests")
    assert "Stopped" in net.notes[0]
    explicit = cmi2ni(data, preset="paper", max_tests=0, measure="cmi", threshold=0.01, max_order=2)
    assert explicit.stopped == "max_order"
    assert_same(net, explicit)


def test_an_explicit_order_past_the_limit_is_refused_before_the_long_ones_start():
    stages = set()
    with pytest.raises(
        InputError, match=r"e\+\d+ tests at orders \d to \d.*limit of 24 hours.*Set max_order"
    ):
        cmi2ni(
            module(500), preset="paper", max_order=8, threshold=0, progress=lambda stage, _: stages.add(stage)
        )
    assert not any(stage.startswith("Order 3") for stage in stages)


def test_max_hours_refuses_a_job_at_the_start():
    with pytest.raises(InputError, match=r"past the limit of 0 hours.*fewer regulators"):
        cmi2ni(module(20), max_hours=0)


@dense
@pytest.mark.parametrize("listed", [None, 300])
def test_a_dry_run_foresees_the_tests_of_order_1(listed):
    data = module(600)
    options = {"max_order": 1, "regulators": listed and data.columns[:listed]}
    estimate, net = cmi2ni(data, dry_run=True, **options), cmi2ni(data, **options)
    assert isinstance(estimate, mi3net.Estimate)
    assert f"{net.orders.tests[0]:,} pairs" in estimate.work
    assert float(estimate.work.split("some ")[1].split()[0]) == pytest.approx(net.orders.tests[1], rel=0.4)
    assert cmi2ni(data, dry_run=True, subsamples=100, **options).seconds > 10 * estimate.seconds


@dense
@pytest.mark.parametrize("options", [{}, {"combine": "max"}, {"preset": "paper"}], ids=str)
def test_threads_and_blocks_change_nothing(request, options):
    data = module(70)
    net = cmi2ni(data, n_jobs=1, max_order=2, **options)
    request.getfixturevalue("small_blocks")
    other = cmi2ni(data, n_jobs=3, max_order=2, **options)
    # A sequential part counts its tests on the graph that it starts from.
    other.orders["tests"] = net.orders["tests"] if "preset" in options else other.orders["tests"]
    assert_same(net, other)


def test_many_regulators_give_the_plain_correlations():
    data = module(700, 30)
    expected = -np.log1p(-(data.corr() ** 2).mask(np.eye(700, dtype=bool), 0)) / 2
    for regulators in (None, data.columns[::2]):
        net = cmi2ni(data, regulators=regulators, transform="standardize", threshold=1, max_order=0)
        np.testing.assert_allclose(net.strengths, expected.loc[*net.strengths.axes], atol=1e-12)
        square = net.strengths[net.strengths.index].to_numpy()
        assert (square == square.T).all()


@dense
@pytest.mark.parametrize("options", [{"subsamples": 3}, {"preset": "paper", "max_order": 2}], ids=str)
def test_a_rerun_goes_on_from_its_checkpoint(tmp_path, monkeypatch, small_blocks, options):
    data = module(40)
    whole = cmi2ni(data, **options)

    def interrupt(stage, _):
        if stage.startswith("Order 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cmi2ni(data, checkpoint=tmp_path, progress=interrupt, **options)
    saved = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.npz")}
    assert len(saved) > 2
    assert_same(cmi2ni(data, checkpoint=tmp_path, **options), whole)
    assert saved == {path: path.stat().st_mtime_ns for path in saved}
    monkeypatch.setattr(orders.conditioning, "judge", None)
    assert_same(cmi2ni(data, checkpoint=tmp_path, **options), whole)


@dense
def test_a_checkpoint_is_not_served_to_another_gene_order(tmp_path):
    data = module(25)
    options = {"preset": "paper", "max_order": 2, "subsamples": 2}
    first = cmi2ni(data, checkpoint=tmp_path, **options)
    backwards = cmi2ni(data.iloc[:, ::-1], **options)
    assert not backwards.strengths.equals(first.strengths)
    assert_same(cmi2ni(data.iloc[:, ::-1], checkpoint=tmp_path, **options), backwards)


@pytest.mark.slow
def test_dask_gives_the_same_result():
    from distributed import Client, LocalCluster

    data = module(30)
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address=None,
        ) as cluster,
        Client(cluster) as client,
    ):
        assert_same(cmi2ni(data, subsamples=3, client=client), cmi2ni(data, subsamples=3))


@pytest.fixture
def donors():
    """A strong edge in everyone, and a link that only the first of eight donors shows."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"donor": np.repeat(list("abcdefgh"), 50), "batch": np.arange(400) % 2})
    x, p, *noise = rng.normal(size=(5, 400))
    first = table.donor == "a"
    return pd.DataFrame(
        {"x": x, "y": x + noise[0], "p": noise[1] + 9 * p * first, "q": noise[2] + 9 * p * first}
    ), table


def test_support_by_donor_exposes_an_edge_of_one_donor(donors):
    data, table = donors
    by_cell = (
        cmi2ni(data, subsamples=30, sample_table=table, strata="batch").edges.set_index("source").support
    )
    by_donor = (
        cmi2ni(data, subsamples=30, sample_table=table, donor="donor").edges.set_index("source").support
    )
    assert by_cell["x"] == by_donor["x"] == 1
    assert by_cell["p"] > 0.9
    assert 0.25 < by_donor["p"] < 0.75


def test_support_follows_the_seed_and_not_the_gene_order_or_threads():
    data = module(25)
    net = cmi2ni(data, subsamples=8, n_jobs=1)
    assert_same(cmi2ni(data.iloc[:, ::-1], subsamples=8, n_jobs=2), net)
    assert not cmi2ni(data, subsamples=8, rng=1).edges.support.equals(net.edges.support)
    pd.testing.assert_frame_equal(net.edges.drop(columns="support"), cmi2ni(data).edges)


def test_support_allows_for_covariates_and_for_genes_constant_in_a_half(donors):
    data, table = donors
    data = data.assign(x=data.x + 20 * table.batch, rare=np.eye(400)[0])
    net = cmi2ni(data, subsamples=6, sample_table=table, covariates="batch", transform="standardize")
    assert net.edges.set_index("source").support["x"] == 1


def test_designs_that_cannot_work_are_named(donors):
    data, _ = donors
    with pytest.raises(InputError, match="half-sample has only 3 samples"):
        cmi2ni(data.head(6), subsamples=2)
    with pytest.raises(InputError, match="covariates take 4 degrees of freedom"):
        cmi2ni(data.head(7), sample_table=data.head(7)[["x"]], covariates="x")
