"""Tests of tokens and destinations that send nobody a message. Each says what it found, or raises."""

from adapters.gotify import Application, check_application
from adapters.posts import Destination
from adapters.slack import checks as slack
from adapters.telegram import checks as telegram
from agent.errors import RowcallError
from bot.settings.model import GotifyOptions, Settings, SlackOptions, TelegramOptions


async def check_slack(options: SlackOptions) -> str:
    bot_token, api_url = options.login
    return await slack.check_tokens(bot_token, options.app_token.get_secret_value(), api_url)


async def check_telegram(options: TelegramOptions) -> str:
    return await telegram.check_token(*options.login)


async def check_gotify(name: str, options: GotifyOptions) -> str:
    return await check_application(name, Application(*options.login, options.priority))


async def check_destination(settings: Settings, to: Destination) -> str:
    if to.platform == "slack" and settings.slack:
        await slack.check_chat(*settings.slack.login, to.chat)
    elif to.platform == "telegram" and settings.telegram:
        await telegram.check_chat(*settings.telegram.login, to.chat, to.topic)
    elif to.platform == "gotify" and to.chat in settings.gotify:
        await check_gotify(to.chat, settings.gotify[to.chat])
    else:
        table = f"gotify.{to.chat}" if to.platform == "gotify" else to.platform
        raise RowcallError(f"It can't be reached: add [{table}] to the settings.")
    return "It can be reached."
