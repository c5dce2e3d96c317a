"""Takes slash commands, messages and button presses from Slack's socket."""

import asyncio
import logging
import re
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any

import aiohttp
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.error import BoltUnhandledRequestError
from slack_bolt.response import BoltResponse
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import (
    AsyncRateLimitErrorRetryHandler,
    AsyncServerErrorRetryHandler,
)
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.background import background
from adapters.messages import Handler
from adapters.slack.events import Heard, read_command, read_message, read_press
from adapters.slack.members import Members
from adapters.slack.pictures import picture_in
from adapters.slack.replies import Replies
from agent.errors import RowcallError, UnavailableError

log = logging.getLogger(__name__)

_ADVICE = {
    "bot_token": "copy the Bot User OAuth Token from the app's OAuth & Permissions page",
    "app_token": "make one with the connections:write scope on the app's Basic Information page",
}


async def listen_to_slack(
    handle: Handler, *, bot_token: str, app_token: str, api_url: str, command: str = "/ask"
) -> None:
    """Until cancelled, and then until the questions in hand are answered."""

    async def answer(heard: Heard) -> None:
        incoming = replace(heard.incoming, outsider=await members.is_outsider(heard.incoming.user))
        await handle(incoming, Replies(client, heard).send)

    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=20)) as session,
        background() as start,
    ):
        client = AsyncWebClient(bot_token, base_url=f"{api_url.rstrip('/')}/", session=session)
        # The SDK would retry a wrong app token for ever, so both are tried here first.
        identity = await _try_token(client.auth_test(), "bot_token")
        socket = await _try_token(client.apps_connections_open(app_token=app_token), "app_token")
        for retry in (AsyncRateLimitErrorRetryHandler, AsyncServerErrorRetryHandler):
            client.retry_handlers.append(retry(max_retry_count=2))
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
        connection.wss_uri = socket["url"]
        try:
            await connection.connect()  # type: ignore[no-untyped-call]
            log.info("Answering in the Slack workspace %s.", identity.get("team"))
            await asyncio.Event().wait()
        finally:
            await connection.close()  # type: ignore[no-untyped-call]


async def _try_token(call: Awaitable[AsyncSlackResponse], setting: str) -> AsyncSlackResponse:
    try:
        return await call
    except SlackApiError as error:
        if getattr(error.response, "status_code", None) != 200 or not error.response.get("error"):
            raise UnavailableError(
                "Slack's API gave no answer: try again, and check `slack.api_url` if set."
            ) from None
        reason = error.response["error"]
        raise RowcallError(f"Slack rejected `slack.{setting}` ({reason}): {_ADVICE[setting]}.") from None
    except (aiohttp.ClientError, TimeoutError):
        raise UnavailableError("Can't reach Slack: check the network, and `slack.api_url` if set.") from None


async def _acknowledge_the_rest(error: Exception) -> BoltResponse:
    """Slack resends what goes unacknowledged, and in the end turns the app's events off."""
    if not isinstance(error, BoltUnhandledRequestError):
        log.error("Could not read a request from Slack.", exc_info=error)
    return BoltResponse(status=200, body="")
