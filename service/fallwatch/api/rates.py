"""How often one caller may ask."""

BURST = 1000
PER_S = 50
_MOST_CALLERS = 10_000


class Rates:
    """A bucket for each caller. Times are passed in, from a monotonic clock."""

    def __init__(self) -> None:
        self._full_at_s: dict[str, float] = {}

    def admit(self, caller: str, now_s: float) -> bool:
        full_at_s = max(self._full_at_s.pop(caller, now_s), now_s)
        is_admitted = full_at_s - now_s <= (BURST - 0.5) / PER_S
        self._full_at_s[caller] = full_at_s + is_admitted / PER_S
        if len(self._full_at_s) > _MOST_CALLERS:
            del self._full_at_s[next(iter(self._full_at_s))]
        return is_admitted
