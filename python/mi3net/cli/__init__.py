"""The ``mi3net`` command. A command's module is imported only when that command is used."""

import io
import logging
import os
import sys
import warnings
from importlib import import_module

import click

from .._version import __version__
from ..api.table import METHODS
from ..messages import OUT_OF_MEMORY, InputError, Mi3netWarning, MissingExtraError, logger, respelled

# Name: module, and the line in the list of commands.
COMMANDS = {
    "demo": ("examples", "Find a known network in a built-in example."),
    **{method.command: ("methods", method.summary) for method in METHODS.values()},
    "evaluate": ("results", "Compare a result with a reference network."),
    "plot": ("pictures", "Draw a network, a model, cofactors or curves."),
    "export": ("results", "Write a result for another tool."),
    "show": ("results", "Print one part of a result."),
    "score": ("data", "Compute one measure for a few genes."),
    "read": ("data", "Write a data file as mi3net reads and prepares it."),
    "simulate": ("examples", "Simulate data with known edges."),
    "tfs": ("examples", "List the human transcription factors, for --regulators."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        home, _ = COMMANDS[cmd_name]
        module = import_module(f".{home}", __name__)
        return module.command(cmd_name) if home == "methods" else getattr(module, cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__)
def mi3net() -> None:
    """Gene regulatory networks from expression data."""


def _with_flags(message: object) -> str:
    from .arguments import FLAGS

    return respelled(str(message), lambda word: FLAGS.get(word, word))


def _notice_with_flags(record: logging.LogRecord) -> bool:
    record.msg = _with_flags(record.msg)
    return True


def _give_up_output() -> None:
    """Discard what standard output cannot take, or Python would complain again on its way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(arguments: list[str] | None = None) -> None:
    """Tables go to standard output and messages to standard error. Bad input exits with 2."""
    # Arrow's own allocator reserves a gigabyte of addresses, which a job under ulimit -v cannot spare.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if sys.stdout is None:  # closed: a write must fail, and not get lost or go to a file that is opened later
        unwritable = io.FileIO(os.open(os.devnull, os.O_RDONLY), "w")
        unwritable.name = "<stdout>"
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(unwritable))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as files are, whatever the locale
    with warnings.catch_warnings():
        warnings.simplefilter("always", Mi3netWarning)
        warnings.showwarning = lambda message, *_: click.echo(f"Warning: {_with_flags(message)}", err=True)
        logger.addFilter(_notice_with_flags)
        try:
            mi3net(arguments, prog_name="mi3net", standalone_mode=False)
            sys.stdout.flush()
            return
        except click.exceptions.NoArgsIsHelpError as error:
            problem = error.format_message()
        except click.ClickException as error:
            problem = f"Error: {error.format_message()}"
        except click.Abort:
            click.echo("Interrupted.", err=True)
            sys.exit(130)
        except BrokenPipeError:  # as under `| head`
            _give_up_output()
            sys.exit(1)
        except MemoryError:
            problem = f"Error: {OUT_OF_MEMORY}"
        except (InputError, MissingExtraError, OSError) as error:
            problem = f"Error: {_with_flags(error)}"
        finally:
            logger.removeFilter(_notice_with_flags)
    _give_up_output()
    click.echo(problem, err=True)
    sys.exit(2)
