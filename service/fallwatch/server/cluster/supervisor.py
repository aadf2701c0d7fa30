"""Keeps the service's own workers running, and replaces one that dies or goes silent."""

import asyncio
import logging
import os
import sys
import time
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import NoReturn

from sqlalchemy.exc import SQLAlchemyError

from fallwatch.config.tokens import ADMIN_VARIABLE, WORKER_VARIABLE
from fallwatch.protocol.event_types import SystemFault
from fallwatch.protocol.events import Event, utc_now
from fallwatch.server.polling import poll
from fallwatch.server.state import AppState
from fallwatch.server.store import workers

SILENT_AFTER_S = 20.0
_FIRST_CALL_S = 120.0  # for a cold start on a small machine
_STOP_S = 15.0
_FIRST_RESTART_S = 0.5
_LONGEST_RESTART_S = 10.0
_SETTLED_AFTER_S = 60.0
_ONE_THREAD_EACH = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # cameras already run side by side

log = logging.getLogger(__name__)


async def supervise(state: AppState, api_url: str, token: str) -> None:
    """Starts the first worker at once, and each of the others when it has a camera or the site has asked for it."""

    async def start_more() -> None:
        holders = {camera.worker for camera in state.known.stored.rooms.cameras.values()}
        for number, name in enumerate(state.config.local_workers):
            if name not in state.local_workers and (number == 0 or state.config.workers or name in holders):
                state.local_workers.append(name)
                tasks.create_task(Supervisor(state, name, api_url, token).run())

    async with asyncio.TaskGroup() as tasks:
        await poll(start_more, state.known.changed, state.database.peers.poll_s)


class Supervisor:
    def __init__(self, state: AppState, name: str, api_url: str, token: str) -> None:
        self._state = state
        self._name = name
        self._arguments = [f"--api={api_url}", f"--name={name}", f"--data-dir={state.config.data_dir}", "--supervised"]
        inherited = {key: value for key, value in os.environ.items() if key != ADMIN_VARIABLE}
        self._environment = _ONE_THREAD_EACH | inherited | {WORKER_VARIABLE: token}

    async def run(self) -> NoReturn:
        """Cancel it to stop the worker."""
        wait_s = _FIRST_RESTART_S
        while True:
            started_s = time.monotonic()
            cause = await self._run_process()
            if time.monotonic() - started_s > _SETTLED_AFTER_S:
                wait_s = _FIRST_RESTART_S
            await self._report(f"worker {self._name} {cause}, and is being replaced")
            await asyncio.sleep(wait_s)
            wait_s = min(2 * wait_s, _LONGEST_RESTART_S)

    async def _run_process(self) -> str:
        self._state.heard_at_s.pop(self._name, None)
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "fallwatch", "worker", *self._arguments),
                stdin=PIPE,
                env=self._environment,
                start_new_session=True,  # Ctrl-C reaches the service alone, which then stops things in order
            )
        except OSError as error:
            return f"could not start ({error.strerror})"
        log.info("started worker %s as process %d", self._name, process.pid)
        try:
            return await self._watch(process)
        finally:
            await _stop(process)

    async def _watch(self, process: Process) -> str:
        """Silence is counted in short waits, of which a pause of this process is only one."""
        last_heard_s, silent_s, wait_s = None, 0.0, SILENT_AFTER_S / 10
        while (status := await _exit_status(process, wait_s)) is None:
            heard_at_s = self._state.heard_at_s.get(self._name)
            last_heard_s, silent_s = heard_at_s, silent_s + wait_s if heard_at_s == last_heard_s else 0
            if silent_s >= (_FIRST_CALL_S if heard_at_s is None else SILENT_AFTER_S):
                with suppress(ProcessLookupError):
                    process.kill()
                return "stopped reporting"
        return f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"

    async def _report(self, reason: str) -> None:
        fault = Event.new(SystemFault(worker=self._name, reason=reason), utc_now())
        self._state.known.heartbeats.pop(self._name, None)
        with suppress(SQLAlchemyError):
            await self._state.database.write(workers.forget, self._name)
        await self._state.fallback.publish(fault)


async def _stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
        if await _exit_status(process, _STOP_S) is None:
            process.kill()
    await process.wait()


async def _exit_status(process: Process, wait_s: float) -> int | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(wait_s):
            await process.wait()
    return process.returncode
