"""What replies and posts both need of the Bot API."""

import html
import re
from collections.abc import Iterable
from datetime import timedelta

from telegram import LinkPreviewOptions
from telegram.error import RetryAfter

from adapters.messages import Part, Style

NO_PREVIEW = LinkPreviewOptions(is_disabled=True)

_TAGS = {Style.TITLE: "<b>{}</b>", Style.CODE: "<pre>{}</pre>", Style.NOTE: "<i>{}</i>"}
# Telegram finds mentions and links in plain text by itself, everywhere but in code.
_LIVE = re.compile(r"@\w|://|\w\.[^\W\d_]{2}")


def as_html(parts: Iterable[Part]) -> str:
    return "\n".join(_TAGS.get(part.style, "{}").format(_inert(part)) for part in parts)


def wait_s(error: RetryAfter) -> float:
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


def _inert(part: Part) -> str:
    text = html.escape(part.text, quote=False)
    if part.style is Style.CODE:
        return text
    return re.sub(r"\S+", lambda word: f"<code>{word[0]}</code>" if _LIVE.search(word[0]) else word[0], text)
