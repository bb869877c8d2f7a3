"""The command ``plot``, with a subcommand for each function of ``mi3net.pl``."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .. import pl
from .arguments import DATA, FILE, check_outputs, given_for, options_of, output_option

_CURVES = (pl.roc, pl.precision_recall)


@click.group()
def plot() -> None:
    """Draw a result (a .mi3net file or a printed table) as PNG, SVG or PDF."""


def _subcommand(function: Callable[..., Any]) -> Callable[..., Any]:
    inputs = inspect.signature(function).parameters

    def draw(
        result: Any, output: Path, truth: Path | None = None, data: Path | None = None, **values: Any
    ) -> None:
        os.environ["MPLBACKEND"] = "agg"  # never a window
        results = list(result) if function in _CURVES else [result]
        check_outputs([output], [*results, truth, data, *values.values()])
        pl.check_picture(output)
        options = given_for(function, values)
        if truth is not None:
            options["truth"] = truth
        if data is not None:
            options["data"] = data
        pl.save(function(results if len(results) > 1 else results[0], **options), output)

    command = options_of(function)(draw)
    if "data" in inputs:
        command = click.argument("data", type=DATA)(command)
    if "truth" in inputs:
        command = click.option(
            "--truth", type=FILE, required=function in _CURVES, help="The reference edges."
        )(command)
    command = output_option("The picture's file.", required=True)(command)
    return click.argument("result", type=FILE, required=True, nargs=-1 if function in _CURVES else 1)(command)


for _name, _function in pl.PLOTS.items():
    _summary = (inspect.getdoc(_function) or "").partition("\n\n")[0].replace("``", "")
    plot.command(_name.replace("_", "-"), help=_summary)(_subcommand(_function))
