"""What a digest says."""

from datetime import timedelta

import pytest

from adapters.values import as_cell
from tests.digests.conftest import GROUP

ORDERS = "FROM orders WHERE placed_on >= :start AND placed_on < :end"
EVERYWHERE = ["slack:C0OPS", f"telegram:{GROUP}/7", "gotify:phone"]


def morning(*metrics, **more):
    return {"morning": {"schedule": "08:00", "to": "slack:C0OPS", "metrics": metrics, **more}}


async def test_each_kind_of_metric(world):
    await world.start(
        glossary={"measures": {"revenue": {"table": "orders", "sql": "sum(amount)"}}},
        digests=morning(
            "comments", "revenue", f"SELECT count(*) AS sales_made {ORDERS}", "orders", "open tickets now"
        ),
    )
    await world.tick(hours=1)
    assert world.in_slack()[0].splitlines() == [
        "Morning",
        "Yesterday, Tue 10 Mar",
        "10 comments (▲ 11%)",
        "⚠ unusually high (usually 0)",
        "▁▁▁▁▂▂▃▄▅▅▆▇▇█",
        "Revenue: 1,204.50 (▲ 20%)",
        "▁▁▁▁▁▁▁▁▁▁▁▁▇█",
        "Sales made: 1 (no change)",
        "▁▁▁▁▁▁▁▁▁▁▁▁██",
        "1 order (no change)",
        "▁▁▁▁▁▁▁▁▁▁▁▁██",
        "2 open tickets now",
    ]
    world.sql("INSERT INTO tickets (status) VALUES ('open')")
    await world.tick(days=1)
    assert world.in_slack()[0].splitlines()[-2:] == ["3 open tickets now (▲ 50%)", "▆█"]


async def test_nothing_null_and_failure_read_sensibly_and_stop_nothing(world):
    await world.start(
        digests=morning(
            f"Sum: SELECT round(sum(amount) / 100, 2) {ORDERS}",
            f"Mean: SELECT avg(amount) {ORDERS}",
            f"Ratio: SELECT 5 / count(*) {ORDERS}",
            f"Rows: SELECT id, amount {ORDERS}",
            "Broken: SELECT nope FROM orders",
            "Write: WITH gone AS (DELETE FROM orders RETURNING 1) SELECT count(*) FROM gone",
            "unicorns",
            "Last: SELECT 2.0 / 3",
        )
    )
    await world.tick(days=1, hours=1)
    lines = [line for line in world.in_slack()[0].splitlines() if line.split(":")[0].isalpha()]
    assert lines[1:] == [
        "Sum: 0 (▼ 100%)",
        "Mean: no figure",
        "Ratio: no figure",
        "Rows: none",
        "Broken: failed",
        "Write: failed",
        "Unicorns: failed",
        "Last: ≈0.667",
    ]


async def test_a_busy_weekday_is_not_unusual_on_that_weekday(world):
    world.create()
    world.sql(
        "DELETE FROM comments; INSERT INTO comments (created_at) SELECT day"
        " FROM generate_series('2026-01-01Z'::timestamptz, '2026-03-11Z', '1 day') day,"
        " generate_series(1, CASE WHEN extract(dow FROM day) = 2 OR day = '2026-03-11Z' THEN 100 ELSE 20 END)"
    )
    await world.start(digests=morning("comments"))
    await world.tick(hours=1)
    await world.tick(days=1)
    tuesday, wednesday = world.in_slack()
    assert "100 comments (▲ 400%)" in tuesday
    assert "unusual" not in tuesday
    assert "⚠ unusually high (usually 20)" in wednesday


async def test_a_date_column_is_read_in_the_zone_of_the_digest(world):
    await world.start(digests=morning(f"SELECT sum(amount) {ORDERS}", timezone="America/New_York"))
    await world.tick(hours=5)
    assert "Sum: 1,204.50" in world.in_slack()[0]


async def test_tables_and_charts_suit_each_platform_and_stored_text_stays_text(world):
    single = "Title: SELECT title FROM posts WHERE id = 1"
    await world.start(
        digests=morning("top 2 posts by comments", single, "chart: comments by hour", to=EVERYWHERE)
    )
    await world.tick(hours=1)

    page, file = world.slack.posts["C0OPS"]
    assert "<!channel> @ann             6\n</pre> ![](//x.com)         4" in page.text
    assert page.pings == []
    assert page.body["unfurl_links"] is page.body["unfurl_media"] is False
    assert (file.title, file.content[:4]) == ("Comments by hour", b"\x89PNG")

    page, photo = world.telegram.posts[GROUP]
    assert "Title: <!channel> @ann" in page.text
    assert (page.pings, page.previews, page.topic) == ([], False, 7)
    assert (photo.photo[:4], photo.topic, photo.silent) == (b"\x89PNG", 7, True)

    [push] = world.gotify.messages
    assert (push["title"], push["priority"]) == ("Morning", 5)
    assert push["extras"] == {"client::display": {"contentType": "text/plain"}}
    assert "• <!channel> @ann · 6\n" in push["message"]
    assert "• 2026-03-10 12:00:00 · 10" in push["message"]


async def test_a_long_digest_takes_several_messages_and_loses_nothing(world):
    tables = [f"Table {n}: SELECT n, repeat('😀<', 40) AS a FROM generate_series(1, 99) n" for n in range(10)]
    await world.start(digests=morning(*tables, to=EVERYWHERE))
    await world.tick(hours=1)
    pushes = [f"{push['title']}\n{push['message']}" for push in world.gotify.messages]
    for texts in (world.in_slack(), [post.text for post in world.telegram.posts[GROUP]], pushes):
        assert len(texts) > 1
        assert "\n".join(texts).count("Table ") == "\n".join(texts).count("Showing the first") == 10


async def test_a_phrase_is_resolved_once_until_the_glossary_changes(world):
    def revenue(sql):
        return {
            "glossary": {"measures": {"revenue": {"table": "orders", "sql": sql}}},
            "digests": morning("revenue"),
        }

    await world.start(**revenue("sum(amount)"))
    await world.tick(hours=1)
    await world.start(**revenue("sum(amount)"))
    world.services.agent.plan_metric = None
    world.now += timedelta(minutes=1)
    await world.say("digest send morning")
    await world.start(**revenue("sum(amount * 2)"))
    world.now += timedelta(minutes=1)
    await world.say("digest send morning")
    assert [text.splitlines()[2].split()[1] for text in world.in_slack()] == [
        "1,204.50",
        "1,204.50",
        "2,409.00",
    ]


@pytest.mark.parametrize(
    "number", ["10 / 3.0", "1 / 3000.0", "20 / 1.0", "19.90", "0.1::float8 + 0.2::float8"]
)
async def test_a_decimal_reads_the_same_in_a_sentence_and_in_a_table(world, number):
    await world.start()
    answer = await world.services.agent.run_sql(f"SELECT {number} AS figure")
    assert answer.text.replace("about ", "≈") == f"Figure: {as_cell(answer.result.rows[0][0])}"
