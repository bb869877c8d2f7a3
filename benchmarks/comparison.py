"""compare_edges: its error rates, its power and its speed.

python benchmarks/comparison.py [simulated] [halves] [speed] [--draws N]
"""

import argparse
import logging
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measure import DATA, report, timed, timed_command
from scipy import stats

import mi3net

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from reference.conditions import REWIRED, UNCHANGED, Study

KANG = DATA / "kang"


def fisher_z(study: Study) -> set[tuple[str, str]]:
    """The usual test of differential correlation, at q < 0.05. Counts are normalised and logged first."""
    data = study.adata.to_df()
    if (data % 1 == 0).all(axis=None):
        data = np.log1p(data.div(data.sum(axis=1), axis=0) * data.sum(axis=1).median())
    groups = [
        (rows - rows.mean()) / rows.std() for _, rows in data.groupby(study.adata.obs["arm"].to_numpy())
    ]
    first, second = (
        (rows[study.regulators].T @ rows / (len(rows) - 1)).clip(-0.9999, 0.9999).stack() for rows in groups
    )
    z = (np.arctanh(second) - np.arctanh(first)).dropna() / np.sqrt(
        sum(1 / (len(rows) - 3) for rows in groups)
    )
    return set(z.index[stats.false_discovery_control(2 * stats.norm.sf(z.abs())) < 0.05])


def simulated(draws: int) -> None:
    for name, simulate in (UNCHANGED | REWIRED).items():
        studies = [simulate(np.random.default_rng(1000 + draw)) for draw in range(draws)]
        for method, find in (("mi3net", Study.found), ("Fisher's z", fisher_z)):
            found = [find(study) for study in studies]
            if name in UNCHANGED:
                report(f"{name}, {method}", draws_with_no_edge=np.mean([not edges for edges in found]))
            else:
                true = sum(len(edges & study.rewired) for edges, study in zip(found, studies, strict=True))
                report(
                    f"{name}, {method}",
                    found=true / sum(len(study.rewired) for study in studies),
                    false=1 - true / max(sum(map(len, found)), 1),
                )


def halves(draws: int) -> None:
    """All transcription factors against all genes, in random halves of each condition in turn."""
    adata = mi3net.read(KANG, sample_table=KANG / "cells.tsv")
    smallest = []
    for draw in range(draws):
        cells = adata[adata.obs["condition"] == ("ctrl", "stim")[draw % 2]].copy()
        cells.obs["half"] = np.random.default_rng(1000 + draw).permutation(len(cells)) % 2
        changes = mi3net.compare_edges(
            cells, condition="half", regulators=mi3net.datasets.transcription_factors()
        )
        smallest.append(changes.edges["q_value"].min())
    report("Halves of kang", draws_with_no_edge=np.mean(np.array(smallest) >= 0.05), smallest_q=min(smallest))


def speed(_draws: int) -> None:
    """The whole program, beside one least-squares fit of the interaction for each edge."""
    program = (
        "import mi3net; print(len(mi3net.compare_edges('.', sample_table='cells.tsv', condition='condition', "
        "regulators=mi3net.datasets.transcription_factors()).edges))"
    )
    ours = timed_command([sys.executable, "-W", "ignore", "-c", program], cwd=KANG)
    values = np.random.default_rng(0).normal(size=(201, 2000))
    label = pd.RangeIndex(2000).to_numpy() % 2
    design = np.column_stack([np.ones(2000), label, values[0], label * values[0]])
    loop = timed(lambda: [np.linalg.lstsq(design, target, rcond=None) for target in values[1:]], repeats=3)
    report(
        f"kang, {int(ours.result):,} edges",
        seconds=ours.seconds,
        cpu_seconds=ours.cpu_seconds,
        peak_GB=ours.peak_bytes / 1e9,
        times_as_fast_as_a_loop=loop.cpu_seconds / 200 * int(ours.result) / ours.cpu_seconds,
    )


if __name__ == "__main__":
    cases = {case.__name__: case for case in (simulated, halves, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(cases))
    parser.add_argument("--draws", type=int, default=20)
    arguments = parser.parse_args()
    logging.getLogger("mi3net").setLevel(logging.ERROR)
    for case in arguments.cases:
        cases[case](arguments.draws)
