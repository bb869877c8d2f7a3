"""Every feature through Python, the command line and R, each in a new process, with peak memory.

Usage: python benchmarks/run.py [--seed N] [--only FEATURE ...]

Times run from the start of the process to its end, so they count start-up, reading and writing. The
inputs are simulated anew from the seed. R needs the package installed, and is left out without it.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import timed_command

import mi3net

# Genes, regulators and samples.
SIZES = {"small": (150, 25, 90), "large": (6000, 120, 420)}
PYTHON_INPUT = "'data.tsv', regulators=mi3net.read_genes('tfs.txt'), progress=False"
R_INPUT = "'data.tsv', regulators = readGenes('tfs.txt'), progress = FALSE"


def method(python: str, command: str, r: str, result: str) -> tuple[str, str, str]:
    return (
        f"mi3net.{python}({PYTHON_INPUT}).save('{result}.mi3net')",
        f"{command} data.tsv --regulators tfs.txt --no-progress -o {result}.mi3net",
        f"saveResult({r}({R_INPUT}), '{result}.mi3net')",
    )


# In Python, in the shell and in R. Later features use the results of earlier ones.
FEATURES = {
    "help": ("mi3net.search_pairs.__doc__", "--help", "NULL"),
    "simulate": ("mi3net.datasets.nine_genes()", "simulate nine-genes", "nineGenes()"),
    "read": (
        "mi3net.read('data.tsv', genes='rows').write_h5ad('data.h5ad')",
        "read data.tsv --genes rows -o data.h5ad",
        "saveRDS(readExpression('data.tsv', genes = 'rows'), 'data.rds', compress = FALSE)",
    ),
    "score": (
        "mi3net.scores.mi3(*mi3net.read('data.tsv', genes='rows').X.T[:3])",
        "score data.tsv mi3 {0} {1} {2}",
        "x <- readExpression('data.tsv', genes = 'rows', as = 'matrix'); mi3(x[1, ], x[2, ], x[3, ])",
    ),
    "pairs": method("search_pairs", "pairs", "searchPairs", "models"),
    "cmi2ni": method("cmi2ni", "cmi2ni", "cmi2ni", "direct"),
    "rank": method("rank_edges", "rank", "rankEdges", "ranked"),
    "compare": (
        f"mi3net.compare_edges({PYTHON_INPUT}, sample_table='samples.tsv', condition='arm').save('c.mi3net')",
        "compare data.tsv --regulators tfs.txt --sample-table samples.tsv --condition arm -o c.mi3net",
        f"saveResult(compareEdges({R_INPUT}, sampleTable = 'samples.tsv', condition = 'arm'), 'c.mi3net')",
    ),
    "evaluate": (
        "mi3net.evaluate('ranked.mi3net', 'truth.tsv')",
        "evaluate ranked.mi3net truth.tsv",
        "evaluate('ranked.mi3net', 'truth.tsv')",
    ),
    "export": (
        "mi3net.load('ranked.mi3net').export('edges.tsv')",
        "export ranked.mi3net -o edges.tsv",
        "exportResult(loadResult('ranked.mi3net'), 'edges.tsv')",
    ),
    "plot": (
        "mi3net.pl.save(mi3net.pl.network('models.mi3net', 'truth.tsv'), 'network.png')",
        "plot network models.mi3net --truth truth.tsv -o network.png",
        "plotNetwork('models.mi3net', truth = 'truth.tsv', file = 'network.png')",
    ),
}


def write_inputs(folder: Path, size: str, seed: int) -> list[str]:
    n_genes, n_regulators, n_samples = SIZES[size]
    data, truth = mi3net.datasets.gates(n_genes, n_regulators=n_regulators, n_samples=n_samples, rng=seed)
    data.T.to_csv(folder / "data.tsv", sep="\t", float_format="%.6g")
    truth.to_csv(folder / "truth.tsv", sep="\t", index=False)
    arms = (f"{sample}\t{'ab'[number % 2]}\n" for number, sample in enumerate(data.index))
    (folder / "samples.tsv").write_text("sample\tarm\n" + "".join(arms))
    (folder / "tfs.txt").write_text("\n".join(data.columns[:n_regulators]))
    return list(data.columns[:3])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES))
    arguments = parser.parse_args()
    has_r = shutil.which("Rscript") and not subprocess.run(["Rscript", "-e", "library(mi3net)"]).returncode
    _, demo = (timed_command([sys.executable, "-m", "mi3net", "demo"]) for _ in range(2))
    print(f"The demo, after its first run: {demo.seconds:.1f} s\n")
    print("| Feature | Input | Python | Shell | R | Shell, first use |\n|---|---|---|---|---|---|")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            genes = write_inputs(Path(scratch), size, arguments.seed)
            warm = os.environ | {"RETICULATE_PYTHON": sys.executable, "MPLBACKEND": "agg"}
            for feature in arguments.only:
                python, command, r = FEATURES[feature]
                shell = [sys.executable, "-m", "mi3net", *shlex.split(command.format(*genes))]
                if size == "small":
                    timed_command(shell, cwd=scratch, env=warm)  # fills Numba's cache
                cold = warm | {"NUMBA_CACHE_DIR": f"{scratch}/cache-{feature}"}
                runs = [
                    ([sys.executable, "-c", f"import mi3net; {python}"], warm),
                    (shell, warm),
                    (["Rscript", "-e", f"library(mi3net); invisible({{{r}}})"] if has_r else None, warm),
                    (shell if size == "small" else None, cold),
                ]
                timings = [
                    run and timed_command(run, cwd=scratch, env=environment) for run, environment in runs
                ]
                cells = [
                    f"{each.seconds:.{1 + (each.seconds < 0.3)}f} s, {each.peak_bytes / 1e6:.0f} MB"
                    if each
                    else ""
                    for each in timings
                ]
                print(f"| {feature} | {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
