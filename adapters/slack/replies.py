"""Replies to one thing heard: by the Web API where the bot has joined, and elsewhere by its response_url."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from adapters.buttons import button_rows
from adapters.messages import File, Reply, Stage, Style
from adapters.presenter import lay_out
from adapters.slack.blocks import as_actions, as_block, as_notification
from adapters.slack.client import INERT, refusal
from adapters.slack.events import Heard
from adapters.slack.sender import upload

log = logging.getLogger(__name__)

ROOM = 3000
EDIT_GAP_S = 3  # Slack's pace for edits of one message
_NOT_JOINED = ("not_in_channel", "channel_not_found")


class Replies:
    def __init__(self, client: AsyncWebClient, heard: Heard) -> None:
        self._client = client
        self._heard = heard
        self._is_direct = heard.incoming.chat == heard.incoming.user
        self._joined = True  # until Slack says otherwise
        self._ts: str | None = None  # our latest message in the channel
        self._answer: Reply | None = None  # what that shows, unless it is a status
        self._posted_at = self._edited_at = -float("inf")
        self._whispered_status = False

    async def send(self, reply: Reply) -> str | None:
        try:
            if reply.file:
                await self._attach(reply.file, reply.private)
            elif self._is_direct or (self._joined and not reply.private and reply.stage is not Stage.NOTICE):
                return await self._say(reply)
            else:
                await self._take_back_status()
                await self._respond(reply)
        except (SlackClientError, aiohttp.ClientError, TimeoutError) as error:
            reason = refusal(error) or type(error).__name__
            log.warning("A reply did not reach Slack's %s: %s.", self._heard.channel, reason)
        return None

    async def _say(self, reply: Reply) -> str | None:
        """One message, which goes from status to answer, and then gains the summary."""
        if reply.stage is Stage.SUMMARY and self._answer:
            await self._edit(self._message(self._answer, reply))
        elif self._ts is None or self._answer:
            return await self._post(reply)
        elif reply.stage is not Stage.PROGRESS:
            try:
                await self._edit(self._message(reply))
            except SlackApiError:  # somebody may have deleted the status
                return await self._post(reply)
            self._answer = reply
        elif time.monotonic() - max(self._posted_at, self._edited_at) >= EDIT_GAP_S:
            await self._edit(self._message(reply))
        return self._ts

    async def _post(self, reply: Reply) -> str | None:
        heard = self._heard
        try:
            posted = await self._client.chat_postMessage(
                channel=heard.channel, thread_ts=heard.thread, **self._message(reply) | INERT
            )
        except SlackApiError as error:
            if refusal(error) not in _NOT_JOINED or not heard.response_url:
                raise
            self._joined = self._is_direct = False
            await self._respond(reply)
        else:
            self._ts, self._posted_at = posted["ts"], time.monotonic()
            self._answer = None if reply.stage is Stage.PROGRESS else reply
        if heard.incoming.private and heard.incoming.card:  # it was shared, so the private copy can go
            await self._use_url({"delete_original": True})
        return self._ts

    async def _edit(self, message: dict[str, Any]) -> None:
        assert self._ts
        await asyncio.sleep(max(0, self._edited_at + EDIT_GAP_S - time.monotonic()))
        await self._client.chat_update(channel=self._heard.channel, ts=self._ts, **message)
        self._edited_at = time.monotonic()

    async def _take_back_status(self) -> None:
        if self._ts and not self._answer:
            status, self._ts = self._ts, None
            with suppress(SlackApiError):
                await self._client.chat_delete(channel=self._heard.channel, ts=status)

    async def _respond(self, reply: Reply) -> None:
        """A response_url has five uses, so it gets one status, which only the asker sees."""
        heard, waiting = self._heard, reply.stage is Stage.PROGRESS
        if waiting and self._whispered_status:
            return
        whispered, self._whispered_status = self._whispered_status, waiting
        thread = heard.thread if heard.in_thread else None  # Slack shows no whisper in a thread yet to begin
        message = self._message(reply)
        if not heard.response_url:
            await self._client.chat_postEphemeral(
                channel=heard.channel, user=heard.incoming.user, thread_ts=thread, **message
            )
            return
        if whispered and heard.incoming.card is None:  # after a press, the original is the pressed message
            await self._use_url({"delete_original": True})
        public = not reply.private and reply.stage in (Stage.ANSWER, Stage.SUMMARY)
        place = {"response_type": "in_channel" if public else "ephemeral", "replace_original": False}
        await self._use_url(message | INERT | place | ({"thread_ts": thread} if thread else {}))

    async def _use_url(self, body: dict[str, Any]) -> None:
        assert self._heard.response_url
        webhook = AsyncWebhookClient(
            self._heard.response_url, session=self._client.session, retry_handlers=self._client.retry_handlers
        )
        response = await webhook.send_dict(body)
        if response.status_code != 200:  # the SDK raises nothing for these
            log.warning("Slack refused a reply: %s %.100s", response.status_code, response.body)

    async def _attach(self, file: File, private: bool) -> None:
        """Slack has no file for one person's eyes, and takes none where the bot has not joined."""
        heard = self._heard
        if self._is_direct or (self._joined and not private):
            try:
                return await upload(self._client, heard.channel, file, heard.thread)
            except SlackApiError as error:
                if refusal(error) not in _NOT_JOINED:
                    raise
        await upload(self._client, heard.incoming.user, file)
        advice = "" if private else " Invite me to this channel to get files here."
        notice = f"I've sent you {file.name} in a direct message.{advice}"
        return await self._respond(Reply(notice, stage=Stage.NOTICE))

    def _message(self, reply: Reply, summary: Reply | None = None) -> dict[str, Any]:
        heard = self._heard
        if heard.name and reply.stage in (Stage.ANSWER, Stage.PROGRESS):
            reply = replace(reply, asked=f"{heard.name}: {reply.asked or heard.did}")
        parts = lay_out(reply, ROOM, heard.prefix) + (lay_out(summary, ROOM, "") if summary else [])
        blocks = [as_block(part) for part in parts]
        if buttons := [button for row in button_rows(reply) for button in row]:
            blocks.append(as_actions(buttons))
        gist = next((part for part in parts if part.style is not Style.NOTE), parts[0])
        return {"text": as_notification(gist.text), "blocks": blocks}
