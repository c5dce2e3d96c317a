"""Reading JSON from an outside service. Every failure is a sentence that names it, and never its address."""

import asyncio
import json
import ssl
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import httpx

from agent.errors import QueryError, RefusedError, UnavailableError
from agent.tools.options import ServiceOptions

MAX_BYTES = 32_000_000


class Service:
    """It can only GET, follows no redirect, and takes no proxy or login from the environment."""

    def __init__(self, title: str, options: ServiceOptions) -> None:
        self._title = title
        self._table = title.lower()
        self._options = options

    async def get(self, path: str, parameters: Mapping[str, str | float] | None = None) -> dict[str, Any]:
        title, table, timeout_s = self._title, self._table, self._options.timeout_s
        try:
            async with asyncio.timeout(timeout_s):
                status, body = await self._fetch(path, parameters)
        except TimeoutError:
            raise UnavailableError(
                f"{title} gave no answer within {timeout_s:g} s: try again later."
            ) from None
        except httpx.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise UnavailableError(
                    f"{title}'s certificate is not trusted: set `{table}.ca_file`."
                ) from None
            raise UnavailableError(f"Can't reach {title}: check that it is up, and `{table}.url`.") from None
        if status in (401, 403):
            raise UnavailableError(
                f"{title} refused me (HTTP {status}): check the token, and what it may read."
            )
        try:
            reply = await asyncio.to_thread(json.loads, body)
        except ValueError:
            reply = None
        if status in (400, 422) and isinstance(reply, dict) and "error" in reply:
            raise QueryError(f"{title} rejected the query: {str(reply['error'])[:300]}")
        if status != 200 or not isinstance(reply, dict):
            raise self.unexpected(f"HTTP {status}")
        return reply

    def unexpected(self, what: str) -> UnavailableError:
        return UnavailableError(
            f"{self._title} gave no usable answer ({what}): check that it is well, and `{self._table}.url`."
        )

    async def _fetch(self, path: str, parameters: Mapping[str, str | float] | None) -> tuple[int, bytes]:
        url, headers = self._options.url.get_secret_value().rstrip("/") + path, self._headers()
        async with (
            httpx.AsyncClient(verify=self._trust, trust_env=False, timeout=None) as client,
            client.stream("GET", url, params=parameters, headers=headers) as response,
        ):
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise RefusedError(f"{self._title}'s answer is over {MAX_BYTES:,} bytes: ask for less.")
            return response.status_code, bytes(body)

    def _headers(self) -> dict[str, str]:
        """The file is read each time, since a cluster rotates its tokens."""
        token, file = self._options.token, self._options.token_file
        try:
            secret = file.read_text("ascii").strip() if file else token and token.get_secret_value()
        except (OSError, ValueError):
            raise UnavailableError(f"Can't read a token from `{self._table}.token_file`: check it.") from None
        return {"Authorization": f"Bearer {secret}"} if secret else {}

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        try:
            return ssl.create_default_context(cafile=self._options.ca_file)
        except OSError:
            raise UnavailableError(
                f"Can't read a certificate from `{self._table}.ca_file`: check it."
            ) from None
