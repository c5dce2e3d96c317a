"""The library's Bot, on connections that cost a third of the time of its own."""

from datetime import timedelta
from functools import cached_property
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from telegram import Bot
from telegram.error import NetworkError, RetryAfter, TimedOut
from telegram.request import BaseRequest, RequestData
from yarl import URL

from agent.errors import RowcallError

CONNECT_S = 5
READ_S = 20
CONNECTIONS = 32  # ample for the 30 messages a second that Telegram takes
WRONG_TOKEN = "Telegram rejected `telegram.token`: copy it again from @BotFather."
UNREACHABLE = "Can't reach Telegram: check the network, and HTTPS_PROXY or `telegram.api_url` if set."


def make_bot(token: str, api_url: str) -> Bot:
    """Connects on first use. Unless it is entered, end it with `bot.request.shutdown()`."""
    root, requests = api_url.rstrip("/"), _Requests(URL(api_url))
    return Bot(token, f"{root}/bot", f"{root}/file/bot", requests, requests)


def wait_s(error: RetryAfter) -> float:
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


class _Requests(BaseRequest):
    def __init__(self, api: URL) -> None:
        # Once, since aiohttp's `trust_env` would look it up in a thread for each call.
        proxy = None if proxy_bypass(api.host or "") else getproxies().get(api.scheme)
        self._proxy = f"http://{proxy}" if proxy and "://" not in proxy else proxy
        if self._proxy and not self._proxy.startswith("http"):
            raise RowcallError("The proxy for Telegram must start with http://: correct HTTPS_PROXY.")

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=CONNECTIONS), proxy=self._proxy)

    @property
    def read_timeout(self) -> float:
        return READ_S

    async def initialize(self) -> None:
        pass

    async def shutdown(self) -> None:
        await self._session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        *_: Any,
        **__: Any,
    ) -> tuple[int, bytes]:
        read_s = read_timeout if isinstance(read_timeout, int | float) else READ_S
        timeout = aiohttp.ClientTimeout(total=read_s + 60, sock_connect=CONNECT_S, sock_read=read_s)
        form = request_data and _form(request_data)
        try:
            async with self._session.request(method, url, data=form, timeout=timeout) as response:
                if response.status >= 500:  # often with no JSON, on which the library logs a traceback
                    raise NetworkError(f"HTTP {response.status}")
                return response.status, await response.read()
        except aiohttp.ConnectionTimeoutError:  # nothing was sent, so it may be tried again
            raise NetworkError("no connection") from None
        except TimeoutError:
            raise TimedOut from None
        except aiohttp.ClientError as error:  # its text may quote the address, token and all
            raise NetworkError(type(error).__name__) from None


def _form(request: RequestData) -> aiohttp.FormData:
    form = aiohttp.FormData(request.json_parameters, quote_fields=False)
    for field, (name, content, kind) in request.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=kind)
    return form
