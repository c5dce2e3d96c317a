"""Tests of tokens and destinations that send nobody a message. Each says what it found, or raises."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from typing import Any

import aiohttp
import httpx
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from telegram import Bot, ChatMember
from telegram.error import BadRequest, ChatMigrated, Forbidden, InvalidToken, TelegramError
from telegram.request import HTTPXRequest

from adapters.posts import Destination
from agent.errors import RowcallError
from bot.settings.model import GotifyOptions, Settings, SlackOptions, TelegramOptions

TIMEOUT_S = 10


async def check_slack(options: SlackOptions) -> str:
    """Both tokens, and the scopes that the manifest asks for."""
    me = await _ask_slack(options, "auth.test", "copy `slack.bot_token` again from OAuth & Permissions")
    # This hands out an address for a socket; since none is opened, a running bot loses no event.
    await _ask_slack(
        options,
        "apps.connections.open",
        "under Basic Information, make an app-level token with connections:write for `slack.app_token`",
    )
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


async def check_telegram(options: TelegramOptions) -> str:
    async with _telegram(options) as bot:
        return f"The token is that of @{(await bot.get_me()).username}."


async def check_gotify(name: str, options: GotifyOptions) -> str:
    """Gotify looks at the token first, and then turns away a message with no text."""
    headers = {"X-Gotify-Key": options.token.get_secret_value()}
    try:
        async with httpx.AsyncClient(timeout=TIMEOUT_S) as http:
            response = await http.post(f"{str(options.url).rstrip('/')}/message", json={}, headers=headers)
    except httpx.HTTPError:
        raise RowcallError(
            f"Can't reach Gotify: check `gotify.{name}.url`, and that it is running."
        ) from None
    if response.status_code in (401, 403):
        raise RowcallError(
            f"Gotify rejected `gotify.{name}.token`: copy an application's from its Apps page."
        )
    with suppress(ValueError, TypeError, KeyError):
        if response.json()["errorCode"] == 400:
            return "The token works."
    raise RowcallError(f"`gotify.{name}.url` answered {response.status_code}: give Gotify's own address.")


async def check_destination(settings: Settings, to: Destination) -> str:
    if to.platform == "slack" and settings.slack:
        await _check_slack_chat(settings.slack, to.chat)
    elif to.platform == "telegram" and settings.telegram:
        await _check_telegram_chat(settings.telegram, to.chat, to.topic)
    elif to.platform == "gotify" and to.chat in settings.gotify:
        await check_gotify(to.chat, settings.gotify[to.chat])
    else:
        table = f"gotify.{to.chat}" if to.platform == "gotify" else to.platform
        raise RowcallError(f"It can't be reached: add [{table}] to the settings.")
    return "It can be reached."


async def _check_slack_chat(options: SlackOptions, chat: str) -> None:
    if not chat.startswith(("U", "W")):
        # Only a member may read a channel, and unlike conversations.info this needs no further scope.
        advice = f"check the id {chat}, and /invite the bot to the channel"
        await _ask_slack(options, "conversations.history", advice, channel=chat, limit=1)
    elif (await _ask_slack(options, "users.info", f"check the id {chat}", user=chat))["user"].get("deleted"):
        raise RowcallError(f"The Slack account {chat} is deactivated: name someone else.")


async def _ask_slack(options: SlackOptions, method: str, advice: str, **params: Any) -> AsyncSlackResponse:
    token = options.app_token if method.startswith("apps.") else options.bot_token
    base_url = f"{str(options.api_url).rstrip('/')}/"
    client = AsyncWebClient(token.get_secret_value(), base_url=base_url, timeout=TIMEOUT_S, retry_handlers=[])
    try:
        return await client.api_call(method, params=params)
    except SlackApiError as error:
        data = getattr(error.response, "data", None)  # there is none if the body was not JSON
        if isinstance(data, dict) and data.get("error") and error.response.status_code < 429:
            raise RowcallError(f"Slack said {data['error']}: {advice}.") from None
        raise RowcallError("Slack is not taking requests: try again in a minute.") from None
    except (aiohttp.ClientError, SlackRequestError, TimeoutError):
        raise RowcallError("Can't reach Slack: check the network, and HTTPS_PROXY if you need one.") from None


async def _check_telegram_chat(options: TelegramOptions, chat: str, topic: int | None) -> None:
    async with _telegram(options) as bot:
        try:
            found = await bot.get_chat(chat)
            me = await bot.get_chat_member(chat, (await bot.get_me()).id) if chat.startswith("-") else None
        except ChatMigrated as error:  # deliveries follow it too
            await _check_telegram_chat(options, str(error.new_chat_id), topic)
            return
        except (BadRequest, Forbidden) as error:
            advice = "add the bot to the chat" if chat.startswith("-") else "have them write to the bot once"
            raise RowcallError(
                f'Telegram said "{error.message}": check the id {chat}, and {advice}.'
            ) from None
    if me and (
        me.status in (ChatMember.LEFT, ChatMember.BANNED) or not getattr(me, "can_send_messages", True)
    ):
        raise RowcallError(f"The bot may not write in {chat}: add it to the chat, and let it send messages.")
    if topic and not found.is_forum:
        raise RowcallError(f"{chat} has no topics: leave /{topic} out.")


@asynccontextmanager
async def _telegram(options: TelegramOptions) -> AsyncIterator[Bot]:
    http = HTTPXRequest(read_timeout=TIMEOUT_S)
    base_url = f"{str(options.api_url).rstrip('/')}/bot"
    try:
        yield Bot(options.token.get_secret_value(), base_url=base_url, request=http, get_updates_request=http)
    except InvalidToken:
        raise RowcallError("Telegram rejected `telegram.token`: copy it again from @BotFather.") from None
    except TelegramError:
        raise RowcallError(
            "Can't reach Telegram: check the network, and HTTPS_PROXY if you need one."
        ) from None
    finally:
        await http.shutdown()
