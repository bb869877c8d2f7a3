"""A text file or a worksheet as rows: its delimiter, its comments, and the line where its table begins."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import mode
from typing import NamedTuple

from ...data.headings import is_heading
from ...files import PathName
from ...messages import InputError
from .escaping import unescape
from .paths import ending, read_lines
from .words import is_number, is_text

# '!' and '^' begin the lines that describe a table in GEO's files.
_COMMENT_MARKS = ("#", "!", "^")
_QUOTED_CELL = re.compile(r'"(?<![^\s;,]")[^"]*"("[^"]*")*(?![^\s;,])')
# The layout is judged by the first 200 rows. In a wide table, 5,000 cells will do, once six rows are in and
# the last five of them lie below the headers.
_SAMPLE_ROWS, _FEWEST_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 6, 5000


class Row(NamedTuple):
    line: int  # numbered from 1
    cells: list[str]  # up to the last one that is filled, without the spaces around them
    size: int  # the number of cells, with the empty ones at the end

    def names(self, width: int | None = None) -> list[str]:
        """The cells as they were before we escaped them, cut or padded to the width."""
        names = map(unescape, self.cells) if "'" in "".join(self.cells) else self.cells
        return [*names, *[""] * (width or 0)][:width]


@dataclass
class Rows:
    """Iterating gives the rows that are not blank, from ``start`` on. It does not use them up."""

    name: str  # the file's name, quoted for messages
    lines: list[str]
    delimiter: str
    is_sheet: bool = False  # a worksheet does not store the empty cells that end a row
    start: int = 0  # how many lines have been dealt with

    def __iter__(self) -> Iterator[Row]:
        lines = (line + "\n" for line in islice(self.lines, self.start, None))
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        first = self.start
        try:
            for cells in reader:
                end = self.start + reader.line_num
                spanned = self.lines[first:end]
                swallowed = (cell.count(self.delimiter) for cell in cells if "\n" in cell)
                if len(spanned) > 1 and (
                    "".join(spanned).count('"') % 2 or max(swallowed) >= max(2, len(cells) - 1)
                ):
                    raise csv.Error  # a cell may span lines, but this one holds whole rows
                row = Row(first + 1, list(map(str.strip, cells)), len(cells))
                while row.cells and not row.cells[-1]:
                    row.cells.pop()
                if row.cells:
                    yield row
                first = end
        except csv.Error:
            raise self.error(first + 1, "a quotation mark opens a cell that does not end.") from None

    def sample(self) -> list[Row]:
        """Enough of the coming rows to judge the layout by, without comments."""
        rows: list[Row] = []
        for row in self:
            if not self.is_comment(self.lines[row.line - 1]):
                rows.append(row)
            is_enough = len(rows) >= max(_FEWEST_SAMPLE_ROWS, _SAMPLE_CELLS / row.size)
            is_enough = is_enough and any(map(is_number, rows[1 - _FEWEST_SAMPLE_ROWS].cells[-50:]))
            if is_enough or len(rows) == _SAMPLE_ROWS:
                break
        return rows

    def body(self) -> list[str]:
        """The coming lines, without blank ones and comments. The first character settles it for most."""
        blank = self.delimiter + ' \t"'
        doubtful = blank + "".join(_COMMENT_MARKS)
        lines = filter(None, self.lines[self.start :])
        return [
            line
            for line in lines
            if line[0] not in doubtful or (line.lstrip(blank) and not self.is_comment(line))
        ]

    def take(self, count: int = 1) -> list[Row]:
        """The next rows, which are then dealt with."""
        rows = list(islice(self, count + 1))
        self.start = rows[count].line - 1 if len(rows) > count else len(self.lines)
        return rows[:count]

    def error(self, line: int, text: str) -> InputError:
        return InputError(f"{self.name}, {'row' if self.is_sheet else 'line'} {line:,}: {text}")

    def is_comment(self, line: str) -> bool:
        """A name may begin with a comment's mark too, as in '#1', but it has cells after it."""
        return line.startswith(_COMMENT_MARKS) and (
            line.startswith(("# ", "##")) or self.delimiter not in line.rstrip(self.delimiter)
        )

    def find_table(self) -> list[Row]:
        """Pass over the titles and comments above the table, and return a sample of its rows."""
        whole = self.sample()
        sample = [row for row in whole if not self.lines[row.line - 1].startswith(_COMMENT_MARKS)]
        if not (sample := sample or list(self)[-1:]):
            raise InputError(f"{self.name} is empty.")
        width = max(len(row.cells) for row in sample[len(sample) // 2 :])
        sample = _without_titles(sample, width)
        above = self.lines[self.start : sample[0].line - 1]
        if not above:
            return whole or sample
        header = None if _looks_like_header(sample) else self._commented_header(above, width, sample[0].size)
        if header is None:
            self.start += len(above)
        else:  # the header loses its mark, and the comments under it go
            blanks = [""] * (len(above) - header - 1)
            self.start += header
            self.lines[self.start : sample[0].line - 1] = [re.sub(r"^#+ +", "", above[header]), *blanks]
        return self.sample() or sample

    def _commented_header(self, lines: list[str], width: int, size: int) -> int | None:
        """Of the comments that are as wide as the table, the last one that has a known heading, or any."""
        found = []
        for position, line in enumerate(lines):
            is_prose = line.startswith("##") or " = " in line or (width <= 3 and ", " in line)
            if line.startswith(_COMMENT_MARKS) and not is_prose:
                cells = next(iter(Rows(self.name, [line.lstrip("# ")], self.delimiter).sample()), None)
                if cells and max(2, width - (width > 3)) <= len(cells.cells) <= max(width, size):
                    found.append((any(map(is_heading, cells.cells)), position))
        return max(found)[1] if found else None


def _without_titles(sample: list[Row], width: int) -> list[Row]:
    """The sample from the table's first row on. ``width`` is the number of cells in a row of the table."""
    # Details such as 'Exported,2024' are as wide as a narrow table, but a gap and a header follow them.
    gaps = [at for at in range(1, min(20, len(sample))) if sample[at].line > sample[at - 1].line + 1]
    if gaps and width == 2 and _looks_like_header(sample[gaps[0] :]) and not _looks_like_header(sample):
        return sample[gaps[0] :]
    top = next((at for at, pair in enumerate(pairwise(sample)) if not _is_title(*pair, width)), -1)
    return sample[top:]


def _is_title(row: Row, following: Row, width: int) -> bool:
    """Whether a row is too short to be the table's first, as one that fills half of its width is."""
    filled = len(row.cells)
    if filled != width - 1:
        return filled <= width / 2 and filled < width
    # R writes its header one cell short. In a narrow table, so is many a title.
    stands_apart = following.line > row.line + 1 or len(following.cells) <= filled
    return width <= 3 and (stands_apart or row.size > filled == 1)


def _looks_like_header(sample: list[Row]) -> bool:
    """Whether the first row begins with a known heading or an empty cell, or has a word above numbers."""
    first, *body = (row.cells[:50] for row in sample)
    if not first[0] or (is_heading(first[0]) and all(first[0] != cells[0] for cells in body)):
        return True
    return bool(body) and any(
        is_text(top) and all(map(is_number, below)) for top, *below in zip(first, *body, strict=False)
    )


def read_rows(path: PathName, sheet: str | int | None = None, delimiters: str = "\t;, ") -> Rows:
    """The file, without the empty columns to the left of its table."""
    is_sheet = ending(path) in (".xlsx", ".xlsm")
    if is_sheet:
        from .workbook import sheet_lines

        lines, delimiter = sheet_lines(path, sheet), "\t"
    elif sheet is not None:
        raise InputError(f"sheet is for xlsx files, but the file is {str(path)!r}.")
    else:
        lines = read_lines(path)
        declared = re.fullmatch(r'"?sep=(.)"?\s*', lines[0])  # Excel's way to name the delimiter
        delimiter = declared[1] if declared else _delimiter(lines, delimiters)
        lines[0] = "" if declared else lines[0]
    for at in [at for at, line in enumerate(lines) if line and line[0] in "#`"]:
        if lines[at].startswith("```"):  # the fence around a table that was copied from Markdown
            lines[at] = ""
        elif lines[at].startswith(("# ", "##")) and lines[at].count('"') % 2:
            lines[at] = lines[at].replace('"', "")  # a comment's quotes need not pair up
    if delimiter == " ":
        lines = [
            " ".join(line.split()) if "  " in line and '"' not in line else line.strip() for line in lines
        ]
    filled = [line for line in lines[:_SAMPLE_ROWS] if delimiter in line.strip(delimiter)]
    if margin := delimiter * min((len(line) - len(line.lstrip(delimiter)) for line in filled), default=0):
        lines = [line.removeprefix(margin) for line in lines]
    return Rows(repr(str(path)), lines, delimiter, is_sheet)


def _delimiter(lines: Iterable[str], delimiters: str) -> str:
    """Tabs if most lines have them; else what cuts the lines most evenly, and into the most numbers."""
    filled = (line for line in lines if line.strip(" \t,;") and not line.startswith(_COMMENT_MARKS))
    voters = "\n".join(list(islice(filled, _SAMPLE_ROWS))[-20:])
    voters = _QUOTED_CELL.sub("q", voters) if '"' in voters else voters
    merits: dict[str, tuple[bool, float]] = {}
    for delimiter in delimiters:
        table = [line.split(delimiter.strip(" ") or None) for line in voters.split("\n")]
        widths = list(map(len, table))
        if sum(width > 1 for width in widths) * 2 < len(widths):
            continue
        cells = [cell.strip() for row in table for cell in row[:200]]
        has_only_decimal_commas = not re.search(r"\D,|,\D", ";".join(cells))
        if delimiter == "\t" or (delimiter == ";" and has_only_decimal_commas and len(set(widths[-3:])) == 1):
            return delimiter
        numeric = sum(map(is_number, cells)) / len(cells)
        if delimiter != " " or not merits or numeric > 0.5:
            merits[delimiter] = (widths.count(mode(widths)) >= 0.7 * len(widths), numeric)
    return max(merits, key=merits.__getitem__, default="\t")
