import pytest

from agent.answer import Status
from tests.agent.market import MARKET, agent_on, cells

QUOTED = MARKET + 'CREATE TABLE "GiftCard" ("validFor" integer); INSERT INTO "GiftCard" VALUES (7);'
MENDED = {
    "SELECT validFor FROM GiftCard": [(7,)],
    "SELECT count(*) FROM review": [(3,)],
    "SELECT max(r.price_cents) FROM products p JOIN reviews r ON r.product_id = p.id": [(2000,)],
    "SELECT max(minutes) FROM orders": [(60,)],
    "SELECT IFNULL(max(rating), 0) FROM reviews": [(5,)],
    "SELECT max(`rating`) FROM `reviews`": [(5,)],
    "SELECT TOP 1 rating FROM reviews ORDER BY id": [(5,)],
    "SELECT count(*) FROM orders WHERE status = 'Canceled'": [(1,)],
    'SELECT count(*) FROM orders WHERE status = "paid"': [(3,)],
    "SELECT count(*) FROM customers WHERE country = 'Germany'": [(2,)],
}
QUESTION = "whatever"  # names nothing, so that no check objects


async def test_what_needs_no_model_is_mended(postgres):
    async with agent_on(postgres.create(QUOTED)) as agent:
        assert {sql: cells(await agent.run_sql(sql, question=QUESTION)) for sql in MENDED} == MENDED


async def test_a_sound_query_runs_exactly_as_written(market_file):
    sql = "select  CAST(total_cents AS REAL)/3 /* thirds */ from Orders where status='paid'"
    async with agent_on(market_file) as agent:
        assert (await agent.run_sql(sql, question="paid orders")).sql == sql


@pytest.mark.parametrize("name", ["Tin Mug 2", "Oak"])
async def test_a_value_is_not_bent_to_fit(market_file, name):
    async with agent_on(market_file) as agent:
        answer = await agent.run_sql(f"SELECT count(*) FROM products WHERE name = '{name}'", question=name)
    assert answer.status is Status.UNSURE
    assert f"No name in products is '{name}'" in answer.text


async def test_a_subquery_that_names_no_stored_column_is_an_error_and_no_loop(market_file):
    async with agent_on(market_file) as agent:
        answer = await agent.run_sql("SELECT x FROM (SELECT x FROM orders) AS orders", question=QUESTION)
    assert answer.status is Status.REFUSED
