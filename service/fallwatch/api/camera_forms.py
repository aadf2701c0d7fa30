"""Cameras as they are given through the API: one by one, or as a spreadsheet."""

import re
import unicodedata

from pydantic import SecretStr, ValidationError, field_validator

from fallwatch.address import Address
from fallwatch.config import CameraConfig
from fallwatch.errors import FallwatchError, explain
from fallwatch.spreadsheet import Row, read_csv
from fallwatch.values import Name

MOST_ROWS = 500  # they go in together, and alarms wait for that
_SCHEMES = ("rtsp", "rtsps", "demo")  # none of which can name a file
_COLUMNS = {"id", *CameraConfig.model_fields} - {"ignore", "rest"}
_CHOICES = ("privacy", "sensitivity", "layout")


class RemoteCamera(CameraConfig):
    @field_validator("source")
    @classmethod
    def _is_no_file(cls, source: SecretStr) -> SecretStr:
        text = source.get_secret_value().strip()
        if Address(text).scheme not in _SCHEMES:
            raise ValueError("must start with rtsp://, rtsps:// or demo://; only the configuration can name a file")
        return SecretStr(text)


class NewCamera(RemoteCamera):
    id: Name | None = None

    @property
    def config(self) -> CameraConfig:
        return CameraConfig(**{key: value for key, value in self if key != "id"})

    @property
    def chosen_id(self) -> str:
        """Its own, or one made from its name: `Room 12` gives `room-12`."""
        plain = unicodedata.normalize("NFKD", self.name or "").encode("ascii", "ignore").decode()
        if chosen := self.id or "-".join(re.findall(r"[a-z0-9]+", plain.lower()))[:64]:
            return chosen
        raise FallwatchError("id: give one, or a name with Latin letters or digits to make it from")


def read_cameras(data: bytes) -> tuple[dict[str, CameraConfig], list[str]]:
    """The cameras by id, and the columns that mean nothing here."""
    rows, listed = read_csv(data, required=["source"]), {}
    if not 0 < len(rows) <= MOST_ROWS:
        raise FallwatchError(f"the list must hold from 1 to {MOST_ROWS} cameras")
    for row in rows:
        try:
            camera = _camera(row)
            if camera.chosen_id in listed:
                raise FallwatchError(f"the id {camera.chosen_id} is given twice")
        except FallwatchError as error:
            raise FallwatchError(f"row {row.number}: {error}") from None
        listed[camera.chosen_id] = camera.config
    return listed, sorted({column for row in rows for column in row.cells} - _COLUMNS)


def _camera(row: Row) -> NewCamera:
    cells = {key: cell.lower() if key in _CHOICES else cell for key, cell in row.cells.items() if key in _COLUMNS}
    try:
        return NewCamera.model_validate(cells)
    except ValidationError as error:
        raise FallwatchError(explain(error)) from None
