"""What a number means beside the ones before it."""

from collections.abc import Sequence
from decimal import Decimal
from statistics import median

MIN_PEERS = 4
TINY_COUNT = 10
FAR = 3  # in standard deviations

_BARS = "▁▂▃▄▅▆▇█"
_MAD_TO_DEVIATION = Decimal("1.4826")


def change(value: Decimal | None, before: Decimal | None) -> str:
    if value is None or before is None:
        return ""
    if value == before:
        return "no change"
    arrow = "▲" if value > before else "▼"
    if not before:
        return f"{arrow} from 0"
    percent = abs((value - before) / before) * 100
    if percent < 1:
        return f"{arrow} <1%"
    # "▼ 100%" would say that nothing is left.
    return f"{arrow} 99%" if 99 < percent < 100 else f"{arrow} {percent:,.0f}%"


def sparkline(values: Sequence[Decimal | None]) -> str:
    """From zero, so that a small wobble looks small. A dot is a period with no figure."""
    known = [value for value in values if value is not None]
    if len(known) < 2:
        return ""
    low, high = min(Decimal(0), *known), max(known)
    bars = ("·" if value is None else _BARS[round((value - low) / (high - low or 1) * 7)] for value in values)
    return "".join(bars).lstrip("·")


def usual_if_far(value: Decimal | None, peers: Sequence[Decimal | None]) -> Decimal | None:
    """The usual value, if this one is far from it. Medians, so that one earlier spike hides nothing."""
    known = [peer for peer in peers if peer is not None]
    if value is None or len(known) < MIN_PEERS:
        return None
    usual = median(known)
    spread = max(_MAD_TO_DEVIATION * median(abs(peer - usual) for peer in known), abs(usual) / 10)
    if all(number == number.to_integral_value() for number in (value, *known)):
        if max(abs(value), abs(usual)) < TINY_COUNT:
            return None
        spread = max(spread, abs(usual).sqrt(), Decimal(1))  # what chance alone does to a count
    return usual if spread and abs(value - usual) > FAR * spread else None
