import os
from concurrent.futures import ThreadPoolExecutor

from fallwatch.util.priority import lower_priority


def test_only_the_calling_thread_gives_way():
    before = os.nice(0)
    with ThreadPoolExecutor(1, initializer=lower_priority) as background:
        assert background.submit(os.nice, 0).result() == min(before + 10, 19)
    assert os.nice(0) == before
