"""The bound on a request's wait, by a clock that the test moves."""

from contextlib import suppress
from types import SimpleNamespace

import pytest

from consum_core.serving import admission
from consum_core.wire.errors import Overloaded
from consum_core.wire.internal import Terms


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(admission, "time", clock)
    return clock


def waits_s(clock, queue, ticks_each, batch=False):
    """Two requests a second, for five minutes, at a server that takes them one by one."""
    inside, waits, worked = [], [], 0
    for tick in range(600):
        clock.now = tick / 2
        worked += bool(inside)
        if worked == ticks_each:
            (arrived, leave), worked = inside.pop(0), 0
            leave()
            waits.append(clock.now - arrived)
        with suppress(Overloaded):
            inside.append((clock.now, queue.enter(Terms(batch=batch))))
    return waits


def test_under_overload_nobody_waits_much_longer_than_allowed_and_no_less_is_served(clock):
    unbounded = waits_s(clock, admission.Admission("test", 32), ticks_each=9)
    bounded = waits_s(clock, admission.Admission("test", 32, max_wait_s=30), ticks_each=9)
    assert max(unbounded) > 140 and max(bounded) <= 36
    assert len(bounded) == len(unbounded)


def test_batch_requests_leave_half_of_that_wait_to_live_ones(clock):
    queue = admission.Admission("test", 32, max_wait_s=30)
    assert waits_s(clock, queue, ticks_each=9, batch=True)[-1] <= 15
    queue.enter(Terms())


def test_an_idle_hour_costs_no_place_and_a_slow_request_leaves_four(clock):
    queue = admission.Admission("test", 32, max_wait_s=30)
    queue.enter(Terms())()
    clock.now += 3600
    for leave in [queue.enter(Terms()) for _ in range(32)]:
        leave()
    queue.enter(Terms())
    clock.now += 3600
    for _ in range(3):
        queue.enter(Terms())
    with pytest.raises(Overloaded):
        queue.enter(Terms())
    queue.enter(Terms(small=True))
