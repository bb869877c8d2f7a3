"""rank_edges with known edges."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import average_precision_score

import mi3net
from mi3net import InputError, Mi3netWarning, rank_edges
from mi3net.methods.ranking import learning
from reference.ranking import assert_same, edge, pairs

REGULATORS = [f"R{number}" for number in range(8)]
TARGETS = [f"T{number:03}" for number in range(240)]
OPTIONS = {"regulators": REGULATORS, "rounds": 12, "progress": False}
# Every target has one regulator, and every third is repressed.
TRUTH = pd.DataFrame({"source": REGULATORS * 30, "target": TARGETS, "sign": [1, 1, -1] * 80})
KNOWN, NEW = TRUTH[:120], TRUTH[120:]


def simulate(visible):
    """Only the first ``visible`` regulators show their activity in their own level."""
    rng = np.random.default_rng(0)
    activity = rng.normal(size=(150, 8))
    levels = activity * (np.arange(8) < visible) + rng.normal(size=(150, 8)) / 2
    targets = np.tile(activity, 30) * TRUTH["sign"].to_numpy() + rng.normal(size=(150, 240))
    return pd.DataFrame(np.hstack([levels, targets]), columns=REGULATORS + TARGETS)


SILENT = simulate(0)


def precision_on_new(net):
    true = pd.crosstab(NEW["source"], NEW["target"])
    return average_precision_score(true.to_numpy().ravel(), net.strengths[true.columns].to_numpy().ravel())


@pytest.fixture(scope="module")
def informed():
    return rank_edges(SILENT, known=KNOWN, **OPTIONS)


def test_new_targets_are_found_where_the_regulators_level_says_nothing(informed):
    assert precision_on_new(rank_edges(SILENT, **OPTIONS)) < 0.5
    assert precision_on_new(informed) > 0.98
    found = informed.edges[informed.edges["q_value"] < 0.05].astype({"source": str, "target": str})
    assert len(found.merge(TRUTH)) == 240 > 0.95 * len(found)


def test_known_edges_are_marked_and_their_fit_is_reported(informed):
    assert set(pairs(informed.edges[informed.edges["known"]])) == set(pairs(KNOWN))
    fit = informed.known_fit
    assert (fit["edges"], fit["trust"]) == (120, 1)
    assert fit["auroc"] > 0.95
    assert fit["auroc_without"] < 0.7
    assert any(f"AUROC of {fit['auroc']:.2f}" in note for note in informed.notes)


def test_a_false_known_edge_does_not_vouch_for_itself():
    false = pd.DataFrame({"source": "R0", "target": ["T001", "T002", "T123"], "sign": 1})
    net = rank_edges(SILENT, known=pd.concat([KNOWN, false]), **OPTIONS)
    for target in false["target"]:
        assert edge(net, "R0", target)["known"]
        assert edge(net, "R0", target)["q_value"] > 0.05
        assert net.strengths.loc["R0", target] < net.strengths.loc["R0", TARGETS[::8]].min() / 10


def test_half_false_edges_keep_most_of_the_gain():
    false = KNOWN.assign(source=np.random.default_rng(0).permutation(KNOWN["source"]))
    assert precision_on_new(rank_edges(SILENT, known=pd.concat([KNOWN, false]), **OPTIONS)) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_edges_change_nothing(seed):
    data, rng = simulate(8), np.random.default_rng(seed)
    shuffled = pd.DataFrame({"source": rng.choice(REGULATORS[:3], 200), "target": rng.choice(TARGETS, 200)})
    with pytest.warns(Mi3netWarning, match="marked but change no weight"):
        net = rank_edges(data, known=shuffled, **OPTIONS)
    pd.testing.assert_frame_equal(net.edges.drop(columns="known"), rank_edges(data, **OPTIONS).edges)
    assert net.known_fit["trust"] == 0


def test_one_regulators_list_does_not_bury_the_other_regulators():
    net = rank_edges(simulate(7), known={"R7": list(KNOWN["target"][7::8])}, **OPTIONS)
    assert precision_on_new(net) > 0.95


def test_a_repressor_is_recognised_without_signs():
    data = simulate(8)
    data[TARGETS] *= TRUTH["sign"].to_numpy()
    data["R0"] *= -1
    net = rank_edges(data, known=KNOWN[["source", "target"]], **OPTIONS)
    assert (edge(net, "R0", "T128")["sign"], edge(net, "R1", "T129")["sign"]) == (-1, 1)


@pytest.mark.filterwarnings("ignore:.*change no weight")
def test_doubtful_edges_count_less():
    rng = np.random.default_rng(0)
    false = pd.DataFrame(
        {"source": rng.choice(REGULATORS, 900), "target": rng.choice(TARGETS, 900), "sign": 1}
    )
    both = pd.concat([KNOWN.assign(weight=1.0), false.assign(weight=0.05)])
    weighted, plain = (
        rank_edges(SILENT, known=table, **OPTIONS) for table in (both, both.drop(columns="weight"))
    )
    assert precision_on_new(weighted) > 0.95 > precision_on_new(plain)


def test_every_form_of_the_same_edges_gives_the_same(informed, tmp_path):
    signed = KNOWN.rename(columns={"sign": "weight"})
    signed.to_csv(tmp_path / "collectri.csv", index=False)
    matrix = signed.pivot(index="source", columns="target", values="weight").fillna(0)
    strangers = pd.DataFrame(
        {"source": ["R0", "absent", "R1"], "target": ["absent", "T000", "R1"], "sign": 1}
    )
    repeated = pd.concat([KNOWN[::-1], KNOWN[:9], strangers])
    lower = KNOWN.assign(target=KNOWN["target"].str.lower())
    triples = list(signed.itertuples(index=False))
    for known in (tmp_path / "collectri.csv", matrix, matrix.T, triples, repeated, lower):
        assert_same(rank_edges(SILENT.iloc[:, ::-1], known=known, n_jobs=2, **OPTIONS), informed)


def test_forms_without_signs_give_the_same(tmp_path):
    sets = KNOWN.groupby("source")["target"].agg(list).to_dict()
    lines = ("\t".join([name, "a regulon", *genes]) + "\n" for name, genes in sets.items())
    (tmp_path / "regulons.gmt").write_text("".join(lines))
    expected = rank_edges(SILENT, known=sets, **OPTIONS)
    assert_same(rank_edges(SILENT, known=tmp_path / "regulons.gmt", **OPTIONS), expected)
    odd = KNOWN.set_axis(["b", "a", "c"], axis=1).sort_index(axis=1)
    assert_same(rank_edges(SILENT, known=odd, known_columns=["b", "a"], **OPTIONS), expected)


def test_a_symbol_stands_for_all_its_probes():
    probes = pd.DataFrame({"probe": SILENT.columns + "_at", "symbol": [*SILENT.columns[:-1], "T000"]})
    net = rank_edges(SILENT.add_suffix("_at"), known=KNOWN, probe_map=probes, collapse="none", **OPTIONS)
    expected = {(f"{source}_at", f"{target}_at") for source, target in [*pairs(KNOWN), ("R0", "T239")]}
    assert set(pairs(net.edges[net.edges["known"]])) == expected


@pytest.mark.slow
def test_r_takes_known_edges_and_keeps_them(informed, rscript, tmp_path):
    SILENT.T.add_prefix("s").to_csv(tmp_path / "data.csv")
    KNOWN.to_csv(tmp_path / "known.csv", index=False)
    rscript("""
        data <- as.matrix(read.csv("data.csv", row.names = 1))
        rank <- function(known) rankEdges(data, regulators = paste0("R", 0:7), rounds = 12, known = known)
        edges <- read.csv("known.csv")
        saveResult(rank(edges), "net.mi3net")
        stopifnot(sum(as.data.frame(rank(split(edges$target, edges$source)))$known) == 120)
    """)
    from_r = mi3net.load(tmp_path / "net.mi3net")
    np.testing.assert_allclose(from_r.strengths, informed.strengths, atol=1e-4)
    assert from_r.params["known"] == informed.params["known"]
    assert from_r.known_fit == pytest.approx(informed.known_fit, abs=1e-3)


def test_letter_grades_are_confidences():
    dorothea = KNOWN.rename(columns={"source": "tf", "sign": "mor"}).assign(confidence=list("AAAD") * 30)
    used = pd.DataFrame(rank_edges(SILENT, known=dorothea, **OPTIONS).params["known"]).sort_values("target")
    assert list(used["weight"]) == pytest.approx([1, 1, 1, 0.4] * 30)
    assert list(used["sign"]) == list(KNOWN["sign"])


def test_a_ranking_passes_on_its_significant_edges(informed):
    net = rank_edges(SILENT, known=informed, **OPTIONS)
    assert net.known_fit["edges"] == (informed.edges["q_value"] <= 0.05).sum()


def test_a_saved_results_params_give_it_again(informed, tmp_path):
    informed.save(tmp_path / "net.mi3net")
    loaded = mi3net.load(tmp_path / "net.mi3net")
    assert loaded.known_fit == informed.known_fit
    again = rank_edges(SILENT, **loaded.params)
    assert_same(again, informed)
    assert again.params == informed.params


def test_a_checkpoint_notices_other_known_edges(informed, tmp_path):
    for known in (KNOWN, KNOWN[::-1]):
        assert_same(rank_edges(SILENT, known=known, checkpoint=tmp_path, **OPTIONS), informed)
    with pytest.raises(InputError, match="differs in known"):
        rank_edges(SILENT, known=NEW, checkpoint=tmp_path, **OPTIONS)


def test_examples_may_be_split_into_parts(monkeypatch):
    monkeypatch.setattr(learning, "MOST_EXAMPLES", 100)
    assert precision_on_new(rank_edges(SILENT, known=KNOWN, **OPTIONS)) > 0.98


def test_likeness_is_kernel_ridge_regression_without_the_gene_itself():
    rng = np.random.default_rng(0)
    genes = rng.normal(size=(40, 6)).astype(np.float32)
    genes /= np.linalg.norm(genes, axis=1, keepdims=True)
    labels, examples = (rng.random((40, 3)) < 0.3).astype(np.float32), np.arange(5, 35)
    (found,) = learning.like_known_targets(genes, sparse.csr_array(labels), examples, (0, 1))
    model = KernelRidge(alpha=0.5, kernel="poly", degree=3, gamma=1 / 1.3, coef0=0.3 / 1.3)
    means = labels[examples].mean(axis=0)
    for gene in range(40):
        others = examples[examples != gene]
        expected = means + model.fit(genes[others], labels[others] - means).predict(genes[[gene]])[0]
        np.testing.assert_allclose(found[gene], expected, atol=1e-4)


@pytest.mark.parametrize(
    "known", [[("R0", "T000")], [(source, target) for source in REGULATORS for target in SILENT]]
)
def test_one_edge_or_all_pairs_teach_nothing(known):
    with pytest.warns(Mi3netWarning, match="change no weight"):
        assert np.isfinite(rank_edges(SILENT, known=known, **OPTIONS).edges["weight"]).all()


@pytest.mark.parametrize(
    ("known", "message"),
    [
        (KNOWN.assign(source=KNOWN["target"], target=KNOWN["source"]), "regulator must come first"),
        (KNOWN.assign(target="ENSG00000141510"), "seems to hold Ensembl IDs"),
        (KNOWN.assign(weight=0), "holds no edge"),
        (3, "Give a network"),
    ],
)
def test_bad_known_edges(known, message):
    with pytest.raises(InputError, match=message):
        rank_edges(SILENT, known=known, **OPTIONS)
