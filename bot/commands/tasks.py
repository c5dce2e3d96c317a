"""The Confirm button of a proposed task: the only way to run one."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256

from pydantic import TypeAdapter

from adapters.messages import Offer, Reply, Stage
from agent.answer import Proposal
from agent.cache.store import Cache
from agent.errors import RefusedError, UnavailableError
from agent.tools.options import TaskOptions
from agent.tools.runner import run_task
from bot.audit import Entry
from bot.commands.cards import Card
from bot.commands.turn import Turn

CONFIRM = Offer("confirm", label="Confirm")
OPEN_S = 600

_PROPOSAL = TypeAdapter(Proposal)


@dataclass(frozen=True)
class Confirmations:
    tasks: Mapping[str, TaskOptions]
    cache: Cache
    record: Callable[[Entry], None]

    async def open(self, proposal: Proposal) -> str:
        """The ticket that one press can redeem."""
        ticket = secrets.token_urlsafe(12)
        await self.cache.set(self._key(ticket), _PROPOSAL.dump_json(proposal).decode(), OPEN_S)
        return ticket

    async def confirm(self, turn: Turn, card: Card) -> None:
        if turn.incoming.card is None:
            raise RefusedError("Typing runs no task: an admin must press Confirm below its proposal.")
        turn.require_admin()
        key = self._key(card.ticket)
        stored = await self.cache.get(key)
        if not stored or not await self.cache.add(f"{key}:taken", "1", 2 * OPEN_S):
            raise RefusedError("That has been run already, or has expired: ask again to run it anew.")
        await self.cache.delete(key)
        proposal = _PROPOSAL.validate_json(stored)
        task = self.tasks.get(proposal.task)
        if not task or not all(value in task.choices.get(name, ()) for name, value in proposal.values):
            raise RefusedError("That task is not in my settings: ask again.")
        turn.question = f"run {proposal}"
        # Its outcome is logged too, but only if we live to see it.
        self.record(turn.entry(datetime.now(UTC), "started"))
        await turn.send(Reply(f"Running {proposal}", stage=Stage.PROGRESS))
        text = f"Done: {proposal}."
        try:
            await run_task(proposal, task)
        except UnavailableError as error:  # not a notice: all who saw it proposed should see how it went
            turn.outcome, text = "error", str(error)
        await turn.send(Reply(text))

    def _key(self, ticket: str) -> str:
        """A proposal lapses when the settings that it was read from change."""
        return f"task:{sha256(repr(self.tasks).encode()).hexdigest()[:16]}:{ticket}"
