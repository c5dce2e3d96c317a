"""The Kubernetes API's list of pods, in pages of two, behind a token."""

import asyncio

from aiohttp import web

TOKEN = "fake-service-account-token"


def pod(name, namespace="shop", phase="Running", ready=True, conditions=(), init=(), **container):
    status = {
        "phase": phase,
        "conditions": [{"type": "Ready", "status": str(ready)}, *conditions],
        "containerStatuses": [{"name": "app", "ready": ready, "restartCount": 0, **container}],
    }
    status |= {"initContainerStatuses": list(init)} if init else {}
    return {"metadata": {"name": name, "namespace": namespace}, "status": status}


class FakeKubernetes:
    def __init__(self, pods):
        self.pods = pods
        self.failure = None  # an HTTP status, or "hang"

    async def __aenter__(self):
        app = web.Application()
        app.router.add_get("/api/v1/pods", self._list)
        app.router.add_get("/api/v1/namespaces/{namespace}/pods", self._list)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _list(self, request):
        if self.failure == "hang":
            await asyncio.Event().wait()
        if self.failure or request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.json_response({"kind": "Status", "status": "Failure"}, status=self.failure or 401)
        namespace, start = request.match_info.get("namespace"), int(request.query.get("continue", 0))
        pods = [pod for pod in self.pods if namespace in (None, pod["metadata"]["namespace"])]
        metadata = {"continue": str(start + 2)} if pods[start + 2 :] else {}
        return web.json_response({"kind": "PodList", "metadata": metadata, "items": pods[start : start + 2]})
