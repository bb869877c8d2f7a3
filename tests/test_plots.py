import inspect
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import anndata
import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex

import mi3net
from mi3net import InputError, Mi3netWarning, pl
from mi3net.io.tables import write_table
from mi3net.pl import style
from reference.results import HOSTILE, hostile_simulation, result_of

matplotlib.use("Agg")
DATA, TRUTH = hostile_simulation()


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def changes(**options):
    """The second half of the samples has the first gene turned round."""
    data = DATA.copy()
    data.iloc[60:, 0] *= -1
    table = pd.DataFrame({"arm": ["$a$"] * 60 + ["_b"] * 60}, DATA.index)
    return mi3net.compare_edges(data, condition="arm", sample_table=table, **options)


def hubs():
    """Two hubs whose 200 edges each outweigh all those of 30 other regulators."""
    sources = np.repeat([f"R{number:02}" for number in range(32)], [200, 200] + [10] * 30)
    edges = pd.DataFrame({"source": sources, "target": [f"g{number}" for number in range(700)]})
    return edges.assign(weight=np.linspace(2, 1, 700), sign=1, q_value=np.where(sources == "R05", 1, 0.01))


def names(ax):
    return {text.get_text() for text in ax.texts}


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def svg_text(drawn, folder):
    pl.save(drawn, folder / "picture.svg")
    tree = ElementTree.parse(folder / "picture.svg")
    assert not tree.findall(".//{*}script")
    return {"".join(text.itertext()) for text in tree.findall(".//{*}text")}


@pytest.mark.parametrize("name", pl.PLOTS)
def test_every_plot_draws_from_a_file_on_given_axes(name, tmp_path):
    (changes() if name == "comparison" else result_of("search_pairs")).save(tmp_path / "models.mi3net")
    second = list(inspect.signature(pl.PLOTS[name]).parameters)[1]
    figure, ax = pyplot.subplots(1, 2 if name == "model" else 1)
    inputs = {"data": [DATA], "truth": [TRUTH]}.get(second, [])
    assert pl.PLOTS[name](tmp_path / "models.mi3net", *inputs, ax=ax) is ax
    assert pyplot.get_fignums() == [figure.number]
    assert all(one.has_data() for one in np.ravel(ax))
    pl.save(ax, tmp_path / "picture.png")
    assert pyplot.imread(tmp_path / "picture.png").std() > 0
    assert not pyplot.get_fignums()


def test_hostile_names_stay_text(tmp_path):
    models = result_of("search_pairs")
    assert svg_text(pl.network(result_of("rank_edges"), top_edges=30), tmp_path) >= set(HOSTILE)
    assert svg_text(pl.cofactors(models), tmp_path) >= set(models.cofactors().regulator)
    assert svg_text(pl.cofactor_network(models), tmp_path) >= set(HOSTILE)
    assert svg_text(pl.information(dict.fromkeys(HOSTILE, models)), tmp_path) >= set(HOSTILE)
    curves = svg_text(pl.roc(dict.fromkeys(HOSTILE, models), TRUTH), tmp_path)
    assert {text.split(" (AUROC")[0] for text in curves} >= set(HOSTILE)
    for target in ("$x^$", "Ген β"):
        assert {target, f"{target} over its regulators"} <= svg_text(
            pl.model(models, DATA, target=target), tmp_path
        )


def test_the_network_shows_sign_direction_and_verdict():
    edges = pd.DataFrame(
        {"source": list("aab"), "target": list("bcc"), "weight": [3, 2, 1], "sign": [1, -1, 0]}
    )
    ax = pl.network(edges, [("a", "b"), ("b", "c"), ("c", "a")])
    lines, heads, nodes, missed = ax.collections
    assert list(map(to_hex, lines.get_colors())) == list(
        map(to_hex, [style.VERMILION, style.BLUE, style.GREY])
    )
    assert [dashes is None for _, dashes in lines.get_linestyles()] == [True, False, True]
    np.testing.assert_allclose(heads.get_offsets(), nodes.get_offsets()[[1, 2, 2]])
    np.testing.assert_allclose(missed.get_segments(), [nodes.get_offsets()[[2, 0]]])
    assert ax.get_title() == "3 edges\n2 true, 1 false"
    assert len(pl.network(edges.assign(oriented=False)).collections) == 2  # no heads
    assert pl.network(edges, genes="c").get_title() == "2 edges"
    assert pl.network([("a", "a"), ("b", "c")]).get_title().startswith("1 of 2 edges")
    assert pl.network(edges[:0]).get_title() == "0 edges"


def test_a_large_network_says_what_it_shows_and_no_names_overlap():
    edges = mi3net.datasets.gates(2000, n_regulators=40, n_samples=2).truth
    ax = pl.network(edges.assign(weight=np.random.default_rng(0).random(len(edges))))
    assert ax.get_title().startswith(f"120 of {len(edges):,} edges: the best of ")
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert len(boxes) > 40
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_hubs_do_not_crowd_out_other_regulators():
    ax = pl.network(hubs())
    assert ax.get_title() == "120 of 690 edges at q ≤ 0.05: the best of 20 of 31 regulators"
    assert {name for name in names(ax) if name[0] == "R"} == {f"R{number:02}" for number in range(21)} - {
        "R05"
    }
    assert {f"g{number}" for number in range(6)} <= names(ax) and "g6" not in names(ax)
    assert names(pl.network(hubs(), per_source=1, top_edges=3)) == {"R00", "R01", "R02", "g0", "g200", "g400"}
    assert names(pl.network(hubs(), top_edges=12, labels=3)) == {
        "R00",
        "R01",
        "g0",
        "3 of 14 genes are named",
    }
    assert "none at q ≤ 0.05" in pl.network(hubs().assign(q_value=1)).get_title()


def test_a_gene_that_is_asked_for_is_shown_or_spoken_of():
    assert names(pl.network(hubs(), genes=["R00", "r31", "g399"], top_edges=3, labels=0)) >= {
        "R00",
        "R31",
        "g399",
    }
    with pytest.warns(Mi3netWarning, match="No edge has 'MYC'"):
        pl.network(hubs(), genes=["R02", "MYC"])
    with pytest.warns(Mi3netWarning, match="No drawn edge has 'R05'"):
        pl.network(hubs(), genes=["R02", "R05"])


def test_probes_are_shown_with_their_symbols():
    data = mi3net.datasets.nine_genes().data.add_suffix("_at")
    probes = pd.DataFrame({"probe": data.columns, "symbol": [name[:2].upper() for name in data]})
    models = mi3net.search_pairs(data, probe_map=probes, collapse="none", given="X1")
    assert "U1\n(u1_at)" in names(pl.network(models, genes="U1"))
    assert pl.cofactors(models).get_title() == "Cofactors of X1 (x1_at)"
    left, _ = pl.model(models, data, target="U5", probe_map=probes)
    assert left.get_title().startswith("U5 (u5_at) over")


def test_a_comparison_shows_both_effects_of_the_changed_edges(tmp_path):
    found = changes()
    changed = found.edges.query("q_value <= 0.05").astype({"source": str, "target": str})
    ax = pl.comparison(found)
    labels = [text.get_text() for text in ax.get_yticklabels()]
    rows = changed.set_index(changed.source + " → " + changed.target).loc[labels]
    assert len(rows) == len(changed) > 0
    drawn = [dots.get_offsets()[:, 0] for dots in ax.collections[2:] if len(dots.get_offsets())]
    np.testing.assert_array_equal(drawn, [rows.effect_1, rows.effect_2])
    assert svg_text(ax, tmp_path) >= {"$a$", "_b", *labels}
    assert pl.comparison(found, alpha=0).get_title().startswith("None of")
    assert "Correlation falls" in legend(pl.network(found))
    with pytest.raises(InputError, match="result of compare_edges"):
        pl.comparison(result_of("cmi2ni"))


def test_a_model_of_sparse_genes_is_drawn_as_means_with_covariates_allowed_for():
    random = np.random.default_rng(0)
    batch = random.integers(2, size=3000)
    a, b = random.random((2, 3000)) < 0.15 + 0.2 * batch
    data = pd.DataFrame(
        {"a": a, "b": b, "t": 2 * a * b + 5 * batch + random.normal(0, 0.1, 3000)}, dtype=float
    )
    adata = anndata.AnnData(data.rename(index=str))
    adata.obs["batch"] = batch
    left, _ = pl.model(mi3net.search_pairs(adata, targets="t", covariates="batch"), adata)
    means = np.array([bars.lines[0].get_ydata() for bars in left.containers], dtype=float)
    np.testing.assert_allclose(means - means[0, 0], [[0, 0], [0, 2]], atol=0.05)
    assert "logic: and" in left.get_title()


def test_the_areas_under_the_drawn_curves_are_those_of_evaluate():
    net = result_of("rank_edges")
    expected = mi3net.evaluate(net, TRUTH, directed=False)
    ax = pl.roc(net, TRUTH, directed=False)
    x, y = ax.lines[-1].get_data()
    assert np.diff(x) @ (y[1:] + y[:-1]) / 2 == pytest.approx(expected.auroc)
    assert legend(ax) == [f"AUROC {expected.auroc:.3f}", "Chance"]
    ax = pl.precision_recall([result_of("cmi2ni"), net], TRUTH)
    x, y = ax.lines[-1].get_path().vertices.T
    assert -np.diff(x) @ y[:-1] == pytest.approx(expected.aupr)
    assert legend(ax)[1] == f"rank_edges (AUPR {expected.aupr:.3f})"


def test_a_model_is_drawn_from_the_layer_and_group_that_were_searched():
    adata = anndata.AnnData(
        DATA * 0, obs=pd.DataFrame({"kind": ["a", "b"] * 60}, DATA.index), layers={"v": DATA}
    )
    results = mi3net.by_group(mi3net.search_pairs, adata, "kind", layer="v", permutations=0)
    row = results["b"].table.query("target == 'NA' and rank == 2").iloc[0]
    left, right = pl.model(results, adata, group="b", target="NA", rank=2)
    regulators = DATA[1::2][[row.regulator_1, row.regulator_2]]
    np.testing.assert_array_equal(left.collections[0].get_offsets(), regulators)
    np.testing.assert_array_equal(left.collections[0].get_array(), DATA["NA"][1::2])
    ranked, _ = pl.model(results, adata, group="b", target="NA", rank=2, as_ranks=True)
    np.testing.assert_array_equal(ranked.collections[0].get_offsets(), regulators.rank())
    between = mi3net.scores.mutual_information(*regulators.to_numpy().T[::-1], estimator="series")
    assert [text.get_text() for text in right.texts[:3]] == [
        f"{mi:.2f}" for mi in (row.mi_1, row.mi_2, between)
    ]


def test_a_model_of_the_first_release_is_drawn_from_its_own_values():
    stored = Path(__file__).parent / "data" / "stored" / "v1_search_pairs.mi3net"
    left, _ = pl.model(stored, mi3net.datasets.nine_genes(60).data)  # other values would raise a warning
    assert len(left.collections[0].get_offsets()) == 60


def test_cofactors_stand_beside_their_expected_counts():
    models = mi3net.search_pairs(DATA, given="<script>", top=2)
    counts = models.cofactors().head(3)
    ax = pl.cofactors(models, top=3)
    assert [bar.get_width() for bar in ax.patches] == counts["count"].tolist()
    np.testing.assert_array_equal(ax.lines[0].get_xdata(), counts.expected)
    assert "<script>" not in {text.get_text() for text in pl.cofactor_network(models).texts}


def test_information_has_a_point_for_each_model():
    table = result_of("search_pairs").table
    points = np.vstack([dots.get_offsets() for dots in pl.information(result_of("search_pairs")).collections])
    assert sorted(points.tolist()) == sorted(table[["correlative", "coordinative"]].to_numpy().tolist())


def test_refusals(tmp_path):
    models = result_of("search_pairs")
    with pytest.raises(InputError, match="not a network"):
        pl.cofactors(result_of("cmi2ni"))
    with pytest.raises(InputError, match="No model has the target 'MYC'"):
        pl.model(models, DATA, target="MYC")
    with pytest.raises(InputError, match="none of rank 9"):
        pl.model(models, DATA, rank=9)
    with pytest.raises(InputError, match="differ in unit"):
        pl.information([models, replace(models, unit="nats")])
    with pytest.raises(InputError, match="must end in"):
        pl.check_picture(tmp_path / "picture.tsv")


@pytest.mark.parametrize(
    "options", [{"score": "dmi3", "bins": 3}, {"preset": "paper", "unit": "nats"}, {"estimator": "grid"}]
)
def test_a_model_notices_other_values_than_those_searched(options, tmp_path):
    models = mi3net.search_pairs(DATA, permutations=0, **options)
    write_table(DATA.T, tmp_path / "data.csv", index=True)
    pl.model(models, tmp_path / "data.csv", genes="rows")
    with pytest.warns(Mi3netWarning, match="not the values that were searched"):
        pl.model(models, DATA + np.random.default_rng(0).normal(size=DATA.shape))
