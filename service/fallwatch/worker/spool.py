"""Events wait here until the API has them: in memory, and on disk in case the worker dies."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

from pydantic import ValidationError

from fallwatch.events import Event
from fallwatch.files import write_durably
from fallwatch.worker.link import LinkError

_RETRY_S = 0.5
_FAULTS_OF_THE_EVENT = (HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)

log = logging.getLogger(__name__)


class Spool:
    """Workers may share a folder. Each sends what it finds there at its start, and the API counts an id once."""

    def __init__(self, folder: Path, report: Callable[[Event], None]) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self._folder = folder
        self._report = report
        self._waiting = _left_in(folder)
        self._changed = threading.Condition()
        self._closed = threading.Event()
        threading.Thread(target=self._send, name="spool", daemon=True).start()

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, event: Event) -> None:
        try:
            write_durably(self._file(event), event.model_dump_json())
        except OSError as error:
            log.error("cannot write to %s (%s), so an event waits in memory alone", self._folder, error.strerror)
        with self._changed:
            self._waiting.append(event)
            self._changed.notify_all()

    def close(self, wait_s: float) -> None:
        """What has not gone by then stays on disk for the next start."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, wait_s)
            self._closed.set()
            self._changed.notify_all()

    def _send(self) -> None:
        while event := self._next():
            try:
                self._report(event)
            except LinkError as error:
                if error.status not in _FAULTS_OF_THE_EVENT:
                    if error.status == HTTPStatus.SERVICE_UNAVAILABLE:
                        self._send_last(event)
                    self._closed.wait(_RETRY_S)
                    continue
                log.error("%s is kept for the next start, so that it holds up no other: %s", self._file(event), error)
            else:
                with suppress(OSError):  # left behind, it is only sent again
                    self._file(event).unlink()
            with self._changed:
                self._waiting.remove(event)
                self._changed.notify_all()

    def _send_last(self, event: Event) -> None:
        """An API with no database still passes on what it is shown, so the next fall must get its turn."""
        with self._changed:
            self._waiting.remove(event)
            self._waiting.append(event)

    def _next(self) -> Event | None:
        """Falls go ahead of faults."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed.is_set())
            if self._closed.is_set():
                return None
            return min(self._waiting, key=lambda event: not event.type.is_about_a_person)

    def _file(self, event: Event) -> Path:
        return self._folder / f"{event.id}.json"


def _left_in(folder: Path) -> list[Event]:
    events = []
    for file in folder.glob("*.json"):
        try:
            events.append(Event.model_validate_json(file.read_bytes()))
        except FileNotFoundError:
            continue  # another worker has just sent it
        except (OSError, ValidationError):
            log.error("%s cannot be read as an event, and is left as it is", file)
    return sorted(events, key=lambda event: event.timestamp)
