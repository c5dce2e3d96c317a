"""The model's steps are scripted, so this tests logic alone."""

import json

import pytest

from agent.answer import Route, Status
from agent.explore.options import ExploreOptions
from agent.question import Question
from tests.agent.equipped import choose, equipped
from tests.agent.market import MARKET, cells, sqlite_file

WHY = Question("why are orders so sluggish")
BY_CHANNEL = ("query", "SELECT channel, count(*) AS orders FROM orders GROUP BY channel ORDER BY channel")


def script(ollama, *steps):
    for action, text in steps:
        ollama.reply(json.dumps({"action": action, "text": text}))


@pytest.fixture
async def agent(market_file, ollama):
    async with equipped(market_file, ollama, exploring=ExploreOptions()) as agent:
        yield agent


async def test_it_looks_around_reads_its_errors_and_cites_its_queries(agent, ollama):
    mistakes = [("query", "DELETE FROM orders"), ("query", "SELECT password_hash FROM customers")]
    conclusion = "web has 4 orders, and phone has 2."
    script(ollama, ("tables", ""), ("describe", "customers"), *mistakes, BY_CHANNEL, ("conclude", conclusion))
    status = []
    answer = await agent.answer(WHY, status.append)
    assert (answer.text, answer.route, cells(answer)) == (
        conclusion,
        Route.EXPLORED,
        [("phone", 2), ("web", 4)],
    )
    assert "[1] count of orders per channel" in answer.reading
    assert "GROUP BY channel" in answer.sql
    assert "Step 5 of at most 8: running a query" in status
    tables, described, write, secret, _ = (r["messages"][-1]["content"] for r in ollama.requests[1:])
    assert "order_items" in tables
    assert "Ada Quill" in described
    assert "password" not in described
    assert write.startswith("Error:")
    assert "hidden" in secret


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([BY_CHANNEL, ("conclude", "web has 77 orders.")], "don't bear out"),
        ([BY_CHANNEL, ("conclude", "phone has 4 orders.")], "don't bear out"),
        ([BY_CHANNEL, ("conclude", "It is because phone has 2.")], "named a cause"),
        ([("query", "SELECT 77"), ("conclude", "There are 77.")], "concluded nothing"),
        (
            [BY_CHANNEL, ("query", "SELECT count(*) FROM orders"), ("conclude", "web has 6.")],
            "don't bear out",
        ),
        ([BY_CHANNEL, BY_CHANNEL], "repeat"),
        ([("tables", str(n)) for n in range(8)], "8 steps"),
        ([("dance", "")], "no step"),
    ],
)
async def test_it_is_unsure_rather_than_wrong(agent, ollama, steps, reason):
    script(ollama, *steps)
    answer = await agent.answer(WHY)
    assert (answer.status, answer.result.rows, answer.model_calls) == (Status.UNSURE, (), len(steps))
    assert reason in answer.text


async def test_the_time_runs_out(market_file, ollama):
    held = ollama.reply(hold=True)
    async with equipped(market_file, ollama, exploring=ExploreOptions(time_budget_s=0.2)) as agent:
        assert "0.2 s allowed ran out" in (await agent.answer(WHY)).text
    held.release()


async def test_it_is_off_until_configured(market_file, ollama):
    async with equipped(market_file, ollama) as agent:
        assert "[explore]" in (await agent.answer(Question("how many orders", deeper=True))).text
        assert "not sure" in (await agent.answer(Question("why did grumpy orders drop yesterday"))).text
    assert not ollama.requests


async def test_a_schema_too_large_to_pick_from(tmp_path, ollama):
    filler = "".join(f"CREATE TABLE ledger_{n} (id integer PRIMARY KEY);" for n in range(30))
    choose(ollama, None)
    script(ollama, ("query", "SELECT count(*) FROM reviews"), ("conclude", "There are 3."))
    async with equipped(sqlite_file(tmp_path, MARKET + filler), ollama, exploring=ExploreOptions()) as agent:
        answer = await agent.answer(Question("how many zingers"))
    assert (answer.route, answer.text) == (Route.EXPLORED, "There are 3.")
