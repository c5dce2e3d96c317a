"""One message from somebody who may ask, and the ways to reply to it."""

from dataclasses import dataclass, replace

from adapters.messages import Incoming, Reply, Send, Stage
from agent.answer import Answer
from agent.errors import RefusedError
from agent.question import Rights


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

    def require_admin(self) -> None:
        if self.is_admin:
            return
        if not self.incoming.user:
            raise RefusedError("That is for admins, and I can't tell who you are while you are anonymous.")
        raise RefusedError(
            f"That is for admins: have my owner add your id, {self.incoming.user}, to access.admins."
        )
