"""Tests wait for conditions, with a deadline that only a failure reaches."""

import time

DEADLINE_S = 120


def wait_for(condition, deadline_s=DEADLINE_S):
    """The condition's first true value."""
    ends = time.monotonic() + deadline_s
    while not (value := condition()):
        assert time.monotonic() < ends, f"still false after {deadline_s} s"
        time.sleep(0.1)
    return value
