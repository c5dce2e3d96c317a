"""People in a chat with the whole bot, in this process, through the real SDK of a fake platform."""

import asyncio
import html
import sqlite3
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import dataclass

from bot.server.serve import listeners
from bot.settings.model import Settings
from bot.wiring import open_bot
from tests.fakes import slack, telegram

LIVE = "=1+1 <!channel> @everyone"
SHOP = f"""
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, email TEXT);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, status TEXT, total INTEGER,
    created_at TIMESTAMP
);
CREATE TABLE salaries (id INTEGER PRIMARY KEY, amount INTEGER);
CREATE TABLE tickets (id INTEGER PRIMARY KEY, opened_at TIMESTAMP, closed_at TIMESTAMP);
INSERT INTO customers VALUES (1, 'Ada', 'ada@example.com'), (2, '{LIVE}', 'b@example.com'), (3, 'Cy', NULL);
INSERT INTO salaries VALUES (1, 987654);
-- 120 orders: 20 on 1 March 2020, 40 on the 2nd and 60 on the 4th; every fourth is refunded.
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 120)
INSERT INTO orders SELECT i, 1 + (i > 70) + (i > 110), iif(i % 4, 'paid', 'refunded'), i,
    '2020-03-0' || (1 + (i > 20) + 2 * (i > 60)) || ' 12:00:00' FROM n;
"""


@dataclass
class Seen:
    raw: object
    public: bool  # shown in a chat of several people
    text: str = ""
    buttons: tuple = ()
    file: str = ""
    content: bytes = b""


class Team:
    """ANN and BOB are in OPS, which sees everything, and in SUPPORT, which doesn't. BOSS is the admin."""

    def __init__(self, home):
        self.file = home / "shop.sqlite"
        self.sql(SHOP)
        self._stack = AsyncExitStack()
        self._handled = asyncio.Queue()

    def sql(self, script):
        with closing(sqlite3.connect(self.file)) as connection:
            connection.executescript(script)

    async def start(self, *, use_models=False, access=(), **settings):
        await self.stop()
        support = {"chats": [self.SUPPORT], "tables": ["orders", "customers"], "hide_columns": ["email"]}
        defaults = {
            "sources": {"shop": {"url": str(self.file)}},
            "access": {"chats": [self.OPS], "admins": [self.BOSS], "messages_per_minute": 0, **dict(access)},
            "rights": {"support": support},
        }
        self.settings = Settings(**defaults | self.platform() | settings)
        self.bot = await self._stack.enter_async_context(open_bot(self.settings, use_models=use_models))
        [listening] = listeners(self.settings, self._handle)
        self._stack.push_async_callback(_end, asyncio.create_task(listening))

    async def stop(self):
        await self._stack.aclose()

    async def ask(self, text, **who):
        """The first reply."""
        return (await self.say(text, **who))[0]

    async def press(self, seen, label, **who):
        return (await self.press_all(seen, label, **who))[0]

    async def replies(self, since, events=1):
        for _ in range(events):
            await asyncio.wait_for(self._handled.get(), 30)
        return [
            self._seen(shown) for shown in self.fake.shown[since:] if not getattr(shown, "deleted", False)
        ]

    async def _handle(self, incoming, send):
        try:
            await self.bot.door.handle(incoming, send)
        finally:
            self._handled.put_nowait(incoming)


class SlackTeam(Team):
    ANN, BOB, BOSS, OPS, SUPPORT, ELSEWHERE = "U0ANN", "U0BOB", "U0BOSS", "C0OPS", "C0SUPPORT", "C0ELSE"

    def __init__(self, home):
        super().__init__(home)
        self.fake = slack.FakeSlack()
        self.fake.joined |= {self.SUPPORT, self.ELSEWHERE}
        self.fake.edit_gap_s = 0

    def platform(self):
        return {
            "slack": {
                "bot_token": slack.BOT_TOKEN,
                "app_token": slack.APP_TOKEN,
                "api_url": self.fake.api_url,
            }
        }

    async def stop(self):
        await super().stop()
        self.fake._connected.clear()

    async def say(self, text, *, user=ANN, chat=OPS, to=None):
        """By the slash command; or in a direct message; or in the thread of an answer."""
        since = len(self.fake.shown)
        if to or chat == user:
            place = (
                {"channel": to.raw.channel, "thread": to.raw.thread or to.raw.ts}
                if to
                else {"channel": f"D{user}"}
            )
            await self.fake.say(html.escape(text, quote=False), user=user, **place)
        else:
            await self.fake.command(text, user=user, channel=chat)
        return await self.replies(since)

    async def press_all(self, seen, label, *, user=ANN, chat=None):
        since = len(self.fake.shown)
        await self.fake.press(seen.raw, label, user=user, channel=chat)
        return await self.replies(since)

    def _seen(self, shown):
        shared = not shown.channel.startswith("D")
        if isinstance(shown, slack.File):
            return Seen(shown, shared, file=shown.name, content=shown.content)
        assert shown.pings == []
        return Seen(shown, shared and shown.in_channel, shown.text, tuple(shown.buttons))


class TelegramTeam(Team):
    ANN, BOB, BOSS, OPS, SUPPORT, ELSEWHERE = 1, 2, 3, -100_111, -22, -100_333

    def __init__(self, home):
        super().__init__(home)
        self.fake = telegram.FakeTelegram()
        self.fake.groups = {self.OPS: {7}, self.BOSS: set()}  # the admin has written to the bot before
        self.fake.paced = False

    def platform(self):
        return {"telegram": {"token": telegram.TOKEN, "api_url": self.fake.url}}

    async def say(self, text, *, user=ANN, chat=OPS, to=None, **more):
        """By /ask; or in a private chat; or as a reply to an answer."""
        since, chat = len(self.fake.shown), to.raw.chat if to else chat
        text = text if to or chat == user else f"/ask@fake_rowcall_bot {text}"
        self.fake.type(text, user=user, group=None if chat == user else chat, reply_to=to and to.raw, **more)
        return await self.replies(since)

    async def press_all(self, seen, label, *, user=ANN, chat=None):
        since = len(self.fake.shown)
        pressed = telegram.Message(chat, "", [], False, False, id=1) if chat else seen.raw
        press = self.fake.press(pressed, label, user=user, data=seen.raw.buttons[label])
        replies = await self.replies(since)
        return [Seen(None, False, press.alert)] * bool(press.alert) + replies

    def _seen(self, shown):
        assert shown.pings == []
        name, content = shown.document or (("chart.png", shown.photo) if shown.photo else ("", b""))
        return Seen(shown, shown.chat < 0, shown.text, tuple(shown.buttons), name, content)


async def _end(task):
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
