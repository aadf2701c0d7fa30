"""`fallwatch serve`"""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fallwatch.util.errors import FallwatchError

if TYPE_CHECKING:
    from fallwatch.config.site import Config


def serve(
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The configuration, in YAML.")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Also watch a simulated room.")] = False,
    listen: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Default: 127.0.0.1:8000.")] = None,
    data_dir: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: ./data.")] = None,
) -> None:
    """Watch the cameras, and send out their alarms."""
    from fallwatch.cli.options import start_logging
    from fallwatch.config.file import load_config
    from fallwatch.server.memory import limit_footprint

    settings = load_config(config, listen=listen, data_dir=data_dir)
    if demo:
        settings = settings.with_demo_room()
    limit_footprint()
    with ThreadPoolExecutor(1) as beside:  # each takes a second, in which no room is watched
        check = beside.submit(_check_local_sources, settings)
        from fallwatch.server.main import run_service
    check.result()

    start_logging()
    run_service(settings)


def _check_local_sources(config: "Config") -> None:
    """A network camera may be down for now, but a bad file or an unknown kind of source will never work.

    The check has a process of its own, so that the server never loads a decoder.
    """
    if cameras := {key: camera for key, camera in config.local_cameras.items() if not camera.is_movable}:
        command = [sys.executable, "-P", "-m", "fallwatch.capture.source_check"]
        run = subprocess.run(command, input=pickle.dumps(cameras), stdout=subprocess.PIPE)
        if run.returncode:
            raise FallwatchError(os.fsdecode(run.stdout) or "cameras: a source could not be checked")
