"""The words in a table's or a column's name, whatever its style."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_PLURALS = (
    ("(?<!s)s$", ""),
    ("(?<=[sxzho])es$", ""),
    ("ies$", "y"),
    ("people$", "person"),
    ("children$", "child"),
)


@lru_cache(maxsize=20_000)
def words(name: str) -> tuple[str, ...]:
    """`user_id`, `userId` and `UserID` all give ("user", "id")."""
    return tuple(word.lower() for word in _WORD.findall(name))


def singulars(name: tuple[str, ...]) -> set[str]:
    """The words run together, as they are and as each singular that they may be the plural of."""
    flat = "".join(name)
    return {flat} | {re.sub(plural, singular, flat) for plural, singular in _PLURALS}


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())
