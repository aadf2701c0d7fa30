import math
from collections import Counter
from itertools import pairwise

import pytest

from fallwatch.worker.health.shedding import LATEST_S, Load, LoadMeter, LoadShedder

RINGS_AFTER_S = 30


class Machine:
    """Cores that are shared evenly among cameras' threads, each of which can use one at most."""

    def __init__(self, count, cost=0.035, cores=1.0):
        self.costs, self.cores, self.urgent = {f"room-{number}": cost for number in range(count)}, cores, set()
        self.thread_cores = 1
        self.set_aside = 0  # for each room's looks
        self.looking = 0  # the cores that looks take now, before any frame
        self.unstarted, self.starts_a_second = set(), math.inf
        self.shedder, self.now_s = LoadShedder(), 0
        self.lags_s, self._cpu_s, self._look_cpu_s = {}, Counter(), Counter()
        self.history = [set()]  # what was shed, by second
        self.worst_lag_s = 0  # of a room that counted as watched

    def run(self, seconds):
        self.history, self.worst_lag_s = self.history[-1:], 0
        for _ in range(seconds):
            self._work()
            loads = {name: self._load(name) for name in self.costs}
            self.worst_lag_s = max(self.worst_lag_s, 0, *(loads[name].lag_s for name in loads.keys() - self.shed))
            self.shedder.update(loads, self.now_s)
            self.history.append(self.shed)
            self._start()
        return self

    @property
    def shed(self):
        return self.shedder.shed

    @property
    def changes(self):
        return sum(before != after for before, after in pairwise(self.history))

    def starting(self):
        """As a worker does: 16 at once, and then a few at a time."""
        self.unstarted, self.starts_a_second = set(list(self.costs)[16:]), 2
        return self

    def _start(self):
        waiting = sorted(self.unstarted - self.shedder.paused)
        self.unstarted = self.shedder.paused | set(waiting[min(self.starts_a_second, len(waiting)) :])

    def _load(self, name):
        frames, looks = (self._cpu_s[name], self.costs[name]), (self._look_cpu_s[name], self.set_aside)
        return Load(self.lags_s.get(name, 0), *frames, *looks, name in self.urgent, name in self.unstarted)

    def _work(self):
        self.now_s += 1
        running = self.costs.keys() - self.shedder.paused - self.unstarted
        self._look_cpu_s.update({name: self.looking / len(running) for name in running})
        wanted = sorted((self.costs[name] * (1 + self.lags_s.get(name, 0)), name) for name in running)
        left, self.lags_s = self.cores - self.looking, {}
        for done, (wanted_s, name) in enumerate(wanted):
            got_s = min(wanted_s, left / (len(wanted) - done), self.thread_cores)
            left -= got_s
            self._cpu_s[name] += got_s
            self.lags_s[name] = min((wanted_s - got_s) / self.costs[name], LATEST_S + 2)


def test_a_worker_that_keeps_up_sheds_nothing():
    assert Machine(28).run(600).changes == 0


@pytest.mark.parametrize("count", [35, 40, 60, 200])
def test_an_overloaded_worker_soon_sheds_enough_and_then_nothing_changes_and_no_frame_is_lost(count):
    machine = Machine(count).run(12)
    assert count - len(machine.shed) == 21  # of the 28 that would fill the core
    assert machine.run(30).changes == 0
    assert machine.run(3600).changes == 0
    assert machine.worst_lag_s < 1.5


@pytest.mark.parametrize("count", [48, 80])
def test_when_every_room_wakes_at_once_whole_rooms_go_before_any_frame_is_lost_and_all_come_back(count):
    machine = Machine(count, cost=0.005).run(60)
    machine.costs, machine.lags_s = dict.fromkeys(machine.costs, 0.035), dict.fromkeys(machine.costs, 1.0)
    assert count - len(machine.run(2).shed) == 21
    assert machine.worst_lag_s < 3
    assert machine.run(60).changes == 0
    assert machine.worst_lag_s < 3
    machine.costs = dict.fromkeys(machine.costs, 0.005)
    assert not machine.run(240).shed


def test_a_room_that_wakes_costs_at_once_what_a_busy_one_does():
    meter = LoadMeter()
    for key in range(1, 11):
        meter.frame_done(2 * key, 0, 0.01 * key, was_analysed=True, skipped=29)
    assert meter.load.frame_cores == pytest.approx(0.005)
    for index in range(1, 4):
        meter.frame_done(20 + index / 15, 0, 0.11 + 0.002 * index, was_analysed=True)
    assert meter.load.frame_cores == pytest.approx(0.03)


def test_a_slight_overload_is_shed_before_any_frame_is_lost():
    machine = Machine(30).run(120)
    assert machine.shed
    assert machine.worst_lag_s < 3


def test_a_burst_that_threatens_no_frame_sheds_nothing_unless_it_lasts():
    machine = Machine(28).run(10)
    machine.cores, machine.lags_s = 0.96, dict.fromkeys(machine.costs, 1.5)
    assert not machine.run(8).shed
    assert machine.run(4).shed
    assert machine.worst_lag_s < 3


def test_the_rooms_that_are_kept_have_time_for_their_looks():
    machine = Machine(60, cost=0.024)
    machine.set_aside = 0.015
    assert 60 - len(machine.run(5).shed) == 19
    for _ in range(10):
        machine.looking = 0.1
        assert machine.run(20).changes == 0
        machine.looking = 0.7
        assert machine.run(7).changes == 0


def test_time_that_is_set_aside_but_not_needed_sheds_nothing_when_a_large_machine_falters():
    machine = Machine(40, cost=0.024, cores=4)
    machine.set_aside = 0.015
    machine.run(60).cores = 0.55
    assert not machine.run(3).shed
    assert machine.worst_lag_s > 1
    machine.cores = 4
    assert machine.run(60).changes == 0


def test_an_overload_is_shed_in_one_step_although_only_some_rooms_lag():
    shedder = LoadShedder()
    for now_s in range(4):
        loads = {
            f"behind-{number}": Load(0.6 * now_s, 0.01 * now_s, 0.024, 0.02 * now_s, 0.015) for number in range(12)
        }
        loads |= {f"in-time-{number}": Load(0, 0.024 * now_s, 0.024, 0, 0.015) for number in range(26)}
        shedder.update(loads, now_s)
    assert 38 - len(shedder.shed) == 18


def test_the_last_looks_of_rooms_that_were_given_up_do_not_make_more_rooms_go():
    shedder = LoadShedder()
    shedder.paused = {f"gone-{number}" for number in range(10)}
    for now_s in range(2):
        loads = {f"kept-{number}": Load(2, 0.015 * now_s, 0.024, 0.012 * now_s, 0.015) for number in range(20)}
        loads |= dict.fromkeys(shedder.paused, Load(0, 0, 0.024, 0.045 * now_s, 0.015))
        shedder.update(loads, now_s)
    assert len(shedder.shed) == 10


@pytest.mark.parametrize(("count", "cores"), [(60, 1), (120, 2)])
def test_cameras_that_await_their_start_are_given_up_with_the_rest_and_none_returns_untried(count, cores):
    machine = Machine(count, cores=cores).starting().run(40)
    assert machine.changes == 1
    assert machine.shed >= machine.unstarted
    assert machine.run(600).changes == 0


def test_one_slow_camera_does_not_keep_the_others_from_starting():
    machine = Machine(96, cost=0.006, cores=2).starting()
    machine.costs["room-0"] = 1.2
    assert set().union(*machine.run(60).history) == {"room-0"}


def test_another_program_that_takes_most_of_the_core_for_some_seconds_sheds_nothing():
    machine = Machine(18).run(10)
    machine.lags_s = dict.fromkeys(machine.costs, 2.0)  # catching up shows what the core can do
    for _ in range(5):
        machine.run(30).cores = 0.35
        machine.run(7).cores = 1
        assert machine.worst_lag_s > 3
        assert not machine.shed
    assert machine.run(30).changes == 0


def test_rooms_where_someone_is_down_go_last_and_costly_ones_first():
    machine = Machine(40)
    machine.urgent = {f"room-{number}" for number in range(10)}
    machine.costs |= {"room-0": 0.07, "room-39": 0.07}
    machine.run(20)
    assert "room-39" in machine.shed
    assert not machine.shed & machine.urgent


@pytest.mark.parametrize("cores", [1, 4])
def test_one_camera_that_no_core_could_serve_takes_no_other_with_it(cores):
    machine = Machine(10, cores=cores)
    machine.costs["room-0"], machine.urgent = 1.5, {"room-0"}
    assert machine.run(12).shed == {"room-0"}
    assert machine.run(3600).changes == 0


def test_a_camera_that_is_offline_is_neither_given_up_nor_the_one_that_is_kept():
    shedder = LoadShedder()
    for now_s in range(10):
        shedder.update({"dead": Load(0, 5, 0.03), "slow": Load(2, now_s / 50, 0.03)}, now_s)
        assert not shedder.shed


def test_the_last_camera_is_never_given_up():
    machine = Machine(3, cores=0.02)
    machine.urgent = {"room-1"}
    assert machine.run(60).shed == {"room-0", "room-2"}


@pytest.mark.parametrize("count", [2, 3])
def test_when_the_room_that_was_kept_is_switched_off_another_takes_its_place(count):
    machine = Machine(count, cost=1.1).run(60)
    machine.costs = dict.fromkeys(machine.shed, 1.1)
    assert len(machine.run(1).shed) == count - 2
    assert machine.run(600).changes == 0


def test_a_room_that_waits_for_slow_looks_takes_no_other_with_it():
    shedder = LoadShedder()
    for now_s in range(30):
        loads = {f"in-time-{number}": Load(0, 0.035 * now_s, 0.035) for number in range(19)}
        loads["falling"] = Load(min(0.45 * now_s, 6), 0.02 * now_s, 0.035, 0.98 * now_s, 0.3, is_urgent=True)
        shedder.update(loads, now_s)
        assert not shedder.shed


def stalled(machine, seconds):
    cores, machine.cores = machine.cores, 0.001
    machine.run(seconds).cores = cores
    return machine


def test_a_stall_that_is_being_caught_up_sheds_nothing():
    assert stalled(Machine(25).run(10), 3).run(120).history == [set()] * 121


def test_what_a_longer_stall_sheds_is_back_before_it_rings():
    machine = stalled(Machine(25).run(10), 7)
    assert machine.shed
    assert not machine.run(RINGS_AFTER_S - 7).shed


def test_bursts_that_leave_no_camera_behind_do_not_keep_rooms_from_coming_back():
    machine = stalled(Machine(25).run(10), 7)
    assert machine.shed
    for _ in range(6):
        machine.cores = 0.2
        machine.run(1).cores = 1
        machine.run(9)
    assert not machine.shed


@pytest.mark.parametrize("relief", ["more cores", "quiet rooms", "fewer cameras"])
def test_every_room_comes_back_for_good_once_the_load_goes(relief):
    machine = Machine(60).run(900)
    if relief == "more cores":
        machine.cores = 3
    elif relief == "quiet rooms":
        machine.costs = dict.fromkeys(machine.costs, 0.015)
    else:
        machine.costs = dict.fromkeys(sorted(machine.shed)[:20], 0.035)
    assert not machine.run(180).shed
    assert all(after <= before for before, after in pairwise(machine.run(600).history))


def test_rooms_that_are_still_for_a_while_bring_none_back_that_would_have_to_go_again():
    machine = Machine(60).run(30)
    for cost in (0.027, 0.035) * 10:
        machine.costs = dict.fromkeys(machine.costs, cost)
        assert machine.run(90).changes == 0


def test_as_many_come_back_as_there_is_room_for_although_one_never_can():
    machine = Machine(60)
    machine.costs["room-0"] = 1.5
    machine.run(300).cores = 4
    assert machine.run(300).shed == {"room-0"}


def test_a_camera_that_fails_every_try_with_less_than_a_core_keeps_no_other_from_coming_back():
    machine = Machine(60, cores=4)
    machine.costs["room-0"], machine.thread_cores = 0.7, 0.65
    assert len(stalled(machine.run(300), 8).shed) > 1
    assert machine.run(900).shed == {"room-0"}


def test_load_that_comes_and_goes_makes_the_worker_ever_slower_to_take_rooms_back():
    machine, returns = Machine(25), []
    for _ in range(20):
        machine.cores = 0.5
        machine.run(20).cores = 1
        returns.append(not machine.run(70).shed)
    assert returns[0]
    assert not any(returns[4:])


def test_a_cameras_cost_is_that_of_the_frames_that_were_analysed():
    meter, cpu_s = LoadMeter(), 0
    for index in range(1, 200):
        was_analysed = index % 50 < 10
        cpu_s += 0.002 if was_analysed else 0.001
        meter.frame_done(index / 15, 2.5, cpu_s, was_analysed)
    assert meter.load == Load(2.5, cpu_s, pytest.approx(0.03))
