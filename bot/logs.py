"""Logging to standard error, with no password or token in any line."""

import logging
import re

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
        return _SECRET.sub(r"\g<user>\g<key>***", super().format(record))


def start_logging(*, server: bool = False) -> None:
    """A server tells what it does, with the time; a command speaks only of trouble."""
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter("%(asctime)s %(levelname)s %(message)s" if server else None))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("bot", "digests", "adapters", "agent"):
        logging.getLogger(package).setLevel(logging.INFO if server else logging.WARNING)
