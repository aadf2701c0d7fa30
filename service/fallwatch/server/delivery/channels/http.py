"""One request in a gateway's or a relay's own format."""

from dataclasses import dataclass

import httpx

from fallwatch.config.channels import HttpConfig, templates
from fallwatch.protocol.event_types import AlarmUpdate
from fallwatch.protocol.events import Envelope
from fallwatch.server.delivery.channels import wording
from fallwatch.server.delivery.channels.short_text import printable_ascii, short_text
from fallwatch.server.delivery.channels.transport import ChannelContext, Failure, SingleRecipient
from fallwatch.server.delivery.channels.webhook import exchange


@dataclass(frozen=True)
class Http(SingleRecipient):
    config: HttpConfig
    context: ChannelContext

    async def send(self, envelope: Envelope) -> Failure | None:
        config, values = self.config, self._values(envelope)
        headers = httpx.Headers({"user-agent": "Fallwatch"})
        if config.body:
            headers["content-type"] = config.content_type
        for name, template in config.headers.items():
            headers[name] = templates.fill(template.get_secret_value(), values, printable_ascii).strip()
        url = templates.fill_url(config.url.get_secret_value(), values)
        body = templates.fill_body(config.body_template, config.content_type, values).encode()
        request = self.context.http.build_request(config.method, url, headers=headers, content=body)
        return await exchange(self.context.http, request, self._login())

    def _login(self) -> httpx.Auth | None:
        username, password = self.config.username, self.config.password
        scheme = httpx.DigestAuth if self.config.authentication == "digest" else httpx.BasicAuth
        return (
            scheme(username.get_secret_value(), password.get_secret_value() if password else "") if username else None
        )

    def _values(self, envelope: Envelope) -> templates.Values:
        config, data, public_url = self.config, envelope.data, self.context.public_url
        room = self.context.known.room_settings(envelope.camera)
        of_event = {name: value for name, value in data.to_json().items() if isinstance(value, str | int | float)}
        return {name: of_event.get(name) for name in templates.FIELDS} | {
            "title": wording.title(envelope, config.language),
            "text": short_text(envelope, config.language),
            "link": f"{public_url.rstrip('/')}/#/alarms/{data.alarm_id}" if public_url and data.alarm_id else None,
            "id": envelope.id,
            "type": envelope.type,
            "timestamp": envelope.model_dump(mode="json")["timestamp"],
            "time": f"{envelope.timestamp.astimezone(self.context.known.stored.timezone):%H:%M}",
            "camera_name": data.camera_name or data.camera,
            "room_code": (room and room.room_code) or config.room_code,
            "call_address": config.call_address_for(room),
            "alarm_type": data.alarm_type
            if isinstance(data, AlarmUpdate)
            else (envelope.type if envelope.type.traits.can_be_alarm else None),
            "drill": data.drill,
            "test": data.test,
        }
