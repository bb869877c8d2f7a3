"""What R costs: the search given MYC's probe on the ALL ExpressionSet, from a fresh R session and in Python.

    python benchmarks/r_overhead.py [--targets 300] [--repeats 3] [--threads 2]

All 12,625 probes are regulators; ``--targets 12625`` makes them targets too. The R package must be installed.
Start-up (loading Python, and a first small search) is timed apart.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import report, timed, timed_command

import mi3net

MYC = "1973_s_at"
SESSION = """
library(mi3net)
suppressMessages(library(Biobase))
data(ALL, package = "ALL")
given <- commandArgs(TRUE)
counts <- as.integer(given[3:5])
probes <- featureNames(ALL)
writeLines(probes, file.path(given[1], "probes"))
writeBin(c(exprs(ALL)), file.path(given[1], "values"))
search <- function(targets, ...) {
    targets <- head(probes, targets)
    searchPairs(ALL, targets = targets, given = given[2], nJobs = counts[3], ...)
}
start <- system.time(search(5, regulators = probes[1:9]))
runs <- replicate(counts[2], system.time(models <<- search(counts[1])))
saveResult(models, file.path(given[1], "models.mi3net"))
best <- runs[, which.min(runs["elapsed", ])]
cat(start[["elapsed"]], best[["elapsed"]], best[["user.self"]] + best[["sys.self"]])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"targets": 300, "repeats": 3, "threads": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "session.R")
        script.write_text(SESSION)
        session = timed_command(
            ["Rscript", script, folder, MYC, options.targets, options.repeats, options.threads],
            env=os.environ | {"RETICULATE_PYTHON": sys.executable},
        )
        probes = Path(folder, "probes").read_text().split()
        data = pd.DataFrame(np.fromfile(Path(folder, "values")).reshape(-1, len(probes)), columns=probes)
        from_r = mi3net.load(Path(folder, "models.mi3net"))

    def search(targets: int, **more: object) -> mi3net.PairModels:
        return mi3net.search_pairs(data, targets=probes[:targets], given=MYC, n_jobs=options.threads, **more)

    search(5, regulators=probes[:9])
    python = timed(lambda: search(options.targets), options.repeats)
    start, seconds, cpu_seconds = map(float, session.result.split())
    report("Python", seconds=python.seconds, cpu_seconds=python.cpu_seconds)
    report("R", seconds=seconds, cpu_seconds=cpu_seconds, start_up=start, peak_gb=session.peak_bytes / 1e9)
    report(
        "R over Python",
        time=seconds / python.seconds,
        cpu_time=cpu_seconds / python.cpu_seconds,
        # R has one type for whole numbers and one for text, so only the values can be the same.
        identical=from_r.table.astype(object).equals(python.result.table.astype(object)),
    )


if __name__ == "__main__":
    main()
