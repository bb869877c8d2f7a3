"""compare_edges: its error rates, its power and its speed. Also what the default regulons are worth.

python benchmarks/comparison.py [simulated] [halves] [uneven] [activities] [speed] [--draws N]
"""

import argparse
import logging
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from measure import DATA, report, timed, timed_command
from scipy import stats

import mi3net

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from reference.conditions import REWIRED, UNCHANGED, Study

KANG, FACTORS = DATA / "kang", mi3net.datasets.transcription_factors()


def fisher_z(study: Study) -> set[tuple[str, str]]:
    """The usual test of differential correlation, at q < 0.05. Counts are normalised and logged first."""
    data = study.adata.to_df().astype(float)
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
    _split_kang("halves", draws, min_detected=None)


def uneven(draws: int) -> None:
    """The same where the halves differ otherwise. Only genes seen in a tenth of cells, which is stricter."""
    for difference in ("halves", "depth", "level", "composition"):
        _split_kang(difference, draws, min_detected=0.1)


def _split_kang(difference: str, draws: int, min_detected: float | None) -> None:
    adata, smallest = mi3net.read(KANG, sample_table=KANG / "cells.tsv"), []
    for draw in range(draws):
        random = np.random.default_rng(1000 + draw)
        cells = adata[adata.obs["condition"] == ("ctrl", "stim")[draw % 2]].copy()
        is_second = random.permutation(len(cells)) % 2 == 1
        if difference == "composition":  # about 45% monocytes against 10%
            is_second = random.random(len(cells)) < np.where(
                cells.obs["cell_type"].str.contains("Mono"), 0.8, 0.37
            )
        # The second half keeps this share of each gene's molecules.
        kept = {"depth": 0.35, "level": np.where(random.random(cells.n_vars) < 0.3, 0.25, 1)}.get(
            difference, 1
        )
        cells.X = random.binomial(cells.X.toarray().astype(int), np.where(is_second[:, None], kept, 1))
        cells.obs["half"] = is_second
        changes = mi3net.compare_edges(cells, condition="half", regulators=FACTORS, min_detected=min_detected)
        smallest.append(changes.edges["q_value"].min())
    report(
        f"kang, {difference}",
        draws_with_no_edge=np.mean(np.array(smallest) >= 0.05),
        smallest_q=min(smallest),
    )


def activities(_draws: int) -> None:
    """How well decoupler's activities, from the default regulons, tell stimulated cells from the others."""
    import decoupler
    import scanpy

    adata = mi3net.read(KANG, sample_table=KANG / "cells.tsv")
    regulons = mi3net.rank_edges(adata, regulators=FACTORS).regulons()
    scanpy.pp.normalize_total(adata)
    scanpy.pp.log1p(adata)
    decoupler.mt.ulm(adata, regulons)
    scores, is_stimulated = adata.obsm["score_ulm"][["STAT1", "IRF7"]], adata.obs["condition"] == "stim"
    wins = stats.mannwhitneyu(scores[is_stimulated], scores[~is_stimulated]).statistic
    areas = wins / is_stimulated.sum() / (~is_stimulated).sum()
    report("kang's regulons", edges=len(regulons), AUROC_of_STAT1=areas[0], AUROC_of_IRF7=areas[1])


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
    cases = {case.__name__: case for case in (simulated, halves, uneven, activities, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(cases))
    parser.add_argument("--draws", type=int, default=20)
    arguments = parser.parse_args()
    logging.getLogger("mi3net").setLevel(logging.ERROR)
    warnings.simplefilter("ignore", mi3net.Mi3netWarning)
    for case in arguments.cases:
        cases[case](arguments.draws)
