"""Names that a spreadsheet would run as formulas are written behind an apostrophe, and read without it."""

import re
from collections.abc import Iterable

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def escape(text: str) -> str:
    """Apostrophes already there get one more, so that ``unescape`` gives back every text."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def as_line(cells: Iterable[str]) -> str:
    """The cells with tabs between them, quoted where that is needed."""
    return "\t".join(
        '"' + cell.replace('"', '""') + '"' if '"' in cell or not cell.isprintable() else cell
        for cell in cells
    )
