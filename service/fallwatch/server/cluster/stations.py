"""For which wards someone who can answer an alarm has a live connection, to this API or to another."""

import math
import time
from collections.abc import Callable
from typing import NoReturn

from fallwatch.server.polling import WakeUpSignal, poll
from fallwatch.server.store.peers import Peers
from fallwatch.server.store.wards import Scope

_STATION = "station"
_EVERY_WARD = "*"
_TELL_EVERY_S = 2.0
_BELIEVED_FOR_S = 5.0
_WARDS_A_MESSAGE = 200  # PostgreSQL takes 8000 bytes


class Stations:
    def __init__(self, peers: Peers) -> None:
        self.here: dict[int, Callable[[], Scope]] = {}  # each connection's wards, as they are now
        self._peers = peers
        self._heard_at_s: dict[str, float] = {}  # by ward id
        peers.on(_STATION, self._hear)

    def hears(self, ward_id: str) -> bool:
        heard_at_s = max(self._heard_at_s.get(key, -math.inf) for key in (ward_id, _EVERY_WARD))
        is_here = any(heard().has_id(ward_id) for heard in list(self.here.values()))
        return is_here or time.monotonic() - heard_at_s < _BELIEVED_FOR_S

    async def run(self) -> NoReturn:
        await poll(self._tell, WakeUpSignal(), max(_TELL_EVERY_S, self._peers.poll_s))

    async def _tell(self) -> None:
        scopes = [heard() for heard in self.here.values()]
        ids = sorted({key for scope in scopes for key in (scope.ids if scope.is_limited else [_EVERY_WARD])})
        for start in range(0, len(ids), _WARDS_A_MESSAGE):
            await self._peers.tell_all(_STATION, ",".join(ids[start : start + _WARDS_A_MESSAGE]))

    def _hear(self, body: bytes) -> None:
        self._heard_at_s |= dict.fromkeys(body.decode().split(","), time.monotonic())
