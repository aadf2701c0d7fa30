"""`fallwatch check-model`"""

from pathlib import Path
from typing import Annotated

import typer


def check_model(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A fall model.")],
    json: Annotated[bool, typer.Option("--json", help="Print the counts as one JSON object.")] = False,
) -> None:
    """Try a model on the built-in scenes, as the service does before it activates one."""
    import cv2

    from fallwatch.classifiers.model import load_model
    from fallwatch.worker.model_check import check

    cv2.setNumThreads(1)  # the other cores may be watching rooms
    verdict = check(load_model(file))
    print(verdict.model_dump_json() if json else f"{'passed' if verdict.passed else 'failed'}: {verdict}")
    raise typer.Exit(0 if verdict.passed else 1)
