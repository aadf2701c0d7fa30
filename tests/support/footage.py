"""A small video that is cheap to watch."""

import av
import numpy as np


def moving_block(path, rate_hz=15, frames=30):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate=rate_hz, width=160, height=120)
        for index in range(frames):
            pixels = np.full((120, 160, 3), 60, np.uint8)
            pixels[30:100, 10 + 4 * index : 30 + 4 * index] = 200
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        container.mux(stream.encode())
    return path
