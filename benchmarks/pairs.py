"""The pair search with default settings: its speed, its estimates, and its precision on known networks.

Usage: python benchmarks/pairs.py [PART ...]. Without a part, all run but `kang`, `leukaemia` and `cells`,
which take minutes each. The kernel's own benchmarks are in kernel.py.
"""

import math
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
from kernel import noise, share_of_limit
from measure import DATA, report, timed, timed_command
from public_data import compendium, dream5
from scipy import sparse

import mi3net

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from reference import simulations

COMMAND = [sys.executable, "-m", "mi3net", "pairs"]


def seconds_of(data: pd.DataFrame, repeats: int = 3, **options: Any) -> float:
    return timed(lambda: mi3net.search_pairs(data, progress=False, **options), repeats).seconds


def speed() -> None:
    """Against a float32 kernel search that ran at the machine's full matrix-product rate."""
    for shape in ((100, 2000, 336), (200, 4000, 336), (400, 4000, 336), (100, 2000, 2000), (200, 4000, 2000)):
        data, names = noise(*shape)
        models = math.comb(shape[0], 2) * shape[1]
        plain, tested = seconds_of(data, permutations=0, **names), seconds_of(data, 2, **names)
        report(
            "{} by {}, {} samples".format(*shape),
            seconds=plain,
            models_per_second=models / plain,
            times_the_kernels_limit=share_of_limit(models, shape[2], plain),
            with_p_values=tested / plain,
        )


def significance() -> None:
    """Tests cost the most where there are few regulators, and where every target has some."""
    rng = np.random.default_rng(0)
    data = mi3net.datasets.gates(2100, n_regulators=100, n_samples=336).data
    cases = {
        "40 by 2,010": simulations.xor_among_nulls(rng),
        "100 by 2,000 gates": (data, {"regulators": data.columns[:100], "targets": data.columns[100:]}),
    }
    for name, (data, names) in cases.items():
        report(name, with_p_values=seconds_of(data, **names) / seconds_of(data, permutations=0, **names))
    for shape in ((2001, 368, 336), (40, 2000, 336)):
        data, names = noise(*shape)
        plain, tested, whole = (
            seconds_of(data, given="R0000", **names, **options)
            for options in ({"permutations": 0}, {"given_shuffles": 0}, {})
        )
        report(
            "given, {} by {}".format(*shape),
            seconds=whole,
            with_p_values=tested / plain,
            with_cofactors=whole / tested,
        )


def estimates() -> None:
    cases = [
        ((300, 2000, 336), {}),
        ((100, 2000, 336), {"score": "dmi3"}),
        ((400, 4000, 50), {}),
        ((30, 200, 20_000), {}),
        ((5000, 2000, 336), {"given": "R0000"}),
    ]
    for shape, options in cases:
        data, names = noise(*shape)
        estimate = mi3net.search_pairs(data, dry_run=True, **names, **options)
        report(
            f"estimate, {shape} {options}",
            over_real=estimate.seconds / seconds_of(data, 2, **names, **options),
        )


def cluster() -> None:
    from distributed import Client

    data, names = noise(600, 4000, 336)
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        workers = seconds_of(data, 2, client=client, **names)
    report("two Dask workers", share_of_two_threads=seconds_of(data, 2, n_jobs=2, **names) / workers)


def precision() -> None:
    """Of both edges of each best model, and of the edges that ``network()`` draws.

    Only the edges that DREAM's gold standard lists count. Elsewhere, all of a target with a known edge do.
    """
    for name, problem in (("DREAM5 1", dream5(1)), ("PRECISE", compendium("precise"))):
        gold = problem.truth.set_index(["source", "target"])
        targets = problem.expression.columns.intersection(problem.truth["target"])
        for choice in ({"score": "mi3"}, {"score": "bn"}, {"score": "mi2"}, {"preset": "paper"}):
            options = {"regulators": problem.regulators, "targets": targets, **choice}
            run = timed(lambda: mi3net.search_pairs(problem.expression, progress=False, **options))  # noqa: B023
            figures = {}
            for kind, assembly in (("best", {"alpha": 1, "acyclic": False}), ("drawn", {})):
                edges = pd.MultiIndex.from_frame(run.result.network(**assembly).edges[["source", "target"]])
                true = gold["weight"].reindex(edges).dropna() if "weight" in gold else edges.isin(gold.index)
                figures[kind] = f"{true.sum():.0f} of {len(true)} ({true.mean():.3f})"
            report(f"{name}, {choice}", seconds=run.seconds, **figures)


def _whole_run(name: str, scratch: str, *arguments: object) -> None:
    """The command from start to exit, with default settings."""
    print(timed_command([*COMMAND, *arguments, "--dry-run"], cwd=scratch).result, end="")
    run = timed_command([*COMMAND, *arguments, "-o", "models.mi3net"], cwd=scratch)
    table = mi3net.load(f"{scratch}/models.mi3net").table
    logic = table.loc[table["rank"] == 1, "logic"].value_counts().to_dict()
    report(name, seconds=run.seconds, cpu_seconds=run.cpu_seconds, GB=run.peak_bytes / 1e9, logic=logic)


def kang() -> None:
    """All transcription factors against all genes, in raw counts of 2,000 blood cells."""
    with tempfile.TemporaryDirectory() as scratch:
        _whole_run("kang", scratch, DATA / "kang", "--regulators", DATA / "annotation/human_tfs.txt")


def leukaemia() -> None:
    """The ALL data: the 1,500 most variable probes against all 12,625."""
    with tempfile.TemporaryDirectory() as scratch:
        script = 'data(ALL, package = "ALL"); write.csv(Biobase::exprs(ALL), "all.csv")'
        subprocess.run(["Rscript", "-e", script], cwd=scratch, check=True, capture_output=True)
        probes = pd.read_csv(f"{scratch}/all.csv", index_col=0).var(axis=1).nlargest(1500).index
        Path(scratch, "regulators.txt").write_text("\n".join(probes))
        _whole_run("ALL", scratch, "all.csv", "--regulators", "regulators.txt")


def cells() -> None:
    """100 regulators against 1,000 genes, in 100,000 cells that are drawn like those of ``kang``."""
    rng = np.random.default_rng(0)
    real = mi3net.read(DATA / "kang")
    kinds = pd.read_table(DATA / "kang/cells.tsv").groupby(["condition", "cell_type"]).ngroup().to_numpy()
    genes = np.argsort(-real.X.getnnz(axis=0), kind="stable")[:2200:2]
    counts = real.X[:, genes].toarray()
    shares = pd.DataFrame(counts).groupby(kinds).sum().to_numpy()
    rates = shares[kinds] / shares[kinds].sum(axis=1, keepdims=True) * counts.sum(axis=1, keepdims=True)
    matrix = sparse.vstack([sparse.csr_matrix(rng.poisson(rates), dtype=np.float32) for _ in range(50)])
    with tempfile.TemporaryDirectory() as scratch:
        anndata.AnnData(matrix, var=pd.DataFrame(index=real.var_names[genes])).write(f"{scratch}/cells.h5ad")
        Path(scratch, "regulators.txt").write_text("\n".join(real.var_names[genes[::11]]))
        Path(scratch, "targets.txt").write_text("\n".join(real.var_names[np.delete(genes, np.s_[::11])]))
        lists = ("--regulators", "regulators.txt", "--targets", "targets.txt")
        _whole_run("100,000 cells", scratch, "cells.h5ad", *lists)


if __name__ == "__main__":
    warnings.simplefilter("ignore", mi3net.Mi3netWarning)
    quick = [speed, significance, estimates, cluster, precision]
    for part in [*quick, kang, leukaemia, cells]:
        if part.__name__ in sys.argv or (len(sys.argv) == 1 and part in quick):
            part()
