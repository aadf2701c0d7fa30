"""A worker as a process: its folder, its signals and its main loop."""

import logging
import os
import secrets
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import cv2

from fallwatch.config.tokens import token_from_file
from fallwatch.config.values import check_name
from fallwatch.protocol.heartbeat import HEARTBEAT_S
from fallwatch.util.errors import FallwatchError
from fallwatch.util.files import claim
from fallwatch.util.priority import set_scheduling_policy
from fallwatch.worker.client import ApiClient
from fallwatch.worker.health.endpoints import serve_probes
from fallwatch.worker.spool import Spool
from fallwatch.worker.worker import Worker

log = logging.getLogger(__name__)


def run_worker(
    apis: Sequence[str],
    token: str,
    name: str,
    capacity: int,
    data_dir: Path,
    listen: tuple[str, int] | None,
    supervised: bool,
) -> None:
    try:
        check_name(name)
    except ValueError as error:
        raise FallwatchError(f"--name: {error}") from None
    client = ApiClient(apis, token)
    cv2.setNumThreads(1)  # cameras already run side by side
    set_scheduling_policy(os.SCHED_BATCH)  # or each packet would preempt the thread that holds the GIL

    # A list, since a signal handler that set a threading.Event could wait for a lock that its own thread holds.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    if supervised:
        threading.Thread(target=_end_with_the_service, daemon=True).start()

    with claim(data_dir, f"worker-{name}"):
        identity = _identity(data_dir / f"worker-{name}.id")
        worker = Worker(name, identity, capacity, client, Spool(name, data_dir / "spool", client.report))
        if listen:
            serve_probes(*listen, {"/healthz": worker.why_not_alive, "/readyz": worker.why_not_ready})
        try:
            while not signals:
                began_s = time.monotonic()
                with suppress(OSError):  # a full disk must not end the watch
                    (data_dir / "alive").touch()
                worker.beat()
                worker.wait(max(0.0, began_s + HEARTBEAT_S - time.monotonic()))
            if not supervised:
                worker.hand_over()
        finally:
            worker.stop(hands_back=not supervised)  # the service does that for its own


def _identity(file: Path) -> str:
    """Without the file, a restart may only have to wait until the API has missed the process before it."""
    try:
        return token_from_file(file)
    except FallwatchError as error:
        log.warning("%s; watching all the same", error)
        return secrets.token_urlsafe()


def _end_with_the_service() -> None:
    """Standard input is a pipe from the service, which closes even when the service is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
