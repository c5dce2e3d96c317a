"""The real book, agent, store and senders, on PostgreSQL and fake platforms, with a scripted clock."""

import os
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from adapters.messages import Incoming
from bot.settings.model import Settings
from bot.wiring import open_bot
from tests.fakes import gotify, slack, telegram

GROUP = -500

# The comments of a day of March 2026 are as many as its date, up to the 10th.
BLOG = """
CREATE TABLE posts (id int PRIMARY KEY, title text NOT NULL);
CREATE TABLE comments (id serial PRIMARY KEY, post_id int REFERENCES posts, created_at timestamptz NOT NULL);
CREATE TABLE tickets (id serial PRIMARY KEY, status text NOT NULL);
CREATE TABLE orders (id serial PRIMARY KEY, amount numeric(10, 2), placed_on date NOT NULL);
INSERT INTO posts VALUES (1, '<!channel> @ann'), (2, '</pre> ![](//x.com)');
INSERT INTO comments (post_id, created_at)
    SELECT 1 + (n > 6)::int, make_timestamptz(2026, 3, day, 12, n, 0, 'UTC')
    FROM generate_series(1, 10) day, generate_series(1, day) n;
INSERT INTO tickets (status) VALUES ('open'), ('open'), ('closed');
INSERT INTO orders (amount, placed_on) VALUES (1000, '2026-03-09'), (1204.50, '2026-03-10');
"""


class World:
    def __init__(self, stack, postgres, folder):
        self._stack, self._postgres, self._folder = stack, postgres, folder
        self.now = datetime(2026, 3, 11, 7, tzinfo=UTC)  # a Wednesday
        self.url = None

    def create(self, sql=BLOG):
        self.url = self._postgres.create(sql)

    def sql(self, statement):
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(statement)

    async def start(self, *, serving=True, **settings):
        """As a new process would, on the same store."""
        if not self.url:
            self.create()
        defaults = {
            "timezone": "UTC",
            "data_dir": self._folder,
            "sources": {"blog": {"url": self.url}},
            "access": {"chats": [slack.CHANNEL, GROUP], "admins": ["U0BOSS"]},
            "slack": {
                "bot_token": slack.BOT_TOKEN,
                "app_token": slack.APP_TOKEN,
                "api_url": self.slack.api_url,
            },
            "telegram": {"token": telegram.TOKEN, "api_url": self.telegram.url},
            "gotify": {"phone": {"url": self.gotify.url, "token": gotify.TOKEN}},
        }
        settings = Settings(**defaults | settings)
        bot = await self._stack.enter_async_context(
            open_bot(settings, use_models=False, clock=lambda: self.now)
        )
        self.services, self.book, self._handle = bot.services, bot.book, bot.door.handle
        if serving:
            await self.book.adopt_settings()

    async def tick(self, **elapsed):
        self.now += timedelta(**elapsed)
        await self.book.scheduler.workers.drain()
        await self.book.courier.workers.drain()

    async def say(self, text, user="U0BOSS", chat=slack.CHANNEL):
        """The replies, as one text."""
        self.replies = []

        async def send(reply):
            self.replies.append(reply)

        await self._handle(Incoming("slack", chat, user, text), send)
        return "\n".join(reply.text or "\n".join(part.text for part in reply.page) for reply in self.replies)

    def in_slack(self, channel=slack.CHANNEL):
        """The texts that have arrived since the last look."""
        return [getattr(post, "text", "(chart)") for post in self.slack.posts.pop(channel, [])]


@pytest.fixture
async def world(postgres, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.upper().startswith("ROWCALL_")]:
        monkeypatch.delenv(name)
    async with AsyncExitStack() as stack:
        world = World(stack, postgres, tmp_path)
        world.slack = await stack.enter_async_context(slack.FakeSlack())
        world.telegram = await stack.enter_async_context(telegram.FakeTelegram())
        world.gotify = await stack.enter_async_context(gotify.FakeGotify())
        world.telegram.groups[GROUP] = {7}
        yield world


@pytest.fixture(autouse=True)
def no_hidden_bug(caplog):
    """Workers log a bug and carry on."""
    yield
    assert not [record.exc_text for record in caplog.get_records("call") if record.exc_info]
