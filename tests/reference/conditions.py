"""Simulated studies of two conditions: some differ in everything but their edges, and some are rewired."""

from dataclasses import dataclass, field
from functools import partial

import anndata
import numpy as np
import pandas as pd

import mi3net

N_REGULATORS, N_TARGETS, N_REWIRED = 20, 300, 30


@dataclass
class Study:
    adata: anndata.AnnData
    regulators: list[str]
    rewired: set[tuple[str, str]]
    options: dict = field(default_factory=dict)

    def compare(self, **options):
        options = {"condition": "arm", "regulators": self.regulators} | self.options | options
        return mi3net.compare_edges(self.adata, **options)

    def found(self, **options):
        edges = self.compare(**options).edges.query("q_value < 0.05")
        return set(zip(edges.source, edges.target, strict=True))


def study(
    rng,
    *,
    sizes=(300, 300),
    change=None,
    slope=0.0,
    correlation=0.0,
    counts=None,
    curved=False,
    heavy=False,
    donors=0,
    types=None,
):
    """Every target follows one regulator with a slope of 0.7 noise units, in both conditions.

    ``slope`` is what the first targets gain from another regulator in the second condition. ``change`` is
    what else happens there, to half of the genes. ``counts`` is the median count of a gene, ``types`` the
    share of one cell type in each condition, and ``donors`` their number in each.
    """
    second = np.repeat([False, True], sizes)
    n_samples, n_genes = len(second), N_REGULATORS + N_TARGETS
    affected = second[:, None] & (rng.random(n_genes) < 0.5)
    amounts = affected * rng.choice([-1, 1], n_genes) * rng.uniform(0.5, 1.5, n_genes)
    obs, options = {"arm": np.where(second, "treated", "control")}, {}

    own = rng.standard_t(3, (n_samples, n_genes)) / 3**0.5 if heavy else rng.normal(size=(n_samples, n_genes))
    # Regulators go together in fours.
    shared = rng.normal(size=(n_samples, N_REGULATORS // 4)).repeat(4, axis=1)
    own[:, :N_REGULATORS] = np.sqrt(1 - correlation) * own[:, :N_REGULATORS] + np.sqrt(correlation) * shared
    own = {"level": own + amounts, "spread": own * 2**amounts}.get(change, own)
    regulators, targets = own[:, :N_REGULATORS], own[:, N_REGULATORS:]

    parents = rng.integers(N_REGULATORS, size=N_TARGETS)
    slopes = np.full((n_samples, N_TARGETS), 0.7) * rng.choice([-1, 1], N_TARGETS)
    if donors:
        obs["donor"] = second * donors + rng.integers(donors, size=n_samples)
        slopes += rng.normal(0, 0.3, (2 * donors, N_TARGETS))[obs["donor"]]
        options["donor"] = "donor"
    if types:
        is_type = rng.random(n_samples) < np.repeat(types, sizes)
        slopes *= is_type[:, None]  # the edges exist in one type only
    targets += slopes * (2 * np.tanh(regulators) if curved else regulators)[:, parents]
    others = (parents[:N_REWIRED] + N_REGULATORS // 2) % N_REGULATORS
    targets[:, :N_REWIRED] += slope * second[:, None] * regulators[:, others]

    values = own * 2**amounts if change == "scale" else own
    if types:
        values = values + is_type[:, None] * rng.normal(0, 2, n_genes)
        if counts is None:  # in cells, the types are found without labels
            obs["type"], options["covariates"] = is_type, "type"
    if counts is not None:
        depth = rng.lognormal(0, 0.4, n_samples) * np.where(second & (change == "depth"), 4, 1)
        levels = rng.normal(np.log(counts), 1.2, n_genes) + 1.5 * amounts * (change == "detection")
        rates = np.exp(levels + 0.5 * values)
        # Genes that nothing regulates, from which depth and cell states can be told.
        rates = np.hstack([rates, np.tile(rng.lognormal(np.log(counts), 1.2, 700), (n_samples, 1))])
        values = rng.poisson(depth[:, None] * rates).astype(float)

    names = [f"R{gene}" if gene < N_REGULATORS else f"G{gene}" for gene in range(values.shape[1])]
    obs = pd.DataFrame(obs, index=[f"s{sample}" for sample in range(n_samples)])
    rewired = {(names[source], names[N_REGULATORS + place]) for place, source in enumerate(others) if slope}
    adata = anndata.AnnData(values, obs=obs, var=pd.DataFrame(index=names))
    return Study(adata, names[:N_REGULATORS], rewired, options)


UNCHANGED = {
    "nothing": study,
    "level": partial(study, change="level"),
    "level, saturating edges": partial(study, change="level", curved=True),
    "spread": partial(study, change="spread"),
    "scale": partial(study, change="scale"),
    "spread, heavy tails": partial(study, change="spread", heavy=True),
    "composition": partial(study, types=(0.2, 0.8)),
    "12 samples against 12": partial(study, sizes=(12, 12)),
    "20 samples against 1,000": partial(study, sizes=(20, 1000), change="spread"),
    "donors that differ": partial(study, sizes=(600, 600), donors=4),
    "bulk counts, level": partial(study, sizes=(100, 100), counts=30, change="detection"),
    "cells, level": partial(study, sizes=(1000, 1000), counts=0.5, change="detection"),
    "cells, spread": partial(study, sizes=(1000, 1000), counts=0.5, change="spread"),
    "cells, depth": partial(study, sizes=(1000, 1000), counts=0.5, change="depth"),
    "cells, composition": partial(study, sizes=(1000, 1000), counts=0.5, types=(0.2, 0.8)),
    "rare genes": partial(study, sizes=(500, 500), counts=0.03),
}
REWIRED = {
    "slope from 0 to 0.7": partial(study, slope=0.7),
    "the same, regulators correlated at 0.6": partial(study, slope=0.7, correlation=0.6),
    "the same, levels changed too": partial(study, slope=0.7, change="level"),
    "the same, heavy tails": partial(study, slope=0.7, heavy=True),
    "the same, bulk counts": partial(study, slope=0.7, counts=200),
    "the same, 8 donors a group": partial(study, slope=0.7, donors=8),
    "slope from 0 to 2.5, 30 samples a group": partial(study, slope=2.5, sizes=(30, 30)),
    "slope from 0 to 1.5, 1,000 cells a group": partial(study, slope=1.5, sizes=(1000, 1000), counts=2),
}
