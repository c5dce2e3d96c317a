"""Two real processes on one Redis and one PostgreSQL store."""

import asyncio
from contextlib import AsyncExitStack

from tests.bot.serving.running import HARD, SHOP, TOKEN, execute, running, until
from tests.fakes.slack import CHANNEL, FakeSlack
from tests.fakes.telegram import USER, FakeTelegram

SETTINGS = f"""
access = {{ chats = ["{CHANNEL}"], admins = [{USER}], messages_per_minute = 0 }}
http.token = "{TOKEN}"
digests.morning = {{ schedule = "8am", to = "telegram:{USER}", metrics = "orders" }}
"""


class SharedSlack(FakeSlack):
    """Keeps every socket, so that a test can choose the replica."""

    def __init__(self):
        self.sockets = []
        super().__init__()

    def __setattr__(self, name, value):
        if name == "_socket" and value is not None and value not in self.sockets:
            self.sockets.append(value)
        super().__setattr__(name, value)


async def test_each_message_is_answered_once_and_a_crash_leaves_nobody_waiting(
    tmp_path, postgres, redis_url, ollama
):
    store = postgres.create()
    async with AsyncExitStack() as stack:
        slack = await stack.enter_async_context(SharedSlack())
        telegram = await stack.enter_async_context(FakeTelegram())
        telegram.paced, slack.edit_gap_s = False, 0
        variables = {
            "ROWCALL_SOURCES__SHOP__URL": postgres.create(SHOP),
            "ROWCALL_STORE_URL": store,
            "ROWCALL_REDIS_URL": redis_url,
            "OLLAMA_HOST": ollama.url,
            **slack.variables,
            **telegram.variables,
        }

        def replica():
            return stack.enter_async_context(running(tmp_path, SETTINGS, **variables))

        def thread(ts):
            return [message.text for message in slack.shown if message.thread == ts]

        # The first is alone when the slow questions come, so it is the one that holds them.
        doomed = await replica()
        ollama.reply(hold=True)
        in_slack = await slack.say(f"<@U0BOT> {HARD}")
        await until(lambda: thread(in_slack))
        in_telegram = telegram.type("how many grumpy customers are there")
        assert (await in_telegram.next(30)).silent
        await until(lambda: not telegram._updates)  # confirmed: Telegram won't send it again
        survivor = await replica()
        await until(lambda: len(slack.sockets) == 2 and "Answering in Telegram" in survivor.log)

        questions = [telegram.type("how many orders?") for _ in range(10)]  # the fake gives them to both
        mentions = [slack._ts() for _ in range(10)]
        for number, ts in enumerate(mentions):
            for socket in slack.sockets[:: 1 if number % 2 else -1]:  # as when Slack retries
                slack._socket = socket
                await slack.say("<@U0BOT> how many orders?", ts=ts)
        await until(lambda: all(q.replies for q in questions) and all(map(thread, mentions)))
        await until(lambda: execute(store, "SELECT count(*) FROM rowcall_waiting") == [(2,)])

        doomed.process.kill()
        await doomed.process.wait()
        execute(store, "UPDATE rowcall_waiting SET due_at = due_at - interval '1 minute'")  # the leases end
        assert "ask again" in (await in_telegram.answer(30)).text
        await until(lambda: "ask again" in thread(in_slack)[0])
        await until(lambda: not execute(store, "SELECT 1 FROM rowcall_waiting"))

        assert (len(thread(in_slack)), sum(not reply.silent for reply in in_telegram.replies)) == (1, 1)
        assert [[reply.text[:3] for reply in question.replies] for question in questions] == [["17 "]] * 10
        assert [[text[:3] for text in thread(ts)] for ts in mentions] == [["17 "]] * 10

        async def is_delivered():
            return await survivor.metric("rowcall_deliveries_total", platform="telegram", outcome="sent")

        telegram.type("/digest send morning")
        assert await until(is_delivered) == 1
        survivor.process.terminate()
        assert await asyncio.wait_for(survivor.process.wait(), 30) == 0
        assert "Traceback" not in doomed.log + survivor.log
