"""On time, once, and never silently missing."""

import asyncio
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from agent.agent import Agent
from agent.errors import RowcallError
from agent.question import Rights
from tests.digests.conftest import GROUP
from tests.fakes.telegram import ApiError


def morning(*to, metrics="comments", **more):
    return {"morning": {"schedule": "08:00", "to": to or "slack:C0OPS", "metrics": metrics, **more}}


async def test_a_year_in_three_zones(world, postgres, monkeypatch):
    """Each runs at a time that its clocks skip on one night and, but for New York, repeat on another."""
    clocks = {"Europe/Berlin": time(2, 30), "America/New_York": time(2, 0), "Australia/Sydney": time(2, 15)}
    first = datetime(2025, 11, 1, tzinfo=UTC)
    comments = [first + timedelta(minutes=37 * n + n * n % 601) for n in range(17_000)]
    world.create(
        "CREATE TABLE comments (id serial PRIMARY KEY, created_at timestamptz NOT NULL);"
        "INSERT INTO comments (created_at) SELECT '2025-11-01Z'::timestamptz"
        " + (37 * n + n * n % 601) * interval '1 minute' FROM generate_series(0, 16999) n;"
        "CREATE INDEX ON comments (created_at)"
    )
    # The rows never change, so no day need be counted again for each sparkline that it is in.
    answers, run = {}, Agent.run

    async def run_once(agent, plan, **options):
        if (agent, plan) not in answers:
            answers[agent, plan] = await run(agent, plan, **options)
        return answers[agent, plan]

    monkeypatch.setattr(Agent, "run", run_once)

    expected, ticks = {}, set()
    for name, clock in clocks.items():
        zone = ZoneInfo(name)
        counts = Counter(moment.astimezone(zone).date() for moment in comments)
        for day in (date(2026, 1, 2) + timedelta(days=n) for n in range(365)):
            midnight = datetime.combine(day, time(), zone)
            night = [midnight.astimezone(UTC) + timedelta(minutes=15 * n) for n in range(20)]
            due = next(moment for moment in night if moment.astimezone(zone).time() >= clock)
            eve = day - timedelta(days=1)
            text = f"{name}\nYesterday, {eve:%a} {eve.day} {eve:%b}\n{counts[eve]} comments"
            expected.setdefault(due, []).append(text)
            ticks.update(night if night[-1].astimezone(zone).utcoffset() != midnight.utcoffset() else [due])

    world.now = datetime(2026, 1, 1, 12, tzinfo=UTC)
    digests = {
        f"d{n}": morning(schedule=f"{clock:%H:%M}", timezone=name, title=name)["morning"]
        for n, (name, clock) in enumerate(clocks.items())
    }
    await world.start(digests=digests, store_url=postgres.create())
    assert len(expected) == 3 * 365
    for world.now in sorted(ticks):
        await world.tick()
        assert [text.partition(" (")[0] for text in world.in_slack()] == expected.get(world.now, []), (
            world.now
        )


async def test_a_new_digest_does_not_fire_for_the_past(world):
    await world.start(serving=False, digests=morning())
    await world.book.preview("morning")
    await world.book.listing()
    world.now += timedelta(hours=2)
    await world.start(digests=morning())
    await world.tick(hours=22, minutes=59)
    assert world.in_slack() == []


async def test_after_downtime_the_latest_run_goes_out_once_with_its_own_numbers(world):
    world.now -= timedelta(days=3)
    await world.start(digests=morning())
    world.now += timedelta(days=3)  # an hour before the fourth run
    await world.start(digests=morning())
    await world.tick()
    await world.tick(minutes=5)
    [late] = world.in_slack()
    assert late.splitlines()[:5] == [
        "Morning",
        "Late: this was due on Tue 10 Mar 08:00.",
        "Yesterday, Mon 9 Mar",
        "Earlier runs, from Sun 8 Mar 08:00 on, were missed.",
        "9 comments (▲ 12%)",
    ]
    await world.tick(minutes=55)
    assert "Late" not in world.in_slack()[0]


async def test_a_run_missed_by_over_a_day_is_reported_and_not_sent(world):
    await world.start(digests=morning(schedule="wed 08:00"))
    world.now += timedelta(days=2)
    assert "Overdue since Wed 11 Mar 08:00" in await world.say("digest list")
    await world.tick()
    assert world.in_slack() == []
    assert (
        "Wed 11 Mar 08:00 did not reach slack:C0OPS. rowcall was not running" in world.in_slack("U0BOSS")[0]
    )


async def test_one_destination_is_down_while_the_others_deliver(world):
    await world.start(digests=morning("gotify:phone", "slack:C0OPS", f"telegram:{GROUP}"))
    world.gotify.outage = 503, {}
    await world.tick(hours=1)
    assert "queued for `rowcall serve` to send. `gotify.phone.url` answered 503" in await world.say(
        "digest list"
    )
    attempts = []
    for _ in range(15):
        await world.tick(seconds=1)
        attempts.append(world.gotify.requests)
    assert [attempts.index(n) + 1 for n in (2, 3, 4)] == [2, 6, 14]
    world.gotify.outage = None
    world.sql("DELETE FROM comments")
    await world.tick(hours=1)
    [push] = world.gotify.messages
    assert push["message"].startswith(
        "Late: this was due on Wed 11 Mar 08:00.\nYesterday, Tue 10 Mar\n10 comments"
    )
    assert len(world.in_slack()) == len(world.telegram.posts[GROUP]) == 1
    assert world.in_slack("U0BOSS") == []


async def test_a_destination_that_hangs_holds_up_no_other(world):
    await world.start(
        digests=morning("gotify:phone", "slack:C0OPS") | {"later": morning(schedule="08:01")["morning"]}
    )
    world.gotify.stall = "before storing"
    world.now += timedelta(hours=1, seconds=30)
    serving = asyncio.create_task(world.book.serve(grace_s=0))
    async with asyncio.timeout(15):
        await world.gotify.stalled.wait()
        world.now += timedelta(seconds=30)
        while len(world.slack.posts["C0OPS"]) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    assert world.gotify.messages == []
    serving.cancel()
    await asyncio.wait([serving])


async def test_retry_after_is_honoured_on_each_platform(world):
    await world.start(digests=morning("gotify:phone", "slack:C0OPS", f"telegram:{GROUP}"))
    world.gotify.outage = 429, {"Retry-After": "90"}
    world.slack.rate_limited, world.slack.retry_after = 1, "90"
    world.telegram.failures["sendMessage"] = [ApiError(429, "Too Many Requests", retry_after=90)]
    await world.tick(hours=1)
    world.gotify.outage = None
    for seconds, arrived in ((89, 0), (1, 1)):
        await world.tick(seconds=seconds)
        posts = world.gotify.messages, world.slack.posts["C0OPS"], world.telegram.posts[GROUP]
        assert list(map(len, posts)) == [arrived] * 3


async def test_a_delivery_that_finally_fails_is_reported_and_listed(world):
    world.slack.joined.clear()
    await world.start(digests=morning("slack:C0OPS", "gotify:phone", schedule="wed 08:00"))
    world.gotify.outage = 500, {}
    await world.tick(hours=1)
    [notice] = world.in_slack("U0BOSS")
    assert "did not reach slack:C0OPS. Slack refused it (not_in_channel): invite the bot" in notice
    await world.tick(hours=24, seconds=1)
    [notice] = world.in_slack("U0BOSS")
    assert "gotify:phone. It could not be sent within a day. `gotify.phone.url` answered 500." in notice
    world.slack.joined.add("C0OPS")
    await world.say("digest send morning")
    listed = await world.say("digest list")
    assert "To slack:C0OPS: Thu 12 Mar 08:00 was sent.\nTo slack:C0OPS: Wed 11 Mar 08:00 FAILED." in listed


async def test_a_notice_that_fails_breeds_no_other(world):
    await world.start(digests=morning("telegram:42"), access={"admins": [42]})
    await world.tick(hours=1)
    assert world.telegram.refusals == ["Bad Request: chat not found"] * 2


@pytest.mark.parametrize(("failures", "arrives"), [(2, ["(chart)"]), (99, [])])
async def test_a_chart_that_fails_never_repeats_the_text(world, failures, arrives):
    await world.start(digests=morning(metrics="chart: comments"))
    world.slack.failures["files.getUploadURLExternal"] = [503] * failures
    await world.tick(hours=1)
    for _ in range(6):
        await world.tick(minutes=1)
    assert world.in_slack()[1:] == arrives
    assert ("Only its first part arrived" in "".join(world.in_slack("U0BOSS"))) == (not arrives)


@pytest.mark.parametrize("allowed", [GROUP, -100500])
async def test_a_group_that_becomes_a_supergroup_keeps_its_digests(world, allowed):
    await world.start(digests=morning(f"telegram:{GROUP}"))
    world.telegram.upgraded[GROUP], world.telegram.groups[-100500] = -100500, set()
    await world.tick(hours=1)
    await world.start(digests=morning(f"telegram:{GROUP}"), access={"chats": [allowed]})
    await world.tick(days=1)
    assert len(world.telegram.posts[-100500]) == 2
    assert len(world.telegram.refusals) == 1


async def test_each_destination_sees_what_its_rights_allow_at_the_time(world, monkeypatch):
    rights = {"slack": Rights(), "gotify": Rights()}
    monkeypatch.setattr("bot.access.destination_rights", lambda _, destination: rights[destination.platform])
    await world.start(digests=morning("gotify:phone", "slack:C0OPS", metrics=["top 2 posts by comments"]))
    world.now -= timedelta(days=1)
    await world.say("digest send morning")
    assert "@ann" in world.in_slack()[0]
    rights["slack"] = replace(Rights(), hidden_columns=("posts.title",))
    await world.tick(days=1, hours=1)
    assert "@ann" in world.gotify.messages[-1]["message"]
    [text] = world.in_slack()
    assert text.split()[-6:] == [
        "--",
        "--------",
        "1",
        "6",
        "2",
        "4",
    ]  # by id, as that chat would be answered
    assert "@ann" not in text


async def test_what_waits_in_the_outbox_is_dropped_when_its_chat_loses_access(world):
    await world.start()
    await world.say("digest add morning; 08:00; comments")
    world.slack.failures["chat.postMessage"] = [500]
    await world.tick(hours=1)
    await world.start(access={"admins": ["U0BOSS"]})
    await world.tick(minutes=1)
    assert world.in_slack() == []
    assert "add C0OPS to access.chats" in world.in_slack("U0BOSS")[0]


async def test_the_store_follows_the_settings_file(world):
    await world.start(digests=morning())
    await world.start(digests=morning(schedule="09:00"))
    await world.tick(hours=1)
    assert world.in_slack() == []
    world.now += timedelta(hours=1)
    await world.start(digests=morning(schedule="09:00", title="Renamed"))
    await world.tick()
    assert world.in_slack()[0].startswith("Renamed")
    await world.start()
    await world.tick(days=1)
    assert world.in_slack() == []


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"digests": morning("slack:C0ELSE")}, "add C0ELSE to access.chats"),
        ({"digests": morning("gotify:tablet")}, r"add \[gotify.tablet\]"),
        ({"digests": morning(), "slack": None}, r"add \[slack\]"),
    ],
)
async def test_a_written_digest_that_could_never_arrive_stops_the_start(world, settings, says):
    with pytest.raises(RowcallError, match=says):
        await world.start(**settings)


async def test_a_run_that_outlasts_its_claim_is_not_started_again(world, monkeypatch):
    started, gate, run = asyncio.Queue(), asyncio.Event(), Agent.run

    async def run_slowly(agent, plan, **options):
        started.put_nowait(plan)
        await gate.wait()
        return await run(agent, plan, **options)

    monkeypatch.setattr(Agent, "run", run_slowly)
    await world.start(digests=morning(metrics="SELECT 1"))
    slow = asyncio.create_task(world.tick(hours=1))
    await started.get()
    await asyncio.wait_for(world.tick(minutes=2), 10)
    gate.set()
    await slow
    assert started.empty()
    assert len(world.in_slack()) == 1
