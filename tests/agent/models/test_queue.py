import asyncio
import random

import pytest

from agent.errors import RefusedError
from agent.models.queue import FairQueue


class Callers:
    """A call is named by its user's letter and a number. None ends before `finish`."""

    def __init__(self, size):
        self.queue = FairQueue(size)
        self.tasks, self.served, self.waited = {}, [], []
        self.gate = asyncio.Event()

    async def start(self, *names):
        for name in names:
            self.tasks[name] = asyncio.create_task(self._call(name))
            await asyncio.sleep(0)

    async def finish(self):
        self.gate.set()
        await asyncio.wait_for(asyncio.gather(*self.tasks.values(), return_exceptions=True), 10)
        return self.served

    async def _call(self, name):
        async with self.queue.turn(name[0], lambda: self.waited.append(name)):
            self.served.append(name)
            await self.gate.wait()


async def test_users_take_turns():
    callers = Callers(10)
    await callers.start("a1", "a2", "a3", "a4", "b1", "b2", "c1")
    assert callers.served == ["a1"]
    assert await callers.finish() == ["a1", "b1", "c1", "a2", "b2", "a3", "a4"]
    assert callers.waited == ["a2", "a3", "a4", "b1", "b2", "c1"]


async def test_a_full_queue_refuses():
    callers = Callers(2)
    await callers.start("a1", "b1", "c1", "d1")
    assert await callers.finish() == ["a1", "b1", "c1"]
    with pytest.raises(RefusedError, match="ask again"):
        callers.tasks["d1"].result()


async def test_one_user_cannot_shut_out_the_rest():
    callers = Callers(3)
    await callers.start("a1", "a2", "a3", "a4", "a5", "b1")
    assert await callers.finish() == ["a1", "b1", "a2", "a3"]
    assert isinstance(callers.tasks["a4"].exception(), RefusedError)


async def test_a_cancelled_call_frees_its_place():
    callers = Callers(1)
    await callers.start("a1", "b1")
    callers.tasks["b1"].cancel()
    await asyncio.wait([callers.tasks["b1"]])
    await callers.start("c1")
    assert await callers.finish() == ["a1", "c1"]


async def test_a_call_cancelled_just_as_its_turn_comes_passes_it_on():
    callers = Callers(5)
    async with callers.queue.turn("a", pytest.fail):
        await callers.start("b1", "c1")
    callers.tasks["b1"].cancel()
    assert await callers.finish() == ["c1"]


async def test_under_random_cancellation_calls_never_overlap_or_hang():
    dice, queue, running, overlaps = random.Random(1), FairQueue(4), set(), []

    async def call(number):
        async with queue.turn(dice.choice("abc"), lambda: None):
            overlaps.append(len(running))
            running.add(number)
            try:
                for _ in range(dice.randrange(6)):
                    await asyncio.sleep(0)
            finally:
                running.remove(number)

    tasks = []
    for number in range(1000):
        tasks.append(asyncio.create_task(call(number)))
        await asyncio.sleep(0)
        if dice.random() < 0.4:
            dice.choice(tasks[-8:]).cancel()
    outcomes = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 10)
    assert {type(outcome) for outcome in outcomes} == {type(None), RefusedError, asyncio.CancelledError}
    assert set(overlaps) == {0}
