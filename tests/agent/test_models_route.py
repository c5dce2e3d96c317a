"""The way of a question that needs the models. Their replies are scripted, so this tests logic alone."""

import asyncio
import json

import pytest

from agent.answer import Answer, Progress, Route, Status, Summary
from agent.cache.store import open_cache
from agent.question import Question, Rights
from tests.agent.market import MARKET, agent_on, cells, sqlite_file

QUESTION = "how many loyal customers are there"
LOYAL = (
    "SELECT count(*) FROM (SELECT 1 FROM orders GROUP BY customer_id HAVING count(customer_id) > 1) AS loyal"
)
RUSHED = "SELECT count(*) FROM orders WHERE created_at >= :start AND created_at < :end AND shipped_at IS NULL"


def said(request):
    return "\n".join(message["content"] for message in request["messages"])


def intent(kind, text="", **more):
    return json.dumps({"kind": kind, "text": text, **more})


@pytest.fixture
async def agent(market_file, ollama):
    async with agent_on(market_file, ollama=ollama) as agent:
        yield agent


@pytest.mark.parametrize("reply", [{"arguments": {"sql": LOYAL}}, {"content": f"```sql\n{LOYAL};\n```"}])
async def test_a_clearly_linked_question_takes_one_call(agent, ollama, reply):
    ollama.reply(**reply)
    answer = await agent.answer(Question(QUESTION))
    assert (answer.route, cells(answer), answer.model_calls) == (Route.MODEL, [(2,)], 1)


async def test_the_prompt_is_grounded_and_holds_no_secret(agent, ollama):
    ollama.reply("CANNOT")
    answer = await agent.answer(Question("how many grumpy german customers ordered last week"))
    prompt = said(ollama.requests[0])
    for part in ("REFERENCES customers(id)", "customers.country = 'DE'", ">= :start AND < :end", "Example:"):
        assert part in prompt
    assert "password" not in prompt
    assert (answer.status, '"grumpy"' in answer.text) == (Status.DECLINED, True)


async def test_a_small_schema_opens_every_prompt_alike(agent, ollama):
    for question in (QUESTION, "which products look dusty"):
        ollama.reply("CANNOT")
        await agent.answer(Question(question))
    first, second = (request["messages"][0] for request in ollama.requests)
    assert first == second


async def test_tables_are_picked_to_fit_on_a_large_schema(tmp_path, ollama):
    filler = "".join(f"CREATE TABLE ledger_{n} (id integer PRIMARY KEY, note text);" for n in range(500))
    ollama.reply(LOYAL)
    async with agent_on(sqlite_file(tmp_path, MARKET + filler), ollama=ollama) as agent:
        assert cells(await agent.answer(Question(QUESTION))) == [(2,)]
    assert "TABLE orders" in said(ollama.requests[0])
    assert "ledger" not in said(ollama.requests[0])


async def test_ten_askers_share_one_call_and_the_plan_outlives_the_process(market_file, ollama, redis_url):
    ollama.reply(LOYAL)
    cache = open_cache(redis_url)
    async with agent_on(market_file, ollama=ollama, cache=cache) as agent:
        answers = await asyncio.gather(*(agent.answer(Question(QUESTION, user=str(n))) for n in range(10)))
    async with agent_on(market_file, ollama=ollama, cache=cache) as agent:
        later = await agent.answer(Question(QUESTION.upper() + "?"))
    await cache.close()
    assert [cells(answer) for answer in (*answers, later)] == [[(2,)]] * 11
    assert (len(ollama.requests), later.route) == (1, Route.CACHED)


async def test_a_cached_plan_serves_another_window_until_it_is_forgotten(agent, ollama):
    ollama.reply(RUSHED)
    await agent.answer(Question("how many lingering orders this week"))
    answer = await agent.answer(Question("how many lingering orders yesterday"))
    assert (answer.route, cells(answer)) == (Route.CACHED, [(1,)])
    await agent.forget(answer.plan, Rights())
    ollama.reply(RUSHED)
    assert (await agent.answer(Question("how many lingering orders yesterday"))).route is Route.MODEL


async def test_neither_a_frozen_date_nor_another_chat_s_plan_comes_from_the_cache(agent, ollama):
    frozen = "SELECT count(*) FROM orders WHERE created_at >= '2026-03-15 23:00:00'"
    narrow = Rights(tables=("orders", "customers"))
    asked = [Question("how many lingering orders this week")] * 2 + [
        Question(QUESTION),
        Question(QUESTION, narrow),
    ]
    for sql in (frozen, frozen, LOYAL, LOYAL):
        ollama.reply(sql)
    assert [(await agent.answer(question)).route for question in asked] == [Route.MODEL] * 4


async def test_the_database_s_error_goes_back_once(agent, ollama):
    ollama.reply("SELECT count(loyalty) FROM customers")
    ollama.reply(LOYAL)
    answer = await agent.answer(Question(QUESTION))
    assert "loyalty" in ollama.requests[1]["messages"][-1]["content"]
    assert (cells(answer), answer.model_calls) == ([(2,)], 2)


async def test_a_doubt_that_survives_repair_withholds_the_rows_and_offers_the_guess(agent, ollama):
    for _ in range(2):
        ollama.reply("SELECT count(*) FROM orders")
    answer = await agent.answer(Question("how many lingering web orders"))
    assert (answer.status, answer.sql, answer.result.rows) == (
        Status.UNSURE,
        "SELECT count(*) FROM orders",
        (),
    )
    assert '"web"' in answer.text


@pytest.mark.parametrize("sql", ["DELETE FROM customers", "SELECT max(password_hash) FROM customers"])
async def test_a_query_that_the_guard_refuses_is_not_offered(agent, ollama, sql):
    for _ in range(2):
        ollama.reply(sql)
    answer = await agent.answer(Question(QUESTION))
    assert (answer.status, answer.sql, answer.plan) == (Status.UNSURE, None, None)


async def test_a_cut_off_query_is_not_run(agent, ollama):
    ollama.reply("SELECT count(*) FROM customers", done_reason="length")
    assert (await agent.answer(Question(QUESTION))).status is Status.UNSURE


@pytest.mark.parametrize(
    ("logprobs", "status"), [((-0.01,) * 150, Status.ANSWERED), ((-0.1,) * 20, Status.UNSURE)]
)
async def test_a_weak_sign_counts_only_if_the_model_hesitated(agent, ollama, logprobs, status):
    ollama.reply(LOYAL, logprobs=logprobs)
    assert (await agent.answer(Question(QUESTION))).status is status


async def test_a_shaky_model_is_not_asked_again(agent, ollama):
    ollama.reply("SELECT count(loyalty) FROM customers", logprobs=(-0.5,) * 10)
    answer = await agent.answer(Question(QUESTION))
    assert (answer.status, answer.model_calls) == (Status.UNSURE, 1)


@pytest.mark.parametrize(
    ("third", "status"), [(LOYAL, Status.ANSWERED), ("SELECT count(*) + 1 FROM customers", Status.UNSURE)]
)
async def test_samples_vote(market_file, ollama, third, status):
    for sql in (LOYAL, "SELECT count(*) FROM customers", third):
        ollama.reply(sql)
    async with agent_on(market_file, ollama=ollama, samples=3) as agent:
        assert (await agent.answer(Question(QUESTION))).status is status


async def test_small_talk_takes_one_call_sees_no_schema_and_states_no_figure(agent, ollama):
    ollama.reply(intent("chat", "Doing fine!"))
    ollama.reply(intent("chat", "We had 900 visitors."))
    fine, invented = [await agent.answer(Question(text)) for text in ("how's it going", "good day?")]
    assert (fine.status, fine.text, fine.model_calls) == (Status.CHAT, "Doing fine!", 1)
    assert "900" not in invented.text
    assert "orders" not in said(ollama.requests[0])


async def test_a_follow_up_is_rewritten_and_the_sql_model_never_sees_the_conversation(agent, ollama):
    await agent.answer(Question("how many customers", conversation="c"))
    ollama.reply(intent("data", QUESTION))
    ollama.reply(LOYAL)
    answer = await agent.answer(Question("and the loyal ones?", conversation="c"))
    assert "how many customers" in said(ollama.requests[0])
    assert "ones" not in said(ollama.requests[1])
    assert (cells(answer), answer.plan.request) == ([(2,)], QUESTION)


async def test_a_rewrite_that_drops_a_condition_is_not_answered(agent, ollama):
    await agent.answer(Question("how many web orders", conversation="c"))
    ollama.reply(intent("data", "how many lingering orders"))
    answer = await agent.answer(Question("and the lingering ones?", conversation="c"))
    assert (answer.status, '"web"' in answer.text) == (Status.UNSURE, True)


async def test_the_chat_model_picks_the_source_when_the_words_do_not(market_file, tmp_path, ollama):
    other = sqlite_file(tmp_path, "CREATE TABLE pings (ms integer); INSERT INTO pings VALUES (8);")
    ollama.reply(intent("data", "is the network slow", source="db2"))
    ollama.reply("SELECT max(ms) FROM pings")
    async with agent_on(market_file, other, ollama=ollama) as agent:
        assert cells(await agent.answer(Question("is the network slow"))) == [(8,)]


@pytest.mark.parametrize(("prose", "sent"), [("Web leads with 4.", True), ("Web leads with 5.", False)])
async def test_a_summary_follows_the_table_only_if_its_figures_hold(agent, ollama, prose, sent):
    ollama.reply(prose)
    events = [event async for event in agent.ask(Question("orders by channel"))]
    assert isinstance(events[0], Answer)
    assert events[1:] == [Summary(prose)] * sent


async def test_a_direct_answer_does_not_wait_behind_a_model(agent, ollama):
    held = ollama.reply(LOYAL, hold=True)
    events = agent.ask(Question(QUESTION))
    assert isinstance(await anext(events), Progress)
    await asyncio.to_thread(held.arrived.wait, 30)
    assert cells(await agent.answer(Question("how many orders"))) == [(6,)]
    held.release()
    assert cells([event async for event in events][-1]) == [(2,)]


async def test_a_model_that_fails_gives_a_sentence(agent, ollama):
    ollama.reply(error=(500, "out of memory"))
    answer = await agent.answer(Question(QUESTION))
    assert (answer.status, "out of memory" in answer.text) == (Status.ERROR, True)
