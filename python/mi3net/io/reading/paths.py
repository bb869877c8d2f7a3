"""A file's ending, its bytes and its lines, whether or not it is compressed."""

import bz2
import gzip
import lzma
import os
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any

from ...data.memory import check_memory
from ...files import PathName
from ...messages import InputError

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# A compressed file does not show its size, so the free memory is checked before each part of this many bytes.
_PART_BYTES = 1 << 24
TOO_LARGE = "Save it as a sparse h5ad file, which is read in parts."


def ending(path: object) -> str:
    """The ending that names the format, in lower case: ``.csv`` for ``DATA.CSV.GZ``. A stream has none."""
    if not isinstance(path, str | os.PathLike):
        return ""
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
def open_bytes(path: PathName) -> Iterator[BufferedReader]:
    try:
        with _OPENERS.get(Path(path).suffix.lower(), open)(existing(path), "rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{str(path)!r} cannot be read: {error}.") from error


def read_bytes(path: PathName) -> bytes:
    parts: list[bytes] = []
    step = max(_PART_BYTES, existing(path).stat().st_size)
    with open_bytes(path) as stream:
        while stream.peek(1):
            check_memory(sum(map(len, parts)) + step, f"Reading {str(path)!r}", TOO_LARGE)
            parts.append(stream.read(step))
    if not parts:
        raise InputError(f"{str(path)!r} is empty.")
    return b"".join(parts)


def read_lines(path: PathName) -> list[str]:
    """The lines without their ends. The last is empty unless the file stops in the middle of a line."""
    from bs4 import UnicodeDammit

    # A byte-order mark, which Excel's UTF-16 has, goes before these encodings.
    text = UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(
            f"{str(path)!r} is not plain text: it holds NUL bytes. Save a table as 'CSV UTF-8' or xlsx, and "
            "give other files their ending, such as .gz, .xlsx, .h5ad or .rds."
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # macOS may store an accent apart from its letter, which would make two names of one.
    return unicodedata.normalize("NFC", text).split("\n")


def is_zarr(path: Path) -> bool:
    """Versions 2 and 3 of the format mark their folders differently."""
    return (path / ".zgroup").exists() or (path / "zarr.json").exists()
