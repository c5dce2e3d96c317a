"""How sure a model was, by the log-probabilities of its tokens. That says little alone, so it is used with
other signs. A server that reports none is taken at its word.
"""

from collections.abc import Iterator
from enum import IntEnum

from agent.answer import Result
from agent.models.messages import Completion
from agent.read.reading import Reading


class Confidence(IntEnum):
    SURE = 0
    HESITANT = 1  # one more sign withholds the answer
    SHAKY = 2  # and a repair would be no better, so none is tried
    LOST = 3  # no other sign is needed


# In all, and per token: a sum alone would punish long queries, and a mean alone short ones.
_BELOW = {Confidence.HESITANT: (-1, -0.03), Confidence.SHAKY: (-4, -0.08), Confidence.LOST: (-10, -0.08)}


def confidence(reply: Completion) -> Confidence:
    total, count = sum(reply.logprobs), len(reply.logprobs)
    reached = (level for level, (in_all, each) in _BELOW.items() if total < min(in_all, each * count))
    return max(reached, default=Confidence.SURE)


def weak_signs(reading: Reading, result: Result, level: Confidence) -> Iterator[str]:
    if not any(cell for row in result.rows for cell in row):
        yield "It finds nothing at all."
    if words := [f'"{token.text}"' for token in reading.unknown if token.word.isalpha()]:
        yield f"I can't tell whether it accounts for {', '.join(words[:3])}."
    if level is Confidence.LOST:
        yield "The model was mostly guessing."
