"""How sure a model was, by the log-probabilities of its tokens. That says little alone, so it is used with
other signs. A server that reports none is taken at its word.
"""

from collections.abc import Iterator
from enum import IntEnum

from agent.answer import Result
from agent.models.messages import Completion
from agent.read.reading import Reading
from agent.read.words import Token, is_past

_GRAMMAR = {"both", "instead", "times", "else", "word", "substring", "letter", "someone", "anyone"}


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


def weak_signs(sql: str, reading: Reading, result: Result) -> Iterator[str]:
    if not any(cell for row in result.rows for cell in row):
        yield "It finds nothing at all."
    unexplained = [token for token in reading.unknown if not _is_explained(token, sql, reading)]
    if words := [f'"{token.text}"' for token in unexplained[:3]]:
        yield f"I can't tell whether it accounts for {', '.join(words)}."


def _is_explained(token: Token, sql: str, reading: Reading) -> bool:
    """It is quoted in the query, or belongs to grammar, or is a verb that relates two tables."""
    if not token.word.isalpha() or token.word in _GRAMMAR or (token.quoted and token.text in sql):
        return True
    tables = [reading.extent(span)[0] for span in reading.links if not any(s.values for s in span.best())]
    is_verb = is_past(token.word) or token.word.endswith("ing")
    return is_verb and min(tables, default=0) < token.start < max(tables, default=0) and not reading.windows
