"""Which genes each sample perturbs, and whether the study is a series of single knock-outs."""

import re

import numpy as np
import pandas as pd

from ...messages import InputError, Notes, examples
from ..expression import table_column
from ..sources import as_text
from ..spelling import respelled_names

_SEPARATORS = re.compile(r"\s*[,;+|]\s*")
# What tables write for a sample in which nothing was perturbed, perhaps with the number of a guide.
_CONTROL = re.compile(
    r"(?i)(|n/?a|nan|none|null|[-.?]|wt|wild.?type|(neg(ative)?.?)?(ctrl|control)|ntc?|non.?target(ing)?|"
    r"scrambled?|safe.?(harbou?r|targeting)|mock|untreated|unperturbed|(empty.?)?vector|empty)"
    r"([-_ ]?g?\d+)?"
)
# In a knock-out series, at least this share of the samples is perturbed, most genes in at most so many.
PERTURBED_SHARE, SAMPLES_PER_KNOCKOUT = 1 / 3, 3
# With fewer genes, chance could put each one's extreme value in a sample of its own.
FEWEST_GENES = 8


def read_perturbations(
    table: pd.DataFrame, columns: list[str], genes: pd.Index, notes: Notes
) -> pd.DataFrame:
    """A row for each sample and gene that it perturbs: ``sample`` (a position), ``label`` and ``column``.

    ``genes`` are all names in the data. A label that is none of them is kept: its gene was not measured.
    """
    known, parts = set(genes) - {""}, []
    for name in columns:
        column = table_column(table, name, "sample")
        entries = pd.Series(as_text(column))
        labels = entries.map({entry: _labels(entry, known) for entry in entries.unique()}).explode().dropna()
        parts.append(
            pd.DataFrame({"sample": labels.index, "label": labels.to_numpy(), "column": str(column.name)})
        )
    found = pd.concat(parts, ignore_index=True)
    labels = list(found["label"].unique())
    spelled = respelled_names(labels, known, "perturbed", notes.tell)
    unknown = sorted(set(spelled) - known)
    if unknown and not known.intersection(spelled):
        raise InputError(
            f"perturbed must name genes, but {examples(columns)} holds {examples(unknown)}, and the genes "
            f"are named like {examples(sorted(known), 3)}."
        )
    if unknown:
        notes.tell(f"These labels in perturbed are neither measured genes nor controls: {examples(unknown)}.")
    found["label"] = found["label"].map(dict(zip(labels, spelled, strict=True)))
    return found.drop_duplicates(ignore_index=True)


def _labels(entry: str, known: set[str]) -> list[str]:
    """The genes in one cell of the table. A gene's own name is never split, nor taken for a control."""
    labels = []
    for label in [entry] if entry in known else _SEPARATORS.split(entry.strip()):
        words = re.split(r"[_/&\s]+", label)
        is_list = label not in known and all(word in known or _CONTROL.fullmatch(word) for word in words)
        labels += words if is_list else [label]
    return [label for label in labels if label in known or not _CONTROL.fullmatch(label)]


def labels_show_knockouts(perturbed: pd.DataFrame, n_samples: int) -> bool:
    """Whether much of the study perturbs genes in so few samples each that ranks would hide the effects."""
    return bool(
        perturbed["sample"].nunique() >= PERTURBED_SHARE * n_samples
        and perturbed["label"].value_counts().median() <= SAMPLES_PER_KNOCKOUT
    )


def values_show_knockouts(values: np.ndarray) -> bool:
    """Whether most genes have one outlying value, each in a sample (a row) of its own.

    Heavy-tailed noise has outliers too, but they fall at random, so that some samples hold several and others
    none. Odd samples and shared regulators bunch them further. Only a design spreads them more evenly than
    chance. That cannot show where there are so many genes that every sample holds some gene's extreme.
    """
    from scipy.special import ndtri

    n_samples, n_genes = values.shape
    if not FEWEST_GENES <= n_genes <= 2 * n_samples:
        return False
    scores = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), np.finfo(values.dtype).tiny)
    outlying = -ndtri(1 / (4 * n_samples))  # a Gaussian gene gets this far out in one data set of four
    # Noise seldom takes most genes to a tenth of their level, so that needs less evidence of evenness.
    silenced = values.min() >= 0 and np.mean(values.min(axis=0) < np.median(values, axis=0) / 10) > 0.5
    for side, needed in ((-scores, 1.5 if silenced else 3), (scores, 3)):
        if np.median(side.max(axis=0)) > outlying and _evenness(side == side.max(axis=0)) > needed:
            return True
    return False


def _evenness(holds_extreme: np.ndarray) -> float:
    """By how many standard deviations more samples hold some gene's extreme than chance would give.

    If g extremes fall on n samples at random, one sample gets none with the chance a = (1 - 1/n)^g, and two
    with b = (1 - 2/n)^g. The number of such samples has the mean n a and the variance
    n a + n (n - 1) b - (n a)^2. Samples that tie for an extreme share it.
    """
    n, g = holds_extreme.shape
    without = np.prod(1 - holds_extreme / holds_extreme.sum(axis=0), axis=1).sum()
    expected = n * (1 - 1 / n) ** g
    return float((expected - without) / np.sqrt(expected + n * (n - 1) * (1 - 2 / n) ** g - expected**2))
