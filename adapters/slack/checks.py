"""Tests of the tokens and of a chat, which send nobody a message."""

import json
from importlib.resources import files
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.slack.client import UNREACHABLE, make_client, refusal
from agent.errors import RowcallError, UnavailableError

_BOT_TOKEN = "Slack rejected `slack.bot_token` ({}): copy it again from the app's OAuth & Permissions page."
_APP_TOKEN = (
    "Slack rejected `slack.app_token` ({}): make one with connections:write, under Basic Information."
)


async def log_in(bot_token: str, app_token: str, api_url: str) -> tuple[AsyncSlackResponse, str]:
    """Who the bot is, and an address for its socket. Until that is opened, a running bot loses no event."""
    identity = await _ask(make_client(bot_token, api_url), "auth.test", _BOT_TOKEN)
    socket = await _ask(make_client(app_token, api_url), "apps.connections.open", _APP_TOKEN)
    return identity, socket["url"]


async def check_tokens(bot_token: str, app_token: str, api_url: str) -> str:
    """And the scopes that the manifest asks for."""
    me, _ = await log_in(bot_token, app_token, api_url)
    granted = {name.lower(): value for name, value in me.headers.items()}.get("x-oauth-scopes")
    if granted is None:
        return f"Both tokens work, in {me['team']}. Slack did not say which scopes the app has."
    manifest = json.loads(files("adapters.slack").joinpath("manifest.json").read_text(encoding="utf-8"))
    if missing := set(manifest["oauth_config"]["scopes"]["bot"]) - set(granted.replace(",", " ").split()):
        raise RowcallError(
            f"The Slack app lacks {', '.join(sorted(missing))}:"
            " add each under OAuth & Permissions, and install the app again."
        )
    return f"Both tokens work, in {me['team']}, with every scope."


async def check_chat(bot_token: str, api_url: str, chat: str) -> None:
    client = make_client(bot_token, api_url)
    if not chat.startswith(("U", "W")):
        # Only a member may read a channel, and unlike conversations.info this needs no further scope.
        advice = f"Slack said {{}}: check the id {chat}, and /invite the bot to the channel."
        await _ask(client, "conversations.history", advice, channel=chat, limit=1)
        return
    account = await _ask(client, "users.info", f"Slack said {{}}: check the id {chat}.", user=chat)
    if account["user"].get("deleted"):
        raise RowcallError(f"The Slack account {chat} is deactivated: name someone else.")


async def _ask(client: AsyncWebClient, method: str, advice: str, **params: Any) -> AsyncSlackResponse:
    """`advice` has a place for Slack's reason."""
    try:
        return await client.api_call(method, params=params)
    except SlackApiError as error:
        if (reason := refusal(error)) and error.response.status_code < 429:
            raise RowcallError(advice.format(reason)) from None
        raise UnavailableError(
            "Slack's API gave no answer: try again, and check `slack.api_url` if set."
        ) from None
    except (aiohttp.ClientError, SlackRequestError, TimeoutError):
        raise UnavailableError(UNREACHABLE) from None
