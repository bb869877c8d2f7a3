"""A result as an xlsx workbook, for readers who work in a spreadsheet."""

import io
import re
from collections.abc import Mapping

import pandas as pd

from ..messages import InputError, examples

# Excel's limits: the rows of a sheet below the heading, and the characters of a cell.
_MOST_ROWS, _MOST_CHARACTERS = 1_048_575, 32_767
_WIDEST_COLUMN = 110
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def workbook_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """A sheet for each table. Every name is a text cell, so SEPT2 is no date and =A1 no formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    for table in sheets.values():
        _check(table)
    book = Workbook(write_only=True)
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(table.shape[1])}{len(table) + 1}"
        for number, (heading, column) in enumerate(table.items(), 1):
            longest = max(map(len, [f"{heading}  ", *_texts(column)]))
            sheet.column_dimensions[get_column_letter(number)].width = min(
                max(longest + 2, 12), _WIDEST_COLUMN
            )

        def text_cell(text: str, font: Font | None = None, sheet: object = sheet) -> object:
            cell = WriteOnlyCell(sheet, text)
            # The type says that it is text now, and the format that it stays text when someone edits it.
            cell.data_type, cell.number_format = "s", "@"
            if font is not None:
                cell.font = font
            return cell

        sheet.append([text_cell(str(heading), Font(bold=True)) for heading in table])
        for row in table.astype(object).where(table.notna(), None).itertuples(index=False):
            sheet.append([text_cell(value) if isinstance(value, str) else value for value in row])
    document = io.BytesIO()
    book.save(document)
    return document.getvalue()


def _texts(column: pd.Series) -> list[str]:
    return [] if pd.api.types.is_numeric_dtype(column) else [str(text) for text in column.unique()]


def _check(table: pd.DataFrame) -> None:
    if len(table) > _MOST_ROWS:
        raise InputError(
            f"A sheet takes at most {_MOST_ROWS:,} rows, and this table has {len(table):,}. Set top_edges or "
            "per_source."
        )
    texts = [text for heading, column in table.items() for text in (str(heading), *_texts(column))]
    if unfit := [text[:40] for text in texts if NOT_XML.search(text) or len(text) > _MOST_CHARACTERS]:
        raise InputError(
            f"xlsx cannot hold control characters or very long text, as in {examples(unfit)}. Export as tsv."
        )
