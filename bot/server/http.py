"""The routes, and who may use them."""

from functools import partial
from hmac import compare_digest
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException as Refusal

from adapters.http.answers import AskRequest, answer
from adapters.http.completions import MODELS, ChatRequest, completion
from adapters.http.exchange import Exchange
from adapters.http.requests import as_error, read_body
from adapters.messages import Incoming, Reply
from adapters.values import as_cell
from agent.answer import Event
from bot.server.desk import Desk
from bot.settings.http import HttpOptions

MAX_ASK_BYTES = 64_000
MAX_CHAT_BYTES = 4_000_000  # a chat page sends the whole conversation each time


def make_app(options: HttpOptions, desk: Desk) -> FastAPI:
    app = FastAPI(openapi_url=None, exception_handlers={Refusal: as_error})
    tokens = {chat: client.token.get_secret_value().encode() for chat, client in options.chats.items()}

    async def chat_of(request: Request) -> str:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        for chat, token in tokens.items():
            if scheme.lower() == "bearer" and compare_digest(given.strip().encode(), token):
                return chat
        advice = "That needs a token from [http] in the settings, sent as `Authorization: Bearer TOKEN`."
        raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def healthz() -> Response:
        return Response("ok\n", media_type="text/plain")

    @app.get("/metrics", dependencies=[Depends(chat_of)])
    async def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    @app.post("/ask")
    async def ask(request: Request, chat: Annotated[str, Depends(chat_of)]) -> Response:
        body = await read_body(request, AskRequest, MAX_ASK_BYTES)
        stream = body.stream or "text/event-stream" in request.headers.get("Accept", "")
        incoming = _incoming(chat, body.user, body.question)
        events = Exchange[Event](request, partial(desk.ask, incoming, body, stream))
        await events.begin()
        return await answer(events, stream=stream)

    @app.get("/v1/models", dependencies=[Depends(chat_of)])
    async def models() -> object:
        return MODELS

    @app.post("/v1/chat/completions")
    async def complete(request: Request, chat: Annotated[str, Depends(chat_of)]) -> Response:
        body = await read_body(request, ChatRequest, MAX_CHAT_BYTES)
        if not (said := body.said):
            raise HTTPException(400, "There is no question: add a message whose role is `user`.")
        incoming = _incoming(chat, body.user or request.headers.get("X-OpenWebUI-User-Id"), said[-1])
        replies = Exchange[Reply](request, partial(desk.converse, incoming, said[:-1]))
        await replies.begin()
        return await completion(replies, stream=bool(body.stream))

    return app


def _incoming(chat: str, user: str | None, text: str) -> Incoming:
    """A client names its users itself, so a name is kept under the client's, where it grants nothing."""
    person = f"{chat}/{as_cell(user):.200}" if user else chat
    return Incoming("http", chat, person, text, private=True)  # so that no file comes unasked
