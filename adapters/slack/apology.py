"""A word to somebody whose question a crash took."""

from contextlib import suppress

from slack_sdk.errors import SlackApiError

from adapters.slack.client import make_client
from adapters.waiter import APOLOGY, Waiter


async def apologise(bot_token: str, api_url: str, waiter: Waiter) -> None:
    """In place of the status, or else in a direct message, which needs no place in the channel."""
    client = make_client(bot_token, api_url)
    is_direct = waiter.chat == waiter.user
    if waiter.status:
        with suppress(SlackApiError):
            channel = waiter.chat
            if is_direct:
                channel = (await client.conversations_open(users=waiter.user))["channel"]["id"]
            block = {"type": "section", "text": {"type": "plain_text", "text": APOLOGY}}
            await client.chat_update(channel=channel, ts=waiter.status, text=APOLOGY, blocks=[block])
            return
    place = "" if is_direct else f"About your question in <#{waiter.chat}>: "
    await client.chat_postMessage(channel=waiter.user, text=place + APOLOGY)
