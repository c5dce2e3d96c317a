"""The last few turns of each conversation."""

from pydantic import BaseModel, TypeAdapter

from agent.cache.store import Cache

CONVERSATION_TTL_S = 3600
TURNS_KEPT = 4


class Turn(BaseModel, frozen=True):
    said: str
    request: str = (
        ""  # what was asked of the data, as a standalone question; empty if that never became clear
    )
    is_small_talk: bool = False
    reply: str = ""  # only what the bot asked or said by itself: stored text never goes back to a model


_TURNS = TypeAdapter(list[Turn])


class Conversations:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    async def turns(self, conversation: str | None) -> list[Turn]:
        stored = conversation and await self._cache.get(f"conversation:{conversation}")
        return _TURNS.validate_json(stored) if stored else []

    async def add(self, conversation: str, turn: Turn) -> None:
        turns = [*await self.turns(conversation), turn][-TURNS_KEPT:]
        await self._cache.set(
            f"conversation:{conversation}", _TURNS.dump_json(turns).decode(), CONVERSATION_TTL_S
        )
