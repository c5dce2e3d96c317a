"""Which bot a store belongs to. Two on one store would send, and delete, each other's digests."""

import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from bot.settings.model import Settings


class Identity(BaseModel, frozen=True):
    file: Path  # of the settings, whether or not there is one
    tokens: frozenset[str]  # hashed, as are the sources
    sources: frozenset[str]

    @classmethod
    def of(cls, settings: Settings) -> Self:
        slack, telegram = settings.slack, settings.telegram
        tokens = [slack.bot_token.get_secret_value()] if slack else []
        tokens += [telegram.token.get_secret_value().partition(":")[0]] if telegram else []
        tokens = tokens or [gotify.token.get_secret_value() for gotify in settings.gotify.values()]
        urls = [source.url.get_secret_value() for source in settings.sources.values()]
        places = [re.sub(r"^.*@|\?.*$", "", url) for url in urls]  # a login may change
        return cls(file=settings.file, tokens=_hashed(tokens), sources=_hashed(places))

    def continues(self, earlier: "Identity") -> bool:
        """A bot may move, get a new token or change its database, but only one of those at a time."""
        if self.file != earlier.file and _still_differs(earlier.file, self.file):
            return False
        kept = (
            self.file == earlier.file,
            self.tokens == earlier.tokens or bool(self.tokens & earlier.tokens),
            bool(self.sources & earlier.sources),
        )
        return sum(kept) >= 2


def _still_differs(earlier: Path, file: Path) -> bool:
    with suppress(OSError):
        theirs = earlier.read_bytes()
        return not file.exists() or theirs != file.read_bytes()
    return False


def _hashed(texts: list[str]) -> frozenset[str]:
    return frozenset(sha256(text.encode()).hexdigest()[:16] for text in texts)
