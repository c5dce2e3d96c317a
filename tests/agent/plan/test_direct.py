"""Questions that need no model. Every expected answer is worked out by hand from market.sql."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.answer import Route, Status
from agent.question import Question, Rights
from tests.agent.market import MARKET, agent_on, cells, sqlite_file

ANSWERS = {
    "how many orders?": [(6,)],
    "orders today": [(1,)],  # in Berlin
    "how many orders last week": [(3,)],  # to its last second
    "How many ORDERS did we get yesterday?! 🙂": [(1,)],
    "hey, could you tell me how many purchases we had in february? thanks": [(1,)],
    "how many ordres this week": [(2,)],
    "how many orders shipped last week": [(1,)],  # by shipped_at
    "how many orders haven’t shipped": [(3,)],  # the cancelled one never will
    "how many web or phone orders this month": [(5,)],
    "how many non-web orders": [(2,)],
    "how many orders over $20": [(2,)],
    "how many customers": [(3,)],  # one is deleted
    "how many deleted customers": [(1,)],
    "how many german customers": [(2,)],
    "new customers this week": [(1,)],
    "how many orders did Ben O'Hara place": [(2,)],
    "how many customers have no orders": [(1,)],
    "how many customers ordered this week": [(1,)],
    "how many customers have more than 2 orders": [(1,)],
    "how many different channels": [(2,)],
    "revenue last week": [(15.0,)],  # less the cancelled order
    "how much did we make yesterday": [(20.0,)],
    "average order": [(28.25,)],
    "total packing hours": [(3.0,)],
    "total views": [(100,)],
    "highest price": [(20.0,)],
    "average rating of the tin mug": [(3.0,)],
    "what % of orders are cancelled": [(16.67,)],
    "orders by channel": [("web", 4), ("phone", 2)],
    "reviews per product": [("Tin Mug", 2), ("Oak Tray", 1)],
    "orders per day this week": [("2026-03-17", 1), ("2026-03-18", 1)],
    "monthly orders": [("2026-02-01", 1), ("2026-03-01", 5)],
    "orders this week vs last week": [(2, 3)],
    "web vs phone orders": [(4, 2)],
    "which customer has the most orders": [("Ada Quill", 3)],
    "which product has the fewest reviews": [("Hand Trowel", 0)],
    "top 2 products by views": [("Tin Mug", 50), ("Oak Tray", 30)],
    "best rated product": [("Oak Tray", 5.0)],
    "most common status": [("paid", 3)],
    "what is the price of the “Hand Trowel”?": [(12.5,)],
    "orders in february vs march 2025": [(0, 0)],
    "revenue by channel for german customers": [("web", 40.5), ("phone", 10.0)],
    "how many orders in february that were shipped": [(1,)],  # though in March
    "which month had the most orders": [("2026-03-01", 5)],
    "which month had the highest revenue": [("2026-03-01", 45.5)],
    "names of products cheaper than 15": [("Tin Mug",), ("Hand Trowel",)],
}

AS_EPOCHS = MARKET.replace("timestamp", "integer")
AS_EPOCHS = re.sub(r"'2\d{3}-[^']*'", r"CAST(strftime('%s', \g<0>) AS integer)", AS_EPOCHS)
AS_ISO_TEXT = re.sub(r"'(2\d{3}-\S+) (\S{8})'", r"'\1T\2.000Z'", MARKET.replace("timestamp", "text"))


def in_style(tables, columns):
    """The same data as another framework would name it."""
    sql = re.sub(r"\b(customers|products|orders|order_items|reviews)\b", lambda name: tables(name[0]), MARKET)
    return re.sub(r"\b[a-z]+_(?:id|at|cents|count|minutes|hash)\b", lambda name: columns(name[0]), sql)


def camel(name):
    return re.sub(r"_(.)", lambda letter: letter[1].upper(), name)


STYLES = {
    "rails": MARKET,
    "zoned": MARKET.replace("timestamp", "timestamptz"),
    "prisma": in_style(lambda name: f'"{camel(name.capitalize())[:-1]}"', lambda name: f'"{camel(name)}"'),
    "django": in_style(lambda name: "store_" + name.replace("_", "")[:-1], str),
}


async def wrong_answers(url):
    async with agent_on(url) as agent:
        answers = {question: await agent.answer(Question(question)) for question in ANSWERS}
    return {
        question: (answer.text, answer.sql, cells(answer))
        for question, answer in answers.items()
        if (answer.status, answer.route, cells(answer)) != (Status.ANSWERED, Route.DIRECT, ANSWERS[question])
    }


@pytest.mark.parametrize("style", STYLES)
async def test_the_answers_hold_in_each_naming_style(postgres, style):
    assert await wrong_answers(postgres.create(STYLES[style])) == {}


@pytest.mark.parametrize("sql", [MARKET, AS_EPOCHS, AS_ISO_TEXT], ids=["text", "epoch", "iso"])
async def test_the_answers_hold_however_sqlite_stores_times(tmp_path, sql):
    assert await wrong_answers(sqlite_file(tmp_path, sql)) == {}


@pytest.mark.parametrize(
    "question",
    [
        "how many repeat customers",  # a word is not understood
        "how many views yesterday",  # a counter keeps no history
        "what did we spend last week",  # not the same as what we took
        "how many orders are web and phone",
        "how many customers did we have in january",  # not those added then
        "what's our total?",
        "top products",
        "which customer has the most orders per channel",
        "average number of orders",
        "how many orders were cancelled last week",  # when they were is not stored
        "how many customers came last week",
        "how many items yesterday",  # the rows, or their quantities?
        "which products are over price",
        "how many unique reviews",
        "what % of orders shipped last week were shipped",
        "latest customer with a cancelled order",
        "what is in order 3",
        "list the status and created at of orders",
        "average revenue per customer",  # of each one's total, not of single orders
        "which month had the fewest orders",  # an empty one has no row
        "customers who haven't shipped an order this week",
        "reviews of the newest product",  # not the newest reviews
        "products with under 2 quantity",  # in one line, or in all?
        "which day is busiest for orders",  # of the week
        "which customers had more orders this week than last week",
        "what is the password hash of Ada Quill",
    ],
)
async def test_a_doubtful_question_is_not_answered_directly(market_file, question):
    async with agent_on(market_file) as agent:
        answer = await agent.answer(Question(question))
    assert (answer.status, answer.result.rows) == (Status.UNSURE, ())


async def test_follow_ups_are_written_out_by_code(market_file):
    turns = {
        "how many orders this week?": [(2,)],
        "and last week?": [(3,)],
        "only web": [(2,)],
        "what about phone": [(1,)],
        "how many reviews this week": [(1,)],
        "by rating": [(4, 1)],
    }
    async with agent_on(market_file) as agent:
        answers = [await agent.answer(Question(text, conversation="c")) for text in turns]
        stranger = await agent.answer(Question("and last week?", conversation="other"))
    assert [cells(answer) for answer in answers] == list(turns.values())
    assert stranger.status is Status.UNSURE


@pytest.mark.parametrize(
    ("before", "question", "rows"),
    [
        ("how many reviews", "highest price", [(20.0,)]),
        ("revenue yesterday", "total revenue", [(70.5,)]),
        ("orders this week", "how much did we make yesterday", [(20.0,)]),
        ("orders this week", "price of the tin mug", [(5.0,)]),
        ("kitchen products", "highest price", []),  # of those, or of all?
    ],
)
async def test_a_whole_question_needs_no_model_in_mid_conversation(market_file, before, question, rows):
    async with agent_on(market_file) as agent:
        await agent.answer(Question(before, conversation="c"))
        assert cells(await agent.answer(Question(question, conversation="c"))) == rows


@pytest.mark.parametrize(
    ("before", "fragment", "request_"),
    [
        ("orders in 2025", "and Q4?", "orders in Q4 2025"),
        ("orders in june 2024", "what about July", "orders in July 2024"),
        ("orders in june 2024", "and the month before?", "orders in May 2024"),
        ("orders in december 2024", "and january?", "orders in january 2025"),
        ("orders last week", "and the week before", "orders from 2026-03-02 to 2026-03-08"),
        ("orders last week", "and in january?", "orders january"),
        ("top 2 products by views", "what about the bottom 1?", "bottom 1 products by views"),
    ],
)
async def test_a_follow_up_keeps_what_it_does_not_change(market_file, before, fragment, request_):
    async with agent_on(market_file) as agent:
        await agent.answer(Question(before, conversation="c"))
        assert (await agent.answer(Question(fragment, conversation="c"))).plan.request == request_


WORKSHOP = """
CREATE TABLE users (id integer PRIMARY KEY, first_name text, last_name text, country text);
CREATE TABLE fitters (id integer PRIMARY KEY, user_id integer NOT NULL UNIQUE REFERENCES users);
CREATE TABLE makers (id integer PRIMARY KEY, name text, country text);
CREATE TABLE tools (id integer PRIMARY KEY, name text, maker_id integer REFERENCES makers, retired integer,
    sharp boolean, latency_ms integer, deleted_at timestamp);
CREATE TABLE tags (id integer PRIMARY KEY, name text, colour text);
CREATE TABLE tool_tags (tool_id integer REFERENCES tools, tag_id integer REFERENCES tags,
    PRIMARY KEY (tool_id, tag_id));
CREATE TABLE loans (id integer PRIMARY KEY, tool_id integer NOT NULL REFERENCES tools,
    fitter_id integer NOT NULL REFERENCES fitters, country text, fee real, discount real,
    cancelled_by text, created_at timestamp NOT NULL, cancelled_at timestamp);
CREATE TABLE fines (id integer PRIMARY KEY, loan_id integer REFERENCES loans, created_at timestamp NOT NULL);
INSERT INTO users VALUES (1, 'Ann', 'Day', 'Chad'), (2, 'June', 'Lund', 'Chad');
INSERT INTO fitters VALUES (7, 1), (8, 2);
INSERT INTO makers VALUES (1, 'Acme', 'Peru');
INSERT INTO tools VALUES (1, 'Saw', 1, 0, true, 5, NULL), (2, 'Awl', 1, 1, false, 5, NULL),
    (3, 'Vice', 1, 0, false, 5, NULL), (4, 'Gone', 1, 0, false, 5, '2026-01-01');
INSERT INTO tags VALUES (1, 'wood', 'red'), (2, 'hand', 'red');
INSERT INTO tool_tags VALUES (1, 1), (1, 2), (2, 2), (4, 1);
INSERT INTO loans VALUES (1, 1, 7, 'Peru', 1000000, 0.1, NULL, '2026-01-05 10:00', NULL),
    (2, 1, 7, 'Fiji', 0.01, 0.2, 'fitter', '2026-01-05 11:00', '2026-01-06 10:00'),
    (3, 2, 8, 'Fiji', 0.02, 0, 'owner', '2026-01-07 10:00', '2026-01-08 10:00');
"""
IN_THE_WORKSHOP = {
    "total fee": [(1000000.03,)],  # a real holds fewer digits than that
    "total fee by tag": [("hand", 1000000.03), ("wood", 1000000.01)],
    "loans by tag": [("hand", 3), ("wood", 2)],
    "which fitter has the most loans": [("Ann", "Day", 2)],
    "how many retired tools": [(1,)],
    "how many tools are not retired": [(2,)],
    "busiest day for loans": [("2026-01-05", 2)],  # not of Ann Day
    "loans cancelled by tool in january": [("Saw", 1), ("Awl", 1)],
    "names of tools with no loans in january": [("Vice",)],
    "tools per tag": [("hand", 2), ("wood", 1)],  # less the deleted one
    "loans in December vs January 2026": [(0, 3)],
    "how many loans in June and July 2025": [],  # not June Lund's
    "how many loans were cancelled by Ann Day": [],  # or by the owner, on her behalf
    "latency by maker": [],
    "total retired": [(1,)],
    "how many loans with no fines in january": [],  # whose January?
    "total fee by tag colour": [],  # a loan would count twice
    "total discount": [],
    "top tools by total fee in Peru": [],  # the loan's country, or the maker's?
    "what's sharp": [],
    "list everything tagged wood": [],
    "number of loans fitters cancelled in january": [],
}


async def test_links_profiles_flags_and_rates(postgres):
    async with agent_on(postgres.create(WORKSHOP)) as agent:
        answers = {text: set(cells(await agent.answer(Question(text)))) for text in IN_THE_WORKSHOP}
        nobody = await agent.answer(Question("how many loans does Ann Lund have"))
    assert answers == {text: set(rows) for text, rows in IN_THE_WORKSHOP.items()}
    assert nobody.text == "Nobody in users is named Ann Lund."


async def test_a_verb_may_mean_either_reference_to_a_person(tmp_path):
    sql = """CREATE TABLE users (id integer PRIMARY KEY, name text, role text);
    CREATE TABLE parcels (id integer PRIMARY KEY, user_id integer NOT NULL REFERENCES users, kilos integer,
        rider_id integer REFERENCES users, delivered_at timestamp, delivery_note text, created_at timestamp);
    INSERT INTO users VALUES (1, 'Ann', 'sender'), (2, 'Lee', 'rider'), (3, 'Max', 'rider');
    INSERT INTO parcels VALUES (1, 1, 4, 2, '2026-03-01 10:00:00', NULL, '2026-03-01 09:00:00');"""
    questions = [
        "how many parcels were delivered by Lee",
        "how many parcels did Lee deliver",
        "average kilos by rider",
    ]
    async with agent_on(sqlite_file(tmp_path, sql)) as agent:
        for text in questions:
            assert cells(await agent.answer(Question(text))) in ([], [(1,)], [("Lee", 4)]), text


@pytest.mark.parametrize(
    "turns",
    [
        ["how many orders last week", "how many were web?", "how many were paid?"],  # of all, or of those?
        ["how many web orders", "not web"],
        ["how many reviews last week", "on products"],
        ["overdue orders", "how many"],
    ],
)
async def test_a_follow_up_that_code_cannot_write_out_is_not_answered(market_file, turns):
    async with agent_on(market_file) as agent:
        *_, last = [await agent.answer(Question(text, conversation="c")) for text in turns]
    assert last.status is Status.UNSURE


FORUM = """
CREATE TABLE users (id integer PRIMARY KEY, name text);
CREATE TABLE posts (id integer PRIMARY KEY, user_id integer REFERENCES users, title text, writer_type text,
    budget_hours integer, hold_reason text, words_printed integer, created_at timestamp NOT NULL,
    printed_at timestamp);
CREATE TABLE likes (post_id integer REFERENCES posts, user_id integer REFERENCES users);
CREATE TABLE quizzes (id integer PRIMARY KEY, title text);
CREATE TABLE attempts (id integer PRIMARY KEY, learner_id integer REFERENCES users, score integer,
    quiz_id integer REFERENCES quizzes, passed boolean, created_at timestamp);
CREATE TABLE post_verdicts (id integer PRIMARY KEY, post_id integer REFERENCES posts, rating integer);
INSERT INTO users VALUES (1, 'Ann'), (2, 'Bo');
INSERT INTO posts VALUES (1, 1, 'Hi', 'user', 3, 'timing', 9, '2026-01-05 10:00', '2026-02-05 10:00'),
    (2, 1, 'Yo', 'robot', 3, 'timing', 9, '2026-01-05 10:00', NULL);
INSERT INTO likes VALUES (1, 2), (2, 2);
"""


async def test_a_word_with_a_likely_rival_sense_is_not_guessed(tmp_path):
    questions = [
        "which user got the most likes",
        "how many posts from users",
        "total hours",
        "lowest rated post",
        "total words printed in february",
        "average budget hours time",
        "learners who never passed",
    ]
    async with agent_on(sqlite_file(tmp_path, FORUM)) as agent:
        answers = {text: (await agent.answer(Question(text))).sql for text in questions}
        assert cells(await agent.answer(Question("which user has the most posts"))) == [("Ann", 2)]
    assert answers == dict.fromkeys(questions)


async def test_a_period_of_what_is_still_to_come_is_not_so_far(tmp_path):
    sql = "CREATE TABLE gigs (starts_at timestamp NOT NULL); INSERT INTO gigs VALUES ('2026-03-21 20:00:00');"
    async with agent_on(sqlite_file(tmp_path, sql)) as agent:
        assert (await agent.answer(Question("gigs this week"))).text == "1 gig this week."


async def test_a_name_that_two_tables_hold_is_of_the_owner(tmp_path):
    sql = """CREATE TABLE bands (id integer PRIMARY KEY, name text);
    INSERT INTO bands VALUES (1, 'Slow Tide');
    CREATE TABLE albums (id integer PRIMARY KEY, band_id integer REFERENCES bands (id), title text);
    INSERT INTO albums VALUES (1, 1, 'Slow Tide'), (2, 1, 'Ebb');"""
    async with agent_on(sqlite_file(tmp_path, sql)) as agent:
        assert cells(await agent.answer(Question("how many albums does Slow Tide have"))) == [(2,)]


async def test_those_who_have_left_are_not_among_how_many_we_have(tmp_path):
    sql = """CREATE TABLE members (id integer PRIMARY KEY, name text, left_on date);
    INSERT INTO members VALUES (1, 'a', NULL), (2, 'b', '2026-01-01'), (3, 'c', '2026-12-31');"""
    async with agent_on(sqlite_file(tmp_path, sql)) as agent:
        now, ever = [await agent.answer(Question(f"how many members {s}")) for s in ("do we have", "ever")]
    assert (cells(now), cells(ever)) == ([(2,)], [(3,)])
    assert "left_on has not come" in now.reading


async def test_what_is_called_off_or_deleted_is_not_counted(tmp_path):
    sql = """CREATE TABLE visits (id integer PRIMARY KEY, status text, starts_at timestamp NOT NULL);
    CREATE TABLE notes (id integer PRIMARY KEY, visit_id integer REFERENCES visits, deleted_at timestamp);
    INSERT INTO visits VALUES (1, 'booked', '2026-03-19 09:00:00'), (2, 'cancelled', '2026-03-19 10:00:00');
    INSERT INTO notes VALUES (1, 1, '2026-03-01 00:00:00'), (2, 2, NULL);"""
    questions = ["visits tomorrow", "cancelled visits tomorrow", "how many visits have no notes"]
    async with agent_on(sqlite_file(tmp_path, sql)) as agent:
        assert [cells(await agent.answer(Question(text))) for text in questions] == [[(1,)]] * 3


async def test_what_has_not_happened_goes_by_when_it_was_to(tmp_path):
    sql = """CREATE TABLE deliveries (status text, scheduled_on date NOT NULL, delivered_at timestamp);
    INSERT INTO deliveries VALUES ('failed', '2026-03-17', NULL), ('planned', '2026-03-19', NULL),
        ('planned', '2026-03-20', NULL), ('done', '2026-03-16', '2026-03-17 09:00:00');"""
    questions = ["deliveries yesterday", "failed deliveries yesterday", "deliveries tomorrow"]
    async with agent_on(sqlite_file(tmp_path, sql)) as agent:
        assert [cells(await agent.answer(Question(text))) for text in questions] == [[(1,)]] * 3


async def test_codes_and_units_in_comments_are_understood(postgres):
    sql = """CREATE TABLE votes (id integer PRIMARY KEY, value integer, stake integer);
    COMMENT ON COLUMN votes.value IS '1 = upvote, -1 = downvote'; COMMENT ON COLUMN votes.stake IS 'In cents';
    INSERT INTO votes VALUES (1, 1, 50), (2, -1, 250), (3, -1, 300);"""
    async with agent_on(postgres.create(sql)) as agent:
        answers = [await agent.answer(Question(text)) for text in ("how many downvotes", "highest stake")]
    assert [cells(answer) for answer in answers] == [[(2,)], [(3.0,)]]


async def test_a_value_that_is_not_stored_gives_no_zero(market_file):
    async with agent_on(market_file) as agent:
        answer = await agent.answer(Question('how many orders with channel "fax"'))
    assert answer.status is Status.DECLINED
    assert "web, phone" in answer.text


async def test_a_tie_for_first_place_names_no_winner(tmp_path):
    tied = MARKET + "INSERT INTO reviews VALUES (4, 1, 3, '2026-03-03 09:00:00');"
    async with agent_on(sqlite_file(tmp_path, tied)) as agent:
        answer = await agent.answer(Question("which product has the most reviews"))
    assert answer.status is Status.DECLINED
    assert sorted(cells(answer)) == [("Oak Tray", 2), ("Tin Mug", 2)]


async def test_two_readings_that_differ_are_offered_and_each_can_be_picked(market_file, tmp_path):
    other = sqlite_file(tmp_path, MARKET + "DELETE FROM reviews WHERE id > 1;")
    async with agent_on(market_file, other) as agent:
        asked_back = await agent.answer(Question("how many reviews"))
        picked = [await agent.answer(Question(choice)) for choice in asked_back.choices]
        narrowed = await agent.answer(Question("how many reviews", Rights(sources=("db2",))))
    assert asked_back.status is Status.CLARIFY
    assert [cells(answer) for answer in (*picked, narrowed)] == [[(3,)], [(1,)], [(1,)]]


async def test_a_date_that_could_be_two_is_asked_about(market_file):
    async with agent_on(market_file) as agent:
        answer = await agent.answer(Question("orders on 10/03/2026"))
        assert answer.choices == ("orders on 3 October 2026", "orders on 10 March 2026")
        assert cells(await agent.answer(Question(answer.choices[1]))) == [(1,)]


async def test_a_key_to_a_column_that_repeats_multiplies_no_rows(tmp_path):
    sql = """CREATE TABLE areas (region text, town text); INSERT INTO areas VALUES ('n', 'a'), ('n', 'b');
    CREATE TABLE calls (id integer PRIMARY KEY, region text REFERENCES areas (region));
    INSERT INTO calls VALUES (1, 'n');"""
    async with agent_on(sqlite_file(tmp_path, sql)) as agent:
        assert len((await agent.answer(Question("show all calls"))).result.rows) == 1


async def test_every_suggestion_is_answered(market_file):
    async with agent_on(market_file) as agent:
        questions = await agent.suggest(Rights())
        statuses = {(await agent.answer(Question(question))).status for question in questions}
    assert len(questions) >= 4
    assert statuses == {Status.ANSWERED}


WORDS = sorted({word for question in ANSWERS for word in question.split()} | {"'", '"', ";", "--", "\\", "%"})


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7), min_size=40, max_size=40))
async def test_no_jumble_of_known_words_is_an_error(market_file, jumbles):
    async with agent_on(market_file) as agent:
        for words in jumbles:
            answer = await agent.answer(Question(" ".join(words), conversation="c" * (len(words) % 2)))
            assert answer.status is not Status.ERROR, words
