"""Private PostgreSQL, MariaDB, Redis and Prometheus on loopback. A missing one fails tests, never skips."""

import itertools
import os
import pwd
import secrets
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg
import pymysql
import pytest
import redis

START_TIMEOUT_S = 60


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def find_program(name):
    """On PATH, or where Debian keeps server programs."""
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    found = found or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    if not found:
        pytest.fail(f"{name} is not installed: run scripts/test, which installs it.", pytrace=False)
    return Path(found).resolve()


class Server:
    """A process with a port and a folder of its own. `stop` and `start` make an outage."""

    stop_signal = signal.SIGINT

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
        self.process.send_signal(self.stop_signal)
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


def connect_mysql(url):
    """Unguarded, and taking whole scripts."""
    parts = urlsplit(url)
    login = {"user": parts.username, "password": parts.password, "database": parts.path[1:] or None}
    flag = pymysql.constants.CLIENT.MULTI_STATEMENTS
    return pymysql.connect(
        host=parts.hostname, port=parts.port, **login, client_flag=flag, autocommit=True, ssl_disabled=True
    )


class Mariadb(Server):
    """With no zone tables, and defaults that rowcall must not rely on. Its own URLs are an admin's."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        self._program = find_program("mariadbd")
        super().__init__()
        self.password = secrets.token_hex(8)
        self._numbers = itertools.count(1)
        self._settings = [
            "--no-defaults",
            f"--datadir={self.folder / 'data'}",
            f"--tmpdir={self.folder}",  # a starting server clears out a shared one
            "--innodb-log-file-size=8M",
            "--innodb-flush-log-at-trx-commit=0",
            "--debug-no-sync",
            *["--user=root"] * (os.geteuid() == 0),
        ]
        self._install()

    def url(self, database=""):
        return f"mysql://admin:{self.password}@127.0.0.1:{self.port}/{database}"

    def create(self, sql=""):
        """The URL of a new database in which `sql` has run."""
        name = f"test_{next(self._numbers)}"
        self.execute(self.url(), f"CREATE DATABASE {name} CHARACTER SET utf8mb4; USE {name}; {sql}")
        return self.url(name)

    @staticmethod
    def execute(url, script, mode="ANSI_QUOTES,PIPES_AS_CONCAT"):
        """The rows of the last statement. The default mode reads a script that the other databases can."""
        with connect_mysql(url) as connection, connection.cursor() as cursor:
            settings = f"sql_mode = '{mode}', time_zone = '+00:00', max_recursive_iterations = 100000"
            cursor.execute(f"SET {settings}; {script.strip()}")
            while cursor.nextset():
                rows = list(cursor.fetchall())
            return rows

    def start(self):
        place = ["--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={self.folder / 'socket'}"]
        traps = ["--sql-mode=ANSI,NO_BACKSLASH_ESCAPES", "--default-time-zone=-03:00", "--skip-ssl"]
        self._launch(
            [self._program, *self._settings, *place, *traps, f"--init-file={self.folder / 'init.sql'}"]
        )

    def _install(self):
        (self.folder / "init.sql").write_text(
            f"CREATE USER IF NOT EXISTS admin@'127.0.0.1' IDENTIFIED BY '{self.password}';\n"
            "GRANT ALL ON *.* TO admin@'127.0.0.1' WITH GRANT OPTION;\n"
        )
        command = [find_program("mariadb-install-db"), *self._settings, "--skip-test-db", "--force"]
        subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)

    def _is_ready(self):
        try:
            connect_mysql(self.url()).close()
        except pymysql.OperationalError:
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


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number, content):
    return _varint(number << 3 | 2) + _varint(len(content)) + content


class Prometheus(Server):
    """Scrapes nothing, and holds what it is given by `write`."""

    def __init__(self):
        self._program = find_program("prometheus")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        (self.folder / "prometheus.yml").write_text("")

    def start(self):
        places = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        web = [f"--web.listen-address=127.0.0.1:{self.port}", "--web.enable-remote-write-receiver"]
        self._launch([self._program, *places, *web])

    def write(self, series):
        """Pairs of labels and samples (seconds, value), by remote write: not every build has promtool."""
        message = b""
        for labels, samples in series:
            pairs = [_field(1, name.encode()) + _field(2, labels[name].encode()) for name in sorted(labels)]
            points = [struct.pack("<BdB", 9, value, 16) + _varint(at * 1000) for at, value in samples]
            message += _field(1, b"".join([_field(1, p) for p in pairs] + [_field(2, p) for p in points]))
        snappy = _varint(len(message)) + struct.pack("<BI", 252, len(message) - 1) + message  # one literal
        httpx.post(f"{self.url}/api/v1/write", content=snappy, trust_env=False).raise_for_status()

    def _is_ready(self):
        try:
            return httpx.get(f"{self.url}/-/ready", trust_env=False).is_success
        except httpx.TransportError:
            return False
