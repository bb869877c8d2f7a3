"""Any text table or worksheet as a stream of rows: the one place that knows delimiters, quotes and titles."""

import bz2
import csv
import gzip
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from ...data.words import is_number
from ...files import PathName
from ...messages import InputError
from .escaping import unescape

# Joins a row's cells, so that millions of numbers never become Python objects.
JOINT = "\x1f"
LINES_SNIFFED = 200
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_QUOTED_CELL = re.compile(r'"(?<![^\s;,]")[^"]*"("[^"]*")*(?![^\s;,])')
_COMMENT = ("#", "!", "^")


class Row(NamedTuple):
    line: int
    text: str

    def cells(self) -> list[str]:
        """Up to the last one that is filled."""
        return [cell.strip() for cell in self.text.rstrip(JOINT + " \xa0").split(JOINT)]

    def names(self) -> list[str]:
        return [unescape(cell) for cell in self.cells()]


class Rows:
    """The rows of a file that are not blank."""

    def __init__(self, path: PathName, rows: Iterable[Row], *, is_sheet: bool = False) -> None:
        self.name = repr(str(path))
        self.is_sheet = is_sheet  # a worksheet does not store the empty cells that end a row
        self._rows = (row for row in rows if row.text.strip() and not row.text.startswith("```"))
        self._ahead: list[Row] = []

    def __iter__(self) -> Iterator[Row]:
        return self

    def __next__(self) -> Row:
        return self._ahead.pop(0) if self._ahead else next(self._rows)

    def peek(self, count: int) -> list[Row]:
        self._ahead += islice(self._rows, max(0, count - len(self._ahead)))
        return self._ahead[:count]

    def sample(self) -> list[Row]:
        """Enough of the coming rows to judge the layout by: fewer where they are long."""
        count = 16
        while count < LINES_SNIFFED and sum(len(row.text) for row in self.peek(count)) < 60_000:
            count *= 2
        return self.peek(count)

    def error(self, row: Row, text: str) -> InputError:
        return InputError(f"{self.name}, {'row' if self.is_sheet else 'line'} {row.line:,}: {text}")

    def skip_titles(self) -> None:
        """Pass over the titles and comments above the table, and the empty columns to its left."""
        self._skip_margin()
        sample = self.sample()
        extents = [len(row.cells()) for row in sample]
        body = [n for row, n in zip(sample, extents, strict=True) if not row.text.startswith(_COMMENT)]
        width = max(body[len(body) // 2 :], default=0)
        for row, following, extent in zip(sample, sample[1:], extents, strict=False):
            could_be_header = extent >= width - 1
            if row.text.startswith(_COMMENT):
                if could_be_header and extent <= width and not following.text.startswith(_COMMENT):
                    break
            elif extent >= width or (extent > width / 2 and not could_be_header):
                break
            elif could_be_header:
                # R's header is one cell short; in a narrow table, so is many a title.
                stands_apart = following.line > row.line + 1 or len(following.cells()) <= extent
                if width > 3 or not (stands_apart or (extent == 1 and row.text.endswith(JOINT))):
                    break
            next(self)

    def _skip_margin(self) -> None:
        texts = [row.text for row in self.sample() if JOINT in row.text.strip()]
        if margin := JOINT * min((len(text) - len(text.lstrip(JOINT)) for text in texts), default=0):
            rows, self._ahead = chain(self._ahead, self._rows), []
            self._rows = (Row(row.line, row.text.removeprefix(margin)) for row in rows)

    def fitted(self, row: Row, width: int) -> str:
        """The row's text with exactly ``width`` cells."""
        count = row.text.count(JOINT) + 1
        if count == width:
            return row.text
        if count < width and self.is_sheet:
            return row.text + JOINT * (width - count)
        if count > width and len(row.cells()) <= width:
            return row.text.rsplit(JOINT, count - width)[0]
        cause = (
            "The file may be cut short, or this line may be a note to remove."
            if count < width
            else "A name or a number may hold the separator without quotes around it."
        )
        raise self.error(row, f"it has {count:,} cells, but the table has {width:,} columns. {cause}")


def ending(path: PathName) -> str:
    """In lower case, and from before any ending of compression."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if is_compressed(path) else name.suffix


def is_compressed(path: PathName) -> bool:
    return Path(path).suffix.lower() in _OPENERS


def existing(path: PathName) -> Path:
    file = Path(path).expanduser()
    if file.is_dir():
        raise InputError(f"{str(path)!r} is a folder; name a file.")
    if not file.exists():
        raise InputError(f"There is no file {str(path)!r}.")
    return file


@contextmanager
def opened(path: PathName, mode: str, **options: Any) -> Iterator[IO[Any]]:
    try:
        with _OPENERS.get(Path(path).suffix.lower(), open)(existing(path), mode, **options) as stream:
            yield stream
    except UnicodeDecodeError as error:
        raise InputError(
            f"{str(path)!r} is not UTF-8 text. Save a table as 'CSV UTF-8' or xlsx, and give other files "
            "their ending: .gz, .xlsx, .h5ad, .rds or .rda."
        ) from error
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{str(path)!r} cannot be read: {error}.") from error


@contextmanager
def open_rows(path: PathName, sheet: str | int | None = None, delimiters: str = "\t;, ") -> Iterator[Rows]:
    is_sheet = ending(path) in (".xlsx", ".xlsm")
    if sheet is not None and not is_sheet:
        raise InputError(f"sheet is for xlsx files, but the file is {str(path)!r}.")
    with opened(path, "rb") if is_sheet else opened(path, "rt", encoding="utf-8-sig", newline="") as stream:
        if is_sheet:
            from .workbook import sheet_rows

            lines = (JOINT.join(cells).rstrip(JOINT) for cells in sheet_rows(stream, path, sheet))
            rows = Rows(path, (Row(*line) for line in enumerate(lines, 1)), is_sheet=True)
        else:
            rows = Rows(path, _text_rows(stream, path, delimiters))
        if not rows.peek(1):
            raise InputError(f"{rows.name} is empty.")
        yield rows


def _text_rows(stream: IO[str], path: PathName, delimiters: str) -> Iterator[Row]:
    first = list(islice(stream, LINES_SNIFFED))
    if first and (declared := re.fullmatch(r'"?sep=(.)"?\s*', first[0])):
        delimiter, first[0] = declared[1], "\n"
    else:
        delimiter = _delimiter(first, delimiters)
    lines = enumerate(chain(first, stream), 1)
    for number, line in lines:
        try:
            yield Row(number, _joined(line, (more for _, more in lines), delimiter))
        except csv.Error as error:
            raise InputError(
                f"{str(path)!r}, line {number:,}: a quotation mark opens a cell that does not end where it "
                "should."
            ) from error


def _joined(line: str, following: Iterator[str], delimiter: str) -> str:
    """Only the part of a line that has quotes needs the csv module; the numbers after it do not."""
    text = line.strip() if delimiter == " " else line.rstrip("\r\n")
    if '"' not in text:
        return _joined_plain(text, delimiter)
    cut = text.find(delimiter, text.rfind('"'))
    quoted, plain = (text, "") if cut < 0 else (text[:cut], text[cut:])
    # Unless the last cell is still open, the reader takes no second line.
    reader = csv.reader([quoted, ""], delimiter=delimiter, skipinitialspace=True)
    cells = next(reader)
    if reader.line_num == 1:
        return JOINT.join(cells) + _joined_plain(plain, delimiter)
    if text.startswith(("# ", "##")):  # a comment's quotes need not pair up
        return _joined_plain(text, delimiter)
    cells = next(
        csv.reader(chain([line], following), delimiter=delimiter, skipinitialspace=True, strict=True)
    )
    if any("\n" in cell and cell.count(delimiter) >= max(2, len(cells) - 1) for cell in cells):
        raise csv.Error("two stray quotes have swallowed the rows between them")
    return JOINT.join(cells)


def _joined_plain(text: str, delimiter: str) -> str:
    if delimiter == " " and "  " in text:
        text = re.sub(" +", " ", text)
    return text.replace(delimiter, JOINT)


def _delimiter(lines: list[str], delimiters: str) -> str:
    """Tabs if most lines have them; else what cuts the lines most evenly, and into the most numbers."""
    filled = [line for line in lines if line.strip(" \t\r\n,;")]
    voters = [line for line in filled if not line.startswith(_COMMENT)] or filled
    unquoted = [line.strip(" ") for line in _QUOTED_CELL.sub("q", "".join(voters[-60:])).splitlines()[-20:]]
    merits: dict[str, tuple[bool, float]] = {}
    for delimiter in delimiters:
        widths = [_joined_plain(line, delimiter).count(JOINT) + 1 for line in unquoted]
        if sum(width > 1 for width in widths) * 2 < max(1, len(widths)):
            continue
        has_only_decimal_commas = not any(re.search(r"\D,|,\D", line[:2000]) for line in unquoted)
        if delimiter == "\t" or (delimiter == ";" and has_only_decimal_commas and len(set(widths[-3:])) == 1):
            return delimiter
        cells = [cell for line in unquoted for cell in _joined_plain(line[:2000], delimiter).split(JOINT)]
        numeric = sum(is_number(cell.strip()) for cell in cells) / len(cells)
        is_even = Counter(widths).most_common(1)[0][1] >= 0.7 * len(widths)
        if delimiter != " " or not merits or numeric > 0.5:
            merits[delimiter] = (is_even, numeric)
    return max(merits, key=merits.__getitem__, default="\t")
