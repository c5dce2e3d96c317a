"""Replies to one Telegram message or button press."""

import asyncio
import logging
from contextlib import suppress
from typing import Any, Self

from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, Message, ReplyParameters, Update
from telegram.constants import CallbackQueryLimit, ChatAction, MessageLimit, ParseMode
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    NetworkError,
    RetryAfter,
    TelegramError,
    TimedOut,
)

from adapters.buttons import button_rows
from adapters.messages import Incoming, Reply, Stage
from adapters.presenter import lay_out
from adapters.tables import units
from adapters.telegram.client import wait_s
from adapters.telegram.markup import NO_PREVIEW, as_html

log = logging.getLogger(__name__)

ATTEMPTS = 3
TYPING_S = 4  # Telegram shows it for five
_SENT_PRIVATELY = "I've answered you in private."
_NO_PRIVATE_CHAT = "That is for your eyes only: open a private chat with me, and ask there."


class Replies:
    """Leaving it ends the typing status, and stops a pressed button's spinner."""

    def __init__(self, bot: Bot, update: Update, incoming: Incoming) -> None:
        self._bot = bot
        self._incoming = incoming
        self._chat = incoming.chat
        self._press = update.callback_query
        self._quoted = update.message or (self._press and self._press.message)
        self._status: Message | None = None
        self._typing: asyncio.Task[None] | None = None
        self._told_of_private = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._end_waiting()
        await self._answer_press()

    async def send(self, reply: Reply) -> str | None:
        try:
            if reply.stage is Stage.NOTICE and await self._answer_press(reply.text):
                return None
            if reply.private and self._chat != self._incoming.user:
                await self._whisper(reply)
            elif reply.stage is Stage.PROGRESS:
                await self._show_status(reply)
                return str(self._status.message_id) if self._status else None
            else:
                # A new message, since an edit would not notify someone who has stopped watching.
                posted = await self._post_patiently(reply)
                await self._end_waiting()
                await self._answer_press()
                return str(posted.message_id)
        except TelegramError as error:
            if "not modified" not in error.message:
                log.warning("Telegram refused a reply in chat %s: %s", self._chat, error)
        return None

    async def _whisper(self, reply: Reply) -> None:
        """A group has no message for one person's eyes, so it goes to their own chat."""
        if reply.stage is Stage.PROGRESS:
            return
        notice = _NO_PRIVATE_CHAT
        with suppress(Forbidden, BadRequest):  # a bot can't write first
            if self._incoming.user:
                await self._post_patiently(reply, self._incoming.user)
                notice = _SENT_PRIVATELY
        if not self._told_of_private:
            self._told_of_private = True
            await self.send(Reply(notice, stage=Stage.NOTICE))

    async def _answer_press(self, notice: str = "") -> bool:
        """Whether the notice was shown to whoever pressed, and to nobody else."""
        press, self._press = self._press, None
        shown = notice if units(notice) <= CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH else ""
        with suppress(TelegramError):  # it may be too late
            return bool(press and await press.answer(shown or None, show_alert=bool(shown)) and shown)
        return False

    async def _show_status(self, reply: Reply) -> None:
        """Tried once only: waiting here would hold the answer up."""
        await self._answer_press()
        self._typing = self._typing or asyncio.create_task(self._keep_typing())
        if self._status:
            await self._status.edit_text(_markup(reply), ParseMode.HTML, link_preview_options=NO_PREVIEW)
        else:
            self._status = await self._post(reply)

    async def _keep_typing(self) -> None:
        topic = self._incoming.topic
        with suppress(TelegramError):
            while True:
                await self._bot.send_chat_action(self._chat, ChatAction.TYPING, message_thread_id=topic)
                await asyncio.sleep(TYPING_S)

    async def _end_waiting(self) -> None:
        if self._typing:
            self._typing.cancel()
        status, self._status, self._typing = self._status, None, None
        with suppress(TelegramError):
            if status:
                await status.delete()

    async def _post_patiently(self, reply: Reply, user: str | None = None) -> Message:
        for _ in range(ATTEMPTS - 1):
            try:
                return await self._post(reply, user)
            except RetryAfter as error:
                await asyncio.sleep(wait_s(error))
            except ChatMigrated as error:
                self._chat, self._quoted = str(error.new_chat_id), None
            except (BadRequest, TimedOut):
                raise  # the first would fail again, and the second may have arrived
            except NetworkError:
                await asyncio.sleep(1)
        return await self._post(reply, user)

    async def _post(self, reply: Reply, user: str | None = None) -> Message:
        file = reply.file
        place: dict[str, Any] = {
            "chat_id": user or self._chat,
            "disable_notification": bool(file) or reply.stage in (Stage.PROGRESS, Stage.SUMMARY),
        }
        if self._quoted and not user:  # answers can overtake one another, so each quotes its question
            quote = ReplyParameters(self._quoted.message_id, allow_sending_without_reply=True)
            place |= {"reply_parameters": quote, "message_thread_id": self._incoming.topic}
        if file and file.is_picture:
            return await self._bot.send_photo(photo=file.content, **place)
        if file:
            return await self._bot.send_document(document=file.content, filename=file.name, **place)
        rows = [
            [InlineKeyboardButton(b.label, callback_data=b.data) for b in row] for row in button_rows(reply)
        ]
        return await self._bot.send_message(
            text=_markup(reply),
            parse_mode=ParseMode.HTML,
            link_preview_options=NO_PREVIEW,
            reply_markup=InlineKeyboardMarkup(rows) if rows else None,
            **place,
        )


def _markup(reply: Reply) -> str:
    return as_html(lay_out(reply, MessageLimit.MAX_TEXT_LENGTH, prefix="/"))
