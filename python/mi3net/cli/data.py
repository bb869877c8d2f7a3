"""The commands that work on data alone: ``read`` and ``score``."""

import inspect
import sys
from pathlib import Path
from typing import Any

import click
import pandas as pd

from .. import scores
from ..api import reading
from ..api.inputs import opened
from ..data.expression import densified
from ..data.prepare import prepare
from ..io.reading.paths import ending
from ..io.storage import save_h5ad
from ..io.tables import write_table
from ..messages import InputError, examples
from ..options import filled, parameters
from ..settings import DataSettings
from .arguments import DATA, check_outputs, given_for, options_of, output_option


@click.command()
@click.argument("file", type=DATA)
@output_option("An h5ad file, or a table with genes in rows; standard output if left out.")
@options_of(reading.read, without=("backed",))
def read(file: Path, output: Path | None, **values: Any) -> None:
    """Read FILE, apply the options, and write the values. Unlike a method, it does not normalise them."""
    check_outputs([output], [file, *values.values()])
    adata = reading.read(file, **given_for(reading.read, values))
    if output is not None and output.suffix.lower() == ".h5ad":
        save_h5ad(adata, output)
    elif ending(output) == ".h5ad":
        raise InputError("An h5ad file is written as it is, not compressed. Let its name end in .h5ad.")
    else:
        table = pd.DataFrame(
            densified(adata.X).T, adata.var_names.rename("gene"), adata.obs_names, copy=False
        )
        write_table(table, output or sys.stdout, index=True)


@click.command()
@click.argument("file", type=DATA)
@click.argument("measure", type=click.Choice(scores.__all__), metavar="MEASURE")
@click.argument("names", nargs=-1, required=True, metavar="GENE...")
@options_of(scores.mi3)
@options_of(reading.read, without=("backed",))
def score(file: Path, measure: str, names: tuple[str, ...], **values: Any) -> None:
    """Print one MEASURE of some genes in FILE, by the papers' definitions.

    MEASURE is mi3, dmi3, bn or mi2 (a target and two regulators), entropy, mutual_information,
    conditional_mutual_information, interaction_information or cmi2. Genes past the measure's last argument
    join it, so several can be conditioned on.
    """
    function = getattr(scores, measure)
    if unused := given_for(scores.mi3, values).keys() - parameters(function).keys():
        raise InputError(f"{measure} has no option {min(unused)}.")
    arguments = [p for p in inspect.signature(function).parameters.values() if p.kind is not p.KEYWORD_ONLY]
    if len(names) < (needed := sum(argument.default is argument.empty for argument in arguments)):
        raise InputError(f"{measure} needs at least {needed} genes.")
    preparation = filled(reading.read, given_for(reading.read, values))
    settings = DataSettings.of(preparation, regulators=list(names), targets=list(names))
    expression = prepare(*opened(file, settings), min_samples=3)
    if lacking := [name for name in names if name not in expression.genes]:
        raise InputError(f"The data have no usable values of {examples(lacking)}.")
    rows = expression.values(expression.genes.get_indexer(names))
    last = min(len(arguments), len(rows)) - 1
    click.echo(function(*rows[:last], rows[last:].T, **given_for(function, values)))
