"""What commands say on standard error, which leaves standard output to their results."""

import sys


def complain(message: str) -> None:
    print(f"fallwatch: {message}", file=sys.stderr)
