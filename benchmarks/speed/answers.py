"""One question at a time, from the event to the reply's arrival at the platform."""

import re
from codecs import BOM_UTF8
from collections.abc import Awaitable, Callable
from itertools import count

from benchmarks.speed.data import Data
from benchmarks.speed.doors import CHATS, Ask, Doors, Inbox, ask_saved, serve
from benchmarks.speed.figures import Figures, spread, timed_ms

TIMES = 200
FEATURE_TIMES = 5
PNG = b"\x89PNG"
NO_RATE_LIMIT = {"ROWCALL_ACCESS__MESSAGES_PER_MINUTE": "0"}
NEEDS_A_MODEL = "how much did the first hundred orders come to, roughly speaking?"
MODELS_SQL = "SELECT sum(total) FROM (SELECT total FROM orders ORDER BY id LIMIT 100) first_orders"

_serials = count(1)


async def ask_direct(ask: Ask, chat: int) -> None:
    """Never the same question twice, so it is read, guarded and run with no help from a cache."""
    reply = await ask(chat, f"how many orders in the last 2 hours with total under {1000 + next(_serials)}?")
    assert re.search(r"\d orders?\b", reply), reply


async def ask_cached(ask: Ask, chat: int) -> None:
    reply = await ask(chat, NEEDS_A_MODEL)
    assert re.search("5,?050", reply), reply


async def cache_a_plan(doors: Doors) -> None:
    for _ in range(2):
        doors.server.ollama.reply(arguments={"sql": MODELS_SQL})
    answers = [await doors.answer(0, NEEDS_A_MODEL) for _ in range(2)]
    assert [answer["route"] for answer in answers] == ["model", "cached"], answers


KINDS = {"direct": ask_direct, "saved": ask_saved, "cached": ask_cached}


async def single(data: Data) -> Figures:
    async with serve(data.small, **NO_RATE_LIMIT) as doors:
        await cache_a_plan(doors)
        for door, ask in doors.all.items():
            for kind, question in KINDS.items():
                yield (
                    f"{door}, {kind}",
                    spread([await timed_ms(question(ask, n % CHATS)) for n in range(TIMES)]),
                )


async def features(data: Data) -> Figures:
    for size, url in (("small", data.small), ("large", data.large)):
        async with serve(url, **NO_RATE_LIMIT) as doors:
            for door, ask in doors.all.items():
                yield (
                    f"{size}, {door}, direct",
                    spread([await timed_ms(ask_direct(ask, 0)) for _ in range(100)]),
                )
                yield f"{size}, {door}, why", await _repeated(_why, doors, door)
                if door in doors.chats:
                    yield f"{size}, {door}, chart", await _repeated(ask_for_a_chart, doors, door)
                    yield f"{size}, {door}, CSV", await _csv(doors, door)


async def _repeated(feature: Callable[[Doors, str, int], Awaitable[None]], doors: Doors, door: str) -> str:
    """In a new chat each time, so that no late post is taken for the next reply."""
    return spread(
        [await timed_ms(feature(doors, door, next(_serials) % CHATS)) for _ in range(FEATURE_TIMES)]
    )


async def _why(doors: Doors, door: str, chat: int) -> None:
    reply = await doors.all[door](chat, "why did orders drop yesterday?")
    assert "fell" in reply, reply


async def ask_for_a_chart(doors: Doors, door: str, chat: int) -> None:
    await _file(_tell(doors, door, chat, f"orders by day in the last {10 + chat % 5} days"), PNG)


async def _csv(doors: Doors, door: str) -> str:
    """By the command, since the file that comes unasked may wait behind a chart."""
    chat = next(_serials) % CHATS
    csv = await _file(_tell(doors, door, chat, "list orders in the last 30 days"), BOM_UTF8)
    times = [await timed_ms(_file(_tell(doors, door, chat, "csv"), BOM_UTF8)) for _ in range(FEATURE_TIMES)]
    return f"{spread(times)}, for {len(csv.splitlines()) - 1:,} rows"


async def _tell(doors: Doors, door: str, chat: int, text: str) -> Inbox:
    return await (doors.tell_slack if door == "Slack" else doors.tell_telegram)(chat, text)


async def _file(telling: Awaitable[Inbox], opening: bytes) -> bytes:
    inbox = await telling
    while True:
        post = vars(await inbox.next())
        content = post.get("content") or post.get("photo") or (post.get("document") or [b""])[-1]
        if content.startswith(opening):
            return content
