"""The places that digests go to: what each may see, and how it is reached."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from adapters.posts import ChatMovedError, DeliveryError, Destination, Post, Sender
from agent.errors import RefusedError
from agent.question import Rights
from digests.records import Store
from digests.wording import Medium

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Chats:
    store: Store
    senders: Mapping[str, Sender]  # by platform
    rights_of: Callable[[Destination], Rights]  # raises RefusedError
    admins: Sequence[str]  # as destinations

    async def rights(self, destination: str) -> Rights:
        """A chat that has moved is allowed by either of its ids."""
        *older, newest = await self._addresses(destination)
        try:
            return self.rights_of(newest)
        except RefusedError:
            if not older:
                raise
            return self.rights_of(older[0])

    async def check(self, destination: str) -> Rights:
        """Its rights, if it can also be reached."""
        rights = await self.rights(destination)
        self._sender(Destination.parse(destination))
        return rights

    async def send(self, destination: str, post: Post) -> None:
        address = (await self._addresses(destination))[-1]
        try:
            await self._sender(address).send(address, post)
        except ChatMovedError as moved:
            log.info("The chat %s has become %s; its digests follow it.", address.chat, moved.chat)
            await self.store.save_chat_move(address.chat, moved.chat)
            await self._sender(address).send(replace(address, chat=moved.chat), post)

    def _sender(self, address: Destination) -> Sender:
        if address.platform not in self.senders:
            raise DeliveryError(f"{address} can't be reached: add [{address.platform}] to the settings.")
        return self.senders[address.platform]

    async def _addresses(self, destination: str) -> list[Destination]:
        """The present one last."""
        address = Destination.parse(destination)
        move = await self.store.chat_move(address.chat) if address.platform == "telegram" else None
        return [replace(address, chat=chat) for chat in move] if move else [address]


def medium_of(destination: str) -> Medium:
    return Medium.PLAIN if Destination.parse(destination).platform == "gotify" else Medium.CHAT
