import asyncio

import pytest

from adapters.messages import Incoming, Reply, Stage
from adapters.telegram.listener import listen_to_telegram
from agent.answer import Result
from agent.errors import RowcallError
from tests.fakes.telegram import TOKEN, ApiError, FakeTelegram

TRICKY = "<b>a</i> a_b *c* &amp; </pre> https://example.com"


@pytest.fixture
async def telegram(script):
    async with FakeTelegram() as fake, script.behind(listen_to_telegram, token=TOKEN, api_url=fake.url):
        yield fake


async def test_commands_and_plain_text_arrive_as_the_bot_reads_them(telegram, script):
    readings = {
        "how many?": "how many?",
        "/ask how many?": "how many?",
        "/ASK@fake_rowcall_bot\nhow\nmany?": "how\nmany?",
        "/ask": "",
        "/help@fake_rowcall_bot": "/help",
        "/start from-a-link": "/start",
        "/pricing visits today": "/pricing visits today",
        None: "",
    }
    for typed in readings:
        await telegram.type(typed, user=7).answer()
    assert script.heard == [Incoming("telegram", "7", "7", text) for text in readings.values()]


async def test_edits_and_groups_are_passed_over(telegram, script):
    question = telegram.type("/ask first")
    await question.answer()
    telegram.edit(question, "/ask edited")
    telegram.type("/ask in a group", group=-100)
    await telegram.type("last").answer()
    assert [incoming.text for incoming in script.heard] == ["first", "last"]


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
    replies = [await question.next() for _ in range(3)]
    assert [(reply.text, reply.silent, reply.deleted) for reply in replies] == [
        ("loading", True, True),
        ("answer", False, False),
        ("summary", True, False),
    ]
    assert "refused" not in caplog.text


async def test_stored_text_stays_text(telegram, script):
    script.steps["q"] = [Reply(TRICKY, Result(("a",), ((TRICKY,), ("b",))), note=TRICKY)]
    answer = await telegram.type("q").answer()
    assert answer.text.count(TRICKY) == 3
    assert set(answer.tags) == {"pre", "i", "code"}
    assert answer.pings == []
    assert not answer.previews


async def test_a_huge_result_is_cut_to_fit(telegram, script):
    script.steps["q"] = [Reply("😀" * 5000, Result(("<&>",) * 40, (("😀&" * 99,) * 40,) * 100))]
    assert "Showing the first" in (await telegram.type("q").answer()).text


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
    assert "another program is using this token" in caplog.text


async def test_a_revoked_token_ends_the_listener(telegram, script):
    await telegram.type("q").answer()
    telegram.revoke_token()
    with pytest.raises(RowcallError, match=r"rejected `telegram.token`") as caught:
        await asyncio.wait_for(script.listener, 10)
    assert TOKEN not in str(caught.value)


async def test_an_unreachable_server(script, closed_port):
    with pytest.raises(RowcallError, match="Can't reach Telegram"):
        await listen_to_telegram(script.handle, token=TOKEN, api_url=f"http://127.0.0.1:{closed_port}")
