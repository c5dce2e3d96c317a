from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from adapters.buttons import button_rows
from adapters.messages import Part, Reply, Style
from adapters.presenter import lay_out, paginate, present
from adapters.tables import draw_table, units
from agent.answer import Answer, Result, Status
from agent.plan.plan import Plan
from tests.adapters.strategies import replies, texts


def shown(answer, prefix="/ask "):
    return [part.text for part in lay_out(present(answer), 3000, prefix)]


def test_a_number_comes_first_and_needs_no_table():
    answer = Answer(
        Status.ANSWERED, "15 comments", reading="comments, today", result=Result(("n",), ((15,),))
    )
    assert shown(answer) == ["15 comments", "comments, today"]


def test_a_table_is_aligned_and_followed_by_its_reading():
    result = Result(("title", "likes"), (("Dal", 120), ("拉面", 7), (None, None)))
    table, reading = shown(Answer(Status.ANSWERED, "", reading="posts by likes", result=result))
    assert table.splitlines() == [
        "title  likes",
        "-----  -----",
        "Dal      120",
        "拉面       7",
        "NULL    NULL",
    ]
    assert reading == "posts by likes"


def labels(answer):
    return [[button.label for button in row] for row in button_rows(present(answer))]


def test_a_guess_is_offered_only_when_there_is_one():
    plan = Plan(source="blog", sql="SELECT 1")
    assert labels(Answer(Status.UNSURE, "Not sure.", plan=plan)) == [["Run the best guess", "Show SQL"]]
    assert labels(Answer(Status.UNSURE, "Not sure.")) == labels(Answer(Status.ANSWERED, "1", plan=plan)) == []


def test_choices_are_buttons_and_long_ones_are_numbered():
    short = Answer(Status.CLARIFY, "Which?", choices=("by likes", "by views"))
    assert (shown(short), labels(short)) == (["Which?"], [["by likes"], ["by views"]])
    long = Answer(Status.CLARIFY, "Which?", choices=("a" * 60, "b"))
    assert (shown(long), labels(long)) == (["Which?", f"1. {'a' * 60}\n2. b"], [["1", "2"]])


def test_rows_too_wide_for_a_phone_become_records():
    result = Result(("title", "author", "email", "views"), (("t" * 30, "a" * 19, "e" * 19, 1200),) * 12)
    records, cut = shown(Answer(Status.ANSWERED, "", result=result))
    assert (
        records.split("\n\n")[0]
        == f"title   {'t' * 30}\nauthor  {'a' * 19}\nemail   {'e' * 19}\nviews   1200"
    )
    assert cut == "Showing the first 10 of 12 rows."


def test_a_cut_table_says_so():
    result = Result(tuple(f"column_{n}" for n in range(200)), ((12345,) * 200,) * 100, truncated=True)
    table, cut = draw_table(result, 2000)
    heading, _, *rows = table.splitlines()
    assert cut == f"Showing the first {len(rows)} of 100+ rows and {len(heading.split())} of 200 columns."


def test_long_text_gives_way_to_numbers():
    table, cut = draw_table(Result(("body", "total"), (("word " * 40, 10**29),) * 2), 2000)
    row = table.splitlines()[2]
    assert row.endswith(f"…  {10**29}")
    assert cell_len(row) == 52
    assert not cut


def test_a_long_query_is_cut_and_says_so():
    code, note = lay_out(Reply(code="SELECT " + "1 + " * 2000 + "1"), 3000, "/")
    assert code.text.endswith("…")
    assert note.text == "Cut to fit one message."


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(replies)
def test_any_reply_fits_one_message(reply):
    parts = lay_out(reply, 3000, "/ask ")
    assert units("\n".join(part.text for part in parts)) <= 3000
    assert all(part.text.strip() for part in parts)
    assert not reply.table or Style.CODE in [part.style for part in parts]


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.lists(st.builds(Part, st.sampled_from(Style), texts), max_size=4), max_size=30))
def test_pages_fit_and_lose_no_part(sections):
    pages = paginate(sections)
    assert all(units("\n".join(part.text for part in page)) <= 3000 and 0 < len(page) < 50 for page in pages)
    assert sum(map(len, pages)) == sum(bool(part.text.strip()) for section in sections for part in section)
