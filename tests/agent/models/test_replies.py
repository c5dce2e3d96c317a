import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.models.messages import Completion
from agent.models.replies import read_reply

QUERY = "SELECT name FROM pets"
SCHEMA = {
    "type": "object",
    "properties": {"sql": {"type": "string"}, "mood": {"type": "string", "enum": ["sure", "unsure"]}},
    "required": ["sql"],
}


def read(text, *, complete=True, arguments=None, wants_query=True, **details):
    return read_reply(Completion(text, arguments, complete), wants_query=wants_query, **details)


@pytest.mark.parametrize(
    "text",
    [
        f"  {QUERY}\n",
        f"<think>\nSELECT 1, or\n```sql\nSELECT 2\n```\n</think>\n\n{QUERY}",
        f"<think></think>{QUERY}",
        f"Maybe SELECT 1.\n</think>\n\n{QUERY}",
        f"```sql\n{QUERY}\n```",
        f"```\r\n{QUERY}\r\n```",
        f"```postgresql\n{QUERY}```",
        f"```sql {QUERY}```",
        f"```{QUERY}```",
        f"```sql\n{QUERY}",
        f"`{QUERY}`",
        f"{QUERY}\n```",
        f"{QUERY}\n```\nThis lists them.",
        f"Here is the query:\n\n{QUERY}",
        f"Select them like this:\n```sql\n{QUERY}\n```\nThis lists them.",
        f"Given\n```sql\nCREATE TABLE pets (name text)\n```\nuse\n```sql\n{QUERY}\n```",
        f"```sql\n{QUERY}\n```\nTo sort them:\n```sql\n{QUERY} ORDER BY 1\n```",
    ],
)
def test_the_query_is_taken_from_its_wrapping(text):
    assert read(text) == Completion(QUERY)


def test_prose_after_a_bare_query_is_dropped():
    assert read(f"{QUERY};\n\nThis lists them; all of them.").text == f"{QUERY};"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 1 FROM notes WHERE body LIKE '%<think>%' OR body = 'a</think>b'",
        "SELECT 1 FROM notes WHERE body LIKE '%```%' OR body LIKE '%```%'",
        "SELECT 1 FROM notes WHERE body LIKE '%```sql %'",
        "SELECT 1 FROM notes WHERE body = 'Done; Thanks'",
        """SELECT 1 FROM notes WHERE body @> '{"sql": "SELECT 2"}'""",
        "-- Note: SELECT twice\nWITH a AS (SELECT 1) SELECT * FROM a",
        "SELECT 1000000000000, '------------'",
        "SELECT 1; SELECT 2",
    ],
)
def test_a_plain_query_is_left_as_written(query):
    assert read(query, schema=SCHEMA) == Completion(query)


def test_small_talk_keeps_the_prose_around_a_fence():
    text = "Type this:\n```\nhelp\n```\nand see."
    assert read(text, wants_query=False).text == text


@pytest.mark.parametrize(
    "text",
    [
        f'{{"sql": "{QUERY}"}}',
        f'Sure!\n```json\n{{"sql": "{QUERY}"}}\n```',
        f'{{"sql": "```sql\n{QUERY}\n```"}}',
        f'<tool_call>\n{{"name": "run", "arguments": {{"sql": "{QUERY}"}}}}\n</tool_call>',
        f'<tool_call>{{"name": "run", "arguments": {{"sql": "{QUERY}"}}',
        f'[TOOL_CALLS][{{"name": "run", "arguments": {{"sql": "{QUERY}"}}}}]',
        f'{{"name": "run", "parameters": {{"sql": "{QUERY}"}}}}',
        f'{{"function": {{"name": "run", "arguments": "{{\\"sql\\": \\"{QUERY}\\"}}"}}}}',
        f"<function=run>\n<parameter=sql>\n{QUERY}\n</parameter>\n</function>",
        f'```tool_code\nrun(sql="{QUERY}")\n```',
        f"[run(sql='{QUERY}')]",
        f'<think>{{"sql": "SELECT 1"}}</think>{{"sql": "{QUERY}"}}',
    ],
)
def test_a_call_printed_as_text_is_accepted(text):
    assert read(text, schema=SCHEMA).arguments == {"sql": QUERY}


@pytest.mark.parametrize(
    "arguments", [{}, {"query": QUERY}, {"sql": 7}, {"sql": None}, {"sql": QUERY, "mood": "angry"}]
)
def test_arguments_that_do_not_fit_the_schema_are_not_passed_on(arguments):
    assert read("", arguments=arguments, schema=SCHEMA).arguments is None


def test_an_optional_argument_may_be_null():
    assert read("", arguments={"sql": QUERY, "mood": None}, schema=SCHEMA).arguments["sql"] == QUERY


@pytest.mark.parametrize(
    "text",
    [
        f"{QUERY} WHERE age > 1",
        f"```sql\n{QUERY} WHERE age > 1",
        f"{QUERY} WHERE name = 'a; B",
        f"{QUERY} /* a; b",
        f"{QUERY} -- a; b\nWHERE",
        f'{{"sql": "{QUERY}',
    ],
)
def test_a_cut_off_query_is_incomplete_even_if_it_would_run(text):
    reply = read(text, complete=False, schema=SCHEMA)
    assert (reply.complete, reply.arguments) == (False, None)


def test_unfinished_thinking_is_never_taken_for_the_answer():
    assert read(f"<think>Perhaps\n```sql\n{QUERY}\n```") == Completion("", complete=False)


@pytest.mark.parametrize("text", [f"```sql\n{QUERY};\n```\nThis query wi", f"{QUERY};\n" * 9 + "SEL"])
def test_a_cut_after_the_query_does_no_harm(text):
    assert read(text, complete=False) == Completion(f"{QUERY};")


def test_a_loop_is_shortened():
    assert read("SELECT" + " id," * 99 + " i", complete=False) == Completion("SELECT id,…", complete=False)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        (" name FROM pets", QUERY),
        ("name FROM pets", QUERY),
        (" selected FROM pets", "SELECT selected FROM pets"),
        (" (SELECT 1) + 2", "SELECT (SELECT 1) + 2"),
        (" name FROM pets;\n\nOr else:\n```sql\nSELECT 2\n```", f"{QUERY};"),
        (QUERY, QUERY),
        (f"Try:\n```sql\n{QUERY}\n```", QUERY),
        ("WITH a AS (SELECT 1) TABLE a", "WITH a AS (SELECT 1) TABLE a"),
    ],
)
def test_a_begun_reply_may_be_carried_on_or_started_again(text, query):
    assert read(text, prefill="SELECT").text == query


PIECES = ["```", "sql", "\n", " ", "<think>", "</think>", "{", "}", '"sql"', '"arguments"', ":", '"', "'"]
PIECES += ["SELECT", ";", "run(sql=", ")", "[", "]", "null", "1", "--", "/*", "\0", "\ud83d"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.booleans(), st.sampled_from(["", "SELECT"]))
def test_no_reply_breaks_the_reader(text, complete, prefill):
    reply = read(text, complete=complete, schema=SCHEMA, prefill=prefill)
    assert reply.arguments is None or isinstance(reply.arguments["sql"], str)
