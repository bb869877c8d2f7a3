"""A small job for each method, for the tests of how jobs run."""

import pytest
from pandas.testing import assert_frame_equal

import mi3net
from mi3net.api.table import METHODS

DATA = mi3net.datasets.gates(40, n_samples=80).data
JOBS = {
    "search_pairs": {"subsamples": 2, "permutations": 30},
    "cmi2ni": {"subsamples": 2},
    "rank_edges": {},
    "compare_edges": {
        "condition": "arm",
        "sample_table": {"arm": dict(zip(DATA.index, "ab" * 40, strict=True))},
    },
}
# The data's shape, the options, and a stage with several blocks.
LONGER_JOBS = {
    "search_pairs": ({"n_genes": 300, "n_samples": 200}, {}, "Search"),
    "cmi2ni": ({"n_genes": 1200, "n_samples": 60}, {"subsamples": 6}, "Half-samples"),
    "rank_edges": (
        {"n_genes": 1200, "n_regulators": 9},
        {"regulators": ["R1", "R2", "R3"], "rounds": 12},
        "Ranking edges",
    ),
}
methods = pytest.mark.parametrize("method", METHODS)


def run(method, data=DATA, **options):
    return getattr(mi3net, method)(data, **JOBS[method] | options)


def assert_same(found, expected):
    assert len(expected.to_frame())
    assert_frame_equal(found.to_frame(), expected.to_frame(), check_exact=True)
