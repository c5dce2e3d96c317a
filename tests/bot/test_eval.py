import json
from datetime import date
from decimal import Decimal

import pytest

from agent.errors import RowcallError
from bot.evaluation.cases import read_cases
from bot.evaluation.matching import matches
from tests.agent.market import sqlite_file
from tests.bot.program import rowcall

CASES = [
    {"question": "how many orders", "gold": "SELECT count(*) FROM orders", "category": "counts"},
    {"question": "how many customers", "gold": ["SELECT 99", "SELECT 98"], "category": "counts"},
    {"question": "how many loyal customers", "gold": "SELECT 2", "category": "hard"},
    {"question": "who will win", "gold": []},
]


def write_cases(folder, cases):
    file = folder / "cases.jsonl"
    file.write_text("".join(json.dumps(case) + "\n" for case in cases))
    return file


def test_the_report_counts_by_category_and_the_threshold_sets_the_exit_code(tmp_path):
    command = ["eval", write_cases(tmp_path, CASES), "--db", sqlite_file(tmp_path), "--no-model"]
    strict, lenient = rowcall(*command), rowcall(*command, "--max-wrong", "50", "--min-right", "33")
    lines = [line.split() for line in strict.stdout.splitlines()]
    assert ["counts", "1", "1", "0"] in lines
    assert ["hard", "0", "0", "1"] in lines
    assert "Wrong, line 2: how many customers" in strict.stdout
    assert "Right: 1 of 3 answerable (33.3%). Wrong: 1 of 2 given (50.0%)." in strict.stdout
    assert (strict.returncode, lenient.returncode) == (3, 0)


def test_a_broken_gold_query_is_named(tmp_path):
    file = write_cases(tmp_path, [*CASES, {"question": "x", "gold": "SELECT nope FROM orders"}])
    done = rowcall("eval", file, "--db", sqlite_file(tmp_path), "--no-model")
    assert (done.returncode, "line 5" in done.stderr, done.stdout) == (1, True, "")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '\ufeff{"question": "wie viele?", "gold": "SELECT 1, 2"}\r\n\r\n'),
        ("a.csv", '\ufeffQuestion,Gold\r\nwie viele?,"SELECT 1, 2"\r\n,\r\n'),
        ("a.CSV", "question;gold;category\nwie viele? ;SELECT 1, 2;\n"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert [(case.question, case.gold) for case in read_cases(tmp_path / name)] == [
        ("wie viele?", ("SELECT 1, 2",))
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b'{"question": "x"}', "line 1: gold"),
        ("a.jsonl", b"\n[1]", "line 2: write one object"),
        ("a.jsonl", "{}".encode("utf-16"), "not UTF-8"),
        ("a.jsonl", b"", "no question"),
        ("a.csv", b"question,sql\n", "headings"),
        ("a.csv", b"question,gold\nx,SELECT 1, 2\n", "more cells"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RowcallError, match=cause):
        read_cases(tmp_path / name)


@pytest.mark.parametrize(
    ("answer", "gold", "prefix", "expected"),
    [
        ([("b", 9, 2), ("a", 9, 1)], [(1, "a"), (2, "b")], False, True),
        ([("a", 2), ("b", 1)], [("a", 1), ("b", 2)], False, False),
        ([(Decimal("3.333"), "2026-03-01")], [(3.33, date(2026, 3, 1))], False, True),
        ([("a",), ("b",)], [("a",)], False, False),
        ([("a",), ("b",)], [("a",)], True, True),
        ([("b",), ("a",)], [("a",), ("b",)], True, False),
        ([], [], False, True),
        ([(None,)], [(0,)], False, False),
    ],
)
def test_rows_match_whatever_their_order_and_extra_columns(answer, gold, prefix, expected):
    assert matches(answer, gold, prefix=prefix) is expected
