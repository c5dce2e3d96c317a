"""The words in a table's or a column's name, whatever its style."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman"}


@lru_cache(maxsize=20_000)
def words(name: str) -> tuple[str, ...]:
    """`user_id`, `userId` and `UserID` all give ("user", "id")."""
    return tuple(word.lower() for word in _WORD.findall(name))


def stem(noun: str) -> str:
    """One spelling for a noun's singular and its plural. Not itself a word."""
    noun = _IRREGULAR.get(noun, noun)
    return re.sub(r"(?:ie|y)$", "i", re.sub(r"(?<=..)(?:s?e?s|se)$", "", noun.replace("ies", "ys"))).rstrip(
        "es"
    )
