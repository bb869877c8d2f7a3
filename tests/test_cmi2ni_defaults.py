"""What the default settings promise, and what the result tells its reader."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mi3net
from mi3net import InputError, Mi3netWarning, cmi2ni

may_be_empty = pytest.mark.filterwarnings("ignore:The network has no edges")

NOISE = {
    "gaussian": lambda rng, size: rng.normal(size=size),
    "heavy-tailed": lambda rng, size: rng.standard_t(2, size),
    "log-normal": lambda rng, size: rng.lognormal(0, 1.5, size),
    "half zeros": lambda rng, size: rng.lognormal(size=size) * (rng.random(size) > 0.5),
    "80% zeros": lambda rng, size: rng.lognormal(size=size) * (rng.random(size) > 0.8),
    "zeros in the middle": lambda rng, size: rng.normal(size=size) * (rng.random(size) > 0.8),
    "counts": lambda rng, size: rng.poisson(rng.lognormal(-1, 1, size[1]) + 0.1, size),
}


def edge_set(net):
    return {frozenset(edge) for edge in zip(net.edges.source, net.edges.target, strict=True)}


def pairs(*names):
    return {frozenset(name.split("-")) for name in names}


def child(rng, parent, r):
    return r * parent / parent.std() + math.sqrt(1 - r * r) * rng.normal(size=len(parent))


def star(seed, r=0.8):
    rng = np.random.default_rng(seed)
    hub = rng.normal(size=500)
    return pd.DataFrame({"hub": hub} | {f"t{n}": child(rng, hub, r) for n in range(10)})


def chain(seed, n_samples=400):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=n_samples)
    b = child(rng, a, 0.75)
    return pd.DataFrame({"a": a, "b": b, "c": -child(rng, b, 0.75), "alone": rng.normal(size=n_samples)})


@pytest.fixture(scope="module")
def simulated():
    return mi3net.datasets.tiled(120).data


@may_be_empty
@pytest.mark.parametrize("kind", NOISE)
def test_noise_gives_no_edge(kind):
    draws = (NOISE[kind](np.random.default_rng(seed), (100, 100)) for seed in range(50))
    varying = (values[:, np.ptp(values, axis=0) > 0] for values in draws)
    assert np.mean([cmi2ni(values).edges.empty for values in varying]) >= 0.9


@may_be_empty
@pytest.mark.parametrize("n_samples", [5, 7, 9])
def test_few_samples_that_rank_alike_by_chance_give_no_edge(n_samples):
    draws = (np.random.default_rng(seed).normal(size=(n_samples, 100)) for seed in range(20))
    assert np.mean([cmi2ni(values).edges.empty for values in draws]) >= 0.8


def test_genes_that_are_mostly_zero_keep_real_edges():
    data = NOISE["80% zeros"](np.random.default_rng(0), (100, 100))
    data[:, 1] = data[:, 0] * data[:, 1].clip(1, 3)
    assert edge_set(cmi2ni(pd.DataFrame(data).add_prefix("g"))) == pairs("g0-g1")


@pytest.mark.parametrize("r", [0.8, 0.99])
@pytest.mark.parametrize("seed", range(5))
def test_a_regulator_keeps_its_targets_and_they_lose_each_other(seed, r):
    found, true = edge_set(cmi2ni(star(seed, r))), pairs(*(f"hub-t{n}" for n in range(10)))
    assert true <= found
    assert len(found - true) <= 1


def test_the_papers_rule_keeps_all_edges_among_shared_targets():
    assert len(cmi2ni(star(0), preset="paper", max_order=1).edges) == 55


def test_two_shared_regulators_explain_an_edge_though_order_1_removes_nothing():
    p, q, *noise = np.random.default_rng(0).normal(size=(4, 1000))
    net = cmi2ni(pd.DataFrame({"p": p, "q": q, "x": p + q + noise[0], "y": p + q + noise[1]}))
    assert list(net.orders.removed) == [1, 0, 1]
    assert net.explain("y", "x")["given"] == ["p", "q"]


@pytest.mark.parametrize("signal", [0, 0.5])
def test_the_threshold_is_benjamini_and_hochbergs(signal):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(40, 30)) + signal * rng.normal(size=(40, 1))
    values[:, 1] += 3 * values[:, 0]
    net = cmi2ni(values, transform="standardize", max_order=0)
    r = np.corrcoef(values.T)[np.triu_indices(30, 1)]
    null = stats.beta(0.5, 19)
    passing = np.sum(stats.false_discovery_control(null.sf(r**2)) <= 0.05)
    assert len(net.edges) == passing
    assert net.threshold == pytest.approx(-np.log1p(-null.isf(0.05 * passing / len(r))) / 2)
    assert net.params["threshold"] is None  # so that the same options choose it in the same way


def test_the_threshold_is_never_under_the_papers():
    assert cmi2ni(star(0)).threshold == 0.03


def test_gene_order_and_increasing_functions_change_nothing(simulated):
    net = cmi2ni(simulated)
    other = cmi2ni(np.arcsinh(simulated.sample(frac=1, axis=1, random_state=0)) * 5 + 2)
    pd.testing.assert_frame_equal(other.edges, net.edges, check_exact=True)
    pd.testing.assert_frame_equal(other.strengths, net.strengths, check_exact=True)
    pd.testing.assert_frame_equal(other.removed(), net.removed(), check_exact=True)


def test_rescaling_changes_nothing_under_the_preset():
    data = chain(0)
    scaled = cmi2ni(data * [1e150, -3, 1e-150, 1] + [0, 1000, 0, -5], preset="paper")
    pd.testing.assert_frame_equal(scaled.strengths, cmi2ni(data, preset="paper").strengths, atol=1e-10)


@pytest.mark.parametrize("options", [{}, {"measure": "cmi"}, {"combine": "max"}], ids=str)
@pytest.mark.parametrize("r", [0.98, 0.9996, 1.0])
def test_a_near_copy_neither_saves_an_indirect_edge_nor_cuts_a_true_one(r, options):
    for seed in range(15):
        data = chain(seed, 300)
        data["twin"] = child(np.random.default_rng(100 + seed), data.a.to_numpy(), r)
        found = edge_set(cmi2ni(data, **options))
        assert pairs("a-twin", "b-c") <= found
        assert found & pairs("a-b", "twin-b")
        assert not found & pairs("a-c", "twin-c")


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("combine", ["min", "max", "gmean"])
def test_duplicate_and_collinear_genes_give_a_finite_result(preset, combine):
    data = chain(0).assign(same=lambda d: d.a, opposite=lambda d: -d.a, total=lambda d: d.b + d.alone)
    net = cmi2ni(data, preset=preset, combine=combine, transform="standardize")
    assert np.isfinite(net.strengths.to_numpy()).all()
    assert pairs("a-same", "a-opposite", "a-b", "same-b") <= edge_set(net)


def test_orders_end_where_the_samples_do():
    values = np.random.default_rng(0).normal(size=(6, 9))
    with pytest.warns(Mi3netWarning, match="6 samples cannot support conditioning on 4 genes"):
        net = cmi2ni(values, preset="paper", threshold=0)
    assert (net.order, net.stopped) == (3, "samples")
    assert np.isfinite(net.strengths.to_numpy()).all()


def test_the_result_tells_each_pairs_fate():
    net = cmi2ni(chain(0))
    assert not net.directed
    assert net.edges.set_index(["source", "target"])["sign"].to_dict() == {("a", "b"): 1, ("b", "c"): -1}
    assert net.edges.weight.is_monotonic_decreasing
    assert (net.order, net.stopped, net.unit) == (1, "complete", "nats")
    assert net.orders.to_numpy().tolist() == [[0, 6, 3, 3], [1, 3, 1, 2]]
    strength = net.strengths.loc["c", "a"]
    assert net.removed().to_numpy().tolist() == [["a", "c", 1, strength, "b"]]
    assert len(net.removed("c")) == 1
    assert net.removed(["b", "alone"]).empty
    assert net.explain("c", "a") == {"kept": False, "strength": strength, "order": 1, "given": ["b"]}
    assert net.explain("alone", "a")["order"] == 0
    assert net.removed_at[0].tolist() == [-2, 0, -1, 1]
    assert "order 1 reached" in repr(net)
    with pytest.raises(InputError, match="no gene 'z'"):
        net.explain("a", "z")


def test_the_result_survives_storage(tmp_path, simulated):
    net = cmi2ni(simulated)
    net.save(tmp_path / "net.mi3net")
    loaded = mi3net.load(tmp_path / "net.mi3net")
    pd.testing.assert_frame_equal(loaded.removed(), net.removed())
    assert (loaded.order, loaded.stopped, loaded.threshold) == (net.order, net.stopped, net.threshold)


def test_regulators_orient_edges_and_alone_are_conditioned_on():
    net = cmi2ni(chain(0), regulators=["c", "b"])
    assert net.directed
    assert net.strengths.shape == (2, 4)
    oriented = net.edges.set_index(["source", "target"])["oriented"].to_dict()
    assert oriented == {("b", "a"): True, ("b", "c"): False, ("c", "b"): False}
    assert net.explain("a", "c")["given"] == ["b"]
    with pytest.raises(InputError, match="neither is a regulator"):
        net.explain("a", "alone")
    assert cmi2ni(chain(0), regulators="a").explain("a", "c")["kept"]


def test_probes_of_one_gene_get_no_edge():
    probes = pd.DataFrame({"probe": ["a", "b", "c", "alone"], "symbol": ["X", "X", "Y", "Z"]})
    net = cmi2ni(chain(0), probe_map=probes, collapse="none")
    assert edge_set(net) == pairs("a-c", "b-c")
    assert net.orders.tests[0] == 5
    assert net.strengths.loc["a", "b"] == 0


def test_bits_scale_strengths_and_the_threshold():
    nats, bits = cmi2ni(chain(0)), cmi2ni(chain(0), unit="bits")
    pd.testing.assert_frame_equal(bits.strengths, nats.strengths / math.log(2))
    assert bits.threshold == pytest.approx(nats.threshold / math.log(2))
    between = cmi2ni(chain(0), unit="bits", max_order=0).edges.weight[:2].mean()
    assert len(cmi2ni(chain(0), unit="bits", threshold=between).edges) == 1


def test_covariates_remove_a_batch_effect():
    data = chain(0)
    table = pd.DataFrame({"batch": np.arange(len(data)) % 2})
    data = data.assign(p=table.batch * 3 + chain(1).a, q=table.batch * 3 + chain(2).a, marker=table.batch)
    assert pairs("p-q") <= edge_set(cmi2ni(data.drop(columns="marker")))
    with pytest.warns(Mi3netWarning, match="explain 'marker' in full"):
        net = cmi2ni(data, sample_table=table, covariates="batch")
    assert edge_set(net) == pairs("a-b", "b-c")
    assert net.dropped["covariates"] == ["marker"]


def test_an_empty_network_says_why():
    with pytest.warns(Mi3netWarning, match=r"no edges: with 20 samples the threshold is .*'standardize'"):
        net = cmi2ni(np.random.default_rng(0).normal(size=(20, 8)))
    assert list(net.edges) == ["source", "target", "weight", "sign", "oriented"]
    assert net.removed().empty
    assert "no edges" in net.notes[0]


def test_a_dense_network_says_why():
    rng = np.random.default_rng(0)
    with pytest.warns(Mi3netWarning, match="very dense.*use 'min'"):
        net = cmi2ni(rng.normal(size=(200, 40)) + rng.normal(size=(200, 1)) * 2, combine="max")
    assert net.stopped == "no_removal"


@pytest.mark.parametrize(
    ("columns", "rows", "message"),
    [(["a"], 50, "two different genes"), (["a", "b"], 3, "at least 4 samples")],
)
def test_too_little_data_is_refused(columns, rows, message):
    with pytest.raises(InputError, match=message):
        cmi2ni(chain(0)[columns].head(rows))


def test_runs_on_the_leukaemia_data(shared):
    path = shared / "data/aml/tcga_laml_714_genes.tsv.gz"
    data = pd.read_csv(path, sep="\t", index_col=0).groupby("gene").mean().T
    regulators = data.columns.intersection(mi3net.read_genes(shared / "data/annotation/human_tfs.txt"))
    net = cmi2ni(data, regulators=regulators)
    assert set(net.edges.source) <= set(regulators)
    assert len(net.edges) > 500
    options = {"regulators": regulators, "preset": "paper", "threshold": 0.2, "max_order": 1}
    with pytest.warns(Mi3netWarning, match="log"):
        cmi2ni(data, **options)
    logged = cmi2ni(data, log=True, **options)
    pd.testing.assert_frame_equal(logged.edges, cmi2ni(np.log2(data + 1), **options).edges)
