"""Time, memory and false discoveries of rank_edges.

python benchmarks/ranking.py [dream5] [cells] [known] [chance] [kang]
"""

import argparse
import logging
import os
import sys
import tempfile
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import peers
from measure import DATA, report, timed, timed_command
from public_data import compendium, dream5, half_known
from ranking_accuracy import ranked
from scipy import sparse
from threadpoolctl import threadpool_limits

import mi3net

REGULATORS, GENES, KNOWN = 1_500, 20_000, 40_000
DRAWS = 50

_JOB = f"""
import sys, mi3net
options = dict(regulators=[f"g{{gene}}" for gene in range({REGULATORS})], progress=False)
options["known"] = sys.argv[2] if len(sys.argv) > 2 else None
estimate = mi3net.rank_edges(sys.argv[1], dry_run=True, **options)
best = mi3net.rank_edges(sys.argv[1], **options).edges.head({GENES - REGULATORS})
source, target = (best[end].astype(str).str[1:].astype(int) for end in ("source", "target"))
print(estimate.seconds, estimate.memory_bytes, (target % {REGULATORS} == source).mean())
"""


def beside_peers() -> None:
    """CPU seconds on one thread, after a small run that loads each method's libraries."""
    os.environ["RAYON_NUM_THREADS"] = "1"
    problem = dream5(1)
    few = problem.regulators[:5]
    small = replace(problem, expression=problem.expression[few], regulators=few)
    ours = partial(ranked, n_jobs=1)
    with threadpool_limits(1):
        alone, informed = (timed(partial(ours, job), 3).cpu_seconds for job in (problem, half_known(problem)))
        report("DREAM5 network 1, rank_edges", cpu_seconds=alone, with_known=informed)
        for peer in (peers.rustscenic, peers.portia):
            peer(small)
            seconds = timed(partial(peer, problem)).cpu_seconds
            report(f"DREAM5 network 1, {peer.__name__}", cpu_seconds=seconds, times_as_long=seconds / alone)


def _cells(n_cells: int, level: float) -> anndata.AnnData:
    """Log counts in which gene g follows regulator g modulo their number."""
    rng = np.random.default_rng(0)
    pieces = []
    for _ in range(n_cells // 250):
        activity = rng.standard_normal((250, REGULATORS), dtype=np.float32)
        counts = rng.poisson(level * np.exp(activity)[:, np.arange(GENES) % REGULATORS])
        pieces.append(sparse.csr_matrix(counts, dtype=np.float32).log1p())
    cells = anndata.AnnData(sparse.vstack(pieces, format="csr"))
    cells.var_names = [f"g{gene}" for gene in range(GENES)]
    return cells


def _whole_process(name: str, *paths: Path) -> None:
    """On all cores, from an h5ad file to the sorted edges."""
    run = timed_command([sys.executable, "-c", _JOB, *paths])
    seconds, memory, planted = map(float, run.result.split())
    report(
        f"{REGULATORS:,} regulators, {GENES:,} genes, {name}",
        seconds=run.seconds,
        estimated_seconds=seconds,
        cpu_seconds=run.cpu_seconds,
        peak_GB=run.peak_bytes / 1e9,
        estimated_GB=memory / 1e9,
        planted_share_of_top=planted,
    )


def on_sparse_cells() -> None:
    """A tenth of the counts are not zero."""
    with tempfile.TemporaryDirectory() as folder:
        _cells(10_000, level=0.067).write_h5ad(path := Path(folder, "cells.h5ad"))
        _whole_process("10,000 cells", path)


def with_known_edges() -> None:
    """The costliest case: few samples, and known edges that mention most genes. A quarter of them is true."""
    rng = np.random.default_rng(0)
    targets = np.concatenate([rng.permutation(GENES)[: KNOWN // 4], rng.integers(GENES, size=KNOWN * 3 // 4)])
    sources = np.where(
        np.arange(KNOWN) < KNOWN // 4, targets % REGULATORS, rng.integers(REGULATORS, size=KNOWN)
    )
    edges = "g" + pd.DataFrame({"source": sources, "target": targets}).astype(str)
    with tempfile.TemporaryDirectory() as folder:
        _cells(500, level=1).write_h5ad(path := Path(folder, "cells.h5ad"))
        edges.to_csv(known := Path(folder, "known.csv"), index=False)
        _whole_process("500 samples", path)
        _whole_process(f"500 samples, {KNOWN:,} known edges", path, known)


def by_chance() -> None:
    """Real genes, each shuffled on its own: 600 in each draw, of which 100 are regulators."""
    rng = np.random.default_rng(0)
    precise = compendium("precise").expression.to_numpy()
    kang = mi3net.read(DATA / "kang").X.toarray()
    sets = {
        "PRECISE": precise,
        "30 of its samples": precise[::9][:30],
        "kang": kang,
        "200 of its cells": kang[::10],
    }
    for name, values in sets.items():
        with_edge = 0
        for _ in range(DRAWS):
            genes = values[:, rng.choice(values.shape[1], 600, replace=False)]
            data = pd.DataFrame(rng.permuted(genes, axis=0)).add_prefix("g")
            net = mi3net.rank_edges(data, regulators=data.columns[:100], rounds=24, progress=False)
            with_edge += bool((net.edges["q_value"] < 0.05).any())
        report(name, draws=DRAWS, with_an_edge=with_edge)


def on_kang() -> None:
    """How many edges rest on five cells or fewer that detect both genes."""
    cells = mi3net.read(DATA / "kang")
    factors = mi3net.datasets.transcription_factors()
    run = timed(partial(mi3net.rank_edges, cells, regulators=factors, progress=False))
    edges, detected = run.result.edges, sparse.csc_array(cells.X > 0)
    for name, chosen in {"q < 0.05": edges[edges["q_value"] < 0.05], "heaviest": edges.head(1000)}.items():
        source, target = (
            detected[:, cells.var_names.get_indexer(chosen[end])] for end in ("source", "target")
        )
        few = (source.multiply(target).sum(axis=0) <= 5) & (chosen["sign"] > 0)
        report(
            f"kang, {name}", edges=len(chosen), regulators=chosen["source"].nunique(), on_few_cells=few.mean()
        )
    report("kang", pairs=len(edges), cpu_seconds=run.cpu_seconds)


if __name__ == "__main__":
    parts = {
        "dream5": beside_peers,
        "cells": on_sparse_cells,
        "known": with_known_edges,
        "chance": by_chance,
        "kang": on_kang,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=" or ".join(parts))
    warnings.simplefilter("ignore", mi3net.Mi3netWarning)
    logging.getLogger("mi3net").setLevel(logging.ERROR)
    for part in parser.parse_args().parts:
        parts[part]()
