"""A real `rowcall serve` that many tests can share."""

import asyncio
import inspect
import json
import os
import signal
from contextlib import asynccontextmanager, suppress

import httpx
import psycopg
from prometheus_client.parser import text_string_to_metric_families

from tests.bot.program import ROWCALL
from tests.servers import free_port

TOKEN = "hunter2-opens-every-table"
HARD = "how many loyal customers are there"
LOYAL = "SELECT count(*) FROM (SELECT 1 FROM orders GROUP BY customer_id HAVING count(*) > 1) AS loyal"
LIVE = "![x](//x.example/a) <img> | $1$"
SHOP = f"""
CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, created_at timestamptz);
CREATE TABLE salaries (id int PRIMARY KEY, amount int);
INSERT INTO customers VALUES (1, 'Zebedee'), (2, '{LIVE}'), (3, 'Cy');
INSERT INTO orders SELECT n, 1 + (n > 12)::int, '2020-05-05Z'::timestamptz + (n > 10)::int * interval '1 year'
    FROM generate_series(1, 17) n;
"""


async def until(condition, timeout_s=30):
    async with asyncio.timeout(timeout_s):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.03)


def execute(url, sql):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


class Running:
    def __init__(self, process, log_file, http):
        self.process = process
        self.http = http
        self._log_file = log_file

    @property
    def log(self):
        return self._log_file.read_text()

    @property
    def records(self):
        return [json.loads(line) for line in self.log.splitlines()]

    async def ask(self, question, **fields):
        return (await self.http.post("/ask", json={"question": question, **fields})).json()

    async def metric(self, name, **labels):
        families = text_string_to_metric_families((await self.http.get("/metrics")).text)
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    async def is_up(self):
        assert self.process.returncode is None, self.log
        with suppress(httpx.TransportError):
            return (await self.http.get("/healthz")).is_success


@asynccontextmanager
async def running(folder, settings, **variables):
    """In a folder of its own, and without the developer's settings."""
    port = free_port()
    (folder / "rowcall.toml").write_text(settings)
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("ROWCALL_", "PYTHONDONTWRITE"))}
    own = {"TZ": "UTC", "ROWCALL_DATA_DIR": str(folder), "ROWCALL_HTTP__PORT": str(port)}
    if "PYTHONDONTWRITEBYTECODE" in os.environ:
        own["PYTHONPYCACHEPREFIX"] = str(folder.parent / "bytecode")
    with (log_file := folder / f"{port}.log").open("w") as log:
        process = await asyncio.create_subprocess_exec(
            ROWCALL, "serve", env=kept | own | variables, cwd=folder, stderr=log
        )
    client = {"headers": {"Authorization": f"Bearer {TOKEN}"}, "timeout": 30, "trust_env": False}
    try:
        async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", **client) as http:
            server = Running(process, log_file, http)
            await until(server.is_up, 60)
            yield server
    finally:
        if process.returncode is None:
            process.send_signal(signal.SIGKILL)
        await process.wait()
