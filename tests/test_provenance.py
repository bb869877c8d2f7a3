"""A result describes itself: ``method(data, **result.params)`` gives it again, and it says what it used."""

import json
import warnings
from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest

import mi3net
from mi3net.api.table import METHODS
from mi3net.options import parameters
from reference.results import assert_same_result

DATA, TRUTH = mi3net.datasets.nine_genes(96)
NUMBERS = np.arange(len(DATA))
SAMPLES = pd.DataFrame(
    {
        "arm": np.where(NUMBERS % 2, "treated", "control"),
        "batch": pd.Categorical(NUMBERS // 6 % 16),
        "age": np.random.default_rng(0).normal(50, 10, len(DATA)),
        "person": NUMBERS // 16,
        "knockout": np.where(NUMBERS % 7, None, "x1"),
        "passed": NUMBERS % 11 > 0,
        "diagnosis": "confidential",
    },
    DATA.index,
)
PROBES = pd.DataFrame({"id": DATA.columns, "Gene Symbol": [*DATA.columns[:8], DATA.columns[7]], "chr": 1})

# These decide how a job runs, or belong to a file or an AnnData, and are no part of the trials below.
ELSEWHERE = {"n_jobs", "client", "checkpoint", "progress", "max_hours", "dry_run"}
ELSEWHERE |= {"genes", "sheet", "layer", "use_raw"}
# Each entry is one trial, for the methods that have its options. Every fixed choice is tried besides.
TRIALS = [
    {},
    {"samples": "passed", "keep_genes": list(DATA)[1:], "rng": 3},
    {"samples": "person=0,1,2,3", "covariates": ["batch", "AGE"]},
    {"samples": "passed=yes", "targets": ["u1", "u5"]},
    {"samples": NUMBERS > 9, "keep_genes": np.arange(9) > 0, "regulators": ["x2", "x3", "u1"]},
    {"samples": SAMPLES["passed"][::-1], "donor": "person", "perturbed": "knockout"},
    {"probe_map": PROBES, "collapse": "max_variance", "keep_genes": np.arange(9) != 7},
    {"probe_map": PROBES, "gene_symbols": "Gene Symbol", "collapse": "none"},
    {"most_variable": 6, "min_detected": 0.1, "log": False, "normalize": True},
    {"cell_states": 2, "merge_replicates": False, "drop_broken": False},
    {"subsamples": 2, "strata": "batch"},
    {"given": "x1", "min_mi": 0.01, "given_shuffles": 2, "top": 2},
    {"given": "x1", "estimator": "kernel", "bandwidth": 0.5, "permutations": 25},
    {"score": "dmi3", "bins": 3},
    {"threshold": 0.1, "unit": "bits", "max_order": 1, "near_copy": 0.9},
    {"max_tests": 5},
    {"rounds": 8, "known": TRUTH.set_axis(["a", "b"], axis=1), "known_columns": ["a", "b"]},
    {"condition": "person", "levels": [3, 1]},
]


def trials(name):
    declared = parameters(METHODS[name].function)
    choices = [{option: word} for option in declared.keys() - ELSEWHERE for word in declared[option].choices]
    fitting = [trial for trial in TRIALS if trial.keys() <= declared.keys()]
    needed = {"condition": "arm"} if "condition" in declared else {}
    return [{"sample_table": SAMPLES, **needed, **trial} for trial in [*fitting, *sorted(choices, key=str)]]


def assert_repeats(result, data=DATA):
    with warnings.catch_warnings(action="ignore", category=mi3net.Mi3netWarning):
        again = getattr(mi3net, result.method)(data, **json.loads(json.dumps(result.params)))
    # Notes speak of the options as they were given.
    assert_same_result(replace(again, notes=[]), replace(result, notes=[]))


@pytest.mark.parametrize("name", METHODS)
def test_every_option_has_a_trial(name):
    tried = {option for trial in trials(name) for option in trial}
    assert parameters(METHODS[name].function).keys() - tried - ELSEWHERE == set()


@pytest.mark.filterwarnings("ignore::mi3net.Mi3netWarning")
@pytest.mark.parametrize(
    ("name", "options"),
    [(name, trial) for name in METHODS for trial in trials(name)],
    ids=lambda value: value if isinstance(value, str) else "-".join(list(value)[1:]),
)
def test_params_give_the_result_again(name, options, tmp_path):
    METHODS[name].function(DATA, **options).save(tmp_path / "result.mi3net")
    assert_repeats(mi3net.load(tmp_path / "result.mi3net"))


@pytest.mark.parametrize("options", [{}, {"samples": "passed", "most_variable": 7}])
def test_a_groups_params_give_its_result_again(options):
    for result in mi3net.by_group(mi3net.cmi2ni, DATA, "arm", sample_table=SAMPLES, **options).values():
        assert_repeats(result)


def test_params_from_an_h5ad_file_give_the_result_again(tmp_path):
    adata = anndata.AnnData(DATA, obs=SAMPLES[["arm", "passed"]])
    options = {"sample_table": SAMPLES, "perturbed": "knockout", "covariates": (name for name in ["age"])}
    mi3net.tl.rank_edges(adata, mask_obs="passed", mask_var=np.arange(9) < 8, groupby="arm", **options)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    for result in mi3net.tl.result(anndata.read_h5ad(tmp_path / "cells.h5ad")).values():
        assert result.params["covariates"] == ["age"]
        assert_repeats(result, adata)


def test_an_automatic_threshold_is_repeated_on_sparse_noise():
    rng = np.random.default_rng(0)
    noise = rng.exponential(size=(100, 60)) * (rng.random((100, 60)) < 0.1)
    with warnings.catch_warnings(action="ignore", category=mi3net.Mi3netWarning):
        assert_repeats(mi3net.cmi2ni(noise), noise)


def test_a_result_names_its_samples_and_holds_no_path_or_unused_column(tmp_path):
    SAMPLES.to_csv(tmp_path / "samples.csv")
    for arm in ("treated", "control"):
        net = mi3net.cmi2ni(DATA, sample_table=tmp_path / "samples.csv", samples=f"arm={arm}")
        assert net.params["samples"] == f"arm={arm}"
        assert net.samples == list(DATA.index[SAMPLES["arm"] == arm])
        assert not any(secret in json.dumps(net.params) for secret in (tmp_path.name, "confidential"))


def test_a_result_names_the_probes_behind_each_gene():
    first, second = DATA.columns[7:]
    data = DATA.assign(**{second: DATA[second] + 100})
    assert mi3net.cmi2ni(data, probe_map=PROBES, collapse="max_mean").probes == {first: [second]}
    assert mi3net.cmi2ni(data, probe_map=PROBES, collapse="mean").probes == {first: [first, second]}
    repeated = data.rename(columns={second: first})
    assert mi3net.cmi2ni(repeated, collapse="max_mean").probes == {first: [f"{first}#2"]}


def test_a_numpy_generator_gives_a_seed_that_is_recorded():
    first, same, other = (mi3net.rank_edges(DATA, rng=np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert first.params == same.params != other.params
    assert_repeats(first)


def test_signs_follow_their_rows_when_the_table_is_sorted():
    models = mi3net.search_pairs(DATA * [1, -1, 1, -1, 1, -1, 1, -1, 1])
    expected = models.network().edges.set_index(["source", "target"])["sign"].sort_index()
    models.table = models.table.sort_values("score", ignore_index=True)
    assert set(expected) >= {-1, 1}
    assert models.network().edges.set_index(["source", "target"])["sign"].sort_index().equals(expected)
