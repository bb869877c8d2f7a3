"""Python's end of a call from R. The other end is r-wrapper/R/boundary.R.

R may only be run from its own thread, and it must stay free to show progress and to notice Ctrl-C. So a call
runs on a thread of its own, and R keeps asking ``exchange`` for its next *event*:

- "done" or "error" ends the call;
- "message" and "warning" become R's conditions;
- "call" asks R to run one of its functions, as for a block of values, and R sends back an "answer";
- "busy" says that nothing has happened yet.

However the call ends, R then sends "close".
"""

import logging
import queue
import threading
import traceback
import warnings
from contextlib import suppress
from typing import Any

from .. import interrupt
from .._version import __version__
from ..files import cleaning_up_on_signals
from ..messages import InputError, Mi3netWarning, MissingExtraError, logger
from ..rlink import wire
from ..rlink.matrices import callers_reader
from ..rlink.wording import in_r_words
from . import entries

# R and Python both get to look for Ctrl-C this often.
_POLL_SECONDS = 0.1

# The open calls, under names that R chooses. There are several when an R function that Python has asked for
# calls mi3net in turn.
_calls: dict[bytes, _Call] = {}


def exchange(message: wire.Node) -> wire.Node:
    """Take one message from R, and return the call's next event."""
    name, node = bytes(message[0]), message[1]
    try:
        call = _calls.setdefault(name, _Call())
        # A list node holds its kind, its names and then its items. The values are decoded on the call's
        # thread, because decoding data may ask R for more, and may warn.
        verb_node, *values = node[2:]
        verb = wire.decode(verb_node, call.ask)
        if verb == "close":
            call.close()
            del _calls[name]
            return _event("closed")
        if verb == "start":
            call.start(values)
        elif verb == "answer":
            call.answers.put(values[0])
        with cleaning_up_on_signals(), suppress(queue.Empty):
            return call.events.get(timeout=_POLL_SECONDS)
        return _event("busy")
    except KeyboardInterrupt:
        return _event("interrupt")
    except Exception as error:
        return _failure(error)


def _event(kind: str, value: Any = None) -> wire.Node:
    return wire.encode({"kind": kind, "value": value})


def _failure(error: BaseException) -> wire.Node:
    is_expected = isinstance(error, InputError | MissingExtraError)
    text = in_r_words(str(error)) if is_expected else f"{type(error).__name__}: {error}"
    r_class = "mi3netInputError" if isinstance(error, InputError) else None
    details = "".join(traceback.format_exception(error))
    return _event("error", {"text": text, "class": r_class, "traceback": details})


class _Call:
    """One call from R, and the thread that does its work."""

    def __init__(self) -> None:
        self.events: queue.SimpleQueue[wire.Node] = queue.SimpleQueue()
        self.answers: queue.SimpleQueue[wire.Node] = queue.SimpleQueue()
        self._stopped = threading.Event()
        self._thread = threading.Thread()

    def start(self, request: list[wire.Node]) -> None:
        self._thread = threading.Thread(target=self._run, args=request, daemon=True)
        self._thread.start()

    def ask(self, handle: int, arguments: tuple[Any, ...]) -> Any:
        """Have R call one of its functions, and wait for the value. R gives none once it has left."""
        self.events.put(_event("call", {"handle": handle, "arguments": arguments}))
        while True:
            interrupt.check()
            with suppress(queue.Empty):
                return wire.decode(self.answers.get(timeout=_POLL_SECONDS), self.ask)

    def close(self) -> None:
        """If R has left early, stop the work at its next check. Return once its workers have ended."""
        self._stopped.set()
        while self._thread.is_alive():
            with suppress(KeyboardInterrupt):
                self._thread.join(_POLL_SECONDS)

    def _work(self, version: wire.Node, *request: wire.Node) -> Any:
        if (r_version := wire.decode(version, self.ask)) != __version__:
            raise InputError(
                f"The R package is mi3net {r_version}, but its Python side is {__version__}. Install both "
                "from one clone: run setupPython with it, and restart R."
            )
        reader, name, arguments, options = (wire.decode(node, self.ask) for node in request)
        callers_reader.set(reader)
        return entries.call(name, arguments, options or {})

    def _run(self, *request: wire.Node) -> None:
        interrupt.watch(self._stopped)
        logger.addFilter(self._relay_notice)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", Mi3netWarning)
                warnings.showwarning = self._relay_warning
                last = _event("done", self._work(*request))
        except BaseException as error:  # without a last event of some kind, R would wait for ever
            last = _failure(error)
        logger.removeFilter(self._relay_notice)
        self.events.put(last)

    def _relay_notice(self, record: logging.LogRecord) -> bool:
        """Send this call's notices to R alone. A handler would leave a Python host to print them too."""
        if threading.current_thread() is not self._thread:
            return True
        self.events.put(_event("message", in_r_words(record.getMessage())))
        return False

    def _relay_warning(self, message: Warning | str, *_: Any, **__: Any) -> None:
        self.events.put(_event("warning", in_r_words(str(message))))
