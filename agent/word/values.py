"""One value, as it reads in a sentence."""

from datetime import date, datetime
from decimal import Decimal

_EXACT_PLACES = 6  # more than this come from a division, and are noise


def in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int():
            return str(value) if 1000 <= value < 10_000 else f"{value:,}"  # 2024 may be a year
        case float() | Decimal():
            return _number(Decimal(str(value)))
        case datetime():
            return value.isoformat(" ", "seconds")
        case date():
            return value.isoformat()
        case bytes():
            return value.hex()
    return str(value)


def _number(number: Decimal) -> str:
    exponent = number.as_tuple().exponent
    if not isinstance(exponent, int) or -exponent <= _EXACT_PLACES:
        return f"{number:,f}"
    rounded = Decimal(f"{number:.2f}" if abs(number) >= 1 else f"{number:.3g}")
    return "about " * (rounded != number) + f"{rounded.normalize():,f}"
