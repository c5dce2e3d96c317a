"""Who is a full member of the workspace."""

import logging
import time

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

log = logging.getLogger(__name__)

KNOWN_FOR_S = 600


class Members:
    def __init__(self, client: AsyncWebClient, team: str) -> None:
        self._client = client
        self._team = team
        self._known: dict[str, tuple[bool, float]] = {}

    async def is_outsider(self, user: str) -> bool:
        """Also if Slack won't say."""
        outsider, until = self._known.get(user, (True, 0))
        if time.time() < until:
            return outsider
        try:
            profile = (await self._client.users_info(user=user))["user"]
        except (SlackApiError, aiohttp.ClientError, TimeoutError):
            log.warning(
                "Can't tell if %s is a guest: check that the Slack app has the scope users:read.", user
            )
            return True
        # `is_stranger` is false for an outsider who shares a channel with us.
        is_guest = profile.get("is_restricted") or profile.get("is_ultra_restricted")
        outsider = bool(is_guest) or profile.get("team_id") != self._team
        self._known[user] = outsider, time.time() + KNOWN_FOR_S
        return outsider
