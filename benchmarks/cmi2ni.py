"""Time and memory of cmi2ni: beside two PC skeletons, in tests a second, and on whole genomes.

python benchmarks/cmi2ni.py [bnlearn] [causal-learn] [dense] [rates] [ecoli] [all] [--rscript PATH]

The bnlearn part needs an R with bnlearn, and the all part one with Bioconductor's ALL package.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import DATA, report, timed, timed_command
from public_data import dream5
from scipy.special import ndtr

import mi3net

_WHOLE_JOB = """
import sys, mi3net
data = mi3net.read(sys.argv[1], genes=sys.argv[2]).to_df()
options = dict(regulators=data.var().nlargest(int(sys.argv[3])).index, progress=False)
estimate, net = mi3net.cmi2ni(data, dry_run=True, **options), mi3net.cmi2ni(data, **options)
print(estimate.seconds, estimate.memory_bytes, net.order, net.stopped, net.orders["edges"].iloc[-1])
"""


def _ours(n_genes: int) -> tuple[pd.DataFrame, float, float]:
    """The data, our seconds, and the level at which Fisher's z test has the same threshold as ours."""
    data = dream5(1).expression.iloc[:, :n_genes]
    run = timed(lambda: mi3net.cmi2ni(data, max_order=1, progress=False), repeats=10)
    net = run.result
    report(f"cmi2ni, {n_genes} genes, order 1", seconds=run.seconds, edges=len(net.edges))
    r = math.sqrt(-math.expm1(-2 * net.threshold))
    return data, run.seconds, 2 * ndtr(-math.atanh(r) * math.sqrt(len(data) - 3))


def beside_bnlearn(arguments: argparse.Namespace) -> None:
    data, ours, alpha = _ours(arguments.genes)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "expression.tsv"
        data.to_csv(path, sep="\t", index=False)
        run = timed_command([arguments.rscript, Path(__file__).with_name("cmi2ni_bnlearn.R"), path, alpha])
    seconds, edges = run.result.split()
    report(
        "bnlearn pc.stable",
        seconds=float(seconds),
        edges=edges,
        alpha=alpha,
        ratio=round(float(seconds) / ours),
    )


def beside_causal_learn(arguments: argparse.Namespace) -> None:
    from causallearn.utils.cit import CIT
    from causallearn.utils.PCUtils.SkeletonDiscovery import skeleton_discovery

    data, ours, alpha = _ours(arguments.genes)
    values = data.to_numpy()
    run = timed(
        lambda: skeleton_discovery(values, alpha, CIT(values, "fisherz"), show_progress=False, max_k=1)
    )
    edges = (run.result.G.graph != 0).sum() // 2
    report(
        "causal-learn skeleton",
        seconds=run.seconds,
        edges=edges,
        alpha=alpha,
        ratio=round(run.seconds / ours),
    )


def _rate(name: str, data: pd.DataFrame, order: int, **options: Any) -> None:
    """An order's time runs from the end of the one before it, so it holds its counting and its retests."""

    def job() -> tuple[Any, float]:
        ends = {}
        net = mi3net.cmi2ni(
            data,
            max_order=order,
            progress=lambda stage, _: ends.update({stage.partition(",")[0]: time.perf_counter()}),
            **options,
        )
        return net, ends[f"Order {order}"] - ends[f"Order {order - 1}"]

    run = timed(job, repeats=3)
    net, seconds = run.result
    tests = net.orders["tests"]
    report(
        name,
        tests=float(tests[order]),
        order_seconds=seconds,
        tests_a_second=tests[order] / seconds,
        call_seconds=run.seconds,
        call_cpu_seconds=run.cpu_seconds,
        tests_a_second_of_the_call=tests[1:].sum() / run.seconds,
    )


def dense(_: argparse.Namespace) -> None:
    """3,000 genes under six strong factors, on 260 samples: order 1 alone, and the whole default call."""
    rng = np.random.default_rng(1)
    for name, loadings in (
        ("of either sign", rng.normal(size=(6, 3000))),
        ("positive", rng.random((6, 3000))),
    ):
        data = rng.normal(size=(260, 6)) @ loadings + rng.normal(size=(260, 3000))
        for max_order in (1, None):
            with warnings.catch_warnings(action="ignore", category=mi3net.Mi3netWarning):
                run = timed(partial(mi3net.cmi2ni, data, max_order=max_order, progress=False), repeats=3)
            tests = run.result.orders["tests"]
            report(
                f"six factors, loadings {name}, max_order {max_order}",
                order_1_tests=float(tests[1]),
                later_tests=float(tests[2:].sum()),
                call_seconds=run.seconds,
                call_cpu_seconds=run.cpu_seconds,
                order_1_tests_a_second_of_the_call=tests[1] / run.seconds,
            )


def rates(_: argparse.Namespace) -> None:
    ecoli = dream5(3)
    _rate("E. coli, order 1", ecoli.expression, 1)
    with warnings.catch_warnings(action="ignore", category=mi3net.Mi3netWarning):  # the maximum is dense
        _rate(
            "E. coli, regulators, max, order 2",
            ecoli.expression,
            2,
            regulators=ecoli.regulators,
            combine="max",
        )


def _whole_job(name: str, path: Path, genes: str, n_regulators: int) -> None:
    """A whole process with default settings, from the text file to the result."""
    run = timed_command([sys.executable, "-c", _WHOLE_JOB, path, genes, n_regulators])
    seconds, memory, order, stopped, edges = run.result.split()
    report(
        name,
        seconds=run.seconds,
        cpu_seconds=run.cpu_seconds,
        peak_GB=run.peak_bytes / 1e9,
        estimated_seconds_of_the_call=float(seconds),
        estimated_GB=int(memory) / 1e9,
        order=order,
        stopped=stopped,
        edges=edges,
    )


def on_ecoli(_: argparse.Namespace) -> None:
    _whole_job("E. coli, 4,511 genes", DATA / "dream5/net3_expression_data.tsv.gz", "columns", 4511)


def on_all(arguments: argparse.Namespace) -> None:
    write = 'data(ALL, package = "ALL"); write.csv(Biobase::exprs(ALL), commandArgs(TRUE))'
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "all.csv"
        subprocess.run([arguments.all_rscript, "-e", write, path], check=True)
        _whole_job("ALL, 12,625 probes, 1,500 regulators", path, "rows", 1500)


if __name__ == "__main__":
    parts = {
        "bnlearn": beside_bnlearn,
        "causal-learn": beside_causal_learn,
        "dense": dense,
        "rates": rates,
        "ecoli": on_ecoli,
        "all": on_all,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--rscript", default="Rscript", help="the Rscript that has bnlearn")
    parser.add_argument("--all-rscript", default="Rscript", help="the Rscript that has ALL")
    parser.add_argument("--genes", type=int, default=300, help="genes of DREAM5 network 1 for the peers")
    given = parser.parse_args()
    for part in given.parts:
        parts[part](given)
