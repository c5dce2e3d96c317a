"""One value, as it reads in a sentence."""

from datetime import date, datetime
from decimal import Decimal

from agent.answer import rounded

_YEARS = range(1000, 2200)


def in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int():
            return str(value) if value in _YEARS else f"{value:,}"
        case float() | Decimal():
            exact = Decimal(str(value))
            shown = rounded(exact)
            return "about " * (exact.is_finite() and shown != exact) + f"{shown:,f}"
        case datetime():
            return value.isoformat(" ", "seconds")
        case date():
            return value.isoformat()
        case bytes():
            return value.hex()
    return str(value)
