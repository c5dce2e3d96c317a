import pytest


def alert(metric, when, **more):
    return {
        "alerts": {
            "watch": {"schedule": "every 15m", "to": "slack:C0OPS", "metric": metric, "when": when, **more}
        }
    }


async def check(world, times=1):
    """The first line of each message that these checks send."""
    for _ in range(times):
        await world.tick(minutes=15)
    return [text.splitlines()[0] for text in world.in_slack()]


async def test_one_message_at_the_start_and_one_at_the_end_across_restarts(world):
    settings = alert("open tickets now", "above 2")
    await world.start(**settings)
    assert await check(world) == []
    world.sql("UPDATE tickets SET status = 'open'")
    assert await check(world, 3) == ["🔴 Watch: above 2"]
    await world.start(**settings)
    assert await check(world, 2) == []
    assert "firing" in await world.say("alert list")
    world.sql("UPDATE tickets SET status = 'closed' WHERE id = 1")
    await world.tick(minutes=15)
    assert world.in_slack() == [
        "🟢 Watch: all clear\nWed 11 Mar 08:45\nIt began on Wed 11 Mar 07:30.\n2 open tickets now"
    ]
    await world.start(**settings)
    assert await check(world, 2) == []


@pytest.mark.parametrize(
    ("metric", "when", "fires"),
    [
        ("comments", "below 1", True),  # in the last 15 minutes
        ("comments", "any rows", False),  # a count of 0 is a row, but finds none
        ("SELECT id - 1 FROM posts WHERE id = 1", "any rows", True),
        ("SELECT id, title FROM posts", "any rows", True),
        ("SELECT id, title FROM posts WHERE id > 9", "any rows", False),
        ("SELECT sum(amount) FROM orders WHERE id > 9", "< 100", True),
        ("SELECT avg(amount) FROM orders WHERE id > 9", "below 100", False),
        ("SELECT sum(amount) FROM orders", "above 2,204.50", False),
    ],
)
async def test_conditions(world, metric, when, fires):
    await world.start(**alert(metric, when))
    assert [line[0] for line in await check(world)] == ["🔴"] * fires


async def test_unusual_is_judged_by_the_same_time_in_earlier_weeks(world):
    world.create()
    world.sql("INSERT INTO comments (created_at) SELECT '2026-03-11 07:20Z' FROM generate_series(1, 30)")
    await world.start(**alert("comments", "unusual"))
    assert [await check(world) for _ in range(3)] == [[], ["🔴 Watch: unusual"], ["🟢 Watch: all clear"]]


async def test_a_query_that_keeps_failing_says_so_once_and_clears_nothing(world):
    await world.start(**alert("SELECT count(*) FROM tickets", "above 2"))
    assert await check(world) == ["🔴 Watch: above 2"]
    world.sql("ALTER TABLE tickets RENAME TO cases")
    assert await check(world, 2) == []
    assert await check(world, 4) == ["⚠️ Watch can't be checked"]
    assert "its query is failing" in await world.say("alert list")
    world.sql("ALTER TABLE cases RENAME TO tickets")
    await world.tick(minutes=15)
    assert "It can be checked again." in world.in_slack()[0]
    assert await check(world) == []


async def test_a_daily_alert_tells_of_its_first_failure(world):
    await world.start(**alert("SELECT id, title FROM posts", "above 2", schedule="07:15"))
    await world.tick(minutes=15)
    assert "needs one number" in world.in_slack()[0]


async def test_the_start_and_the_end_keep_their_order_through_an_outage(world):
    await world.start(**alert("SELECT count(*) FROM tickets", "above 2", to="gotify:phone"))
    world.gotify.outage = 502, {}
    await check(world)
    world.sql("DELETE FROM tickets")
    await check(world)
    world.gotify.outage = None
    await check(world)
    assert [push["title"][0] for push in world.gotify.messages] == ["🔴", "🟢"]


async def test_the_admins_hear_once_of_a_chat_that_has_lost_its_access(world):
    await world.start()
    await world.say("alert add watch; every 15m; comments; below 1")
    await world.start(access={"admins": ["U0BOSS"]})
    assert await check(world, 3) == []
    assert len(world.in_slack("U0BOSS")) == 1
