"""What the design step finds in the data alone: depth, cell states, replicates and broken samples."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mi3net
from mi3net import InputError, Mi3netWarning
from mi3net.data.design_step.states import matched_states
from reference import null_designs
from reference.preparation import prepared

pytestmark = pytest.mark.filterwarnings(
    "ignore:The network (has no edges|is very dense)", "ignore:Left out .* genes"
)

OFF = {"normalize": False, "cell_states": 0, "merge_replicates": False, "drop_broken": False}


def named(values, **columns):
    genes = pd.DataFrame(index=[f"g{number:04}" for number in range(values.shape[1])])
    return anndata.AnnData(
        values, pd.DataFrame(columns, [f"s{number}" for number in range(values.shape[0])]), genes
    )


def all_values(expression):
    return expression.values(np.arange(len(expression.genes))).T


def size_factors(counts, **columns):
    """The factors that the counts were divided by, read back from each sample's sum."""
    return counts.sum(axis=1) / (2 ** all_values(prepared(named(counts, **columns))) - 1).sum(axis=1)


def null_data(kind, rng):
    clean = rng.normal(size=(80, 200))
    return {
        "counts": lambda: null_designs.bulk_counts(90, 200, rng),
        "logs of counts": lambda: np.log2(null_designs.bulk_counts(90, 200, rng) + 1),
        "triplicates": lambda: null_designs.replicated(35, 3, 200, 0.25, rng),
        "noisy triplicates": lambda: null_designs.replicated(35, 3, 300, 0.7, rng),
        "bootstrap": lambda: clean[rng.integers(80, size=80)],
        "near-copies": lambda: np.vstack(
            [clean, clean[:4].repeat(4, axis=0) + rng.normal(0, 0.1, (16, 200))]
        ),
        "cell types": lambda: null_designs.cells(600, 300, 4, rng)[0],
        "normalised cells": lambda: null_designs.log_normalised(null_designs.cells(600, 300, 4, rng)[0]),
    }[kind]()


KINDS = ["counts", "logs of counts", "triplicates", "noisy triplicates", "bootstrap", "near-copies"]
KINDS += ["cell types", "normalised cells"]


@pytest.mark.parametrize("kind", KINDS)
def test_the_design_does_not_pass_for_regulation(kind):
    values = null_data(kind, np.random.default_rng(1))
    net = mi3net.cmi2ni(values, max_order=1)
    assert len(net.edges) <= 1
    genes = [f"G{gene + 1}" for gene in np.flatnonzero(values.std(axis=0) > 0)]
    models = mi3net.search_pairs(values, regulators=genes[:15], targets=genes[15:], top=1)
    assert (models.table["q_value"] < 0.05).mean() < 0.03
    assert any("Turn off" in note for note in net.notes)
    assert len(mi3net.cmi2ni(values, max_order=1, **OFF).edges) > 10


@pytest.mark.parametrize("kind", ["counts", "triplicates", "cell types", "normalised cells"])
def test_findings_do_not_depend_on_gene_order_storage_or_the_genes_used(kind, tmp_path):
    rng = np.random.default_rng(2)
    data = named(null_data(kind, rng).astype(np.float32))
    whole, rows = prepared(data), rng.normal(size=(2, data.n_obs))
    shuffled = data[:, rng.permutation(data.n_vars)].copy()
    shuffled.X = sparse.csr_matrix(shuffled.X)
    shuffled.write_h5ad(tmp_path / "data.h5ad")
    by_gene = anndata.AnnData(sparse.csc_matrix(data.X), data.obs, data.var)
    for source in data, shuffled, by_gene, tmp_path / "data.h5ad":
        some = prepared(source, regulators=whole.genes[:2], targets=whole.genes[2:3])
        np.testing.assert_array_equal(all_values(some), all_values(whole)[:, :3])
        assert sparse.issparse(some.matrix) == (source is not data)
        np.testing.assert_array_equal(some.design.strata, whole.design.strata)
        used = rows[:, : whole.n_samples]
        np.testing.assert_allclose(some.design.remove(used), whole.design.remove(used), atol=1e-6)


@pytest.mark.parametrize("kind", ["counts", "triplicates", "cell types"])
def test_the_preset_and_the_switches_leave_the_data_alone(kind):
    values = null_data(kind, np.random.default_rng(3))
    values = values[:, values.std(axis=0) > 0]
    for options in OFF, {"preset": "paper"}:
        expression = prepared(named(values), **options)
        np.testing.assert_array_equal(all_values(expression), values)
        assert (expression.design.rank, expression.notes) == (0, [])


def test_clean_and_small_inputs_pass_untouched():
    rng = np.random.default_rng(0)
    hub = rng.normal(size=(100, 1))
    inputs = [
        mi3net.datasets.nine_genes().data.to_numpy(),
        rng.normal(8, 1, (60, 500)),
        rng.normal(size=(300, 3)) @ rng.normal(size=(3, 200)) + rng.normal(0, 0.1, (300, 200)),
        rng.normal(size=(3, 300)).repeat(20, axis=0) + rng.normal(0, 0.5, (60, 300)),
        np.sinh(2 * (hub + rng.normal(0, 0.5, (100, 100)))),
        rng.poisson(20 * np.exp(hub), (100, 6)),
        # A targeted panel, half of which follows one regulator.
        rng.poisson(50 * np.exp(hub * (np.arange(60) % 2) + rng.normal(0, 0.3, (100, 60)))),
        rng.poisson(0.7, (2000, 5)),
    ]
    for values in inputs:
        expression = prepared(named(values))
        np.testing.assert_array_equal(all_values(expression), values)
        assert (expression.design.rank, expression.notes) == (0, [])


class TestDepth:
    def test_size_factors_are_not_misled_by_abundant_or_regulated_genes(self):
        rng = np.random.default_rng(0)
        depths, treated = rng.lognormal(0, 0.5, 40), np.arange(40) % 2 == 1
        counts = null_designs.bulk_counts(40, 500, rng, depths)
        counts[treated, :100] *= 6
        counts[:, 100] = rng.lognormal(12, 1.5, 40)
        counts = counts[:, counts.min(axis=0) > 0]

        def error(factors):
            return np.log(factors / depths).std()

        median_of_ratios = np.exp(np.median(np.log(counts) - np.log(counts).mean(axis=0), axis=1))
        assert error(size_factors(counts)) < 0.04 < error(median_of_ratios) < error(counts.sum(axis=1))

    @pytest.mark.parametrize(
        ("n_samples", "level", "share"), [(100, 4, 0.25), (300, 4, 0.4), (1000, -1, 0.25)]
    )
    def test_a_broad_regulator_does_not_pass_for_depth(self, n_samples, level, share):
        rng = np.random.default_rng(0)
        regulator, depths = rng.normal(size=n_samples), rng.lognormal(0, 0.5, n_samples)
        rates = rng.normal(level, 1, 1000) + rng.normal(0, 0.3, (n_samples, 1000))
        rates[:, : int(1000 * share)] += 0.5 * regulator[:, None]
        counts = rng.poisson(np.exp(rates) * depths[:, None])

        def leak(factors):
            return abs(np.polyfit(regulator, np.log(factors / depths), 1)[0])

        assert leak(size_factors(counts)) < leak(counts.sum(axis=1)) / 5

    @pytest.mark.parametrize(
        "names", [["sizeFactor"], ["size_factors"], ["lib.size", "norm.factors"], ["total_counts"]]
    )
    def test_the_objects_own_factors_serve_even_a_few_genes(self, names):
        rng = np.random.default_rng(0)
        columns = {name: 1000 * rng.lognormal(0, 0.3, 30) for name in names}
        depths = np.prod(list(columns.values()), axis=0)
        found = size_factors(rng.poisson(100, (30, 4)), **columns)
        np.testing.assert_allclose(found, depths / np.median(depths), rtol=1e-5)

    def test_logs_are_taken_once_and_normalising_can_be_forced(self):
        counts = null_designs.bulk_counts(30, 300, np.random.default_rng(0))
        np.testing.assert_array_equal(all_values(prepared(counts, log=True)), all_values(prepared(counts)))
        linear = counts * np.pi
        assert not prepared(linear, drop_broken=False).notes
        assert np.median(all_values(prepared(linear, normalize=True)), axis=1).std() < 0.15

    def test_missing_values_in_unused_genes_do_no_harm(self):
        counts = null_designs.bulk_counts(300, 300, np.random.default_rng(0)).astype(float)
        lists = {"regulators": ["G1", "G2"], "targets": ["G3"]}
        before = all_values(prepared(counts, **lists))
        counts[np.arange(10), np.arange(10, 20)] = np.nan
        np.testing.assert_allclose(all_values(prepared(counts, **lists)), before, atol=0.05)

    def test_scaled_cells_are_recognised(self):
        counts, kinds = null_designs.cells(500, 300, 2, np.random.default_rng(0))
        logs = null_designs.log_normalised(counts[:, counts.any(axis=0)])
        design = prepared((logs - logs.mean(axis=0)) / logs.std(axis=0)).design
        assert pd.crosstab(kinds, design.groups).max().sum() > 490
        assert np.corrcoef(design.depth[:, 0], np.log(counts.sum(axis=1)))[0, 1] > 0.9


class TestCellStates:
    def test_types_are_found_also_among_more_cells_than_are_fitted(self, monkeypatch):
        monkeypatch.setattr("mi3net.data.design_step.states.CELLS_FITTED", 800)
        counts, kinds = null_designs.cells(2000, 400, 6, np.random.default_rng(0))
        groups = prepared(sparse.csr_matrix(counts)).design.groups
        assert 6 <= groups.max() + 1 <= 9
        assert pd.crosstab(kinds, groups).max().sum() > 1980

    def test_a_regulator_of_half_the_genes_is_no_cell_type(self):
        rng = np.random.default_rng(0)
        effects = np.outer(rng.normal(size=1000), rng.choice([0, 0, 0.8, -0.8], 300))
        counts = rng.poisson(np.exp(effects) * rng.lognormal(-1, 1, 300) * rng.lognormal(0, 0.4, (1000, 1)))
        assert not prepared(counts).design.groups.any()
        assert prepared(counts, cell_states=5).design.groups.max() == 4
        with pytest.raises(InputError, match="cell_states is 900"):
            prepared(counts, cell_states=900)

    def test_a_panel_of_markers_is_recognised_by_its_types(self):
        rng = np.random.default_rng(0)
        kinds, marks = rng.integers(4, size=(600, 1)), np.arange(80) % 4
        means = np.where(kinds == marks, np.where(marks == 0, 9, 3), 0.1)
        assert len(mi3net.cmi2ni(rng.poisson(means * rng.lognormal(0, 0.3, (600, 1)))).edges) <= 1

    def test_rank_edges_keeps_the_differences_between_types(self):
        counts = null_designs.cells(300, 300, 3, np.random.default_rng(0))[0]
        ranked = mi3net.rank_edges(counts, regulators=["G1", "G2"], targets=["G3", "G4"])
        assert not any("cell_states" in note for note in ranked.notes)

    def test_a_type_has_one_code_in_both_conditions(self):
        """The treatment moves all cells, and turns a mix of 90 to 10 round."""
        treated = np.arange(400) // 200
        kinds = (np.arange(400) % 200 < 20) ^ (treated == 1)
        cells = np.column_stack([10 * kinds, 30 * treated]) + np.random.default_rng(0).normal(size=(400, 2))
        matched = matched_states(cells, 2 * treated + kinds, treated)
        assert list(matched == matched[0]) == list(kinds == kinds[0])


class TestReplicates:
    def test_replicates_are_averaged_and_listed(self):
        values = null_designs.replicated(20, 3, 100, 0.3, np.random.default_rng(0))
        expression = prepared(named(values))
        np.testing.assert_allclose(all_values(expression), values.reshape(20, 3, 100).mean(axis=1))
        assert expression.dropped["replicates"] == [f"s{number}" for number in range(60) if number % 3]

    @pytest.mark.parametrize("kind", ["nine genes", "cells"])
    def test_exact_copies_count_once(self, kind):
        rng = np.random.default_rng(0)
        values = rng.normal(size=(300, 9))
        if kind == "cells":
            values = sparse.csr_matrix(null_designs.log_normalised(null_designs.cells(1500, 300, 1, rng)[0]))
        drawn = np.sort(rng.integers(values.shape[0], size=2 * values.shape[0]))
        once = prepared(values[np.unique(drawn)])
        np.testing.assert_array_equal(all_values(prepared(values[drawn])), all_values(once))

    def test_a_few_loosely_alike_samples_stay_apart(self):
        rng = np.random.default_rng(0)
        values = np.vstack([rng.normal(size=(60, 300)), null_designs.replicated(5, 2, 300, 0.9, rng)])
        assert prepared(values).n_samples == 70

    @pytest.mark.parametrize("n_sets", [3, 7])
    def test_replicates_of_a_few_conditions_are_compared_within_them(self, n_sets):
        values = null_designs.replicated(n_sets, 3, 300, 0.4, np.random.default_rng(0))
        net = mi3net.cmi2ni(values)
        assert (net.n_samples, len(net.edges)) == (3 * n_sets, 0)
        assert f"replicates of only {n_sets}" in net.notes[0]
        with pytest.warns(Mi3netWarning, match="too few to average"):
            mi3net.rank_edges(values, regulators=["G1", "G2"])


class TestBrokenSamples:
    @pytest.mark.parametrize("fault", [np.zeros_like, np.random.default_rng(0).permutation, np.exp2])
    def test_a_broken_sample_is_named_and_decides_nothing(self, fault):
        rng = np.random.default_rng(0)
        values = rng.normal(8, 2, 100) + rng.normal(0, 0.5, (60, 100))
        values[7] = fault(values[7])
        expression = prepared(named(values))
        np.testing.assert_array_equal(all_values(expression), np.delete(values, 7, axis=0))
        assert expression.dropped["broken_samples"] == ["s7"]
        assert "'s7'" in expression.notes[0]

    @pytest.mark.parametrize("kind", ["counts", "cell types"])
    def test_a_failed_library_is_left_out_unless_that_is_turned_off(self, kind):
        counts = null_data(kind, np.random.default_rng(0))
        counts[3], counts[5] = 0, np.random.default_rng(0).binomial(counts[5], 0.002)
        assert prepared(named(counts)).dropped["broken_samples"] == ["s3", "s5"]
        kept = prepared(named(counts), drop_broken=False, merge_replicates=False)
        assert kept.n_samples == len(counts)
        assert np.isfinite(kept.design.remove(all_values(kept).T)).all()

    def test_a_small_group_of_its_own_is_not_broken(self):
        rng = np.random.default_rng(0)
        values = rng.normal(size=(80, 100))
        values[:5] += rng.normal(0, 3, 100)
        assert prepared(values, merge_replicates=False).n_samples == 80
