"""The rules for waiting, with no server."""

import asyncio
import random
import time
from email.utils import formatdate

import pytest

from swarmbench.members.hosted.failures import Failure, wait_hint
from swarmbench.members.hosted.retries import Health, Inquiry, Retries, Waits
from swarmbench.members.hosted.throttle import Throttle

RETRY_INFO = {"details": [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "47s"}]}
OUTAGE = Failure("outage", "")
LIMIT = Failure("rate_limit", "")


@pytest.mark.parametrize(
    ("headers", "error", "seconds"),
    [
        ({"retry-after-ms": "1.5", "Retry-After": "9"}, RETRY_INFO, 0.0015),
        ({"Retry-After": "0.5"}, RETRY_INFO, 0.5),
        ({"retry-after-ms": "-1", "Retry-After": "inf"}, RETRY_INFO, 47),
        ({"Retry-After": "nan"}, None, None),
        ({"Retry-After": "soon"}, None, None),
        ({"Retry-After": "Thu, 01 Jan 1970 00:00:00 GMT"}, None, None),
    ],
)
def test_wait_hints_in_their_order(headers, error, seconds):
    assert wait_hint(headers, error) == seconds


def test_a_wait_hint_may_be_a_date():
    assert 0 < wait_hint({"Retry-After": formatdate(time.time() + 3600, usegmt=True)}, None) <= 3600


def waits_until_giving_up(health, failure, took=0):
    retries = Retries(health)
    return list(iter(lambda: retries.next_wait(failure, took), None))


def test_a_member_that_has_answered_gets_more_time():
    health = Health(Waits())
    at_start = waits_until_giving_up(health, OUTAGE)
    health.succeeded()
    later = waits_until_giving_up(health, OUTAGE)
    assert 0.1 <= at_start[0] <= 0.2
    assert sum(at_start) <= 8
    assert 60 < sum(later) <= 90
    assert 0.2 ** (len(later) + 1) * 100_000 < 1e-4  # the chance that random failures stop a long run


@pytest.mark.parametrize("failure", [Failure("timeout", ""), Failure("outage", "", may_be_billed=True)])
def test_a_call_that_fails_slowly_is_tried_three_times(failure):
    health = Health(Waits())
    health.succeeded()
    assert len(waits_until_giving_up(health, failure, took=600)) == 2


def test_hints_are_obeyed_up_to_a_cap():
    retries = Retries(health := Health(Waits()))
    assert retries.next_wait(Failure("rate_limit", "", hint=47), 0) == 47
    assert retries.next_wait(Failure("rate_limit", "", hint=300), 0) is None
    health.succeeded()
    assert retries.next_wait(Failure("rate_limit", "", hint=300), 0) == 120
    assert retries.next_wait(Failure("rate_limit", "", hint=601), 0) is None


def test_a_rate_limit_is_ridden_out_while_other_calls_get_through():
    health = Health(Waits(rate_limit=0, rate_limit_at_start=0))
    retries = Retries(health)
    for _ in range(100):
        assert retries.next_wait(LIMIT, 0)
        health.succeeded()
    assert retries.next_wait(OUTAGE, 0)
    assert len(waits_until_giving_up(health, LIMIT)) == 2


@pytest.mark.parametrize("rate", [0.05, 0.2, 0.5, 0.8])
def test_random_failures_are_not_blamed_on_a_prompt(rate):
    """One call at a time, so that only probes show the member to be up."""
    chance, health = random.Random(0), Health(Waits())

    def succeed_in_the_end():
        while chance.random() < rate:
            health.passing_failures += 1
        health.succeeded()

    for _ in range(20_000):
        inquiry, failures = Inquiry(health), 0
        while chance.random() < rate and not inquiry.is_over:
            failures += 1
            if failures >= Inquiry.FIRST_DOUBTS:
                inquiry.begin_round()
                succeed_in_the_end()
                assert not inquiry.blames_prompt(OUTAGE)
        health.passing_failures += failures
        health.succeeded()


async def is_blocked(task):
    await asyncio.sleep(0)
    return not task.done()


async def send_burst(throttle, size, limited, hint):
    turns = [await throttle.enter() for _ in range(size)]
    for turn in turns[limited]:
        throttle.rate_limited(turn, hint, pause=0)
    for _ in turns:
        throttle.leave()


def test_stray_rate_limits_leave_the_endpoint_alone():
    async def scenario():
        throttle = Throttle(64)
        await send_burst(throttle, 64, limited=slice(None, None, 5), hint=3600)
        assert throttle.limit == 64
        assert not await is_blocked(asyncio.create_task(throttle.enter()))

    asyncio.run(scenario())


def test_a_real_rate_limit_holds_the_endpoint_and_halves_it_once():
    async def scenario():
        throttle = Throttle(64)
        await send_burst(throttle, 64, limited=slice(None), hint=3600)
        assert throttle.limit == 32
        queued = asyncio.create_task(throttle.enter())
        assert await is_blocked(queued)
        throttle.stop()
        assert await queued is None
        for _ in range(400):
            throttle.succeeded()
        assert throttle.limit == 64

    asyncio.run(scenario())


def test_a_cancelled_call_passes_on_its_place():
    async def scenario():
        throttle = Throttle(1)
        await throttle.enter()
        first, second = (asyncio.create_task(throttle.enter()) for _ in range(2))
        assert await is_blocked(second)
        throttle.leave()
        first.cancel()
        assert await asyncio.wait_for(second, 30)

    asyncio.run(scenario())
