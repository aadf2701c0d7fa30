"""Load shedding: which cameras an overloaded worker gives up, and when it takes them back. Time is passed in.

A camera that loses frames misses falls, so a few whole rooms are given up, and the rest keep every frame. Only trying
shows whether there is room again. So a camera comes back on probation: it is analysed, but still counts as unwatched,
and is the first to go. Staff see no change until it has passed.
"""

import math
from collections import deque
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from itertools import accumulate

_AVERAGED_OVER_S = 5.0  # of video
_LONGEST_STEP_S = 0.5  # the rest of a longer one is a gap in the video


@dataclass(frozen=True)
class Load:
    lag_s: float  # how long its latest frame had waited
    cpu_s: float  # that it has used so far
    cost_cores: float  # that it takes to keep up with it, as its room is now
    is_urgent: bool = False  # someone is down, or has just fallen


class LoadMeter:
    """Only the camera's own thread writes, so nothing needs a lock."""

    def __init__(self) -> None:
        self.lag_s = self._cpu_s = self._frame_s = 0.0
        self._recent_cpu_s = self._recent_video_s = 0.0
        self._was_skipping = False

    def frame_done(self, time_s: float, lag_s: float, cpu_s: float, was_analysed: bool, skipped: int = 0) -> None:
        """`cpu_s` is the thread's processor time so far."""
        if self._was_skipping and not skipped:  # what a still room cost says nothing about one that has woken
            self._recent_cpu_s = self._recent_video_s = 0.0
        elif was_analysed:
            step_s = min(abs(time_s - self._frame_s), _LONGEST_STEP_S * (1 + skipped))
            kept = math.exp(-step_s / _AVERAGED_OVER_S)
            self._recent_cpu_s = kept * self._recent_cpu_s + cpu_s - self._cpu_s
            self._recent_video_s = kept * self._recent_video_s + step_s
        self.lag_s, self._cpu_s, self._frame_s, self._was_skipping = lag_s, cpu_s, time_s, skipped > 0

    def load(self, is_urgent: bool) -> Load:
        cost_cores = self._recent_cpu_s / self._recent_video_s if self._recent_video_s else 0.0
        return Load(self.lag_s, self._cpu_s, cost_cores, is_urgent)


STRAINED_LAG_S = 0.5
BEHIND_LAG_S = 1.0
RISKY_LAG_S = 6.0
LATEST_S = 7.0  # a frame that has waited longer is not analysed, so that the next ones catch up
WINDOW_S = 3.0  # for which a camera is behind before any is shed
BURST_S = 10.0  # for which it may be, if the rooms would usually fit; the looks at a few falls take that long
SWAMPED_BY = 1.5  # cameras that need so many times what they can get are shed at once
WORKING_CORES = 0.5  # cameras that get less are in a stall, which passes
TARGET_SHARE = 0.8  # of the processor time that cameras get; the rest is for catching up, and for evidence
BESIDE_LOOKS = 0.8  # the share of their most that they get on average, since looks at falls run on other threads
RETURN_SHARE = 0.5  # of their most, up to which cameras count again; far enough below the target not to flap
PROBED_SHARE = 0.5  # of the cameras that run: so many more are tried, to find out whether there is more time
FIRST_PROBATION_S, LONGEST_PROBATION_S = 15.0, 240.0
FIRST_WAIT_S, LONGEST_WAIT_S = 3.0, 60.0  # before a probation
RELAPSE_WITHIN_S = 600.0  # of taking cameras back; it doubles the probation

Loads = Mapping[str, Load]


class LoadShedder:
    def __init__(self) -> None:
        self.paused: set[str] = set()
        self._on_probation: set[str] = set()
        self._window: deque[tuple[float, Loads]] = deque()
        self._capacity_cores = 0.0  # the most that cameras have got since they were last short of it
        self._probation_s, self._wait_s = FIRST_PROBATION_S, FIRST_WAIT_S
        self._has_tried_all = False  # an overload may be a passing one, so all are tried first, and soon
        self._review_at_s = self._taken_back_at_s = self._kept_up_at_s = -math.inf

    @property
    def shed(self) -> set[str]:
        """Those that count as unwatched."""
        return self.paused | self._on_probation

    def update(self, loads: Loads, now_s: float) -> None:
        """Call it about once a second, with every camera."""
        self.paused &= loads.keys()
        self._on_probation &= loads.keys()
        self._window.append((now_s, loads))
        span_s = min(max(now_s - self._kept_up_at_s, WINDOW_S), BURST_S)  # it takes in the whole of a burst
        while len(self._window) > 1 and now_s - self._window[1][0] >= span_s:
            self._window.popleft()
        if len(self._window) > 2:
            self._capacity_cores = max(self._capacity_cores, self._supply_cores(loads, since=-3))

        strained = {name for name, load in loads.items() if load.lag_s > STRAINED_LAG_S} - self.paused
        if not (behind := {name for name in strained if loads[name].lag_s > BEHIND_LAG_S}):
            self._kept_up_at_s = now_s
        if self._on_probation and behind and strained - self._on_probation:
            self._capacity_cores = self._supply_cores(loads, since=-2)
            self._pause(self.shed, now_s)
        elif failed := self._on_probation & behind:  # these alone, since one of them may never be able to pass
            self._pause(failed, now_s)
        elif excess := self._excess(strained, behind, loads):
            self._note_overload(loads, now_s)
            self._pause(excess, now_s)
        elif self.shed and not strained and now_s >= self._review_at_s:
            self._take_back(loads, now_s)

    def _supply_cores(self, names: Iterable[str], since: int = 0) -> float:
        """What these cameras have got since that sample of the window."""
        (began_s, before), (now_s, loads) = self._window[since], self._window[-1]
        used_s = sum(max(loads[name].cpu_s - before[name].cpu_s, 0) for name in names if name in before)
        return used_s / (now_s - began_s)

    def _excess(self, strained: Set[str], behind: Set[str], loads: Loads) -> set[str]:
        """The shortfall is that of the cameras that lag, so one that is slow by itself takes no other with it."""
        if len(self._window) < 2:
            return set()
        demand_cores, latest_cores = _cost_cores(strained, loads), self._supply_cores(strained, since=-2)
        if demand_cores <= max(self._supply_cores(strained), latest_cores):  # they are catching up, as after a stall
            return set()
        lasting = set(filter(self._has_stayed_behind, behind))
        if any(map(self._is_at_risk, lasting)):
            return self._covering(demand_cores - TARGET_SHARE * self._supply_cores(strained), strained, loads)
        # What a burst of looks takes from them now, they will soon have again.
        most_cores = latest_cores + max(self._capacity_cores - self._supply_cores(loads, since=-2), 0)
        is_swamped = len(behind) > 1 and latest_cores >= WORKING_CORES and demand_cores >= SWAMPED_BY * most_cores
        if is_swamped or (lasting and demand_cores > most_cores):
            return self._covering(demand_cores - TARGET_SHARE * BESIDE_LOOKS * most_cores, strained, loads)
        return set()

    def _has_stayed_behind(self, name: str) -> bool:
        since_s = self._window[-1][0]
        for at_s, loads in reversed(self._window):
            if name not in loads or loads[name].lag_s <= BEHIND_LAG_S:
                break
            since_s = at_s
        return self._window[-1][0] - since_s >= WINDOW_S

    def _is_at_risk(self, name: str) -> bool:
        """Another few seconds like these would lose frames, or this is no mere burst."""
        (began_s, before), (now_s, loads) = self._window[0], self._window[-1]
        growth_s = (loads[name].lag_s - before.get(name, loads[name]).lag_s) * WINDOW_S / (now_s - began_s)
        return loads[name].lag_s + growth_s >= RISKY_LAG_S or now_s - self._kept_up_at_s > BURST_S

    def _covering(self, shortfall_cores: float, strained: Set[str], loads: Loads) -> set[str]:
        excess = set()
        working = strained | {name for name in loads.keys() - self.paused if self._supply_cores([name])}
        in_turn = sorted(working, key=lambda name: _rank(loads[name], name not in strained))
        for name in in_turn[:-1]:  # giving up the last would help no other
            if shortfall_cores > 0:
                excess.add(name)
                shortfall_cores -= loads[name].cost_cores
        return excess

    def _note_overload(self, loads: Loads, now_s: float) -> None:
        if now_s - self._taken_back_at_s < RELAPSE_WITHIN_S:
            self._probation_s = min(2 * self._probation_s, LONGEST_PROBATION_S)
        elif not self.shed:
            self._probation_s = FIRST_PROBATION_S
        self._capacity_cores = max(self._supply_cores(loads), self._supply_cores(loads, since=-2))
        self._wait_s, self._has_tried_all, self._taken_back_at_s = FIRST_WAIT_S, False, -math.inf

    def _pause(self, names: Set[str], now_s: float) -> None:
        self.paused |= names
        self._on_probation -= names
        self._window, self._kept_up_at_s = deque([self._window[-1]]), now_s
        self._review_at_s = now_s + max(self._wait_s, self._probation_s if self._on_probation else 0)
        self._wait_s = min(2 * self._wait_s, LONGEST_WAIT_S)

    def _take_back(self, loads: Loads, now_s: float) -> None:
        """Those that have passed count again if they leave time to spare, or if the worker has kept up with all."""
        in_turn = sorted(self.shed, key=lambda name: _rank(loads[name]), reverse=True)
        spare_cores = RETURN_SHARE * self._capacity_cores - _cost_cores(loads.keys() - self.shed, loads)
        totals_cores = accumulate(loads[name].cost_cores for name in in_turn)
        fitting = {name for name, total in zip(in_turn, totals_cores, strict=True) if total <= spare_cores}
        runs_all = not any(_fits_a_core(loads[name]) for name in self.paused)
        if passed := self._on_probation & (self.shed if runs_all else fitting):
            self._on_probation -= passed
            self._taken_back_at_s = now_s

        waiting = [name for name in in_turn if name in self.paused]
        count = 1 + int(PROBED_SHARE * (len(loads) - len(waiting))) if self._has_tried_all else len(waiting)
        self._on_probation |= self.paused & fitting.union(waiting[:count])
        self.paused -= self._on_probation
        self._review_at_s, self._has_tried_all = now_s + self._probation_s, True


def _rank(load: Load, keeps_up: bool = False) -> tuple[bool, bool, bool, float]:
    """The lowest goes first and comes back last. Of equals that is the costliest, so that the fewest go."""
    return keeps_up or _fits_a_core(load), load.is_urgent, keeps_up, -load.cost_cores


def _fits_a_core(load: Load) -> bool:
    """A camera has one thread, so giving up others cannot help one that does not."""
    return load.cost_cores < TARGET_SHARE


def _cost_cores(names: Iterable[str], loads: Loads) -> float:
    return sum(loads[name].cost_cores for name in names)
