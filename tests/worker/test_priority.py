import os
from concurrent.futures import ThreadPoolExecutor

from fallwatch.util.priority import lower_priority, set_scheduling_policy


def test_only_the_calling_thread_gives_way():
    before = os.nice(0)
    with ThreadPoolExecutor(1, initializer=lower_priority) as background:
        assert background.submit(os.nice, 0).result() == min(before + 10, 19)
    assert os.nice(0) == before


def test_threads_started_later_are_scheduled_in_batches_too():
    def policy_of_a_new_thread():
        with ThreadPoolExecutor(1) as camera:
            return camera.submit(os.sched_getscheduler, 0).result()

    with ThreadPoolExecutor(1, initializer=set_scheduling_policy, initargs=[os.SCHED_BATCH]) as main:
        assert main.submit(policy_of_a_new_thread).result() == os.SCHED_BATCH
