"""What is known about the samples that is not regulation, in the form that the methods use."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..messages import InputError
from .projection import Projection

# No design is exact: cells of mixed types remain within a state, and depth curves fit only nearly. What is
# left gives correlations of a few hundredths, which 30,000 cells find significant for a quarter of the
# unregulated genes. So under a design, an effect counts only as much as it would in this many samples.
_MOST_CREDITED = 5000
CREDIT_NOTICE = (
    f"The tests ignore effects too weak to show in {_MOST_CREDITED:,} samples, because what is left of "
    "depth, cell states and covariates is as strong. The scores use all samples."
)


@dataclass(frozen=True)
class Design:
    """Every array has a row for each sample, and codes count from 0.

    Once ``remove`` is applied, samples can be taken as independent. They need not be equally noisy: a gene's
    variance differs from one stratum to another, and a test must allow for that.
    """

    # The crossed labels: covariates, cell states and donors. Each group has its own mean and depth curve.
    groups: np.ndarray
    # The terms of the depth curve, the most important first.
    depth: np.ndarray
    # Effects that all groups share: measurements, and labels that there were too few samples to cross.
    additive: np.ndarray
    # The groups, cut into bins of depth and of the measurements. A shuffle stays within a stratum.
    strata: np.ndarray
    # The donor, or else the sample itself. A half-sample takes or leaves a unit whole.
    units: np.ndarray
    # Half-samples take half of the units of each of these codes.
    balance: np.ndarray
    # The kind of sample: its cell state and labels. Where two conditions are compared, a kind has one code in
    # both, and labels that never occur in both, such as batches, play no part.
    states: np.ndarray
    # A row for each sample and gene that it perturbs: ``sample`` and ``gene`` as positions (-1 for a gene
    # that the job does not use), the gene's ``label``, and the ``column`` of the sample table that named it.
    perturbed: pd.DataFrame | None = field(default=None, compare=False)
    # True if most perturbations have one sample or a few, so that single extreme values are the signal.
    knockouts: bool = False

    @classmethod
    def plain(cls, n_samples: int) -> Design:
        """Independent samples with nothing to remove."""
        same, none = np.zeros(n_samples, dtype=np.int64), np.empty((n_samples, 0))
        return cls(same, none, none, same, np.arange(n_samples), same, same)

    @cached_property
    def projection(self) -> Projection:
        return Projection.of(self.groups, self.depth, self.additive)

    @property
    def rank(self) -> int:
        """The degrees of freedom that ``remove`` takes, besides the mean."""
        return self.projection.size - 1

    @property
    def freedom(self) -> int:
        """The degrees of freedom that ``remove`` leaves: the samples, less the mean and the rank."""
        return len(self.groups) - self.projection.size

    @property
    def credit(self) -> float:
        """The share of the samples that a test counts."""
        return min(1.0, _MOST_CREDITED / len(self.groups)) if self.rank else 1.0

    def remove(self, rows: np.ndarray) -> np.ndarray:
        """Rows of genes by samples, less their mean and all else that the design explains."""
        return self.projection.remove(rows)

    def subsample(self, samples: np.ndarray) -> Design:
        """The design of some samples, given by their ascending positions."""
        perturbed = None if self.perturbed is None else perturbed_among(self.perturbed, samples)
        codes: dict[str, Any] = {
            name: np.unique(getattr(self, name)[samples], return_inverse=True)[1]
            for name in ("groups", "strata", "units", "balance", "states")
        }
        return replace(
            self, depth=self.depth[samples], additive=self.additive[samples], perturbed=perturbed, **codes
        )

    def halves(self, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """The positions of ``count`` random halves of the units."""
        n_units = self.units.max() + 1
        if count and n_units < 2:
            raise InputError("Half-samples need at least two donors, but the column in donor has one value.")
        # A donor whose samples have several codes counts under the one that most of them have.
        tally = pd.DataFrame({"unit": self.units, "code": self.balance}).value_counts(sort=False)
        tally = tally.sort_values(ascending=False, kind="stable").index.to_frame(index=False)
        codes = tally.drop_duplicates("unit").sort_values("unit")["code"].to_numpy()
        orders = (np.argsort(codes + rng.random(n_units)) for _ in range(count))
        return (np.flatnonzero(np.isin(self.units, order[rng.integers(2) :: 2])) for order in orders)


def perturbed_among(perturbed: pd.DataFrame, samples: np.ndarray) -> pd.DataFrame:
    """The rows of some samples, given by their ascending positions, with the samples numbered anew."""
    perturbed = perturbed[perturbed["sample"].isin(samples)]
    return perturbed.assign(sample=np.searchsorted(samples, perturbed["sample"]))


def stratum_sums(rows: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """From genes by samples to genes by strata: the sum of each row over each stratum's samples."""
    sizes = np.bincount(strata)
    return np.add.reduceat(rows[:, np.argsort(strata, kind="stable")], sizes.cumsum() - sizes, axis=1)


def shuffle(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A permutation of the samples that keeps each within its stratum."""
    order = np.empty(len(strata), dtype=np.int64)
    order[np.argsort(strata, kind="stable")] = np.argsort(strata + rng.random(len(strata)))
    return order
