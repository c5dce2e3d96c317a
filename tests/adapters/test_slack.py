import asyncio

import pytest

from adapters.messages import File, Offer, Reply, Stage
from adapters.slack.events import decode
from adapters.slack.listener import listen_to_slack
from agent.answer import Result
from agent.errors import RowcallError
from tests.adapters.strategies import some_replies
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN, CHANNEL, USER, FakeSlack

TOKENS = {"bot_token": BOT_TOKEN, "app_token": APP_TOKEN}
TRICKY = "<!channel> <@U1> ``` *a* &amp; <https://example.com|b>"
UNJOINED = "C0FAR"
CSV = Reply(file=File("rows.csv", "<!here>", b"a\r\n1\r\n"))
STEPS = [Reply(f"step {n}", stage=Stage.PROGRESS) for n in range(9)]
SUMMARY = Reply("summary", stage=Stage.SUMMARY)


@pytest.fixture
async def slack(script, monkeypatch):
    monkeypatch.setattr("adapters.slack.replies.EDIT_GAP_S", 0.3)
    async with FakeSlack() as fake, script.behind(listen_to_slack, **TOKENS, api_url=fake.api_url):
        fake.edit_gap_s = 0.3
        yield fake
    assert set(fake.refusals) <= {"not_in_channel", "channel_not_found", "missing_scope", "expired_url"}


@pytest.mark.parametrize("channel", [CHANNEL, UNJOINED, "G0PRIVATE", "D0OTHERS"])
async def test_a_command_is_answered_as_typed_wherever_it_comes_from(slack, script, channel):
    await slack.command("orders > 5 & <R&D> &copy", user="U1", channel=channel)
    [incoming] = await script.handled()
    assert (incoming.chat, incoming.user, incoming.text) == (channel, "U1", "orders > 5 & <R&D> &copy")
    [answer] = slack.shown
    assert answer.text.splitlines() == [
        "ann: /ask orders > 5 & <R&D> &copy",
        "heard orders > 5 & <R&D> &copy",
    ]
    assert answer.in_channel


async def test_the_commands_name_is_a_setting(script):
    async with (
        FakeSlack() as fake,
        script.behind(listen_to_slack, **TOKENS, api_url=fake.api_url, command="/db"),
    ):
        assert 'slack.command to "/ask"' in (await fake.command("q")).ack["text"]
        script.steps["q"] = [Reply("hi", offers=(Offer("sql", "see it"),))]
        await fake.command("q", name="/db")
        await script.handled()
    assert fake.shown[0].text.endswith("Send /db sql to see it.")


async def test_a_slow_question_is_acknowledged_and_holds_up_no_other(slack, script):
    script.steps["slow"] = [gate := asyncio.Event(), Reply("at last")]
    slow = await slack.command("slow", channel=UNJOINED)
    await (await slack.command("quick", channel=UNJOINED)).next()
    assert slow.messages == []
    gate.set()
    assert "at last" in (await slow.next()).text


async def test_one_message_goes_from_status_to_answer_to_summary_at_slacks_pace(slack, script):
    script.steps["q"] = [*STEPS, Reply("answer", offers=(Offer("sql", label="SQL"),)), SUMMARY]
    await slack.command("q")
    await script.handled()
    [message] = slack.shown
    assert [text.splitlines()[-1] for text in (message.earlier[0], message.earlier[-1])] == [
        "step 0",
        "answer",
    ]
    assert (message.text, list(message.buttons)) == ("ann: /ask q\nanswer\nsummary", ["SQL"])


async def test_five_uses_of_a_response_url_suffice_and_a_file_goes_to_the_asker(slack, script):
    script.steps["q"] = [*STEPS, Reply("answer"), CSV, SUMMARY]
    command = await slack.command("q", channel=UNJOINED)
    await script.handled()
    assert [(m.text.splitlines()[-1][:22], m.in_channel, m.deleted) for m in command.messages] == [
        ("step 0", False, True),
        ("answer", True, False),
        ("I've sent you rows.csv", False, False),
        ("summary", True, False),
    ]
    [file] = slack.posts[USER]
    assert (file.name, file.title, file.content) == ("rows.csv", "&lt;!here&gt;", CSV.file.content)


async def test_an_expired_response_url_is_logged(slack, script, caplog):
    script.steps["q"] = [gate := asyncio.Event(), Reply("late")]
    (await slack.command("q", channel=UNJOINED)).issued -= 1801
    gate.set()
    await script.handled()
    assert "expired_url" in caplog.text


async def test_what_is_private_is_ephemeral_and_its_file_is_a_direct_message(slack, script):
    script.steps["q"] = [Reply("secret", private=True), Reply(file=CSV.file, private=True)]
    await slack.command("Privately q")
    await slack.say("<@U0BOT> q")
    assert sorted(incoming.private for incoming in await script.handled(3)) == [False, False, True]
    assert slack.posts[CHANNEL] == []
    assert {getattr(shown, "only_for", shown.channel) for shown in slack.shown} == {USER, f"D{USER}"}


async def test_each_delivery_of_a_mention_is_the_same_event(slack, script):
    ts = await slack.say("<@U0BOT>: how many?", times=2)
    heard = await script.handled(4)
    assert {(one.event, one.text, one.thread, one.overheard) for one in heard} == {
        (f"U0BOT:{CHANNEL}:{ts}", "how many?", ts, False)
    }
    assert {message.thread for message in slack.shown} == {ts}


async def test_only_what_may_be_meant_for_the_bot_is_heard(slack, script):
    await slack.say("talk in the channel")
    await slack.say("<@U0BOB> look", thread="1.1")
    await slack.say("<@U0BOT> from a bot", bot_id="B1")
    await slack.say("<@U0BOT> edited", edited={"ts": "1.2"})
    await slack.say("<@U0BOT> has joined", subtype="channel_join")
    await slack.say("in a thread", thread="1.1")
    await slack.say("direct", channel=f"D{USER}")
    assert {(one.text, one.chat, one.overheard) for one in await script.handled(2)} == {
        ("in a thread", CHANNEL, True),
        ("direct", USER, False),
    }


@pytest.mark.parametrize(
    ("markup", "typed"),
    [
        ("users at <http://acme.com|acme.com>", "users at acme.com"),
        ("<mailto:a@b.co|a@b.co> <https://x.org/?a=1&amp;b=2>", "a@b.co https://x.org/?a=1&b=2"),
        ("<#C1|ops> <!here> <@U1|ann> a &lt;b&gt; &amp;lt;", "#ops @here @ann a <b> &lt;"),
        ("today :pray::skin-tone-2: :+1:", "today  "),
        ("a::date >= :start::date 08:30:00 ':x:'", "a::date >= :start::date 08:30:00 ':x:'"),
    ],
)
def test_markup_reads_as_it_was_typed(markup, typed):
    assert decode(markup) == typed


async def test_guests_strangers_and_the_unknown_are_outsiders(slack, script):
    slack.profiles = {
        "U1": {"is_restricted": True},
        "U2": {"is_ultra_restricted": True},
        "U3": {"team_id": "T9"},
    }
    for user in ("U0", "U1", "U2", "U3"):
        await slack.command("q", user=user)
    await script.handled(4)
    slack.scopes.remove("users:read")
    await slack.command("q", user="U4")
    await script.handled()
    assert {one.user for one in script.heard if not one.outsider} == {"U0"}


async def test_a_press_replaces_nothing_even_where_the_bot_has_not_joined(slack, script):
    script.steps["q"] = [Reply("answer", offers=(Offer("add to digest", label="Add"),), card="abc")]
    script.steps["add to digest"] = [*STEPS, Reply("added")]
    answer = await (await slack.command("q", channel=UNJOINED)).next()
    await slack.press(answer, "Add")
    assert (await script.handled(2))[1].card == "abc"
    assert not answer.deleted
    assert slack.shown[-1].text == "ann: Add\nadded"


async def test_stored_text_stays_text(slack, script):
    script.steps[TRICKY] = [
        Reply(TRICKY, Result(("a",), ((TRICKY,), ("b",))), note=TRICKY, choices=("<!here>",))
    ]
    for channel in (CHANNEL, UNJOINED):
        await slack.command(TRICKY, channel=channel)
    await script.handled(2)
    for answer in slack.shown:
        assert answer.text.count(TRICKY) == 3
        assert answer.pings == []
        assert answer.body["unfurl_links"] is answer.body["unfurl_media"] is False


async def test_any_reply_is_within_slacks_limits(slack, script):
    replies = some_replies()
    for number, reply in enumerate(replies):
        script.steps[f"{number}{'q' * 9000}"] = [STEPS[0], reply]
        await slack.command(f"{number}{'q' * 9000}")
    await script.handled(len(replies))
    assert [(len(message.earlier), message.pings) for message in slack.shown] == [(1, [])] * len(replies)


@pytest.mark.parametrize("channel", [CHANNEL, UNJOINED])
async def test_a_rate_limited_reply_is_sent_again(slack, script, channel, monkeypatch):
    monkeypatch.setattr("random.random", lambda: 0)  # the SDK adds up to a second
    script.steps["q"] = [Reply("answer", private=channel == UNJOINED)]
    slack.rate_limited = 2
    await slack.command("q", channel=channel)
    await script.handled()
    assert [message.text for message in slack.shown] == ["ann: /ask q\nanswer"]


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
    assert "heard q" in (await (await slack.command("q", channel=UNJOINED)).next()).text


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
