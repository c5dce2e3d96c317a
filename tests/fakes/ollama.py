"""A scripted Ollama 0.24, traps included, with its OpenAI-compatible /v1. A subprocess can use it too."""

import json
import select
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DEFAULT_CONTEXT = 4096
CHARS_PER_TOKEN = 4


@dataclass
class Reply:
    content: str = ""
    arguments: dict | None = None  # makes it a native call of the request's tool
    done_reason: str | None = "stop"  # "length" is cut off; None is how Ollama ends a token loop
    logprobs: tuple[float, ...] = (-0.01,)
    error: tuple[int, str] | None = None  # HTTP status and message
    hold: bool = False  # not sent until `release()`
    arrived: threading.Event = field(default_factory=threading.Event)
    abandoned: threading.Event = field(default_factory=threading.Event)  # the client hung up on it
    _released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self._released.set()


class FakeOllama:
    """Has the two default models. A chat request with no reply scripted gets a 500."""

    def __init__(self):
        self.version = "0.24.0"
        self.models = {}  # name: what /api/show says
        self.loaded = {}  # name: context length
        self.requests = []  # the bodies of the chat requests that asked for a reply
        self.traffic = []  # (path, headers, body) of every request
        self.pull_error = None  # ends a pull halfway
        self.api_key = None  # demanded under /v1
        self.rejected = ()  # fields of a /v1 request that get a 400, as from a stricter server
        self._replies = deque()
        self.install("gemma3:12b", "vision")
        self.install("qwen3:8b", "tools", "thinking")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def install(self, name, *capabilities, **details):
        self.models[_tagged(name)] = {"capabilities": ["completion", *capabilities], **details}

    def reply(self, content="", **details):
        """Script the next reply; `Reply` lists the details."""
        self._replies.append(Reply(content, **details))
        return self._replies[-1]


def _tagged(name):
    return name.lower() if ":" in name.rpartition("/")[2] else f"{name.lower()}:latest"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.fake = self.server.fake
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.fake.traffic.append((self.path, self.headers, body))
        routes = {f"/api/{r.__name__}": r for r in (self.version, self.ps, self.show, self.chat, self.pull)}
        routes |= {"/v1/models": self.models, "/v1/chat/completions": self.completions}
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.path.startswith("/v1/") and self.fake.api_key not in (None, key):
            self.send(401, {"error": {"message": f"Incorrect API key provided: {key}"}})
        elif self.path in routes:
            routes[self.path](body)
        else:
            self.send(404, "404 page not found")

    do_POST = do_GET

    def version(self, _):
        self.send(200, {"version": self.fake.version})

    def ps(self, _):
        models = [{"name": n, "model": n, "context_length": size} for n, size in self.fake.loaded.items()]
        self.send(200, {"models": models})

    def show(self, body):
        if details := self.fake.models.get(_tagged(body["model"])):
            return self.send(200, details)
        return self.send(404, {"error": f"model '{body['model']}' not found"})

    def pull(self, body):
        lines = [{"status": "pulling manifest"}]
        for digest, total in (("aaaa", 1000), ("bbbb", 24)):
            layer = {"status": f"pulling {digest}", "digest": f"sha256:{digest}", "total": total}
            lines += [layer, layer | {"completed": total // 2}, layer | {"completed": total}]
        if self.fake.pull_error:
            return self.send(200, *lines[:3], {"error": self.fake.pull_error})
        self.fake.install(body["model"])
        return self.send(200, *lines, {"status": "writing manifest"}, {"status": "success"})

    def chat(self, body):
        name = _tagged(body["model"])
        if name not in self.fake.models:
            return self.send(404, {"error": f"model '{body['model']}' not found"})
        context = body.get("options", {}).get("num_ctx", DEFAULT_CONTEXT)
        if objection := _objection(body, self.fake.models[name]["capabilities"], context):
            return self.send(400, {"error": objection})
        self.fake.loaded[name] = context
        if not body.get("messages"):
            return self.send(200, _response(body, Reply(done_reason="load", logprobs=())))
        return self.play(body, _response, lambda message: {"error": message})

    def models(self, _):
        self.send(200, {"object": "list", "data": [{"id": name} for name in self.fake.models]})

    def completions(self, body):
        if _tagged(body["model"]) not in self.fake.models:
            return self.send(404, {"error": {"message": f"model '{body['model']}' not found"}})
        if field := next((field for field in self.fake.rejected if field in body), None):
            return self.send(400, {"error": {"message": f"Unsupported parameter: '{field}'."}})
        return self.play(body, _v1_response, lambda message: {"error": {"message": message}})

    def play(self, body, as_response, as_error):
        self.fake.requests.append(body)
        reply = self.fake._replies.popleft() if self.fake._replies else Reply(error=(500, "nothing scripted"))
        reply.arrived.set()
        while reply.hold and not reply._released.wait(0.01):
            if select.select([self.connection], [], [], 0)[0]:
                return reply.abandoned.set()
        if reply.error:
            return self.send(reply.error[0], as_error(reply.error[1]))
        return self.send(200, as_response(body, reply))

    def send(self, status, *lines):
        data = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _objection(body, capabilities, context):
    for key, capability in (("model", "completion"), ("tools", "tools"), ("think", "thinking")):
        if body.get(key) and capability not in capabilities:
            return f"{body['model']} does not support {capability}"
    tokens = sum(len(message["content"]) for message in body.get("messages", ())) / CHARS_PER_TOKEN
    if tokens > context and body.get("truncate") is False:  # otherwise the prompt's start is cut in silence
        return "the input length exceeds the context length"
    return None


def _response(body, reply):
    message = {"role": "assistant", "content": reply.content}
    if reply.arguments is not None and body.get("tools") and "format" not in body:  # a grammar bars calls
        function = {"index": 0, "name": body["tools"][0]["function"]["name"], "arguments": reply.arguments}
        message["tool_calls"] = [{"id": "call_1", "function": function}]
    response = {"model": body["model"], "message": message, "done": reply.done_reason is not None}
    if reply.done_reason:
        response["done_reason"] = reply.done_reason
    if body.get("logprobs") and reply.logprobs:
        response["logprobs"] = [{"token": "x", "logprob": value, "bytes": [120]} for value in reply.logprobs]
    return response


def _v1_response(body, reply):
    message = {"role": "assistant", "content": reply.content or None}
    choice = {"index": 0, "message": message, "finish_reason": reply.done_reason, "logprobs": None}
    if reply.arguments is not None and body.get("tools") and "response_format" not in body:
        function = {"name": body["tools"][0]["function"]["name"], "arguments": json.dumps(reply.arguments)}
        message["tool_calls"] = [{"id": "call_1", "type": "function", "function": function}]
        choice["finish_reason"] = "tool_calls"
    if body.get("logprobs") and reply.logprobs:
        choice["logprobs"] = {"content": [{"token": "x", "logprob": value} for value in reply.logprobs]}
    return {"object": "chat.completion", "model": body["model"], "choices": [choice]}
