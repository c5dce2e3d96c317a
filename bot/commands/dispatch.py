"""Hands each message to the module that does what it says."""

import logging
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from adapters.messages import Offer, Reply, Stage
from agent.agent import Agent
from agent.cache.conversations import Conversations
from agent.cache.store import Cache
from agent.errors import RefusedError, RowcallError
from agent.tools.options import PictureOptions
from bot.commands import digest_syntax
from bot.commands.cards import Card, Cards
from bot.commands.feedback import Feedback
from bot.commands.files import Files
from bot.commands.guide import Guide
from bot.commands.lessons import Lessons
from bot.commands.pictures import Pictures
from bot.commands.questions import Questions
from bot.commands.syntax import Command, read_command, unwrapped
from bot.commands.tasks import Confirmations
from bot.commands.turn import Turn
from bot.teaching.notebook import Notebook

if TYPE_CHECKING:
    from bot.commands.digests import Digests

log = logging.getLogger(__name__)

_ABOUT_LESSONS = ("define", "undefine", "taught", "review", "approve", "forget")
_ONLY_IN_CHAT = "That works in Slack and Telegram; here, see `rowcall --help`."


class Commands:
    """The terminal has no store and takes no files, so it gives only the first two arguments."""

    def __init__(
        self,
        agent: Agent,
        cache: Cache,
        notebook: Notebook | None = None,
        digests: "Digests | None" = None,
        tell_admins: Callable[[str], Awaitable[None]] | None = None,
        tasks: Confirmations | None = None,
        pictures: PictureOptions | None = None,
    ) -> None:
        self._cards = Cards(cache)
        self._files = Files(agent) if notebook else None
        self._lessons = Lessons(agent, notebook) if notebook else None
        self._digests = digests
        self._tasks = tasks
        self._pictures = Pictures(agent, pictures)
        self._guide = Guide(agent, self._cards)
        self._questions = Questions(agent, self._cards, Conversations(cache), self._files, tasks)
        self._feedback = Feedback(agent, self._cards, self._questions, notebook, tell_admins)

    async def has_answered_in(self, turn: Turn) -> bool:
        return await self._cards.current(turn) is not None

    async def respond(self, turn: Turn) -> None:
        """Always replies, whatever fails."""
        try:
            await self._dispatch(turn, unwrapped(turn.incoming.text))
        except RowcallError as error:
            turn.outcome = "refused" if isinstance(error, RefusedError) else "error"
            await turn.notify(str(error))
        except Exception:
            log.exception("Could not handle a message from %s.", turn.incoming.platform)
            turn.outcome = "error"
            await turn.notify("Something went wrong on my side; my owner will find the cause in the log.")

    async def _dispatch(self, turn: Turn, text: str) -> None:
        if turn.incoming.picture:
            return await self._pictures.read(turn, turn.incoming.picture, text)
        if digest_command := digest_syntax.read_command(text):
            turn.command = digest_command.kind
            return await self._digests_here().respond(turn, digest_command)
        command, card = read_command(text), await self._cards.current(turn)
        if command and turn.incoming.overheard and command.name in ("right", "help", "confirm"):
            return None  # "Right." and a thumbs-up are things that colleagues say to each other
        if command and command.name in _ABOUT_LESSONS:
            turn.command = command.name
            return await self._teach(turn, command)
        if turn.incoming.card is not None and not (card and command):
            turn.outcome = "expired"
            return await turn.notify("That button has expired: ask the question again.")
        if command:
            turn.command = command.name
            return await self._carry_out(turn, command, card or Card())
        if not await self._feedback.take_correction(turn, text):
            await self._questions.take(turn, card or Card(), text)
        return None

    async def _carry_out(self, turn: Turn, command: Command, card: Card) -> None:
        if command.name not in ("help", "tables", "unknown"):
            turn.question, turn.sql = card.question, card.sql
            turn.private |= card.private
        match command.name:
            case "help":
                await self._guide.help(turn, card)
            case "tables" if not command.argument:
                await self._guide.tables(turn)
            case "tables":
                if not await self._guide.describe(turn, command.argument):
                    turn.command = "ask"
                    await self._questions.take(turn, card, turn.incoming.text.removeprefix("/"))
            case "pick":
                await self._questions.pick(turn, card, command.argument)
            case "refresh":
                await self._questions.refresh(turn, card)
            case "dig deeper":
                await self._questions.dig_deeper(turn, card)
            case "confirm" if self._tasks:
                await self._tasks.confirm(turn, card)
            case "guess":
                await self._questions.guess(turn, card)
            case "share":
                await self._questions.share(turn, card)
            case "sql" if card.sql:
                await turn.send(Reply(code=card.sql))
            case "sql":
                raise RefusedError("There is no query to show: ask a question first.")
            case "wrong":
                await self._feedback.wrong(turn, card, command.argument)
            case "right" if self._lessons:
                await self._feedback.right(turn, card)
            case "csv" if self._files:
                await self._files.csv(turn, card)
            case "chart" if self._files:
                await self._files.chart(turn, card)
            case "add to digest":
                await self._digests_here().add_answer(turn, card)
            case "unknown":
                offers = (Offer("help", "see mine"),)
                await turn.send(Reply("I don't know that command.", offers=offers, stage=Stage.NOTICE))
            case _:
                raise RefusedError(_ONLY_IN_CHAT)

    async def _teach(self, turn: Turn, command: Command) -> None:
        if not self._lessons:
            raise RefusedError(_ONLY_IN_CHAT)
        turn.require_admin()
        turn.private |= command.name != "define"  # the rest tell of other chats' questions
        match command.name:
            case "define":
                await self._lessons.define(turn, command.argument)
            case "taught":
                await self._lessons.list_all(turn)
            case "review":
                await self._lessons.review(turn)
            case "approve":
                await self._lessons.approve(turn, command.argument)
            case _:
                await self._lessons.forget(turn, command.argument)

    def _digests_here(self) -> "Digests":
        if not self._digests:
            raise RefusedError(
                "Digests are made in the settings file, Slack or Telegram: see `rowcall digest`."
            )
        return self._digests
