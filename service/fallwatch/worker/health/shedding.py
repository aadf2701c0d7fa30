"""Load shedding: which cameras an overloaded worker gives up, and when it takes them back. Time is passed in.

A camera that loses frames misses falls, so a few whole rooms are given up, and the rest keep every frame. Only trying
shows whether there is room again. So a camera comes back on probation: it is analysed, but still counts as unwatched,
and is the first to go. Staff see no change until it has passed.
"""

import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

_AVERAGED_OVER_S = 5.0  # of video
_LONGEST_STEP_S = 0.5  # the rest of a longer one is a gap in the video


@dataclass(frozen=True)
class Load:
    lag_s: float  # how long its latest frame had waited
    frame_cpu_s: float  # that its frames have used so far
    frame_cores: float  # that they take, as its room is now
    look_cpu_s: float = 0.0  # that its looks at falls have used so far, on their own thread
    look_cores: float = 0.0  # that is set aside for them; they come in bursts, so the recent past says little
    is_urgent: bool = False  # someone is down, has just fallen, or may be falling
    is_paused: bool = False  # it is given up, or awaits its turn to start

    @property
    def cost_cores(self) -> float:
        return self.frame_cores + self.look_cores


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

    @property
    def load(self) -> Load:
        return Load(self.lag_s, self._cpu_s, self._recent_cpu_s / self._recent_video_s if self._recent_video_s else 0.0)


STRAINED_LAG_S = 0.5
BEHIND_LAG_S = 1.0
LATEST_S = 7.0  # a frame that has waited longer is not analysed, so that the next ones catch up
WINDOW_S = 3.0  # for which a camera is behind before any is shed
BURST_S = 10.0  # for which it may be, if the rooms would usually fit; the looks at a few falls take that long
SHORT_BY, SWAMPED_BY = 1.1, 1.3  # times what they can get, now and in the long run: such cameras are shed at once
WIDESPREAD_SHARE = 0.2  # of the cameras; if more are strained, the whole worker is short of time
WORKING_CORES = 0.5  # cameras that get less are in a stall, which passes
TARGET_SHARE = 0.75  # of the processor time that cameras get; the rest is for catching up, and for evidence
RETURN_SHARE = 0.55  # of their most, up to which cameras count again; far enough below the target not to flap
PROBED_SHARE = 0.5  # of the cameras that run: so many more are tried, to find out whether there is more time
FIRST_PROBATION_S, LONGEST_PROBATION_S = 15.0, 240.0
FIRST_WAIT_S, LONGEST_WAIT_S = 3.0, 60.0  # before a probation
PROVEN_AFTER_S = 600.0  # on probation
RELAPSE_WITHIN_S = 600.0  # of taking cameras back; it doubles the probation

Loads = Mapping[str, Load]


class _Supply(NamedTuple):
    """The cores that some cameras have got."""

    frames: float
    looks: float
    cores: float  # for both


class _Budget(NamedTuple):
    """What some cameras need and get, in cores."""

    frames: float  # that their frames need
    looks: float  # that their looks take now
    cost: float  # that they need in the long run, with all the looks that they may take
    supply: float  # that they have got lately
    latest: float  # that they got in the last second
    most: float  # that they can get; what something else takes from them now, they may soon have again

    @property
    def is_swamped(self) -> bool:
        is_short_now = self.frames + self.looks >= SHORT_BY * self.most
        return self.latest >= WORKING_CORES and is_short_now and self.cost >= SWAMPED_BY * self.most

    @property
    def shortfall(self) -> float:
        """Rooms that fit in the long run are at risk only from a burst of looks, so room is made for that one."""
        return (self.cost if self.cost > self.supply else self.frames + self.looks) - TARGET_SHARE * self.supply


class LoadShedder:
    def __init__(self) -> None:
        self.paused: set[str] = set()
        self._on_probation: set[str] = set()
        self._tried_since_s: dict[str, float] = {}  # for those on probation, the first review that found them so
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
        if loads and self.shed == loads.keys():  # the rooms that it kept have been moved or switched off
            last = max(loads, key=lambda name: _rank(loads[name]))
            self.paused.discard(last)
            self._on_probation.discard(last)
        self._window.append((now_s, loads))
        span_s = min(max(now_s - self._kept_up_at_s, WINDOW_S), BURST_S)  # it takes in the whole of a burst
        while len(self._window) > 1 and now_s - self._window[1][0] >= span_s:
            self._window.popleft()
        if len(self._window) > 2:
            self._capacity_cores = max(self._capacity_cores, self._supply(loads, since=-3).cores)

        strained = {name for name, load in loads.items() if load.lag_s > STRAINED_LAG_S} - self.paused
        if not (behind := {name for name in strained if loads[name].lag_s > BEHIND_LAG_S}):
            self._kept_up_at_s = now_s
        if self._on_probation and behind and strained - self._on_probation:
            self._capacity_cores = self._recent_supply(loads).cores
            self._pause(self.shed, now_s)
        elif failed := self._on_probation & behind:  # these alone, since one of them may never be able to pass
            self._pause(failed, now_s)
        elif excess := self._excess(strained, behind, loads):
            self._note_overload(loads, now_s)
            self._pause(excess, now_s)
        elif any(loads[name].is_paused for name in self._on_probation):  # none passes before all have run
            self._review_at_s = max(self._review_at_s, now_s + WINDOW_S)
        elif self.shed and not strained and now_s >= self._review_at_s:
            self._take_back(loads, now_s)

    def _supply(self, names: Iterable[str], since: int = 0) -> _Supply:
        """Since that sample of the window."""
        (began_s, before), (now_s, loads) = self._window[since], self._window[-1]
        pairs = [(before[name], loads[name]) for name in names if name in before]
        frames_s = sum(max(new.frame_cpu_s - old.frame_cpu_s, 0) for old, new in pairs)
        looks_s = sum(max(new.look_cpu_s - old.look_cpu_s, 0) for old, new in pairs)
        frames, looks = frames_s / (now_s - began_s), looks_s / (now_s - began_s)
        return _Supply(frames, looks, frames + looks)

    def _recent_supply(self, names: Iterable[str]) -> _Supply:
        """Each figure is the whole window's or the last second's, whichever is higher."""
        return _Supply(*map(max, self._supply(names), self._supply(names, since=-2)))

    def _excess(self, strained: Set[str], behind: Set[str], loads: Loads) -> set[str]:
        if len(self._window) < 2 or self._are_catching_up(strained, loads):
            return set()
        working = strained | {name for name in loads.keys() - self.paused if self._supply([name]).frames}
        # Many that lag are short of the time that all share. A few are slow by themselves, and take no other with them.
        is_widespread = len(strained) > max(1, WIDESPREAD_SHARE * len(working))
        budget = self._budget(working if is_widespread else strained, loads)
        if not is_widespread and budget.looks >= TARGET_SHARE * len(strained):  # each look has a core, and is just slow
            return set()
        lasting = set(filter(self._has_stayed_behind, behind))
        is_overloaded = (len(behind) > 1 and budget.is_swamped) or (lasting and budget.frames > budget.most)
        if not (is_overloaded or any(map(self._is_at_risk, lasting))):
            return set()
        in_turn = sorted(working, key=lambda name: _rank(loads[name], name not in strained))
        excess = _covering(budget.shortfall, in_turn, loads)
        if is_overloaded and is_widespread:  # there is no time for those that await their start either
            excess |= {name for name, load in loads.items() if load.is_paused}
        return excess

    def _budget(self, names: Set[str], loads: Loads) -> _Budget:
        sharing = names | self.paused  # what those still used, before they stopped, is now free
        latest_cores = self._supply(sharing, since=-2).cores
        return _Budget(
            frames=_frame_cores(names, loads),
            looks=self._recent_supply(names).looks,
            cost=_cost_cores(names, loads),
            supply=self._recent_supply(sharing).cores,
            latest=latest_cores,
            most=latest_cores + max(self._capacity_cores - self._supply(loads, since=-2).cores, 0),
        )

    def _are_catching_up(self, names: Set[str], loads: Loads) -> bool:
        """As after a stall."""
        return _frame_cores(names, loads) <= self._recent_supply(names).frames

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
        return loads[name].lag_s + growth_s >= LATEST_S or now_s - self._kept_up_at_s > BURST_S

    def _note_overload(self, loads: Loads, now_s: float) -> None:
        if now_s - self._taken_back_at_s < RELAPSE_WITHIN_S:
            self._probation_s = min(2 * self._probation_s, LONGEST_PROBATION_S)
        elif not self.shed:
            self._probation_s = FIRST_PROBATION_S
        self._capacity_cores = self._recent_supply(loads).cores
        self._wait_s, self._has_tried_all, self._taken_back_at_s = FIRST_WAIT_S, False, -math.inf

    def _pause(self, names: Set[str], now_s: float) -> None:
        self.paused |= names
        self._on_probation -= names
        self._window, self._kept_up_at_s = deque([self._window[-1]]), now_s
        self._review_at_s = now_s + max(self._wait_s, self._probation_s if self._on_probation else 0)
        self._wait_s = min(2 * self._wait_s, LONGEST_WAIT_S)

    def _take_back(self, loads: Loads, now_s: float) -> None:
        """Those that have passed count again if they leave time to spare, or if the worker has kept up with all.

        So do those that have outlasted many tries of others, since one camera may fail every try by itself.
        """
        self._tried_since_s = {name: self._tried_since_s.get(name, now_s) for name in self._on_probation}
        proven = {name for name, since_s in self._tried_since_s.items() if now_s - since_s >= PROVEN_AFTER_S}
        in_turn = sorted(self.shed, key=lambda name: _rank(loads[name]), reverse=True)
        spare_cores = RETURN_SHARE * self._capacity_cores - _cost_cores(loads.keys() - self.shed, loads)
        totals_cores = accumulate(loads[name].cost_cores for name in in_turn)
        fitting = {name for name, total in zip(in_turn, totals_cores, strict=True) if total <= spare_cores}
        runs_all = not any(_fits_a_core(loads[name]) for name in self.paused)
        if passed := self._on_probation & (self.shed if runs_all else fitting | proven):
            self._on_probation -= passed
            self._taken_back_at_s = now_s

        waiting = [name for name in in_turn if name in self.paused]
        count = 1 + int(PROBED_SHARE * (len(loads) - len(waiting))) if self._has_tried_all else len(waiting)
        self._on_probation |= self.paused & fitting.union(waiting[:count])
        self.paused -= self._on_probation
        self._review_at_s, self._has_tried_all = now_s + self._probation_s, True


def _covering(shortfall_cores: float, in_turn: Sequence[str], loads: Loads) -> set[str]:
    excess = set()
    for name in in_turn[:-1]:  # giving up the last would help no other
        if shortfall_cores > 0:
            excess.add(name)
            shortfall_cores -= loads[name].cost_cores
    return excess


def _rank(load: Load, keeps_up: bool = False) -> tuple[bool, bool, bool, float]:
    """The lowest goes first and comes back last. Of equals that is the costliest, so that the fewest go."""
    return keeps_up or _fits_a_core(load), load.is_urgent, keeps_up, -load.cost_cores


def _fits_a_core(load: Load) -> bool:
    """A camera has one thread, so giving up others cannot help one that does not."""
    return load.frame_cores < TARGET_SHARE


def _frame_cores(names: Iterable[str], loads: Loads) -> float:
    return sum(loads[name].frame_cores for name in names)


def _cost_cores(names: Iterable[str], loads: Loads) -> float:
    return sum(loads[name].cost_cores for name in names)
