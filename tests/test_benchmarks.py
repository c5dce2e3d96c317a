"""The benchmarks reach into the agent, and no type check covers them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agent.market import sqlite_file

CASE = {
    "db": "market",
    "question": "how many web orders",
    "gold": "SELECT count(*) FROM orders WHERE channel = 'web'",
}


@pytest.mark.parametrize("benchmark", ["accuracy", "checks"])
def test_it_runs_on_a_set_of_one_question(tmp_path, benchmark):
    for folder in ("questions", "databases/sqlite"):
        (tmp_path / folder).mkdir(parents=True)
    sqlite_file(tmp_path / "databases/sqlite")
    (questions := tmp_path / "questions/one.jsonl").write_text(json.dumps(CASE))
    command = [sys.executable, "-m", f"benchmarks.{benchmark}", questions]
    assert "right 1/1" in subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
