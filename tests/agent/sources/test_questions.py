"""Whole questions on every source, asked in Berlin. The answers are worked out from the rows here."""

import gc
import weakref
from datetime import datetime

import pytest

from agent.answer import Route, Status
from agent.errors import RefusedError
from agent.question import Question, Rights
from tests.agent.market import BERLIN, agent_on, cells, sqlite_file

# In UTC. Berlin's clocks went forward at 01:00 on Sunday 29 March.
SCRIPT = r"""
    CREATE TABLE visits (id int PRIMARY KEY, "group" text, minutes int, created_at timestamp NOT NULL);
    INSERT INTO visits VALUES
        (1, 'north', 10, '2025-12-31 23:30:00'), (2, 'north', NULL, '2026-03-27 22:30:00'),
        (3, 'south', 30, '2026-03-29 21:59:59'), (4, 'north', 40, '2026-03-29 22:00:00'),
        (5, 'south', 50, '2026-03-31 22:30:00'), (6, 'north', 60, '2026-04-01 08:00:00')
"""
NOW = datetime(2026, 4, 1, 14, 30, tzinfo=BERLIN)
ANSWERS = {
    "how many visits today": [(2,)],
    "how many visits last week": [(2,)],
    "visits this week vs last week": [(3, 2)],
    "visits per day in march": [("2026-03-27", 1), ("2026-03-29", 1), ("2026-03-30", 1)],
    "weekly visits": [("2025-12-29", 1), ("2026-03-23", 2), ("2026-03-30", 3)],
    "monthly visits": [("2026-01-01", 1), ("2026-03-01", 3), ("2026-04-01", 2)],
    "visits per quarter": [("2026-01-01", 4), ("2026-04-01", 2)],
    "visits per year": [("2026-01-01", 6)],
    "what % of visits are south": [(33.33,)],
    "north vs south visits": [(4, 2)],
}


async def test_windows_and_trends_follow_the_local_clock(create):
    async with agent_on(create(SCRIPT), now=NOW) as agent:
        answers = {question: await agent.answer(Question(question)) for question in ANSWERS}
    assert {question: cells(answer) for question, answer in answers.items()} == ANSWERS
    assert {(answer.status, answer.route) for answer in answers.values()} == {(Status.ANSWERED, Route.DIRECT)}


async def test_a_missing_value_is_not_the_lowest(create):
    async with agent_on(create(SCRIPT), now=NOW) as agent:
        answer = await agent.answer(Question("bottom 2 visits by minutes"))
    assert [row[answer.result.columns.index("minutes")] for row in cells(answer)] == [10, 30]
    assert "bottom 2 by minutes" in answer.reading
    assert "NULL" not in answer.reading


async def test_an_old_catalog_is_let_go(tmp_path, monkeypatch):
    monkeypatch.setattr("agent.sources.source.CHECK_EVERY_S", 0)
    monkeypatch.setattr("agent.sources.source.CHECK_PATIENCE_S", 30)
    async with agent_on(sqlite_file(tmp_path)) as agent:
        assert (await agent.answer(Question("orders today"))).result.rows
        old = weakref.ref((await agent.catalogs(Rights()))["db1"])
        sqlite_file(tmp_path, "CREATE TABLE notes (id integer)")
        assert (await agent.answer(Question("how many notes"))).result.rows
        gc.collect()
        assert old() is None


async def test_a_deletion_mark_that_the_source_hides_withholds_the_count(tmp_path):
    async with agent_on(sqlite_file(tmp_path), hide_columns=("deleted_at",)) as agent:
        answers = [
            await agent.answer(Question("how many customers")),
            await agent.answer(Question("why did new customers drop yesterday")),
            await agent.run_sql("SELECT count(*) FROM customers", question="how many customers"),
        ]
        with pytest.raises(RefusedError, match="deleted rows"):
            await agent.plan_metric("new customers", Rights(), over_period=True)
    assert [("deleted rows" in answer.text, answer.result.rows) for answer in answers] == [(True, ())] * 3
