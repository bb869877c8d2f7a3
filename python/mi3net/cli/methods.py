"""A command for each row of the table of methods."""

import sys
from pathlib import Path
from typing import Any

import click

from ..api.groups import by_group
from ..api.results import as_network, export
from ..api.table import METHODS
from ..io.exports import check_format
from ..messages import InputError, warn
from ..options import filled
from ..results.base import Result
from ..results.models import PairModels
from .arguments import DATA, FILE, check_outputs, given_for, options_of, output_option
from .parts import write_part

_OUTPUT = (
    "Write to this file, not to standard output. The ending gives the format; .mi3net keeps the whole "
    "result. May be repeated."
)
_SIDE_OUTPUTS = {
    "network": "Also write the network of significant edges to this file; --alpha applies to it.",
    "cofactors": "Also write the regulators, by how often they are chosen, to this file.",
    "summary": "Also write the changes by regulator to this file.",
    "strengths": "Also write the matrix of all pairs' strengths to this file.",
    "removed": "Also write the removed associations, with the genes that explained them, to this file.",
}
# The options that shape a network, each with a part that only the methods which take it have.
_ASSEMBLY = {"alpha": "network", "acyclic": "cofactors"}


def command(name: str) -> click.Command:
    """The command of this name: its method's options, and those that say what is written where."""
    row = next(row for row in METHODS.values() if row.command == name)
    method, sides = row.function, row.parts

    def run(file: Path, output: tuple[Path, ...], groupby: str | None, **values: Any) -> None:
        side_paths = {side: values[side] for side in sides if values[side] is not None}
        check_outputs(
            [*output, *side_paths.values()], [file, *(values[name] for name in values.keys() - sides)]
        )
        writing = given_for(export, values)
        assembly = {
            name: writing.pop(name) for name in _ASSEMBLY if name in writing and "network" in side_paths
        }
        outputs = _planned(output, writing | assembly, side_paths, grouped=groupby is not None)
        options = given_for(method, values)
        result = method(file, **options) if groupby is None else by_group(method, file, groupby, **options)
        if options.get("dry_run"):
            for group, estimate in ({"": result} if groupby is None else result).items():
                click.echo(f"{group}: {estimate}" if group else estimate)
            return
        for path, format in outputs:
            chosen: dict[str, Any] = ({} if format == "mi3net" else writing) | {"format": format}
            export(result, path or sys.stdout, **chosen)
        if "network" in side_paths:
            _write_network(result, side_paths.pop("network"), assembly)
        for side, path in side_paths.items():
            write_part(result, side, path)

    decorators = [
        click.argument("file", type=DATA),
        output_option(_OUTPUT, multiple=True),
        *(click.option(f"--{side}", type=FILE, help=_SIDE_OUTPUTS[side]) for side in sides),
        options_of(method),
        click.option("--groupby", metavar="COLUMN", help="Run on each group of samples in this column."),
        options_of(
            export, without=("group", *(name for name, side in _ASSEMBLY.items() if side not in sides))
        ),
    ]
    for decorator in reversed(decorators):
        run = decorator(run)
    return click.command(help=row.summary)(run)


def _planned(
    output: tuple[Path, ...], writing: dict[str, Any], side_paths: dict[str, Path], grouped: bool
) -> list[tuple[Path | None, str]]:
    """Each output and its format. Whole results go first, so that a later failure loses nothing."""
    filled(export, writing)
    filled(PairModels.network, {name: writing.get(name) for name in _ASSEMBLY})
    if "network" in side_paths:
        check_format(side_paths["network"], grouped=grouped)
    if grouped and "strengths" in side_paths:
        raise InputError(
            "--strengths holds one matrix. Save the groups to a .mi3net file, and use mi3net show."
        )
    planned = []
    for path in output or (None,):
        whole = path is not None and path.suffix.lower() == ".mi3net" and len(output) > 1
        planned.append((path, check_format(path, None if whole else writing.get("format"), grouped=grouped)))
    return sorted(planned, key=lambda entry: entry[1] != "mi3net")


def _write_network(result: Any, path: Path, assembly: dict[str, Any]) -> None:
    def assembled(models: Result) -> Result:
        network = as_network(models, **assembly)
        for note in network.notes[len(models.notes) :]:
            warn(note)
        return network

    grouped = isinstance(result, dict)
    export(
        {name: assembled(models) for name, models in result.items()} if grouped else assembled(result), path
    )
