"""Options that several commands share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from platformdirs import user_cache_path

from fallwatch.errors import FallwatchError

if TYPE_CHECKING:
    from fallwatch.classifiers.methods import Parameters


class Method(StrEnum):
    FALL = "fall"
    MPM = "mpm"


DEFAULT_CACHE = user_cache_path("fallwatch")

Manifest = Annotated[Path, typer.Argument(metavar="MANIFEST", help="The table of labelled clips: CSV or a workbook.")]
ModelFile = Annotated[Path | None, typer.Option("--model", metavar="FILE", help="Use this model, not the default.")]
Alarms = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A site's resolved alarms, as the service exports them.")
]
Out = Annotated[Path, typer.Option(metavar="FILE", help="Where to write the model.")]
Name = Annotated[str | None, typer.Option(help="The model's name. Default: that of its file.")]
Threshold = Annotated[float | None, typer.Option(min=0.01, max=0.99, help="The score from which a bundle is positive.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed and clips give the same model.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes to use. Default: one for each core.")]
Cache = Annotated[Path, typer.Option(metavar="DIR", help="Where features are kept between runs.", show_default=False)]
Variations = Annotated[int | None, typer.Option(min=0, max=100, help="Method fall: changed copies of each clip.")]
Drawn = Annotated[int | None, typer.Option(min=0, max=1000, help="Method fall: drawn scenes of each kind.")]
BundleFrames = Annotated[int | None, typer.Option(help="Method mpm: frames in a bundle (5).")]
Bins = Annotated[int | None, typer.Option(help="Method mpm: bins in a histogram (10).")]
Rows = Annotated[int | None, typer.Option(help="Method mpm: row strips (10).")]
Columns = Annotated[int | None, typer.Option(help="Method mpm: column strips (15).")]


def given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def parameters_of(method: Method, **options: float | None) -> "Parameters":
    from pydantic import TypeAdapter

    from fallwatch.classifiers.methods import Parameters

    chosen = given(**options)
    if chosen and method is not Method.MPM:
        raise FallwatchError(f"--{next(iter(chosen)).replace('_', '-')} applies to method mpm only")
    return TypeAdapter(Parameters).validate_python({"method": method.value, **chosen})


def check_output(path: Path, *inputs: Path | None) -> None:
    """Before long work, so that its result is not lost."""
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise FallwatchError(f"{path}: cannot be written; name a file in a folder that exists")
    if path.resolve() in [other.resolve() for other in inputs if other]:
        raise FallwatchError(f"{path}: is also an input, and would be overwritten")
