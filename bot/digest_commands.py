"""What admins do with digests and alerts in chat, on any platform."""

from dataclasses import dataclass

from adapters.messages import Incoming, Part, Reply, Send, Style
from adapters.posts import Page
from adapters.presenter import paginate
from agent.errors import RefusedError, RowcallError
from agent.question import Rights
from bot.digest_syntax import EXAMPLES, DigestCommand, read_definition
from bot.settings import AccessOptions
from digests.book import Book
from digests.listing import outcome

MAX_PAGES = 3  # Slack takes only five replies to a command

_HELP = (
    Part(Style.TEXT, "Give a name, a schedule and what to measure:"),
    Part(Style.CODE, "\n".join(EXAMPLES.values())),
    Part(Style.TEXT, "It is sent here, unless you add `to: me` or others. Also:"),
    Part(Style.CODE, "period: last week\nzone: Asia/Tokyo\nchart: comments\nSales: SELECT …"),
    Part(Style.TEXT, "Then: digest list, and digest preview, send, pause, resume or remove with a name."),
)


@dataclass(frozen=True)
class DigestCommands:
    book: Book
    access: AccessOptions

    async def respond(self, command: DigestCommand, incoming: Incoming, rights: Rights, send: Send) -> None:
        """Only a preview is for the whole chat: the rest tells of other chats, and of their queries."""
        try:
            if incoming.user not in self.access.admins:
                raise RefusedError(
                    f"That is for admins: have my owner add your id, {incoming.user}, to access.admins."
                )
            pages = await self._carry_out(command, incoming, rights)
        except RowcallError as error:
            await send(Reply(str(error), private=True))
            return
        if len(pages) > MAX_PAGES:
            pages[MAX_PAGES:] = [(Part(Style.NOTE, f"`rowcall digest {command.verb}` shows the rest."),)]
        for page in pages:
            await send(Reply(page=page, private=command.verb != "preview"))

    async def _carry_out(self, command: DigestCommand, incoming: Incoming, rights: Rights) -> list[Page]:
        name = command.rest
        match command.verb:
            case "help":
                return [_HELP]
            case "list":
                return await self.book.listing() or _say(f"There are none yet. Try: {EXAMPLES[command.kind]}")
            case "add":
                places = {"here": incoming.chat, "me": incoming.user}
                places = {word: f"{incoming.platform}:{chat}" for word, chat in places.items()}
                return await self.book.add(*read_definition(command, places), rights)
            case verb if not name:
                raise RefusedError(f"Say which one, like: {command.kind} {verb} morning")
            case "preview":
                return await self.book.preview(name, rights)
            case "send":
                return _say(
                    *(f"To {one.destination}: it {outcome(one)}" for one in await self.book.send(name))
                )
            case "pause" | "resume":
                return await self.book.set_paused(name, command.verb == "pause")
            case _:
                await self.book.remove(name)
                return _say(f"Removed {name}.")


def _say(*lines: str) -> list[Page]:
    return paginate([Part(Style.TEXT, line)] for line in lines)
