"""Updates by a webhook, which several replicas can share."""

import asyncio
import hmac
from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web
from telegram import Bot, Update
from telegram.error import BadRequest

from adapters.telegram.events import WANTED_UPDATES
from agent.errors import RowcallError

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


@dataclass(frozen=True)
class Webhook:
    url: str  # as Telegram reaches it, through the owner's proxy
    host: str
    port: int


async def receive(bot: Bot, take: Callable[[Update], None], webhook: Webhook) -> None:
    """Until cancelled. The webhook stays set, so Telegram keeps what arrives until a replica is back."""
    # Drawn from the token, so that every replica has the same one, and nobody has to choose it.
    secret = hmac.new(bot.token.encode(), b"webhook", "sha256").hexdigest()

    async def on_post(request: web.Request) -> web.Response:
        if not hmac.compare_digest(
            request.headers.get(SECRET_HEADER, "").encode(errors="replace"), secret.encode()
        ):
            return web.Response(status=403)
        try:
            update = Update.de_json(await request.json(), bot)
        except (ValueError, TypeError, KeyError, AttributeError):
            return web.Response(status=400)
        take(update)
        return web.Response()

    app = web.Application()
    app.router.add_post("/{path:.*}", on_post)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, webhook.host, webhook.port).start()
        await bot.set_webhook(webhook.url, secret_token=secret, allowed_updates=WANTED_UPDATES)
        await asyncio.Event().wait()
    except OSError as error:
        raise RowcallError(
            f"Can't listen on {webhook.host}:{webhook.port} ({error.strerror}): see `telegram.webhook_port`."
        ) from None
    except BadRequest as error:
        raise RowcallError(f"Telegram rejected `telegram.webhook_url`: {error.message}.") from None
    finally:
        await runner.cleanup()
