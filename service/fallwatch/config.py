"""What a site can set."""

import base64
import binascii
import os
import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    JsonValue,
    PlainSerializer,
    SecretStr,
    SerializationInfo,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from fallwatch.address import Address, Layout
from fallwatch.events import EventType
from fallwatch.tuning import Tuning

REVEAL = "reveal"  # as the context of a dump, the one way to write secrets out
LOCAL_WORKER_PREFIX = "local-"
_MOST_DEFAULT_WORKERS = 4
_SHORTEST_KEY_BYTES = 16


def _dump_secret(secret: SecretStr, info: SerializationInfo) -> str:
    return secret.get_secret_value() if info.context == REVEAL else str(secret)


def check_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}", name):
        raise ValueError("use up to 64 ASCII letters, digits, dots, dashes and underscores")
    return name


def _check_url(url: SecretStr) -> SecretStr:
    try:
        return SecretStr(str(HttpUrl(url.get_secret_value())))
    except ValidationError:
        raise ValueError("must be a valid URL that starts with http:// or https://") from None


def _check_signing_secret(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().removeprefix("whsec_").rstrip("=")
    try:
        key = base64.b64decode(text.encode() + b"=" * (-len(text) % 4), validate=True)
    except (binascii.Error, UnicodeError):
        key = b""
    if len(key) < _SHORTEST_KEY_BYTES:
        raise ValueError(
            f"must be whsec_ and {_SHORTEST_KEY_BYTES} or more bytes in base64; "
            "make one with: echo whsec_$(openssl rand -base64 32)"
        )
    return secret


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    """Given the configuration file's folder as context, a path means the same wherever the service is started."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises on a name such as ~clip.mp4
    return info.context / path if isinstance(info.context, Path) else path


Name = Annotated[str, AfterValidator(check_name)]
Secret = Annotated[SecretStr, PlainSerializer(_dump_secret)]
WebhookUrl = Annotated[Secret, AfterValidator(_check_url)]
SigningSecret = Annotated[Secret, AfterValidator(_check_signing_secret)]
EventTypes = Annotated[tuple[EventType, ...], Field(min_length=1, max_length=64)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class CameraConfig(Strict, Tuning):
    source: Secret = Field(min_length=1)
    name: str | None = Field(default=None, max_length=100)
    username: Secret | None = None
    password: Secret | None = None
    layout: Layout = Layout.COLOUR
    worker: Name | None = None

    @property
    def address(self) -> Address:
        username, password = (part.get_secret_value() if part else None for part in (self.username, self.password))
        return Address(self.source.get_secret_value(), username, password)

    @property
    def is_simulated(self) -> bool:
        return self.address.scheme == "demo"

    def title(self, camera_id: str) -> str:
        """What staff know it by."""
        return (self.name or camera_id) + (" (simulated)" if self.is_simulated else "")

    def event_data(self, camera_id: str) -> dict[str, JsonValue]:
        """What every event about this camera says."""
        data: dict[str, JsonValue] = {"camera": camera_id, "camera_name": self.title(camera_id)}
        return data | {"test": True} if self.is_simulated else data

    @field_validator("source")
    @classmethod
    def _is_not_half_a_url(cls, source: SecretStr) -> SecretStr:
        # It would be taken for a file, whose name is printed in full.
        text = source.get_secret_value()
        if "://" not in text and re.search(r":.*@|password=", text):
            raise ValueError("looks like a camera's address, so it must start with rtsp://")
        return source

    @field_validator("worker")
    @classmethod
    def _is_not_local(cls, worker: str | None) -> str | None:
        if worker and worker.startswith(LOCAL_WORKER_PREFIX):
            raise ValueError(f"{LOCAL_WORKER_PREFIX}... names the service's own workers; leave the key out to use them")
        return worker


class WebhookConfig(Strict):
    url: WebhookUrl
    secret: SigningSecret
    events: EventTypes | None = None  # None is every type, those of later releases too

    @property
    def origin(self) -> str:
        """The part of the URL that is safe to show, as many receivers keep a key in the path."""
        return str(Address(self.url.get_secret_value()))

    def wants(self, type: EventType) -> bool:
        return self.events is None or type in self.events


class Config(Strict):
    listen: str = "127.0.0.1:8000"
    data_dir: Annotated[Path, AfterValidator(_beside_the_file)] = Path("data")
    database: Secret | None = None
    workers: int | None = Field(default=None, ge=1, le=64)
    cameras: dict[Name, CameraConfig] = {}
    webhooks: tuple[WebhookConfig, ...] = ()

    @property
    def host_and_port(self) -> tuple[str, int]:
        host, _, port = self.listen.rpartition(":")
        return host.strip("[]"), int(port)

    @property
    def local_cameras(self) -> dict[str, CameraConfig]:
        return {camera_id: camera for camera_id, camera in self.cameras.items() if camera.worker is None}

    @property
    def local_workers(self) -> list[str]:
        count = self.workers or max(1, min(len(self.local_cameras), os.cpu_count() or 1, _MOST_DEFAULT_WORKERS))
        return [f"{LOCAL_WORKER_PREFIX}{number + 1}" for number in range(count)]

    @property
    def camera_workers(self) -> dict[str, str]:
        """Each camera's one worker: the one it names, or else the next of the service's own in turn."""
        local = self.local_workers
        dealt = {camera_id: local[turn % len(local)] for turn, camera_id in enumerate(self.local_cameras)}
        return {camera_id: camera.worker or dealt[camera_id] for camera_id, camera in self.cameras.items()}

    def with_demo_room(self) -> Self:
        camera_id = "demo"
        while camera_id in self.cameras:  # the demo never takes a real camera's place
            camera_id += "-room"
        room = CameraConfig(source=SecretStr("demo://"), name="Demo room")
        return self.model_copy(update={"cameras": self.cameras | {camera_id: room}})

    @field_validator("listen")
    @classmethod
    def _is_host_and_port(cls, listen: str) -> str:
        match = re.fullmatch(r"(?:\[[\w:.%]+\]|[\w.-]+):(\d{1,5})", listen, re.ASCII)
        if not match or int(match[1]) > 65535:
            raise ValueError("must be HOST:PORT, such as 127.0.0.1:8000")
        return listen

    @field_validator("cameras")
    @classmethod
    def _find_files(cls, cameras: dict[str, CameraConfig], info: ValidationInfo) -> dict[str, CameraConfig]:
        for camera_id, camera in cameras.items():
            if camera.worker is None and not camera.address.scheme:
                path = _beside_the_file(Path(camera.address.source), info)
                cameras[camera_id] = camera.model_copy(update={"source": SecretStr(str(path))})
        return cameras

    @field_validator("webhooks")
    @classmethod
    def _differ(cls, webhooks: tuple[WebhookConfig, ...]) -> tuple[WebhookConfig, ...]:
        if len({webhook.url for webhook in webhooks}) < len(webhooks):
            raise ValueError("two have the same url")
        return webhooks
