"""What mi3net says to its user: errors, warnings and notices."""

import logging
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from importlib import import_module
from itertools import takewhile
from types import ModuleType

logger = logging.getLogger("mi3net")

OUT_OF_MEMORY = (
    "The memory ran out. Allow this process more, or use fewer genes, samples or threads (n_jobs)."
)


class InputError(ValueError):
    """The data, a file or an option cannot be used. The message names the cause."""


class MissingExtraError(ImportError):
    """A feature needs an optional dependency. The message says what to install."""


class Mi3netWarning(UserWarning):
    """The run goes on, but the user should know something about the input or the result."""


class Notes(list[str]):
    """The warnings and notices of one run, kept for its result."""

    def tell(self, text: str) -> None:
        """Say what a default did. Unlike a warning, it asks nothing of the user."""
        self.append(text)
        tell(text)

    def warn(self, text: str) -> None:
        self.append(text)
        warn(text)


def warn(text: str) -> None:
    """Warn at the caller's own line, above our frames and those of the context managers that wrap them."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
    depth = len(list(takewhile(lambda module: module.partition(".")[0] in ("mi3net", "contextlib"), modules)))
    warnings.warn(text, Mi3netWarning, stacklevel=depth + 1)


def tell(text: str) -> None:
    """Give a notice, such as a time estimate. Python shows this level with no logging set up."""
    logger.warning(text)


def examples(names: Iterable[object], most: int = 5) -> str:
    """The first few names, quoted, and how many more there are."""
    listed = list(names)
    shown = ", ".join(repr(str(name)) for name in listed[:most])
    return f"{shown} and {len(listed) - most:,} more" if len(listed) > most else shown


def respelled(text: str, spell: Callable[[str], str]) -> str:
    """A message with its snake_case words as another interface spells them. Quoted text stays."""
    words = r"""(?<!\w)(?:'[^']*'|"[^"]*")|(?<![\w/-])([a-z]+(?:_[a-z]+)+)\b"""
    return re.sub(words, lambda match: spell(match[1]) if match[1] else match[0], text)


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This feature needs {module.partition('.')[0]}. In a clone of mi3net, run: "
            f'pip install ".[{extra}]"'
        ) from error
