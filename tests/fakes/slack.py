"""A local Slack: the Web API, Socket Mode and response_url, with their limits and error shapes.

async with FakeSlack() as slack:  # start rowcall with `slack.variables` in its environment
    command = await slack.command("how many comments today?")
    print((await command.answer()).text)
"""

import asyncio
import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

from aiohttp import WSMsgType, web

BOT_TOKEN = "xoxb-1111-2222-FakeBotToken"
APP_TOKEN = "xapp-1-A111-3333-FakeAppToken"
USER = "U0ANN"
CHANNEL = "C0OPS"

ACK_DEADLINE_S = 3
RESPONSE_URL_USES = 5
RESPONSE_URL_LIFE_S = 30 * 60
MAX_BLOCKS = 50
MAX_BLOCK_CHARS = 3000
MAX_CONTEXT_ELEMENTS = 10


@dataclass
class Message:
    body: dict

    @property
    def in_channel(self):
        return self.body.get("response_type") == "in_channel"

    @property
    def text(self):
        """As a reader sees it."""
        return "\n".join(leaf["text"] for leaf in _leaves(self.body.get("blocks", []))) or self.body["text"]

    @property
    def pings(self):
        """Mentions and links in the places that Slack reads as markup."""
        leaves = _leaves(self.body.get("blocks", []))
        markup = [self.body.get("text", ""), *(leaf["text"] for leaf in leaves if leaf["type"] == "mrkdwn")]
        return re.findall(r"<[^>]+>", " ".join(markup))


@dataclass
class File:
    title: str
    content: bytes


@dataclass
class Command:
    issued: float = field(default_factory=time.monotonic)
    messages: list = field(default_factory=list)  # all that were accepted
    _unread: asyncio.Queue = field(default_factory=asyncio.Queue)

    async def next(self, timeout_s=10):
        return await asyncio.wait_for(self._unread.get(), timeout_s)

    async def answer(self, timeout_s=10):
        """The next message that opens with the question, as only an answer does."""
        while (message := await self.next(timeout_s)).body["blocks"][0]["type"] != "context":
            pass
        return message


class FakeSlack:
    def __init__(self):
        self.refusals = []  # the error of every message turned away
        self.rate_limited = 0  # this many of the next posts get a 429
        self.retry_after = "0"
        self.failures = {}  # method: the HTTP statuses that its next calls get
        self.joined = {CHANNEL}  # where the bot may post, besides to a user
        self.posts = defaultdict(list)  # by channel or user: each Message and File sent through the API
        self._uploads = []
        self._commands = []
        self._acks = {}
        self._envelope_ids = count(1)
        self._socket = None
        self._connected = asyncio.Event()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/api/{method}", self._api)
        app.router.add_post("/upload/{number}", self._upload)
        app.router.add_get("/link", self._link)
        app.router.add_post("/commands/T0TEAM/{number}/{secret}", self._respond)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.api_url = f"{self.url}/api"
        self.variables = {
            "ROWCALL_SLACK__BOT_TOKEN": BOT_TOKEN,
            "ROWCALL_SLACK__APP_TOKEN": APP_TOKEN,
            "ROWCALL_SLACK__API_URL": self.api_url,
        }
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def command(self, text, *, user=USER, channel=CHANNEL, name="/ask"):
        """Type a slash command in a channel that the bot has not joined. Returns once it is acknowledged."""
        self._commands.append(command := Command())
        payload = {
            "team_id": "T0TEAM",
            "channel_id": channel,
            "user_id": user,
            "user_name": "ann",
            "command": name,
            "text": text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"),
            "response_url": f"{self.url}/commands/T0TEAM/{len(self._commands) - 1}/FakeUrlSecret",
            "trigger_id": "1.2.abc",
        }
        await self.deliver("slash_commands", payload)
        return command

    async def deliver(self, kind, payload):
        """Send an envelope, and fail unless it is acknowledged in time."""
        await asyncio.wait_for(self._connected.wait(), 30)
        envelope_id = f"envelope-{next(self._envelope_ids)}"
        self._acks[envelope_id] = ack = asyncio.get_running_loop().create_future()
        await self._socket.send_json({"type": kind, "envelope_id": envelope_id, "payload": payload})
        return await asyncio.wait_for(ack, ACK_DEADLINE_S)

    async def ask_to_reconnect(self):
        await asyncio.wait_for(self._connected.wait(), 30)
        self._connected.clear()
        await self._socket.send_json({"type": "disconnect", "reason": "refresh_requested"})

    async def _api(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        method = request.match_info["method"]
        if token not in (BOT_TOKEN, APP_TOKEN):
            return _api_error("invalid_auth")
        if (token == APP_TOKEN) != (method == "apps.connections.open"):
            return _api_error("not_allowed_token_type")
        if self.failures.get(method):
            return web.Response(status=self.failures[method].pop(0), text="<html>", content_type="text/html")
        is_json = request.content_type == "application/json"
        arguments = {**request.query, **(await request.json() if is_json else await request.post())}
        match method:
            case "auth.test":
                identity = {"team": "Fake", "team_id": "T0TEAM", "user_id": "U0BOT", "bot_id": "B0BOT"}
                return web.json_response({"ok": True, **identity})
            case "apps.connections.open":
                return web.json_response({"ok": True, "url": f"ws{self.url[4:]}/link?ticket=FakeTicket"})
            case "chat.postMessage":
                return self._post_message(arguments)
            case "conversations.open":
                return web.json_response({"ok": True, "channel": {"id": f"D{arguments['users']}"}})
            case "files.getUploadURLExternal":
                self._uploads.append(None)
                number = len(self._uploads) - 1
                upload = {"upload_url": f"{self.url}/upload/{number}", "file_id": f"F{number}"}
                return web.json_response({"ok": True, **upload})
            case "files.completeUploadExternal":
                return self._share_file(arguments)
        return _api_error("unknown_method")

    def _post_message(self, body):
        if self.rate_limited:
            self.rate_limited -= 1
            error = {"ok": False, "error": "ratelimited"}
            return web.json_response(error, status=429, headers={"Retry-After": self.retry_after})
        if body["channel"] not in self.joined and not body["channel"].startswith("U"):
            return self._refuse("not_in_channel")
        if not _valid_blocks(body.get("blocks", [])):
            return self._refuse("invalid_blocks")
        self.posts[body["channel"]].append(Message(body))
        return web.json_response({"ok": True, "channel": body["channel"], "ts": f"{time.time():.6f}"})

    async def _upload(self, request):
        self._uploads[int(request.match_info["number"])] = content = await request.read()
        return web.Response(text=f"OK - {len(content)}")

    def _share_file(self, arguments):
        channel, [file] = arguments["channel_id"], json.loads(arguments["files"])
        if channel not in self.joined and not channel.startswith("D"):
            return self._refuse("invalid_arguments" if channel.startswith("U") else "not_in_channel")
        self.posts[channel.removeprefix("D")].append(File(file["title"], self._uploads[int(file["id"][1:])]))
        return web.json_response({"ok": True, "files": [file]})

    def _refuse(self, error):
        self.refusals.append(error)
        return _api_error(error)

    async def _link(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": 1})
        self._socket = socket
        self._connected.set()
        async for frame in socket:
            if frame.type is WSMsgType.TEXT:
                ack = json.loads(frame.data)
                self._acks.pop(ack["envelope_id"]).set_result(ack.get("payload"))
        if self._socket is socket:
            self._connected.clear()
        return socket

    async def _respond(self, request):
        command = self._commands[int(request.match_info["number"])]
        body = await request.json()
        if self.rate_limited:
            self.rate_limited -= 1
            return web.Response(status=429, text="ratelimited", headers={"Retry-After": self.retry_after})
        if len(command.messages) >= RESPONSE_URL_USES:
            status, error = 404, "used_url"
        elif time.monotonic() - command.issued > RESPONSE_URL_LIFE_S:
            status, error = 404, "expired_url"
        elif not body.get("text") and not body.get("blocks"):
            status, error = 400, "no_text"
        elif not _valid_blocks(body.get("blocks", [])):
            status, error = 400, "invalid_blocks"
        else:
            command.messages.append(Message(body))
            command._unread.put_nowait(command.messages[-1])
            return web.Response(text="ok")
        self.refusals.append(error)
        return web.Response(status=status, text=error)


def _api_error(error):
    return web.json_response({"ok": False, "error": error})


def _valid_blocks(blocks):
    contexts = [block for block in blocks if block["type"] == "context"]
    return (
        len(blocks) <= MAX_BLOCKS
        and all(block["type"] in ("section", "context", "rich_text") for block in blocks)
        and all(1 <= len(block["elements"]) <= MAX_CONTEXT_ELEMENTS for block in contexts)
        and all(1 <= len(leaf["text"]) <= MAX_BLOCK_CHARS for leaf in _leaves(blocks))
    )


def _leaves(nodes):
    for node in nodes:
        if isinstance(node.get("text"), str):
            yield node
        else:
            yield from _leaves(node.get("elements") or [node["text"]])
