"""The one way to write a file: whole or not at all, with its mode kept, and never over an input."""

import os
import signal
import stat
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from .messages import InputError

PathName = str | os.PathLike[str]

# The files that this process has read data from. They are kept here and not in results, so that no stored
# result holds a path, and so that whatever is made from a result is covered too.
_inputs: set[tuple[int, int, int]] = set()
# The hidden files that are being written.
_unfinished: set[Path] = set()
# These name a stream that is open already, even where that leads to a file.
_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def _identity(file: Path) -> tuple[int, int, int]:
    """Equal for all names and links of a file. The date tells it from a later file with the same number."""
    status = file.stat()
    return status.st_dev, status.st_ino, status.st_mtime_ns


def protect(source: object) -> None:
    """If ``source`` is a path, refuse from now on to write over that file, or the files of that folder."""
    if isinstance(source, str | os.PathLike):
        with suppress(OSError, ValueError):  # the reader says what is wrong with the path
            path = Path(source).expanduser()
            files = path.iterdir() if path.is_dir() else [path]
            _inputs.update(_identity(file) for file in files if file.is_file())


def check_output(path: PathName, inputs: Iterable[PathName] = ()) -> Path:
    """Refuse a path that cannot be written, or that is a protected file or one of ``inputs``."""
    output = Path(path).expanduser()
    if output.is_dir():
        raise InputError(f"The output {str(path)!r} is a folder; name a file.")
    if not output.parent.is_dir():
        raise InputError(f"The output's folder {str(output.parent)!r} does not exist.")
    needed = [output] * output.exists() + [output.resolve().parent] * _is_replaced(output)
    if not all(os.access(place, os.W_OK) for place in needed):
        raise InputError(f"There is no permission to write {str(path)!r}.")
    if output.is_file():
        sources = (Path(source).expanduser() for source in inputs)
        if _identity(output) in _inputs.union(_identity(source) for source in sources if source.exists()):
            raise InputError(f"The output {str(path)!r} is also an input; name another file.")
    return output


def _is_replaced(output: Path) -> bool:
    """False for a pipe, a device or an open stream, which is written to as it is."""
    return not output.as_posix().startswith(_STREAMS) and (output.is_file() or not output.exists())


@contextmanager
def written_whole(path: PathName) -> Iterator[IO[bytes]]:
    """A stream to a hidden file beside ``path``, which takes its place only if all goes well."""
    output = check_output(path)
    with naming_errors(os.fspath(path)), cleaning_up_on_signals():
        if not _is_replaced(output):
            with output.open("ab") as stream:
                yield stream
            return
        output = output.resolve()  # a symbolic link stays, and leads to the new file
        partial = output.with_name(f".mi3net-{uuid.uuid4().hex[:12]}.partial")
        _unfinished.add(partial)
        try:
            with partial.open("xb") as stream:
                if output.exists():
                    _copy_access(output.stat(), partial)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(output)
        finally:
            partial.unlink(missing_ok=True)
            _unfinished.remove(partial)


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    """The system does not say which file a failed write was to, so add that."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), name) from error


def _copy_access(old: os.stat_result, new: Path) -> None:
    """Not every file system has groups and modes, and Windows has no ``chown``."""
    with suppress(OSError, AttributeError):
        os.chown(new, -1, old.st_gid)
    with suppress(OSError):
        new.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def cleaning_up_on_signals() -> Iterator[None]:
    """Remove unfinished files if a signal ends the process, as a scheduler's time limit does.

    Only the main thread can handle signals, so it must enter this too while it waits for another that writes.
    Signals that the program handles itself are left to it.
    """
    fatal = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP", "SIGXFSZ")
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(number) == signal.SIG_DFL
    ]
    try:
        for number in fatal:
            # Ignored, a file's size limit gives an error. Python sees to that itself, but not inside R.
            signal.signal(number, signal.SIG_IGN if number.name == "SIGXFSZ" else _clean_up_and_end)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _clean_up_and_end(number: int, _frame: object) -> None:
    for partial in list(_unfinished):
        partial.unlink(missing_ok=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
