"""Parts as Slack blocks. No mrkdwn anywhere: it has no way to escape a backtick or an asterisk."""

import html
from typing import Any

from adapters.buttons import Button
from adapters.messages import Part, Style
from adapters.tables import clip


def as_block(part: Part) -> dict[str, Any]:
    if part.style in (Style.NOTE, Style.SPARKLINE):
        return {"type": "context", "elements": [{"type": "plain_text", "text": part.text, "emoji": False}]}
    text: dict[str, Any] = {"type": "text", "text": part.text}
    if part.style is Style.TITLE:
        text["style"] = {"bold": True}
    kind = "rich_text_preformatted" if part.style is Style.CODE else "rich_text_section"
    return {"type": "rich_text", "elements": [{"type": kind, "elements": [text]}]}


def as_actions(buttons: list[Button]) -> dict[str, Any]:
    elements = [
        {
            "type": "button",
            "action_id": f"button-{number}",
            "text": {"type": "plain_text", "text": button.label, "emoji": False},
            "value": button.data,
        }
        for number, button in enumerate(buttons)
    ]
    return {"type": "actions", "elements": elements}


def as_notification(text: str, room: int = 300) -> str:
    return html.escape(clip(text, room), quote=False)
