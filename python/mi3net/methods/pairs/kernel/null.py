"""Shuffled targets: which targets share a null, and how many shuffles each group gets.

A *shuffled target* is a target whose samples are permuted within the design's strata, so that no regulator
can act on it. What it scores by chance depends on its distribution, above all on its ties. Shuffling every
target many times would cost many searches, so like targets form a *group* and share their shuffles.

A group's null is made of shuffles of its own members. So the share of false positives is right however
the groups fall, and close groups make it right for each target too.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....data.design import shuffle, stratum_sums
from ....data.expression import Expression
from ....estimators.base import Estimator
from ....estimators.transforms import transformed
from ..options import PairSettings
from .problem import Problem

# Shuffles in a group: the fewest that give it a mean and a spread, and as many as it gets if they are cheap.
_FEWEST_PER_GROUP, _ENOUGH_PER_GROUP = 6, 24
# Without strata, targets differ in little but their sparsity, and this many groups cover it.
_MOST_PLAIN_GROUPS = 32
# How far a target may lie from its group's centre: in entropy (nats), in quantiles (standard deviations),
# and in its correlation with regulators through the strata (standard errors).
_ENTROPY_TOLERANCE, _QUANTILE_TOLERANCE, _STRATA_TOLERANCE = 0.05, 0.2, 0.7
# The slices by which a gene's distribution is described.
_QUANTILES = 16
# Shuffled targets are made and searched in batches, of at most this many targets and this many values.
_BATCH_NULLS, _BATCH_VALUES = 4096, 1 << 26


@dataclass(frozen=True, eq=False)
class NullBatch:
    """Some whole groups. Shuffled targets are ordered by group, and groups are numbered from 0."""

    targets: np.ndarray  # the real ones
    groups: np.ndarray  # of each real target
    genes: Estimator  # the shuffled targets
    sources: np.ndarray  # the gene that each shuffled target was made from
    group_starts: np.ndarray  # each group's first shuffled target, and lastly their number


@dataclass(frozen=True, eq=False)
class NullPlan:
    groups: np.ndarray  # of each target
    sizes: np.ndarray  # shuffles in each group
    strata: np.ndarray
    seed: int

    def batches(self, problem: Problem, most_groups: int) -> Iterator[NullBatch]:
        """Runs of whole groups, each small enough to hold in memory."""
        most_nulls = min(_BATCH_NULLS, _BATCH_VALUES // len(self.strata))
        first = 0
        while first < len(self.sizes):
            fitting = np.searchsorted(np.cumsum(self.sizes[first:]), most_nulls, side="right")
            end = first + max(1, min(int(fitting), most_groups))
            yield self._batch(problem, first, end)
            first = end

    def _batch(self, problem: Problem, first: int, end: int) -> NullBatch:
        """Each group has a generator of its own, so its shuffles are the same in any batch."""
        sources, generators = [], []
        for group in range(first, end):
            rng = np.random.default_rng([self.seed, group])
            sources.append(
                np.resize(rng.permutation(problem.targets[self.groups == group]), self.sizes[group])
            )
            generators += [rng] * self.sizes[group]
        genes = np.concatenate(sources)
        members = (first <= self.groups) & (self.groups < end)
        return NullBatch(
            targets=problem.targets[members],
            groups=self.groups[members] - first,
            genes=problem.genes.shuffled(genes, (shuffle(self.strata, rng) for rng in generators)),
            sources=genes,
            group_starts=np.concatenate([[0], np.cumsum(self.sizes[first:end])]),
        )


def default_permutations(n_targets: int, n_groups: int) -> int:
    """A third as many shuffled targets as real ones, from 300 to 3,000, or more if the groups need them."""
    per_group = np.clip(
        _MOST_PLAIN_GROUPS * _ENOUGH_PER_GROUP // n_groups, _FEWEST_PER_GROUP, _ENOUGH_PER_GROUP
    )
    return int(max(np.clip(n_targets // 3, 300, 3000), n_groups * per_group))


def plan_null(
    expression: Expression, problem: Problem, settings: PairSettings, rng: np.random.Generator
) -> NullPlan | None:
    """The groups of the targets and their numbers of shuffles, or None if nothing is tested."""
    strata = expression.design.strata
    if settings.permutations == 0:
        return None
    seed, n_targets = int(rng.integers(1 << 62)), len(problem.targets)
    if not n_targets:
        return NullPlan(np.empty(0, dtype=int), np.empty(0, dtype=int), strata, seed)
    most_groups = n_targets if strata.any() else _MOST_PLAIN_GROUPS
    if settings.permutations is not None:
        most_groups = min(most_groups, settings.permutations // _FEWEST_PER_GROUP)
    groups = _cover(_points(expression, problem, settings, strata), most_groups)
    members = np.bincount(groups)
    total = settings.permutations or default_permutations(n_targets, len(members))
    # Every group gets the same floor, and the remaining shuffles go to the groups by their size.
    floor = min(_ENOUGH_PER_GROUP, total // len(members))
    extra = np.diff(np.cumsum(members) * (total - floor * len(members)) // n_targets, prepend=0)
    return NullPlan(groups, floor + extra, strata, seed)


def _points(
    expression: Expression, problem: Problem, settings: PairSettings, strata: np.ndarray
) -> np.ndarray:
    """A point for each target, scaled so that targets within a distance of 1 can share a null."""
    quantiles, effects = _describe(expression, problem.targets, settings, strata)
    parts = [
        problem.own_entropies[problem.targets, None] / _ENTROPY_TOLERANCE,
        quantiles / _QUANTILE_TOLERANCE,
    ]
    if strata.any():
        # A difference between strata counts as far as regulators differ in the same way.
        regulators = problem.rows
        _, regulator_effects = _describe(expression, regulators, settings, strata)
        _, spread, directions = np.linalg.svd(
            regulator_effects / np.sqrt(len(regulators)), full_matrices=False
        )
        parts.append(effects @ directions.T * spread * np.sqrt(len(strata)) / _STRATA_TOLERANCE)
    return np.hstack(parts)


def _describe(
    expression: Expression, genes: np.ndarray, settings: PairSettings, strata: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's mean in equal slices of its distribution, and its level and spread in each stratum."""
    n_samples, sizes = len(strata), np.bincount(strata)
    slices = np.unique(np.arange(_QUANTILES) * n_samples // _QUANTILES)
    quantiles, effects = [], []
    for block in expression.blocks(genes):
        values = transformed(block, settings.transform)
        quantiles.append(np.add.reduceat(np.sort(values), slices, axis=1) * np.sqrt(len(slices)) / n_samples)
        spread = np.abs(values) - np.abs(values).mean(axis=1, keepdims=True)
        sums = (stratum_sums(moment, strata) for moment in (values, spread))
        effects.append(np.hstack([total / np.sqrt(sizes * n_samples) for total in sums]))
    return np.vstack(quantiles), np.vstack(effects)


def _cover(points: np.ndarray, most: int) -> np.ndarray:
    """Each point's group, of at most ``most``.

    The first centre is the point nearest the mean. The point farthest from any centre then starts a new
    group, until all lie within 1 of theirs. Distances are rounded, so that ties fall alike on any processor.
    """
    groups = np.zeros(len(points), dtype=np.int64)
    norms = np.square(points).sum(axis=1)

    def squared_distances(centre: int) -> np.ndarray:
        return np.round(norms + norms[centre] - 2 * points @ points[centre], 6)

    nearest = squared_distances(
        int(np.round(np.square(points - points.mean(axis=0)).sum(axis=1), 6).argmin())
    )
    for group in range(1, most):
        if nearest.max() <= 1:
            break
        distances = squared_distances(int(nearest.argmax()))
        groups[distances < nearest] = group
        nearest = np.minimum(nearest, distances)
    return groups
