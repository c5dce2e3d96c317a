"""Asking a question, and showing its answer with the buttons and files that suit it."""

from contextlib import aclosing
from dataclasses import dataclass, replace

from adapters.messages import Offer, Reply
from adapters.presenter import present
from agent.agent import Agent
from agent.answer import Answer, Progress, Route, Status
from agent.cache import conversations
from agent.errors import RefusedError
from agent.question import Question
from bot.commands.cards import Card, Cards, conversation
from bot.commands.files import Files, chart_for, deserves_a_chart
from bot.commands.tasks import CONFIRM, Confirmations
from bot.commands.turn import Turn

SHOW_SQL = Offer("sql", label="Show SQL")
CSV = Offer("csv", label="CSV")
CHART = Offer("chart", label="Chart")
REFRESH = Offer("refresh", label="Refresh")
RIGHT = Offer("right", label="Right")
WRONG = Offer("wrong", label="Wrong")
ADD_TO_DIGEST = Offer("add to digest", label="Add to digest")
SHARE = Offer("share", label="Share")
DIG_DEEPER = Offer("dig deeper", label="Dig deeper")


@dataclass(frozen=True)
class Questions:
    agent: Agent
    cards: Cards
    history: conversations.Conversations
    files: Files | None  # None where no file can be sent
    tasks: Confirmations | None  # None where no button can be pressed

    async def take(self, turn: Turn, card: Card, text: str) -> None:
        """A typed question, which may follow up the card's."""
        if card.question and (turn.incoming.replying_to or turn.incoming.thread):
            await self._resume(turn, card.question)
        await self.ask(turn, Card(question=text, choices=card.choices))

    async def pick(self, turn: Turn, card: Card, number: str) -> None:
        if not card.choices:
            await self.take(turn, card, turn.incoming.text)
        elif 1 <= int(number) <= len(card.choices):
            choice = card.choices[int(number) - 1]
            picked = Card(
                question=choice, stands_for=card.clarifies, choices=card.choices, clarifies=card.clarifies
            )
            await self.ask(turn, picked, echo=True)
        else:
            raise RefusedError(f"There is no choice {number}: pick from 1 to {len(card.choices)}.")

    async def refresh(self, turn: Turn, card: Card) -> None:
        if not card.question:
            raise RefusedError("There is nothing to refresh: ask a question first.")
        await self.ask(turn, card, echo=True, fresh=True)

    async def dig_deeper(self, turn: Turn, card: Card) -> None:
        if not card.question:
            raise RefusedError("There is nothing to dig into: ask a question first.")
        await self.ask(turn, card, echo=True, deeper=True)

    async def guess(self, turn: Turn, card: Card) -> None:
        if card.plan is None or card.shown:
            raise RefusedError("I have no guess to run: I hold one back only when I doubt a query.")
        answer = await self.agent.run(card.plan, turn.rights)
        await self.show(
            turn, replace(answer, route=None), card.model_copy(update={"is_guess": True}), echo=True
        )

    async def share(self, turn: Turn, card: Card) -> None:
        if turn.room != turn.incoming.chat:
            raise RefusedError(f"This chat may not see any data: have my owner allow {turn.incoming.chat}.")
        answer = await self.agent.run(card.shown_plan(), turn.rights)
        turn.private = not answer.result.columns
        await self.show(turn, replace(answer, route=None) if card.is_guess else answer, card, echo=True)

    async def ask(
        self, turn: Turn, card: Card, *, echo: bool = False, fresh: bool = False, deeper: bool = False
    ) -> None:
        """`echo` is for a question that was not typed: it follows up nothing, and is shown to the chat."""
        turn.question = card.question
        question = Question(
            card.question, turn.rights, turn.asker, None if echo else conversation(turn), fresh, deeper
        )
        if echo:
            await self._resume(turn, card.question)
        async with aclosing(self.agent.ask(question)) as events:
            async for event in events:
                if isinstance(event, Answer):
                    await self.show(turn, event, card.model_copy(update={"is_guess": False}), echo=echo)
                elif not (turn.incoming.overheard and isinstance(event, Progress)):
                    await turn.send(present(event))

    async def show(self, turn: Turn, answer: Answer, card: Card, *, echo: bool) -> None:
        turn.note(answer)
        reply = replace(present(answer), asked=card.question * echo)
        if answer.status is Status.CHAT:
            if not turn.incoming.overheard:  # colleagues were only talking
                await turn.send(reply)
            return
        card = _filled(card, answer).model_copy(update={"private": turn.private})
        if card.shown:
            reply = replace(reply, offers=_offers(turn, answer, reply))
            if card.is_guess:
                reply = replace(reply, text=f"My best guess, which may be wrong:\n{reply.text}".strip())
            if card.stands_for and self.files:  # the terminal saves nothing
                reply = replace(reply, note=f'{reply.note} · "right" saves this for "{card.stands_for}"')
        elif answer.sql and not answer.plan:  # it took several queries
            reply = replace(reply, offers=(SHOW_SQL,))
        may_go_deeper = self.agent.can_explore and answer.route not in (Route.TOOL, Route.EXPLORED)
        if may_go_deeper and answer.status in (Status.ANSWERED, Status.UNSURE):
            reply = replace(reply, offers=(*reply.offers, DIG_DEEPER))
        if answer.proposal and self.tasks:
            card = card.model_copy(update={"ticket": await self.tasks.open(answer.proposal)})
            reply = replace(reply, offers=(CONFIRM,))
        card_id = await self.cards.keep(turn, card)
        await self.cards.pin(turn, await turn.send(replace(reply, card=card_id)), card_id)
        if self.files and reply.table and not turn.is_private:
            await self.files.accompany(turn, answer)

    async def _resume(self, turn: Turn, question: str) -> None:
        """Have the next follow-up go on from this question, however old it is, and whoever asked it."""
        asked = [past for past in await self.history.turns(conversation(turn)) if not past.is_small_talk]
        if not asked or question not in (asked[-1].said, asked[-1].request):
            await self.history.add(conversation(turn), conversations.Turn(said=question, request=question))


def _filled(card: Card, answer: Answer) -> Card:
    plan = answer.plan
    fields = {
        "question": plan.request if plan and plan.request else card.question,
        "sql": answer.sql,
        "plan": plan,
        "shown": bool(plan and answer.result.columns),
        "ticket": "",
    }
    # A list stays in force until the next, so that its choices can be tried in turn.
    is_whole = all(choice.startswith(card.question) for choice in answer.choices)  # and so no follow-up
    offered = {"choices": answer.choices, "clarifies": card.question * is_whole}
    return card.model_copy(update=fields | (offered if answer.status is Status.CLARIFY else {}))


def _offers(turn: Turn, answer: Answer, reply: Reply) -> tuple[Offer, ...]:
    chart = chart_for(answer) if reply.table else None
    applies = {
        SHARE: turn.private and turn.room == turn.incoming.chat,
        SHOW_SQL: True,
        CSV: bool(reply.table),
        CHART: bool(chart) and (turn.is_private or not deserves_a_chart(answer)),
        REFRESH: bool(answer.route),  # asking again would not repeat a guess or somebody's own query
        RIGHT: answer.route is not Route.TOOL,
        WRONG: True,
        ADD_TO_DIGEST: True,
    }
    return tuple(offer for offer, shown in applies.items() if shown)
