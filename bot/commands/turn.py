"""One message from somebody who may ask, and the ways to reply to it."""

from dataclasses import dataclass, replace
from datetime import datetime

from adapters.messages import Incoming, Part, Reply, Send, Stage, Style
from adapters.posts import Page
from adapters.values import printable
from agent.answer import Answer
from agent.errors import RefusedError
from agent.question import Rights
from bot.audit import Entry

MAX_PAGES = 3  # Slack takes only five replies to a command
MAX_LOGGED_CHARS = 4000


def first_pages(pages: list[Page], command: str) -> list[Page]:
    """`command` is what shows them all."""
    rest = (Part(Style.NOTE, f"`{command}` shows the rest."),)
    return [*pages[:MAX_PAGES], rest] if len(pages) > MAX_PAGES else pages


@dataclass
class Turn:
    incoming: Incoming
    room: str  # the chat whose rights apply: this one, or else the asker's own
    rights: Rights
    is_admin: bool
    deliver: Send
    private: bool = False
    # For the audit log:
    command: str = "ask"
    question: str = ""
    sql: str | None = None
    outcome: str = "done"
    route: str | None = None

    @property
    def asker(self) -> str:
        return f"{self.incoming.platform}:{self.incoming.user or self.incoming.chat}"

    @property
    def is_private(self) -> bool:
        """What is read with another chat's rights is never shown in this one."""
        return self.private or self.room != self.incoming.chat

    async def send(self, reply: Reply) -> str | None:
        return await self.deliver(replace(reply, private=self.is_private))

    async def notify(self, text: str) -> None:
        """Some platforms show a notice to the whole chat, so a private one goes as an answer does."""
        await self.send(Reply(text, stage=Stage.ANSWER if self.is_private else Stage.NOTICE))

    def note(self, answer: Answer) -> None:
        self.sql, self.outcome, self.route = answer.sql, answer.status, answer.route

    def entry(self, at: datetime, outcome: str, ms: float = 0) -> Entry:
        incoming = self.incoming
        return Entry(
            at=at,
            platform=incoming.platform,
            chat=incoming.chat,
            user=incoming.user,
            command=self.command,
            question=(self.question or incoming.text)[:MAX_LOGGED_CHARS],
            sql=self.sql and printable(self.sql),
            outcome=outcome,
            route=self.route,
            ms=round(ms, 1),
        )

    def require_admin(self) -> None:
        if self.is_admin:
            return
        if not self.incoming.user:
            raise RefusedError("That is for admins, and I can't tell who you are while you are anonymous.")
        raise RefusedError(
            f"That is for admins: have my owner add your id, {self.incoming.user}, to access.admins."
        )
