"""Private PostgreSQL and Redis servers on loopback. A missing one fails the tests; it never skips them."""

import itertools
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psycopg
import pytest
import redis

START_TIMEOUT_S = 60


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def find_program(name):
    """On PATH, or where Debian keeps PostgreSQL's server programs."""
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    if not found:
        pytest.fail(f"{name} is not installed: run scripts/test, which installs it.", pytrace=False)
    return Path(found).resolve()


class Server:
    """A process with a port and a folder of its own. `stop` and `start` make an outage."""

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="rowcall-test-"))
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def stop(self):
        self.process.send_signal(signal.SIGCONT)  # a test may have frozen it
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def _launch(self, command, **account):
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output, **account)
        deadline = time.monotonic() + START_TIMEOUT_S
        while not self._is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                pytest.fail(f"{command[0]} did not start:\n{log.read_text()}", pytrace=False)
            time.sleep(0.02)


class Postgres(Server):
    """Every role needs a password, as in production. Its own URLs are the superuser's."""

    def __init__(self):
        self._initdb = find_program("initdb")
        super().__init__()
        self.password = secrets.token_hex(8)
        self._numbers = itertools.count(1)
        self._account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        self._make_cluster()

    def url(self, database="postgres"):
        return f"postgresql://postgres:{self.password}@127.0.0.1:{self.port}/{database}"

    def create(self, sql=""):
        """The URL of a new database in which `sql` has run."""
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        with psycopg.connect(self.url(name), autocommit=True) as connection:
            connection.execute(sql)
        return self.url(name)

    def start(self):
        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "timezone=UTC"]
        command = [self._initdb.with_name("postgres"), "-D", "data", "-p", str(self.port)]
        self._launch(command + [f"--{setting}" for setting in settings], **self._account)

    def _make_cluster(self):
        password_file = self.folder / "password"
        password_file.write_text(self.password)
        password_file.chmod(0o644)  # the folder is private
        locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        login = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256"]
        command = [self._initdb, "data", *login, f"--locale={locale}", "--no-sync"]
        subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, check=True, **self._account)

    def _is_ready(self):
        try:
            psycopg.connect(self.url(), connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True


class Redis(Server):
    def __init__(self):
        self._program = find_program("redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        # Debian's redis-server is a link to a program that acts on the name it is called by.
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._launch(command, executable=self._program)

    def command(self, *words):
        with redis.Redis.from_url(self.url, decode_responses=True) as client:
            return client.execute_command(*words)

    def _is_ready(self):
        try:
            return self.command("PING")
        except redis.ConnectionError:
            return False
