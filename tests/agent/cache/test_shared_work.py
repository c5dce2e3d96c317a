import asyncio

from agent.cache.shared_work import SharedWork


class Work:
    def __init__(self, error=None):
        self.shared, self.gate, self.error = SharedWork(), asyncio.Event(), error
        self.runs = self.cancellations = 0

    async def __call__(self):
        self.runs += 1
        run = self.runs
        try:
            await self.gate.wait()
        except asyncio.CancelledError:
            await asyncio.sleep(0)
            self.cancellations += 1
            raise
        if self.error:
            raise self.error
        return run

    async def callers(self, keys):
        tasks = [asyncio.create_task(self.shared.run(key, self)) for key in keys]
        for _ in range(2):
            await asyncio.sleep(0)
        return tasks


async def test_callers_of_one_key_share_a_run_while_it_lasts():
    work = Work()
    callers = await work.callers("a" * 10 + "b")
    work.gate.set()
    assert await asyncio.gather(*callers) == [1] * 10 + [2]
    assert await work.shared.run("a", work) == 3


async def test_all_callers_get_the_failure():
    work = Work(ValueError())
    callers = await work.callers("aa")
    work.gate.set()
    assert await asyncio.gather(*callers, return_exceptions=True) == [work.error] * 2


async def test_the_run_outlives_the_caller_who_began_it():
    work = Work()
    first, second = await work.callers("aa")
    first.cancel()
    await asyncio.wait([first])
    work.gate.set()
    assert await second == 1


async def test_the_last_to_leave_cancels_the_run_and_a_newcomer_starts_afresh():
    work = Work()
    leaving = await work.callers("aa")
    for caller in leaving:
        caller.cancel()
    [newcomer] = await work.callers("a")
    await asyncio.wait(leaving)
    assert work.cancellations == 1
    work.gate.set()
    assert await newcomer == 2
