"""Expression tables in no fixed format: which way the genes run, and which column names the rows."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from ...data.expression import Dataset
from ...data.headings import COORDINATE, ROW_NAME, may_be_annotation
from ...data.names import near_miss
from ...data.sources import as_text, frame_values, labelled, numbered
from ...data.spelling import respellings
from ...messages import InputError, examples, warn
from .cells import as_names, read_columns, typed, typed_table
from .facts import chosen_rows, without_facts
from .formats import in_rows, read_values
from .layout import Layout, find_layout
from .rows import Rows
from .words import is_number, is_text

_FEATURE_COUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
_ASK = "Set genes to 'rows' or 'columns' (--genes on the command line, or in mi3net.read)."


def read_plain(rows: Rows, genes: str | None, listed: Collection[str], samples: Collection[str]) -> Dataset:
    """``listed`` and ``samples`` are names that the user gave as genes and as samples."""
    layout = find_layout(rows)
    headings, named = layout.headings, {*listed, *samples}
    if headings[:6] == _FEATURE_COUNTS:
        genes = in_rows(rows, genes)
        # Unless the user has renamed them, the samples are headed by their files.
        files = [at for at, name in enumerate(headings) if name.endswith((".bam", ".sam"))]
        if files and len(files) == len(headings) - files[0]:
            return Dataset(*read_values(rows, headings, files), typed_table([], headings[files[0] :]))
    if genes is None and not named:
        raise InputError(f"{rows.name} does not say whether its genes are in rows or in columns. {_ASK}")
    values, cells = read_columns(rows, headings, layout.numeric)
    texts = {at: as_names(text) for at, text in cells.items()}
    genes = genes or _orientation(rows, layout, texts, listed, samples)
    by_row = genes == "rows"
    label = _label_column(layout, texts, values, by_row, listed)
    labels = texts.pop(label) if label in texts else numbered("G" if by_row else "S", values.shape[1])
    if label > 0 and 0 in texts and _are_row_numbers(texts[0]):
        del texts[0]

    # A column may have been read as text only because of its heading or its first cells. If it turns out to
    # hold numbers, it joins the values; ``without_facts`` then decides whether it is expression.
    is_value = np.isin(np.arange(len(headings)), layout.numeric)
    for at, text in list(texts.items()):
        is_names = not headings[at] or (ROW_NAME.fullmatch(headings[at]) and headings[at] not in named)
        if not is_names and (numbers := typed(cells[at])).dtype.kind in "if":
            values[at], is_value[at] = numbers, True
        elif not is_names and not may_be_annotation(headings[at]):
            _refuse_mixture(rows, headings[at], text)
        if is_value[at] or not any(text):
            del texts[at]

    columns = np.flatnonzero(is_value)
    row_table = typed_table(((headings[at], cells[at]) for at in texts), labels)
    unnamed = numbered("S" if by_row else "G", len(columns))
    column_table = typed_table(
        ((row[0], [row[at] for at in columns]) for row in layout.annotation_rows),
        [headings[at] for at in columns] if layout.has_header else unnamed,
    )
    table = Dataset(chosen_rows(values, is_value), row_table, column_table)
    return without_facts(table, by_row, rows.name, named, np.searchsorted(columns, list(texts)).tolist())


def dataset_from_frame(frame: pd.DataFrame) -> Dataset:
    """A frame with genes in rows, as R's ``read.delim`` gives it, with its annotation columns set aside."""
    frame = frame.set_axis(as_text(frame.columns), axis=1)
    is_value = np.array(
        [kind.kind in "iuf" and not ROW_NAME.fullmatch(name) for name, kind in frame.dtypes.items()], bool
    )
    facts = frame.loc[:, ~is_value]
    places = dict(zip(facts.columns, np.cumsum(is_value)[~is_value].tolist(), strict=True))
    if _are_row_numbers(as_text(frame.index)):
        named = [name for name in facts if ROW_NAME.fullmatch(name) or facts[name].dtype.kind == "O"]
        named.sort(key=lambda name: bool(COORDINATE.fullmatch(name)))
        facts = facts.set_index(named[0]) if named else facts.set_axis(numbered("G", len(frame)))
    table = labelled(frame_values(frame.loc[:, is_value]).T, facts, frame.columns[is_value])
    return without_facts(table, True, "The data frame", (), [places[name] for name in facts])


def _refuse_mixture(rows: Rows, heading: str, cells: np.ndarray) -> None:
    if (words := list(filter(is_text, cells))) and len(words) < sum(map(is_number, cells)):
        raise InputError(
            f"{rows.name}: column {heading!r} mixes numbers and text, such as {words[0]!r}. Correct it, or "
            "write NA for a missing value."
        )


def _are_row_numbers(cells: Sequence[str] | np.ndarray | pd.Index) -> bool:
    return len(cells) > 0 and all(cell == str(number) for number, cell in enumerate(cells, cells[0] != "0"))


def _label_column(
    layout: Layout, texts: dict[int, np.ndarray], values: np.ndarray, by_row: bool, listed: Collection[str]
) -> int:
    """The first column, unless it holds values, row numbers or chromosomes. -1 if no column holds names."""
    headings = layout.headings
    later = [
        at
        for at, cells in texts.items()
        if at
        and (ROW_NAME.fullmatch(headings[at]) or (is_text(cells[0]) and len(set(cells)) > len(cells) / 2))
    ]
    if layout.has_labels is None and len(headings) - 1 in later and ROW_NAME.fullmatch(headings[-1]):
        return len(headings) - 1
    if later and (0 not in texts or _are_row_numbers(texts[0]) or COORDINATE.fullmatch(headings[0])):
        return later[0]
    if layout.has_labels is not None:
        return 0 if layout.has_labels else -1

    # The first column holds distinct whole numbers, under a heading that does not tell what they are.
    cells = list(texts[0])
    has_fractions = (np.nan_to_num(values[layout.numeric, :100]) % 1).any(axis=1)
    if not by_row:
        are_ids = _are_row_numbers(cells) or (has_fractions.all() and not may_be_annotation(headings[0]))
        return 0 if are_ids and len(cells) > 4 and headings[0] not in listed else -1
    is_sorted = len(cells) > 9 and cells == sorted(set(cells), key=lambda cell: (len(cell), cell))
    if has_fractions.any() or is_sorted or not set(cells).isdisjoint(listed):
        return 0
    if not layout.has_header or len(set(cells)) <= 0.8 * len(cells):
        return -1
    warn(
        f"The first column, {headings[0]!r}, is read as gene IDs ({examples(cells, 3)}), though it could be "
        "a sample. Head it 'id' if that is right; if not, put a column of gene names before it."
    )
    return 0


def _orientation(
    rows: Rows, layout: Layout, texts: dict[int, np.ndarray], genes: Collection[str], samples: Collection[str]
) -> str:
    """Where the names that the user gave are found: in the columns of text, or in the header."""
    labels = [cell for cells in texts.values() for cell in cells]
    headings = layout.headings[bool(layout.has_labels) :] if layout.has_header else []

    def count(names: Iterable[str], among: list[str], loosely: bool) -> int:
        return len(respellings(names, among) if loosely else set(names).intersection(among))

    for loosely in False, True:
        for_rows = count(genes, labels, loosely) + count(samples, headings, loosely)
        for_columns = count(genes, headings, loosely) + count(samples, labels, loosely)
        # A few names may be found the wrong way by chance, above all if they are numbers.
        if max(for_rows, for_columns) > 5 * min(for_rows, for_columns):
            return "rows" if for_rows > for_columns else "columns"
        if for_rows:
            break
    known = sorted(genes or samples)
    raise InputError(
        f"It is not clear whether {rows.name} has its genes in rows or in columns: the names given "
        f"({examples(known, 3)}) are found {'both ways' if for_rows else 'neither way'}. Its rows are "
        f"{examples(next(iter(texts.values()), []), 3) or 'unnamed'}, and its columns "
        f"{examples(headings, 3) or 'unnamed'}."
        f"{'' if for_rows else near_miss(known, labels + headings)} {_ASK}"
    )
