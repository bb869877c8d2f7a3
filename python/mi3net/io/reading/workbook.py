"""An xlsx worksheet as lines of text, so that it is read like any other table."""

import datetime
import re
import unicodedata
import warnings
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import openpyxl

from ...files import PathName
from ...messages import InputError, examples
from .escaping import as_line
from .paths import read_bytes

# Excel's "Strict Open XML" has the same parts as its usual format, under other XML namespaces.
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL_NAMESPACE = rb"http://schemas.openxmlformats.org/\1/2006/"


def sheet_lines(path: PathName, sheet: str | int | None) -> list[str]:
    """The rows with tabs between their cells, and an empty line to end them."""
    content = BytesIO(read_bytes(path))
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # on styles, which are not read
            book = openpyxl.load_workbook(_in_usual_format(content), read_only=True, data_only=True)
        for worksheet in book.worksheets:
            worksheet.reset_dimensions()  # some programs record too small a range
        rows = _chosen(book.worksheets, path, sheet).iter_rows()
        return [*(as_line(map(_shown, cells)).rstrip("\t") for cells in rows), ""]
    except InputError:
        raise
    except (BadZipFile, LookupError, OSError, ParseError, ValueError) as error:
        raise InputError(
            f"{str(path)!r} is not a sound xlsx workbook ({error.__cause__ or error}). Save it again as xlsx."
        ) from error


def _in_usual_format(content: BytesIO) -> BytesIO:
    """openpyxl knows only the usual namespaces."""
    with ZipFile(content) as book:
        if not _STRICT_NAMESPACE.search(book.read("_rels/.rels")):
            return content
        with ZipFile(usual := BytesIO(), "w") as copy:
            for name in book.namelist():
                copy.writestr(name, _STRICT_NAMESPACE.sub(_USUAL_NAMESPACE, book.read(name)))
    return usual


def _chosen(worksheets: list[Any], path: PathName, sheet: str | int | None) -> Any:
    if sheet is None:
        filled = [one for one in worksheets if any(value is not None for row in one.values for value in row)]
        if len(filled) > 1:
            raise InputError(
                f"{str(path)!r} has several sheets: {examples((one.title for one in filled), 12)}. Set "
                "sheet to the one with the expression values; any other table needs a file of its own."
            )
        return (filled or worksheets)[0]
    by_name = {one.title: one for one in worksheets}
    choices = {str(number): one for number, one in enumerate(worksheets, 1)} | by_name
    if str(sheet) not in choices:
        raise InputError(
            f"{str(path)!r} has no sheet {sheet!r}. It has {examples(by_name, 12)}, numbered from 1."
        )
    return choices[str(sheet)]


def _shown(cell: Any) -> str:
    """Numbers in full; names that Excel took for dates or numbers as it shows them (1-Mar, 007)."""
    value = cell.value
    if isinstance(value, datetime.date):
        if cell.number_format.lower() in ("d-mmm", "dd-mmm"):
            return f"{value.day}-{value:%b}"
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else unicodedata.normalize("NFC", str(value))
