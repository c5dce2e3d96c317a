"""Many chats at once."""

import asyncio

from benchmarks.speed.answers import KINDS, NO_RATE_LIMIT, ask_for_a_chart, cache_a_plan
from benchmarks.speed.data import Data
from benchmarks.speed.doors import CHATS, Ask, serve
from benchmarks.speed.figures import Figures, spread, timed_ms

EACH = 15  # questions from a chat, within the default rate limit
QUESTIONS = 100_000
STEPS = 10


async def _from_every_chat(doors: list[Ask], each: int, at_once: int = CHATS) -> None:
    """Each asks again as soon as it is answered, the three kinds in turn. A lost or wrong reply raises."""
    kinds, turns = list(KINDS.values()), asyncio.Semaphore(at_once)

    async def converse(chat: int) -> None:
        for turn in range(each):
            async with turns:
                await kinds[(chat + turn) % len(kinds)](doors[chat % len(doors)], chat)

    await asyncio.gather(*map(converse, range(CHATS)))


async def sustained(data: Data) -> Figures:
    async with serve(data.small) as doors:
        await cache_a_plan(doors)
        for door, ask in doors.all.items():
            before, asked = doors.server.cpu_s(), CHATS * EACH
            rate = asked / await timed_ms(_from_every_chat([ask], EACH)) * 1000
            cpu_ms = (doors.server.cpu_s() - before) / asked * 1000
            yield door, f"{rate:.0f} a second, all {asked:,} answered, {cpu_ms:.1f} ms of CPU each"


async def stalled(data: Data) -> Figures:
    async with serve(data.small, ROWCALL_MODELS__QUEUE_SIZE=str(CHATS)) as doors:
        held = doors.server.ollama.reply(hold=True)
        hard = "which orders look odd to auditor number {}?"
        arriving = [await timed_ms(doors.tell_slack(chat, hard.format(chat))) for chat in range(CHATS)]
        assert await asyncio.to_thread(held.arrived.wait, 30)
        for chat in range(CHATS):
            await doors.slack.posts[f"C{chat}"].next()  # its status
        waiting = [await timed_ms(doors.tell_slack(chat, "how many orders today?")) for chat in range(CHATS)]
        async with doors.http.get("/metrics") as response:
            metrics = await response.text()
        assert f"model_queue {CHATS}.0" in metrics, [line for line in metrics.splitlines() if "queue" in line]
        yield f"acknowledgement, as the {CHATS} arrive", spread(arriving)
        yield f"acknowledgement, while {CHATS} wait", spread(waiting)


async def memory(data: Data) -> Figures:
    async with serve(data.small, **NO_RATE_LIMIT) as doors:
        await cache_a_plan(doors)
        yield "at the start", f"{doors.server.megabytes():.0f} MB"
        for step in range(1, STEPS + 1):
            await _from_every_chat(list(doors.all.values()), QUESTIONS // STEPS // CHATS, at_once=40)
            yield f"after {step * QUESTIONS // STEPS:,} questions", f"{doors.server.megabytes():.0f} MB"
        await ask_for_a_chart(doors, "Slack", 0)
        yield "after a chart", f"{doors.server.megabytes():.0f} MB"
