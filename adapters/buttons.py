"""A reply's choices and offers as buttons, and what a press gives back."""

from dataclasses import dataclass

from adapters.messages import Reply
from adapters.tables import clip, units
from adapters.values import as_cell

MAX_CHOICES = 10
MAX_LABEL = 48
PER_ROW = 4


@dataclass(frozen=True)
class Button:
    label: str
    data: str  # within Telegram's 64 bytes, since it names a card and holds nothing of it


def button_rows(reply: Reply) -> list[list[Button]]:
    """A row for each choice, or one of numbers if they are too long to be labels; then the offers."""
    whole = choices_fit_buttons(reply)
    choices = [
        Button(as_cell(choice) if whole else str(number), f"{reply.card}:{number}")
        for number, choice in enumerate(reply.choices[:MAX_CHOICES], 1)
    ]
    offers = [Button(clip(o.label, MAX_LABEL), f"{reply.card}:{o.command}") for o in reply.offers if o.label]
    return [*_rows(choices, 1 if whole else PER_ROW), *_rows(offers, PER_ROW)]


def choices_fit_buttons(reply: Reply) -> bool:
    return all(0 < units(as_cell(choice)) <= MAX_LABEL for choice in reply.choices)


def read_press(data: str) -> tuple[str, str]:
    """The card and the command. A client can send any data, so neither is more trusted than typed text."""
    card, _, command = data.partition(":")
    return card, command


def _rows(buttons: list[Button], length: int) -> list[list[Button]]:
    return [buttons[start : start + length] for start in range(0, len(buttons), length)]
