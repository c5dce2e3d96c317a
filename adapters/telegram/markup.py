"""Parts as Telegram's HTML, in which no stored value becomes a link or a mention."""

import html
import re
from collections.abc import Sequence

from telegram import LinkPreviewOptions
from telegram.constants import MessageLimit

from adapters.messages import Part, Style

NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
_TAGS = {Style.TITLE: "<b>{}</b>", Style.CODE: "<pre>{}</pre>", Style.NOTE: "<i>{}</i>"}
# Telegram finds mentions and links in plain text by itself, everywhere but in code.
_LIVE = re.compile(r"@\w|://|\w\.[^\W\d_]{2}")
_WORD, _STRETCH = re.compile(r"\S+"), re.compile(r".+", re.DOTALL)


def as_html(parts: Sequence[Part]) -> str:
    """Telegram drops the tags past a hundred, so with that many, a part has one pair around all its links."""
    for live in (_WORD, _STRETCH):
        markup = "\n".join(_TAGS.get(part.style, "{}").format(_inert(part, live)) for part in parts)
        if markup.count("</") <= MessageLimit.MESSAGE_ENTITIES:
            break
    return markup


def _inert(part: Part, live: re.Pattern[str]) -> str:
    text = html.escape(part.text, quote=False)
    if part.style is Style.CODE:
        return text
    return live.sub(lambda found: f"<code>{found[0]}</code>" if _LIVE.search(found[0]) else found[0], text)
