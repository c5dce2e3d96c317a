"""Replies to one Telegram message."""

import asyncio
import logging

from telegram import Message, ReplyParameters
from telegram.constants import MessageLimit, ParseMode
from telegram.error import BadRequest, NetworkError, RetryAfter, TelegramError, TimedOut

from adapters.messages import Reply, Stage
from adapters.presenter import lay_out
from adapters.telegram.api import NO_PREVIEW, as_html, wait_s

log = logging.getLogger(__name__)

ATTEMPTS = 3


class MessageReplies:
    def __init__(self, question: Message) -> None:
        self._question = question
        self._status: Message | None = None

    async def send(self, reply: Reply) -> None:
        markup = as_html(lay_out(reply, MessageLimit.MAX_TEXT_LENGTH, prefix="/"))
        try:
            if reply.stage is Stage.PROGRESS:
                await self._show_status(markup)
            else:
                # A new message, since an edit would not notify someone who has stopped watching.
                await self._post_patiently(markup, silent=reply.stage is Stage.SUMMARY)
                await self._clear_status()
        except TelegramError as error:
            if "not modified" not in error.message:
                log.warning("Telegram refused a reply in chat %s: %s", self._question.chat_id, error)

    async def _show_status(self, markup: str) -> None:
        """Tried once only: waiting here would hold the answer up."""
        if self._status:
            await self._status.edit_text(markup, ParseMode.HTML, link_preview_options=NO_PREVIEW)
        else:
            self._status = await self._post(markup, silent=True)

    async def _clear_status(self) -> None:
        status, self._status = self._status, None
        if status:
            await status.delete()

    async def _post_patiently(self, markup: str, *, silent: bool) -> Message:
        for _ in range(ATTEMPTS - 1):
            try:
                return await self._post(markup, silent=silent)
            except RetryAfter as error:
                await asyncio.sleep(wait_s(error))
            except (BadRequest, TimedOut):
                raise  # the first would fail again, and the second may have arrived
            except NetworkError:
                await asyncio.sleep(1)
        return await self._post(markup, silent=silent)

    async def _post(self, markup: str, *, silent: bool) -> Message:
        return await self._question.chat.send_message(
            markup,
            ParseMode.HTML,
            disable_notification=silent,
            link_preview_options=NO_PREVIEW,
            # Answers can overtake one another, so each quotes its question.
            reply_parameters=ReplyParameters(self._question.message_id, allow_sending_without_reply=True),
        )
