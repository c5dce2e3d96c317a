import asyncio

import pytest

from adapters.messages import Incoming, Reply, Stage
from adapters.slack.listener import listen_to_slack
from agent.answer import Result
from agent.errors import RowcallError
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN, FakeSlack

TOKENS = {"bot_token": BOT_TOKEN, "app_token": APP_TOKEN}
TRICKY = "<!channel> <@U1> ``` *a* &amp; <https://example.com|b>"


@pytest.fixture
async def slack(script):
    async with FakeSlack() as fake, script.behind(listen_to_slack, **TOKENS, api_url=fake.api_url):
        yield fake
    assert fake.refusals == []


async def test_a_command_of_any_name_arrives_as_typed(slack, script):
    command = await slack.command("orders > 5 & <R&D> &copy", user="U1", channel="C1", name="/db")
    answer = await command.answer()
    assert script.heard == [Incoming("slack", "C1", "U1", "orders > 5 & <R&D> &copy")]
    assert answer.text.splitlines() == ["ann: /db orders > 5 & <R&D> &copy", "heard orders > 5 & <R&D> &copy"]
    assert answer.in_channel


async def test_a_slow_question_is_acknowledged_and_holds_up_no_other(slack, script):
    script.steps["slow"] = [gate := asyncio.Event(), Reply("at last")]
    slow = await slack.command("slow")
    await (await slack.command("quick")).answer()
    assert slow.messages == []
    gate.set()
    assert "at last" in (await slow.answer()).text


async def test_progress_leaves_uses_for_the_answer_and_summary(slack, script):
    progress = [Reply(f"step {n}", stage=Stage.PROGRESS) for n in range(9)]
    script.steps["q"] = [*progress, Reply("answer"), Reply("summary", stage=Stage.SUMMARY)]
    command = await slack.command("q")
    messages = [await command.next() for _ in range(4)]
    assert [(m.text.splitlines()[-1], m.in_channel) for m in messages] == [
        ("step 0", False),
        ("step 1", False),
        ("answer", True),
        ("summary", True),
    ]


async def test_a_private_reply_is_ephemeral(slack, script):
    script.steps["q"] = [Reply("secret", private=True)]
    assert not (await (await slack.command("q")).answer()).in_channel


async def test_stored_text_stays_text(slack, script):
    script.steps[TRICKY] = [Reply(TRICKY, Result(("a",), ((TRICKY,), ("b",))), note=TRICKY)]
    answer = await (await slack.command(TRICKY)).answer()
    assert answer.text.count(TRICKY) == 4
    assert answer.pings == []
    assert answer.body["unfurl_links"] is answer.body["unfurl_media"] is False


async def test_a_huge_result_and_question_are_cut_to_fit(slack, script):
    script.steps["q" * 9000] = [Reply(table=Result(("<&>",) * 40, (("😀&" * 99,) * 40,) * 100))]
    assert "Showing the first" in (await (await slack.command("q" * 9000)).answer()).text


async def test_a_rate_limited_reply_is_sent_again(slack):
    slack.rate_limited = 1
    assert "heard q" in (await (await slack.command("q")).answer()).text


@pytest.mark.parametrize(
    ("kind", "payload"),
    [
        ("events_api", {"type": "event_callback", "team_id": "T0TEAM", "event": {"type": "app_home_opened"}}),
        ("interactive", {"type": "block_actions", "user": {"id": "U1"}, "actions": [{"action_id": "a"}]}),
    ],
)
async def test_what_has_no_listener_is_acknowledged(slack, script, kind, payload):
    assert await slack.deliver(kind, payload) is None
    assert script.heard == []


async def test_commands_arrive_after_slack_renews_the_socket(slack):
    await slack.ask_to_reconnect()
    assert "heard q" in (await (await slack.command("q")).answer()).text


@pytest.mark.parametrize("setting", TOKENS)
async def test_a_wrong_token_is_named_but_not_shown(script, setting):
    async with FakeSlack() as fake:
        with pytest.raises(RowcallError, match=rf"rejected `slack.{setting}` \(invalid_auth\)") as caught:
            await listen_to_slack(script.handle, **TOKENS | {setting: "xoxb-wrong"}, api_url=fake.api_url)
    assert "xoxb-wrong" not in str(caught.value)


async def test_an_address_that_is_not_slack(script, closed_port):
    async with FakeSlack() as fake:
        for url in (f"http://127.0.0.1:{closed_port}", f"{fake.url}/nothing"):
            with pytest.raises(RowcallError, match=r"slack\.api_url"):
                await listen_to_slack(script.handle, **TOKENS, api_url=url)
