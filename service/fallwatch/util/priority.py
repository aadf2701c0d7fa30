"""Which threads go first when the processor is short."""

import os

_NICENESS = 10  # a tenth of a share; with less, one that holds the GIL could keep the others waiting


def lower_priority() -> None:
    """For a thread whose long calls would else delay every camera's frames. On Linux, each thread has its own."""
    os.nice(_NICENESS)
