"""Names that a spreadsheet would run as formulas are written behind an apostrophe, and read without it."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def escape(text: str) -> str:
    """Apostrophes already there get one more, so that ``unescape`` gives back every text."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
