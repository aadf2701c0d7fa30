"""The model file: a JSON header and the forests' arrays. Loading one runs no code."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fallwatch.classifiers.archive import MAX_FILE_BYTES, Arrays, ModelError, pack, unpack
from fallwatch.classifiers.forest import Forest
from fallwatch.classifiers.methods import Parameters
from fallwatch.errors import explain

__all__ = ["MAX_FILE_BYTES", "Header", "Model", "ModelError", "default_model_bytes", "load_model"]

FORMAT_VERSION = 1
_MAX_HEADER_BYTES = 64 * 2**10


class _Versioned(BaseModel):
    version: int = Field(ge=1)


class Header(_Versioned):
    model_config = ConfigDict(extra="forbid", frozen=True)

    version: int = FORMAT_VERSION
    name: str = Field(min_length=1, max_length=100, pattern=r"^\P{Cc}+$")
    task: Literal["fall"] = "fall"
    parameters: Parameters
    feature_count: int
    boosted: bool = False  # whether the trees' scores are log-odds to add, and not shares to average
    threshold: float = Field(gt=0, lt=1, allow_inf_nan=False)
    credit: str = Field(default="", max_length=2000)  # the training data's authors and licence


@dataclass(frozen=True, eq=False)
class Model:
    header: Header
    forests: Mapping[str, Forest]

    @property
    def name(self) -> str:
        return self.header.name

    @property
    def task(self) -> str:
        return self.header.task

    @property
    def method(self) -> str:
        return self.header.parameters.method

    @property
    def threshold(self) -> float:
        return self.header.threshold

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = unpack(data)
        header = _read_header(arrays)
        expected = header.parameters.feature_count
        if header.feature_count != expected:
            raise ModelError(
                f"wrong feature count: the model takes {header.feature_count}, its method gives {expected}"
            )
        names = header.parameters.forests
        return cls(header, {name: Forest.from_arrays(arrays, name, expected, header.boosted) for name in names})

    def to_bytes(self) -> bytes:
        arrays = {"header": np.frombuffer(self.header.model_dump_json().encode(), np.uint8)}
        for name, forest in self.forests.items():
            arrays |= forest.to_arrays(name)
        return pack(arrays)


def default_model_bytes() -> bytes:
    return resources.files(__package__).joinpath("default.npz").read_bytes()


def load_model(path: Path | None) -> Model:
    """The model in a file, or else the default one."""
    if path is None:
        return Model.from_bytes(default_model_bytes())
    with path.open("rb") as file:
        try:
            return Model.from_bytes(file.read(MAX_FILE_BYTES + 1))
        except ModelError as error:
            raise ModelError(f"{path}: {error}") from None


def _read_header(arrays: Arrays) -> Header:
    if "header" not in arrays or arrays["header"].nbytes > _MAX_HEADER_BYTES:
        raise ModelError(f"not a Fallwatch model: it has no header of at most {_MAX_HEADER_BYTES >> 10} KiB")
    text = arrays["header"].tobytes()
    try:
        version = _Versioned.model_validate_json(text).version
        if version > FORMAT_VERSION:
            raise ModelError(f"the model has format version {version}, from a newer release: upgrade Fallwatch")
        return Header.model_validate_json(text)
    except ValidationError as error:
        raise ModelError(f"the model's header is wrong: {explain(error)}") from None
