import itertools
import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import mi3net
from mi3net import InputError, Network, evaluate
from mi3net.api.results import as_network
from mi3net.methods.evaluation import Agreement


def network(strengths, directed=True, cut=0.5):
    edges = strengths.rename_axis(index="source", columns="target").melt(
        ignore_index=False, value_name="weight"
    )
    edges = edges.reset_index().query("source != target and weight > @cut").assign(sign=1)
    if not directed:
        edges = edges.query("source < target")
    return Network(method="test", edges=edges, strengths=strengths, directed=directed)


def random_case(seed, net_directed):
    random = np.random.default_rng(seed)
    genes = [f"g{number}" for number in range(12)]
    sources, targets = (random.permutation(genes[:10])[: random.integers(5, 10)] for _ in range(2))
    targets = targets if net_directed else sources
    values = random.integers(0, 6, (len(sources), len(targets))) / 5  # many ties
    values = values if net_directed else np.minimum(values, values.T)
    truth = pd.DataFrame(
        random.choice(genes, (70, 2)), columns=["source", "target"]
    )  # with loops and repeats
    return network(pd.DataFrame(values, sources, targets), net_directed), truth


def by_hand(net, truth, directed, scope, as_table):
    """Pair by pair, with sets."""
    key = tuple if directed else frozenset

    def spelled(pair):
        return {key(pair)} if net.directed else {key(pair), key(pair[::-1])}

    found = {one for pair in zip(net.edges.source, net.edges.target, strict=True) for one in spelled(pair)}
    strength = {}
    for pair in itertools.product(*net.strengths.axes):
        if pair[0] != pair[1] and (not as_table or net.strengths.loc[pair] > 0.5):
            for one in spelled(pair):
                strength[one] = max(strength.get(one, -1), net.strengths.loc[pair])
    pairs = set(strength)
    if scope == "all":
        genes = {*itertools.chain(*pairs), *truth.source, *truth.target}
        pairs = set(map(key, itertools.permutations(genes, 2)))
    rows = truth[truth.source != truth.target].assign(weight=lambda rows: rows.get("weight", 1))
    if "weight" in truth:
        pairs &= {key(row[:2]) for row in rows.to_numpy()}
    true = {key(row[:2]) for row in rows.to_numpy() if row[2]}
    y, called, score = np.array([(pair in true, pair in found, strength.get(pair, -1)) for pair in pairs]).T
    tn, fp, fn, tp = metrics.confusion_matrix(y, called).ravel()
    cut = np.sort(score)[-int(y.sum())]
    early = y[score > cut].sum() + y[score == cut].mean() * (y.sum() - (score > cut).sum())
    return {
        **{"tp": tp, "fp": fp, "tn": tn, "fn": fn},
        "sensitivity": metrics.recall_score(y, called),
        "fpr": 1 - metrics.recall_score(y, called, pos_label=0),
        "precision": metrics.precision_score(y, called),
        "accuracy": metrics.accuracy_score(y, called),
        "mcc": metrics.matthews_corrcoef(y, called),
        "auroc": metrics.roc_auc_score(y, score),
        "aupr": metrics.average_precision_score(y, score),
        "early_precision": early / y.sum(),
        "unsearched": len(true - pairs),
    }


@pytest.mark.parametrize("net_directed", [True, False])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize(("scope", "as_table"), [("searched", False), ("all", False), ("all", True)])
def test_matches_a_count_by_hand(net_directed, directed, marked, scope, as_table):
    for seed in range(3):
        net, truth = random_case(seed, net_directed)
        if marked:
            truth["weight"] = np.arange(len(truth)) % 3 // 2
        given = net.edges.assign(oriented=net_directed) if as_table else net
        found = evaluate(given, truth, directed=directed, scope=scope)
        assert found.to_dict() == pytest.approx(by_hand(net, truth, directed, scope, as_table))


def test_direction_follows_both_sides():
    net, truth = random_case(0, net_directed=False)
    assert evaluate(net, truth).equals(evaluate(net, truth, directed=False))
    assert evaluate(net.edges[["target", "source"]].to_numpy(), net).mcc == 1
    assert evaluate([("b", "a")], [("a", "b")]).tp == 0


def test_ties_earn_what_chance_does():
    net = network(pd.DataFrame(1.0, list("abcde"), list("abcde")))
    found = evaluate(net, [("a", "b"), ("a", "c")])
    assert (found.early_precision, found.aupr, found.auroc) == pytest.approx((0.1, 0.1, 0.5))


def test_tables_are_ranked_by_absolute_weight_and_numbers_are_names():
    table = pd.DataFrame({"TF": [1, 1], "target": [2, 3], "importance": [0.1, -0.9]})
    assert evaluate(table, [("1", "3")]).aupr == 1


def test_a_weight_of_zero_is_no_edge():
    found = evaluate([("a", "b", 2), ("a", "c", 0), ("c", "b", 1)], [("a", "b", 0.4), ("a", "c", 0)])
    assert found[["tp", "fp", "tn", "fn"]].tolist() == [1, 1, 4, 0]


def test_an_empty_network_has_no_precision():
    net = network(pd.DataFrame(0.0, list("abc"), list("abc")))
    for empty in (net, net.edges, []):
        found = evaluate(empty, [("a", "b"), ("b", "c")])
        assert (found.tp, found.fn, found.tn, found.mcc) == (0, 2, 4, 0)
        assert math.isnan(found.precision)


def test_verdicts_spare_pairs_that_the_reference_does_not_list():
    edges = pd.DataFrame({"source": list("aab"), "target": list("bcc")})
    verdicts = Agreement(as_network(edges), as_network([("a", "b", 1), ("a", "c", 0)])).verdicts(edges)
    assert verdicts.tolist() == ["true", "false", "unscored"]


@pytest.mark.parametrize(
    ("truth", "options", "cause"),
    [
        ([("X", "Y")], {}, "no gene in common.*'a'.*'X'"),
        ([], {}, "no edges"),
        ([("b", "a")], {}, "first column holds the regulators"),
        ([("a", "b")], {"count_twice": True}, "undirected"),
        ([("a", "b")], {"alpha": 1}, "pair models"),
        ([("a", "b")], {"group": "T"}, "not by group"),
        ([("a", None)], {}, "target in row 1"),
        (["a", "b"], {}, "list of"),
        (pd.DataFrame(np.eye(3)), {}, "source and target"),
    ],
)
def test_refusals(truth, options, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(network(pd.DataFrame(1.0, ["a"], ["b", "c"])), truth, **options)


def test_pair_models_score_alike_as_object_file_and_table(tmp_path):
    data, truth = mi3net.datasets.nine_genes(100)
    models = mi3net.search_pairs(data, targets=data.columns[3:], preset="paper")
    expected = evaluate(models.network(acyclic=False), truth)
    assert expected.tp + expected.fn == 13
    assert expected.tp + expected.fp == 12
    truth.to_csv(tmp_path / "truth.csv", index=False)
    for name, same in (("models.mi3net", expected.index), ("models.tsv", ["tp", "fp", "fn"])):
        models.export(tmp_path / name)
        assert evaluate(tmp_path / name, tmp_path / "truth.csv", acyclic=False)[same].equals(expected[same])


def test_the_authors_network_gives_table_1(shared):
    output = pd.read_csv(shared / "reference/cmi2ni/yeast50_cmi2_t0.03.csv")
    strengths = np.zeros((50, 50))
    strengths[output.gene_1 - 1, output.gene_2 - 1] = output.strength
    genes = [f"G{number}" for number in range(1, 51)]
    kept = output[output.kept == 1]
    edges = pd.DataFrame({"source": kept.gene_1.map("G{}".format), "target": kept.gene_2.map("G{}".format)})
    net = Network(
        method="", edges=edges, strengths=pd.DataFrame(strengths + strengths.T, genes, genes), directed=False
    )
    found = evaluate(
        net, shared / "data/dream3/DREAM3GoldStandard_InSilicoSize50_Yeast1.txt", count_twice=True
    )
    assert found[["tp", "fp", "tn", "fn"]].tolist() == [78, 80, 2216, 76]
    assert found[["mcc", "accuracy", "auroc"]].tolist() == pytest.approx([0.466, 0.936, 0.834], abs=1e-3)


@pytest.mark.parametrize(
    "headings",
    [
        {"target": "Target", "source": "TF", "weight": "Importance"},
        {"weight": "Weight", "target": "target", "source": "source"},
        {"target": "targetGene", "p": "adj.P.Val", "source": "regulatoryGene", "weight": "score"},
    ],
)
def test_headings_mean_the_same_in_a_frame_and_in_a_file(headings, tmp_path):
    edges = pd.DataFrame({"source": list("aab"), "target": list("bcc"), "weight": [3, 1, 2.0], "p": 0.5})
    truth = [("a", "b"), ("b", "c")]
    expected = evaluate(edges, truth)
    assert expected.aupr == 1
    other = edges[list(headings)].rename(columns=headings)
    other.to_csv(tmp_path / "edges.csv", index=False)
    assert evaluate(other, truth).equals(expected)
    assert evaluate(tmp_path / "edges.csv", truth).equals(expected)


def test_a_matrix_is_read_with_its_sources_in_rows(tmp_path):
    weights = pd.DataFrame([[9, 0.8, 0.1], [0.5, 9, 0.3]], ["A", "TF"], ["A", "TF", "C"])
    edges = [("A", "TF", 0.8), ("A", "C", 0.1), ("TF", "A", 0.5), ("TF", "C", 0.3)]
    truth = [("A", "TF"), ("TF", "C")]
    weights.to_csv(tmp_path / "matrix.csv")
    assert evaluate(edges, truth).aupr == pytest.approx((1 + 2 / 3) / 2)
    for same in (weights, tmp_path / "matrix.csv"):
        assert evaluate(same, truth).equals(evaluate(edges, truth))
    assert evaluate(edges, weights > 0.4).tp == 2


@pytest.fixture(scope="module")
def searched():
    data, truth = mi3net.datasets.nine_genes(100)
    return mi3net.search_pairs(data).table, truth


def test_case_and_spaces_in_headings_do_not_matter(searched, tmp_path):
    table, truth = searched
    shouted = table.assign(group="007").rename(columns=lambda heading: heading.upper().replace("_", " "))
    shouted.to_csv(tmp_path / "models.csv", index=False)
    for same in (shouted, tmp_path / "models.csv"):
        assert evaluate(same, truth, group="007").equals(evaluate(table, truth))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda table: table.drop(columns="p_2"), "lacks the columns 'p_2'"),
        (lambda table: table.assign(q_value="<0.01"), "no usable q_value in row 1"),
        (lambda table: table.assign(rank=table["rank"].where(table.index != 2)), "no usable rank in row 3"),
        (lambda table: table.assign(regulator_2=""), "no usable regulator_2 in row 1"),
    ],
)
def test_an_edited_table_of_models_is_refused_with_the_cause(searched, edit, cause, tmp_path):
    table, truth = searched
    edit(table).to_csv(tmp_path / "models.csv", index=False)
    with pytest.raises(InputError, match=cause):
        evaluate(tmp_path / "models.csv", truth)


def test_curves_pass_through_scikit_learns_corners():
    net, truth = random_case(1, net_directed=True)
    pairs = net.strengths.stack().loc[lambda values: [source != target for source, target in values.index]]
    is_true = pairs.index.isin(list(truth.itertuples(index=False)))
    agreement = Agreement(net, as_network(truth))
    rates, sensitivities, _ = metrics.roc_curve(is_true, pairs, drop_intermediate=False)
    precisions, recalls, _ = metrics.precision_recall_curve(is_true, pairs)
    assert set(zip(*agreement.roc_curve(), strict=True)) == set(zip(rates, sensitivities, strict=True))
    corners = set(zip(recalls[:-1], precisions[:-1], strict=True)) | {(0, precisions[-2])}
    assert set(zip(*agreement.precision_recall_curve(), strict=True)) == corners


@pytest.mark.parametrize("form", [lambda net: net, lambda net: net.edges], ids=["result", "table"])
def test_a_full_ranking_counts_only_its_significant_edges(form):
    first, second = (
        mi3net.rank_edges(mi3net.datasets.gates(30, n_samples=80, rng=seed).data) for seed in (1, 2)
    )
    found, true = (
        set(net.edges.query("q_value <= 0.05")[["source", "target"]].itertuples(index=False))
        for net in (first, second)
    )
    counts = evaluate(form(first), form(second))
    assert list(counts[["tp", "fp", "fn"]]) == [len(found & true), len(found - true), len(true - found)]
    assert counts["sensitivity"] < 1
    with pytest.raises(InputError, match="ranks every pair"):
        evaluate(first, second.edges.drop(columns="q_value"))
