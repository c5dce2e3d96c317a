import pytest

from agent.answer import Result
from agent.question import Question
from agent.sources.options import Limits
from agent.word.figures import is_supported
from tests.agent.market import NOW, agent_on, sqlite_file


@pytest.mark.parametrize(
    ("question", "text", "reading"),
    [
        (
            "orders today",
            "1 order today so far.",
            "count of orders, created Wed 18 Mar so far (Europe/Berlin)",
        ),
        ("how many customers", "3 customers.", "count of customers (not deleted)"),
        (
            "total revenue",
            "Revenue: 70.5",
            "sum of total_cents in orders where status <> 'cancelled', cents shown as whole units",
        ),
        ("what % of orders are cancelled", "16.67%", "percent of orders with status = 'cancelled'"),
        ("how many products have no reviews", "1 product.", "count of products with no reviews"),
        ("how many products have over 1 reviews", "1 product.", "count of products with over 1 reviews"),
        ("average rating", "Average rating: about 3.67", "average rating in reviews"),
        (
            "average rating in 2020",
            "Nothing matches in 2020, so there is no figure.",
            "average rating in reviews, created in 2020 (Europe/Berlin)",
        ),
    ],
)
async def test_code_states_the_figure_and_how_it_was_read(market_file, question, text, reading):
    async with agent_on(market_file) as agent:
        answer = await agent.answer(Question(question))
    assert (answer.text, answer.reading) == (text, reading)


@pytest.mark.parametrize(
    ("question", "reading"),
    [
        ("top 2 customers by orders", "count of orders where customers not deleted, per customer, top 2"),
        ("orders per month in 2026", "count of orders per month, created in 2026 so far (Europe/Berlin)"),
        ("orders per month", "count of orders per month of created_at"),
    ],
)
async def test_the_reading_says_each_thing_once(market_file, question, reading):
    async with agent_on(market_file) as agent:
        assert (await agent.answer(Question(question))).reading.split(" · ")[0] == reading


async def test_an_empty_answer_says_when_old_data_ends(market_file):
    async with agent_on(market_file, now=NOW.replace(month=6)) as agent:
        after, among = [await agent.answer(Question(f"orders in {month}")) for month in ("may", "january")]
    assert after.reading.endswith("the latest created_at is Wed 18 Mar 2026")
    assert (among.result.rows, "latest" in among.reading) == (((0,),), False)


async def test_a_large_table_is_not_scanned_for_its_end(tmp_path):
    sql = """CREATE TABLE pings (created_at timestamp); INSERT INTO pings
    WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100001) SELECT '2020-01-01 00:00:00' FROM n"""
    async with agent_on(sqlite_file(tmp_path, sql)) as agent:
        answer = await agent.answer(Question("pings today"))
    assert (answer.result.rows, "latest" in answer.reading) == (((0,),), False)


async def test_cut_and_cached_rows_and_a_corrected_word_are_disclosed(market_file):
    async with agent_on(market_file, limits=Limits(max_rows=2)) as agent:
        first, second = [await agent.answer(Question("list the ordres")) for _ in range(2)]
        fresh = await agent.answer(Question("list the orders", fresh=True))
    assert '"ordres" read as "order' in first.reading
    assert "cut short at 2 rows" in first.reading
    assert ["cached" in answer.reading for answer in (first, second, fresh)] == [False, True, False]


@pytest.mark.parametrize(
    ("prose", "is_true"),
    [
        ("Web leads with 40, and phone has 2.5.", True),
        ("There are 2 channels.", True),
        ("Web has 41.", False),
        ("Phone has 40.", False),
        ("Phone has the most.", False),
        ("Together they make 42.5.", False),
        ("Web has sixteen times as many.", False),
        ("See www.example.com for more.", False),
    ],
)
def test_prose_must_be_backed_by_the_rows(prose, is_true):
    assert is_supported(prose, Result(("channel", "orders"), (("web", 40), ("phone", 2.5)))) is is_true
