"""Replies to a slash command, through its response_url, which works where the bot has not joined."""

import logging
from typing import Any

import aiohttp
from slack_sdk.http_retry.builtin_async_handlers import (
    AsyncConnectionErrorRetryHandler,
    AsyncRateLimitErrorRetryHandler,
)
from slack_sdk.webhook.async_client import AsyncWebhookClient

from adapters.messages import Part, Reply, Stage, Style
from adapters.presenter import lay_out
from adapters.slack.blocks import as_block, as_notification
from adapters.tables import clip
from adapters.values import printable

log = logging.getLogger(__name__)

ROOM = 3000
MAX_PROGRESS = 2  # a response_url has five uses; the answer and the summary need two, and a retry one


class SlashReplies:
    def __init__(self, command: dict[str, Any], text: str) -> None:
        retries = [AsyncConnectionErrorRetryHandler(), AsyncRateLimitErrorRetryHandler(max_retry_count=2)]
        self._webhook = AsyncWebhookClient(command["response_url"], timeout=10, retry_handlers=retries)
        self._prefix = f"{command['command']} "
        # Slack doesn't show the command itself, so nobody would know what was answered.
        self._asked = clip(printable(f"{command.get('user_name', 'Someone')}: {self._prefix}{text}"), 500)
        self._progress_sent = 0

    async def send(self, reply: Reply) -> None:
        parts = lay_out(reply, ROOM, self._prefix)
        blocks = [as_block(part) for part in parts]
        if reply.stage is Stage.ANSWER:
            blocks.insert(0, as_block(Part(Style.NOTE, self._asked)))
        waiting = reply.stage is Stage.PROGRESS
        self._progress_sent += waiting
        if waiting and self._progress_sent > MAX_PROGRESS:
            return
        await self._post(
            {
                "text": as_notification(parts[0].text),
                "blocks": blocks,
                "response_type": "ephemeral" if waiting or reply.private else "in_channel",
                "replace_original": waiting and self._progress_sent > 1,
                "unfurl_links": False,
                "unfurl_media": False,
            }
        )

    async def _post(self, message: dict[str, Any]) -> None:
        try:
            response = await self._webhook.send_dict(message)
        except (aiohttp.ClientError, TimeoutError) as error:
            log.warning("A reply did not reach Slack: %s.", type(error).__name__)
            return
        if response.status_code != 200:
            log.warning("Slack refused a reply: %s %.100s", response.status_code, response.body)
