import pytest

from agent.answer import Result
from agent.question import Question
from agent.sources.options import Limits
from agent.word.figures import is_supported
from tests.agent.market import agent_on


@pytest.mark.parametrize(
    ("question", "text", "reading"),
    [
        (
            "orders today",
            "1 order today so far.",
            "count of orders, created Wed 18 Mar so far (Europe/Berlin)",
        ),
        ("how many customers", "3 customers.", "count of customers (not deleted)"),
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
