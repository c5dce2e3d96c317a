"""What every use of Slack's Web API needs."""

from typing import Any

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient

TIMEOUT_S = 20
INERT: dict[str, Any] = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
UNREACHABLE = "Can't reach Slack: check the network, and HTTPS_PROXY or `slack.api_url` if set."


def make_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT_S))


def make_client(token: str, api_url: str, session: aiohttp.ClientSession | None = None) -> AsyncWebClient:
    """It retries nothing. With no session, each call has one of its own."""
    return AsyncWebClient(token, f"{api_url.rstrip('/')}/", TIMEOUT_S, session=session, retry_handlers=[])


def refusal(error: Exception) -> str | None:
    """Slack's word for it, if Slack answered. The exception's own text may quote a response_url."""
    data = getattr(getattr(error, "response", None), "data", None)
    return data.get("error") if isinstance(data, dict) else None
