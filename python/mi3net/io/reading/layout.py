"""Which rows of a table of numbers are its header, and which of its columns hold numbers."""

from collections.abc import Sequence
from statistics import multimode
from typing import NamedTuple

import numpy as np

from ...data.headings import ROW_NAME, is_statistic, may_be_annotation
from ...messages import InputError, examples, warn
from .rows import Row, Rows
from .words import MISSING, has_leading_zero, is_digits, is_number, is_text


class Layout(NamedTuple):
    headings: list[str]  # one for each cell of a row; #1, #2, ... if the table has no header
    has_header: bool
    numeric: list[int]  # the positions of the columns that hold numbers
    has_labels: bool | None  # whether the first column holds names; None for whole numbers, which may be IDs
    annotation_rows: list[list[str]]  # rows of text beside the header, such as each sample's tissue


def find_layout(rows: Rows) -> Layout:
    """Judge the layout by the first rows, and take the header off them."""
    sample = [row.names() for row in rows.find_table()]
    if not any(is_number(cell) for cells in sample for cell in cells[1:]):
        first = examples(cell[:40] for cell in sample[0])
        raise InputError(f"{rows.name} holds no table of numbers. It begins with {first}.")
    n_top = next(n for n, cells in enumerate(sample) if _holds_values(cells, is_first=n == 0))
    if n_top == 0 and len(sample) > 1 and _is_header(rows, sample[0], sample[1:]):
        n_top = 1
    top, body = rows.take(n_top), sample[n_top:]
    # The usual width, not the largest, so that a faulty line is the one that is blamed.
    width, longest = max(multimode(map(len, body))), max(map(len, body))
    headings = [f"#{number + 1}" for number in range(longest if rows.is_sheet else width)]
    if top:
        header = max(top, key=lambda row: len(set(row.cells)))
        ends_with_names = (
            len(header.cells) < header.size == width and is_text(body[0][-1]) and not is_text(body[0][0])
        )
        headings = header.names(width) if ends_with_names else _headings(rows, header, width, longest)
        top.remove(header)
    columns = list(zip(*((cells + [""] * len(headings))[: len(headings)] for cells in body), strict=True))
    has_labels = _has_labels(headings[0], columns[0])
    numeric = [0] * (has_labels is False)
    numeric += [at for at in range(1, len(headings)) if _holds_numbers(headings[at], columns[at])]
    if nameless := [at + 1 for at in numeric if not headings[at]]:
        raise rows.error(
            header.line,
            f"column {nameless[0]} has numbers but no name. Name it if it holds expression; remove it if it "
            "holds anything else, such as p-values.",
        )
    return Layout(headings, n_top > 0, numeric, has_labels, [row.names(len(headings)) for row in top])


def _holds_values(cells: list[str], *, is_first: bool) -> bool:
    """A named row that is mostly missing is a gene without values, not a row of annotations."""
    return any(map(is_number, cells[1:])) or (
        not is_first and cells[0] != "" and sum(cell in MISSING for cell in cells[1:]) * 2 >= len(cells) - 1
    )


def _is_header(rows: Rows, first: list[str], body: list[list[str]]) -> bool:
    """Whether a first row with numbers in it names the columns, as time points and Entrez IDs may."""
    is_corner = not first[0] and (is_digits(body[0][0]) or not is_number(body[0][0]))
    is_one_short = all(len(cells) == len(first) + 1 for cells in body[:3])
    is_named = ROW_NAME.fullmatch(first[0].lstrip("# "))
    if is_corner or is_one_short or is_named or any(map(has_leading_zero, first[1:])):
        return True
    numbers = [cell for cell in first if is_number(cell)]
    are_distinct = len(set(numbers)) == len(numbers)
    are_ids = are_distinct and all(map(is_digits, numbers))
    # One word above a number may be a spoilt value, unless the numbers beside it could all be names.
    n_words = sum(is_text(cell) and is_number(below) for cell, below in zip(first, body[0], strict=False))
    if n_words > 1 or (n_words and are_ids):
        return True
    if len(numbers) >= 3 and are_distinct:
        # Whole numbers above fractions are names. So are 1, 2, 3, 4, 5, and ten or more that only rise.
        steps = np.diff([float(cell.replace(",", ".")) for cell in numbers])
        if are_ids and not any(all(map(is_digits, filter(is_number, cells))) for cells in body):
            return True
        if (len(steps) >= 4 and (steps == 1).all()) or (len(steps) >= 9 and (steps > 0).all()):
            return True
    # A word before numbers may be a row's name, or else the corner of a header in any language.
    if is_text(first[0]) or (are_ids and len(numbers) >= 3):
        warn(
            f"{rows.name} seems to have no header, so its first row ({examples(first, 3)}) is read as "
            "values. If it names the columns, make its first cell 'id'."
        )
    return False


def _headings(rows: Rows, header: Row, width: int, longest: int) -> list[str]:
    """A heading for each column, or an error that says why the header is too short."""
    headings = header.names()
    headings[0] = headings[0].lstrip("# ")
    if len(headings) >= (longest if rows.is_sheet else width):
        return headings
    if len(headings) >= width - 1 and headings[0] and not ROW_NAME.fullmatch(headings[0]):
        return ["", *headings]  # R leaves out the heading of the row names
    n_samples = width - len(headings)
    if n_samples > 1 and 0 <= width - 2 * n_samples <= 3:
        raise rows.error(
            header.line,
            f"the header names {n_samples:,} samples, but each row has two numbers for each: a p-value or "
            "call beside each value, as in ARACNe's .exp files. Save one column for each sample.",
        )
    raise rows.error(
        header.line, f"the header has {len(headings):,} names, but the rows have {longest:,} cells."
    )


def _has_labels(heading: str, cells: Sequence[str]) -> bool | None:
    """Whether a first column with this heading and these cells holds names. See ``Layout``."""
    if not heading or ROW_NAME.fullmatch(heading) or any(map(has_leading_zero, cells)):
        return True
    n_text = sum(map(is_text, cells))
    if n_text * 2 >= len(cells) or (n_text and all(is_text(cell) or is_digits(cell) for cell in cells)):
        return True
    # Numeric IDs may repeat, where a gene has several probes.
    return None if all(map(is_digits, cells)) and len(set(cells)) > 0.8 * len(cells) else False


def _holds_numbers(heading: str, cells: Sequence[str]) -> bool:
    """A column such as 'chromosome' may begin with numbers and go on with words, so its heading decides."""
    if may_be_annotation(heading) or not (heading or any(cells)):
        return is_statistic(heading) and all(map(is_number, cells))
    if is_number(cells[0]) and is_number(cells[-1]):
        return True
    return sum(map(is_text, cells)) <= sum(map(is_number, cells))
