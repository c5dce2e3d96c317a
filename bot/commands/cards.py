"""What is kept of an answer, for its buttons and the commands that follow it. Never its rows."""

import secrets

from pydantic import BaseModel

from agent.cache.store import Cache
from agent.errors import RefusedError
from agent.plan.plan import Plan
from bot.commands.turn import Turn

KEPT_S = 7 * 24 * 3600
CORRECTION_AWAITED_S = 300


class Card(BaseModel, frozen=True):
    question: str = ""  # standalone, since "and last week?" would mean something else the second time
    stands_for: str = ""  # the question that this one corrects or clarifies, under which it would be saved
    sql: str | None = None
    plan: Plan | None = None
    shown: bool = False  # its result was not withheld
    is_guess: bool = False
    private: bool = False  # and so is whatever is done with it, until it is shared
    choices: tuple[str, ...] = ()
    clarifies: str = ""  # the question that the choices are readings of
    ticket: str = ""  # of the task that it proposes

    def shown_plan(self) -> Plan:
        if not (self.plan and self.shown):
            raise RefusedError("There is no result to do that with: ask a question first.")
        return self.plan


class Cards:
    """A card is found only in the chat that it was made in, and only while its rights are the same."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    async def current(self, turn: Turn) -> Card | None:
        """That of the pressed button, or of the message replied to, or else the conversation's last."""
        incoming = turn.incoming
        if incoming.card is not None:
            return await self._load(turn, incoming.card)
        card_id = incoming.replying_to and await self._get(turn, f"message:{incoming.replying_to}")
        card_id = card_id or await self._cache.get(f"last:{conversation(turn)}")
        card_id = card_id or (incoming.thread and await self._get(turn, f"message:{incoming.thread}"))
        return await self._load(turn, card_id)

    async def keep(self, turn: Turn, card: Card) -> str:
        card_id = secrets.token_urlsafe(9)
        await self._cache.set(_key(turn, card_id), card.model_dump_json(), KEPT_S)
        await self._cache.set(f"last:{conversation(turn)}", card_id, KEPT_S)
        return card_id

    async def pin(self, turn: Turn, message: str | None, card_id: str) -> None:
        """So that a reply to that message finds it."""
        if message:
            await self._cache.set(_key(turn, f"message:{message}"), card_id, KEPT_S)

    async def await_correction(self, turn: Turn, card: Card) -> None:
        await self._cache.set(_key(turn, f"wrong:{turn.asker}"), card.model_dump_json(), CORRECTION_AWAITED_S)

    async def take_awaited(self, turn: Turn) -> Card | None:
        """The card that this person has just called wrong, once."""
        if stored := await self._get(turn, f"wrong:{turn.asker}"):
            await self._cache.delete(_key(turn, f"wrong:{turn.asker}"))
        return Card.model_validate_json(stored) if stored else None

    async def _load(self, turn: Turn, card_id: str | None) -> Card | None:
        stored = card_id and await self._get(turn, card_id)
        return Card.model_validate_json(stored) if stored else None

    async def _get(self, turn: Turn, name: str) -> str | None:
        return await self._cache.get(_key(turn, name))


def conversation(turn: Turn) -> str:
    """A thread is shared. Elsewhere each person has their own, so nobody follows up another's question."""
    incoming = turn.incoming
    return _key(turn, f"thread:{incoming.thread}" if incoming.thread else f"{turn.asker}:{incoming.topic}")


def _key(turn: Turn, name: str) -> str:
    return f"card:{turn.incoming.platform}:{turn.room}:{turn.rights.fingerprint}:{name}"
