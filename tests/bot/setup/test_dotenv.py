import os

import pytest

from agent.errors import RowcallError
from bot.settings.load import load_settings
from tests.bot.program import rowcall


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("ROWCALL_TELEGRAM__TOKEN: 1:hunter2", "NAME='value'"),
        ("ROWCALL_TELEGRAM__TOKEN='1:hunter2", "NAME='value'"),
        ("ROWCALL_REDIS_URL=redis://:a${hunter2}@localhost", "%24"),
    ],
)
def test_a_line_that_would_be_dropped_or_changed_is_named(home, line, fix):
    (home / ".env").write_text(f"# Secrets\n\n{line}\n")
    with pytest.raises(RowcallError, match=f"ROWCALL_.*{fix}") as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


async def test_known_variables_and_the_lines_of_other_programs_pass(run, home, demo_file):
    lines = ["other: ${thing}", f"PLACE='{demo_file}'", "ROWCALL_SOURCES__APP__URL=${PLACE}"]
    (home / ".env").write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert (await run("sql", "SELECT count(*) FROM users"))[0] == 0


@pytest.mark.skipif(os.uname().sysname == "Darwin", reason="its environment is always UTF-8")
def test_an_ascii_locale_is_named_as_the_cause(home):
    (home / ".env").write_text("ROWCALL_SOURCES__APP__URL=café.db", encoding="utf-8")
    os.environ.update(LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0")
    assert "this locale lacks: set PYTHONUTF8=1" in rowcall("sql", "SELECT 1").stderr
