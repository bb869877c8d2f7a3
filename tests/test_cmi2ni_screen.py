"""The lower bound by which cmi2ni's float32 screen skips whole chunks of regulators."""

import numpy as np
import pytest

from mi3net.methods.cmi2ni import screen
from mi3net.methods.cmi2ni.graph import Graph


@pytest.mark.parametrize("largest", [False, True])
@pytest.mark.parametrize("inclusive", [False, True])
@pytest.mark.parametrize("lowest_loading", [-1, 0])
def test_a_shortlist_holds_the_gene_that_decides(lowest_loading, inclusive, largest):
    rng = np.random.default_rng(0)
    n_genes = 700  # five chunks, and part of a sixth
    values = rng.uniform(lowest_loading, 1, (n_genes, 4)) @ rng.normal(size=(4, 90))
    values += rng.normal(size=values.shape) * rng.uniform(0.1, 1.5, (n_genes, 1))
    correlation, genes = np.corrcoef(values), np.arange(n_genes)
    linked = (np.abs(correlation) > 0.3) & ~np.eye(n_genes, dtype=bool)
    targets, sources = (ends.astype(np.int32) for ends in np.nonzero(np.tril(linked)))
    graph = Graph.of(n_genes, genes, sources, targets)
    some = rng.choice(len(sources), 3000, replace=False)
    sources, targets = sources[some], targets[some]

    options = {"inclusive": inclusive, "largest": largest, "near_copy": 1.0}
    shortlists, lengths = screen.shortlist(
        correlation, genes, graph.bits, sources, targets, np.arange(len(some)), **options
    )

    common = linked[sources] & linked[targets]
    x, y = (np.where(common, correlation[ends], np.nan) for ends in (sources, targets))
    a, b, c = 1 - x**2, 1 - y**2, correlation[sources, targets, None] - x * y
    q = c**2 / (a * b - c**2)
    measure = np.log1p(q / a) + np.log1p(q / b) if inclusive else np.log1p(q)
    deciding = np.nanargmin(-measure if largest else measure, axis=1)
    listed = np.arange(screen.SHORTLIST) < lengths[:, None]
    found = (listed & (shortlists == deciding[:, None])).any(axis=1)
    assert found[lengths >= 0].all()
    assert common[np.nonzero(listed)[0], shortlists[listed]].all()
    assert np.mean((lengths > 0) & (lengths <= 3)) > 0.8
