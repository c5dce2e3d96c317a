import asyncio
import socket

import pytest

from adapters.messages import File, Offer, Reply, Stage
from adapters.telegram.checks import check_token
from adapters.telegram.listener import listen_to_telegram
from adapters.telegram.webhook import Webhook
from agent.answer import Result
from agent.errors import RowcallError
from tests.adapters.strategies import some_replies
from tests.fakes.telegram import ANONYMOUS_ADMIN, TOKEN, USER, ApiError, FakeTelegram

TRICKY = "<b>a</i> a_b *c* &amp; </pre> https://example.com"
OPTIONS = {"token": TOKEN, "menu": {"ask": "Ask", "sql": "Show"}}
GROUP = -100777


@pytest.fixture
async def fake():
    async with FakeTelegram() as fake:
        fake.groups[GROUP] = {7}
        yield fake


@pytest.fixture
async def telegram(script, fake):
    async with script.behind(listen_to_telegram, **OPTIONS, api_url=fake.url):
        yield fake


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_commands_and_plain_text_arrive_as_the_bot_reads_them(telegram, script):
    readings = {
        "how many?": "how many?",
        "/ask how many?": "how many?",
        "/ASK@fake_rowcall_bot\nhow\nmany?": "how\nmany?",
        "/ask how many? @Fake_Rowcall_Bot": "how many?",
        "sql@fake_rowcall_bot": "sql",
        "/ask": "",
        "/help@fake_rowcall_bot": "/help",
        "/start from-a-link": "/start",
        "/wrong@fake_rowcall_bot only paid": "/wrong only paid",
        "/pricing visits today": "/pricing visits today",
        None: "",
    }
    for typed in readings:
        await telegram.type(typed, user=7).answer()
    assert [(one.chat, one.user, one.text) for one in script.heard] == [
        ("7", "7", t) for t in readings.values()
    ]
    await until(lambda: telegram.menu == OPTIONS["menu"])


async def test_in_a_group_only_what_is_meant_for_the_bot_is_heard(telegram, script):
    telegram.privacy_mode = False
    question = telegram.type("/ask first", group=GROUP)
    answer = await question.answer()
    telegram.edit(question, "/ask edited")
    for text in ("chatter", "/ask@other_bot q", "/weather", "mail me@fake_rowcall_bot.com", None):
        telegram.type(text, group=GROUP)
    telegram.type("chatter in a topic that the bot opened", group=GROUP, topic=7)
    await telegram.type("@fake_rowcall_bot second", group=GROUP).answer()
    assert (await telegram.type("third", group=GROUP, reply_to=answer).answer()).topic is None
    assert [(one.text, one.replying_to) for one in script.heard] == [
        ("first", ""),
        ("second", ""),
        ("third", str(answer.id)),
    ]


async def test_all_of_an_answer_stays_in_its_topic(telegram, script):
    offer = Reply("answer", offers=(Offer("csv", label="CSV"),))
    script.steps = {
        "q": [Reply("wait", stage=Stage.PROGRESS), gate := asyncio.Event(), offer],
        "csv": [Reply(file=File("a.csv", "", b"a"))],
    }
    question = telegram.type("/ask q", group=GROUP, topic=7)
    await until(lambda: telegram.typing)
    gate.set()
    press = telegram.press(await question.answer(), "CSV")
    await script.handled(2)
    assert [message.topic for message in telegram.shown] == [7, 7, 7]
    assert (telegram.typing[0], telegram.shown[-1].document, press.answered) == (
        (GROUP, 7),
        ("a.csv", b"a"),
        True,
    )


async def test_every_press_is_answered_and_a_notice_is_for_the_presser_alone(telegram, script):
    notices = {"short": "no", "long": "n" * 201}
    script.steps = {name: [Reply(text, stage=Stage.NOTICE)] for name, text in notices.items()} | {"none": []}
    answer = await telegram.type("/ask q", group=GROUP).answer()
    presses = [telegram.press(answer, "", data=f"card:{command}") for command in ("short", "long", "none")]
    await until(lambda: all(press.answered for press in presses) and len(telegram.shown) == 2)
    assert [press.alert for press in presses] == ["no", None, None]
    assert telegram.shown[-1].text == notices["long"]


async def test_a_private_reply_never_shows_in_a_group(telegram, script):
    script.steps["q"] = [Reply("secret", private=True)]
    for user in (USER, ANONYMOUS_ADMIN):  # the first has not written to the bot yet
        assert "open a private chat" in (await telegram.type("/ask q", group=GROUP, user=user).answer()).text
    assert script.heard[-1].user == ""
    await telegram.type("hello").answer()
    assert "in private" in (await telegram.type("/ask q", group=GROUP).answer()).text
    assert [message.chat for message in telegram.shown if message.text == "secret"] == [USER]


async def test_an_answer_follows_its_group_into_a_supergroup(telegram, script):
    script.steps = {"q": [gate := asyncio.Event(), Reply("answer")], "": []}
    telegram.type("/ask q", group=-5)
    telegram.upgrade(-5, -100555)
    assert {(one.moved_from, one.chat) for one in await script.handled(2)} == {("-5", "-100555")}
    gate.set()
    await script.handled()
    assert [message.chat for message in telegram.shown] == [-100555]


async def test_what_arrived_while_it_was_down_comes_once(fake, script):
    for text in ("first", "second"):
        question = fake.type(text, age_s=60)
        async with script.behind(listen_to_telegram, **OPTIONS, api_url=fake.url):
            await question.answer()
    assert [(one.text, one.age_s >= 60) for one in script.heard] == [("first", True), ("second", True)]


async def test_a_webhook_takes_only_what_bears_its_secret(fake, script):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        hook = Webhook("https://bot.example.com/hook", *holder.getsockname())
        with pytest.raises(RowcallError, match="webhook_port"):
            await listen_to_telegram(script.handle, **OPTIONS, api_url=fake.url, webhook=hook)
    async with script.behind(listen_to_telegram, **OPTIONS, api_url=fake.url, webhook=hook):
        await until(lambda: fake.webhook)
        question = fake.type("q")
        assert await fake.call_webhook(hook.port, secret="guess") == 403
        assert await fake.call_webhook(hook.port) == 200
        await question.answer()
    assert len(script.heard) == 1
    assert fake.webhook[0] == hook.url
    plain = Webhook("http://bot.example.com", hook.host, hook.port)
    with pytest.raises(RowcallError, match=r"webhook_url.*https"):
        await listen_to_telegram(script.handle, **OPTIONS, api_url=fake.url, webhook=plain)


async def test_a_slow_question_holds_up_no_other(telegram, script):
    script.steps["slow"] = [gate := asyncio.Event(), Reply("at last")]
    slow = telegram.type("slow")
    await telegram.type("quick").answer()
    assert slow.replies == []
    gate.set()
    assert (await slow.answer()).text == "at last"


async def test_progress_is_one_message_that_gives_way_to_the_answer(telegram, script, caplog):
    progress = [Reply(text, stage=Stage.PROGRESS) for text in ("thinking", "thinking", "loading")]
    script.steps["q"] = [*progress, Reply("answer"), Reply("summary", stage=Stage.SUMMARY)]
    question = telegram.type("q")
    await script.handled()
    replies = question.replies
    assert [(reply.text, reply.silent, reply.deleted) for reply in replies] == [
        ("loading", True, True),
        ("answer", False, False),
        ("summary", True, False),
    ]
    assert "refused" not in caplog.text


async def test_stored_text_stays_text(telegram, script):
    script.steps["q"] = [Reply(TRICKY, Result(("a",), ((TRICKY,), ("b",))), note=TRICKY)]
    answer = await telegram.type("q").answer()
    assert answer.text.count(TRICKY) == 2
    assert set(answer.tags) == {"pre", "i", "code"}
    assert answer.pings == []
    assert not answer.previews


async def test_any_reply_is_within_telegrams_limits(telegram, script):
    telegram.paced = False
    script.steps["q"] = replies = [*some_replies(), Reply("@a " * 500), Reply("&" * 9000, code="<" * 9000)]
    telegram.type("q")
    await script.handled()
    assert [message.pings for message in telegram.shown] == [[]] * len(replies)


async def test_an_answer_waits_out_a_rate_limit_and_a_bad_gateway(telegram):
    telegram.failures["sendMessage"] = [
        ApiError(429, "Too Many", retry_after=1),
        ApiError(502, "Bad Gateway"),
    ]
    assert (await telegram.type("q").answer()).text == "heard q"


async def test_a_refused_reply_is_logged_and_stops_nothing(telegram, script, caplog):
    telegram.failures["sendMessage"] = [ApiError(403, "Forbidden: bot was blocked by the user")]
    script.steps["q"] = [Reply("lost"), Reply("delivered")]
    assert (await telegram.type("q").answer()).text == "delivered"
    assert "blocked by the user" in caplog.text


async def test_a_second_poller_is_reported_and_outlived(telegram, caplog):
    telegram.failures["getUpdates"] = [ApiError(409, "Conflict: terminated by other getUpdates request")]
    await telegram.type("first").answer()
    await telegram.type("second").answer()
    assert "another program uses this token" in caplog.text


async def test_a_revoked_token_ends_the_listener(telegram, script):
    await telegram.type("q").answer()
    telegram.revoke_token()
    with pytest.raises(RowcallError, match=r"rejected `telegram.token`") as caught:
        await asyncio.wait_for(script.listener, 10)
    assert TOKEN not in str(caught.value)


async def test_an_unreachable_server(script, closed_port):
    with pytest.raises(RowcallError, match="Can't reach Telegram"):
        await listen_to_telegram(script.handle, **OPTIONS, api_url=f"http://127.0.0.1:{closed_port}")


async def test_a_proxy_from_the_environment_is_used(monkeypatch, closed_port):
    async with FakeTelegram() as fake:  # which answers a request for any address
        monkeypatch.setenv("http_proxy", fake.url)
        monkeypatch.setenv("no_proxy", "")
        assert "@fake_rowcall_bot" in await check_token(fake.token, f"http://127.0.0.1:{closed_port}")
