"""Expression tables in no fixed format: their orientation, labels and annotations."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from ...data.expression import Dataset
from ...data.names import near_miss
from ...data.sources import as_text, frame_values, labelled, numbered
from ...data.words import GENE_FACT, ROW_NAME, SAMPLE_FACT, is_number, is_text
from ...messages import InputError, examples, tell, warn
from .cells import CellError, as_numbers, free_heading, read_body, typed_table
from .layout import Layout, find_layout
from .rows import Rows

_FEATURE_COUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
_ASK = "Set genes to 'rows' or 'columns' (--genes on the command line, or in mi3net.read)."


def read_plain(rows: Rows, genes: str | None, listed: Collection[str], samples: Collection[str]) -> Dataset:
    """``listed`` and ``samples`` are names known to be genes and samples."""
    layout = find_layout(rows)
    is_feature_counts = layout.headings[:6] == _FEATURE_COUNTS
    if is_feature_counts:
        genes = in_rows(rows, genes, "a featureCounts table")
    if genes is None and not len(listed) and not len(samples):
        raise InputError(f"{rows.name} does not say whether its genes are in rows or in columns. {_ASK}")
    values, cells = read_body(rows, rows, layout.headings, layout.text_columns)
    texts = dict(zip(layout.text_columns, cells, strict=True))
    label_column = _label_column(layout, texts)
    if genes is None:
        headings = layout.headings if layout.has_header else []
        headings = headings[1:] if layout.has_labels else headings
        genes = _orientation(rows, texts.get(label_column, []), headings, set(listed), set(samples))
    by_row = genes == "rows"
    is_in_doubt = label_column == 0 and layout.has_labels is None
    if is_in_doubt and not _are_ids(layout, texts[0], values, by_row, listed):
        label_column = -1
    labels = texts.pop(label_column, None)
    if label_column > 0 and _are_row_numbers(texts.get(0, [])):
        del texts[0]
    values, columns = _with_numeric_texts(rows, layout, values, texts, by_row, {*listed, *samples})
    dataset = _dataset(layout, values, columns, labels, texts, by_row)
    # Text before the values is plainly annotation; any other column that is set aside might be a surprise.
    aside = [
        layout.headings[column]
        for column, text in texts.items()
        if any(text) and (column > min(columns, default=0) or not any(map(is_text, text[:50])))
    ]
    return _without_facts(dataset, rows.name, {*listed, *samples}, [] if is_feature_counts else aside)


def _dataset(
    layout: Layout,
    values: np.ndarray,
    columns: np.ndarray,
    labels: list[str] | None,
    texts: dict[int, list[str]],
    by_row: bool,
) -> Dataset:
    row_table = typed_table(
        ((layout.headings[column], text) for column, text in texts.items() if any(text)),
        numbered("G" if by_row else "S", len(values)) if labels is None else labels,
    )
    names = [layout.headings[column] for column in columns]
    column_table = typed_table(
        ((cells[0], [cells[column] for column in columns]) for cells in layout.annotation_rows),
        names if layout.has_header else numbered("S" if by_row else "G", len(columns)),
    )
    return Dataset(values.T, row_table, column_table) if by_row else Dataset(values, column_table, row_table)


def dataset_from_frame(frame: pd.DataFrame) -> Dataset:
    """A frame with genes in rows, as R's ``read.delim`` gives it, with its annotation columns set aside."""
    frame = frame.set_axis(as_text(frame.columns), axis=1)
    is_value = np.array([kind.kind in "iuf" for kind in frame.dtypes], dtype=bool)
    is_value &= [not (GENE_FACT.fullmatch(name) or ROW_NAME.fullmatch(name)) for name in frame.columns]
    facts = frame.loc[:, ~is_value]
    if _are_row_numbers(list(as_text(frame.index))):
        named = [name for name in facts if ROW_NAME.fullmatch(name) or facts[name].dtype.kind == "O"]
        facts = facts.set_index(named[0]) if named else facts.set_axis(numbered("G", len(frame)))
    dataset = labelled(frame_values(frame.loc[:, is_value]).T, facts, frame.columns[is_value])
    return _without_facts(dataset, "The data frame", (), list(facts.select_dtypes("number").columns))


def in_rows(rows: Rows, genes: str | None, kind: str) -> str:
    if genes == "columns":
        raise InputError(
            f"{rows.name} is {kind}, which has its genes in rows, but genes is set to 'columns'."
        )
    return "rows"


def _are_row_numbers(cells: Sequence[str]) -> bool:
    first = 0 if cells[:1] == ["0"] else 1
    return bool(cells) and all(cell == str(number) for number, cell in enumerate(cells, first))


def _label_column(layout: Layout, texts: dict[int, list[str]]) -> int:
    """The first, unless it holds row numbers or values and a later one holds names; -1 for none."""
    last = len(layout.headings) - 1
    if layout.has_labels is None and last in texts and ROW_NAME.fullmatch(layout.headings[last]):
        return last
    if 0 in texts and not _are_row_numbers(texts[0]):
        return 0
    for column, cells in texts.items():
        is_distinct_text = is_text(cells[0]) and len(set(cells)) > 0.5 * len(cells)
        if column and (ROW_NAME.fullmatch(layout.headings[column]) or is_distinct_text):
            return column
    return 0 if 0 in texts else -1


def _are_ids(
    layout: Layout, cells: list[str], values: np.ndarray, by_row: bool, listed: Collection[str]
) -> bool:
    """For a first column of whole numbers under a heading that does not tell."""
    heading = layout.headings[0]
    if not by_row:
        return heading not in listed and len(cells) > 4 and _are_row_numbers(cells)
    has_fractions = bool((np.nan_to_num(values[:100]) % 1).any())
    is_sorted = len(cells) > 9 and cells == sorted(set(cells), key=lambda cell: (len(cell), cell))
    if has_fractions or is_sorted or not set(cells).isdisjoint(listed):
        return True
    is_likely = layout.has_header and len(set(cells)) > 0.8 * len(cells)
    if is_likely:
        warn(
            f"The first column, {heading!r}, is read as gene IDs ({examples(cells, 3)}), though it could be "
            "a sample. Head it 'id' if that is right; if not, put a column of gene names before it."
        )
    return is_likely


def _orientation(
    rows: Rows, labels: list[str], headings: list[str], genes: set[str], samples: set[str]
) -> str:
    for_rows = len(genes.intersection(labels)) + len(samples.intersection(headings))
    for_columns = len(genes.intersection(headings)) + len(samples.intersection(labels))
    if max(for_rows, for_columns) > 5 * min(for_rows, for_columns):
        return "rows" if for_rows > for_columns else "columns"
    known = sorted(genes or samples)
    raise InputError(
        f"It is not clear whether {rows.name} has its genes in rows or in columns: the names given "
        f"({examples(known, 3)}) are found {'both ways' if for_rows else 'neither way'}. Its rows are "
        f"{examples(labels, 3) or 'unnamed'}, and its columns {examples(headings, 3) or 'unnamed'}."
        f"{'' if for_rows else near_miss(known, labels + headings)} {_ASK}"
    )


def _with_numeric_texts(
    rows: Rows,
    layout: Layout,
    values: np.ndarray,
    texts: dict[int, list[str]],
    by_row: bool,
    listed: Collection[str],
) -> tuple[np.ndarray, np.ndarray]:
    """Moves back to the values what was held as text only because it might have been an annotation or IDs.

    Returns the values, and the position in the file of each of their columns.
    """
    columns = np.setdiff1d(np.arange(len(layout.headings)), layout.text_columns)
    for column, cells in list(texts.items()):
        heading = layout.headings[column]
        is_fact = heading not in listed and (
            not heading
            or ROW_NAME.fullmatch(heading)
            or (by_row and (GENE_FACT.fullmatch(heading) or column < layout.first_value_column))
        )
        if is_fact or sum(map(is_text, cells)) > sum(map(is_number, cells)):
            continue
        try:
            numbers = as_numbers(cells)
        except CellError as error:
            if SAMPLE_FACT.fullmatch(heading) or GENE_FACT.fullmatch(heading):
                continue
            raise InputError(
                f"{rows.name}: column {heading!r} mixes numbers and text, such as {cells[error.position]!r}. "
                "Correct it, or write NA for a missing value."
            ) from None
        place = int(np.searchsorted(columns, column))
        values, columns = np.insert(values, place, numbers, axis=1), np.insert(columns, place, column)
        del texts[column]
    return values, columns


def _without_facts(dataset: Dataset, source: str, listed: Collection[str], aside: list[str]) -> Dataset:
    """Moves 'samples' such as Length, and 'genes' such as Total or batch, to the other axis' table."""
    for pattern in GENE_FACT, SAMPLE_FACT:
        # Twice the same on the matrix's rows, with a transposition after each.
        matrix, table, names = dataset.matrix, dataset.gene_table, dataset.sample_table.index
        is_fact = np.array(
            [bool(pattern.fullmatch(name)) and name not in listed for name in names], dtype=bool
        )
        if is_fact.any():
            facts = {free_heading(names[row], table.columns): matrix[row] for row in np.flatnonzero(is_fact)}
            aside = [*aside, *facts]
            dataset = Dataset(matrix[~is_fact], table.assign(**facts), dataset.sample_table[~is_fact])
        dataset = Dataset(dataset.matrix.T, dataset.sample_table, dataset.gene_table)
    if aside:
        tell(f"{source}: kept as annotation, not as expression: {examples(aside, 8)}.")
    return dataset
