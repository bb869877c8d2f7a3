"""Lets a block in a worker thread notice that its job was stopped, as by Ctrl-C."""

import threading
from concurrent.futures import CancelledError

_thread = threading.local()


def watch(stopped: threading.Event) -> None:
    """Tie this thread to a job, which sets the event when it is stopped."""
    _thread.stopped = stopped


def check() -> None:
    """Raise if this thread's job was stopped. Compiled code cannot be interrupted, so call this often."""
    stopped = getattr(_thread, "stopped", None)
    if stopped is not None and stopped.is_set():
        raise CancelledError
