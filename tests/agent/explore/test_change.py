from datetime import datetime

import pytest

from agent.answer import Status
from agent.explore.why import with_period_before
from agent.question import Question, Rights
from agent.read.times import resolve
from agent.read.window import Window
from tests.agent.market import BERLIN, NOW, agent_on, cells, sqlite_file

# By day in March: ads collapse on Tuesday the 17th; everything halves on the 11th.
COUNTS = {10: (20, 20), 11: (10, 10), 16: (20, 20), 17: (2, 20)}
ROWS = [
    f"'{channel}', '{('free', 'pro')[n % 2]}', 5, '2026-03-{day} 16:00:00'"
    for day, counts in COUNTS.items()
    for channel, count in zip(("ads", "search"), counts, strict=True)
    for n in range(count)
]
SIGNUPS = (
    "CREATE TABLE signups (id integer PRIMARY KEY, channel text, tier text, seats integer,"
    " created_at timestamp NOT NULL); INSERT INTO signups VALUES "
    + ", ".join(f"({n}, {row})" for n, row in enumerate(ROWS, 1))
)


@pytest.fixture
async def agent(tmp_path):
    async with agent_on(sqlite_file(tmp_path, SIGNUPS)) as agent:
        yield agent


@pytest.mark.parametrize("server", ["postgres", "mariadb", None])
async def test_code_finds_where_a_change_sits(request, server, tmp_path):
    url = request.getfixturevalue(server).create(SIGNUPS) if server else sqlite_file(tmp_path, SIGNUPS)
    async with agent_on(url) as agent:
        answer = await agent.answer(Question("why did signups drop on Tuesday?"))
    assert answer.text == (
        "It fell from 40 (Mon 16 Mar) to 22 (Tue 17 Mar). What stands out is channel = ads, from 20 to 2."
        " That is where the change sits, not its cause."
    )
    assert cells(answer) == [("all", 40, 22, -18), ("channel = ads", 20, 2, -18), ("tier = free", 20, 11, -9)]
    assert "GROUP BY channel" in answer.sql


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("why were there fewer signups yesterday", "It fell from 40"),
        ("what caused the drop in signups yesterday?", "It fell from 40"),
        ("why are signups down so much yesterday", "It fell from 40"),
        ("why did signups go up yesterday", "It did not rise: it fell from 40"),
        ("why did total seats fall yesterday", "channel = ads, from 100 to 10"),
        ("why did pro signups fall yesterday", "channel = ads, from 10 to 1"),
        ("why did signups drop on 11 March", "No group stands out"),
        ("why did average seats change yesterday", "It did not change"),
        ("why did signups drop today", "It did not change: 0"),  # Tuesday's came later in the day
        ("why did signups drop", "Over which period?"),
        ("why did grumpy signups drop yesterday", "I can't work that one out"),
        ("why did signups drop tomorrow", "I need a period and one figure"),
    ],
)
async def test_wordings(agent, question, expected):
    assert expected in (await agent.answer(Question(question))).text


def comments(before, after):
    """From the counts of each post on Monday and on Tuesday. The first two posts share a title."""
    said = {16: "Could you add the amounts in grams?", 17: "Made this last night and loved it."}
    rows = [
        f"{post}, 'thanks {day}', '{said[day]}', '2026-03-{day} 10:00:00'"
        for day, counts in ((16, before), (17, after))
        for post, count in enumerate(counts, 1)
        for _ in range(count)
    ]
    return (
        "CREATE TABLE posts (id integer PRIMARY KEY, title text);"
        "INSERT INTO posts VALUES (1, 'Ramen'), (2, 'Ramen'), (3, 'Laksa');"
        "CREATE TABLE comments (id integer PRIMARY KEY, post_id integer REFERENCES posts (id), body text,"
        " remark text, created_at timestamp NOT NULL); INSERT INTO comments VALUES "
        + ", ".join(f"({n}, {row})" for n, row in enumerate(rows, 1))
    )


@pytest.mark.parametrize("server", ["postgres", "mariadb", None])
async def test_a_reference_is_a_group_and_free_text_is_not(request, server, tmp_path):
    sql = comments((30, 20, 20), (2, 20, 20))
    url = request.getfixturevalue(server).create(sql) if server else sqlite_file(tmp_path, sql)
    async with agent_on(url) as agent:
        answer = await agent.answer(Question("why did comments drop yesterday?"))
    assert cells(answer) == [("all", 70, 42, -28), ("post = Ramen", 30, 2, -28)]


async def test_a_small_scattered_change_is_called_so(tmp_path):
    async with agent_on(sqlite_file(tmp_path, comments((8, 9, 9), (3, 7, 6)))) as agent:
        answer = await agent.answer(Question("why did comments drop yesterday?"))
    assert "A change this small may be chance. No group stands out" in answer.text


async def test_a_hidden_column_is_not_used(agent):
    answer = await agent.answer(
        Question("why did signups drop yesterday", Rights(hidden_columns=("channel",)))
    )
    assert answer.status is Status.ANSWERED
    assert "channel" not in repr(answer)


@pytest.mark.parametrize(
    ("phrase", "start", "end"),
    [
        ("last month", "2026-01-01", "2026-02-01"),
        ("this month", "2026-02-01", "2026-02-18 14:30"),
        ("this week", "2026-03-09", "2026-03-11 14:30"),
        ("last weekend", "2026-03-07", "2026-03-09"),
        ("this morning", "2026-03-17", "2026-03-17 12:00"),
    ],
)
def test_the_period_before(phrase, start, end):
    bounds = resolve(phrase, NOW)
    _, before = with_period_before(Window(start=bounds[0], end=bounds[1], phrase=phrase), NOW)
    expected = [datetime.fromisoformat(text).replace(tzinfo=BERLIN) for text in (start, end)]
    assert [before.start, before.end] == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("why did signups drop from 16 March to 22 March", "There are no rows after Tue 17 Mar 2026"),
        ("why did signups go up in March", "There are no rows before Tue 10 Mar 2026"),
    ],
)
async def test_a_period_that_the_data_does_not_fill_is_named(tmp_path, question, expected):
    more = "; INSERT INTO signups (created_at) SELECT '2026-03-13 09:00:00' FROM signups"
    async with agent_on(sqlite_file(tmp_path, SIGNUPS + more), now=NOW.replace(month=6)) as agent:
        assert expected in (await agent.answer(Question(question))).text
