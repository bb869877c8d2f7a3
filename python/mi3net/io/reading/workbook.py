"""The rows of an xlsx worksheet."""

import datetime
import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import openpyxl

from ...files import PathName
from ...messages import InputError, examples


def sheet_rows(stream: IO[bytes], path: PathName, sheet: str | int | None) -> Iterator[list[str]]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # on styles, which are not read
            book = openpyxl.load_workbook(BytesIO(stream.read()), read_only=True, data_only=True)
        for worksheet in book.worksheets:
            worksheet.reset_dimensions()  # some programs record too small a range
        for cells in _chosen(book.worksheets, path, sheet).iter_rows():
            yield list(map(_shown, cells))
    except InputError:
        raise
    except (BadZipFile, KeyError, ParseError, ValueError) as error:
        raise InputError(
            f"{str(path)!r} is not a sound xlsx workbook ({error.__cause__ or error}). Save it again as xlsx."
        ) from error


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
    if isinstance(value, datetime.datetime):
        if cell.number_format.lower() in ("d-mmm", "dd-mmm"):
            return f"{value.day}-{value:%b}"
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)
