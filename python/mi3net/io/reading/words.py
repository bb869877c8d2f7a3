"""What the text in a cell means: a number, a missing value, a heading or a name."""

import re
from collections.abc import Sequence

MISSING = ("", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "Null", "null", "None", *"-.?")

_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE | re.ASCII)
# Meant as a value, though it cannot be read as one. It must raise an error, and not pass for an annotation.
_ATTEMPTED_NUMBER = re.compile(r"[-+\u2212<>]?[\d.,\s']*\d\s?%?|#[A-Z/0]+[!?]")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")


def is_number(cell: str) -> bool:
    """With a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    return not (is_number(cell) or cell in MISSING or _ATTEMPTED_NUMBER.fullmatch(cell))


def is_digits(cell: str) -> bool:
    return cell.isascii() and cell.isdigit()


def has_leading_zero(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == "0" and is_digits(cell)


def decimal_mark(cells: Sequence[str]) -> tuple[str, str | None]:
    """The more frequent of point and comma, and a cell that leaves the choice in doubt if there is one.

    1,234 and 1.234 are thousands in some countries. If every cell with the mark has that form, and others
    are whole numbers below 1,000, the mark could mean either. Fewer than five cells prove nothing: a point
    then counts as decimal, and a comma as doubtful.
    """
    marked = {mark: [cell for cell in cells if mark in cell and cell != "."] for mark in ".,"}
    mark, found = max(marked.items(), key=lambda pair: len(pair[1]))
    if not found or not all(map(_THOUSANDS.fullmatch, found)):
        return mark, None
    n_small = sum(is_digits(cell) and len(cell) <= 3 and cell[0] != "0" for cell in cells)
    is_doubtful = mark == "," if len(found) < 5 else n_small > len(found) / 50
    return mark, found[0] if is_doubtful else None
