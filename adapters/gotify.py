"""Posts to Gotify, as plain text: in Markdown, a stored value could load a remote image."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from adapters.charts import Chart
from adapters.messages import Style
from adapters.posts import DeliveryError, Destination, Post, TryLaterError, retry_after_s

TIMEOUT_S = 20


@dataclass(frozen=True)
class Application:
    token: str = field(repr=False)
    url: str = field(repr=False)  # with any sub-path
    priority: int


class GotifySender:
    def __init__(self, applications: Mapping[str, Application]) -> None:
        self._applications = applications
        self._http = httpx.AsyncClient(timeout=TIMEOUT_S)

    async def send(self, destination: Destination, post: Post) -> None:
        if isinstance(post, Chart):
            raise DeliveryError("Gotify takes no pictures.")
        application, setting = self._applications[destination.chat], f"gotify.{destination.chat}"
        titled = post[0].style is Style.TITLE and len(post) > 1
        lines = ["\n" * (part.style is Style.TITLE) + part.text for part in post[titled:]]
        message = {
            "title": post[0].text if titled else "",
            "message": "\n".join(lines).strip(),
            "priority": application.priority,
            "extras": {"client::display": {"contentType": "text/plain"}},
        }
        _check(await _post(self._http, application, setting, message), setting)

    async def close(self) -> None:
        await self._http.aclose()


async def check_application(name: str, application: Application) -> str:
    """Sends nothing: Gotify looks at the token first, and then turns away a message with no text."""
    async with httpx.AsyncClient(timeout=TIMEOUT_S) as http:
        response = await _post(http, application, f"gotify.{name}", {})
    with suppress(ValueError, TypeError, KeyError):
        if response.json()["errorCode"] == 400:
            return "The token works."
    raise DeliveryError(f"`gotify.{name}.url` answered {response.status_code}: give Gotify's own address.")


async def _post(
    http: httpx.AsyncClient, application: Application, setting: str, message: object
) -> httpx.Response:
    url, headers = f"{application.url.rstrip('/')}/message", {"X-Gotify-Key": application.token}
    try:
        response = await http.post(url, json=message, headers=headers)
    except httpx.HTTPError:
        raise TryLaterError(f"Can't reach Gotify: check `{setting}.url`, and that it is running.") from None
    if response.status_code in (401, 403):
        raise DeliveryError(
            f"Gotify rejected `{setting}.token`: copy an application's token from its Apps page."
        )
    return response


def _check(response: httpx.Response, setting: str) -> None:
    status = response.status_code
    with suppress(ValueError, TypeError):
        if status == 200 and "id" in response.json():  # a proxy's login page is a 200 too
            return
    # Some proxies answer 404 while the server behind them restarts.
    if status in (404, 408, 429) or status >= 500:
        raise TryLaterError(f"`{setting}.url` answered {status}.", retry_after_s(response.headers))
    raise DeliveryError(f"`{setting}.url` did not take the message ({status}): give Gotify's own address.")
