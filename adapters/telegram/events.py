"""What Telegram delivers, as what the bot hears."""

import re
import time
from collections.abc import Collection

from telegram import CallbackQuery, Chat, Message, Update, User
from telegram.error import TelegramError

from adapters.buttons import read_press
from adapters.messages import Incoming, Picture
from agent.errors import UnavailableError

WANTED_UPDATES = (Update.MESSAGE, Update.CALLBACK_QUERY)
_COMMAND = re.compile(r"/(?P<name>\w+)(?:@(?P<bot>\w+))?(?:(?::|\s)\s*(?P<rest>.*))?", re.DOTALL)


def read_update(update: Update, bot: User, menu: Collection[str]) -> Incoming | None:
    """None for what is not meant for the bot. An edit is not asked again."""
    if update.callback_query:
        return _read_press(update.callback_query)
    message = update.message
    if not message:
        return None
    old, new = message.migrate_from_chat_id, message.migrate_to_chat_id
    if old or new:
        return Incoming(
            "telegram", str(new or message.chat_id), "", "", moved_from=str(old or message.chat_id)
        )
    quoted = message.reply_to_message
    # In a topic, every message is a reply to the topic's first.
    if quoted and (quoted.forum_topic_created or not quoted.from_user or quoted.from_user.id != bot.id):
        quoted = None
    is_private = message.chat.type == Chat.PRIVATE
    picture = _picture(message)
    if not (message.text or picture or is_private):
        return None
    typed = message.caption if picture else message.text
    text = _text_for(bot, typed or "", menu, is_addressed=is_private or bool(quoted))
    if text is None:
        return None
    return Incoming(
        "telegram",
        str(message.chat_id),
        # Anonymous admins and channels all share a stand-in's id, which must never count as anybody's.
        str(message.from_user.id) if message.from_user and not message.sender_chat else "",
        text,
        event=f"{bot.id}:{message.chat_id}:{message.message_id}",
        age_s=time.time() - message.date.timestamp(),
        replying_to=str(quoted.message_id) if quoted else "",
        topic=_topic(message),
        picture=picture,
    )


def _picture(message: Message) -> Picture | None:
    """A photo at its largest size, or an image that was sent as a file."""
    file = message.photo[-1] if message.photo else message.document
    if not file or (message.document and not (message.document.mime_type or "").startswith("image/")):
        return None

    async def fetch(_: int) -> bytes:
        try:
            return bytes(await (await file.get_file()).download_as_bytearray())
        except TelegramError:
            raise UnavailableError("Can't fetch that picture from Telegram: send it again.") from None

    return Picture(file.file_size or 0, fetch)


def _read_press(press: CallbackQuery) -> Incoming | None:
    if not press.message:
        return None
    card, command = read_press(press.data or "")
    topic = _topic(press.message) if isinstance(press.message, Message) else None
    chat, user = str(press.message.chat.id), str(press.from_user.id)
    return Incoming("telegram", chat, user, command, event=press.id, topic=topic, card=card)


def _text_for(bot: User, text: str, menu: Collection[str], *, is_addressed: bool) -> str | None:
    """`/ask@bot QUESTION` is the question, and `/start PAYLOAD` is how a link opens the chat."""
    own = re.escape(bot.username or "")
    text, mentions = re.subn(rf"(?i)(?<![\w/])@{own}\b[:,]?|(?<=\w)@{own}\s*$", "", text)
    command = _COMMAND.fullmatch(text.strip())
    if not command:
        return text.strip() if is_addressed or mentions else None
    name, rest = command["name"].lower(), command["rest"] or ""
    if command["bot"]:
        if not re.fullmatch(own, command["bot"], re.IGNORECASE):
            return None
    elif not (is_addressed or mentions or name in menu):
        return None
    return rest if name == "ask" else f"/{name} {rest * (name != 'start')}".strip()


def _topic(message: Message) -> int | None:
    """A plain chain of replies has a thread id too, which can't be sent to."""
    return message.message_thread_id if message.is_topic_message else None
