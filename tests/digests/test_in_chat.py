import pytest

from agent.errors import RowcallError
from bot.commands.digest_syntax import read_command, read_definition
from tests.digests.conftest import GROUP

ADD = "digest add Morning; weekdays 08:30; comments, orders"


async def test_the_life_of_a_digest(world):
    await world.start()
    added = await world.say(ADD)
    assert "Next: Wed 11 Mar 08:30, Thu 12 Mar 08:30, Fri 13 Mar 08:30\nTo slack:C0OPS" in added
    assert "Orders: count of orders, placed Tue 10 Mar" in added
    assert world.replies[0].private
    assert "exists already" in await world.say(ADD)

    await world.start()
    assert "10 comments" in await world.say("digest preview morning")
    assert world.in_slack() == []
    assert await world.say("digest send morning now") == "To slack:C0OPS: it was sent."
    await world.tick(minutes=90)
    assert len(world.in_slack()) == 2

    assert "paused" in await world.say("/digest@bot pause MORNING")
    await world.tick(days=2, hours=1)
    assert "Next: Mon 16 Mar 08:30" in await world.say("digest resume morning")
    await world.tick()
    assert "did you mean morning?" in await world.say("digest remove mornin")
    await world.say("digest remove morning")
    await world.tick(days=3)
    assert world.in_slack() == []
    assert "none yet" in await world.say("digests list")


@pytest.mark.parametrize("text", [ADD, "digest list", "digest send a", "alert remove a", "digest preview a"])
async def test_only_an_admin_may(world, text):
    await world.start()
    assert "U0ANN, to access.admins" in await world.say(text, user="U0ANN")
    assert await world.book.listing() == []


async def test_a_preview_outside_an_allowed_chat_is_private(world):
    await world.start()
    await world.say(f"digest add mine; 9am; chart: comments; to me, telegram:{GROUP}/1", chat="C0ELSE")
    assert "10 comments" in await world.say("digest preview mine", chat="C0ELSE")
    assert world.replies[0].private
    await world.tick(hours=2)
    assert world.in_slack("U0BOSS")[1:] == ["(chart)"]
    assert [post.topic for post in world.telegram.posts[GROUP]] == [None, None]


async def test_a_mistake_is_named_and_nothing_is_added(world):
    await world.start()
    mistakes = {
        "digest add a": "Give a name, a schedule",
        "digest add a b; 08:00; comments": "one word",
        "digest add a; soon; comments": "`schedule`: write a schedule like",
        "digest add a; 08:00; unicorns": 'can\'t work out "unicorns"',
        "digest add a; 08:00; SELECT nope FROM posts": "nope",
        "digest add a; 08:00; comments; to: #ops": "an id, not a name",
        "digest add a; 08:00; comments; to: slack:C0ELSE": "add C0ELSE to access.chats",
        "digest add a; 08:00; comments; period: lately": "`period`",
        "digest add a; 08:00; comments; zone: Berlin": "Europe/Berlin",
        "digest add a; 08:00; " + "comments, " * 21: "from 1 to 20 metrics",
        "digest add a; 08:00; " + "x" * 5000: "over 4,000",
        "alert add a; 08:00; comments": "one metric and a condition",
        "alert add a; 08:00; open tickets now; unusual": "over a period",
        "digest pause": "Say which one",
    }
    for text, says in mistakes.items():
        assert says in await world.say(text)
    assert await world.book.listing() == []


async def test_a_written_digest_can_be_paused_but_not_removed_nor_replace_one_from_chat(world):
    written = {"schedule": "08:00", "to": "slack:C0OPS", "metrics": "comments"}
    await world.start(digests={"daily": written})
    assert "remove it there" in await world.say("digest remove daily")
    await world.say("digest pause daily")
    await world.start(digests={"daily": written | {"schedule": "08:10"}})
    await world.tick(hours=2)
    assert world.in_slack() == []
    await world.say(ADD)
    with pytest.raises(RowcallError, match="also made in chat"):
        await world.start(digests={"morning": written})


@pytest.mark.parametrize(
    "text", ["alerts", "alerts sent today", "digest send failures today", "digestion list"]
)
def test_a_command_word_swallows_no_question(text):
    assert read_command(text) is None


@pytest.mark.parametrize("between", ["; ", "\n", ";\n"])
def test_clauses_as_phones_type_them(between):
    sql = "SELECT a, b::date FROM t WHERE c = ‘x; y’ AND d >= :start"
    clauses = [
        "Digest add a",
        "Mon 9am",
        "user's posts, orders over 1,000",
        f"Chart: Sales: {sql}",
        "Period: Last week",
    ]
    _, definition = read_definition(read_command(between.join(clauses)), {"here": "slack:C1"})
    assert [(metric.label, metric.phrase or metric.sql, metric.chart) for metric in definition.metrics] == [
        ("", "user's posts", False),
        ("", "orders over 1,000", False),
        ("Sales", sql.replace("‘", "'").replace("’", "'"), True),
    ]
    assert definition.covers.name == "last week"
