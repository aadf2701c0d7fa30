"""Camera pictures at the levels `blurred` and `full`, and the files that browsers show."""

import io
from collections.abc import Iterable
from fractions import Fraction
from typing import cast

import av
import cv2

from fallwatch.capture.frame import Frame, Pixels, Size
from fallwatch.config.values import Privacy

AREA_PX = 640 * 480
_BLURRED_AREA_PX = 40 * 30  # a face across a room is a pixel or two; what is thrown away cannot be sharpened back
_TIME_BASE = Fraction(1, 1000)
_LEAST_STEP_MS = 50
_X264 = {"preset": "veryfast", "crf": "26", "maxrate": "2M", "bufsize": "2M", "threads": "1", "bf": "0"}


def shown_size(frame: Frame) -> Size:
    return even_size(*frame.size_for(AREA_PX))


def even_size(width: int, height: int) -> Size:
    """H.264 takes no other."""
    return max(2, width - width % 2), max(2, height - height % 2)


def picture_of(frame: Frame, privacy: Privacy, size: Size) -> Pixels:
    if privacy is Privacy.FULL:
        return frame.rgb(size)
    coarse = cv2.GaussianBlur(frame.rgb(frame.size_for(_BLURRED_AREA_PX)), (0, 0), 0.7)
    return cast(Pixels, cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC))


def jpeg(pixels: Pixels) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes()


def mp4(pictures: Iterable[tuple[float, Pixels]], size: Size) -> bytes | None:
    """H.264, at up to 20 frames a second. None if there is no picture."""
    file, start_s, last_ms = io.BytesIO(), None, -_LEAST_STEP_MS
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=15, options=_X264, width=size[0], height=size[1])
        stream.pix_fmt, stream.codec_context.time_base = "yuv420p", _TIME_BASE
        for time_s, pixels in pictures:
            start_s = time_s if start_s is None else start_s
            if (time_ms := round(1000 * (time_s - start_s))) - last_ms >= _LEAST_STEP_MS:
                planes = cast(Pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420))  # far quicker than FFmpeg's own
                picture = av.VideoFrame.from_ndarray(planes, format="yuv420p")
                picture.pts, picture.time_base, last_ms = time_ms, _TIME_BASE, time_ms
                container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return None if start_s is None else file.getvalue()
