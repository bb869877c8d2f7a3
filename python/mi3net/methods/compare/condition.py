"""The genes of one condition, made ready for matrix products.

A gene's *profile* is what the design leaves of its values, with each sample weighted so that both conditions
have the same mix of cell types, with outliers capped, and scaled to length 1. The product of two profiles is
their correlation.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...data.design import Design
from ...messages import InputError
from .options import FEWEST_SAMPLES

# More donors than this are pooled into so many sets. The sets are as independent as the donors are, and
# enough to estimate a variance, while the work grows with their number.
_MOST_DONORS = 32
# Residuals are capped at this many standard deviations. That touches one Gaussian value in 2,000, and keeps
# the outliers of a heavy-tailed gene from carrying its correlations.
LARGEST_SCORE = 3.5
# A gene with fewer zeros than this has a mean count above 4, and nearly all of its response.
_SHARE_OF_ZEROS = 0.02
# Residuals this small beside a gene's values are rounding error.
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True)
class Profiles:
    """Some genes in one condition. Every array has a row for each gene."""

    rows: np.ndarray
    # The standard deviation that the rows had before scaling; 0 for a gene that does not vary.
    spread: np.ndarray
    # How much of a change in the gene's true level shows in its values, from 0 (all zeros) to 1.
    response: np.ndarray
    freedom: int


@dataclass(frozen=True)
class Condition:
    """The samples of one condition."""

    # Their positions among all samples.
    samples: np.ndarray
    design: Design
    # Each sample's weight. The mean is 1.
    weights: np.ndarray
    # For each donor, the positions of its samples among these. Empty if all samples are independent.
    donors: list[np.ndarray]
    # How much an edge's strength usually varies with the donors, as ``change.disagreement`` measures it.
    disagreement: float = 0

    @cached_property
    def freedom(self) -> int:
        """The degrees of freedom of a correlation's t statistic."""
        counted = np.flatnonzero(self.weights)
        return len(counted) - 2 - self.design.subsample(counted).rank

    def residuals(self, own: np.ndarray) -> np.ndarray:
        """Rows over this condition's samples, less what the design explains, and weighted."""
        return self.design.remove(own) * np.sqrt(self.weights)

    def profiles(self, values: np.ndarray) -> Profiles:
        """``values`` are genes by the samples of both conditions, on a log scale."""
        own = values[:, self.samples]
        # A value v = log2(1 + c) follows the log of the count c with the slope c / (1 + c) = 1 - 2^-v.
        # Centring or a pseudocount moves a gene's zeros, so we know them as many ties at its lowest value.
        floor = values.min(axis=1, keepdims=True)
        has_zeros = np.count_nonzero(values == floor, axis=1) > max(1, _SHARE_OF_ZEROS * values.shape[1])
        response = np.where(has_zeros, (1 - np.exp2(floor - own)) @ self.weights / len(self.samples), 1)

        # A gene that is mostly zeros is not capped: its few high values are all that it has to tell.
        is_dense = response > 0.5
        own[is_dense] = _capped(self.design.remove(own[is_dense]))
        rows = self.residuals(own)
        lengths = np.linalg.norm(rows, axis=1)
        lengths[lengths < _NEGLIGIBLE * np.linalg.norm(values, axis=1)] = 0
        rows /= np.where(lengths > 0, lengths, np.inf)[:, None]
        return Profiles(rows, lengths / np.sqrt(self.freedom + 1), response, self.freedom)


def _capped(residuals: np.ndarray) -> np.ndarray:
    """Outliers would inflate the standard deviation that is meant to cap them, so a quartile stands for it.

    Three quarters of Gaussian values lie within 1.15 standard deviations. The lower limit spares a gene that
    varies in only some of the samples.
    """
    spread = np.maximum(np.quantile(np.abs(residuals), 0.75, axis=1) / 1.15, residuals.std(axis=1) / 4)
    return np.clip(residuals, -LARGEST_SCORE * spread[:, None], LARGEST_SCORE * spread[:, None])


def split(design: Design, is_second: np.ndarray, names: list[str]) -> tuple[Condition, Condition]:
    """The two conditions, weighted to a common mix of the design's states.

    A state with a and b samples in the two conditions counts as a b / (a + b) in both, which is in proportion
    to what it can tell about a difference. So a state that only one condition has counts for nothing.
    """
    counts = np.zeros((2, design.states.max() + 1))
    np.add.at(counts, (is_second.astype(int), design.states), 1)
    mix = counts.prod(axis=0) / np.maximum(counts.sum(axis=0), 1)
    conditions = []
    for side, name in enumerate(names):
        samples = np.flatnonzero(is_second == side)
        states, own = design.states[samples], design.subsample(samples)
        weights = mix[states] / counts[side, states]
        if weights.any():
            conditions.append(Condition(samples, own, weights / weights.mean(), _donors(own.units)))
        if not weights.any() or conditions[-1].freedom < FEWEST_SAMPLES - 2:
            raise InputError(
                f"Of the {len(samples):,} samples of {name!r}, fewer than {FEWEST_SAMPLES} are left once "
                "depth, covariates, donors and cell states are allowed for. Use more samples or coarser "
                "covariates. A column that pairs the samples belongs in donor."
            )
    return conditions[0], conditions[1]


def _donors(units: np.ndarray) -> list[np.ndarray]:
    if units.max() + 1 in (1, len(units)):
        return []
    sets = units % _MOST_DONORS
    return [np.flatnonzero(sets == code) for code in range(sets.max() + 1)]
