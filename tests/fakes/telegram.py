"""A local Telegram Bot API, with its limits and error shapes.

async with FakeTelegram() as telegram:  # start rowcall with `telegram.variables` in its environment
    question = telegram.type("how many comments today?")
    print((await question.answer()).text)
"""

import asyncio
import html
import json
import re
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from itertools import count

from aiohttp import ClientSession, web
from PIL import Image

TOKEN = "7000000001:FakeTelegramTokenOfTheRealLength_-35"
USER = 4242
BOT = {"id": 7000000001, "is_bot": True, "first_name": "rowcall", "username": "fake_rowcall_bot"}

MAX_TEXT_UNITS = 4096
MAX_RAW_BYTES = 32768
MAX_ENTITIES = 100
ANONYMOUS_ADMIN = 1087968824
CHAT_BURST = 20  # a chat gets one message a second, on average over this many
TAGS = {"b", "strong", "i", "em", "u", "ins", "s", "strike", "del", "a", "code", "pre", "blockquote"}


class ApiError(Exception):
    def __init__(self, code, description, **parameters):
        self.body = {"ok": False, "error_code": code, "description": description}
        if parameters:
            self.body["parameters"] = parameters


@dataclass
class Message:
    chat: int
    text: str  # as a reader sees it
    tags: list
    silent: bool
    previews: bool
    deleted: bool = False
    topic: int | None = None
    pings: list = field(default_factory=list)  # the mentions and links that Telegram finds by itself
    photo: bytes | None = None
    document: tuple | None = None  # its name and content
    buttons: dict = field(default_factory=dict)  # the data of each, by label
    id: int = 0


@dataclass
class Press:
    answered: bool = False
    alert: str | None = None


@dataclass
class Question:
    message: dict
    replies: list = field(default_factory=list)
    _unread: asyncio.Queue = field(default_factory=asyncio.Queue)

    async def next(self, timeout_s=10):
        return await asyncio.wait_for(self._unread.get(), timeout_s)

    async def answer(self, timeout_s=10):
        """The next reply that notifies, as only an answer does."""
        while (message := await self.next(timeout_s)).silent:
            pass
        return message


class FakeTelegram:
    def __init__(self):
        self.token = TOKEN
        self.refusals = []  # the description of every 400 and 429
        self.failures = {}  # method: the ApiErrors that its next calls get
        self.groups = {}  # those that the bot is in, each with the ids of its topics
        self.upgraded = {}  # group: the supergroup that it has become
        self.posts = defaultdict(list)  # by chat: every Message sent
        self.shown = []  # the same, in every chat
        self.paced = True
        self.privacy_mode = True
        self.menu = {}
        self.typing = []  # the chat and topic of each typing status
        self.webhook = None  # its URL and secret token
        self.downloads = []  # the id of each file fetched
        self._files = []
        self._presses = {}
        self._updates = []
        self._update_ids = count(1)
        self._message_ids = count(1)
        self._questions = {}
        self._sent = {}
        self._send_times = []
        self._news = asyncio.Event()

    async def __aenter__(self):
        app = web.Application(client_max_size=50_000_000)
        app.router.add_post("/bot{token}/{method}", self._api)
        app.router.add_get("/file/bot{token}/{number}", self._download)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.variables = {"ROWCALL_TELEGRAM__TOKEN": TOKEN, "ROWCALL_TELEGRAM__API_URL": self.url}
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def type(self, text, *, user=USER, group=None, topic=None, reply_to=None, age_s=0, photo=None):
        """Send a message; with no text, a sticker or the like. Privacy mode holds most back in a group."""
        message = {
            "message_id": next(self._message_ids),
            "date": int(time.time() - age_s),
            "chat": _chat(group or user),
            "from": {"id": user, "is_bot": False, "first_name": "Ann"},
        }
        if text is not None:
            message["text"] = text
        if command := re.match(r"/[\w@]+", text or ""):
            message["entities"] = [{"type": "bot_command", "offset": 0, "length": command.end()}]
        if photo:
            self._files.append(photo)
            size = {"file_id": str(len(self._files) - 1), "file_unique_id": "u", "width": 9, "height": 9}
            message["photo"] = [size | {"file_size": len(photo)}]
            message |= {"caption": message.pop("text"), "caption_entities": message.pop("entities", [])}
        if user == ANONYMOUS_ADMIN:
            message["sender_chat"] = message["chat"]
        if reply_to:
            message |= {"reply_to_message": _as_json(reply_to.id, reply_to), "message_thread_id": reply_to.id}
        if topic:
            opening = _as_json(topic, Message(group, "", [], False, False))
            opening["forum_topic_created"] = {"name": "Sales", "icon_color": 0}
            message = {
                "reply_to_message": opening,
                **message,
                "message_thread_id": topic,
                "is_topic_message": True,
            }
        self._questions[message["message_id"]] = question = Question(message)
        if not (group and self.privacy_mode) or command or reply_to:
            self._push(message=message)
        return question

    def press(self, message, label, *, user=USER, data=None):
        self._presses[press_id := f"press-{next(self._message_ids)}"] = press = Press()
        query = {
            "id": press_id,
            "from": {"id": user, "is_bot": False, "first_name": "Ann"},
            "chat_instance": "1",
            "message": _as_json(message.id, message),
            "data": data or message.buttons[label],
        }
        self._push(callback_query=query)
        return press

    def upgrade(self, group, supergroup):
        self.upgraded[group], self.groups[supergroup] = supergroup, set()
        for chat, news in (
            (group, {"migrate_to_chat_id": supergroup}),
            (supergroup, {"migrate_from_chat_id": group}),
        ):
            self._push(message={"message_id": 1, "date": int(time.time()), "chat": _chat(chat), **news})

    async def call_webhook(self, port, *, secret=None):
        """Post the oldest update, as the owner's proxy would pass it on. Gives the HTTP status."""
        headers = {"X-Telegram-Bot-Api-Secret-Token": secret or self.webhook[1]}
        async with (
            ClientSession() as session,
            session.post(f"http://127.0.0.1:{port}/hook", json=self._updates[0], headers=headers) as response,
        ):
            return response.status

    def edit(self, question, text):
        """Delivered whatever `allowed_updates` says, as are updates made before it was set."""
        self._push(edited_message={**question.message, "text": text, "edit_date": int(time.time())})

    def revoke_token(self):
        self.token = None
        self._news.set()

    def _push(self, **update):
        self._updates.append({"update_id": next(self._update_ids), **update})
        self._news.set()

    async def _api(self, request):
        name = request.match_info["method"]
        methods = {
            "getMe": self._get_me,
            "deleteWebhook": self._delete_webhook,
            "getChat": self._get_chat,
            "getChatMember": self._get_chat_member,
            "getFile": self._get_file,
            "getUpdates": self._get_updates,
            "sendMessage": self._send_message,
            "setWebhook": self._set_webhook,
            "setMyCommands": self._set_my_commands,
            "sendChatAction": self._send_chat_action,
            "answerCallbackQuery": self._answer_callback_query,
            "sendDocument": self._send_document,
            "sendPhoto": self._send_photo,
            "editMessageText": self._edit_message_text,
            "deleteMessage": self._delete_message,
        }
        try:
            if request.match_info["token"] != self.token:
                raise ApiError(401, "Unauthorized")
            if name not in methods:
                raise ApiError(404, "Not Found")
            if self.failures.get(name):
                raise self.failures[name].pop(0)
            return web.json_response({"ok": True, "result": await methods[name](await request.post())})
        except ApiError as error:
            if error.body["error_code"] in (400, 429):
                self.refusals.append(error.body["description"])
            return web.json_response(error.body, status=error.body["error_code"])

    async def _get_me(self, _):
        return BOT

    async def _get_chat(self, form):
        chat, _ = self._admit(form)
        gifts = "unlimited_gifts limited_gifts unique_gifts premium_subscription gifts_from_channels".split()
        return {
            "id": chat,
            "type": "supergroup",
            "is_forum": bool(self.groups.get(chat)),
            "accent_color_id": 0,
            "max_reaction_count": 1,
            "accepted_gift_types": dict.fromkeys(gifts, False),
        }

    async def _get_chat_member(self, form):
        self._admit(form)
        return {"status": "member", "user": BOT}

    async def _get_file(self, form):
        return {"file_id": form["file_id"], "file_unique_id": "u", "file_path": form["file_id"]}

    async def _download(self, request):
        assert request.match_info["token"] == self.token
        self.downloads.append(number := int(request.match_info["number"]))
        return web.Response(body=self._files[number])

    async def _delete_webhook(self, _):
        self.webhook = None
        return True

    async def _set_webhook(self, form):
        if not form["url"].startswith("https://"):
            raise ApiError(400, "Bad Request: bad webhook: An HTTPS URL must be provided for webhook")
        if not re.fullmatch(r"[\w-]{1,256}", form["secret_token"], re.ASCII):
            raise ApiError(400, "Bad Request: secret token contains unallowed characters")
        self.webhook = form["url"], form["secret_token"]
        return True

    async def _set_my_commands(self, form):
        menu = {entry["command"]: entry["description"] for entry in json.loads(form["commands"])}
        if not all(
            re.fullmatch("[a-z0-9_]{1,32}", name) and 0 < len(text) <= 256 for name, text in menu.items()
        ):
            raise ApiError(400, "Bad Request: BOT_COMMAND_INVALID")
        self.menu = menu
        return True

    async def _send_chat_action(self, form):
        self.typing.append((int(form["chat_id"]), int(form.get("message_thread_id", 0)) or None))
        return True

    async def _answer_callback_query(self, form):
        press = self._presses[form["callback_query_id"]]
        if press.answered:
            raise ApiError(400, "Bad Request: query is too old and response timeout expired")
        if len(form.get("text", "")) > 200:
            raise ApiError(400, "Bad Request: MESSAGE_TOO_LONG")
        press.answered, press.alert = True, form.get("text")
        return True

    async def _send_document(self, form):
        chat, topic = self._admit(form)
        document = form["document"].filename, form["document"].file.read()
        return self._accept(form, Message(chat, "", [], True, False, topic=topic, document=document))

    async def _get_updates(self, form):
        if self.webhook:
            raise ApiError(409, "Conflict: can't use getUpdates method while webhook is active")
        self._updates = [
            update for update in self._updates if update["update_id"] >= int(form.get("offset", 0))
        ]
        if not self._updates:
            self._news.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), float(form.get("timeout", 0)))
        return self._updates[:100]

    async def _send_message(self, form):
        chat, topic = self._admit(form)
        previews = not json.loads(form.get("link_preview_options", "{}")).get("is_disabled")
        message = Message(
            chat, *_parse(form), form.get("disable_notification") == "true", previews, topic=topic
        )
        rows = json.loads(form.get("reply_markup", "{}")).get("inline_keyboard", [])
        message.buttons = {button["text"]: button["callback_data"] for row in rows for button in row}
        if not all(
            label.strip() and 1 <= len(data.encode()) <= 64 for label, data in message.buttons.items()
        ):
            raise ApiError(400, "Bad Request: BUTTON_DATA_INVALID")
        if any(len(row) > 8 for row in rows) or len(message.buttons) > 100:
            raise ApiError(400, "Bad Request: reply markup is too long")
        outside_code = re.sub(r"<(pre|code)>.*?</\1>", " ", form["text"], count=MAX_ENTITIES, flags=re.DOTALL)
        outside_code = re.sub(r"<[^>]*>", " ", outside_code)
        message.pings = re.findall(r"@\w+|\S+://\S+|\w+\.(?:com|org|net)\b", outside_code)
        return self._accept(form, message)

    async def _send_photo(self, form):
        chat, topic = self._admit(form)
        photo = form["photo"].file.read()
        width, height = Image.open(BytesIO(photo)).size
        if width + height > 10_000 or max(width, height) > 20 * min(width, height):
            raise ApiError(400, "Bad Request: PHOTO_INVALID_DIMENSIONS")
        silent = form.get("disable_notification") == "true"
        return self._accept(form, Message(chat, "", [], silent, False, topic=topic, photo=photo))

    def _admit(self, form):
        chat, topic = int(form["chat_id"]), int(form.get("message_thread_id", 0)) or None
        if chat in self.upgraded:
            description = "Bad Request: group chat was upgraded to a supergroup chat"
            raise ApiError(400, description, migrate_to_chat_id=self.upgraded[chat])
        if chat not in self.groups and all(q.message["chat"]["id"] != chat for q in self._questions.values()):
            raise ApiError(400, "Bad Request: chat not found")
        if topic and topic not in self.groups.get(chat, ()):
            raise ApiError(400, "Bad Request: message thread not found")
        self._keep_pace(chat)
        return chat, topic

    def _accept(self, form, message):
        self._sent[number := next(self._message_ids)] = message
        message.id = number
        self.posts[message.chat].append(message)
        self.shown.append(message)
        if question := self._questions.get(json.loads(form.get("reply_parameters", "{}")).get("message_id")):
            question.replies.append(message)
            question._unread.put_nowait(message)
        return _as_json(number, message)

    async def _edit_message_text(self, form):
        message = self._find(form, "edit")
        self._keep_pace(message.chat)
        if (message.text, message.tags) == (parsed := _parse(form)):
            raise ApiError(
                400, "Bad Request: message is not modified: specified new message content is the same"
            )
        message.text, message.tags = parsed
        return _as_json(int(form["message_id"]), message)

    async def _delete_message(self, form):
        self._find(form, "delete").deleted = True
        return True

    def _find(self, form, verb):
        message = self._sent.get(int(form["message_id"]))
        if not message or message.deleted:
            raise ApiError(400, f"Bad Request: message to {verb} not found")
        return message

    def _keep_pace(self, chat):
        if not self.paced:
            return
        now = time.monotonic()
        in_chat = sum(where == chat and now - when < CHAT_BURST for where, when in self._send_times)
        if in_chat >= CHAT_BURST or sum(now - when < 1 for _, when in self._send_times) >= 30:
            raise ApiError(429, "Too Many Requests: retry after 1", retry_after=1)
        self._send_times.append((chat, now))


def _chat(number):
    return {"id": number, "type": "private" if number > 0 else "supergroup" if number < -100_000 else "group"}


def _as_json(number, message):
    place = {"message_thread_id": message.topic, "is_topic_message": True} if message.topic else {}
    shown = {"chat": _chat(message.chat), "from": BOT, "text": message.text, **place}
    return {"message_id": number, "date": int(time.time()), **shown}


def _parse(form):
    """The visible text, and the tags that were used."""
    text, tags = form.get("text", ""), []
    if len(text.encode()) > MAX_RAW_BYTES:
        raise ApiError(400, "Bad Request: text is too long")
    if form.get("parse_mode") == "HTML":
        text, tags = _parse_html(text)
    if not text.strip():
        raise ApiError(400, "Bad Request: message text is empty")
    if len(text.encode("utf-16-le")) // 2 > MAX_TEXT_UNITS:
        raise ApiError(400, "Bad Request: message is too long")
    return text, tags


def _parse_html(markup):
    unparsable = ApiError(400, "Bad Request: can't parse entities")
    tag = re.compile(r"<(/?)([\w-]+)[^<>]*>")
    tags, unclosed = [], []
    for closing, name in tag.findall(markup):
        if name not in TAGS or (closing and (not unclosed or unclosed.pop() != name)):
            raise unparsable
        if not closing:
            tags.append(name)
            unclosed.append(name)
    text = tag.sub("", markup)
    if unclosed or "<" in text:
        raise unparsable
    return re.sub(r"&(lt|gt|amp|quot|#\d+|#x[\da-f]+);", lambda entity: html.unescape(entity[0]), text), tags
