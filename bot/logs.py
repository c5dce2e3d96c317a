"""Logging to standard error, with no password or token in any line."""

import json
import logging
import re
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

MAX_TRACE_LINES = 200
_ABOUT_CODE = (AttributeError, ImportError, NameError)  # their messages hold names, not values

# Libraries quote these in request lines and exceptions, so they are caught by shape, after formatting.
_SECRET = re.compile(
    r"""
      (?P<user>://[^\s:/@]*:) \S+ (?=@)          # the password of a URL
    | (?P<key>\b(?:password|ticket)=) [^\s&]+
    | \d+(?::|%3A)[\w-]{30,}                     # a Telegram token
    | \b(?:xox[a-z]|xapp)-[\w-]+                 # a Slack token
    | (?<=/commands/) \S+                        # a Slack response_url, which lets anyone post
    """,
    re.VERBOSE | re.IGNORECASE,
)


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _redacted(super().format(record))


class ServerFormatter(RedactingFormatter):
    def formatException(self, exc_info: Any) -> str:
        """Each exception's type and place, but not its message, which may quote a stored value."""
        lines: list[str] = []
        error = exc_info[1]
        while error and len(lines) < MAX_TRACE_LINES:  # causes can form a ring
            detail = f": {error}" if isinstance(error, _ABOUT_CODE) else ""
            lines[:0] = [*traceback.format_tb(error.__traceback__), f"{type(error).__qualname__}{detail}\n"]
            error = error.__cause__ or error.__context__
        return "Traceback (most recent call last):\n" + "".join(lines).rstrip()


class JsonFormatter(ServerFormatter):
    """One object a line, with whatever was logged as `extra={"fields": …}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _redacted(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = _redacted(self.formatException(record.exc_info))
        return json.dumps(line)


def start_logging(*, server: bool = False) -> None:
    """A server tells what it does, as JSON unless to a terminal; a command speaks only of trouble."""
    handler = logging.StreamHandler()
    if not server:
        handler.setFormatter(RedactingFormatter())
    elif sys.stderr.isatty():
        handler.setFormatter(ServerFormatter("%(asctime)s %(levelname)s %(message)s"))
    else:
        handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("bot", "digests", "adapters", "agent"):
        logging.getLogger(package).setLevel(logging.INFO if server else logging.WARNING)


def _redacted(text: str) -> str:
    return _SECRET.sub(r"\g<user>\g<key>***", text)
