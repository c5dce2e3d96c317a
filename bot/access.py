"""Who may ask, and what each chat may see. Rights are the chat's, since all in it read the answer."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from adapters.messages import Incoming
from adapters.posts import Destination
from agent.agent import Agent
from agent.errors import RefusedError, RowcallError
from agent.question import Rights
from agent.sources.catalog import Catalog
from bot.settings.http import PREFIX as HTTP_PREFIX
from bot.settings.model import RightsOptions, Settings
from digests.records import Store

log = logging.getLogger(__name__)


class Access:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._old_ids: dict[str, str] = {}

    async def room(self, incoming: Incoming) -> tuple[str, Rights] | None:
        """The chat whose rights apply: this one if it is allowed, or else the asker's own, in private."""
        own = rights_of(self._settings, incoming.user)
        if incoming.outsider and not own:
            return None
        here = rights_of(self._settings, incoming.chat) or await self._inherited(incoming)
        if here:
            return incoming.chat, here
        return (incoming.user, own) if own else None

    def is_admin(self, incoming: Incoming) -> bool:
        return incoming.user in self._settings.access.admins

    async def note_move(self, old: str, new: str) -> None:
        if rights_of(self._settings, old) and new not in self._old_ids:
            self._old_ids[new] = old
            log.info("The chat %s has become %s; its rights and digests follow it.", old, new)
            await self._store.save_chat_move(old, new)

    async def _inherited(self, incoming: Incoming) -> Rights | None:
        """A Telegram group gets a new id when it becomes a supergroup."""
        chat = incoming.chat
        if (
            chat.startswith("-100")
            and chat not in self._old_ids
            and (move := await self._store.chat_move(chat))
        ):
            self._old_ids[move[1]] = move[0]
        return rights_of(self._settings, self._old_ids.get(chat, ""))


def rights_of(settings: Settings, chat: str) -> Rights | None:
    """Of a chat, or of a person's own. None if it is not allowed."""
    if settings.http and chat.startswith(HTTP_PREFIX) and (client := settings.http.chats.get(chat)):
        return Rights() if client.rights is None else _as_rights(settings.rights[client.rights])
    for options in settings.rights.values():
        if chat in options.chats:
            return _as_rights(options)
    access = settings.access
    return Rights() if chat in access.chats or chat in access.users or chat in access.admins else None


def check_clients(settings: Settings) -> None:
    for name, client in settings.http.clients.items() if settings.http else ():
        if client.rights is not None and client.rights not in settings.rights:
            raise RowcallError(
                f"The setting `http.clients.{name}.rights` names no table: add [rights.{client.rights}]."
            )


def destination_rights(settings: Settings, destination: Destination) -> Rights:
    """A digest may go to an allowed chat, to an allowed user in private, or to the owner's own Gotify."""
    chat = destination.chat
    if destination.platform == "gotify":
        if chat not in settings.gotify:
            raise RefusedError(f"There is no {destination}: add [gotify.{chat}] to the settings.")
        return Rights()
    if not (rights := rights_of(settings, chat)):
        raise RefusedError(f"{destination} may not see any data: add {chat} to access.chats.")
    return rights


def how_to_be_allowed(incoming: Incoming) -> str:
    person = f"your id, {incoming.user}, to access.users"
    chat = f"this chat's id, {incoming.chat}, to access.chats for everyone here"
    if incoming.outsider:
        return f"Guests and people from outside must be named: have my owner add {person}."
    ways = [person] if incoming.chat == incoming.user else [person, chat] if incoming.user else [chat]
    return f"You aren't allowed to ask yet: have my owner add {', or '.join(ways)}."


async def idle_patterns(settings: Settings, agent: Agent) -> list[str]:
    """Each of `hide_columns` that hides nothing, as a mistyped one would."""
    idle = []
    for name, options in settings.rights.items():
        unhidden = replace(_as_rights(options), hidden_columns=())
        for pattern in options.hide_columns:
            before = await agent.catalogs(unhidden)
            after = await agent.catalogs(replace(unhidden, hidden_columns=(pattern,)))
            if _count_columns(before.values()) == _count_columns(after.values()):
                idle.append(f'"{pattern}" in rights.{name}.hide_columns hides nothing: check its spelling.')
    return idle


def _as_rights(options: RightsOptions) -> Rights:
    return Rights(options.sources, options.tables, options.hide_columns)


def _count_columns(catalogs: Iterable[Catalog]) -> int:
    return sum(len(table.columns) for catalog in catalogs for table in catalog.tables.values())
