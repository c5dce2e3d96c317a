"""Runs an application beside the other listeners."""

import asyncio
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from agent.errors import RowcallError

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They belong to the program, which has more to stop."""
        yield


async def listen_to_http(app: FastAPI, host: str, port: int, grace_s: int) -> None:
    """Until cancelled, and then until the requests in hand are answered."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise RowcallError(f"Can't listen on {host}:{port} ({cause}): set http.host or http.port.") from None
    # Inherited by each connection. Without it, a body waits 40 ms for the headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=grace_s
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    log.info("Answering HTTP on %s:%s.", host, port)
    try:
        await asyncio.shield(serving)
    finally:
        server.should_exit = True
        await serving
