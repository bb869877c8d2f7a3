"""Covariates, donors and perturbations: what the sample table says about the design."""

import numpy as np
import pandas as pd
import pytest

import mi3net
from mi3net import InputError
from mi3net.data.design import shuffle
from mi3net.data.projection import Projection
from reference import null_designs
from reference.preparation import prepared

pytestmark = pytest.mark.filterwarnings("ignore:The network has no edges")


def residuals(rows, columns):
    return rows - (columns @ np.linalg.lstsq(columns, rows.T, rcond=None)[0]).T


def indicators(*labels):
    return pd.get_dummies(pd.Series(list(zip(*labels, strict=True)))).to_numpy(float)


def with_table(values, **columns):
    """A data frame, and the option that gives it these columns as its sample table."""
    names = [f"s{number}" for number in range(len(values))]
    genes = [f"g{number:03}" for number in range(values.shape[1])]
    return pd.DataFrame(values, names, genes), {"sample_table": pd.DataFrame(columns, names)}


@pytest.mark.parametrize("n_groups", [1, 3, 40])
def test_the_projection_equals_least_squares(n_groups):
    rng = np.random.default_rng(n_groups)
    groups = rng.permutation(np.concatenate([np.arange(n_groups).repeat(30), [n_groups] * 3]))
    depth, additive, rows = (rng.normal(size=(len(groups), count)) for count in (2, 3, 5))
    member = indicators(groups)
    # The group of three has a mean of its own, and shares the terms of depth.
    curves = (member[:, :n_groups, None] * depth[:, None]).reshape(len(groups), -1)
    columns = np.hstack([member, curves, depth, additive, 2 * additive[:, :1]])
    projection = Projection.of(groups, depth, np.hstack([additive, 2 * additive[:, :1]]))
    assert projection.size == np.linalg.matrix_rank(columns)
    np.testing.assert_allclose(projection.remove(rows.T), residuals(rows.T, columns), atol=1e-10)
    assert projection.remove(rows.T.astype(np.float32)).dtype == np.float32


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(13)
    return with_table(
        rng.normal(size=(120, 3)),
        batch=np.arange(120) % 3,
        sex=rng.choice(["f", "m"], 120),
        plate=np.arange(120) // 5,
        age=rng.lognormal(size=120),
        donor=np.repeat(list("abcdefgh"), 15),
        name=[f"n{number}" for number in range(120)],
    )


def test_labels_are_crossed_as_far_as_the_samples_allow(study):
    data, options = study
    table, rows = options["sample_table"], data.to_numpy().T
    design = prepared(data, covariates="batch", strata="sex", **options).design
    np.testing.assert_allclose(
        design.remove(rows), residuals(rows, indicators(table.batch, table.sex)), atol=1e-10
    )

    expression = prepared(data, covariates=["batch", "plate"], **options)
    added = np.hstack([indicators(table.batch), indicators(table.plate)])
    np.testing.assert_allclose(expression.design.remove(rows), residuals(rows, added), atol=1e-10)
    assert "Too few samples to cross 'batch'" in expression.notes[0]
    with pytest.raises(InputError, match="almost every sample has its own"):
        prepared(data, strata="name", **options)


def test_measurements_are_removed_and_binned_within_labels(study):
    data, options = study
    design, table = prepared(data, covariates=["age", "batch"], **options).design, options["sample_table"]
    assert design.rank == 6
    np.testing.assert_allclose(design.remove(table[["age"]].to_numpy().T), 0, atol=1e-10)
    assert list(np.bincount(design.strata)) == [10] * 12
    ranges = table.groupby(["batch", design.strata])["age"].agg(["min", "max"])
    assert len(ranges) == 12
    assert ranges.loc[0].stack().is_monotonic_increasing
    order = shuffle(design.strata, np.random.default_rng(0))
    assert sorted(order) == list(range(120)) != list(order)
    assert list(design.strata[order]) == list(design.strata)


def test_half_samples_are_balanced_keep_donors_whole_and_are_fitted_anew(study):
    (data, options), rng = study, np.random.default_rng(0)
    table, design = options["sample_table"], prepared(data, covariates="batch", **options).design
    halves = list(design.halves(5, rng))
    assert {tuple(np.bincount(table.batch.iloc[half])) for half in halves} == {(20, 20, 20)}
    rows, batches = data.to_numpy().T[:, halves[0]], indicators(table.batch.iloc[halves[0]])
    np.testing.assert_allclose(design.subsample(halves[0]).remove(rows), residuals(rows, batches), atol=1e-10)

    halves = list(prepared(data, donor="donor", **options).design.halves(5, rng))
    assert all(list(table.donor.iloc[half].value_counts()) == [15] * 4 for half in halves)
    assert len({tuple(half) for half in halves}) > 2


def test_a_marker_of_one_combination_of_labels_makes_no_edge():
    rng = np.random.default_rng(0)
    kind, treated = rng.integers(4, size=400), rng.integers(2, size=400)
    values = rng.normal(size=(400, 10)) + 4 * ((kind == 0) & (treated == 1))[:, None]
    data, options = with_table(values, kind=kind, treated=treated)
    assert len(mi3net.cmi2ni(data, covariates="kind", **options).edges) > 5
    assert mi3net.cmi2ni(data, covariates=["kind", "treated"], **options).edges.empty


def test_genes_that_vary_only_in_a_small_group_make_no_edge():
    rng = np.random.default_rng(0)
    group = np.arange(600) < 30
    values = rng.normal(size=(600, 60)) * np.where(group, 1, 0.02)[:, None]
    values[:, 1] = values[:, 0] + 0.3 * values[:, 1]
    data, options = with_table(values, group=group)
    options |= {"covariates": "group", "transform": "standardize", "drop_broken": False}
    assert mi3net.cmi2ni(data, **options).edges[["source", "target"]].to_numpy().tolist() == [
        ["g000", "g001"]
    ]
    assert len(mi3net.cmi2ni(data, threshold=0.03, **options).edges) > 20


def test_a_column_that_explains_much_is_pointed_out():
    rng = np.random.default_rng(0)
    batch, age = np.arange(80) % 2, rng.normal(size=80)
    values = rng.normal(size=(80, 100)) + np.outer(batch, rng.normal(size=100))
    data, options = with_table(values, batch=batch, age=age, name=np.arange(80).astype(str), gaps=np.nan)
    (note,) = prepared(data, **options).notes
    assert "'batch'" in note
    assert "'age'" not in note
    assert not prepared(data, covariates="batch", **options).notes
    assert not prepared(data, preset="paper", **options).notes


def test_small_batches_that_are_named_are_not_taken_for_replicates():
    values = null_designs.replicated(12, 5, 200, 0.5, np.random.default_rng(0))
    data, options = with_table(values, batch=np.arange(60) // 5)
    assert prepared(data, **options).n_samples == 12
    assert prepared(data, covariates="batch", **options).n_samples == 60


class TestDonors:
    def test_replicates_of_a_donor_are_averaged(self):
        values = null_designs.replicated(30, 3, 8, 0.6, np.random.default_rng(0))
        data, options = with_table(values, donor=np.arange(30).repeat(3).astype(str))
        expression = prepared(data, donor="donor", **options)
        np.testing.assert_allclose(expression.matrix, values.reshape(30, 3, 8).mean(axis=1))
        assert expression.design.rank == 0

    def test_many_samples_of_a_few_donors_keep_their_power(self):
        rng, donor = np.random.default_rng(0), np.arange(6).repeat(100)
        values = 3 * rng.normal(size=(6, 30))[donor] + rng.normal(size=(600, 30))
        values[:, 1] += 0.5 * (values[:, 0] - pd.Series(values[:, 0]).groupby(donor).transform("mean"))
        data, options = with_table(values, donor=donor)
        net = mi3net.cmi2ni(data, donor="donor", **options)
        assert net.n_samples == 600
        assert net.edges[["source", "target"]].to_numpy().tolist() == [["g000", "g001"]]

    @pytest.mark.parametrize("covariates", [None, "treated"])
    def test_samples_that_differ_by_design_are_not_averaged(self, covariates):
        rng, treated = np.random.default_rng(0), np.arange(80) % 2
        values = null_designs.replicated(40, 2, 100, 0.6, rng) + np.outer(treated, rng.normal(size=100))
        data, options = with_table(values, donor=np.arange(80) // 2, treated=treated)
        expression = prepared(data, donor="donor", covariates=covariates, **options)
        assert (expression.n_samples, expression.design.rank) == (80, 39 + bool(covariates))


class TestPerturbations:
    @staticmethod
    def rows(entries, **columns):
        values = np.random.default_rng(0).normal(size=(len(entries), 4))
        data, options = with_table(values, deleted=entries, **columns)
        data.columns = ["MYC", "NT5E", "a_b", "TP53"]
        expression = prepared(data, perturbed=["deleted", *columns], keep_genes=list(data)[:3], **options)
        return expression.design.perturbed[["sample", "label", "gene", "column"]].to_numpy().tolist()

    def test_controls_lists_and_several_columns(self):
        controls = [None, "", "NA", "non-targeting", "NTg7", "WT", "ctrl"]
        found = self.rows(
            ["MYC,TP53", "NT5E+ctrl", "MYC_NT5E", "a_b", "myc", "lost", *controls],
            raised=["MYC"] + [None] * 12,
        )
        deleted = [
            (0, "MYC", 0),
            (0, "TP53", -1),
            (1, "NT5E", 1),
            (2, "MYC", 0),
            (2, "NT5E", 1),
            (3, "a_b", 2),
        ]
        deleted += [(4, "MYC", 0), (5, "lost", -1)]
        assert found == [*([*row, "deleted"] for row in deleted), [0, "MYC", 0, "raised"]]

    def test_a_column_that_names_no_gene_is_refused(self):
        with pytest.raises(InputError, match="perturbed must name genes, but 'deleted' holds 'yes'"):
            self.rows(["yes", ""] * 5)

    def test_labels_follow_their_samples_and_protect_them(self):
        rng = np.random.default_rng(0)
        values = rng.normal(5, 1, (40, 60))
        values[0], values[1], values[3] = 0, 3 * values[1], values[2] + rng.normal(0, 0.01, 60)
        data, options = with_table(values, gene=[None, "g001", None, "g003", *[None] * 36])
        assert prepared(data, **options).n_samples == 37
        expression = prepared(data, perturbed="gene", **options)
        assert expression.n_samples == 39
        assert list(expression.sample_table.index[expression.design.perturbed["sample"]]) == ["s1", "s3"]


class TestKnockouts:
    @staticmethod
    def series(n_genes):
        """Sample i silences gene i. Genes 0 to 9 each halve one other gene."""
        rng = np.random.default_rng(0)
        levels = np.ones((40, n_genes))
        levels[np.arange(40), np.arange(40)] = 0
        levels[np.arange(10), np.arange(10) + n_genes - 10] = 0.4
        values = np.abs(levels + rng.normal(0, 0.05, levels.shape))
        edges = {(f"g{gene:03}", f"g{gene + n_genes - 10:03}") for gene in range(10)}
        return *with_table(values, gene=[f"g{gene:03}" for gene in range(40)]), edges

    @pytest.mark.parametrize(("n_genes", "perturbed"), [(50, None), (300, "gene")])
    def test_single_knockouts_keep_their_signal(self, n_genes, perturbed):
        data, options, truth = self.series(n_genes)
        net = mi3net.cmi2ni(data, perturbed=perturbed, **options)
        assert truth <= set(zip(net.edges.source, net.edges.target, strict=True))
        assert "knock-outs" in net.notes[0]
        assert mi3net.cmi2ni(data, **net.params).edges.equals(net.edges)
        assert len(mi3net.cmi2ni(data, transform="normal").edges) < 3

    def test_outliers_at_random_are_no_knockouts(self):
        rng = np.random.default_rng(0)
        draws = [rng.standard_t(2, (50, 50)) for _ in range(30)] + [
            rng.lognormal(size=(50, 50)) for _ in range(30)
        ]
        assert not any(prepared(values).design.knockouts for values in draws)
