"""What replies and posts both need of the Bot API."""

import asyncio
import html
import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from telegram import LinkPreviewOptions, Update
from telegram.constants import MessageLimit
from telegram.error import RetryAfter
from telegram.request import HTTPXRequest

from adapters.messages import Part, Style

NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
WANTED_UPDATES = (Update.MESSAGE, Update.CALLBACK_QUERY)
CALLS_AT_ONCE = 16  # ample for the 30 messages a second that Telegram takes

_TAGS = {Style.TITLE: "<b>{}</b>", Style.CODE: "<pre>{}</pre>", Style.NOTE: "<i>{}</i>"}
# Telegram finds mentions and links in plain text by itself, everywhere but in code.
_LIVE = re.compile(r"@\w|://|\w\.[^\W\d_]{2}")
_WORD, _STRETCH = re.compile(r"\S+"), re.compile(r".+", re.DOTALL)


class QueuedRequests(HTTPXRequest):
    """Calls wait here, since httpx's pool goes over every connection and every call each time one moves."""

    def __init__(self) -> None:
        super().__init__()
        self._turns = asyncio.Semaphore(CALLS_AT_ONCE)

    async def do_request(self, *args: Any, **kwargs: Any) -> tuple[int, bytes]:
        async with self._turns:
            return await super().do_request(*args, **kwargs)


def as_html(parts: Sequence[Part]) -> str:
    """Telegram drops the tags past a hundred, so with that many, a part has one pair around all its links."""
    for live in (_WORD, _STRETCH):
        markup = "\n".join(_TAGS.get(part.style, "{}").format(_inert(part, live)) for part in parts)
        if markup.count("</") <= MessageLimit.MESSAGE_ENTITIES:
            break
    return markup


def wait_s(error: RetryAfter) -> float:
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


def _inert(part: Part, live: re.Pattern[str]) -> str:
    text = html.escape(part.text, quote=False)
    if part.style is Style.CODE:
        return text
    return live.sub(lambda found: f"<code>{found[0]}</code>" if _LIVE.search(found[0]) else found[0], text)
