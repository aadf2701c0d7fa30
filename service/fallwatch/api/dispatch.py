"""Errands wait here for their worker's next heartbeat. They and their answers are never stored."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from fallwatch.errands import Answer, Errand

ANSWER_WITHIN_S = 20.0
_MOST_WAITING = 64  # for each worker
_MOST_UNREAD = 8  # answers to each errand


class Dispatch:
    def __init__(self) -> None:
        self._waiting: defaultdict[str, deque[Errand]] = defaultdict(lambda: deque(maxlen=_MOST_WAITING))
        self._answers: dict[str, asyncio.Queue[Answer]] = {}

    def tell(self, worker: str, errand: Errand) -> None:
        self._waiting[worker].append(errand)

    @contextmanager
    def asking(self, worker: str, errand: Errand) -> Iterator[asyncio.Queue[Answer]]:
        self._answers[errand.id] = asyncio.Queue(_MOST_UNREAD)
        self.tell(worker, errand)
        try:
            yield self._answers[errand.id]
        finally:
            del self._answers[errand.id]
            with suppress(ValueError):
                self._waiting[worker].remove(errand)

    async def ask(self, worker: str, errand: Errand) -> Answer:
        with self.asking(worker, errand) as answers:
            return await next_answer(answers)

    def take(self, worker: str) -> list[Errand]:
        errands = list(self._waiting.get(worker, ()))
        self._waiting.get(worker, deque()).clear()
        return errands

    def answer(self, errand_id: str, answer: Answer) -> bool:
        """Whether anyone still listens."""
        if answers := self._answers.get(errand_id):
            with suppress(asyncio.QueueFull):
                answers.put_nowait(answer)
        return answers is not None


async def next_answer(answers: asyncio.Queue[Answer]) -> Answer:
    try:
        async with asyncio.timeout(ANSWER_WITHIN_S):
            return await answers.get()
    except TimeoutError:
        return Answer(error=f"the worker gave no answer in {ANSWER_WITHIN_S:g} s")
