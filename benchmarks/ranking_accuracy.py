"""The figures of docs/ranking.md: rank_edges beside its peers, and the worth of each of its steps.

python benchmarks/ranking_accuracy.py [--cache FOLDER] [PART ...]
"""

import argparse
import logging
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import peers
from accuracy import average_precision, cached
from measure import DATA, report
from public_data import (
    Problem,
    among_annotated,
    compendium,
    dream4,
    dream4_perturbed,
    dream5,
    dream5_labelled,
    half_known,
)
from simulated import gates, sparse_counts

import mi3net
from mi3net.estimators.transforms import reshape

COMPENDIA: dict[str, Callable[[], Problem]] = {
    "dream5-1": lambda: among_annotated(dream5(1)),
    "ecoli": lambda: among_annotated(dream5(3)),
    "precise": lambda: among_annotated(compendium("precise")),
    "yeast": lambda: among_annotated(compendium("yeast")),
}
LABELLED: dict[str, Callable[[], Problem]] = {
    **{f"dream4-perturbed-{number}": partial(dream4_perturbed, number) for number in (1, 2, 3)},
    "dream5-1-labelled": lambda: among_annotated(dream5_labelled(1)),
    "ecoli-labelled": lambda: among_annotated(dream5_labelled(3)),
}
# Each step, and the constant or function whose replacement switches it off.
STEPS = {
    "sharing": ("sharing.NEIGHBOURS", 0),
    "contrast": ("weights._contrast", np.zeros_like),
    "hubs": ("weights.HUB_POWER", 0),
    "detection": ("weights.DETECTION_PRIOR", 1e12),
    "rare genes": ("weights.ENOUGH_SAMPLES", 1),
    "products": ("nonlinear.LEAST_EFFECT", 1e12),
    "extremes": ("profiles.reshape", lambda values, _: reshape(values, "normal")),
}


def ranked(problem: Problem, **options: object) -> mi3net.Network:
    if problem.knocked_out is not None:
        table = pd.DataFrame({"out": problem.knocked_out, "changed": problem.changed})
        options |= {"perturbed": list(table), "sample_table": table.set_axis(problem.expression.index)}
    return mi3net.rank_edges(
        problem.expression, regulators=problem.regulators, known=problem.known, progress=False, **options
    )


def precision(problem: Problem) -> float:
    return average_precision(ranked(problem).strengths, problem)


def of_peers(name: str, problem: Problem, cache: Path | None, *methods: Callable) -> dict[str, float]:
    paths = {method: cache and cache / f"{name}.{method.__name__}.parquet" for method in methods}
    return {
        method.__name__: average_precision(cached(path, partial(method, problem)), problem)
        for method, path in paths.items()
    }


def expression(cache: Path | None) -> None:
    for name, load in COMPENDIA.items():
        problem = load()
        report(
            name, ours=precision(problem), **of_peers(name, problem, cache, peers.portia, peers.rustscenic)
        )


def labels(cache: Path | None) -> None:
    for name, load in LABELLED.items():
        problem = load()
        unlabelled = precision(replace(problem, knocked_out=None))
        report(
            name,
            ours=precision(problem),
            unlabelled=unlabelled,
            **of_peers(name, problem, cache, peers.portia),
        )


def known(cache: Path | None) -> None:
    """False edges join the same regulators and targets at random. A shuffle renames all genes at random."""
    for name in ("precise", "yeast"):
        problem, rng = half_known(COMPENDIA[name]()), np.random.default_rng(0)
        true, genes = problem.known, problem.expression.columns
        false = true.assign(
            **{end: rng.choice(true[end].unique(), len(true)) for end in ("source", "target")}
        )
        renamed = {
            "source": dict(zip(problem.regulators, rng.permutation(problem.regulators), strict=True)),
            "target": dict(zip(genes, rng.permutation(genes), strict=True)),
        }
        priors = {
            "true": true,
            "half false": pd.concat([true, false]),
            "shuffled": true.assign(**{end: true[end].map(names) for end, names in renamed.items()}),
            "rewired": true.assign(target=rng.permutation(true["target"])),
            "none": None,
        }
        for kind, prior in priors.items():
            net = ranked(replace(problem, known=prior))
            report(f"{name}, {kind}", ours=average_precision(net.strengths, problem), **net.known_fit)
        report(name, **of_peers(f"{name}-known", problem, cache, peers.inferelator, peers.counting))


def steps(_: Path | None) -> None:
    """On the data that chose the constants."""
    problems = {name: COMPENDIA[name]() for name in ("dream5-1", "precise")}
    problems |= {"dream4-1": dream4(1), "gates": gates(listed=False), "sparse": sparse_counts()}
    report("all steps", **{name: precision(problem) for name, problem in problems.items()})
    for step, (part, replacement) in STEPS.items():
        with mock.patch(f"mi3net.methods.ranking.{part}", replacement):
            report(f"without {step}", **{name: precision(problem) for name, problem in problems.items()})


def papalexi(_: Path | None) -> None:
    """The reference comes from the same cells, so this shows agreement with a plain test, not accuracy."""
    folder = DATA / "papalexi"
    truth = pd.read_table(folder / "truth.tsv").rename(columns={"regulator": "source"})
    options = {
        "sample_table": folder / "samples.tsv.gz",
        "genes": "rows",
        "covariates": "replicate",
        "progress": False,
    }
    regulators = mi3net.read_genes(folder / "regulators.txt")
    for perturbed in (None, "knockout"):
        net = mi3net.rank_edges(
            folder / "expression.tsv.gz", regulators=regulators, perturbed=perturbed, **options
        )
        found = net.edges[net.edges["q_value"] < 0.05].astype({"source": str, "target": str})
        agreed = found.merge(truth)
        report(
            f"perturbed={perturbed}",
            average_precision=mi3net.evaluate(net, truth[["source", "target"]])["aupr"],
            significant=len(found),
            in_reference=len(agreed),
            with_its_sign=int((agreed["sign"] * agreed["z"] < 0).sum()),
            by_source=found["source"].value_counts().to_dict(),
        )


def broken(_: Path | None) -> None:
    """Sixty samples of DREAM5 network 1, of which one is then made empty or wild."""
    whole, rng = COMPENDIA["dream5-1"](), np.random.default_rng(0)
    rows = []
    for _draw in range(3):
        clean = whole.expression.sample(60, random_state=rng)
        empty, wild = clean.copy(), clean.copy()
        empty.iloc[0], wild.iloc[0] = 0, rng.permutation(clean.iloc[0]) * 3
        rows.append([precision(replace(whole, expression=data)) for data in (clean, empty, wild)])
    report("60 samples", **dict(zip(["clean", "one_empty", "one_wild"], np.mean(rows, axis=0), strict=True)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (expression, labels, known, steps, papalexi, broken)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=" or ".join(parts))
    parser.add_argument("--cache", type=Path, help="keeps the peers' scores")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", mi3net.Mi3netWarning)
    logging.getLogger("mi3net").setLevel(logging.ERROR)
    for part in arguments.parts:
        parts[part](arguments.cache)
