"""How a measurement is taken and written."""

import math
import time
from collections.abc import AsyncIterator, Awaitable
from statistics import median

Figures = AsyncIterator[tuple[str, str]]  # what was measured, and the result


async def timed_ms(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return (time.perf_counter() - started) * 1000


def spread(ms: list[float]) -> str:
    """Of fewer than 100 times, the p99 would only be the slowest by another name."""
    tail = "p99" if len(ms) >= 100 else "slowest"
    return f"median {median(ms):,.1f} ms, {tail} {sorted(ms)[math.ceil(len(ms) * 0.99) - 1]:,.1f} ms"
