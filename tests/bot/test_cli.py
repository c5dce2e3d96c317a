import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.bot.program import ROWCALL, rowcall

HARD = "which writers seem to be losing their audience?"


def lines(*requests):
    return "".join(json.dumps(request) + "\n" for request in requests).encode()


def answers(done):
    assert done.returncode == 0
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_ask_shows_the_number_and_then_the_reading(demo_file):
    with closing(sqlite3.connect(demo_file)) as blog:
        [(tags,)] = blog.execute("SELECT count(*) FROM tags")
    done = rowcall("ask", "--db", demo_file, "how", "many", "tags?")
    assert done.returncode == 0
    assert str(tags) in done.stdout.splitlines()[0]
    assert "tags" in done.stdout.splitlines()[1]


def test_every_type_comes_out_of_postgres_as_json(postgres):
    query = """SELECT 1.10 AS a, 'NaN'::float8 AS a, DATE '2027-01-02', TIMESTAMPTZ '2027-01-02 09:00Z',
        INTERVAL '90 minutes', '\\xff'::bytea, ARRAY[1.5], '{"k": [1]}'::jsonb, NULL
        FROM generate_series(1, 3)"""
    [answer] = answers(
        rowcall("sql", "--db", postgres.create("SELECT 1"), "--json", "--max-rows", "2", query)
    )
    row = [
        "1.10",
        "NaN",
        "2027-01-02",
        "2027-01-02T09:00:00+00:00",
        "01:30:00",
        "\\xff",
        ["1.5"],
        {"k": [1]},
        None,
    ]
    assert (answer["rows"], answer["truncated"], answer["columns"][:2]) == ([row, row], True, ["a", "a"])


def test_a_batch_goes_on_after_bad_lines(demo_file):
    good = b'{"question": "how many tags?", "conversation": 1, "id": "a"}'
    bad = [b"how many tags?", b"[1]", b"{}", b'{"question": ["a"]}', b'{"question": "caf\xe9"}']
    bad += lines({"question": " "}, {"question": "why " * 300}).splitlines()
    stdin = b"\xef\xbb\xbf" + b"\r\n".join([good, b"", *bad, json.dumps({"question": HARD}).encode(), good])
    replies = answers(rowcall("ask", "--db", demo_file, "--no-model", "--batch", stdin=stdin))
    assert [reply["status"] for reply in replies] == [
        "answered",
        *["refused"] * len(bad),
        "unsure",
        "answered",
    ]


def test_a_batch_answers_each_line_before_the_next_is_written(demo_file):
    command = [ROWCALL, "sql", "--db", demo_file, "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for number in (1, 2):
            process.stdin.write(lines({"sql": f"SELECT {number}"}))
            assert json.loads(process.stdout.readline())["rows"] == [[number]]
    assert process.returncode == 0


def test_a_query_with_its_question_is_checked(demo_file):
    sql = "SELECT count(*) FROM likes"
    stdin = lines({"sql": sql}, {"sql": sql, "question": "how many likes yesterday?"})
    replies = answers(rowcall("sql", "--db", demo_file, "--batch", stdin=stdin))
    assert [reply["status"] for reply in replies] == ["answered", "unsure"]


def test_a_source_is_chosen_from_the_settings(demo_file):
    with closing(sqlite3.connect("other.db")) as other:
        other.executescript("CREATE TABLE tags (name); INSERT INTO tags VALUES ('theirs')")
    Path("my.toml").write_text(f"[sources.blog]\nurl = '{demo_file}'\n[sources.other]\nurl = 'other.db'")
    done = rowcall("sql", "--config", "my.toml", "--source", "other", "--json", "SELECT name FROM tags")
    assert answers(done)[0]["rows"] == [["theirs"]]


def test_an_unsure_answer_has_its_own_exit_code(demo_file):
    assert rowcall("ask", "--db", demo_file, "--no-model", HARD).returncode == 3


@pytest.mark.parametrize(
    ("arguments", "code", "says"),
    [
        (["ask", "q"], 1, "give --db URL"),
        (["ask", "--db", "DEMO"], 2, "Give either a question"),
        (["ask", "--db", "DEMO", ""], 4, "question"),
        (["ask", "--db", "DEMO", HARD], 1, "Ollama"),
        (["sql", "--db", "DEMO", "SELECT password_hash FROM users"], 4, "password_hash"),
        (["sql", "--db", "oracle://u:hunter2@localhost/app", "SELECT 1"], 1, "postgresql://"),
        (["chat", "--db", "postgresql://u:hunter2@127.0.0.1:PORT/app"], 1, "Can't connect"),
        (["serve", "--db", "DEMO"], 1, "add [slack] or [telegram]"),
    ],
)
def test_a_failure_is_one_line_and_an_exit_code(demo_file, closed_port, arguments, code, says):
    done = rowcall(*(demo_file if a == "DEMO" else a.replace("PORT", str(closed_port)) for a in arguments))
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (code, "")
    assert says in line
    assert "hunter2" not in line
