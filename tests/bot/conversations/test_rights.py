"""What one chat's rights, or a private answer, must keep from another chat."""

from datetime import UTC, datetime, timedelta

import pytest

from adapters.posts import TryLaterError


async def as_admin(team, *texts, **where):
    """The reply to the last."""
    return [await team.ask(text, user=team.BOSS, **where) for text in texts][-1]


async def test_a_hidden_term_is_refused_and_neither_quoted_nor_guessed_at(telegram, ollama):
    await telegram.start(use_models=True, models={"host": ollama.url})
    await as_admin(
        telegram,
        "define vip = customers where email = 'ada@example.com'",
        "define revenue = sum(amount) from salaries",
        "define clients = salaries",
    )
    for question in ("which customers look vip, frankly?", "revenue", "total sales", "how many clients"):
        text = (await telegram.ask(question, chat=telegram.SUPPORT)).text
        assert ("may not see" in text, "ada@" in text, "salaries" in text) == (True, False, False), question
    assert not ollama.requests
    assert "120 orders" in (await telegram.ask("how many orders", chat=telegram.SUPPORT)).text
    assert "987,654" in (await telegram.ask("revenue")).text


async def test_a_queued_digest_is_not_sent_once_the_rights_have_changed(telegram):
    async def down(*_):
        raise TryLaterError("down")

    await telegram.start()
    await as_admin(telegram, "digest add pay; 08:00; SELECT sum(amount) FROM salaries")
    telegram.bot.book._chats.senders["telegram"].send = down
    await telegram.bot.book.send("pay")
    await telegram.start(rights={"fewer": {"chats": [telegram.OPS], "tables": ["orders"]}})
    telegram.bot.book.courier._clock = lambda: datetime.now(UTC) + timedelta(minutes=2)
    since = len(telegram.fake.shown)
    await telegram.bot.book.courier.deliver_to([f"telegram:{telegram.OPS}"])
    assert telegram.fake.shown[since:] == []
    assert "rights changed" in (await as_admin(telegram, "digest list")).text


async def test_a_preview_that_fails_here_is_private(telegram):
    await telegram.start()
    await as_admin(telegram, "digest add pay; 08:00; SELECT count(*) FROM salaries WHERE amount = 987654")
    assert (await as_admin(telegram, "digest preview pay")).public
    replies = await telegram.say("digest preview pay", user=telegram.BOSS, chat=telegram.SUPPORT)
    assert [reply.public for reply in replies if "salaries" in reply.text] == [False]


async def test_a_phrase_is_read_with_the_rights_of_each_destination(telegram):
    telegram.sql("CREATE TABLE clients (id INTEGER PRIMARY KEY); INSERT INTO clients VALUES (1)")
    await telegram.start()
    to = f"to: telegram:{telegram.OPS}"
    await as_admin(telegram, f"digest add c; 08:00; clients now; {to}", chat=telegram.SUPPORT)
    sent = await telegram.say("digest send c", user=telegram.BOSS)
    assert "1 client" in sent[0].text


@pytest.mark.parametrize("typed", [["wrong", "with amount over 5"], ["wrong: with amount over 5"], ["sql"]])
async def test_what_follows_a_private_answer_is_private(slack, typed):
    await slack.start()
    await slack.ask("privately total amount of salaries")
    replies = [await slack.ask(text) for text in typed]
    assert "salaries" in replies[-1].text
    assert not any(reply.public for reply in replies)
    assert (await slack.ask("how many orders?")).public


async def test_a_saved_question_is_not_replaced_from_a_chat_that_cannot_run_it(telegram):
    await telegram.start()
    correction = "wrong: SELECT count(*) FROM customers WHERE email IS NOT NULL"
    await as_admin(telegram, "how many customers", correction, "right")
    refusal = await as_admin(telegram, "how many customers", "right", chat=telegram.SUPPORT)
    assert ("other chats use" in refusal.text, "email" in refusal.text) == (True, False)
    assert "2 customers" in (await telegram.ask("how many customers")).text


async def test_a_table_whose_deletion_mark_is_hidden_is_not_counted(telegram):
    telegram.sql("ALTER TABLE customers ADD deleted_at TIMESTAMP")
    await telegram.start(rights={"few": {"chats": [telegram.SUPPORT], "hide_columns": ["deleted_at"]}})
    assert "deleted rows" in (await telegram.ask("how many customers", chat=telegram.SUPPORT)).text
    assert "orders." in (await telegram.ask("how many orders", chat=telegram.SUPPORT)).text
