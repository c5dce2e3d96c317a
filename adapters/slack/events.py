"""What Slack delivers, as what the bot hears and where its replies go."""

import re
import time
from dataclasses import dataclass
from typing import Any

from adapters import buttons
from adapters.messages import Incoming

_SAID_BY_A_PERSON = (None, "thread_broadcast", "file_share")
_PRIVATELY = re.compile(r"\s*privately\b[:,]?\s*(?!-)", re.IGNORECASE)
_MARKUP = re.compile(r"<(?P<sign>[@#!]?)(?P<target>[^<>|]*)(?:\|(?P<label>[^<>]*))?>")
# Not inside quotes, where it is a value; nor `a::date`, `:start` or `08:30:00`.
_EMOJI = re.compile(r"""(?P<quoted>(?<!\w)['"‘“].*?['"’”])|(?<![\w:])(?::[a-z+-][a-z\d_+-]*:)+(?![\w:])""")


@dataclass(frozen=True)
class Heard:
    incoming: Incoming
    channel: str
    thread: str | None = None  # where replies go
    in_thread: bool = False  # that thread exists already
    response_url: str | None = None
    name: str = ""  # of the asker, where Slack doesn't show what they did
    did: str = ""
    prefix: str = ""  # to type before a command


def read_command(command: dict[str, Any]) -> Heard:
    typed = decode(command.get("text", ""))
    privately = _PRIVATELY.match(typed)
    incoming = Incoming(
        "slack",
        command["channel_id"],
        command["user_id"],
        typed[privately.end() :] if privately else typed,
        event=command.get("trigger_id", ""),
        private=bool(privately),
    )
    prefix = f"{command['command']} "
    return Heard(
        incoming,
        incoming.chat,
        response_url=command["response_url"],
        name=command.get("user_name", "Someone"),
        did=prefix + incoming.text,
        prefix=prefix,
    )


def read_message(event: dict[str, Any], bot: str) -> Heard | None:
    """None for what can't be meant for the bot. An edit is not asked again."""
    if event.get("subtype") not in _SAID_BY_A_PERSON or event.keys() & {"bot_id", "edited"}:
        return None
    channel, root = event["channel"], event.get("thread_ts")
    text, mentions = re.subn(rf"<@{bot}(?:\|[^>]*)?>[:,]?", "", event.get("text", ""))
    is_direct = event.get("channel_type") == "im"
    overheard = not (mentions or is_direct)
    if "user" not in event or (overheard and (not root or re.search("<[@!]", text))):
        return None
    thread = root or (None if is_direct else event["ts"])
    incoming = Incoming(
        "slack",
        event["user"] if is_direct else channel,
        event["user"],
        decode(text).strip(),
        # Not the event's id: a mention comes as two events, and each of them may come again.
        event=f"{bot}:{channel}:{event['ts']}",
        age_s=time.time() - float(event["ts"]),
        thread=thread or "",
        overheard=overheard,
    )
    return Heard(incoming, channel, thread, in_thread=bool(root))


def read_press(body: dict[str, Any]) -> Heard:
    [action], container, user = body["actions"], body["container"], body["user"]
    channel, ephemeral = container["channel_id"], container.get("is_ephemeral", False)
    is_direct = channel.startswith("D") and not ephemeral  # in others' direct messages, it can only whisper
    root = container.get("thread_ts") or body.get("message", {}).get("thread_ts")
    thread = root or (None if is_direct or ephemeral else container["message_ts"])
    card, command = buttons.read_press(action.get("value", ""))
    incoming = Incoming(
        "slack",
        user["id"] if is_direct else channel,
        user["id"],
        command,
        event=body.get("trigger_id", ""),
        thread=thread or "",
        card=card,
        private=ephemeral,
    )
    return Heard(
        incoming,
        channel,
        thread,
        in_thread=bool(root),
        response_url=body.get("response_url"),
        name=user.get("username", "Someone"),
        did=action["text"]["text"],
    )


def decode(text: str) -> str:
    """As it was typed, before Slack made links of it."""
    text = _EMOJI.sub(lambda found: found["quoted"] or "", _MARKUP.sub(_as_typed, text))
    # Slack encodes these three and no others, so html.unescape would misread `&copy`.
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _as_typed(markup: re.Match[str]) -> str:
    name = markup["label"] or markup["target"].removeprefix("mailto:")
    return markup["sign"].replace("!", "@") + name.removeprefix("@")
