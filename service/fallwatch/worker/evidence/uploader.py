"""Makes evidence and hands it over, on one thread for all cameras. Events always go first, and nothing is on disk."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from queue import Full, PriorityQueue

from fallwatch.config.values import Privacy
from fallwatch.protocol.event_types import SystemFault
from fallwatch.protocol.events import Event, utc_now
from fallwatch.protocol.evidence import Features, Footage
from fallwatch.util.priority import lower_priority
from fallwatch.worker.client import ApiError
from fallwatch.worker.spool import Spool

MOST_WAITING = 192  # the three pieces of each of 64 alarms
_RETRY_S = 1.0
_AFTER_EVENTS_S = 0.1
_LONGEST_HOLD_S = 60.0  # for one piece that the API answers but cannot store

log = logging.getLogger(__name__)


@dataclass(frozen=True, order=True)
class _Upload:
    is_slow: bool
    added_s: float
    path: str = field(compare=False)
    media_type: str = field(compare=False)
    make: Callable[[], bytes | None] = field(compare=False)


class EvidenceUploader:
    def __init__(self, worker: str, upload: Callable[[str, bytes, str], None], spool: Spool) -> None:
        self._worker = worker
        self._upload = upload
        self._spool = spool
        self._waiting: PriorityQueue[_Upload] = PriorityQueue(MOST_WAITING)
        self._is_losing = False
        threading.Thread(target=self._work, name="evidence", daemon=True).start()

    def add_footage(self, event_id: str, kind: Footage, privacy: Privacy, make: Callable[[], bytes | None]) -> None:
        path = f"/events/{event_id}/footage/{kind}?privacy={privacy}"
        self._add(_Upload(kind is Footage.CLIP, time.monotonic(), path, "application/octet-stream", make))

    def add_features(self, event_id: str, make: Callable[[], Features]) -> None:
        path = f"/events/{event_id}/features"
        self._add(_Upload(False, time.monotonic(), path, "application/json", lambda: make().model_dump_json().encode()))

    def _add(self, piece: _Upload) -> None:
        try:
            self._waiting.put_nowait(piece)
        except Full:
            self._lose("too much of it is waiting")

    def _work(self) -> None:
        lower_priority()
        while True:
            piece = self._waiting.get()
            try:
                if body := piece.make():
                    self._hand_over(piece, body)
            except ApiError as error:
                self._lose(str(error))
            except Exception as error:
                log.exception("evidence could not be made")
                self._lose(f"making it failed with {type(error).__name__}")

    def _hand_over(self, piece: _Upload, body: bytes) -> None:
        """It waits for as long as the API is away."""
        gives_up_s = time.monotonic() + _LONGEST_HOLD_S
        while True:
            while len(self._spool):
                time.sleep(_AFTER_EVENTS_S)
            try:
                self._upload(piece.path, body, piece.media_type)
            except ApiError as error:
                is_final = error.is_refusal or error.status == HTTPStatus.INSUFFICIENT_STORAGE
                if is_final or (error.status and time.monotonic() > gives_up_s):
                    raise
                time.sleep(_RETRY_S)
            else:
                self._is_losing &= not piece.is_slow
                return

    def _lose(self, cause: str) -> None:
        """One fault, until a clip gets through again."""
        if not self._is_losing:
            self._is_losing = True
            reason = f"worker {self._worker} is losing evidence, though alarms still go out: {cause}"
            self._spool.add(Event.new(SystemFault(worker=self._worker, reason=reason), utc_now()))
