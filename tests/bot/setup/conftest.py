import asyncio
import os
import sys

import pytest

from bot.cli.app import main
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram


@pytest.fixture
async def slack():
    async with FakeSlack() as fake:
        yield fake


@pytest.fixture
async def telegram():
    async with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def run(monkeypatch, capsys):
    """The command line, in a thread of this process, which spares each run the imports."""

    def command():
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code

    async def run(*arguments):
        before = dict(os.environ)
        monkeypatch.setattr(sys, "argv", ["rowcall", *map(str, arguments)])
        code = await asyncio.to_thread(command)
        os.environ.clear()
        os.environ.update(before)
        said = "".join(capsys.readouterr())
        assert "Traceback" not in said, said
        return (1, said + code) if isinstance(code, str) else (code, said)

    monkeypatch.setattr("bot.cli.app.start_logging", lambda: None)  # it would replace pytest's handlers
    return run
