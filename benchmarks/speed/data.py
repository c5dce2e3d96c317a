"""The databases, each made when it is first needed."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psycopg

from tests.servers import Postgres

SMALL_ROWS = 10_000
LARGE_ROWS = 10_000_000
# A year of orders, with half of yesterday's missing so that there is a drop to explain.
SHOP = """
CREATE TABLE orders (id int, status text NOT NULL, total int NOT NULL, created_at timestamptz NOT NULL);
INSERT INTO orders
    SELECT n, (ARRAY['paid', 'shipped', 'refunded'])[1 + n % 3], n % 500,
        at - (at::date = current_date - 1 AND n % 2 = 0)::int * interval '200 days'
    FROM (SELECT n, now() - interval '365 days' / {rows} * n FROM generate_series(1, {rows}) n) t (n, at);
ALTER TABLE orders ADD PRIMARY KEY (id);
CREATE INDEX ON orders (created_at);
ANALYZE;
"""


@dataclass
class Data:
    postgres: Postgres
    musicbrainz_file: Path | None

    @cached_property
    def small(self) -> str:
        return self.postgres.create(SHOP.format(rows=SMALL_ROWS))

    @cached_property
    def large(self) -> str:
        url = self.postgres.create(SHOP.format(rows=LARGE_ROWS))
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("VACUUM")  # or autovacuum would do it in the middle of a measurement
        return url

    def musicbrainz(self, copies: int) -> str:
        """Each copy after the first has schemas of its own."""
        assert self.musicbrainz_file
        script = self.musicbrainz_file.read_text()
        names = "|".join(re.findall(r"CREATE SCHEMA (\w+)", script))
        schema = re.compile(rf"(CREATE SCHEMA |search_path = '?|\b(?=\w+\.))({names})\b")
        url = self.postgres.create(script)
        with psycopg.connect(url, autocommit=True) as connection:
            for copy in range(1, copies):
                connection.execute(schema.sub(rf"\1\2_{copy}", script))
            connection.execute(
                f"ALTER DATABASE {connection.info.dbname} SET search_path = musicbrainz, public"
            )
            connection.execute("ANALYZE")
        return url
