"""A proxy for Ollama that records each reply by its request, so that a repeated run takes seconds.

    python -m benchmarks.recorder replies.jsonl    # then set OLLAMA_HOST=127.0.0.1:11435

For accuracy only: a replayed reply says nothing of speed.
"""

import argparse
import hashlib
import json
from pathlib import Path

import httpx
from aiohttp import web


class Recorder:
    def __init__(self, file: Path, ollama: str) -> None:
        self._file = file
        self._client = httpx.AsyncClient(base_url=ollama, timeout=None, trust_env=False)
        lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
        self._replies = {entry["key"]: entry["reply"] for entry in map(json.loads, lines)}

    async def handle(self, request: web.Request) -> web.Response:
        body = await request.read()
        key = hashlib.sha256(body).hexdigest()
        if key in self._replies:
            return web.json_response(self._replies[key])
        response = await self._client.request(request.method, request.path, content=body)
        if request.path == "/api/chat" and response.is_success and json.loads(body).get("messages"):
            self._replies[key] = response.json()
            with self._file.open("a", encoding="utf-8") as file:
                entry = {"key": key, "request": json.loads(body), "reply": self._replies[key]}
                print(json.dumps(entry), file=file)
        return web.Response(
            status=response.status_code, body=response.content, content_type="application/json"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--ollama", default="http://127.0.0.1:11434")
    parser.add_argument("--port", type=int, default=11435)
    options = parser.parse_args()
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", Recorder(options.file, options.ollama).handle)
    web.run_app(app, host="127.0.0.1", port=options.port)


if __name__ == "__main__":
    main()
