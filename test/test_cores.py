import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from qual_agent.cores import on_core
from qual_agent.errors import InputError


def test_a_thread_that_is_started_on_a_core_stays_there_and_its_starter_does_not():
    before = os.sched_getaffinity(0)
    with ThreadPoolExecutor(1) as pool:
        with on_core(max(before)):
            pool.submit(int).result()
        assert pool.submit(os.sched_getaffinity, 0).result() == {max(before)}
    assert os.sched_getaffinity(0) == before


def test_a_core_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="core 99999"), on_core(99_999):
        pass
