"""A right query passes, and the same query with one fault is held back."""

import pytest

from agent.answer import Status
from tests.agent.market import agent_on, sqlite_file

ORDERS = "SELECT count(*) FROM orders"
LAST_WEEK = "{0} >= '2026-03-08 23:00' AND {0} < '2026-03-15 23:00'"
WITH_ITEMS = "FROM orders o JOIN order_items i ON i.order_id = o.id"
BY_CUSTOMER = (
    "SELECT c.name FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id ORDER BY count(*)"
)
LATEST = "SELECT channel FROM orders ORDER BY created_at DESC LIMIT 1"

FAULTY = [
    ("how many web orders", ORDERS, 'leaves out "web"'),
    ("how many web orders", f"{ORDERS} WHERE channel = 'phone'", 'leaves out "web"'),
    ("how many orders shipped", f"{ORDERS} WHERE status = 'paid' AND shipped_at IS NULL", "was asked for"),
    ("how many orders", f"{ORDERS} WHERE total_cents > 700", "not asked for"),
    ("how many fax orders", f"{ORDERS} WHERE channel = 'fax'", "No channel in orders is 'fax'"),
    ("how many orders are not web", f"{ORDERS} WHERE channel = 'web'", 'leaves out the "not"'),
    ("orders with at least 30 packing minutes", f"{ORDERS} WHERE packing_minutes > 30", "the wrong way"),
    ("how many orders last week", ORDERS, 'leaves out "last week"'),
    ("how many orders last week", f"{ORDERS} WHERE created_at >= :start", "another period"),
    ("how many orders this week", f"{ORDERS} WHERE {LAST_WEEK.format('created_at')}", "another period"),
    ("how many orders in february", f"{ORDERS} WHERE extract(month FROM created_at) = 2", "another period"),
    ("how many orders shipped last week", f"{ORDERS} WHERE {LAST_WEEK.format('created_at')}", "shipped"),
    ("how many orders", f"{ORDERS} WHERE created_at > '2026-03-01'", "period that was not asked for"),
    ("how many customers", "SELECT name FROM customers", "lists rows"),
    ("orders per day", ORDERS, "one figure"),
    ("which customer has the most orders", f"{BY_CUSTOMER} LIMIT 1", "wrong way"),
    ("which channel do most of the orders use", LATEST, "ranks by time"),
    ("which channel has the most orders", LATEST, "ranks by time"),
    ("the most common channel of orders", LATEST, "ranks by time"),
    ("how many orders", f"SELECT count(*) {WITH_ITEMS}", "order_items"),
    ("total of orders with items", f"SELECT sum(o.total_cents) {WITH_ITEMS}", "repeats rows of orders"),
    ("customers and orders", "SELECT c.name FROM customers c JOIN orders o ON o.id = c.id", "not linked"),
    ("customers and orders", "SELECT c.name, o.status FROM customers c, orders o", "on no key"),
    ("rating per review", "SELECT sum(rating) / count(*) FROM reviews", "drops the fraction"),
    ("web and phone orders", f"{ORDERS} WHERE channel = 'web' AND channel = 'phone'", "two values"),
    ("ratings over 4 and under 2", "SELECT * FROM reviews WHERE rating > 4 AND rating < 2", "No row can"),
    (
        "customers with no orders",
        "SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)",
        "NOT IN meets NULLs",
    ),
]
SOUND = [
    ("how many orders last week", f"{ORDERS} WHERE {LAST_WEEK.format('created_at')}"),
    ("how many orders last week", f"{ORDERS} WHERE created_at >= :start AND created_at < :end"),
    ("how many orders", f"{ORDERS} WHERE status <> 'cancelled'"),
    ("how many orders are not shipped", f"{ORDERS} WHERE status IN ('paid', 'cancelled')"),
    ("how many orders over 20 dollars", f"{ORDERS} WHERE total_cents > 2000"),
    ("how many orders have items", f"SELECT count(DISTINCT o.id) {WITH_ITEMS}"),
    ("our keenest customer", f"{BY_CUSTOMER} DESC LIMIT 1"),
    ("channel of the most recent order", LATEST),
    ("top customer", f"{BY_CUSTOMER} DESC LIMIT 1"),
    ("How many orders are there? Write channels in lower case, such as web.", ORDERS),
    ("ranks of reviews", "SELECT rank() OVER (ORDER BY rating) FROM reviews"),
]


async def test_each_fault_is_named_and_its_rows_are_held_back(market_url):
    async with agent_on(market_url) as agent:
        answers = [await agent.run_sql(sql, question=question) for question, sql, _ in FAULTY]
    missed = [
        (case, answer.text)
        for case, answer in zip(FAULTY, answers, strict=True)
        if answer.status is not Status.UNSURE or case[2] not in answer.text or answer.result.rows
    ]
    assert missed == []


@pytest.mark.parametrize("join", ["JOIN parcels USING (load_id)", "NATURAL JOIN parcels"])
async def test_a_join_by_name_is_checked_too(tmp_path, join):
    sql = """CREATE TABLE loads (load_id integer PRIMARY KEY, toll integer); INSERT INTO loads VALUES (1, 5);
    CREATE TABLE parcels (load_id integer REFERENCES loads); INSERT INTO parcels VALUES (1), (1);"""
    async with agent_on(sqlite_file(tmp_path, sql)) as agent:
        summed = await agent.run_sql(f"SELECT sum(toll) FROM loads {join}", question="total toll")
        counted = await agent.run_sql(f"SELECT count(*) FROM loads {join}", question="how many parcels")
    assert ("repeats rows of loads" in summed.text, counted.result.rows) == (True, ((2,),))


async def test_sound_queries_pass(market_url):
    async with agent_on(market_url) as agent:
        answers = [await agent.run_sql(sql, question=question) for question, sql in SOUND]
    assert [(a.sql, a.text) for a in answers if a.status is not Status.ANSWERED] == []


@pytest.mark.parametrize(("days", "status"), [(30, Status.ANSWERED), (37, Status.UNSURE)])
async def test_a_window_from_the_database_s_own_clock_is_judged(market_url, days, status):
    sql = f"{ORDERS} WHERE created_at >= now() - interval '{days} days'"
    async with agent_on(market_url, now=None) as agent:
        assert (await agent.run_sql(sql, question="how many orders in the last 30 days")).status is status


async def test_a_filter_that_nobody_asked_for_is_disclosed(market_file):
    async with agent_on(market_file) as agent:
        answer = await agent.run_sql(f"{ORDERS} WHERE status <> 'cancelled'", question="how many orders")
    assert answer.reading == "count of orders where status <> 'cancelled'"
