"""Any text, result or reply at all."""

from functools import cache

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.messages import Reply
from agent.answer import Result

_LIVE = ["<!channel>", "@everyone ", "</pre>&", "```", "https://a.com ", "=1+1", "😀", "\n"]
texts = st.builds(
    str.__mul__, st.text(st.characters(), max_size=6) | st.sampled_from(_LIVE), st.sampled_from([1, 30, 2000])
)
values = texts | st.none() | st.integers() | st.floats() | st.decimals() | st.binary() | st.datetimes()


@st.composite
def results(draw):
    width, height = draw(st.sampled_from([1, 2, 9, 60])), draw(st.sampled_from([1, 3, 40]))
    names = draw(st.lists(texts.map(lambda text: text[:200]), min_size=1, max_size=3))
    cells = draw(st.lists(values, min_size=1, max_size=4))
    return Result(tuple(names * width)[:width], (tuple(cells * width)[:width],) * height)


replies = st.builds(
    Reply, texts, st.none() | results(), texts, texts, st.lists(texts, max_size=4).map(tuple), asked=texts
)


@cache
def some_replies():
    """The same on each run, to be sent through an SDK."""
    drawn = []

    @settings(
        derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=HealthCheck
    )
    @given(replies)
    def draw(reply):
        drawn.append(reply)

    draw()
    return drawn
