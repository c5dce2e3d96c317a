import asyncio
import os
import sys

import pytest
from aiohttp import web

from bot.cli.app import main
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import BOT, ApiError, FakeTelegram


class Slack(FakeSlack):
    """With the calls that only look."""

    async def _api(self, request):
        if request.match_info["method"] == "conversations.history":
            joined = request.query["channel"] in self.joined
            return web.json_response({"ok": True} if joined else {"ok": False, "error": "not_in_channel"})
        response = await super()._api(request)
        response.headers["X-OAuth-Scopes"] = ",".join(self.scopes)
        return response


class Telegram(FakeTelegram):
    """With the calls that only look."""

    async def _api(self, request):
        method = request.match_info["method"]
        if method not in ("getChat", "getChatMember"):
            return await super()._api(request)
        try:
            chat, _ = self._admit(await request.post())
        except ApiError as error:
            return web.json_response(error.body, status=error.body["error_code"])
        kinds = (
            "unlimited_gifts",
            "limited_gifts",
            "unique_gifts",
            "premium_subscription",
            "gifts_from_channels",
        )
        described = {
            "id": chat,
            "type": "supergroup",
            "is_forum": bool(self.groups.get(chat)),
            "accent_color_id": 0,
            "max_reaction_count": 1,
            "accepted_gift_types": dict.fromkeys(kinds, False),
        }
        member = {"status": "member", "user": BOT}
        return web.json_response({"ok": True, "result": described if method == "getChat" else member})


@pytest.fixture
async def slack():
    async with Slack() as fake:
        yield fake


@pytest.fixture
async def telegram():
    async with Telegram() as fake:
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
