import logging

import pytest

from bot.logs import RedactingFormatter
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN
from tests.fakes.telegram import TOKEN


@pytest.mark.parametrize(
    ("line", "logged"),
    [
        (f"POST https://api.telegram.org/bot{TOKEN}/getMe", "POST https://api.telegram.org/bot***/getMe"),
        (f"Bearer {BOT_TOKEN}, {APP_TOKEN}", "Bearer ***, ***"),
        ("postgresql://ann:p@ss/w@db:5432/app failed", "postgresql://ann:***@db:5432/app failed"),
        ("redis://:secret@cache", "redis://:***@cache"),
        ("host=db password=secret user=ann", "host=db password=*** user=ann"),
        ("wss://slack.example/link/?ticket=secret&app=1", "wss://slack.example/link/?ticket=***&app=1"),
        ("https://slack.example/commands/T1/2/secret", "https://slack.example/commands/***"),
        ("at 09:30:00 on http://localhost:11434", "at 09:30:00 on http://localhost:11434"),
    ],
)
def test_secrets_are_masked_in_messages_and_exceptions(line, logged):
    record = logging.makeLogRecord({"msg": "%s", "args": (line,), "exc_info": (OSError, OSError(line), None)})
    assert RedactingFormatter().format(record) == f"{logged}\nOSError: {logged}"
