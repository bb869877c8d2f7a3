"""Which two values of the condition's column are compared, and which samples have them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.annotation import chosen_samples
from ...data.expression import Dataset, table_column
from ...data.sources import as_text
from ...data.spelling import respellings, tidy_labels
from ...messages import InputError, examples
from .options import FEWEST_SAMPLES, CompareSettings

_CONTROL = re.compile(
    r"(?i)ctr?l|controls?|wt|wild.?type|nt|non.?targeting|mock|vehicle|dmso|normal|healthy|baseline|before|pre"
    r"|un(treated|stim|stimulated|infected)"
)


def with_levels(dataset: Dataset, settings: CompareSettings) -> CompareSettings:
    """The settings, with both ``levels`` named and ``samples`` narrowed to them."""
    if settings.condition is None:
        raise InputError("Set condition to the column of the sample table that tells the two groups apart.")
    table, keep = chosen_samples(dataset, settings)
    column = table_column(table, settings.condition, "sample")[keep]
    labels = labels_of(column)
    levels = _chosen(settings.levels, column, labels)
    for level in levels:
        if (size := np.count_nonzero(labels == level)) < FEWEST_SAMPLES:
            raise InputError(
                f"Comparing edges needs at least {FEWEST_SAMPLES} samples in each condition, and in practice "
                f"dozens, but {level!r} has {size}."
            )
    if labels.isin(levels).all():
        return replace(settings, levels=levels)
    narrowed = keep.copy()
    narrowed[keep] = labels.isin(levels)
    return replace(settings, levels=levels, samples=narrowed)


def labels_of(column: pd.Series) -> pd.Index:
    """Each sample's label as text. The design step is the one that reports labels which were respelled."""
    return as_text(tidy_labels(column, lambda _: None))


def _chosen(wanted: list[str] | None, column: pd.Series, labels: pd.Index) -> list[str]:
    present = sorted(set(labels) - {""})
    holds = f"the column {column.name!r} has {examples(present, 12) or 'no values'}"
    if wanted is not None:
        spelled = respellings(wanted, present)
        levels = [spelled.get(level, level) for level in wanted]
        if len(levels) != 2 or len(set(levels) & set(present)) != 2:
            raise InputError(f"levels must be two different values, not {examples(wanted)}: {holds}.")
        return levels
    if len(present) != 2 or "" in labels:
        remedy = " Set levels to the two to compare, the reference first." * (len(present) >= 2)
        raise InputError(
            f"Two conditions are compared, but {holds}{' and empty cells' * ('' in labels)}.{remedy}"
        )
    # The alphabet would put "KO" before "WT" and "treated" before "untreated", and AnnData orders its
    # categories by it. So a label that reads as a control goes first, and only then does the order count.
    listed = list(as_text(column.astype("category").cat.categories))
    order = {level: listed.index(level) for level in present}
    return sorted(present, key=lambda level: (not _CONTROL.fullmatch(level), order[level]))
