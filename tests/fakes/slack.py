"""A local Slack: the Web API, Socket Mode and response_url, with their limits and error shapes.

async with FakeSlack() as slack:  # start rowcall with `slack.variables` in its environment
    command = await slack.command("how many comments today?", channel="C0UNJOINED")
    print((await command.next()).text)
"""

import asyncio
import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from importlib.resources import files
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
MAX_BUTTONS = 25
MAX_UPDATE_CHARS = 4000

# The app is installed from the manifest that we ship, so it has only those scopes and events.
MANIFEST = json.loads(files("adapters.slack").joinpath("manifest.json").read_text())
SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.update": "chat:write",
    "chat.delete": "chat:write",
    "conversations.open": "im:write",
    "files.getUploadURLExternal": "files:write",
    "files.completeUploadExternal": "files:write",
    "users.info": "users:read",
}
EVENT_SCOPES = {
    "app_mention": "app_mentions:read",
    "message.im": "im:history",
    "message.channels": "channels:history",
}


@dataclass
class Message:
    body: dict
    channel: str = ""
    only_for: str | None = None  # if it is ephemeral
    ts: str = ""
    deleted: bool = False
    earlier: list = field(default_factory=list)  # its texts before each edit
    edited_at: float = -1e9

    @property
    def in_channel(self):
        return self.only_for is None

    @property
    def thread(self):
        return self.body.get("thread_ts")

    @property
    def buttons(self):
        """By label."""
        rows = [block["elements"] for block in self.body.get("blocks", []) if block["type"] == "actions"]
        return {button["text"]["text"]: button for row in rows for button in row}

    @property
    def text(self):
        """As a reader sees it."""
        blocks = [block for block in self.body.get("blocks", []) if block["type"] != "actions"]
        return "\n".join(leaf["text"] for leaf in _leaves(blocks)) or self.body["text"]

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
    name: str
    channel: str
    thread: str | None


@dataclass
class Interaction:
    """A slash command or a press, with its response_url."""

    user: str
    channel: str
    original: Message | None = None
    issued: float = field(default_factory=time.monotonic)
    uses: int = 0
    ack: dict | None = None
    messages: list = field(default_factory=list)  # all that were accepted
    _unread: asyncio.Queue = field(default_factory=asyncio.Queue)

    async def next(self, timeout_s=10):
        return await asyncio.wait_for(self._unread.get(), timeout_s)


class FakeSlack:
    def __init__(self):
        self.refusals = []  # the error of every message turned away
        self.rate_limited = 0  # this many of the next posts get a 429
        self.retry_after = "0"
        self.edit_gap_s = 3
        self.failures = {}  # method: the HTTP statuses that its next calls get
        self.joined = {CHANNEL}  # where the bot may post, besides to a user
        self.profiles = {}  # user: how users.info differs from a full member's
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.posts = defaultdict(list)  # by channel or user: each Message and File sent through the API
        self.shown = []  # every Message and File, ephemeral ones too
        self._serials = count(1)
        self.downloads = []  # the number of each file fetched
        self._files = []
        self._names = {}
        self._uploads = []
        self._commands = []
        self._acks = {}
        self._envelope_ids = count(1)
        self._socket = None
        self._connected = asyncio.Event()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_post("/upload/{number}", self._upload)
        app.router.add_get("/files-pri/{number}", self._download)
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
        """Type a slash command. Returns once it is acknowledged."""
        command = Interaction(user, channel)
        payload = {
            "team_id": "T0TEAM",
            "channel_id": channel,
            "user_id": user,
            "user_name": "ann",
            "command": name,
            "text": _encode(text),
            **self._addressed(command),
        }
        command.ack = await self.deliver("slash_commands", payload)
        return command

    async def say(self, markup, *, user=USER, channel=CHANNEL, thread=None, times=1, **more):
        """Post a message, in Slack's own markup. `times` repeats its delivery. Returns its ts."""
        event = {"user": user, "channel": channel, "text": markup, "ts": self._ts(), **more}
        event |= {"thread_ts": thread} if thread else {}
        is_direct = channel.startswith("D")
        names = (
            ["message.im"] if is_direct else ["message.channels", *["app_mention"] * ("<@U0BOT" in markup)]
        )
        for name in names * times:
            assert name in MANIFEST["settings"]["event_subscriptions"]["bot_events"]
            assert EVENT_SCOPES[name] in self.scopes
            kind, _, place = name.partition(".")
            typed = {"type": kind, **event} | ({"channel_type": place.removesuffix("s")} if place else {})
            callback = {"type": "event_callback", "team_id": "T0TEAM", "event_id": f"Ev{kind}{event['ts']}"}
            await self.deliver("events_api", callback | {"event": typed})
        return event["ts"]

    def attached(self, picture):
        """The fields of a message that shares this."""
        self._files.append(picture)
        url = f"{self.url}/files-pri/{len(self._files) - 1}"
        file = {"mimetype": "image/png", "size": len(picture), "url_private": url}
        return {"subtype": "file_share", "files": [file]}

    async def _download(self, request):
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in self.scopes:
            return web.Response(text="<html>Sign in", content_type="text/html")
        self.downloads.append(number := int(request.match_info["number"]))
        return web.Response(body=self._files[number], content_type="image/png")

    async def press(self, message, label, *, user=USER, channel=None):
        channel = channel or message.channel
        press = Interaction(user, channel, original=message)
        container = {"channel_id": channel, "message_ts": message.ts, "is_ephemeral": not message.in_channel}
        payload = {
            "type": "block_actions",
            "team": {"id": "T0TEAM"},
            "user": {"id": user, "username": "ann"},
            "container": container | ({"thread_ts": message.thread} if message.thread else {}),
            "actions": [message.buttons[label]],
            **self._addressed(press),
        }
        await self.deliver("interactive", payload)
        return press

    def _addressed(self, interaction):
        self._commands.append(interaction)
        number = len(self._commands) - 1
        return {
            "response_url": f"{self.url}/commands/T0TEAM/{number}/FakeUrlSecret",
            "trigger_id": self._ts(),
        }

    def _ts(self):
        return f"{time.time():.0f}.{next(self._serials):06}"

    def _show(self, body, channel, only_for=None):
        self.shown.append(message := Message(body, channel, only_for, self._ts()))
        return message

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
        if method in SCOPES and SCOPES[method] not in self.scopes:
            return self._refuse("missing_scope")
        match method:
            case "users.info":
                user = {"id": arguments["user"], "team_id": "T0TEAM", "is_stranger": False}
                return web.json_response({"ok": True, "user": user | self.profiles.get(user["id"], {})})
            case "chat.postEphemeral":
                return self._post_message(arguments, only_for=arguments["user"])
            case "chat.update" | "chat.delete":
                return self._change_message(arguments, delete=method == "chat.delete")
            case "auth.test":
                identity = {"team": "Fake", "team_id": "T0TEAM", "user_id": "U0BOT", "bot_id": "B0BOT"}
                headers = {"X-OAuth-Scopes": ",".join(self.scopes)}
                return web.json_response({"ok": True, **identity}, headers=headers)
            case "conversations.history":
                joined = arguments["channel"] in self.joined
                return web.json_response({"ok": True}) if joined else _api_error("not_in_channel")
            case "apps.connections.open":
                return web.json_response({"ok": True, "url": f"ws{self.url[4:]}/link?ticket=FakeTicket"})
            case "chat.postMessage":
                return self._post_message(arguments)
            case "conversations.open":
                return web.json_response({"ok": True, "channel": {"id": f"D{arguments['users']}"}})
            case "files.getUploadURLExternal":
                self._uploads.append(None)
                number = len(self._uploads) - 1
                self._names[f"F{number}"] = arguments["filename"]
                upload = {"upload_url": f"{self.url}/upload/{number}", "file_id": f"F{number}"}
                return web.json_response({"ok": True, **upload})
            case "files.completeUploadExternal":
                return self._share_file(arguments)
        return _api_error("unknown_method")

    def _post_message(self, body, only_for=None):
        if self.rate_limited:
            self.rate_limited -= 1
            error = {"ok": False, "error": "ratelimited"}
            return web.json_response(error, status=429, headers={"Retry-After": self.retry_after})
        channel = body["channel"]
        if channel not in self.joined and not channel.startswith(("U", "DU")):
            return self._refuse("not_in_channel" if channel.startswith("C") else "channel_not_found")
        if not _valid_blocks(body.get("blocks", [])):
            return self._refuse("invalid_blocks")
        message = self._show(body, f"D{channel}" if channel.startswith("U") else channel, only_for)
        if not only_for:
            self.posts[channel.removeprefix("D")].append(message)
        return web.json_response({"ok": True, "channel": message.channel, "ts": message.ts})

    def _change_message(self, body, *, delete):
        message = next((m for m in self.shown if getattr(m, "ts", "") == body["ts"] and not m.deleted), None)
        if not message:
            return self._refuse("message_not_found")
        if delete:
            message.deleted = True
        elif time.monotonic() - message.edited_at < self.edit_gap_s:
            return self._refuse("edited_too_fast")  # not Slack's own word: it only advises this pace
        elif len(body["text"]) > MAX_UPDATE_CHARS:
            return self._refuse("msg_too_long")
        elif not _valid_blocks(body["blocks"]):
            return self._refuse("invalid_blocks")
        else:
            message.earlier.append(message.text)
            message.body, message.edited_at = message.body | body, time.monotonic()
        return web.json_response({"ok": True})

    async def _upload(self, request):
        self._uploads[int(request.match_info["number"])] = content = await request.read()
        return web.Response(text=f"OK - {len(content)}")

    def _share_file(self, arguments):
        channel, [file] = arguments["channel_id"], json.loads(arguments["files"])
        if channel not in self.joined and not channel.startswith("DU"):
            return self._refuse("invalid_arguments" if channel.startswith("U") else "not_in_channel")
        content, name = self._uploads[int(file["id"][1:])], self._names[file["id"]]
        self.shown.append(File(file["title"], content, name, channel, arguments.get("thread_ts")))
        self.posts[channel.removeprefix("D")].append(self.shown[-1])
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
        command.uses += 1
        if command.uses > RESPONSE_URL_USES:
            status, error = 404, "used_url"
        elif time.monotonic() - command.issued > RESPONSE_URL_LIFE_S:
            status, error = 404, "expired_url"
        elif body.get("delete_original"):
            (command.original or command.messages[-1]).deleted = True
            return web.Response(text="ok")
        elif not body.get("text") and not body.get("blocks"):
            status, error = 400, "no_text"
        elif not _valid_blocks(body.get("blocks", [])):
            status, error = 400, "invalid_blocks"
        else:
            if command.original and body.get("replace_original", True):
                command.original.deleted = True
            only_for = None if body.get("response_type") == "in_channel" else command.user
            command.messages.append(self._show(body, command.channel, only_for))
            command._unread.put_nowait(command.messages[-1])
            return web.Response(text="ok")
        self.refusals.append(error)
        return web.Response(status=status, text=error)


def _encode(text):
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _api_error(error):
    return web.json_response({"ok": False, "error": error})


def _valid_blocks(blocks):
    contexts = [block for block in blocks if block["type"] == "context"]
    return (
        len(blocks) <= MAX_BLOCKS
        and all(block["type"] in ("section", "context", "rich_text", "actions") for block in blocks)
        and all(_valid_buttons(block["elements"]) for block in blocks if block["type"] == "actions")
        and all(1 <= len(block["elements"]) <= MAX_CONTEXT_ELEMENTS for block in contexts)
        and all(1 <= len(leaf["text"]) <= MAX_BLOCK_CHARS for leaf in _leaves(blocks))
    )


def _valid_buttons(buttons):
    return 1 <= len({button["action_id"] for button in buttons}) == len(buttons) <= MAX_BUTTONS and all(
        len(button["text"]["text"]) <= 75 and len(button["value"]) <= 2000 for button in buttons
    )


def _leaves(nodes):
    for node in nodes:
        if isinstance(node.get("text"), str):
            yield node
        else:
            yield from _leaves(node.get("elements") or [node["text"]])
