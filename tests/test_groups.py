import numpy as np
import pandas as pd
import pytest

import mi3net
from mi3net import InputError, Mi3netWarning, by_group
from mi3net.results.base import stack

DATA = mi3net.datasets.nine_genes(90).data


def table(*groups):
    return pd.DataFrame({"kind": np.resize(np.array(groups, dtype=object), len(DATA))}, index=DATA.index)


@pytest.mark.parametrize("method", [mi3net.search_pairs, mi3net.cmi2ni, mi3net.rank_edges])
def test_each_group_is_a_run_on_its_samples(method):
    samples, kept = table("b", "a", "b"), np.arange(90) >= 6
    results = by_group(method, DATA, "kind", sample_table=samples[::-1], samples=kept)
    assert list(results) == ["a", "b"]
    stacked = stack(results)
    for name, result in results.items():
        alone = method(DATA[kept & (samples.kind == name)]).to_frame()
        pd.testing.assert_frame_equal(result.to_frame(), alone)
        assert result.samples == list(DATA.index[kept & (samples.kind == name)])
        assert stacked[stacked.group == name].iloc[:, 1:].to_numpy().tolist() == alone.to_numpy().tolist()


def test_categories_keep_their_order_and_unused_ones_are_no_groups():
    samples = table("a", "z").astype(pd.CategoricalDtype(["z", "unused", "a"]))
    estimates = by_group(mi3net.cmi2ni, DATA, "kind", sample_table=samples, dry_run=True)
    assert list(estimates) == ["z", "a"]
    assert isinstance(estimates["z"], mi3net.Estimate)


def test_a_gene_constant_in_one_group_is_reported_there():
    samples = table("a", "b")
    data = DATA.assign(u1=DATA.u1.where(samples.kind == "a", 0))
    with pytest.warns(Mi3netWarning, match="group 'b'.*'u1'"):
        results = by_group(mi3net.rank_edges, data, "kind", sample_table=samples)
    assert [result.dropped.get("constant") for result in results.values()] == [None, ["u1"]]


def test_a_small_group_fails_by_name_before_any_work(tmp_path):
    samples = table(*["a"] * 88, "rare", "rare")
    with pytest.raises(InputError, match=r"group 'rare' of 'kind' \(2 samples\).*at least"):
        by_group(mi3net.rank_edges, DATA, "kind", sample_table=samples, checkpoint=tmp_path)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_checkpoints_stay_apart_and_inside_their_folder(tmp_path):
    options = {"sample_table": table("../t", "../u"), "checkpoint": tmp_path / "kept"}
    first, again = (stack(by_group(mi3net.rank_edges, DATA, "kind", **options)) for _ in range(2))
    pd.testing.assert_frame_equal(first, again)
    assert [path.name for path in tmp_path.iterdir()] == ["kept"]
    assert len(list((tmp_path / "kept").iterdir())) == 2


@pytest.mark.parametrize(
    ("groupby", "options", "cause"),
    [
        ("kind", {}, "in no group"),
        ("type", {}, "no column 'type'"),
        ("kind", {"regulator": "x1"}, "no option"),
    ],
)
def test_refusals(groupby, options, cause):
    with pytest.raises(InputError, match=cause):
        by_group(mi3net.cmi2ni, DATA, groupby, sample_table=table("a", None), **options)


def test_groups_share_the_most_variable_genes():
    samples = table("a", "b")
    spread = np.where((samples.kind == "a").to_numpy()[:, None], np.arange(1, 10), np.arange(9, 0, -1) ** 1.2)
    data = (DATA - DATA.mean()) / DATA.std() * spread
    results = by_group(mi3net.rank_edges, data, "kind", sample_table=samples, most_variable=4)
    for result in results.values():
        assert set(result.strengths.index) == set(data.var().nlargest(4).index)


@pytest.mark.parametrize("samples", [None, list(DATA.index[1:])])
def test_labels_that_differ_in_case_or_spaces_are_one_group(samples, caplog):
    labels = table("north", "south", "North ", "south", "north")
    results = by_group(mi3net.cmi2ni, DATA, "kind", sample_table=labels, samples=samples)
    assert "differ only in case or spaces" in caplog.text
    assert {name: result.n_samples for name, result in results.items()} == {
        "north": 54 - bool(samples),
        "south": 36,
    }


def test_a_generator_serves_every_group():
    samples = table("a", "b").assign(batch=np.repeat(["x", "y"], 45))
    lists = {"covariates": ["batch"], "regulators": ["x1", "x2"], "keep_genes": list(DATA)[:6]}
    generators = {option: iter(names) for option, names in lists.items()}
    found, expected = (
        stack(by_group(mi3net.rank_edges, DATA, "kind", sample_table=samples, **options))
        for options in (generators, lists)
    )
    pd.testing.assert_frame_equal(found, expected)


def test_a_covariates_labels_that_differ_in_case_are_one():
    clean = mi3net.cmi2ni(DATA, sample_table=table("north", "south", "north"), covariates="kind")
    with pytest.warns(Mi3netWarning, match="differ only in case or spaces"):
        untidy = mi3net.cmi2ni(DATA, sample_table=table("north", "south", "North"), covariates="kind")
    pd.testing.assert_frame_equal(untidy.edges, clean.edges)
