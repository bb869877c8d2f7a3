"""Numbers in an expression table that are not expression. We call them facts, of a gene or of a sample."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.expression import Dataset
from ...data.headings import SAMPLE_FACT, describes_gene, is_gene_fact
from ...messages import InputError, Notes, examples
from .cells import distinct_headings

# Facts under unknown headings are sought among this many columns at each end of a table, and judged by at
# most so many rows. With fewer rows than the last number, whole values and correlations arise by chance.
_END_COLUMNS, _MOST_ROWS, _FEWEST_ROWS = 20, 1000, 10
# The words with which quantifiers head the several measures of one sample.
_MEASURE = re.compile(
    r"(?<![a-z])(tpm|[fr]pkm|cpm|uq|(un)?stranded([._ ](first|second))?|(num[._ ]?)?reads|coverage|abundance"
    r"|((raw|est|expected|read|norm(ali[sz]ed)?)[._ ]?)?counts?|scaled[._ ]estimate)(?![a-z])",
    re.IGNORECASE,
)


def chosen_rows(matrix: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """``matrix[keep]``, without a copy if those rows stand together."""
    kept = np.flatnonzero(keep)
    return matrix[kept[0] : kept[-1] + 1] if len(kept) and np.ptp(kept) < len(kept) else matrix[kept]


def without_facts(
    table: Dataset, by_row: bool, source: str, named: Collection[str], text_places: Sequence[int]
) -> Dataset:
    """Move the facts from the matrix to the tables of genes and samples, and say so.

    ``table`` holds the file as if its genes were in rows, and is turned round if they are not (``by_row``).
    ``text_places`` gives, for each column of text, the number of columns of numbers before it. What the user
    has ``named`` as a gene or a sample stays one.
    """
    # Text before the values is plainly annotation. Anything else that is set aside might be a surprise.
    kinds = zip(table.gene_table.dtypes.items(), text_places, strict=True)
    aside = [name for (name, dtype), place in kinds if place or dtype.kind in "if"]
    is_fact = _by_heading(table, as_samples=by_row)
    is_fact[: _leading_count(table, by_row, is_fact, text_places)] = True
    is_fact, doubtful = _by_values(table, by_row, is_fact)
    table, moved_columns = _moved(table, is_fact & ~table.sample_table.index.isin(named))
    table = _turned(table)
    is_fact = _by_heading(table, as_samples=not by_row)
    table, moved_rows = _moved(table, is_fact & ~table.sample_table.index.isin(named))
    dataset = _turned(table) if by_row else table

    notes = Notes()
    if aside := aside + moved_columns + moved_rows:
        notes.tell(f"{source}: kept as annotation, not as expression: {examples(aside, 8)}.")
    if doubtful := [name for name in doubtful if name not in named]:
        notes.tell(
            f"{source}: read as expression, though their values are unlike those of the other columns: "
            f"{examples(doubtful, 8)}. If they are not, leave them out with "
            f"{'samples' if by_row else 'keep_genes'}."
        )
    if not len(dataset.sample_table):
        raise InputError(f"{source} holds no samples, only annotations or statistics of genes.")
    _refuse_several_measures(dataset.sample_table, source, named)
    return replace(dataset, notes=notes)


def _turned(table: Dataset) -> Dataset:
    return Dataset(table.matrix.T, table.sample_table, table.gene_table)


def _moved(table: Dataset, is_fact: np.ndarray) -> tuple[Dataset, list[str]]:
    """Make those rows of the matrix columns of the table that describes its other axis."""
    names = list(table.sample_table.index[is_fact])
    if not names:
        return table, []
    # Whole numbers are kept as integers, so that an ID is written without '.0'.
    columns = (
        row.astype(np.int64) if (np.abs(row) < 2**53).all() and (row == row.round()).all() else row
        for row in table.matrix[is_fact]
    )
    described = [column.array for _, column in table.gene_table.items()]
    facts = pd.DataFrame(dict(enumerate([*described, *columns])), index=table.gene_table.index)
    facts.columns = pd.Index(distinct_headings([*table.gene_table.columns, *names]))
    return Dataset(chosen_rows(table.matrix, ~is_fact), facts, table.sample_table[~is_fact]), names


def _by_heading(table: Dataset, *, as_samples: bool) -> np.ndarray:
    """Which rows of the matrix are facts by their names, if the others are samples or else genes."""
    names = table.sample_table.index
    if as_samples:
        return np.array(list(map(is_gene_fact, names, table.matrix, strict=True)), dtype=bool)
    is_fact = np.array([SAMPLE_FACT.fullmatch(name) is not None for name in names], dtype=bool)
    # PC1 and PC4 were once symbols of genes, so principal components are known by coming in a series.
    return is_fact | names.str.fullmatch(r"PC\d+") if "PC1" in names and "PC2" in names else is_fact


def _leading_count(table: Dataset, by_row: bool, is_fact: np.ndarray, text_places: Sequence[int]) -> int:
    """How many columns of numbers stand among the annotations that open the table.

    These end with the last column of text, or of known descriptions, that has values after it. If it does
    not lie in the first third of the values, annotations and values alternate, and position tells nothing.
    """
    names = table.sample_table.index
    ends = [
        at
        for at in np.flatnonzero(is_fact).tolist()
        if by_row and describes_gene(names[at], table.matrix[at])
    ]
    end = max((at for at in [*ends, *text_places] if not is_fact[at:].all()), default=0)
    return end if 3 * np.count_nonzero(~is_fact[:end]) <= np.count_nonzero(~is_fact) else 0


def _by_values(table: Dataset, by_row: bool, is_fact: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Add the facts that their values show, and name the columns whose values only raise a doubt.

    There are two signs. IDs, counters and cluster numbers are whole where expression has fractions. And
    samples mostly agree on which genes are high, but an ID or a length does not follow them.
    """
    columns, n_rows = np.flatnonzero(~is_fact), table.matrix.shape[1]
    if n_rows < _FEWEST_ROWS:
        return is_fact, []
    ends = np.union1d(columns[:_END_COLUMNS], columns[-_END_COLUMNS:])
    judged = np.union1d(ends, columns[:: 1 + len(columns) // _END_COLUMNS])
    some = np.nan_to_num(table.matrix[judged, :: 1 + n_rows // _MOST_ROWS], posinf=0, neginf=0)
    # A gene that is hardly expressed has whole values in any table, so it takes three different ones.
    varies = np.count_nonzero(np.diff(np.sort(some)), axis=1) >= 2
    if varies.sum() < 5:
        return is_fact, []
    some, judged = some[varies], judged[varies]
    is_whole = (some == some.round()).all(axis=1)
    is_odd = is_whole & (is_whole.mean() <= 0.2)
    if by_row:
        ranks = pd.DataFrame(some).rank(axis=1).to_numpy()
        with np.errstate(invalid="ignore"):
            agreement = np.corrcoef(ranks.mean(axis=0), ranks)[0, 1:]  # Spearman's, with the average sample
        is_sure = is_odd & (agreement < 0.5)
        is_odd |= (np.median(agreement) > 0.8) & (agreement < 0.4)
    else:
        is_sure = is_odd & (np.ptp(np.diff(some), axis=1) == 0)  # a counter goes up in equal steps
    is_fact = is_fact.copy()
    is_fact[np.intersect1d(judged[is_sure], ends)] = True
    return is_fact, list(table.sample_table.index[np.intersect1d(judged[is_odd & ~is_sure], ends)])


def _refuse_several_measures(samples: pd.DataFrame, source: str, named: Collection[str]) -> None:
    """Counts, TPM and FPKM of one sample are not three samples. The words may stand in a second row."""
    labels = samples.index
    if len(labels) > 1 and not labels.is_unique and len(samples.columns):
        labels = labels + " " + samples.iloc[:, 0].astype(str)
    # For each sample's name without its measure: the headings, by measure.
    measures = defaultdict[str, dict[tuple[str, ...], str]](dict)
    for label in labels:
        if found := tuple(match[0].lower() for match in _MEASURE.finditer(label)):
            measures[_MEASURE.sub("", label).strip(" ._-:|()")][found] = label
    several = [list(headings.values()) for headings in measures.values() if len(headings) > 1]
    if 2 * sum(map(len, several)) <= len(labels):
        return
    if list(measures) == [""]:
        raise InputError(
            f"{source} holds one sample, measured in several ways: {examples(several[0])}. Join the same "
            "column of every sample's file into one table, with the samples' names as its header."
        )
    if not samples.index.isin(named).any():
        raise InputError(
            f"{source} has several measures of each sample, such as {examples(several[0])}. Choose the "
            "columns of one measure by naming them in samples, or save them as a table of their own."
        )
