"""Work spread over the machine's cores, with a progress bar."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import cv2
from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

T = TypeVar("T")


def in_parallel(title: str, tasks: Sequence[Callable[[], T]], jobs: int | None) -> list[T]:
    """Results in the order of their tasks. Without a number of `jobs`, every core is used."""
    results = Parallel(jobs or -1, return_as="generator")(delayed(_on_one_thread)(task) for task in tasks)
    return list(track(results, title, total=len(tasks), console=Console(stderr=True)))


def _on_one_thread(task: Callable[[], T]) -> T:
    cv2.setNumThreads(0)
    with threadpool_limits(1):
        return task()
