"""The kernel estimators beside this machine's float32 matrix-product rate.

Usage: python benchmarks/kernel.py [PART ...]. Without a part, all but `genome` run.
"""

import math
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from measure import DATA, report, timed, timed_command
from public_data import compendium, dream5
from threadpoolctl import threadpool_info, threadpool_limits

import mi3net
from mi3net.estimators.kernel import exact as kernel

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from reference import simulations

COMMAND = [sys.executable, "-m", "mi3net"]
PAPER = {"preset": "paper", "estimator": "exact"}


def product_rate() -> float:
    """Flops per second on all cores: the best of one threaded product, and of one product on each core."""
    matrix, cores = (
        np.random.default_rng(0).random((4096, 4096), dtype=np.float32),
        len(os.sched_getaffinity(0)),
    )
    threaded = timed(lambda: matrix @ matrix, repeats=3).seconds
    with threadpool_limits(1), ThreadPoolExecutor(cores) as pool:
        apart = timed(lambda: list(pool.map(lambda _: matrix @ matrix, range(cores))), repeats=3).seconds
    return 2 * len(matrix) ** 3 / min(threaded, apart / cores)


def share_of_limit(triples: float, n_samples: int, seconds: float) -> float:
    return triples * 2 * n_samples**2 / seconds / product_rate()


def noise(n_regulators: int, n_targets: int, n_samples: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    rng = np.random.default_rng(0)
    return simulations.frame(
        rng.normal(size=(n_regulators, n_samples)), rng.normal(size=(n_targets, n_samples))
    )


def seconds_of(data: pd.DataFrame, repeats: int = 3, **options: Any) -> float:
    options = {"estimator": "kernel", "permutations": 0, "progress": False} | options
    return timed(lambda: mi3net.search_pairs(data, **options), repeats).seconds


def _paper(n_regulators: int, n_targets: int, n_samples: int, repeats: int = 3) -> float:
    """Report the paper's search on noise, and return its models a second."""
    data, names = noise(n_regulators, n_targets, n_samples)
    models, seconds = math.comb(n_regulators, 2) * n_targets, seconds_of(data, repeats, **PAPER, **names)
    report(
        f"{n_regulators} by {n_targets}, {n_samples} samples",
        seconds=seconds,
        models_per_second=models / seconds,
        times_float32=share_of_limit(models, n_samples, seconds),
    )
    return models / seconds


def limit() -> None:
    _paper(100, 2000, 128)
    rate = _paper(100, 2000, 336)
    _paper(100, 2000, 805, repeats=1)
    loop = float(timed_command(["Rscript", Path(__file__).with_name("pairs_loop.R"), 336]).result)
    report("a plain R loop, 336 samples", models_per_second=loop, we_are_times_as_fast=rate / loop)


def shapes() -> None:
    _paper(200, 4000, 30)
    _paper(1500, 1, 336)
    _paper(40, 1000, 2000, repeats=1)
    data, names = noise(9001, 368, 336)
    seconds = seconds_of(data, 1, given="R0000", **PAPER, **names)
    report("given, 9,000 by 368", seconds=seconds, times_float32=share_of_limit(2 * 9000 * 368, 336, seconds))


def variants() -> None:
    """The other scores, and the float32 sums of a processor without byte products."""
    data, names = noise(100, 2000, 336)
    mi3 = seconds_of(data, 2, **PAPER, **names)
    for score in ("dmi3", "bn", "mi2"):
        report(score, times_as_fast_as_mi3=mi3 / seconds_of(data, 2, score=score, **PAPER, **names))
    with patch.object(kernel, "HAS_INSTRUCTION", False):
        seconds = seconds_of(data, 1, **PAPER, **names)
    report("without bytes", times_float32=share_of_limit(math.comb(100, 2) * 2000, 336, seconds))


def agreement() -> None:
    """Bytes against a search with no screen, on public data that played no part in setting the margin."""
    cells = mi3net.read(DATA / "kang")[:300].to_df().sparse.to_dense()
    cells = cells.loc[:, (cells > 0).sum() >= 5]
    ecoli = dream5(3).expression[:300]
    sets = {
        "E. coli arrays": ecoli,
        "PRECISE as TPM, heavy-tailed": 2 ** compendium("precise").expression,
        "yeast arrays": compendium("yeast").expression,
        "raw counts of cells, tied": cells,
        "the same, detected or not": (cells > 0).astype(float),
        "E. coli, above its median or not": (ecoli > ecoli.median()).astype(float),
    }
    for name, data in sets.items():
        data = data.loc[:, data.std() > 0].sample(360, axis=1, random_state=0)
        options = {"regulators": data.columns[:60], "targets": data.columns[60:], "progress": False, **PAPER}
        screened = timed(partial(mi3net.search_pairs, data, **options), repeats=2)
        with patch.object(kernel.Kernel, "screen", lambda self: self):
            plain = timed(partial(mi3net.search_pairs, data, **options))
        ours, theirs = screened.result.table, plain.result.table
        model = ["target", "regulator_1", "regulator_2"]
        report(
            name,
            models=len(ours),
            different=int((ours[model] != theirs[model]).any(axis=1).sum()),
            largest_score_difference=(ours["score"] - theirs["score"]).abs().max(),
            times_as_fast=plain.cpu_seconds / screened.cpu_seconds,
        )


def grid() -> None:
    data, names = noise(20, 128, 50_000)
    seconds = seconds_of(data, 1, top=1, estimator="grid", **names)
    tenth = seconds_of(data[:5000], top=1, estimator="grid", **names)
    at_limit = math.comb(20, 2) * 128 * 2 * 50_000**2 / product_rate()
    report(
        "grid, 20 by 128",
        seconds=seconds,
        times_exact_at_the_float32_limit=at_limit / seconds,
        times_5000_cells=seconds / tenth,
    )


def grid_accuracy() -> None:
    for kind, transform in (("mixed", "rank"), ("mixed", "standardize"), ("sparse", "rank")):
        rng = np.random.default_rng(1)
        latent = rng.normal(size=(12, 5000))
        first, second = np.transpose([rng.choice(12, 2, replace=False) for _ in range(60)])
        signal = np.where(
            np.arange(60)[:, None] % 2, latent[first] + latent[second], latent[first] * latent[second]
        )
        targets = signal + rng.choice([0.3, 1, 2], (60, 1)) * rng.normal(size=signal.shape)
        data, names = simulations.frame(
            simulations.shaped(latent, kind, rng), simulations.shaped(targets, kind, rng)
        )
        options = {"permutations": 0, "transform": transform, "top": 66, **names}
        approximate, exact = (
            mi3net.search_pairs(data, estimator=name, **options).table for name in ("grid", "exact")
        )
        both = approximate.merge(exact, on=["target", "regulator_1", "regulator_2"])
        report(
            f"grid against exact, {kind}, {transform}",
            largest_error_bits=(both["score_x"] - both["score_y"]).abs().max(),
            same_best_pair=(both.loc[both["rank_y"] == 1, "rank_x"] == 1).mean(),
        )


def genome() -> None:
    """The ALL data: the 1,500 most variable probes as regulators of the next 1,000."""
    with tempfile.TemporaryDirectory() as scratch:
        script = 'data(ALL, package = "ALL"); write.csv(Biobase::exprs(ALL), "all.csv")'
        subprocess.run(["Rscript", "-e", script], cwd=scratch, check=True, capture_output=True)
        probes = pd.read_csv(f"{scratch}/all.csv", index_col=0).var(axis=1).sort_values(ascending=False).index
        Path(scratch, "regulators.txt").write_text("\n".join(probes[:1500]))
        Path(scratch, "targets.txt").write_text("\n".join(probes[1500:2500]))
        command = [
            *COMMAND,
            "pairs",
            "all.csv",
            "--regulators",
            "regulators.txt",
            "--targets",
            "targets.txt",
            "--preset",
            "paper",
        ]
        print(timed_command([*command, "--dry-run"], cwd=scratch).result, end="")
        run = timed_command(command, cwd=scratch)
    share = share_of_limit(math.comb(1500, 2) * 1000, 128, run.seconds)
    report("ALL, 1,500 by 1,000", seconds=run.seconds, GB=run.peak_bytes / 1e9, times_float32=share)


if __name__ == "__main__":
    warnings.simplefilter("ignore", mi3net.Mi3netWarning)
    parts: list[Callable[[], None]] = [limit, shapes, variants, agreement, grid, grid_accuracy]
    report(
        "machine",
        GFLOPS=product_rate() / 1e9,
        bytes=kernel.HAS_INSTRUCTION,
        BLAS=threadpool_info()[0].get("architecture"),
    )
    for part in [*parts, genome]:
        if part.__name__ in sys.argv or (len(sys.argv) == 1 and part is not genome):
            part()
