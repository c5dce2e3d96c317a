from datetime import UTC, datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import psycopg
import pytest

from agent.agent import Agent
from agent.answer import Route, Status
from agent.cache.store import open_cache
from agent.errors import RefusedError
from agent.models.client import Models
from agent.models.options import ModelOptions
from agent.question import Question, Rights
from agent.read.glossary import Example, Glossary
from agent.sources.connect import open_source
from agent.sources.options import Limits, SourceOptions

GYM = """
CREATE TABLE members (id int PRIMARY KEY, name text, fee int, last_visit_at timestamptz);
INSERT INTO members VALUES
    (1, 'Ada', 30, '2026-03-10 09:00Z'), (2, 'Bo', 30, '2026-03-10 10:00Z'),
    (3, 'Cy', 5, '2026-02-20 09:00Z');
"""
WITHIN = "FROM members WHERE last_visit_at >= :start AND last_visit_at < :end"


@pytest.fixture
async def gym(postgres, ollama, monkeypatch):
    monkeypatch.setattr("agent.sources.source.CHECK_EVERY_S", 0)
    monkeypatch.setattr("agent.sources.source.CHECK_PATIENCE_S", 30)
    gym = SimpleNamespace(url=postgres.create(GYM), taught=Glossary())
    zone, now = ZoneInfo("UTC"), datetime(2026, 3, 11, 12, tzinfo=UTC)
    source = open_source("gym", SourceOptions(url=gym.url), Limits(), zone)
    models = Models(ModelOptions(host=ollama.url))

    async def glossary():
        return gym.taught

    async def teach(question, sql, ranked_by=None):
        gym.taught = Glossary(
            examples=[await agent.teaching.approve(Example(question=question, sql=sql), Rights(), ranked_by)]
        )

    gym.glossary, gym.teach = glossary, teach
    agent = Agent([source], models, open_cache(None), zone, clock=now.astimezone, taught=gym)
    gym.ask = lambda text, rights=Rights(): agent.answer(Question(text, rights))
    yield gym
    await source.close()
    await models.close()


async def test_a_saved_question_takes_any_window_and_is_an_example_for_others(gym, ollama):
    await gym.teach("regulars' fees yesterday", f"SELECT sum(fee) {WITHIN}")
    answer = await gym.ask("Regulars’ fees last month?")
    assert (answer.route, answer.result.rows, answer.model_calls) == (Route.SAVED, ((5,),), 0)
    await gym.ask("what is the typical fee of members who are regulars?")
    assert f"SELECT sum(fee) {WITHIN}" in str(ollama.requests)


async def test_a_windows_preposition_is_no_part_of_the_question_but_a_verbs_is(gym):
    await gym.teach("who checked in yesterday?", f"SELECT name {WITHIN}")
    for when in ("in today", "in on 20 February", "in during February", "in over the last 30 days"):
        assert (await gym.ask(f"who checked {when}?")).route is Route.SAVED, when
    for when in ("yesterday", "in February"):
        assert (await gym.ask(f"who checked {when}?")).route is not Route.SAVED, when


async def test_a_query_that_is_bound_to_its_window_is_not_run_for_another(gym):
    await gym.teach("footfall last week", f"SELECT count(*) / 7.0 {WITHIN}")
    assert (await gym.ask("footfall last week")).route is Route.SAVED
    assert (await gym.ask("footfall last month")).route is not Route.SAVED
    with pytest.raises(RefusedError, match="fixed date"):
        await gym.teach("footfall today", "SELECT count(*) FROM members WHERE last_visit_at >= '2026-03-11'")


async def test_a_saved_ranking_still_tells_of_a_tie(gym):
    await gym.teach("our whale", "SELECT name, fee FROM members ORDER BY fee DESC LIMIT 1", ranked_by=1)
    assert "2 tie" in (await gym.ask("our whale")).text


@pytest.mark.parametrize("change", ["ALTER fee TYPE text", "RENAME fee TO dues", "RENAME TO people"])
async def test_a_broken_one_is_reported_and_its_cause_kept_from_a_chat_with_fewer_rights(gym, change):
    await gym.teach("top whack", "SELECT max(fee) FROM members")
    with psycopg.connect(gym.url, autocommit=True) as connection:
        connection.execute(f"ALTER TABLE members {change}")
    full, fewer = await gym.ask("top whack"), await gym.ask("top whack", Rights(hidden_columns=("fee",)))
    assert (full.status, full.result.rows, "members.fee" in full.text) == (Status.ERROR, (), True)
    assert ("no longer fits" in fewer.text, "fee" in fewer.text) == (True, False)


async def test_one_that_reads_what_a_chat_may_not_see_is_passed_over(gym):
    await gym.teach("how many members?", "SELECT count(*) FROM members WHERE fee > 10")
    answers = [await gym.ask("how many members?", Rights(hidden_columns=hidden)) for hidden in ((), ("fee",))]
    assert [(a.route, a.result.rows) for a in answers] == [(Route.SAVED, ((2,),)), (Route.DIRECT, ((3,),))]
