"""What passes between an adapter and the bot, whatever the platform."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from agent.answer import Result


@dataclass(frozen=True)
class Picture:
    size: int  # in bytes, as the platform gives it
    fetch: Callable[[int], Awaitable[bytes]]  # may stop once it is past this many bytes


@dataclass(frozen=True)
class Incoming:
    platform: str
    chat: str  # a person's own chat with the bot has that person's id
    user: str  # empty if the platform hides who it is
    text: str  # as typed, less the platform's own markup and the command that addressed the bot
    event: str = ""  # the same each time that it is delivered
    age_s: float = 0
    thread: str = ""  # the first message of a thread, in which everybody shares one conversation
    replying_to: str = ""  # a message of the bot's
    topic: int | None = None
    card: str | None = None  # set if a button was pressed: its `Reply.card`, with its command as `text`
    overheard: bool = False  # said in a thread, but not to the bot
    private: bool = False  # the asker wants the reply for their own eyes
    outsider: bool = False  # a guest, or of another organisation
    moved_from: str = ""  # no message, but news that the chat had this id until now
    picture: Picture | None = None  # `text` is then its caption


class Stage(Enum):
    PROGRESS = auto()  # stands until the next reply
    ANSWER = auto()
    SUMMARY = auto()  # an afterword, not worth a notification
    NOTICE = auto()  # holds no data, and is of use only to the asker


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
    effect: str = ""  # completes "send COMMAND to …", where it has no button
    label: str = ""  # of its button


@dataclass(frozen=True)
class File:
    name: str
    title: str
    content: bytes

    @property
    def is_picture(self) -> bool:
        return self.name.endswith(".png")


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
    file: File | None = None  # so does this
    asked: str = ""  # what is being answered, where the chat doesn't show it; it comes first
    card: str = ""  # names what its buttons are about
    stage: Stage = Stage.ANSWER
    private: bool = False  # for the asker's eyes only


Send = Callable[[Reply], Awaitable[str | None]]  # gives the message's id; a failure is logged, not raised
Handler = Callable[[Incoming, Send], Awaitable[None]]
