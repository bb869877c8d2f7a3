"""False findings, power and cost of the design step, with default settings and no labels.

Usage: python benchmarks/designs.py [nulls] [counts] [planted] [hubs] [broken] [knockouts] [noise] [cost]
"""

import logging
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from measure import DATA, report, timed
from public_data import dream3, dream5
from scipy import sparse

import mi3net

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from reference import null_designs as designs
from reference.preparation import prepared

OFF = {"normalize": False, "cell_states": 0, "merge_replicates": False, "drop_broken": False}
# A pair search takes this many regulators and targets from the genes that are detected most often.
N_REGULATORS, N_TARGETS = 30, 300


def kang() -> tuple[sparse.csr_matrix, np.ndarray]:
    """The counts, and a code for each cell's type and condition."""
    cells = mi3net.read(DATA / "kang")
    table = pd.read_table(DATA / "kang/cells.tsv", index_col=0).loc[cells.obs_names]
    return sparse.csr_matrix(cells.X), pd.factorize(table["condition"] + table["cell_type"])[0]


def null_data(rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    for shape in (90, 400), (30, 1000), (300, 100):
        yield f"bulk counts, {shape}", designs.bulk_counts(*shape, rng)
    for n_sets, copies, n_genes, spread in (35, 3, 400, 0.25), (12, 4, 1000, 0.5), (100, 2, 150, 0.7):
        name = f"{n_sets} samples {copies} times, {n_genes} genes, noise {spread}"
        yield name, designs.replicated(n_sets, copies, n_genes, spread, rng)
    clean = rng.normal(size=(100, 400))
    yield "bootstrap", clean[rng.integers(100, size=100)]
    yield "10% near-copies", np.vstack([clean, clean[:10] + 0.1 * rng.normal(size=(10, 400))])
    yield "log-normalised cells of one type", designs.log_normalised(designs.cells(1000, 400, 1, rng)[0])
    counts, kinds = kang()
    redrawn = designs.redrawn(counts, kinds, rng)
    yield "kang redrawn", redrawn
    yield "kang redrawn, log-normalised", designs.log_normalised(redrawn)
    yield "kang redrawn, 700 cells", redrawn[rng.permutation(len(kinds))[:700]]
    yield (
        "kang redrawn, 6,000 cells",
        designs.redrawn(sparse.vstack([counts] * 3), np.tile(kinds, 3), rng)[:, ::3],
    )
    yield "kang redrawn, overdispersed", designs.redrawn(counts, kinds, rng, dispersion=0.3)


def roles(values: np.ndarray, rng: np.random.Generator) -> dict[str, list[str]]:
    common = np.flatnonzero((values != 0).mean(axis=0) > 0.1)
    genes = [f"G{gene + 1}" for gene in rng.permutation(common)]
    return {"regulators": genes[:N_REGULATORS], "targets": genes[N_REGULATORS:][:N_TARGETS]}


def nulls() -> None:
    rng = np.random.default_rng(0)
    for name, values in null_data(rng):
        models = mi3net.search_pairs(values, top=1, **roles(values, rng)).table
        report(
            name,
            direct_edges=len(mi3net.cmi2ni(values, progress=False).edges),
            significant_models=float((models["q_value"] < 0.05).mean()),
            p_under_5=float((models["p_value"] < 0.05).mean()),
        )


def deseq2(counts: pd.DataFrame) -> pd.DataFrame:
    """The counts after DESeq2's variance-stabilising transformation."""
    script = (
        "x <- t(read.csv('in.csv')); write.csv(t(DESeq2::varianceStabilizingTransformation(x)), 'out.csv')"
    )
    with tempfile.TemporaryDirectory() as folder:
        counts.to_csv(f"{folder}/in.csv", index=False)
        subprocess.run(["Rscript", "-e", script], cwd=folder, check=True, capture_output=True)
        return pd.read_csv(f"{folder}/out.csv", index_col=0)


def counts() -> None:
    """DREAM5's simulated network, sequenced: its levels become the means of overdispersed counts."""
    problem, rng = dream5(1), np.random.default_rng(0)
    for n_samples, typical_count in (60, 30), (200, 300):
        levels = problem.expression.sample(n_samples, random_state=0)
        means = np.exp(3 * (levels - levels.mean())) * rng.lognormal(
            np.log(typical_count), 1.5, levels.shape[1]
        )
        means *= rng.lognormal(0, 0.6, (n_samples, 1)) * rng.gamma(50, 1 / 50, means.shape)
        raw = pd.DataFrame(rng.poisson(means), columns=levels.columns)
        inputs = {"raw": (raw, {}), "after_deseq2": (deseq2(raw), {}), "without_the_step": (raw, OFF)}
        for method in mi3net.rank_edges, mi3net.cmi2ni:
            found = {
                name: method(values, regulators=problem.regulators, progress=False, **options)
                for name, (values, options) in inputs.items()
            }
            precision = {name: mi3net.evaluate(net, problem.truth)["aupr"] for name, net in found.items()}
            report(f"{method.__name__}, {n_samples} samples", **precision)


def share_found(values: np.ndarray, regulators: np.ndarray, pairs: np.ndarray, **options: object) -> float:
    """The last genes are the planted targets, and ``pairs`` holds the positions of their regulators."""
    names = np.array([f"G{gene + 1:05}" for gene in range(values.shape[1])])
    cells = anndata.AnnData(values, var=pd.DataFrame(index=names))
    models = mi3net.search_pairs(
        cells, regulators=names[regulators], targets=names[-len(pairs) :], top=1, **options
    )
    table = models.table.sort_values("target")
    is_right = (np.sort(table[["regulator_1", "regulator_2"]]) == np.sort(names[pairs])).all(axis=1)
    return float((is_right & (table["q_value"] < 0.05)).mean())


def planted() -> None:
    """Targets that follow two real genes of each real cell, on top of a level that differs by cell type."""
    (real, kinds), rng = kang(), np.random.default_rng(0)
    real = real.toarray()
    regulators = rng.choice(np.flatnonzero((real > 0).mean(axis=0) > 0.25), N_REGULATORS, replace=False)
    pairs = np.array([rng.choice(regulators, 2, replace=False) for _ in range(100)])
    within = pd.DataFrame(designs.log_normalised(real)[:, pairs.ravel()])
    within -= within.groupby(kinds).transform("mean")
    effects = (within / within.std()).to_numpy().reshape(len(real), -1, 2).sum(axis=2)
    depths = real.sum(axis=1, keepdims=True) / real.sum(axis=1).mean()
    for slope in 0.2, 0.4:
        targets = rng.poisson(
            depths * np.exp(slope * effects + rng.normal(0, 0.5, (kinds.max() + 1, 100))[kinds])
        )
        values = np.hstack([real, targets])
        report(
            f"pairs planted in kang, slope {slope}",
            found=share_found(values, regulators, pairs),
            without_the_step=share_found(values, regulators, pairs, **OFF),
        )


def hubs() -> None:
    """Cells of one type, in which 10 regulators share 300 targets and so are the principal components."""
    rng = np.random.default_rng(0)
    activity = rng.normal(size=(1000, 600))
    pairs = np.array([rng.choice(10, 2, replace=False) for _ in range(300)])
    activity[:, 300:] = 0.5 * activity[:, pairs].sum(axis=2)
    values = rng.poisson(
        np.exp(0.7 * activity) * rng.lognormal(-0.5, 1, 600) * rng.lognormal(0, 0.4, (1000, 1))
    )
    found = {
        f"cell_states_{n}": share_found(values, np.arange(30), pairs, cell_states=n) for n in ("auto", 0, 25)
    }
    report("pairs of hub regulators", **found)


def broken() -> None:
    problem, rng = dream5(1), np.random.default_rng(0)
    faults = {"empty": lambda row: 0 * row, "scrambled": rng.permutation, "tripled": lambda row: 3 * row}
    faults["halved"] = lambda row: row / 2

    def precision(values: pd.DataFrame, **options: object) -> float:
        ranked = mi3net.rank_edges(values, regulators=problem.regulators, progress=False, **options)
        return mi3net.evaluate(ranked, problem.truth)["aupr"]

    clean = problem.expression.sample(60, random_state=1)
    before = precision(clean)
    for name, fault in faults.items():
        values = clean.copy()
        values.iloc[0] = fault(clean.iloc[0].to_numpy())
        kept = 1 - precision(values, drop_broken=False) / before
        report(f"one sample in 60 {name}", loss=1 - precision(values) / before, loss_if_kept=kept)


def knockouts() -> None:
    for size in 10, 50, 100:
        problem = dream3(size)
        networks = {
            preset or "default": mi3net.cmi2ni(problem.expression, preset=preset)
            for preset in (None, "paper")
        }
        report(
            f"DREAM3 {size}, MCC",
            **{name: mi3net.evaluate(net, problem.truth)["mcc"] for name, net in networks.items()},
        )


def noise() -> None:
    rng, shape = np.random.default_rng(0), (100, 100)
    kinds = {
        "Gaussian": lambda: rng.normal(size=shape),
        "t, 2 degrees of freedom": lambda: rng.standard_t(2, shape),
        "log-normal": lambda: rng.lognormal(size=shape),
    }
    for zeros in 0.5, 0.8, 0.95:
        kinds[f"{zeros:.0%} zeros"] = lambda zeros=zeros: (
            rng.lognormal(size=shape) * (rng.random(shape) > zeros)
        )
    for name, draw in kinds.items():
        report(
            f"noise, {name}",
            no_edge=np.mean([mi3net.cmi2ni(draw(), n_jobs=1).edges.empty for _ in range(200)]),
        )


def cost() -> None:
    """Processor seconds with and without the step: of preparation alone, and of whole jobs on one core."""
    counts, rng = kang()[0], np.random.default_rng(0)
    common = [f"G{gene + 1}" for gene in np.argsort(-counts.getnnz(axis=0))]
    # By the number of copies of the 2,000 cells.
    jobs = {
        1: {"search_pairs, 120 regulators": partial(mi3net.search_pairs, regulators=common[:120])},
        50: {
            "cmi2ni": partial(mi3net.cmi2ni, regulators=common[:100], max_order=0),
            "search_pairs, 30 by 200": partial(
                mi3net.search_pairs, regulators=common[:30], targets=common[30:230]
            ),
        },
    }
    for job in jobs[50].values():
        job(counts[:500], progress=False)  # so that no timing includes compiling
    for repeats in 1, 10, 50:
        # Each copy of a cell keeps its own random share of the counts, so that no two are replicates.
        cells = sparse.vstack([counts] * repeats, format="csr")
        cells.data = rng.binomial(cells.data.astype(np.int64), 0.6).astype(np.float32)
        cells.eliminate_zeros()
        for name, job in ({"preparation": prepared} | jobs.get(repeats, {})).items():
            on, off = (
                timed(partial(job, cells, n_jobs=1, progress=False, **options)) for options in ({}, OFF)
            )
            report(f"{name}, {cells.shape[0]:,} cells", with_the_step=on.cpu_seconds, without=off.cpu_seconds)


if __name__ == "__main__":
    warnings.simplefilter("ignore", mi3net.Mi3netWarning)
    logging.getLogger("mi3net").setLevel(logging.ERROR)
    for part in (nulls, counts, planted, hubs, broken, knockouts, noise, cost):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
