"""Cells as float64, correctly rounded, in bulk."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...data.memory import check_memory
from ...data.words import MISSING, has_leading_zero, is_text
from ...messages import InputError
from .escaping import unescape
from .rows import JOINT, Row, Rows

BATCH_CHARACTERS = 1 << 20
_GROUPED = r"^[-+]?[1-9]\d{0,2}([.,]\d{3})+$"
# Swapped, not replaced, so that a point among decimal commas is an error.
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
_TRUTH = {"TRUE": True, "True": True, "true": True, "FALSE": False, "False": False, "false": False}


class CellError(Exception):
    def __init__(self, position: int, cause: str) -> None:
        self.position, self.cause = position, cause


class Numbers:
    """Converts one table's cells, batch by batch, and holds them all to one decimal mark."""

    def __init__(self) -> None:
        self._mark: str | None = None
        # A cast that fails is slow, so what one batch needed is done at once for the next.
        self._has_gaps = self._has_spaces = False

    def convert(self, cells: pa.Array) -> np.ndarray:
        """``cells`` is a whole ``large_string`` array, not a slice of one."""
        if not len(cells):
            return np.empty(0)
        self._find_mark(cells)
        while True:
            cleaned = self._cleaned(cells)
            try:
                return pc.cast(cleaned, pa.float64()).to_numpy(zero_copy_only=False)
            except pa.ArrowInvalid:
                if self._has_spaces:
                    raise CellError(_first_failure(cleaned), "is not a plain number") from None
                self._has_gaps, self._has_spaces = True, self._has_gaps

    def _cleaned(self, cells: pa.Array) -> pa.Array:
        """Works on the bytes of all cells at once, which is several times as fast as cell by cell."""
        if self._has_spaces:
            cells = pc.utf8_trim_whitespace(cells)
        offsets, characters = _buffers(cells)
        present = None
        if self._has_gaps:
            ends_in_digit = np.append(np.uint8(0), characters)[offsets[1:]] - np.uint8(ord("0")) < 10
            doubtful = np.flatnonzero(~ends_in_digit | (offsets[1:] == offsets[:-1]))
            is_gap = pc.is_in(cells.take(doubtful), pa.array(MISSING, cells.type)).to_numpy(
                zero_copy_only=False
            )
            is_present = np.ones(len(cells), dtype=bool)
            is_present[doubtful[is_gap]] = False
            present = pa.py_buffer(np.packbits(is_present, bitorder="little"))
        text = pa.py_buffer(characters.tobytes().translate(_SWAP_MARKS) if self._mark == "," else characters)
        return pa.Array.from_buffers(cells.type, len(cells), [present, pa.py_buffer(offsets), text])

    def _find_mark(self, cells: pa.Array) -> None:
        """1,234 and 1.234 are thousands in some countries, so among whole numbers neither is guessed at."""
        if self._mark is not None:
            return
        characters = _buffers(cells)[1]
        counts = {mark: np.count_nonzero(characters == ord(mark)) for mark in ".,"}
        mark = max(counts, key=counts.__getitem__)
        if not counts[mark]:
            return
        has_mark = pc.and_(pc.match_substring(cells, mark), pc.not_equal(cells, "."))
        marked = pc.utf8_trim_whitespace(cells.filter(has_mark))
        if not len(marked):
            return
        self._mark = mark
        is_few = len(marked) < 5
        if (is_few and mark == ".") or not all(
            _count(some, _GROUPED) == len(some) for some in (marked[:99], marked)
        ):
            return
        if is_few or _count(cells, r"^\s*[-+]?[1-9]\d{0,2}\s*$") > len(marked) / 50:
            position = pc.index(has_mark, True).as_py()
            raise CellError(position, "could be a decimal or a number with a thousands separator")


def _buffers(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each cell starts, and the bytes of all."""
    _, starts, text = cells.buffers()
    offsets = np.frombuffer(starts, np.int64, len(cells) + 1)
    return offsets, np.frombuffer(text or b"", np.uint8, offsets[-1])


def _count(cells: pa.Array, pattern: str) -> int:
    return pc.sum(pc.match_substring_regex(cells, pattern)).as_py()


def _first_failure(cells: pa.Array) -> int:
    low, high = 0, len(cells)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            pc.cast(cells[low:middle], pa.float64())
            low = middle
        except pa.ArrowInvalid:
            high = middle
    return low


def cell_error(rows: Rows, row: Row, cell: str, heading: str, cause: str) -> InputError:
    remedy = (
        "Save the table with one decimal mark and no thousands separators."
        if re.fullmatch(r"[-+]?[\d.,'\s]+", cell)
        else "Correct it, or write NA for a missing value."
    )
    return rows.error(row, f"{cell.strip()[:60]!r} in column {heading!r} {cause}. {remedy}")


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row.text)
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def read_body(
    rows: Rows, body: Iterable[Row], headings: Sequence[str], text_columns: Sequence[int]
) -> tuple[np.ndarray, list[list[str]]]:
    """The values of all other columns, and the cells of each text column."""
    width = len(headings)
    is_value = ~np.isin(np.arange(width), text_columns)
    value_columns = np.flatnonzero(is_value)
    numbers, blocks, size = Numbers(), [np.empty((0, len(value_columns)))], 0
    texts: list[list[str]] = [[] for _ in text_columns]
    for batch in _batches(body):
        lines = _split(row.text for row in batch)
        if (np.diff(lines.offsets) != width).any():
            lines = _split(rows.fitted(row, width) for row in batch)
        cells = lines.flatten()
        for text, column in zip(texts, text_columns, strict=True):
            text += map(_name, cells.take(np.arange(column, len(cells), width)).to_pylist())
        cells = cells.filter(pa.array(np.tile(is_value, len(batch))))
        try:
            blocks.append(numbers.convert(cells).reshape(len(batch), len(value_columns)))
        except CellError as error:
            row, column = divmod(error.position, len(value_columns))
            cell, heading = cells[error.position].as_py(), headings[value_columns[column]]
            raise cell_error(rows, batch[row], cell, heading, error.cause) from None
        size += blocks[-1].nbytes  # joining the blocks takes as much again
        check_memory(
            size, f"Reading on in {rows.name}", "Save it as a sparse h5ad file, which is read in parts."
        )
    return np.concatenate(blocks), texts


def _split(lines: Iterable[str]) -> pa.Array:
    return pc.split_pattern(pa.array(list(lines), pa.large_string()), JOINT)


def _name(cell: str) -> str:
    return unescape(cell.strip())


def as_numbers(cells: Sequence[str]) -> np.ndarray:
    return Numbers().convert(pa.array(cells, pa.large_string()))


def typed(cells: Sequence[str]) -> np.ndarray:
    """An annotation as numbers or truth values if all of it is, else as text. IDs such as 007 stay text."""
    if cells and all(cell in _TRUTH for cell in cells):
        return np.array([_TRUTH[cell] for cell in cells])
    is_words = any(map(is_text, cells[:10])) or all(cell in MISSING for cell in cells)
    if not is_words and not any(map(has_leading_zero, cells)):
        try:
            values = as_numbers(cells)
        except CellError:
            pass
        else:
            if not all(cell.removeprefix("-").isdigit() for cell in cells):
                return values
            if (np.abs(values) < 2**53).all():
                return values.astype(np.int64)
    return np.array([np.nan if cell in ("", "NA") else cell for cell in cells], dtype=object)


def typed_table(
    columns: Iterable[tuple[str, Sequence[str]]], index: Sequence[str] | pd.Index
) -> pd.DataFrame:
    """Headings that repeat are numbered."""
    table: dict[str, np.ndarray] = {}
    for heading, cells in columns:
        table[free_heading(heading, table)] = typed(cells)
    return pd.DataFrame(table, index=pd.Index(index, dtype=object))


def free_heading(heading: str, taken: Iterable[str]) -> str:
    used, name, number = set(taken), heading or "unnamed", 1
    while name in used:
        number += 1
        name = f"{heading or 'unnamed'}_{number}"
    return name
