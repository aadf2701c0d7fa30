"""The seconds around one moment, and the clip that is made of them."""

from collections.abc import Iterator
from dataclasses import dataclass

from fallwatch.capture.frame import Pixels, Size
from fallwatch.config.camera import CameraConfig
from fallwatch.config.values import Privacy
from fallwatch.worker.evidence import silhouettes
from fallwatch.worker.evidence.pictures import even_size, jpeg, mp4, picture_of
from fallwatch.worker.evidence.pre_roll import TimedPacket, replay
from fallwatch.worker.evidence.silhouettes import Silhouettes

BEFORE_S = 8.0
AFTER_S = 5.0
PIXEL_LEVELS = (Privacy.BLURRED, Privacy.FULL)


@dataclass(frozen=True)
class Excerpt:
    time_s: float
    size: Size
    config: CameraConfig  # as it was then
    packets: list[TimedPacket]
    sketches: list[Silhouettes]

    @property
    def packet_bytes(self) -> int:
        return sum(len(timed.packet.data) for timed in self.packets)

    def clip(self, is_alarm: bool = True) -> bytes | None:
        first_s, last_s = self.time_s - BEFORE_S, self.time_s + AFTER_S
        if self.config.privacy in PIXEL_LEVELS:
            return mp4(self._pictures(first_s, last_s), self.size)
        sketches = [sketch for sketch in self.sketches if first_s <= sketch.time_s <= last_s]
        size = even_size(self.size[0] // 2, self.size[1] // 2)  # still twice as fine as the silhouettes
        return mp4(silhouettes.clip(sketches, self.config.rest, size, self.time_s, is_alarm), size)

    def still(self) -> bytes | None:
        if self.config.privacy in PIXEL_LEVELS:
            return next((jpeg(pixels) for _, pixels in self._pictures(self.time_s, self.time_s + AFTER_S)), None)
        sketches = [sketch for sketch in self.sketches if sketch.time_s <= self.time_s]
        return jpeg(silhouettes.still(sketches, self.config.rest, self.size, is_alarm=True)) if sketches else None

    def _pictures(self, first_s: float, last_s: float) -> Iterator[tuple[float, Pixels]]:
        for frame in replay(self.packets, self.config.layout, first_s, last_s):
            yield frame.time_s, picture_of(frame.turned(self.config.rotate), self.config.privacy, self.size)
