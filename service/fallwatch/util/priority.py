"""Which threads go first when the processor is short."""

import os
from contextlib import suppress

_NICENESS = 10  # a tenth of a share; with less, one that holds the GIL could keep the others waiting


def lower_priority() -> None:
    """For a thread whose long calls would else delay every camera's frames. On Linux, each thread has its own."""
    os.nice(_NICENESS)


def set_scheduling_policy(policy: int) -> None:
    """For this thread, and the threads and processes that it starts."""
    with suppress(OSError):  # a sandbox may forbid it
        os.sched_setscheduler(0, policy, os.sched_param(0))
