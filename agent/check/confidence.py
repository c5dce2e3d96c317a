"""Signs that are too weak alone, but together say that a model was guessing."""

from collections.abc import Iterator

from agent.answer import Result
from agent.models.messages import Completion
from agent.read.reading import Reading

# A sum alone would punish long queries, and a mean alone short ones.
_SURE_IN_ALL = -1.0
_SURE_PER_TOKEN = -0.03


def hesitated(reply: Completion) -> bool:
    """By the log-probabilities of its tokens. A server that reports none is taken at its word."""
    total = sum(logprob for _, logprob in reply.tokens)
    return total < min(_SURE_IN_ALL, _SURE_PER_TOKEN * len(reply.tokens))


def weak_signs(reading: Reading, result: Result) -> Iterator[str]:
    if not any(cell for row in result.rows for cell in row):
        yield "It finds nothing at all."
    if words := [f'"{token.text}"' for token in reading.unknown if token.word.isalpha()]:
        yield f"I can't tell whether it accounts for {', '.join(words[:3])}."
