"""Replies that carry no rows."""

import re
from datetime import date

from agent.answer import Answer, Result, Status
from agent.read.cues import GREETINGS
from agent.read.reading import Reading
from agent.word.answers import not_understood
from agent.word.figures import is_supported

_INVITATION = 'Ask me about your data, or say "help" for some questions to try.'
_FOR_WHY = " To explain a change, I need a period and one figure that I can read: try asking for it alone."
_GREETING = re.compile(rf"(?:\W*\b(?:{GREETINGS.replace(', ', '|')}|morning|there)\b)+\W*", re.IGNORECASE)


def small_talk(text: str, reading: Reading, asks_back: bool) -> Answer:
    """The model saw no data, so any figure of its own is made up."""
    trusted = text and is_supported(text, Result())
    if asks_back:
        return Answer(
            Status.CLARIFY, text if trusted else "I didn't follow that. Could you put it another way?"
        )
    return Answer(Status.CHAT, text if trusted and not reading.windows else _INVITATION)


def needs_a_model(reading: Reading, failure: str | None = None) -> Answer:
    if _GREETING.fullmatch(reading.text):
        return Answer(Status.CHAT, _INVITATION)
    if failure:
        return Answer(Status.ERROR, failure)
    advice = _FOR_WHY if re.match(r"\W*why\b", reading.text, re.IGNORECASE) else not_understood(reading)
    return Answer(Status.UNSURE, "I can't work that one out without a model." + advice)


def unclear_date(reading: Reading) -> Answer | None:
    """03/04/2026 is in March or in April."""
    for token in reading.unknown:
        if (match := re.fullmatch(r"(\d\d?)[/.](\d\d?)[/.](\d{4})", token.word)) and not token.quoted:
            first, second, year = map(int, match.groups())
            if year and 0 < first <= 12 and 0 < second <= 12:
                days = (date(year, first, second), date(year, second, first))
                choices = tuple(reading.text.replace(token.text, f"{day.day} {day:%B %Y}") for day in days)
                return Answer(Status.CLARIFY, f"Which day is {token.text}?", choices=choices)
    return None
