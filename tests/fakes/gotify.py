"""A local Gotify behind a proxy's sub-path: POST /message, with its error shapes.

async with FakeGotify() as gotify:  # start rowcall with `gotify.variables`, and send to gotify:phone
    print((await gotify.next())["message"])
"""

import asyncio
from datetime import UTC, datetime
from http import HTTPStatus

from aiohttp import web

TOKEN = "AFakeGotify.Tok"


class FakeGotify:
    def __init__(self):
        self.messages = []  # all that were stored, as the API returns them
        self.requests = 0
        self.outage = None  # a status, with any headers, that the proxy gives in place of Gotify
        self.stall = None  # "before storing" or "after storing": the next request hangs there
        self.stalled = asyncio.Event()
        self._unread = asyncio.Queue()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/push/message", self._create)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/push"
        self.variables = {"ROWCALL_GOTIFY__PHONE__URL": self.url, "ROWCALL_GOTIFY__PHONE__TOKEN": TOKEN}
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def next(self, timeout_s=30):
        return await asyncio.wait_for(self._unread.get(), timeout_s)

    async def _create(self, request):
        self.requests += 1
        if self.outage:
            return web.Response(status=self.outage[0], headers=self.outage[1], text="<html>proxy</html>")
        assert not request.query, "Gotify takes ?token= too, but it would end up in the proxy's log"
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if request.headers.get("X-Gotify-Key", bearer) != TOKEN:
            return _error(401, "no valid access token")
        body = await request.json()
        if not body.get("message"):
            return _error(400, "Field 'message' is required")
        if not isinstance(body.get("priority", 0), int):
            return _error(400, "priority is not an integer")
        await self._hang("before storing")
        stored = {
            "id": len(self.messages) + 1,
            "appid": 1,
            "date": datetime.now(UTC).isoformat(),
            "priority": 0,
        }
        self.messages.append(stored | body | {"title": body.get("title") or "the app's name"})
        self._unread.put_nowait(message := self.messages[-1])
        await self._hang("after storing")
        return web.json_response(message)

    async def _hang(self, point):
        if self.stall == point:
            self.stall = None
            self.stalled.set()
            await asyncio.Event().wait()


def _error(code, description):
    body = {"error": HTTPStatus(code).phrase, "errorCode": code, "errorDescription": description}
    return web.json_response(body, status=code)
