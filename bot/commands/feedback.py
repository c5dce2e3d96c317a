"""`right` and `wrong`, and the correction that may follow."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from adapters.messages import Reply
from agent.agent import Agent
from agent.errors import RefusedError
from agent.plan.plan import Plan
from agent.question import MAX_QUESTION_CHARS
from agent.read.glossary import Example
from agent.read.when import windows_in
from bot.commands.cards import Card, Cards
from bot.commands.questions import Questions
from bot.commands.syntax import as_sql
from bot.commands.turn import Turn
from bot.teaching.lessons import Lesson, State
from bot.teaching.notebook import Notebook

_SQL = re.compile(r"select\s|with\s+(?:recursive\s+)?\S+\s+as\s*\(", re.IGNORECASE)
_NEW_QUESTION = re.compile(r"(?:how|what|which|who|when|where|why|show|list|top)\b|.*[?？]\W*$", re.I | re.S)


@dataclass(frozen=True)
class Feedback:
    agent: Agent
    cards: Cards
    questions: Questions
    notebook: Notebook | None  # None where nothing can be taught
    tell_admins: Callable[[str], Awaitable[None]] | None

    async def right(self, turn: Turn, card: Card) -> None:
        assert self.notebook
        plan = card.shown_plan()
        example = _example(card, plan)
        try:
            saved = await self.agent.teaching.approve(example, turn.rights, plan.ranked_by)
        except RefusedError as error:
            raise RefusedError(f"I can't save that. {error}") from None
        lesson = Lesson(kind="examples", name=saved.question, meaning=saved, by=turn.asker)
        if turn.is_admin:
            await self.notebook.approve(lesson, self.agent)
            await turn.send(
                Reply(f'Saved. From now on I answer "{lesson.name}" with this query, and no model.')
            )
        elif await self.notebook.in_force(example, self.agent):
            await turn.notify("Thanks. That one is saved already.")
        else:
            is_new = await self.notebook.propose(lesson)
            await turn.notify("Thanks. It will be saved once an admin has reviewed it.")
            await self._call_for_review(lesson, "right", is_new)

    async def wrong(self, turn: Turn, card: Card, correction: str) -> None:
        if not card.question:
            raise RefusedError("There is nothing to correct: ask a question first.")
        if card.plan:
            await self.agent.forget(card.plan, turn.rights)
        lessons = await self._withdraw(turn, card)
        remark = "Noted."
        if lessons:
            remark = (
                "I've removed that saved question." if turn.is_admin else "An admin will review that query."
            )
        if correction:
            await self._correct(turn, card, correction)
        else:
            await self.cards.await_correction(turn, card.model_copy(update={"private": turn.private}))
            advice = 'What is off? Reply in words, like "only paid orders", or with the right SQL.'
            await turn.send(Reply(f"{remark} {advice}"))
        for lesson in lessons:
            await self._call_for_review(lesson, "wrong", not turn.is_admin and lesson.state is State.APPROVED)

    async def take_correction(self, turn: Turn, text: str) -> bool:
        """False unless this person has just said "wrong", and has not moved on to another question."""
        card = await self.cards.take_awaited(turn)
        if not card or (_NEW_QUESTION.match(text) and not _SQL.match(as_sql(text))):
            return False
        turn.command = "wrong"
        turn.private |= card.private
        await self._correct(turn, card, text)
        return True

    async def _withdraw(self, turn: Turn, card: Card) -> list[Lesson]:
        """The saved questions behind an answer: an admin's word removes them, anyone else's disputes them."""
        if not (self.notebook and card.plan):
            return []
        lessons = await self.notebook.in_force(_example(card, card.plan), self.agent)
        for lesson in lessons:
            if turn.is_admin:
                await self.notebook.remove(lesson)
            else:
                await self.notebook.save(lesson.model_copy(update={"state": State.DISPUTED}))
        return lessons

    async def _correct(self, turn: Turn, card: Card, correction: str) -> None:
        question = turn.question = card.stands_for or card.question
        if _SQL.match(sql := as_sql(correction)):
            example = Example(question=question, sql=sql, source=card.plan.source if card.plan else None)
            answer = await self.agent.run_example(example, turn.rights)
            turn.question = f"{question}: {sql}"  # so that the log has it even if it was refused
            await self.questions.show(turn, answer, Card(question=question), echo=True)
        else:
            # With another period it is another question, and says nothing of how to answer the first.
            is_timed = windows_in(correction[:MAX_QUESTION_CHARS], datetime.now(UTC))
            reworded = Card(
                question=f"{card.question.rstrip('?!. ')}, {correction}",
                stands_for="" if is_timed else question,
            )
            await self.questions.ask(turn, reworded, echo=True)

    async def _call_for_review(self, lesson: Lesson, verdict: str, is_news: bool) -> None:
        if is_news and self.tell_admins:
            await self.tell_admins(
                f'Somebody marked "{lesson.name}" as {verdict}. Send me `review` to decide.'
            )


def _example(card: Card, plan: Plan) -> Example:
    return Example(question=card.stands_for or card.question, sql=plan.sql, source=plan.source)
