"""`rowcall serve` with each of its doors open, and a way to ask through each."""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from aiohttp import ClientSession

from benchmarks.speed.process import Running, rowcall
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.servers import free_port

CHATS = 200
PATIENCE_S = 60
SAVED = "how much did the opening orders bring in?"
HTTP_TOKEN = "a-token-for-the-benchmark"
SETTINGS = f"""
[[glossary.examples]]
question = "{SAVED}"
sql = "SELECT sum(total) AS takings FROM orders WHERE id <= 100"
"""

Ask = Callable[[int, str], Awaitable[str]]  # a chat's number and a question, to the reply's text


class Inbox(asyncio.Queue[Any]):
    """Stands in for a fake platform's list of the posts in one chat, so that they can be awaited."""

    append = asyncio.Queue.put_nowait

    async def next(self) -> Any:
        async with asyncio.timeout(PATIENCE_S):
            return await self.get()


@dataclass
class Doors:
    server: Running
    slack: FakeSlack
    telegram: FakeTelegram
    http: ClientSession

    @property
    def chats(self) -> dict[str, Ask]:
        return {"Slack": self.in_slack, "Telegram": self.in_telegram}

    @property
    def all(self) -> dict[str, Ask]:
        return self.chats | {"HTTP": self.by_http}

    async def tell_slack(self, chat: int, text: str) -> Inbox:
        """Returns once it is acknowledged."""
        await self.slack.command(text, user=f"U{chat}", channel=f"C{chat}")
        return self.slack.posts[f"C{chat}"]

    async def tell_telegram(self, chat: int, text: str) -> Inbox:
        self.telegram.type(text, user=chat + 1)
        return self.telegram.posts[chat + 1]

    async def in_slack(self, chat: int, text: str) -> str:
        return (await (await self.tell_slack(chat, text)).next()).text

    async def in_telegram(self, chat: int, text: str) -> str:
        return (await (await self.tell_telegram(chat, text)).next()).text

    async def by_http(self, chat: int, text: str) -> str:
        return (await self.answer(chat, text))["text"]

    async def answer(self, chat: int, text: str) -> dict[str, Any]:
        async with self.http.post("/ask", json={"question": text, "user": str(chat)}) as response:
            return await response.json()


@asynccontextmanager
async def serve(url: str, **variables: str) -> AsyncIterator[Doors]:
    port, headers = free_port(), {"Authorization": f"Bearer {HTTP_TOKEN}"}
    async with (
        FakeSlack() as slack,
        FakeTelegram() as telegram,
        ClientSession(f"http://127.0.0.1:{port}", headers=headers, raise_for_status=True) as http,
    ):
        slack.joined = {f"C{chat}" for chat in range(CHATS)}
        telegram.groups = {chat + 1: set() for chat in range(CHATS)}
        telegram.paced = False  # its 30 messages a second would be all that was measured
        slack.posts, telegram.posts = defaultdict(Inbox), defaultdict(Inbox)
        variables |= slack.variables | telegram.variables
        variables |= {
            "ROWCALL_ACCESS__CHATS": ",".join(slack.joined),
            "ROWCALL_ACCESS__USERS": ",".join(map(str, telegram.groups)),
            "ROWCALL_HTTP__PORT": str(port),
            "ROWCALL_HTTP__TOKEN": HTTP_TOKEN,
        }
        async with rowcall(url, "serve", settings=SETTINGS, **variables) as server:
            doors = Doors(server, slack, telegram, http)
            for ask in doors.all.values():
                await ask_saved(ask, 0)
            yield doors


async def ask_saved(ask: Ask, chat: int, _: int = 0) -> None:
    reply = await ask(chat, SAVED)
    assert re.search("5,?050", reply), reply
