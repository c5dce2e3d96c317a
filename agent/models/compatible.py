"""A server with OpenAI's chat API: vLLM, llama.cpp or a cloud service."""

import asyncio
import json
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

import httpx

from agent.errors import RowcallError, UnavailableError
from agent.models.address import parse_address
from agent.models.messages import Completion, Message, estimate_tokens
from agent.models.options import ModelOptions
from agent.models.server import (
    CONNECT_TIMEOUT_S,
    LOOKUP_TIMEOUT_S,
    Json,
    ModelInfo,
    Request,
    TooLongError,
    TooSlowError,
    has_cloud_tag,
    one_line,
)

# Servers agree on none of these, and a reply is usable without them. One that is rejected is left out.
_OPTIONAL = ("chat_template_kwargs", "reasoning_effort", "logprobs", "temperature", "seed", "max_tokens")
_IMAGE_TYPES = {b"\xff\xd8": "jpeg", b"GI": "gif", b"RI": "webp"}


class Compatible:
    """Sends nothing off this machine unless the server's own settings allow it."""

    def __init__(self, name: str, options: ModelOptions) -> None:
        self._options = options
        self._own = options.servers[name]
        self._setting = f"models.servers.{name}"
        address = parse_address(self._own.url)
        self._url = address.url
        self._title = f"The model server {name} at {address.url}"
        if not address.is_local and not self._own.allow_remote:
            raise self._remote_error(f"{self._title} is not on this machine")
        self._key = self._own.api_key.get_secret_value() if self._own.api_key else ""
        self._rejected: dict[str, set[str]] = defaultdict(set)  # by model
        self._http = httpx.AsyncClient(
            headers={"Content-Type": "application/json"}
            | ({"Authorization": f"Bearer {self._key}"} if self._key else {}),
            timeout=httpx.Timeout(None, connect=CONNECT_TIMEOUT_S),
            trust_env=not address.is_local,  # HTTP_PROXY must not carry a local prompt off the machine
        )

    async def describe(self, model: str) -> ModelInfo:
        """From the settings, since the API has no way to ask."""
        if has_cloud_tag(model) and not self._own.allow_remote:
            raise self._remote_error(f"{model} runs in Ollama's cloud")
        sees = "vision" in self._own.roles and model == self._options.name("vision")
        return ModelInfo(("tools",) * self._own.tools + ("vision",) * sees)

    async def check(self, model: str) -> None:
        await self.describe(model)
        try:
            response = await self._send("models", None, LOOKUP_TIMEOUT_S)
        except TimeoutError:
            raise self._stopped() from None
        if not response.is_success:
            raise self._error(response)
        try:
            served = [str(entry["id"]) for entry in response.json()["data"] or ()]
        except (ValueError, LookupError, TypeError):
            raise self._not_compatible() from None
        # llama.cpp answers to any name, and lists its one model by the path of its file.
        takes_any = len(served) == 1 and served[0].endswith(".gguf")
        if not takes_any and {model, f"{model}:latest", f"models/{model}"}.isdisjoint(served):
            listed = self._quoted(", ".join(served) or "none")
            raise UnavailableError(f"{self._title} does not list {model}: name one that it has ({listed}).")

    async def load(self, model: str) -> None:
        """Such a server loads its models by itself."""

    async def complete(self, request: Request, progress: Callable[[str], None]) -> Completion:
        model, timeout_s = request.model, self._options.timeout_s
        # Some servers would cut a long prompt in silence.
        if sum(estimate_tokens(m.content) for m in request.messages) > self._options.context_tokens:
            raise TooLongError(model)
        while True:
            body = _body(request, self._rejected[model])
            try:
                response = await self._send("chat/completions", body, timeout_s)
            except TimeoutError:
                raise TooSlowError(model, timeout_s) from None
            if response.is_success:
                break
            if not (fields := _rejected_fields(response, body)):
                raise self._error(response, model)
            self._rejected[model] |= fields
        try:
            return _as_completion(response.json()["choices"][0])
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._error(response, model) from None

    async def close(self) -> None:
        await self._http.aclose()

    async def _send(self, path: str, body: Json | None, timeout_s: float) -> httpx.Response:
        content = json.dumps(body) if body else None  # httpx's own encoder fails on half an emoji
        try:
            async with asyncio.timeout(timeout_s):
                return await self._http.request(
                    "POST" if body else "GET", f"{self._url}/{path}", content=content
                )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            raise UnavailableError(
                f"{self._title} can't be reached: start it, or check {self._setting}.url."
            ) from None
        except httpx.HTTPError:
            raise self._stopped() from None

    def _error(self, response: httpx.Response, model: str = "") -> RowcallError:
        status, reason = response.status_code, _reason(response)
        if status in (401, 403):  # its own words may quote a part of the key
            return UnavailableError(f"{self._title} refused us: check {self._setting}.api_key.")
        if status in (429, 502, 503, 504):
            return UnavailableError(f"{self._title} is overloaded, or our quota is spent: ask again later.")
        if not reason or not model:
            return self._not_compatible()
        if _is_overflow(reason):
            return TooLongError(model, "the server's context length")
        about_tools = self._own.tools and "tool" in reason
        fix = f"set {self._setting}.tools = false" if about_tools else "check its name and the server's log"
        return UnavailableError(f"{self._title} could not run {model} ({self._quoted(reason)}): {fix}.")

    def _quoted(self, text: str) -> str:
        return one_line(text.replace(self._key, "***") if self._key else text)

    def _stopped(self) -> UnavailableError:
        return UnavailableError(f"{self._title} stopped answering: ask again, or restart it.")

    def _not_compatible(self) -> UnavailableError:
        return UnavailableError(
            f"{self._title} does not answer as OpenAI's API does: "
            f"check {self._setting}.url, which usually ends in /v1."
        )

    def _remote_error(self, cause: str) -> UnavailableError:
        return UnavailableError(
            f"{cause}: set {self._setting}.allow_remote = true to send it questions, schemas and rows."
        )


def _body(request: Request, rejected: set[str]) -> Json:
    body: Json = {
        "model": request.model,
        "messages": [{"role": message.role, "content": _content(message)} for message in request.messages],
        "max_completion_tokens" if "max_tokens" in rejected else "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "seed": request.sample,
        "logprobs": True,
        "reasoning_effort": "none",
        "chat_template_kwargs": {"enable_thinking": False},
    }
    if request.tool:
        body["tools"] = [{"type": "function", "function": asdict(request.tool)}]
    if request.schema:
        named = {"name": "reply", "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": named}
    return {field: value for field, value in body.items() if field not in rejected}


def _content(message: Message) -> str | list[Json]:
    images = [{"type": "image_url", "image_url": {"url": _data_url(image)}} for image in message.images]
    return [{"type": "text", "text": message.content}, *images] if images else message.content


def _data_url(image: bytes) -> str:
    return f"data:image/{_IMAGE_TYPES.get(image[:2], 'png')};base64,{b64encode(image).decode()}"


def _reason(response: httpx.Response) -> str:
    """Servers nest their message in several ways. Empty if the reply is no error of this API."""
    try:
        error = response.json()
    except ValueError:
        return ""
    error = error[0] if isinstance(error, list) and error else error
    if not isinstance(error, dict):
        return ""
    error = error.get("error") or error.get("message") or error.get("detail") or ""
    return str(error.get("message", error) if isinstance(error, dict) else error)


def _is_overflow(reason: str) -> bool:
    return bool(re.search(r"context[ _](length|size|window)", reason))


def _rejected_fields(response: httpx.Response, body: Json) -> set[str]:
    reason = _reason(response)
    if response.status_code not in (400, 403, 422) or _is_overflow(reason):
        return set()
    return {field for field in _OPTIONAL if field in body and re.search(rf"\b{field}\b", reason)}


def _as_completion(choice: Json) -> Completion:
    message, arguments = choice["message"], None
    if calls := message.get("tool_calls"):
        arguments = calls[0]["function"]["arguments"]
        with suppress(ValueError, TypeError):  # cut off, or an object already
            arguments = json.loads(arguments, strict=False)
    content = message.get("content") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    tokens = (choice.get("logprobs") or {}).get("content") or ()
    return Completion(
        text=content,
        arguments=arguments if isinstance(arguments, dict) else None,
        complete=choice.get("finish_reason") in ("stop", "tool_calls"),
        logprobs=tuple(token["logprob"] for token in tokens if token["logprob"] is not None),
    )
