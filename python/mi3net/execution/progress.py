"""Progress of one stage, as a bar or through the caller's function."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"


class _Bar(tqdm):
    # tqdm's own lock is shared with forked children, and one that dies holding it would hang every later job.
    _lock = threading.RLock()
    monitor_interval = 0  # the runner updates the bar itself, so no thread needs to watch it


@contextmanager
def progress_meter(
    title: str, progress: bool | Callable[[str, float], object]
) -> Iterator[Callable[[float], object]]:
    """Gives a function that takes the share done."""
    if callable(progress):
        yield lambda share: progress(title, float(share))
        return
    if not progress or sys.stderr is None:
        yield lambda _: None
        return
    # A log file gets an update now and then, not ten a second.
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    with _Bar(
        desc=title,
        total=1.0,
        bar_format=_BAR,
        leave=False,
        miniters=0,
        smoothing=0,
        delay=1 if watched else 30,
        mininterval=0.2 if watched else 30,
    ) as bar:
        yield lambda share: bar.update(min(share, 0.9999) - bar.n)
