"""Signs that are too weak alone, but together say that a model was guessing."""

from agent.answer import Result
from agent.models.messages import Completion
from agent.read.reading import Reading


def hesitation(reply: Completion, reading: Reading, result: Result, repaired: bool) -> str | None:
    return None
