"""What admins do with digests and alerts in chat, on any platform."""

import re
from dataclasses import dataclass

from adapters.messages import Part, Reply, Style
from adapters.posts import Destination, Page
from adapters.presenter import paginate
from agent.errors import RefusedError
from bot.commands.cards import Card
from bot.commands.digest_syntax import EXAMPLES, DigestCommand, read_definition
from bot.commands.turn import Turn, first_pages
from digests.book import Book
from digests.listing import outcome

_HELP = (
    Part(Style.TEXT, "Give a name, a schedule and what to measure:"),
    Part(Style.CODE, "\n".join(EXAMPLES.values())),
    Part(Style.TEXT, "It is sent here, unless you add `to: me` or others. Also:"),
    Part(Style.CODE, "period: last week\nzone: Asia/Tokyo\nchart: comments\nSales: SELECT …"),
    Part(Style.TEXT, "Then: digest list, and digest preview, send, pause, resume or remove with a name."),
)


@dataclass(frozen=True)
class Digests:
    book: Book

    async def respond(self, turn: Turn, command: DigestCommand) -> None:
        """Only a preview is for the whole chat: the rest tells of other chats, and of their queries."""
        turn.require_admin()
        asked_privately, turn.private = turn.private, True
        if command.verb == "preview" and command.rest:
            pages, is_for_all = await self.book.preview_with(command.rest, turn.rights)
            turn.private = asked_privately or not is_for_all
        else:
            pages = await self._carry_out(command, turn)
        for page in first_pages(pages, f"rowcall digest {command.verb}"):
            await turn.send(Reply(page=page))

    async def add_answer(self, turn: Turn, card: Card) -> None:
        """Its query, over the digest's period in place of its own."""
        turn.require_admin()
        plan, label = card.shown_plan(), card.stands_for or card.question
        if len(plan.windows) > 1 or not all(window.start and window.end for window in plan.windows):
            raise RefusedError('A digest has its own period: add a question about one, such as "yesterday".')
        for window in plan.windows:
            label = re.sub(
                rf"(?:\b(?:on|during) )?{re.escape(window.phrase)}", "", label, count=1, flags=re.IGNORECASE
            )
        label = " ".join(re.sub(r"(?i)^how many\b", "", label).split()).strip("?!., ")
        for page in await self.book.add_metric(plan, label, _place(turn, turn.room), turn.rights):
            await turn.send(Reply(page=page))

    async def _carry_out(self, command: DigestCommand, turn: Turn) -> list[Page]:
        incoming, rights = turn.incoming, turn.rights
        name = command.rest
        match command.verb:
            case "help":
                return [_HELP]
            case "list":
                return await self.book.listing() or _say(f"There are none yet. Try: {EXAMPLES[command.kind]}")
            case "add":
                places = {"here": _place(turn, incoming.chat), "me": _place(turn, incoming.user)}
                return await self.book.add(*read_definition(command, places), rights)
            case verb if not name:
                raise RefusedError(f"Say which one, like: {command.kind} {verb} morning")
            case "send":
                return _say(
                    *(f"To {one.destination}: it {outcome(one)}" for one in await self.book.send(name))
                )
            case "pause" | "resume":
                return await self.book.set_paused(name, command.verb == "pause")
            case _:
                await self.book.remove(name)
                return _say(f"Removed {name}.")


def _place(turn: Turn, chat: str) -> str:
    incoming = turn.incoming
    return str(Destination(incoming.platform, chat, incoming.topic if chat == incoming.chat else None))


def _say(*lines: str) -> list[Page]:
    return paginate([Part(Style.TEXT, line)] for line in lines)
