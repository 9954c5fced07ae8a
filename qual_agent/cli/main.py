"""The entry point: gathers the commands, and turns a user's mistake into one line."""

import importlib
import io
import pkgutil
import sys
from typing import TYPE_CHECKING

from qual_agent.cli import commands
from qual_agent.errors import QualAgentError

if TYPE_CHECKING:
    import typer

INTERRUPTED = 130  # The status of a program that Ctrl-C ended.


def build_app() -> "typer.Typer":
    """The program, with a command for each module of `commands`."""
    import typer  # Here, so that Ctrl-C during the import ends the program quietly.

    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    settings = {"help_option_names": ["-h", "--help"]}
    app.callback(help="A robot arm that teaches itself what it can do.", context_settings=settings)(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(importlib.import_module(f"{commands.__name__}.{module.name}").command)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # users' names, under an ASCII locale
    try:
        build_app()(prog_name="qual-agent")
    except QualAgentError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
