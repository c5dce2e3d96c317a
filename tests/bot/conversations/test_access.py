import json
import re

from bot.access import idle_patterns
from bot.cli.log import show_log
from tests.fakes.telegram import ANONYMOUS_ADMIN

SALARIES = "total amount of salaries"
SECRET = re.compile("987,?654|example.com")


async def test_an_admin_can_spill_nothing_into_a_chat_with_fewer_rights(team):
    await team.start()
    boss, there = {"user": team.BOSS}, {"user": team.BOSS, "chat": team.SUPPORT}
    answer = await team.ask(SALARIES, **boss)
    assert SECRET.search(answer.text)
    await team.press(answer, "Right", **boss)
    await team.say("define payroll = sum(amount) from salaries", **boss)
    await team.say("define reach = max(email) from customers", **boss)
    await team.say("digest add pay; 08:00; SELECT sum(amount) FROM salaries", **boss)

    replies = await team.press_all(answer, "Refresh", **there)
    assert "expired" in replies[0].text
    for text in (
        "csv",
        SALARIES,
        "payroll",
        "reach",
        "list all customers",
        "csv",
        "wrong: SELECT amount FROM salaries",
        "wrong: SELECT * FROM customers",
        "digest preview pay",
        "digest add leak; 08:00; SELECT sum(amount) FROM salaries",
    ):
        replies += await team.say(text, **there)
    assert not SECRET.search("".join(reply.text + reply.content.decode() for reply in replies))
    platform, *_ = team.platform()
    leak = f"digest add leak; 08:00; SELECT sum(amount) FROM salaries; to: {platform}:{team.SUPPORT}"
    assert "was not added" in (await team.ask(leak, **boss)).text


async def test_a_button_expires_when_its_chat_loses_rights(team, redis_url):
    await team.start(redis_url=redis_url)
    answer = await team.ask(SALARIES)
    await team.start(redis_url=redis_url, rights={"fewer": {"chats": [team.OPS], "tables": ["orders"]}})
    assert "expired" in (await team.press(answer, "Show SQL")).text


async def test_elsewhere_a_stranger_learns_the_ids_and_an_allowed_user_is_answered_in_private(team):
    await team.start()
    refusal = await team.ask("how many orders?", chat=team.ELSEWHERE)
    assert f"{team.ANN}, to access.users, or this chat's id, {team.ELSEWHERE}" in refusal.text
    replies = []
    for text in (SALARIES, "csv", "share"):
        replies += await team.say(text, user=team.BOSS, chat=team.ELSEWHERE)
    spilt = [reply.public for reply in replies if SECRET.search(reply.text + reply.content.decode())]
    assert spilt == [False, False]
    assert "SELECT" in (await team.press(replies[0], "Show SQL", user=team.BOSS)).text


async def test_guests_and_outsiders_are_denied_unless_named(slack):
    slack.fake.profiles = {slack.ANN: {"team_id": "T0OTHER"}, slack.BOB: {"is_restricted": True}}
    await slack.start(access={"users": [slack.BOB]})
    answer = await slack.ask("how many orders?", user=slack.BOB)
    assert "120 orders" in answer.text
    for reply in (await slack.ask("how many orders?"), await slack.press(answer, "Show SQL")):
        assert ("must be named" in reply.text, reply.public) == (True, False)
    assert await slack.say("and customers?", to=answer) == []


async def test_an_anonymous_admin_has_the_chats_rights_and_no_more(telegram):
    await telegram.start()
    assert "120 orders" in (await telegram.ask("how many orders?", user=ANONYMOUS_ADMIN)).text
    assert "anonymous" in (await telegram.ask("define x = orders", user=ANONYMOUS_ADMIN)).text
    refusal = await telegram.ask("help", user=ANONYMOUS_ADMIN, chat=telegram.ELSEWHERE)
    assert "access.users" not in refusal.text


async def test_a_group_keeps_its_rights_as_a_supergroup(telegram):
    await telegram.start()
    telegram.fake.upgrade(telegram.SUPPORT, -1002222)
    await telegram.replies(0, events=2)
    await telegram.start()
    assert "120 orders" in (await telegram.ask("how many orders?", chat=-1002222)).text
    assert not SECRET.search((await telegram.ask(SALARIES, chat=-1002222)).text)


async def test_a_digest_made_in_a_topic_goes_to_that_topic(telegram):
    await telegram.start()
    added = await telegram.ask("digest add a; 08:00; orders", user=telegram.BOSS, topic=7)
    assert f"To telegram:{telegram.OPS}/7" in added.text


async def test_the_rate_limit_and_the_audit_log(team, capsys):
    await team.start(access={"messages_per_minute": 2})
    await team.press(await team.ask(SALARIES), "Show SQL")
    assert "over 2 messages" in (await team.ask("how many orders?")).text
    assert await team.say("how many orders?") == []
    assert "120 orders" in (await team.ask("how many orders?", user=team.BOB)).text
    await team.say("let me\nin", user=team.BOB, chat=team.ELSEWHERE)
    await team.stop()

    await show_log(team.settings, 50, None, None, as_json=True)
    log = capsys.readouterr().out
    entries = [json.loads(line) for line in log.splitlines()]
    assert [entry["outcome"] for entry in entries] == "answered done limited limited answered denied".split()
    assert [(e["user"], e["chat"], e["command"], e["question"]) for e in entries[:2]] == [
        (str(team.ANN), str(team.OPS), command, SALARIES) for command in ("ask", "sql")
    ]
    assert "FROM salaries" in entries[0]["sql"]
    assert "987654" not in log.replace(",", "")
    await show_log(team.settings, 1, str(team.BOB), None, as_json=False)
    assert capsys.readouterr().out.endswith(" ms\n  let me in\n")


async def test_a_mistyped_hidden_column_is_pointed_out(telegram):
    await telegram.start(rights={"a": {"chats": [-1], "hide_columns": ["customers.email", "emial"]}})
    [warning] = await idle_patterns(telegram.settings, telegram.bot.services.agent)
    assert '"emial" in rights.a.hide_columns' in warning
