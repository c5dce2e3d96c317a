import tomllib

import pytest

from agent.errors import RowcallError
from agent.question import Question
from bot.cli.taught import export_lessons, import_lessons
from bot.wiring import open_services

ASKED = "how many orders on 1 March 2020?"
LATER = "How many orders on 4 March 2020"
PAID = "SELECT count(*) FROM orders WHERE status = ‘paid’ AND created_at >= :start AND created_at < :end"


async def teach(team, question=ASKED, sql=PAID):
    await team.say(question, user=team.BOSS)
    answer = await team.ask(f"wrong: ```{sql}```", user=team.BOSS)
    return await team.press(answer, "Right", user=team.BOSS)


async def in_private(team, text):
    return await team.ask(text, user=team.BOSS, chat=team.BOSS)


async def test_a_correction_in_words_waits_for_review_and_then_holds_for_any_day(team):
    await team.start()
    prompt = await team.press(await team.ask(ASKED), "Wrong")
    corrected = await team.ask("only paid ones", to=prompt)
    assert "15 orders" in corrected.text
    thanks, call = await team.press_all(corrected, "Right")
    assert ("reviewed" in thanks.text, "`review`" in call.text, call.public) == (True, True, False)
    assert "60 orders" in (await team.ask(LATER)).text
    assert "for admins" in (await team.ask("review")).text

    await team.start()
    review = await team.ask("review", user=team.BOSS)
    assert (ASKED in review.text, review.public) == (True, False)
    assert "for admins" in (await team.press(review, "Approve")).text
    assert "Nothing waits" in (await team.press(review, "Approve", user=team.BOSS)).text
    assert "45 orders" in (await team.ask(LATER)).text


async def test_anyone_can_dispute_a_saved_question_and_only_an_admin_can_remove_it(team):
    await team.start()
    before = await team.ask(LATER)
    assert "Saved" in (await teach(team)).text
    await team.press(before, "Wrong", user=team.BOSS)  # that answer was not the saved one's
    await team.press(await team.ask(LATER), "Wrong")
    assert "45 orders" in (await team.ask(LATER)).text
    await team.press(await in_private(team, "review"), "Keep", user=team.BOSS)
    assert "removed" in (await team.press(await team.ask(LATER), "Wrong", user=team.BOSS)).text
    assert "60 orders" in (await team.ask(LATER)).text


async def test_wrong_drops_a_cached_plan_at_once(telegram, ollama):
    await telegram.start(use_models=True, models={"host": ollama.url})
    question = "how many orders went through smoothly?"
    for status in ("paid", "refunded"):
        ollama.reply(f"SELECT count(*) AS orders FROM orders WHERE status = '{status}'")
    for _ in range(2):
        answer = await telegram.ask(question)
        assert "90 orders" in answer.text
    await telegram.press(answer, "Wrong")
    assert "30 orders" in (await telegram.ask(question)).text


async def test_terms_are_defined_listed_and_removed(team):
    await team.start()
    assert "for admins" in (await team.ask("define x = orders")).text
    for term, question, answer in (
        ("Bulk = orders where total > 100", "how many bulk orders?", "20 "),
        ("turnover as sum(total) from orders", "turnover on 1 March 2020", "210"),
        ("“patrons”: customers", "how many patrons?", "3 "),
    ):
        assert "From now on" in (await team.ask(f"define {term}", user=team.BOSS)).text
        assert answer in (await team.ask(question)).text
    for mistake in ("x = orders where nope", "x = unicorns", "x = orders where 1; DROP TABLE orders"):
        assert "can't define" in (await team.ask(f"define {mistake}", user=team.BOSS)).text
    listing = await team.ask("taught", user=team.BOSS)
    assert ("orders where total > 100" in listing.text, listing.public) == (True, False)
    await in_private(team, "undefine bulk")
    assert "20 " not in (await team.ask("how many bulk orders?")).text
    await in_private(team, "forget " + listing.text.partition("  patrons")[0][-8:])
    assert "patrons" not in (await in_private(team, "taught")).text


async def test_a_digest_follows_a_term_that_is_defined_anew(telegram):
    await telegram.start()
    await in_private(telegram, "define bulk = orders where total > 100")
    await in_private(telegram, "digest add big; 08:00; bulk orders now")
    await in_private(telegram, "define bulk = orders where total > 113")
    assert "7 bulk orders" in (await in_private(telegram, "digest preview big")).text.lower()


async def test_a_broken_question_is_reported_and_can_be_corrected(telegram):
    await telegram.start()
    await teach(telegram)
    telegram.sql("ALTER TABLE orders RENAME status TO state")
    await telegram.start()
    assert "no column orders.status" in (await telegram.ask(LATER)).text
    assert "Broken" in (await in_private(telegram, "taught")).text
    await teach(telegram, LATER, PAID.replace("status", "state"))
    assert "15 orders" in (await telegram.ask(ASKED)).text
    assert "Broken" not in (await in_private(telegram, "taught")).text


async def test_what_was_taught_reaches_ask_and_travels_as_a_file(telegram, home, postgres):
    await telegram.start()
    await teach(telegram)
    await in_private(telegram, 'define größe = orders where "total" > 100')
    await telegram.press(await telegram.ask("how many customers?"), "Right")  # not approved, so not exported
    await export_lessons(telegram.settings, file := home / "taught.toml")
    exported = file.read_text()
    assert [example["question"] for example in tomllib.loads(exported)["examples"]] == [ASKED]

    other = type(telegram.settings)(sources=telegram.settings.sources, store_url=postgres.create())
    file.write_text(exported.replace("FROM orders", "FROM nope"))
    with pytest.raises(RowcallError, match="Nothing was imported"):
        await import_lessons(other, file)
    file.write_text(exported, encoding="utf-8-sig", newline="\r\n")
    for _ in range(2):
        await import_lessons(other, file)
    await export_lessons(other, file)
    assert file.read_text() == exported

    (home / "copy.sqlite").write_bytes(telegram.file.read_bytes())
    for settings, count in ((telegram.settings, 45), (other, 45), (other.on_database("copy.sqlite"), 60)):
        async with open_services(settings, use_models=False) as services:
            assert (await services.agent.answer(Question(LATER))).result.rows == ((count,),)
