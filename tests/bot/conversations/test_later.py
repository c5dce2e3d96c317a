"""An answer that is used again, after the day, a term or the sources have changed."""

from datetime import UTC, datetime, timedelta

from bot.cli.taught import export_lessons, import_lessons
from tests.bot.conversations.test_rights import as_admin

PREVIEW = "digest preview daily-100111"


async def test_no_source_answers_in_place_of_one_that_is_down(telegram, home, ollama):
    sources = {"prod": {"url": str(home / "gone.sqlite")}, "staging": {"url": str(telegram.file)}}
    await telegram.start(sources=sources, use_models=True, models={"host": ollama.url})
    doubt = await telegram.ask("how many orders")
    assert ("prod, which I can't reach" in doubt.text, "120" in doubt.text) == (True, False)
    picked = (await telegram.ask("1")).text
    assert ("120 orders" in picked, "from staging" in picked) == (True, True)
    for text in ("how many orders went through smoothly?", "digest add o; 08:00; orders"):
        assert "prod, which I can't reach" in (await as_admin(telegram, text)).text


async def test_a_saved_question_and_a_digest_follow_a_term_that_is_defined_anew(telegram, home):
    await telegram.start()
    await as_admin(telegram, "define bulk = orders where total > 100", "how many bulk orders", "right")
    await as_admin(telegram, "add to digest")
    await export_lessons(telegram.settings, file := home / "taught.toml")
    await as_admin(telegram, "define bulk = orders where total > 10")
    assert "110 orders" in (await telegram.ask("how many bulk orders")).text
    assert "Bulk orders: 110" in (await as_admin(telegram, PREVIEW)).text
    assert "redefined" in (await as_admin(telegram, "taught")).text
    await import_lessons(telegram.settings, file)
    assert "Broken" not in (await as_admin(telegram, "taught")).text


async def test_a_query_with_its_period_built_in_joins_no_digest(telegram):
    await telegram.start()
    sql = "SELECT count(*) / 7.0 FROM orders WHERE created_at >= :start AND created_at < :end"
    refusal = await as_admin(telegram, "orders a day last week", f"wrong: {sql}", "add to digest")
    assert "built in" in refusal.text


async def test_a_tie_shows_in_a_digest_whether_it_is_kept_as_a_phrase_or_as_sql(telegram):
    telegram.sql("UPDATE orders SET customer_id = 1 + id % 2")
    await telegram.start()
    await as_admin(telegram, "define keen = orders where total > 0")
    await as_admin(telegram, "which customer has the most orders", "add to digest")
    await as_admin(telegram, "which customer has the most keen orders", "right", "undefine keen")
    await as_admin(telegram, "add to digest")
    [digest] = await telegram.bot.book._store.digests()
    assert [bool(metric.sql) for metric in digest.definition.metrics] == [False, True]
    assert (await as_admin(telegram, PREVIEW)).text.count("no single one: 2 tie") == 2


async def test_a_bare_forget_removes_nothing(telegram):
    await telegram.start()
    assert "forget ID" in (await as_admin(telegram, "how many orders", "right", "forget")).text
    assert "how many orders" in (await as_admin(telegram, "taught")).text


async def test_an_old_answer_is_shared_with_its_date(slack):
    await slack.start()
    now = datetime(2020, 3, 1, 18, tzinfo=UTC)
    slack.bot.services.agent._databases._clock = lambda zone: now.astimezone(UTC)
    answer = await slack.ask("privately how many orders today")
    assert "20 orders today" in answer.text
    now += timedelta(days=2)
    assert "20 orders (Sun 1 Mar)." in (await slack.press(answer, "Share")).text
