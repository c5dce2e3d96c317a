"""What passes between an adapter and the bot, whatever the platform."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from agent.answer import Result


@dataclass(frozen=True)
class Incoming:
    platform: str
    chat: str
    user: str
    text: str  # as typed, less the platform's own markup and the command that addressed the bot


class Stage(Enum):
    PROGRESS = auto()  # stands until the next reply
    ANSWER = auto()
    SUMMARY = auto()  # an afterword, not worth a notification


class Style(StrEnum):
    TITLE = auto()
    TEXT = auto()
    CODE = auto()
    NOTE = auto()
    SPARKLINE = auto()


@dataclass(frozen=True)
class Part:
    """A line or a block of a message. Its text is plain, never markup."""

    style: Style
    text: str


@dataclass(frozen=True)
class Offer:
    """A command that the user may send next."""

    command: str
    effect: str  # completes "send COMMAND to …"


@dataclass(frozen=True)
class Reply:
    """Shown in the order of these fields. Every string is plain text, never markup."""

    text: str = ""
    table: Result | None = None
    code: str = ""
    note: str = ""
    choices: tuple[str, ...] = ()
    offers: tuple[Offer, ...] = ()
    page: tuple[Part, ...] = ()  # laid out already, by `paginate`; it stands in for all of the above
    stage: Stage = Stage.ANSWER
    private: bool = False  # for the asker's eyes only


Send = Callable[[Reply], Awaitable[None]]  # a failed delivery is logged, not raised
Handler = Callable[[Incoming, Send], Awaitable[None]]
