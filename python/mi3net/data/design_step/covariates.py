"""Columns of the sample table as covariates: labels are crossed, and measurements become curves."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...messages import InputError, Notes, examples
from ..design import Design
from ..expression import complete_column, spaced
from ..memory import check_memory
from ..spelling import tidy_labels

# Labels are crossed while that leaves this many samples in the average group.
SAMPLES_PER_GROUP = 4
# Strata are cut into bins of about this many samples, and into no more than so many bins.
SAMPLES_PER_BIN, MOST_BINS = 10, 50
# A column that nobody named is pointed out if it explains this share of the variance, beyond chance.
NOTABLE_SHARE = 0.05
# A column with more distinct numbers than this holds measurements, so a word in it is a fault.
_MOST_NUMBERED_LABELS = 1000


@dataclass(frozen=True)
class Covariates:
    """Each array has an entry for every sample, and is listed under a name for messages."""

    labels: dict[str, np.ndarray]
    measurements: dict[str, np.ndarray]

    @classmethod
    def read(cls, table: pd.DataFrame, names: Iterable[str], notes: Notes) -> Covariates:
        labels, measurements = {}, {}
        for name in sorted(set(names)):
            column = complete_column(table, name)
            if _is_measurement(column):
                if not np.isfinite(column.to_numpy(float)).all():
                    raise InputError(f"The sample table's column {name!r} holds an infinite value.")
                measurements[repr(name)] = column.to_numpy(float)
                continue
            _refuse_spoilt_numbers(column)
            codes = labels[repr(name)] = label_codes(column, notes)
            if codes.max() + 1 > len(codes) * 2 / 3:
                raise InputError(
                    f"The covariate {column.name!r} holds labels, not plain numbers, and almost every sample "
                    f"has its own: {examples(column.astype(str))}."
                )
        return cls(labels, measurements)

    def subsample(self, samples: np.ndarray) -> Covariates:
        labels = {name: pd.factorize(codes[samples])[0] for name, codes in self.labels.items()}
        return Covariates(labels, {name: values[samples] for name, values in self.measurements.items()})

    def design(self, groups: np.ndarray, log_depths: np.ndarray | None, notes: Notes) -> Design:
        """The design in which the labels divide ``groups`` further, as far as the samples allow."""
        n_samples = len(groups)
        additive, uncrossed = [np.empty((n_samples, 0))], []
        # The label with the most values goes first: it would be the costliest to hold as columns.
        for name, codes in sorted(self.labels.items(), key=lambda label: -label[1].max()):
            finer = crossed([groups, codes], n_samples)
            if not groups.any() or finer.max() < max(groups.max() + 1, n_samples // SAMPLES_PER_GROUP):
                groups = finer
            else:
                check_memory(32 * n_samples * codes.max(), f"The covariate {name}", "Name a coarser column.")
                additive.append(codes[:, None] == np.arange(codes.max() + 1))
                uncrossed.append(name)
        if uncrossed:
            notes.tell(
                f"Too few samples to cross {' and '.join(uncrossed)} with the other labels: effects add."
            )
        # A measurement's effect on ranked expression is far from linear, so it gets a cubic in its ranks.
        for values in self.measurements.values():
            ranks = 2 * pd.Series(values).rank(pct=True).to_numpy() - 1
            additive.append(np.column_stack([values - values.mean(), ranks, ranks**2, ranks**3]))

        depths = [] if log_depths is None else [log_depths - log_depths.mean()]
        terms = [values**power for values in depths for power in (1, 2, 3)]
        # Shuffles keep to the labels that were not crossed too, unless that leaves too little to shuffle.
        strata = crossed(self.labels.values(), n_samples)
        strata = _binned(
            strata if strata.max() < n_samples / 2 else groups, [*depths, *self.measurements.values()]
        )
        return replace(
            Design.plain(n_samples),
            groups=groups,
            depth=np.column_stack([np.empty((n_samples, 0)), *terms]),
            additive=np.hstack(additive),
            strata=strata,
            balance=strata,
        )


def label_codes(column: pd.Series, notes: Notes) -> np.ndarray:
    """Codes in order of appearance, so that the column's type and the order of its levels do not matter."""
    return pd.factorize(tidy_labels(column, notes.warn).to_numpy())[0]


def crossed(labels: Iterable[np.ndarray], n_samples: int) -> np.ndarray:
    """A code for each combination of the labels that occurs."""
    combined = np.zeros(n_samples, dtype=np.int64)
    for codes in labels:
        combined = np.unique(combined * (codes.max() + 1) + codes, return_inverse=True)[1]
    return combined


def code_means(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Samples by genes, with each sample replaced by the mean of those with its code."""
    return pd.DataFrame(values).groupby(codes).mean().to_numpy()[codes]


def notable_columns(table: pd.DataFrame, panel: np.ndarray, design: Design) -> dict[str, float]:
    """The columns that explain much of what the design leaves of the panel, with their shares of it."""
    residuals = design.remove(panel[:, spaced(panel.shape[1], 300)].T.astype(np.float64))
    lengths = np.linalg.norm(residuals, axis=1)
    residuals = residuals[lengths > 1e-6] / lengths[lengths > 1e-6, None]
    freedom, shares = design.freedom, {}
    for name, column in table.items() if len(residuals) else ():
        if column.isna().any() or not pd.api.types.is_scalar(column.iloc[0]):
            continue
        if _is_measurement(column):
            ranks = column.rank().to_numpy(float) - (len(column) + 1) / 2
            taken, share = 1, np.mean((residuals @ ranks) ** 2) / max(ranks @ ranks, 1)
        else:
            codes = pd.factorize(column.to_numpy())[0]
            taken, share = codes.max(), np.mean(np.sum(code_means(residuals.T, codes) ** 2, axis=0))
        # Chance gives a share of taken / freedom. It varies most if all genes move as one: as a chi-square.
        excess = share - taken / freedom
        if taken < freedom / SAMPLES_PER_GROUP and excess > max(
            NOTABLE_SHARE, 3 * np.sqrt(2 * taken) / freedom
        ):
            shares[str(name)] = float(excess)
    return dict(sorted(shares.items(), key=lambda entry: -entry[1]))


def _is_measurement(column: pd.Series) -> bool:
    """Whole numbers with few distinct values, such as batch 1, 2 and 3, are labels."""
    if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_bool_dtype(column):
        return False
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


def _binned(strata: np.ndarray, measurements: list[np.ndarray]) -> np.ndarray:
    """The strata, each cut into bins of equal size by one measurement after another."""
    for done, values in enumerate(measurements):
        sizes = np.bincount(strata)[strata]
        bins = np.clip(sizes / SAMPLES_PER_BIN, 1, MOST_BINS) ** (1 / (len(measurements) - done))
        below = pd.Series(values).groupby(strata).rank(method="min").to_numpy() - 1
        strata = crossed([strata, (below * bins.astype(int) // sizes).astype(int)], len(strata))
    return strata
