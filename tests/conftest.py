"""The servers that tests share."""

import socket

import pytest

from tests.fakes.ollama import FakeOllama
from tests.servers import Mariadb, Postgres, Redis


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with Mariadb() as server:
        yield server


@pytest.fixture(scope="session")
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    """An empty Redis."""
    redis_server.command("FLUSHALL")
    return redis_server.url


@pytest.fixture
def ollama():
    with FakeOllama() as server:
        yield server


@pytest.fixture(scope="session")
def closed_port():
    """A loopback port that is ours and refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture(autouse=True)
def no_real_ollama(request, monkeypatch, closed_port):
    """Only a live test may reach the Ollama of whoever runs the tests."""
    if not request.node.get_closest_marker("live"):
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed_port}")
