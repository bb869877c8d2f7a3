"""The one writer of delimited text."""

import bz2
import codecs
import gzip
import lzma
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ..files import PathName, naming_errors, written_whole
from .reading.escaping import escape
from .reading.paths import ending

Output = PathName | IO[str]

# Cells that are text in memory at one time.
_BLOCK_CELLS = 1 << 18
# Each at its fastest level. Without a name or a time in gzip's header, the same table is the same bytes.
_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 1, file, 0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb", compresslevel=1),
    ".xz": lambda file: lzma.LZMAFile(file, "wb", preset=1),  # noqa: SIM115
}


@contextmanager
def open_text(output: Output) -> Iterator[IO[str]]:
    """A UTF-8 stream. A file is written whole or not at all, and compressed as its ending says."""
    if not isinstance(output, str | os.PathLike):
        with naming_errors(str(getattr(output, "name", "the stream"))):
            yield output
            output.flush()
        return
    compress = _COMPRESSORS.get(Path(output).suffix.lower(), nullcontext)
    with written_whole(output) as file, compress(file) as binary:
        yield codecs.getwriter("utf-8")(binary)  # type: ignore[misc]


def write_table(
    frame: pd.DataFrame, output: Output, *, sep: str | None = None, header: bool = True, index: bool = False
) -> None:
    """Write numbers that read back exactly, and text that no spreadsheet takes for a formula.

    The separator is a comma for a file that ends in ``.csv``, and otherwise a tab. Arrow's own CSV writer
    would quote every name, so its kernels only format and join the cells.
    """
    sep = sep or ("," if ending(output) == ".csv" else "\t")
    headings = [frame.index.name or ""] * index + list(frame.columns)
    columns = [_cells(column, sep) for column in [frame.index] * index + [item for _, item in frame.items()]]
    step = max(256, _BLOCK_CELLS // max(1, len(columns)))
    with open_text(output) as stream:
        if header:
            stream.write(sep.join(_cell(heading, sep) for heading in headings) + "\n")
        for start in range(0, len(frame), step):
            cells = [column(slice(start, start + step)) for column in columns]
            lines = compute.binary_join_element_wise(
                *cells, sep, null_handling="replace", null_replacement="NA"
            )
            stream.write(
                compute.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_py()
            )
            stream.write("\n")


def _cells(column: pd.Series | pd.Index, sep: str) -> Callable[[slice], pa.Array]:
    """A function that gives some rows of the column as text. Each distinct name is escaped once."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu":
        values = column.to_numpy()
        return lambda rows: pa.array(values[rows], from_pandas=True).cast(pa.string())
    codes, distinct = pd.factorize(column)
    texts = pa.array([_cell(value, sep) for value in distinct.tolist()], pa.string())
    return lambda rows: texts.take(pa.array(codes[rows], mask=codes[rows] < 0))


def _cell(value: object, sep: str) -> str:
    text = escape(value) if isinstance(value, str) else str(value)
    if text != text.strip() or any(mark in text for mark in (sep, '"', "\n", "\r")):
        return '"' + text.replace('"', '""') + '"'
    return text
