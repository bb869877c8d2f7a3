"""The commands with built-in data: ``demo``, ``simulate`` and ``tfs``."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .. import datasets
from ..api.pairs import search_pairs
from .arguments import FILE, check_outputs, given_for, options_of, output_option


@click.command()
def demo() -> None:
    """Run MI3 on the nine-gene network of its paper, and show the network found beside the true one."""
    data, truth = datasets.nine_genes()
    true = truth.groupby("target")["source"].agg(set)
    models = search_pairs(data, targets=true.index, top=1)
    edges = models.network(acyclic=False).edges
    click.echo(f"MI3 on {len(data)} simulated samples of {data.shape[1]} genes, with default settings.\n")
    click.echo(f"{'target':8}{'true regulators':18}{'found':12}{'adjusted (bits)':>16}{'q-value':>10}")
    correct = 0
    for model in models.table.itertuples():
        found = sorted(edges.loc[edges["target"] == model.target, "source"])
        correct += len(true[model.target].intersection(found))
        marked = " ".join(gene if gene in true[model.target] else f"({gene})" for gene in found)
        listed = " ".join(sorted(true[model.target]))
        click.echo(f"{model.target:8}{listed:18}{marked:12}{model.adjusted:16.2f}{model.q_value:10.0e}")
    click.echo(
        f"\n{correct} of the {len(edges)} edges found are true; false ones are in brackets. The network has "
        f"{len(truth)} edges.\nFor your own data: mi3net pairs --help"
    )


@click.command()
@output_option()
def tfs(output: Path | None) -> None:
    """List the 1,639 human transcription factors of Lambert et al. 2018 (Cell 172:650), one a line."""
    from ..io.tables import open_text

    with open_text(output or sys.stdout) as stream:
        stream.writelines(f"{name}\n" for name in datasets.transcription_factors())


@click.group()
def simulate() -> None:
    """Simulate expression data with known edges. The table has genes in rows."""


def _add_simulator(simulator: Callable[..., datasets.Simulation]) -> None:
    summary = (inspect.getdoc(simulator) or "").partition("\n\n")[0]

    @simulate.command(simulator.__name__.replace("_", "-"), help=summary)
    @output_option()
    @click.option("--truth", type=FILE, help="Write the true edges to this file.")
    @options_of(simulator)
    def run(output: Path | None, truth: Path | None, **values: Any) -> None:
        from ..io.tables import write_table

        check_outputs([output, truth], [])
        simulation = simulator(**given_for(simulator, values))
        write_table(simulation.data.T.rename_axis("gene"), output or sys.stdout, index=True)
        if truth is not None:
            write_table(simulation.truth, truth)


for _simulator in (datasets.nine_genes, datasets.tiled, datasets.gates):
    _add_simulator(_simulator)
