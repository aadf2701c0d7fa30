"""Which threads go first when the processor is short."""

import os
from contextlib import suppress

_NICENESS = 10  # a tenth of a share; with less, one that holds the GIL could keep the others waiting


def lower_priority() -> None:
    """For a thread whose long calls would else delay every camera's frames. On Linux, each thread has its own."""
    os.nice(_NICENESS)


def use_batch_scheduling() -> None:
    """For this thread and those that it starts. One that wakes then preempts no other, but keeps its share of time.

    A packet's reader would else preempt the thread that holds the GIL, only to wait for that.
    """
    with suppress(OSError):  # a sandbox may forbid it
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
