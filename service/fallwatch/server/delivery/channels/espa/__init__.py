"""Calls to pagers, DECT handsets and nurse-call systems, by ESPA 4.4.4."""

import asyncio

from fallwatch.config.channels import EspaConfig
from fallwatch.protocol.events import Envelope
from fallwatch.server.delivery.channels.espa.line import Line, LineSettings
from fallwatch.server.delivery.channels.espa.station import Record, call_block
from fallwatch.server.delivery.channels.short_text import printable_ascii, short_text
from fallwatch.server.delivery.channels.transport import ChannelContext, Failure, ReportStatus, SingleRecipient
from fallwatch.server.polling import wait_at_most

_STANDARD_CALL = "3"
_ALARM, _NORMAL = "1", "3"  # priorities
_REVIEW_S = 2.0
_CLASH = Failure("another channel uses this line with other settings")


class Espa(SingleRecipient):
    def __init__(self, config: EspaConfig, context: ChannelContext) -> None:
        self._config = config
        self._context = context
        self._settings = LineSettings(config.port, *config.stations, is_control=config.role == "control")
        self._line: Line = context.connections.setdefault(str(config.port), Line())

    @property
    def is_on_standby(self) -> bool:
        return self._line.is_held_elsewhere

    async def send(self, envelope: Envelope) -> Failure | None:
        return _CLASH if self._clashes else await self._line.send(self._block(envelope))

    async def run(self, report: ReportStatus) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._line.run(self._settings, self._context.database.peers))
            news = self._line.checked.next_wake_up
            while True:
                await wait_at_most(news, _REVIEW_S)
                if self._clashes or news.is_set():
                    news = self._line.checked.next_wake_up
                    await report(_CLASH if self._clashes else self._line.failure)

    @property
    def _clashes(self) -> bool:
        return self._line.settings not in (None, self._settings)

    def _block(self, envelope: Envelope) -> bytes:
        config = self._config
        records = {
            Record.CALL_ADDRESS: config.call_address_for(self._context.known.room_settings(envelope.camera)),
            Record.DISPLAY_TEXT: printable_ascii(short_text(envelope, config.language))[: config.text_length],
            Record.BEEP_CODING: config.beep_coding,
            Record.CALL_TYPE: _STANDARD_CALL,
            Record.PRIORITY: _ALARM if envelope.is_urgent and envelope.calls_for_staff else _NORMAL,
        }
        return call_block({record: str(value) for record, value in records.items() if value is not None})
