import numpy as np

from fallwatch.capture.frame import Frame
from fallwatch.worker.backlog import Backlog


def test_frames_that_waited_too_long_are_dropped_and_the_rest_outlast_closing():
    backlog = Backlog()
    dropped = [backlog.put(Frame.of(second, np.zeros((8, 8), np.uint8)), now_s=second) for second in range(6)]
    backlog.close()
    assert dropped == [0, 0, 0, 0, 1, 1]
    assert [frame.time_s for frame in iter(backlog.take, None)] == [2, 3, 4, 5]


def test_large_frames_are_dropped_before_they_fill_memory():
    backlog, frame = Backlog(), Frame.of(0, np.zeros((1080, 1920), np.uint8))
    assert sum(backlog.put(frame, now_s=0) for _ in range(30)) == 6
