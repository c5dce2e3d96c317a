"""Posts to a Slack channel or user."""

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient

from adapters.charts import Chart
from adapters.drawing import draw_chart
from adapters.messages import File, Style
from adapters.posts import DeliveryError, Destination, Page, Post, TryLaterError, retry_after_s
from adapters.slack.blocks import as_block, as_notification
from adapters.slack.client import INERT, make_client, make_session, refusal
from adapters.values import as_cell

_PASSING = (
    "ratelimited",
    "rate_limited",
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
)
_ADVICE = {
    "not_in_channel": "invite the bot to the channel",
    "channel_not_found": "check the id, and invite the bot to the channel",
    "is_archived": "the channel is archived",
    "missing_scope": "give the app the scopes in docs/slack.md, and install it again",
    "invalid_auth": "check `slack.bot_token`",
}


class SlackSender:
    def __init__(self, bot_token: str, api_url: str) -> None:
        self._session = make_session()
        self._client = make_client(bot_token, api_url, self._session)

    async def send(self, destination: Destination, post: Post) -> None:
        try:
            if isinstance(post, Chart):
                await upload(
                    self._client, destination.chat, File("chart.png", post.title, await draw_chart(post))
                )
            else:
                await self._post(destination.chat, post)
        except SlackApiError as error:
            raise _translate(error) from None
        except (aiohttp.ClientError, SlackRequestError, TimeoutError):
            raise TryLaterError("Can't reach Slack.") from None

    async def close(self) -> None:
        await self._session.close()

    async def _post(self, channel: str, page: Page) -> None:
        lines = [part.text for part in page if part.style in (Style.TITLE, Style.TEXT)] or [page[0].text]
        await self._client.chat_postMessage(
            channel=channel,
            text=as_notification(" · ".join(lines)),
            blocks=[as_block(part) for part in page],
            **INERT,
        )


async def upload(client: AsyncWebClient, channel: str, file: File, thread: str | None = None) -> None:
    if channel.startswith(("U", "W")):  # unlike a message, a file can't be addressed to a user
        channel = (await client.conversations_open(users=channel))["channel"]["id"]
    title = as_notification(as_cell(file.title), 200)
    await client.files_upload_v2(
        channel=channel, thread_ts=thread, file=file.content, filename=file.name, title=title
    )


def _translate(error: SlackApiError) -> DeliveryError:
    response = error.response  # aiohttp's own, if the body was not JSON
    reason = refusal(error)
    if not reason or reason in _PASSING or response.status_code >= 429:
        return TryLaterError(
            f"Slack is not taking messages ({reason or 'no answer'}).", retry_after_s(response.headers)
        )
    advice = f": {_ADVICE[reason]}" if reason in _ADVICE else ""
    return DeliveryError(f"Slack refused it ({reason}){advice}.")
