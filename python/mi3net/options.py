"""How a public function declares its options, and how a call's options are checked.

An option's type, default and limits stand in the function's signature, or in the ``TypedDict`` behind its
``**options``. Its help stands under "Parameters" in the function's docstring. An option that several
functions share carries its help in its annotation instead, so that the help is written once.

The command line and R's help pages are made from these declarations. This module imports no numerical
library, so that help appears at once.
"""

import inspect
import math
import os
import re
import textwrap
from annotationlib import Format
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, wraps
from numbers import Real
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from .messages import InputError

# The names of all public functions and their options, which R and the command line spell differently.
PUBLIC_NAMES: set[str] = set()

_KEYWORD = inspect.Parameter.KEYWORD_ONLY
_SECTION = re.compile(r"^Parameters\n-+\n(.*?)(?=\n\n\w+\n-+\n|\Z)", re.MULTILINE | re.DOTALL)
_ENTRY = re.compile(r"^(\w[\w, ]*)\n((?:    .*\n?)+)", re.MULTILINE)


@dataclass(frozen=True)
class Option:
    """Annotates a parameter. If that is left out, ``default`` fills it, or ``paper`` under the preset."""

    help: str = ""
    default: Any = None
    paper: Any = None
    at_least: float | None = None
    at_most: float | None = None
    # "genes" and "columns" take one name or several; "object" goes unchecked to its consumer.
    kind: Literal["value", "genes", "columns", "object"] = "value"
    # False for options that do not go into a result's ``params`` as they are, such as threads or a table.
    recorded: bool = True


@dataclass(frozen=True)
class Parameter:
    """One option of one function."""

    name: str
    option: Option
    choices: tuple[str, ...]
    types: tuple[type, ...]

    @property
    def default(self) -> Any:
        return self.option.default

    def check(self, value: Any) -> Any:
        """The value in its plain Python type, or an error that says what is allowed."""
        if self.option.kind == "object":  # a generator could be read only once
            return list(value) if isinstance(value, Iterator) else value
        if self.option.kind != "value":
            return _names(self.name, value)
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if self.name == "rng" and hasattr(value, "bit_generator"):  # results record the seed that it gives
            value = value.integers(2**31)
        if getattr(value, "shape", None) == ():  # a NumPy scalar
            value = value.item()
        if isinstance(value, str) and (value in self.choices or str in self.types):
            return value
        if isinstance(value, bool):
            if bool in self.types:
                return value
        elif isinstance(value, Real) and self._in_range(float(value)):
            if float in self.types:
                return float(value)
            if int in self.types and float(value).is_integer():  # R's 10 is a float
                return math.floor(value)
        raise InputError(f"{self.name} must be {self.allowed()}, not {value!r}.")

    def _in_range(self, value: float) -> bool:
        low, high = self.option.at_least, self.option.at_most
        return not math.isnan(value) and (low is None or value >= low) and (high is None or value <= high)

    def allowed(self) -> str:
        low, high = self.option.at_least, self.option.at_most
        bounds = "" if low is None else f" from {low:g}" + (" up" if high is None else f" to {high:g}")
        words = {
            bool: "true or false",
            str: "text",
            int: f"a whole number{bounds}",
            float: f"a number{bounds}",
        }
        return " or ".join([*map(repr, self.choices), *(words[kind] for kind in self.types if kind in words)])

    def describe(self) -> str:
        text = self.option.help
        if self.default is not None and self.default is not False:
            text += f" Default: {self.default}."
        if self.option.paper is not None:
            text += f" With the paper preset: {self.option.paper}."
        return text


def _names(option: str, value: Any) -> list[str]:
    if isinstance(value, str | int):
        return [str(value)]
    if not isinstance(value, Iterable) or getattr(value, "ndim", 1) != 1:
        raise InputError(f"{option} must be a name or a list of names, not {type(value).__name__}.")
    names = map(str, sorted(value, key=str) if isinstance(value, set | frozenset) else value)
    return list(dict.fromkeys(names))


def _parameter(name: str, annotation: Any, default: Any = None) -> Parameter:
    declared, option = get_args(annotation) if get_origin(annotation) is Annotated else (annotation, Option())
    members = get_args(declared) if get_origin(declared) is Union else (declared,)
    choices = tuple(word for member in members if get_origin(member) is Literal for word in get_args(member))
    types = tuple(member for member in members if isinstance(member, type) and member is not NoneType)
    return Parameter(name, option if default is None else replace(option, default=default), choices, types)


def members(group: type) -> dict[str, Parameter]:
    """The options that a ``TypedDict`` declares or inherits."""
    return {name: _parameter(name, hint) for name, hint in group.__annotations__.items()}


def _arguments(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """As the source declares them. An annotation may name a class that only type checkers import."""
    return inspect.signature(inspect.unwrap(function), annotation_format=Format.FORWARDREF).parameters


def _written_help(function: Callable[..., Any]) -> dict[str, str]:
    """The entries under "Parameters" in the function's docstring, as the source has it."""
    section = _SECTION.search(inspect.getdoc(inspect.unwrap(function)) or "")
    return {name: " ".join(text.split()) for name, text in _ENTRY.findall(section[1] if section else "")}


def same_help_as[**Arguments, Returned](
    other: Callable[..., Any],
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """For a function that hands options on to ``other``: they keep the help that they have there."""

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        function.inherited = parameters(other)  # type: ignore[attr-defined]
        return function

    return decorate


@cache
def parameters(function: Callable[..., Any]) -> Mapping[str, Parameter]:
    """A function's options. Those that its docstring describes come first, in that order."""
    found: dict[str, Parameter] = {}
    for name, declared in _arguments(function).items():
        if declared.kind is declared.VAR_KEYWORD:
            for group in get_args(declared.annotation):
                found |= members(group)
        elif get_origin(declared.annotation) is Annotated or (
            declared.kind is declared.KEYWORD_ONLY and declared.annotation is not Any
        ):
            found[name] = _parameter(name, declared.annotation, declared.default)
    described = {
        name: replace(parameter, option=replace(parameter.option, help=text))
        for name, text in _written_help(function).items()
        if (parameter := found.pop(name, None))
    }
    inherited = getattr(function, "inherited", {})
    return described | inherited | found | inherited


def filled(function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """All of a function's options: those given, once checked, and the preset's or default for the rest."""
    declared = parameters(function)
    for name in given.keys() - declared.keys():
        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, declared, n=1))
        raise InputError(f"{function.__name__} has no option {name}.{hint}")
    values = {}
    for name, parameter in declared.items():
        if given.get(name) is not None:
            values[name] = parameter.check(given[name])
        elif given.get("preset") == "paper" and parameter.option.paper is not None:
            values[name] = parameter.option.paper
        else:
            values[name] = parameter.default
    return values


def checked[**Arguments, Returned](function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a function public: its body receives every option, checked and filled in.

    The result also lists every option in its signature and docstring, for ``help()`` and notebooks.
    """
    options = parameters(function)
    PUBLIC_NAMES.update([function.__name__, *options])
    # Types are left out, as they would fill a screen. The docstring says what each option takes.
    arguments = {
        name: argument.replace(annotation=argument.empty)
        for name, argument in _arguments(function).items()
        if argument.kind is not argument.VAR_KEYWORD and not (name in options and argument.kind is _KEYWORD)
    }
    keywords = [
        inspect.Parameter(
            name, _KEYWORD, default=parameter.default if parameter.option.paper is None else None
        )
        for name, parameter in options.items()
        if name not in arguments
    ]
    signature = inspect.Signature([*arguments.values(), *keywords])

    @wraps(function)
    def wrapper(*positional: Any, **named: Any) -> Any:
        unknown = {name: named.pop(name) for name in named.keys() - signature.parameters.keys()}
        given = signature.bind(*positional, **named).arguments
        inputs = {name: given.pop(name) for name in given.keys() - options.keys()}
        return function(**inputs, **filled(function, given | unknown))  # type: ignore[call-arg]

    wrapper.__signature__ = signature  # type: ignore[attr-defined]
    wrapper.__doc__ = _with_all_options(function)
    return wrapper


def _with_all_options(function: Callable[..., Any]) -> str:
    """The docstring, with the shared options, and each option's limits and default, under "Parameters"."""
    options = parameters(function)
    entries = {name: text for name, text in _written_help(function).items() if name not in options}
    for name, parameter in options.items():
        entries[f"{name} : {parameter.allowed()}" if parameter.option.kind == "value" else name] = (
            parameter.describe()
        )
    section = "Parameters\n----------\n" + "\n".join(
        f"{heading}\n{textwrap.indent(textwrap.fill(text, 96), '    ')}" for heading, text in entries.items()
    )
    text, found = _SECTION.subn(lambda _: section, inspect.getdoc(function) or "")
    return text if found else f"{text}\n\n{section}"
