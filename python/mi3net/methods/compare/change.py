"""Does an edge's correlation change by more than its two genes' own changes can account for?

A correlation moves without any rewiring. It rises when the regulator varies more, and falls when a gene gets
noisier or is detected less often. Each of these multiplies it by a factor that the gene's own spread and
level reveal. We cannot tell which of them happened, so the null hypothesis is r2 = k r1 for any factor k in
the range that they span, and the test uses the k that fits best. Matrices are targets by regulators.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from ...data.design import stratum_sums
from .condition import Condition, Profiles

# Correlations are kept this far from 1 and -1, where their variance would vanish.
_LARGEST_CORRELATION = 1 - 1e-9
# An edge is clear at this many standard errors, which chance seldom gives.
_CLEAR = 4


@dataclass(frozen=True)
class Effects:
    """The correlations in one condition, and what adds to the variance that Gaussian samples would give."""

    correlation: np.ndarray
    freedom: int
    # From correlations that rest on few samples, as those of rarely detected genes do.
    sparse_variance: np.ndarray
    # From donors that disagree, and how unsure that is: its square over its degrees of freedom.
    donor_variance: np.ndarray | float = 0
    donor_doubt: np.ndarray | float = 0

    @property
    def inflation(self) -> np.ndarray:
        """The variance of a weak correlation, as a multiple of the Gaussian one."""
        return 1 + self.freedom * (self.sparse_variance + self.donor_variance)


def effects(condition: Condition, targets: Profiles, regulators: Profiles) -> Effects:
    """The correlation r = sum(x y) of each two profiles, and its variance."""
    y, x, strata = targets.rows, regulators.rows, condition.design.strata
    n_samples, freedom = len(strata), condition.freedom
    r = np.clip(y @ x.T, -_LARGEST_CORRELATION, _LARGEST_CORRELATION)

    # The sandwich variance sum(x^2 y^2) is (1 + 2 r^2) / n for Gaussian genes. Where m cells carry the whole
    # correlation it is r^2 / m, so that they can reach no more than sqrt(m) standard errors.
    y_squared, x_squared = y**2, x**2
    observed = y_squared @ x_squared.T - (1 + 2 * r**2) / n_samples
    # It is too small where two rare genes happen never to meet. So we also take the variance under shuffles
    # within strata, sum over strata of sum(x^2) sum(y^2) / n, which is 1 / n if all strata are alike.
    y_means, x_sums = stratum_sums(y_squared, strata) / np.bincount(strata), stratum_sums(x_squared, strata)
    sparse = np.maximum(np.maximum(observed, y_means @ x_sums.T - 1 / n_samples), 0)
    if not condition.donors:
        return Effects(r, freedom, sparse)

    # A donor moves the correlation by the sum of x y - r (x^2 + y^2) / 2 over its samples.
    between = np.zeros_like(r)
    for own in condition.donors:
        share = (y_squared[:, own].sum(axis=1)[:, None] + x_squared[:, own].sum(axis=1)) / 2
        between += (y[:, own] @ x[:, own].T - r * share) ** 2
    # Donors of unequal size count as fewer (Kish's formula).
    shares = np.array([condition.weights[own].sum() for own in condition.donors]) / n_samples
    donor_freedom = max(1 / (shares @ shares) - 1, 0.1)
    between *= 1 + 1 / donor_freedom
    excess = np.maximum(between - (1 - r**2) ** 2 / freedom - sparse, 0)
    # Satterthwaite's doubt would be between^2 / freedom: no power with few donors, however well they agree.
    # Counting only the excess, excess^2 / freedom, trusts a chance agreement too far. This lies between.
    doubt = excess * between / donor_freedom
    return Effects(r, freedom, sparse, np.maximum(excess, condition.disagreement * r**2), doubt)


def disagreement(found: Effects) -> float:
    """The variance from donors, relative to r^2, pooled over the clear edges among these.

    A few donors can agree on one edge by chance, but not on all. So no edge is given less than this.
    """
    is_clear = found.correlation**2 * found.freedom > _CLEAR**2 * found.inflation
    return np.sum(found.donor_variance * is_clear) / max(np.sum(found.correlation[is_clear] ** 2), 1e-9)


def factor_range(first: Profiles, second: Profiles, is_regulator: np.ndarray | bool) -> np.ndarray:
    """The lowest and highest factor by which each gene's own change can multiply its correlations.

    With s the ratio of its spreads in the two conditions, and d that of its responses, the factor is

    - 1 if the gene is only rescaled,
    - 1 / s if it gains noise, or another regulator,
    - d / s if it is detected more or less often, through its level or the sequencing depth,
    - g / s if its true variance grows g times and its targets follow, which takes a regulator.

    Without counting noise, g is s^2. In counts, the true variance is only a share of what we see: about the
    square of the gene's response, if its log rate varies by a half. So the part e of s^2 that detection does
    not account for stands for a larger change, of 1 + (e - 1) / share, in the true variance.
    """
    spread, response = second.spread / first.spread, second.response / first.response
    detection = np.clip(spread**2, np.minimum(response, 1), np.maximum(response, 1))
    rest = spread**2 / detection
    rise, fall = np.maximum(rest - 1, 0) / first.response**2, np.maximum(1 / rest - 1, 0) / second.response**2
    follows = detection * (1 + rise) / (1 + fall) / spread
    factors = np.array([1 / spread, response / spread, np.where(is_regulator, follows, 1)])
    # The log of a ratio of spreads has this standard error. Within two of them, the gene has not changed.
    error = np.sqrt((1 / first.freedom + 1 / second.freedom) / 2)
    factors[np.abs(np.log(factors)) < 2 * error] = 1
    return np.array([factors.min(axis=0, initial=1), factors.max(axis=0, initial=1)])


def change_p_values(first: Effects, second: Effects, factors: np.ndarray) -> np.ndarray:
    """The two-sided p-value of r2 = k r1, at the best k between ``factors[0]`` and ``factors[1]``."""
    (low, low_freedom), (high, high_freedom) = (_statistic(first, second, factor) for factor in factors)
    # If the two ends disagree in sign, some factor between them fits exactly.
    nearest = np.where(low * high > 0, np.minimum(np.abs(low), np.abs(high)), 0)
    return 2 * stdtr(np.minimum(low_freedom, high_freedom), -nearest)


def _statistic(first: Effects, second: Effects, factor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The t statistic of r2 = k r1, and its degrees of freedom.

    The correlation that k favours is shrunk to the other's footing, which gives a and b. For Gaussian genes,
    (b - a) / sqrt((1 - a^2) (1 - b^2)) is the sinh of the difference of Fisher's z. Times the root of the
    degrees of freedom, it is exactly Student's t if one condition is far larger, and a little less otherwise.
    """
    shrinkage = np.minimum(factor, 1), np.minimum(1 / factor, 1)
    a, b = shrinkage[0] * first.correlation, shrinkage[1] * second.correlation
    sides = [(first, shrinkage[0] ** 2), (second, shrinkage[1] ** 2)]
    gaussian = (1 - a**2) * (1 - b**2) * sum(weight / side.freedom for side, weight in sides)
    variance = gaussian + sum(weight * (side.sparse_variance + side.donor_variance) for side, weight in sides)
    # Satterthwaite's rule: the more the donors disagree, the more it is their number that counts.
    doubt = gaussian**2 * (1 / first.freedom + 1 / second.freedom)
    doubt += sum(weight**2 * side.donor_doubt for side, weight in sides)
    return (b - a) / np.sqrt(variance), variance**2 / doubt
