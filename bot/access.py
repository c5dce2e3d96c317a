"""Who may ask, and who may read the answer."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

from adapters.messages import Handler, Incoming, Reply, Send
from adapters.posts import Destination
from agent.errors import RefusedError
from agent.question import Rights
from bot.settings import AccessOptions, Settings

log = logging.getLogger(__name__)


def admit(access: AccessOptions, respond: Callable[[Incoming, Rights, Send], Awaitable[None]]) -> Handler:
    """An allowed chat reads its answers. Anywhere else, an allowed user is answered in private."""

    async def handle(incoming: Incoming, send: Send) -> None:
        async def whisper(reply: Reply) -> None:
            await send(replace(reply, private=True))

        if incoming.chat in access.chats:
            await respond(incoming, Rights(), send)
        elif incoming.user in (*access.users, *access.admins):
            await respond(incoming, Rights(), whisper)
        else:
            log.info("Turned away %s user %s in chat %s.", incoming.platform, incoming.user, incoming.chat)
            await whisper(Reply(_how_to_be_allowed(incoming)))

    return handle


def destination_rights(settings: Settings, destination: Destination) -> Rights:
    """A digest may go to an allowed chat, to an allowed user in private, or to the owner's own Gotify."""
    access, chat = settings.access, destination.chat
    if destination.platform == "gotify":
        if chat not in settings.gotify:
            raise RefusedError(f"There is no {destination}: add [gotify.{chat}] to the settings.")
    elif chat not in (*access.chats, *access.users, *access.admins):
        raise RefusedError(f"{destination} may not see any data: add {chat} to access.chats.")
    return Rights()


def _how_to_be_allowed(incoming: Incoming) -> str:
    advice = f"You aren't allowed to ask yet: have my owner add your id, {incoming.user}, to access.users"
    if incoming.chat == incoming.user:
        return f"{advice}."
    return f"{advice}, or this chat's id, {incoming.chat}, to access.chats for everyone here."
