"""The `fallwatch` command."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer
from pydantic import ValidationError

from fallwatch.cli import (
    adapt,
    backup,
    check_model,
    classify,
    convert,
    detect,
    evaluate,
    fetch_encoder,
    probe,
    restore,
    serve,
    train,
    worker,
)
from fallwatch.cli.options import complain
from fallwatch.util.errors import FallwatchError, explain

# A pretty traceback could print local variables, and with them a password.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    serve.serve,
    worker.worker,
    detect.detect,
    train.train,
    adapt.adapt,
    evaluate.evaluate,
    convert.convert,
    check_model.check_model,
    fetch_encoder.fetch_encoder,
    classify.classify,
    probe.probe,
    restore.restore,
    backup.backup,
):
    app.command()(command)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(version("fallwatch"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Watch cameras, and tell staff when someone falls."""


def main() -> None:
    try:
        app(prog_name="fallwatch")
    except FallwatchError as error:
        complain(str(error))
        sys.exit(1)
    except ValidationError as error:
        complain(explain(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
