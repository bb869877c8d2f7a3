"""The commands that work on results: ``evaluate``, ``export`` and ``show``."""

import sys
from pathlib import Path
from typing import Any

import click

from ..api import evaluation, results
from ..io.tables import write_table
from .arguments import FILE, check_outputs, given_for, options_of, output_option
from .parts import PARTS, write_part


@click.command()
@click.argument("result", type=FILE)
@click.argument("truth", type=FILE)
@output_option()
@options_of(evaluation.evaluate)
def evaluate(result: Path, truth: Path, output: Path | None, **values: Any) -> None:
    """Compare RESULT (a .mi3net file, or a table of edges or models) with the reference edges in TRUTH.

    Only a .mi3net file has the strengths of pairs that are not edges, which the curves' areas need.
    """
    check_outputs([output], [result, truth])
    metrics = evaluation.evaluate(result, truth, **given_for(evaluation.evaluate, values))
    write_table(metrics.rename_axis("metric").reset_index(name="value"), output or sys.stdout)


@click.command()
@click.argument("result", type=FILE)
@output_option()
@options_of(results.export)
def export(result: Path, output: Path | None, **values: Any) -> None:
    """Write RESULT for decoupler, pySCENIC, BEELINE, DREAM or Cytoscape, or as a plain table."""
    results.export(result, output or sys.stdout, **given_for(results.export, values))


@click.command()
@click.argument("result", type=FILE)
@click.argument("part", type=click.Choice(PARTS), default="details", metavar=f"[{'|'.join(PARTS)}]")
@output_option()
@click.option("--group", help="Of results by group: the group to show.")
def show(result: Path, part: str, output: Path | None, group: str | None) -> None:
    """Print one part of RESULT; by default its options, notes and dropped genes."""
    check_outputs([output], [result])
    write_part(result, part, output or sys.stdout, group)
