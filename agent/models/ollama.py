"""Ollama's HTTP API. Its Python client can't send `truncate` or `shift`, and hides `remote_host`."""

import json
import re
from base64 import b64encode
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

import httpx

from agent.errors import UnavailableError
from agent.models.address import parse_address
from agent.models.messages import Completion, Message
from agent.models.options import ModelOptions
from agent.models.server import (
    CONNECT_TIMEOUT_S,
    LOOKUP_TIMEOUT_S,
    Json,
    MissingModelError,
    ModelInfo,
    Request,
    TooLongError,
    TooSlowError,
    has_cloud_tag,
    one_line,
)

OLDEST_VERSION = (0, 13)  # older ones may ignore `truncate`, and cut a long prompt in silence


class Ollama:
    """Talks only to a server and to models that the settings allow."""

    def __init__(self, options: ModelOptions) -> None:
        self._options = options
        address = parse_address(options.host)
        self._url = address.url
        if not address.is_local and not options.allow_remote:
            raise UnavailableError(
                f"Ollama at {self._url} is not on this machine: "
                "set models.allow_remote = true to send it questions, schemas and rows."
            )
        self._http = httpx.AsyncClient(
            auth=address.login,
            headers={"Content-Type": "application/json"},
            trust_env=not address.is_local,  # HTTP_PROXY must not carry a local prompt off the machine
        )

    async def describe(self, model: str) -> ModelInfo:
        """Asked anew each time: a name can be pointed at the cloud while we run."""
        await self._check_version()
        _refuse_cloud_tag(model)
        shown = await self._look_up("show", {"model": model})
        if shown.get("remote_host"):
            raise _cloud_error(model)
        info = ModelInfo(tuple(shown.get("capabilities", ())), shown.get("details", {}).get("family", ""))
        if "completion" not in info.capabilities:
            raise UnavailableError(f"{model} can't chat: choose another model, like qwen3:8b.")
        return info

    async def check(self, model: str) -> None:
        await self.describe(model)

    async def load(self, model: str) -> None:
        await self.describe(model)
        await self._chat(self._load_request(model))

    async def complete(self, request: Request, progress: Callable[[str], None]) -> Completion:
        if not await self._is_loaded(request.model):
            progress(f"{request.model} is loading")
        return _as_completion(await self._chat(self._body(request)))

    async def pull(self, model: str) -> AsyncIterator[tuple[int, int]]:
        _refuse_cloud_tag(model)
        layers: dict[str, Json] = {}
        request = self._request("pull", {"model": model}, self._options.timeout_s)
        with self._translated():
            response = await self._http.send(request, stream=True)
            try:
                async for line in response.aiter_lines():
                    step = self._parse(response, line)
                    if "error" in step:
                        raise UnavailableError(
                            f"Ollama could not download {model} ({one_line(step['error'])}): "
                            "check the name, the network and the free disk space."
                        )
                    if step.get("status") == "success":
                        return
                    if "total" in step:
                        layers[step["digest"]] = step
                        completed = sum(layer.get("completed", 0) for layer in layers.values())
                        yield completed, sum(layer["total"] for layer in layers.values())
            finally:
                await response.aclose()
        raise UnavailableError(f"The download of {model} stopped early: `ollama pull {model}` resumes it.")

    async def close(self) -> None:
        await self._http.aclose()

    async def _check_version(self) -> None:
        version = str((await self._look_up("version")).get("version"))
        numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
        if not numbers:
            raise self._not_ollama()
        if (0, 0) < numbers < OLDEST_VERSION:  # a build from source is 0.0.0
            raise UnavailableError(
                f"Ollama {version} is too old: update it from https://ollama.com/download."
            )

    async def _is_loaded(self, model: str) -> bool:
        running = (await self._look_up("ps")).get("models") or ()
        return any(entry["name"].lower() in (model.lower(), f"{model.lower()}:latest") for entry in running)

    def _load_request(self, model: str) -> Json:
        """The start of every request, since one with another `num_ctx` would reload the model."""
        return {
            "model": model,
            "stream": False,
            "keep_alive": self._options.keep_alive,
            "options": {"num_ctx": self._options.context_tokens},
        }

    def _body(self, request: Request) -> Json:
        body = self._load_request(request.model)
        body["options"] |= {
            "num_predict": request.max_tokens,
            "temperature": request.temperature,
            "seed": request.sample,
            "repeat_penalty": 1,  # SQL has to repeat names
        }
        body |= {
            "messages": [_message(message) for message in request.messages],
            "think": "low" if request.info.family == "gptoss" else False,  # gpt-oss can't turn it off
            "truncate": False,  # or a long prompt would lose its start in silence
            "shift": False,  # and so would one that the reply outgrows
            "logprobs": True,
        }
        if request.tool:
            body["tools"] = [{"type": "function", "function": asdict(request.tool)}]
        if request.schema:
            body["format"] = request.schema
        return body

    async def _chat(self, body: Json) -> Json:
        with self._translated():
            try:
                response = await self._http.send(self._request("chat", body, self._options.timeout_s))
            except httpx.ReadTimeout:
                raise TooSlowError(body["model"], self._options.timeout_s) from None
        return self._answer(response, body)

    async def _look_up(self, path: str, body: Json | None = None) -> Json:
        with self._translated():
            response = await self._http.send(self._request(path, body, LOOKUP_TIMEOUT_S))
        return self._answer(response, body)

    def _answer(self, response: httpx.Response, body: Json | None) -> Json:
        answer = self._parse(response, response.text)
        if response.is_success and "error" not in answer:
            return answer
        if body is None or "error" not in answer:
            raise self._not_ollama()
        raise _model_error(body["model"], response.status_code, one_line(answer["error"]))

    def _request(self, path: str, body: Json | None, timeout_s: float) -> httpx.Request:
        return self._http.build_request(
            "POST" if body else "GET",
            f"{self._url}/api/{path}",
            content=json.dumps(body) if body else None,  # httpx's own encoder fails on half an emoji
            timeout=httpx.Timeout(timeout_s, connect=CONNECT_TIMEOUT_S),
        )

    def _parse(self, response: httpx.Response, text: str) -> Json:
        if response.status_code in (401, 403):
            raise UnavailableError(f"Ollama at {self._url} refused us: check the login in OLLAMA_HOST.")
        try:
            answer = json.loads(text)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise self._not_ollama()
        return answer

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            raise UnavailableError(
                f"Ollama is not running at {self._url}: "
                "install it from https://ollama.com/download and run `ollama serve`, or set OLLAMA_HOST."
            ) from None
        except httpx.HTTPError:
            raise UnavailableError(f"Ollama at {self._url} stopped answering: restart it.") from None

    def _not_ollama(self) -> UnavailableError:
        return UnavailableError(f"What answers at {self._url} is not Ollama: check OLLAMA_HOST.")


def _message(message: Message) -> Json:
    # Ollama takes `[img-0]` for an attached image, and fails when there is none.
    sent: Json = {"role": message.role, "content": re.sub(r"\[img-(\d+)\]", r"[img \1]", message.content)}
    if message.images:
        sent["images"] = [b64encode(image).decode() for image in message.images]
    return sent


def _as_completion(response: Json) -> Completion:
    message = response.get("message", {})
    calls = message.get("tool_calls")
    return Completion(
        text=message.get("content", ""),
        arguments=calls[0]["function"]["arguments"] if calls else None,
        complete=response.get("done_reason") == "stop",  # a token loop ends with 200 and no reason
        logprobs=tuple(token["logprob"] for token in response.get("logprobs") or ()),
    )


def _model_error(model: str, status: int, reason: str) -> Exception:
    if status == 404:
        return MissingModelError(model)
    if status == 503:
        return UnavailableError("Ollama is overloaded: ask again in a minute.")
    if "context length" in reason:
        return TooLongError(model)
    if "memory" in reason:
        return UnavailableError(f"{model} does not fit in memory ({reason}): choose a smaller model.")
    return UnavailableError(f"Ollama could not run {model} ({reason}): see Ollama's log.")


def _refuse_cloud_tag(model: str) -> None:
    """Before any request, since Ollama forwards even a look-up of such a name."""
    if has_cloud_tag(model):
        raise _cloud_error(model)


def _cloud_error(model: str) -> UnavailableError:
    return UnavailableError(
        f"{model} runs in Ollama's cloud, where your data would go: choose a local model."
    )
