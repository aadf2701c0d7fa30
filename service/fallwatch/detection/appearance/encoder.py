"""The frozen image encoder: pixels in, a token for each patch out."""

import os
import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from safetensors.numpy import load_file

from fallwatch.capture.frame import Pixels
from fallwatch.detection.appearance.network import PATCH_PX, build_network
from fallwatch.detection.models.classifier import TOKEN_WIDTH, Values

_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255  # of ImageNet
_TRAINED_GRID = 37


class Tokens(NamedTuple):
    whole: Values  # the class token
    patches: Values  # by row and column


class Encoder:
    """Any number of threads may use it at once. Each picture takes one core."""

    def __init__(self, weights_file: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the runtime is loaded
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        weights, options = load_file(weights_file), onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(build_network(weights), options, ["CPUExecutionProvider"])
        self._trained_places = weights["embeddings.position_embeddings"][0, 1:].reshape(
            _TRAINED_GRID, _TRAINED_GRID, -1
        )
        self._places = lru_cache(maxsize=16)(self._resized_places)
        self._cpu_s, self._patches = 0.0, 0

    @property
    def cpu_s_per_patch(self) -> float:
        """On this machine, so far."""
        return self._cpu_s / max(self._patches, 1)

    def encode(self, pixels: Pixels) -> Tokens:
        """RGB, with sides that are whole numbers of patches."""
        rows, columns = pixels.shape[0] // PATCH_PX, pixels.shape[1] // PATCH_PX
        patches = ((pixels - _MEAN) / _DEVIATION).reshape(rows, PATCH_PX, columns, -1).swapaxes(1, 2)
        inputs = {"patches": patches.reshape(1, rows * columns, -1), "places": self._places(rows, columns)}
        began_s = time.thread_time()
        ((tokens,),) = self._session.run(None, inputs)
        took_s = time.thread_time() - began_s
        self._cpu_s, self._patches = self._cpu_s + took_s, self._patches + rows * columns
        return Tokens(tokens[0], tokens[1:].reshape(rows, columns, TOKEN_WIDTH))

    def _resized_places(self, rows: int, columns: int) -> Values:
        channels = np.moveaxis(self._trained_places, 2, 0)
        resized = [cv2.resize(channel, (columns, rows), interpolation=cv2.INTER_CUBIC) for channel in channels]
        return np.dstack(resized).reshape(1, -1, TOKEN_WIDTH).astype(np.float32)
