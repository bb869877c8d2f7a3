"""Command-line options from the signatures of Python functions, and their values back again."""

from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..api.reading import read_genes
from ..files import check_output
from ..messages import InputError
from ..options import Parameter, parameters

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# Every option's name and its flag, for messages.
FLAGS: dict[str, str] = {}
FILE = click.Path(dir_okay=False, path_type=Path)
# Expression data may be a folder: 10x or Zarr.
DATA = click.Path(path_type=Path)

_ALIASES = {"client": ["--scheduler"], "rng": ["--seed"]}
_GENE_LISTS = ("regulators", "targets")
_TABLES = ("sample_table", "probe_map", "known")
_SELECTIONS = ("samples", "keep_genes")
_METAVARS = (
    dict.fromkeys(_GENE_LISTS + _TABLES, "FILE")
    | dict.fromkeys(_SELECTIONS, "FILE|COLUMN[=VALUES]")
    | {"client": "ADDRESS", "checkpoint": "FOLDER"}
)


def _flag(name: str) -> str:
    return FLAGS.setdefault(name, "--" + name.replace("_", "-"))


def _option(parameter: Parameter) -> Decorator:
    """Every default is None here, which leaves the function's own in force."""
    name, text = parameter.name, parameter.describe()
    if bool in parameter.types:
        flags = _flag(name) if parameter.default is False else f"{_flag(name)}/--no-{_flag(name)[2:]}"
        return click.option(flags, name, is_flag=True, default=None, help=text)
    if parameter.option.kind != "value" and parameter.option.kind != "object" and name not in _GENE_LISTS:
        return click.option(_flag(name), name, multiple=True, metavar="NAME", help=f"{text} May be repeated.")
    kinds = {int: "INTEGER", float: "NUMBER", str: "TEXT"}
    metavar = "|".join([*parameter.choices, *(kinds[kind] for kind in parameter.types if kind in kinds)])
    return click.option(
        _flag(name),
        *_ALIASES.get(name, ()),
        name,
        metavar=_METAVARS.get(name, metavar),
        help=text,
        callback=lambda _context, _option, value: _parsed(parameter, value),
    )


def _parsed(parameter: Parameter, text: str | None) -> Any:
    if text is None:
        return None
    if parameter.name in _GENE_LISTS + _TABLES or (parameter.name in _SELECTIONS and Path(text).is_file()):
        return Path(text)
    if int in parameter.types or float in parameter.types:
        for number in (int, float):
            with suppress(ValueError):
                return number(text)
    return text


def options_of(function: Callable[..., Any], without: Container[str] = ()) -> Decorator:
    """Give a command the options of a function. A gene list is a file, with options to pick from it."""
    decorators = []
    for name, parameter in parameters(function).items():
        if name not in without:
            decorators.append(_option(parameter))
        if name in _GENE_LISTS:
            for part, pick in (("column", "column"), ("set", "gene_set")):
                picker = parameters(read_genes)[pick]
                decorators.append(_option(replace(picker, name=f"{name}_{part}")))
                FLAGS[pick] = f"--regulators-{part} or --targets-{part}"

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def output_option(text: str = "Write to this file, not to standard output.", **details: Any) -> Decorator:
    return click.option("-o", "--output", type=FILE, help=text, **details)


def given_for(function: Callable[..., Any], values: dict[str, Any]) -> dict[str, Any]:
    """The function's options that the user gave, with gene lists read from their files."""
    given = {name: values[name] for name in parameters(function) if values.get(name) not in (None, ())}
    for name in parameters(function).keys() & _GENE_LISTS:
        column, gene_set = values.get(f"{name}_column"), values.get(f"{name}_set")
        if name in given:
            given[name] = read_genes(given[name], column=column, gene_set=gene_set)
        elif column is not None or gene_set is not None:
            raise InputError(f"--{name}-column and --{name}-set pick from a file, so they need --{name}.")
    return given


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[object]) -> None:
    """Before any work: each output can be written, and is neither an input nor another output."""
    paths = [path for path in outputs if path is not None]
    sources = [source for source in inputs if isinstance(source, Path)]
    for place, path in enumerate(paths):
        check_output(path, sources)
        if path.resolve() in [earlier.resolve() for earlier in paths[:place]]:
            raise InputError(f"Two outputs are both {str(path)!r}.")
