"""Does the chat model's standalone question keep what the user said, and add only what was said before?"""

from collections.abc import Sequence

from agent.read.cues import Cue
from agent.read.reading import Reading
from agent.read.senses import PARTIAL


def lost_in_rewrite(own_words: Reading, rewrite: Reading, earlier: Sequence[Reading]) -> str | None:
    kept, said = _facts(rewrite), _facts(own_words)
    if not rewrite.links or rewrite.has(Cue.THOSE):
        return "what that refers to"
    known = said.keys() | {fact for reading in earlier for fact in _facts(reading)}
    astray = [text for fact, text in said.items() if fact not in kept]
    astray += [text for fact, text in kept.items() if fact not in known]
    if astray:
        return f'"{astray[0]}"'
    # A condition may be replaced by its like, but not just vanish.
    before = _facts(earlier[-1]) if earlier else {}
    replaced = {fact[0] for fact in said}
    dropped = [text for fact, text in before.items() if fact not in kept and fact[0] not in replaced]
    return f'whether "{dropped[0]}" still applies' if dropped else None


def _facts(reading: Reading) -> dict[tuple[object, ...], str]:
    """Windows, numbers, stored values and denials, each with its words."""
    facts: dict[tuple[object, ...], str] = {}
    for span in reading.gist:
        if span.window:
            facts["window", span.window.start, span.window.end] = span.text
        elif span.number is not None:
            facts["number", span.number] = span.text
        elif span.cue is Cue.NOT:
            facts["not",] = span.text
        elif not span.cue and span.cost < PARTIAL and span.senses[0].values:
            facts[span.senses[0].column, span.senses[0].values] = span.text
    return facts
