"""What a live source has sent and nobody has taken yet. It is bounded in time and in size, so an alarm is never stale.

The source is read on a thread that does nothing else. It is never behind, so no delay can hide in a socket's buffer.
"""

import threading
from collections.abc import Callable, Generator
from contextlib import closing
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Generic, NamedTuple, TypeVar

LONGEST_WAIT_S = 9.0
MOST_BYTES = 16 * 2**20  # 30 s of 4 Mbit/s, or 36 decoded pictures of 640x480
_FRESH_S = 0.5
_BATCH_S = 0.4

Item = TypeVar("Item")


class Arrival(NamedTuple, Generic[Item]):
    item: Item
    at_s: float  # by the monotonic clock
    dropped: int  # just before it


def arrivals(
    items: Generator[Item],
    size_of: Callable[[Item], int],
    first_s: float | None = None,
    next_s: float | None = None,
    can_wait: Callable[[Item], bool] = lambda _: False,
) -> Generator[Arrival[Item]]:
    """Raises what `items` raises, in its turn. Closing waits until `items` is closed, and its device free.

    With `first_s` and `next_s`, it waits no longer than that for an item, or to close. It then raises `queue.Empty` or
    returns, and leaves `items` to end by itself.

    Items that `can_wait` are taken several at a time, since waking the taker may cost more than what it does with them.
    """
    reader = _Reader(items, size_of, can_wait)
    reader.start()
    dropped, patience_s, timeout_s = 0, LONGEST_WAIT_S, first_s
    try:
        while isinstance(arrival := reader.queue.get(timeout=timeout_s), Arrival):
            timeout_s = next_s
            reader.bytes_out += size_of(arrival.item)
            if monotonic() - arrival.at_s > patience_s:  # then start afresh, rather than stay on the edge
                dropped, patience_s = dropped + arrival.dropped + 1, _FRESH_S
                continue
            yield arrival._replace(dropped=dropped + arrival.dropped) if dropped else arrival
            dropped, patience_s = 0, LONGEST_WAIT_S
            if reader.queue.empty() and can_wait(arrival.item):
                reader.has_urgent.wait(_BATCH_S)
                reader.has_urgent.clear()
        if arrival:
            raise arrival
    except Empty:
        timeout_s = 0
        raise
    finally:
        arrival = None  # or the error and this frame would keep each other, and the decoder, until a collection
        reader.is_wanted = False
        reader.join(timeout_s)


class _Reader(threading.Thread, Generic[Item]):
    """Each count has one writer, so none needs a lock."""

    def __init__(
        self, items: Generator[Item], size_of: Callable[[Item], int], can_wait: Callable[[Item], bool]
    ) -> None:
        super().__init__(name="reader", daemon=True)
        self.queue: SimpleQueue[Arrival[Item] | Exception | None] = SimpleQueue()
        self.has_urgent = threading.Event()
        self.is_wanted = True
        self.bytes_out = 0
        self._items = items
        self._size_of = size_of
        self._can_wait = can_wait

    def run(self) -> None:
        bytes_in = dropped = 0
        try:
            with closing(self._items) as items:
                for item in items:
                    if not self.is_wanted:
                        return
                    if bytes_in - self.bytes_out >= MOST_BYTES:
                        dropped += 1
                        continue
                    bytes_in += self._size_of(item)
                    self.queue.put(Arrival(item, monotonic(), dropped))
                    dropped = 0
                    if not self._can_wait(item):
                        self.has_urgent.set()
        except Exception as error:  # noqa: BLE001 - raised again on the taker's thread
            self.queue.put(error)
        finally:
            self.queue.put(None)
            self.has_urgent.set()
