"""Takes slash commands, messages and button presses from Slack's socket."""

import asyncio
import logging
import re
from dataclasses import replace
from typing import Any

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.error import BoltUnhandledRequestError
from slack_bolt.response import BoltResponse
from slack_sdk.http_retry.builtin_async_handlers import (
    AsyncConnectionErrorRetryHandler,
    AsyncRateLimitErrorRetryHandler,
    AsyncServerErrorRetryHandler,
)

from adapters.background import background
from adapters.messages import Handler
from adapters.slack.checks import log_in
from adapters.slack.client import make_client, make_session
from adapters.slack.events import Heard, read_command, read_message, read_press
from adapters.slack.members import Members
from adapters.slack.pictures import picture_in
from adapters.slack.replies import Replies

log = logging.getLogger(__name__)


async def listen_to_slack(
    handle: Handler, *, bot_token: str, app_token: str, api_url: str, command: str = "/ask"
) -> None:
    """Until cancelled, and then until the questions in hand are answered."""

    async def answer(heard: Heard) -> None:
        incoming = replace(heard.incoming, outsider=await members.is_outsider(heard.incoming.user))
        await handle(incoming, Replies(client, heard).send)

    # The SDK would retry a wrong app token for ever, so both are tried here first.
    identity, socket_url = await log_in(bot_token, app_token, api_url)
    async with make_session() as session, background() as start:
        client = make_client(bot_token, api_url, session)
        client.retry_handlers += [
            AsyncConnectionErrorRetryHandler(),
            AsyncRateLimitErrorRetryHandler(max_retry_count=2),
            AsyncServerErrorRetryHandler(max_retry_count=2),
        ]
        members = Members(client, identity["team_id"])
        # The listeners return at once. Run in the background, Bolt would poll for their acknowledgement.
        app = AsyncApp(
            name="rowcall",
            client=client,
            raise_error_for_unhandled_request=True,
            process_before_response=True,
        )
        app.error(_acknowledge_the_rest)

        @app.command(re.compile(".*"))
        async def on_command(ack: AsyncAck, body: dict[str, Any]) -> None:
            if body["command"] != command:
                await ack(f'My command is {command}: have my owner set slack.command to "{body["command"]}".')
                return
            await ack()
            start(answer(read_command(body)))

        @app.event("app_mention")
        @app.event("message")
        async def on_message(event: dict[str, Any]) -> None:
            if heard := read_message(event, identity["user_id"]):
                picture = picture_in(event, session, bot_token, api_url)
                if not (picture and heard.incoming.overheard):  # colleagues show each other things
                    start(answer(replace(heard, incoming=replace(heard.incoming, picture=picture))))

        @app.action(re.compile("^button-"))
        async def on_press(ack: AsyncAck, body: dict[str, Any]) -> None:
            await ack()
            start(answer(read_press(body)))

        connection = AsyncSocketModeHandler(app, app_token).client
        connection.wss_uri = socket_url
        try:
            await connection.connect()  # type: ignore[no-untyped-call]
            log.info("Answering in the Slack workspace %s.", identity.get("team"))
            await asyncio.Event().wait()
        finally:
            await connection.close()  # type: ignore[no-untyped-call]


async def _acknowledge_the_rest(error: Exception) -> BoltResponse:
    """Slack resends what goes unacknowledged, and in the end turns the app's events off."""
    if not isinstance(error, BoltUnhandledRequestError):
        log.error("Could not read a request from Slack.", exc_info=error)
    return BoltResponse(status=200, body="")
