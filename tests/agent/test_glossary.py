import pytest

from agent.answer import Route, Status
from agent.errors import RowcallError
from agent.question import Question, Rights
from agent.read.glossary import Glossary
from tests.agent.market import agent_on, cells

GLOSSARY = {
    "synonyms": {"wares": "products", "bench time": "orders.packing_minutes", "hotline": "phone"},
    "filters": {
        "chunky": {"table": "orders", "sql": "total_cents >= 2000"},
        "big order": {"table": "orders", "sql": "total_cents > 9000"},
    },
    "measures": {
        "margin": {"table": "orders", "sql": "sum(total_cents) * 0.001"},
        "takings": {"table": "orders", "sql": "sum(total_cents)"},
    },
    "time_columns": {"orders": "shipped_at"},
    "examples": [
        {
            "question": "how did we do today?",
            "sql": "SELECT count(*) FROM reviews WHERE created_at >= :start AND created_at < :end",
        }
    ],
}


async def test_the_direct_route_uses_every_kind_of_entry(market_file):
    expected = {
        "how many wares": [(3,)],
        "total bench time": [(180,)],
        "how many hotline orders": [(2,)],
        "how many chunky orders": [(3,)],
        "margin by channel": [("web", 13.95), ("phone", 3.0)],
        "orders last week": [(1,)],
        "how many big orders": [(1,)],
        "takings last week": [(2500,)],
    }
    async with agent_on(market_file, glossary=GLOSSARY) as agent:
        await agent.teaching.check_glossary(Glossary(**GLOSSARY))
        assert {question: cells(await agent.answer(Question(question))) for question in expected} == expected


async def test_an_example_serves_as_a_metric_unless_its_period_is_built_in(market_file):
    count = "SELECT count(*) FROM reviews WHERE created_at >= :start AND created_at < :end"
    examples = [
        {"question": "how many first orders today?", "sql": count},
        {"question": "hourly pace yesterday", "sql": count.replace("(*)", "(*) / 24.0")},
    ]
    async with agent_on(market_file, glossary={"examples": examples}) as agent:
        assert (await agent.plan_metric("first orders", Rights(), over_period=True)).sql == count
        with pytest.raises(RowcallError, match="can't work out"):
            await agent.plan_metric("hourly pace", Rights(), over_period=True)


async def test_an_example_answers_for_any_window(market_file):
    async with agent_on(market_file, glossary=GLOSSARY) as agent:
        await agent.answer(Question("how many orders", conversation="c"))
        answer = await agent.answer(Question("How did we do this month", conversation="c"))
    assert (answer.route, cells(answer)) == (Route.SAVED, [(3,)])


async def test_the_model_is_told_a_term_and_held_to_it(market_file, ollama):
    ollama.reply("SELECT count(*) FROM orders")
    ollama.reply("SELECT count(*) FROM orders WHERE total_cents >= 2000")
    async with agent_on(market_file, ollama=ollama, glossary=GLOSSARY) as agent:
        answer = await agent.answer(Question("how many chunky orders landed"))
    first, repair = (request["messages"][-1]["content"] for request in ollama.requests)
    assert '"chunky" means total_cents >= 2000' in first
    assert "does not follow the glossary" in repair
    assert cells(answer) == [(3,)]


async def test_a_term_opens_no_hidden_column(market_file):
    async with agent_on(market_file, glossary=GLOSSARY) as agent:
        answer = await agent.answer(Question("margin by channel", Rights(hidden_columns=("total_cents",))))
    assert answer.status is not Status.ANSWERED


@pytest.mark.parametrize(
    ("glossary", "cause"),
    [
        ({"synonyms": {"wares": "prodcts"}}, "prodcts is no table"),
        ({"filters": {"big": {"table": "order", "sql": "1 = 1"}}}, "no table order"),
        ({"measures": {"margin": {"table": "orders", "sql": "sum(totl)"}}}, "totl"),
        ({"time_columns": {"orders": "status"}}, "no column of dates"),
        ({"units": {"weight": "kg"}}, "table.column"),
        ({"examples": [{"question": "wipe", "sql": "DELETE FROM orders"}]}, "wipe"),
    ],
)
async def test_an_entry_that_names_nothing_is_reported(market_file, glossary, cause):
    async with agent_on(market_file, glossary=glossary) as agent:
        with pytest.raises(RowcallError, match=cause):
            await agent.teaching.check_glossary(Glossary(**glossary))
