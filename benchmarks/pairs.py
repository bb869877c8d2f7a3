"""The pair search: the cost of p-values, its estimates, Dask, and DREAM5.

Usage: python benchmarks/pairs.py [PART ...]
"""

import math
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from kernel import noise, seconds_of, share_of_limit
from measure import DATA, report, timed_command

import mi3net

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from reference import simulations

COMMAND = [sys.executable, "-m", "mi3net"]


def significance() -> None:
    rng = np.random.default_rng(0)
    cases = {
        "40 by 2,010": simulations.xor_among_nulls(rng),
        "100 by 2,000": noise(100, 2000, 336),
        "40 by 2,000, mixed": simulations.null_data("mixed", 300, rng, 40, 2000),
        "40 by 2,000, batch": simulations.confounded("batch", 300, rng, 40, 2000),
        "40 by 2,000, depth": simulations.confounded("depth", 300, rng, 40, 2000),
    }
    for name, (data, names) in cases.items():
        strata = list(names.get("sample_table", ())) or None
        plain, tested = seconds_of(data, **names), seconds_of(data, permutations=None, strata=strata, **names)
        report(f"p-values, {name}", seconds=tested, times_without=tested / plain)
    data, names = noise(2001, 368, 336)
    plain = seconds_of(data, given="R0000", **names)
    ratios = [
        seconds_of(data, 1, given="R0000", permutations=None, given_shuffles=count, **names) / plain
        for count in (0, 8)
    ]
    report("p-values, given, 2,000 by 368", times_without=ratios[0], with_cofactor_control=ratios[1])


def estimates() -> None:
    cases = [
        ((100, 2000, 336), {}),
        ((100, 2000, 336), {"score": "dmi3"}),
        ((200, 4000, 50), {}),
        ((30, 200, 20_000), {}),
        ((3000, 368, 336), {"given": "R0000"}),
    ]
    for shape, options in cases:
        data, names = noise(*shape)
        estimate = mi3net.search_pairs(data, dry_run=True, **names, **options)
        report(
            f"estimate, {shape} {options}",
            over_real=estimate.seconds / seconds_of(data, 1, permutations=None, **names, **options),
        )


def cluster() -> None:
    from distributed import Client

    data, names = noise(150, 2000, 336)
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        workers = seconds_of(data, 2, client=client, **names)
    report("two Dask workers", share_of_two_threads=seconds_of(data, 2, n_jobs=2, **names) / workers)


def dream5() -> None:
    folder = DATA / "dream5"
    gold = pd.read_table(folder / "net1_gold_standard.tsv.gz", header=None).set_index([0, 1])[2]
    triples = math.comb(195, 2) * (1643 - 195) + math.comb(195, 3)
    inputs = [
        folder / "net1_expression_data.tsv.gz",
        "--regulators",
        folder / "net1_transcription_factors.tsv",
    ]
    for score in ("mi3", "dmi3", "bn", "mi2"):
        for preset in ([], ["--preset", "paper"]):
            with tempfile.TemporaryDirectory() as scratch:
                run = timed_command(
                    [*COMMAND, "pairs", *inputs, "--score", score, *preset, "-o", f"{scratch}/models.mi3net"]
                )
                models = mi3net.load(f"{scratch}/models.mi3net")
            figures = {}
            for name, network in (
                ("best", models.network(alpha=1, acyclic=False)),
                ("drawn", models.network()),
            ):
                listed = gold.reindex(pd.MultiIndex.from_frame(network.edges[["source", "target"]])).dropna()
                figures[name] = f"{listed.sum():.0f} of {len(listed)} ({listed.mean():.3f})"
            if score in ("mi3", "bn"):
                shuffled = math.comb(195, 2) * models.params["permutations"]
                figures["share"] = share_of_limit(triples + shuffled, 805, run.seconds)
            report(
                f"DREAM5 1, {score} {' '.join(preset)}",
                seconds=run.seconds,
                GB=run.peak_bytes / 1e9,
                **figures,
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore", mi3net.Mi3netWarning)
    for part in (significance, estimates, cluster, dream5):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
