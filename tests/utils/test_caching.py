import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from workbench.utils.caching import StageCache, stage, stage_property


class Owner:
    def __init__(self, cache=None):
        self.cache, self.computed = cache or StageCache(), []

    @stage(entries=2)
    def square(self, number, *, progress=lambda: None):
        progress()
        self.computed.append(number)
        return [number**2]

    @stage(entries=1)
    def negative(self, number):
        return -number

    @stage_property
    def nothing(self):
        self.computed.append(None)


def test_the_least_recently_used_answer_is_dropped():
    owner = Owner()
    assert [owner.square(number) for number in (1, 2, 1, 3, 1, 2)] == [[1], [4], [1], [9], [1], [4]]
    assert owner.computed == [1, 2, 3, 2]


def test_stages_neither_share_answers_nor_evict_each_other():
    owner = Owner()
    square = owner.square(2)
    assert [owner.negative(number) for number in (2, 3, 4)] == [-2, -3, -4]
    assert owner.square(2) is square


def test_an_answer_is_shared_by_the_owners_of_one_cache_only():
    first = Owner()
    owners = first, Owner(first.cache), Owner()
    assert [owner.nothing for owner in owners] == [None] * 3
    assert [len(owner.computed) for owner in owners] == [1, 0, 1]


def test_a_cancelled_stage_leaves_no_answer_and_progress_is_not_in_the_key():
    def cancel():
        raise InterruptedError

    owner = Owner()
    with pytest.raises(InterruptedError):
        owner.square(3, progress=cancel)
    assert owner.square(3) == owner.square(3, progress=cancel) == [9]


def test_two_threads_wait_for_no_work_of_the_other_and_get_one_answer():
    owner, both_at_work = Owner(), threading.Barrier(2, timeout=60)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: owner.square(3, progress=both_at_work.wait), range(2))
    assert (first is second, owner.computed) == (True, [3, 3])
