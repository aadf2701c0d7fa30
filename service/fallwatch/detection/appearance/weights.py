"""The encoder's weights: from a folder that the user names, or else from the model hub, once."""

import hashlib
import os
from functools import cache
from pathlib import Path

from fallwatch.detection.appearance.encoder import Encoder
from fallwatch.detection.models.model import ENCODER
from fallwatch.util.errors import FallwatchError

FOLDER_VARIABLE = "FALLWATCH_ENCODER_DIR"
FILE = "model.safetensors"
_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"


class EncoderError(FallwatchError):
    """The encoder's weights cannot be had."""


@cache
def load_encoder() -> Encoder:
    """One for the whole process."""
    return Encoder(weights_file())


def weights_file(may_download: bool = True) -> Path:
    """Where a folder is named, the hub is never asked."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        return _checked(Path(folder, FILE))
    return hub_file(may_download)


def hub_file(may_download: bool = True) -> Path:
    """In the hub client's cache."""
    try:
        return _checked(_from_hub(local_files_only=True))
    except EncoderError:
        if not may_download:
            raise
    return _checked(_from_hub(force_download=True))  # also over a damaged copy


def _from_hub(local_files_only: bool = False, force_download: bool = False) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the client is loaded
    from huggingface_hub import hf_hub_download

    try:
        options = {"local_files_only": local_files_only, "force_download": force_download, "token": False}
        return Path(hf_hub_download(ENCODER, FILE, revision=_REVISION, **options))  # type: ignore[call-overload]
    except Exception as error:  # noqa: BLE001 - the client passes on the errors of several libraries
        cause = type(error.__cause__ or error).__name__  # its text may hold a proxy's password
        raise EncoderError(
            f"the weights of {ENCODER} could not be downloaded ({cause}); without internet, set {FOLDER_VARIABLE} "
            "to a folder that `fallwatch fetch-encoder DIR` has filled"
        ) from None


@cache
def _checked(file: Path) -> Path:
    try:
        with file.open("rb") as opened:
            digest = hashlib.file_digest(opened, "sha256").hexdigest()
    except OSError as error:
        raise EncoderError(f"{file}: {error.strerror}; `fallwatch fetch-encoder DIR` fills a folder") from None
    if digest != _SHA256:
        raise EncoderError(f"{file}: is damaged, or is not the weights of {ENCODER}: its SHA-256 is not {_SHA256}")
    return file
