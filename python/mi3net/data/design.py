"""The sample table as a design: strata, shuffles, half-samples and covariates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..messages import InputError, examples
from ..settings import JobSettings
from .expression import Design, Expression

SAMPLES_PER_BIN = 10
MOST_BINS = 50
_MOST_NUMBERED_LABELS = 1000


def with_design(expression: Expression, settings: JobSettings) -> Expression:
    """The expression, with the design that the settings and the sample table describe."""
    donor = settings.donor
    if donor is not None and not settings.subsamples:
        expression.notes.warn(
            "donor only shapes half-samples, and subsamples is 0. To remove an effect, name it in covariates."
        )
    design = Design(
        covariate_basis(expression, settings.covariates),
        stratum_codes(expression, settings.strata),
        np.arange(expression.n_samples) if donor is None else _labels(expression.column(donor)),
    )
    return replace(expression, design=design)


def _is_measurement(column: pd.Series) -> bool:
    """Whole numbers with few distinct values, such as batch 1, 2 and 3, are labels."""
    if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_bool_dtype(column):
        _refuse_spoilt_numbers(column)
        return False
    if not np.isfinite(column.to_numpy(float)).all():
        raise InputError(f"The sample table's column {column.name!r} holds an infinite value.")
    return bool((column % 1 != 0).any() or column.nunique() > min(len(column) / 4, 2 * MOST_BINS))


def _refuse_spoilt_numbers(column: pd.Series) -> None:
    """One word among measurements would turn each of them into a label."""
    distinct = pd.Series(column.unique()).astype(str)
    words = distinct[pd.to_numeric(distinct, errors="coerce").isna()]
    if len(words) and len(distinct) - len(words) > min(len(column) / 2, _MOST_NUMBERED_LABELS):
        raise InputError(
            f"The sample table's column {column.name!r} has text among its numbers: {examples(words)}. "
            "Correct it, or leave those samples out with samples."
        )


def _labels(column: pd.Series) -> np.ndarray:
    """Codes in order of appearance, so that the column's type and level order do not matter."""
    return pd.factorize(column.to_numpy())[0]


def _cross(strata: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return np.unique(strata * (codes.max() + 1) + codes, return_inverse=True)[1]


def stratum_codes(expression: Expression, names: Sequence[str] | None) -> np.ndarray:
    """Each sample's stratum, from 0. Measurements are cut into equal bins within the labels."""
    strata = np.zeros(expression.n_samples, dtype=np.int64)
    measurements = []
    for column in map(expression.column, sorted(names or ())):
        if _is_measurement(column):
            measurements.append(pd.Series(column.to_numpy(float)))
        else:
            strata = _cross(strata, _labels(column))
    for done, values in enumerate(measurements):
        sizes = np.bincount(strata)[strata]
        bins = np.clip(sizes / SAMPLES_PER_BIN, 1, MOST_BINS) ** (1 / (len(measurements) - done))
        below = values.groupby(strata).rank(method="min").to_numpy() - 1
        strata = _cross(strata, (below * bins.astype(int) // sizes).astype(int))
    if strata.max() + 1 > expression.n_samples * 2 / 3:
        raise InputError(
            f"strata cuts {expression.n_samples} samples into {strata.max() + 1} groups, which leaves "
            "too little to shuffle. Name fewer or coarser columns."
        )
    return strata


def shuffle(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A permutation of the samples that keeps each within its stratum."""
    order = np.empty(len(strata), dtype=np.int64)
    order[np.argsort(strata, kind="stable")] = np.argsort(strata + rng.random(len(strata)))
    return order


def half_samples(
    expression: Expression, count: int, strata: np.ndarray, donor: str | None, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Positions of ``count`` random halves of the samples (or of the donors), balanced over strata."""
    units = np.arange(expression.n_samples) if donor is None else _labels(expression.column(donor))
    n_units = units.max() + 1
    if n_units < 2:
        raise InputError(f"donor needs at least two donors, but column {donor!r} has one value.")
    # A donor whose samples span several strata counts in the one that holds most of them.
    unit_strata = strata if donor is None else pd.crosstab(units, strata).to_numpy().argmax(axis=1)
    orders = (np.argsort(unit_strata + rng.random(n_units)) for _ in range(count))
    return (np.flatnonzero(np.isin(units, order[rng.integers(2) :: 2])) for order in orders)


def covariate_basis(expression: Expression, names: Sequence[str] | None) -> np.ndarray:
    """Orthonormal, centred columns (samples by degrees of freedom) that span the covariates.

    Labels give indicators. A measurement gives itself and a cubic in its ranks, since the effect of
    sequencing depth on ranked expression is far from linear.
    """
    columns = [np.zeros((expression.n_samples, 0))]
    for column in map(expression.column, sorted(names or ())):
        if _is_measurement(column):
            values = column.to_numpy(float)
            ranks = 2 * column.rank(pct=True).to_numpy(float) - 1
            columns.append(np.column_stack([values / (values.std() or 1), ranks, ranks**2, ranks**3]))
        else:
            codes = _labels(column)
            if codes.max() + 1 > expression.n_samples * 2 / 3:
                raise InputError(
                    f"The covariate {column.name!r} holds labels, not plain numbers, and almost every sample "
                    f"has its own: {examples(column.astype(str))}."
                )
            columns.append(np.eye(codes.max() + 1)[codes])
    return centred_basis(np.hstack(columns))


def centred_basis(design: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span those of ``design``, once centred."""
    if not design.size:
        return design
    basis, singular, _ = np.linalg.svd(design - design.mean(axis=0), full_matrices=False)
    return basis[:, singular > 1e-8]
