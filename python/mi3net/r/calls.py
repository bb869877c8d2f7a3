"""Calls from R: its camelCase names in, and Python's messages out in the same spelling."""

import math
import re
from pkgutil import resolve_name
from typing import Any

from ..messages import InputError
from ..options import parameters
from ..rlink.spelling import camel_case, in_r_words


def snake_case(name: str) -> str:
    return re.sub(r"[A-Z]", lambda match: f"_{match[0].lower()}", name)


def public(name: str) -> Any:
    """The package's object of this name, such as "cmi2ni", "scores.mi3" or "results.base:stack"."""
    module, _, attribute = name.rpartition(":")
    return resolve_name(f"mi3net.{module}:{attribute}" if module else f"mi3net:{attribute}")


def call(name: str, arguments: list[Any], options: dict[str, Any]) -> Any:
    """Call a function of the package, or a method of the first argument if the name starts with a dot."""
    function = getattr(arguments.pop(0), name[1:]) if name.startswith(".") else public(name)
    if name == "by_group":
        arguments[0] = public(arguments[0])
    given = {snake_case(key): _option(key, value) for key, value in options.items() if value is not None}
    return function(*arguments, **given)


def _option(name: str, value: Any) -> Any:
    """R's 7157 is a float, but as a gene's name it is not '7157.0'."""
    if isinstance(value, float) and math.isnan(value):
        raise InputError(f"{name} is NA. Give a value, or NULL for the default.")
    if isinstance(value, list):
        if any(item is None for item in value):
            raise InputError(f"{name} holds NA. Remove it, as with na.omit().")
        return [_option(name, item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def option_help(name: str) -> dict[str, str]:
    """The help of each option of a function, from which the R package's pages are made."""
    return {
        camel_case(key): in_r_words(parameter.describe()).replace("Default: True", "Default: TRUE")
        + (f" Allowed: {parameter.allowed()}." if parameter.choices or parameter.option.at_most else "")
        for key, parameter in parameters(public(name)).items()
    }
