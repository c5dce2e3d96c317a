"""A picture attached to a Slack message."""

from functools import partial
from typing import Any

import aiohttp
from yarl import URL

from adapters.messages import Picture
from agent.errors import UnavailableError

_FILES = URL("https://files.slack.com")


def picture_in(
    event: dict[str, Any], session: aiohttp.ClientSession, token: str, api_url: str
) -> Picture | None:
    """The first one. A file may be a link to anywhere, and the token goes only to Slack."""
    for file in event.get("files", ()):
        url = URL(file.get("url_private", ""))
        is_slacks = url.absolute and url.origin() in (_FILES, URL(api_url).origin())
        if is_slacks and file.get("mimetype", "").startswith("image/"):
            return Picture(file.get("size", 0), partial(_fetch, session, url, token))
    return None


async def _fetch(session: aiohttp.ClientSession, url: URL, token: str, limit: int) -> bytes:
    headers, content = {"Authorization": f"Bearer {token}"}, bytearray()
    try:
        async with session.get(url, headers=headers, allow_redirects=False) as response:
            if response.status != 200 or response.content_type == "text/html":  # its login page
                raise UnavailableError("Slack won't give me that picture: my app needs the files:read scope.")
            while len(content) <= limit and (chunk := await response.content.readany()):
                content += chunk
    except (aiohttp.ClientError, TimeoutError):
        raise UnavailableError("Can't fetch that picture from Slack: send it again.") from None
    return bytes(content)
