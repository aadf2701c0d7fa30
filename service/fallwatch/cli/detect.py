"""`fallwatch detect`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from fallwatch.address import Layout
from fallwatch.cli.console import complain
from fallwatch.tuning import Tuning


def detect(
    videos: Annotated[list[str], typer.Argument(metavar="VIDEO...")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="Use this model, not the default.")] = None,
    layout: Annotated[Layout, typer.Option(help="What the picture holds.")] = Layout.COLOUR,
) -> None:
    """Find the events in recordings, each from a cold start."""
    from fallwatch.capture.decoding import CaptureError, read_file
    from fallwatch.classifiers.model import load_model
    from fallwatch.detection.detector import Detector

    loaded, failed = load_model(model), False
    for video in videos:
        detector = Detector(loaded, Tuning())
        try:
            for frame in read_file(Path(video), layout):
                for found in detector.feed(frame):
                    event = {"type": found.type, "source": video, "time_s": found.time_s, "confidence": found.confidence}
                    print(json.dumps(event) if as_json else f"{video}: {found.type} at {found.time_s:.1f} s")
        except CaptureError as error:
            complain(str(error))
            failed = True
    raise typer.Exit(int(failed))
