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
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import report, timed, timed_command
from threadpoolctl import threadpool_info, threadpool_limits

import mi3net

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from reference import simulations

COMMAND = [sys.executable, "-m", "mi3net"]


def product_rate() -> float:
    """Flops per second on all cores: the best of one threaded product, and of one product on each core."""
    matrix, cores = np.random.default_rng(0).random((4096, 4096), dtype=np.float32), os.cpu_count()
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


def limit() -> None:
    data, names = noise(100, 2000, 336)
    models = math.comb(100, 2) * 2000
    seconds = seconds_of(data, **names)
    rate = models / seconds
    loop = float(timed_command(["Rscript", Path(__file__).with_name("pairs_loop.R"), 336]).result)
    report(
        "100 by 2,000",
        seconds=seconds,
        models_per_second=rate,
        share=share_of_limit(models, 336, seconds),
        r_loop=loop,
        times_r=rate / loop,
    )
    for score in ("dmi3", "bn", "mi2"):
        report(score, times_mi3=seconds / seconds_of(data, score=score, **names))
    seconds = seconds_of(noise(300, 0, 336)[0])
    report("300, all against all", seconds=seconds, times_the_rate=300 * math.comb(299, 2) / seconds / rate)
    data, names = noise(9001, 368, 336)
    seconds = seconds_of(data, given="R0000", **names)
    report("given, 9,000 by 368", seconds=seconds, share=share_of_limit(2 * 9000 * 368, 336, seconds))


def shapes() -> None:
    for shape in ((200, 4000, 30), (100, 4000, 128), (40, 1000, 2000), (1500, 1, 336)):
        data, names = noise(*shape)
        models, seconds = math.comb(shape[0], 2) * shape[1], seconds_of(data, 2, **names)
        share = share_of_limit(models, shape[2], seconds)
        report(
            "{} by {}, {} samples".format(*shape),
            seconds=seconds,
            models_per_second=models / seconds,
            share=share,
        )


def grid() -> None:
    # The exact kernel gets a tile that is large enough to run near its limit, and is compared per model.
    data, names = noise(20, 128, 50_000)
    seconds = seconds_of(data, 1, top=1, **names)
    tenth = seconds_of(data[:5000], top=1, **names)
    at_limit = math.comb(20, 2) * 128 * 2 * 50_000**2 / product_rate()
    report(
        "grid, 20 by 128",
        seconds=seconds,
        times_exact_at_its_limit=at_limit / seconds,
        times_5000_cells=seconds / tenth,
    )
    data, names = noise(12, 32, 50_000)
    seconds, exact = (seconds_of(data, 1, top=1, estimator=name, **names) for name in ("grid", "exact"))
    report("grid, 12 by 32, 50,000 cells", seconds=seconds, exact_seconds=exact, times_exact=exact / seconds)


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
            "--estimator",
            "exact",
            "--permutations",
            0,
        ]
        print(timed_command([*command, "--dry-run"], cwd=scratch).result, end="")
        run = timed_command(command, cwd=scratch)
    share = share_of_limit(math.comb(1500, 2) * 1000, 128, run.seconds)
    report("ALL, 1,500 by 1,000", seconds=run.seconds, GB=run.peak_bytes / 1e9, share=share)


if __name__ == "__main__":
    warnings.simplefilter("ignore", mi3net.Mi3netWarning)
    parts: list[Callable[[], None]] = [limit, shapes, grid, grid_accuracy]
    report("machine", GFLOPS=product_rate() / 1e9, BLAS=threadpool_info()[0].get("architecture"))
    for part in [*parts, genome]:
        if part.__name__ in sys.argv or (len(sys.argv) == 1 and part is not genome):
            part()
