"""Python's end of the boundary with R. Its other end is r-wrapper/R/boundary.R.

R starts a job and then asks for its events, one ``exchange`` at a time. The job runs on a thread of its own,
and R answers its requests (for values, or to show progress) on R's thread.
"""

import ctypes
import logging
import queue
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .._version import __version__
from ..messages import InputError, Mi3netWarning, MissingExtraError, logger
from ..rlink import wire
from ..rlink.matrices import callers_reader
from ..rlink.spelling import in_r_words
from .calls import call

# R and Python both get to look for Ctrl-C this often.
_POLL_SECONDS = 0.1

_jobs: dict[bytes, "_Job"] = {}


def exchange(message: wire.Node) -> wire.Node:
    """Take one message from R, and return the job's next event."""
    name, node = bytes(message[0]), message[1]
    try:
        job = _jobs.setdefault(name, _Job())
        verb, *values = wire.decode(node, job.ask)
        if verb == "close":
            job.close()
            del _jobs[name]
            return _event("closed")
        if verb == "start":
            job.start(*values)
        elif verb == "answer":
            job.answers.put(values[0])
        if job.is_spent():
            raise RuntimeError("The job ended without a result.")
        return job.events.get(timeout=_POLL_SECONDS)
    except queue.Empty:
        return _event("busy")
    except KeyboardInterrupt:
        return _event("interrupt")
    except Exception as error:
        return _failure(error)


def _event(kind: str, value: Any = None) -> wire.Node:
    return wire.encode({"kind": kind, "value": value})


def _failure(error: Exception) -> wire.Node:
    expected = isinstance(error, InputError | MissingExtraError)
    return _event(
        "error",
        {
            "text": in_r_words(str(error)) if expected else f"{type(error).__name__}: {error}",
            "class": "mi3netInputError" if isinstance(error, InputError) else None,
            "traceback": "".join(traceback.format_exception(error)),
        },
    )


class _Job:
    def __init__(self) -> None:
        self.events: queue.SimpleQueue[wire.Node] = queue.SimpleQueue()
        self.answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None
        self._working = False

    def start(self, r_version: str, reader: Any, name: str, arguments: list[Any], options: Any) -> None:
        if r_version != __version__:
            raise InputError(
                f"The R package is mi3net {r_version}, but its Python side is {__version__}. Install both "
                "from one clone: run setupPython with it, and restart R."
            )

        def work() -> Any:
            callers_reader.set(reader)
            return call(name, arguments, options or {})

        self._working = True
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def ask(self, handle: int, arguments: tuple[Any, ...]) -> Any:
        """Have R call one of its functions."""
        self.events.put(_event("call", {"handle": handle, "arguments": arguments}))
        while True:
            with suppress(queue.Empty):  # a thread can be stopped only between waits
                return self.answers.get(timeout=_POLL_SECONDS)

    def is_spent(self) -> bool:
        """True if no event can come any more."""
        return (self._thread is None or not self._thread.is_alive()) and self.events.empty()

    def close(self) -> None:
        """Stop the job as Ctrl-C would, if R left early, and wait until its workers have ended."""
        if self._thread is None:
            return
        if self._working:
            self._working = False
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(KeyboardInterrupt)
            )
        while self._thread.is_alive():
            with suppress(KeyboardInterrupt):
                self._thread.join(_POLL_SECONDS)

    def _run(self, work: Callable[[], Any]) -> None:
        with suppress(KeyboardInterrupt):
            logger.addFilter(self._relay_notice)
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("always", Mi3netWarning)
                    warnings.showwarning = self._relay_warning
                    last = _event("done", work())
            except Exception as error:
                last = _failure(error)
            finally:
                self._working = False
                logger.removeFilter(self._relay_notice)
            self.events.put(last)

    def _relay_notice(self, record: logging.LogRecord) -> bool:
        """A filter, not a handler, so that a Python host's handlers do not repeat the notice."""
        if threading.current_thread() is not self._thread:
            return True
        self.events.put(_event("message", in_r_words(record.getMessage())))
        return False

    def _relay_warning(self, message: Warning | str, *_: Any, **__: Any) -> None:
        self.events.put(_event("warning", in_r_words(str(message))))
