"""The process that holds a SQLite connection. Run as a script, on the standard library alone.

Only killing it can stop one slow function call. Requests and replies are marshalled, after their length.
"""

import marshal
import os
import sqlite3
import sys
from queue import SimpleQueue
from threading import Thread

MAX_HEAP_BYTES = 512_000_000
MAX_VALUE_BYTES = 64_000_000
LOCK_WAIT_S = 60  # the parent's deadline comes first
VALUE_OVERHEAD_BYTES = 8

Row = tuple[object, ...]


class Reader:
    def __init__(self, uri: str, file_id: str) -> None:
        self.file_id = file_id
        self._db = sqlite3.connect(uri, LOCK_WAIT_S, uri=True, isolation_level=None, cached_statements=0)
        self._db.text_factory = lambda data: data.decode(errors="replace")
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        self._db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        self._db.execute("PRAGMA query_only = ON")
        self._db.execute(f"PRAGMA hard_heap_limit = {MAX_HEAP_BYTES}")

    def fingerprint(self) -> str:
        return f"{self.file_id}:{self._db.execute('PRAGMA schema_version').fetchone()[0]}"

    def inspect(self, statements: list[str]) -> tuple[str, list[list[Row] | None]]:
        """The rows of each of our own statements; None for one that a broken table or view fails."""
        self._db.execute("BEGIN")
        return self.fingerprint(), [self._rows_or_none(statement) for statement in statements]

    def fetch(
        self,
        sql: str,
        fingerprint: str,
        masked: dict[str, set[str]],
        functions: frozenset[str],
        max_rows: int,
        max_bytes: int,
    ) -> tuple[list[str], list[Row], bool] | None:
        """Columns, rows and whether they were cut; None if the schema has changed.

        `masked` holds every table that may be read, with its hidden columns.
        """
        self._db.execute("BEGIN")
        if self.fingerprint() != fingerprint:
            return None
        self._db.set_authorizer(lambda action, a, b, *_: _authorize(action, a, b, masked, functions))
        cursor = self._db.execute(sql)
        columns = [column[0] for column in cursor.description]
        rows: list[Row] = []
        try:
            for row in cursor:
                max_bytes -= sum(map(_size, row))
                if len(rows) == max_rows or max_bytes < 0:
                    return columns, rows, True
                rows.append(row)
        finally:
            cursor.close()
        return columns, rows, False

    def reset(self) -> None:
        self._db.set_authorizer(None)
        self._db.rollback()

    def _rows_or_none(self, statement: str) -> list[Row] | None:
        try:
            return self._db.execute(statement).fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                raise
            return None


def _authorize(
    action: int, first: str | None, second: str | None, masked: dict[str, set[str]], functions: frozenset[str]
) -> int:
    """The second line of defence, behind the guard."""
    match action:
        case sqlite3.SQLITE_READ if first in masked:
            # An unused `*`, or a view, may name a hidden column to no effect. It then reads as NULL.
            return sqlite3.SQLITE_IGNORE if second in masked[first] else sqlite3.SQLITE_OK
        case sqlite3.SQLITE_READ:
            # SQLite reports `count(*)` over a CTE, and the opening of a virtual table, as these reads.
            allowed = not second or (first, second) == ("sqlite_master", "ROWID")
        case sqlite3.SQLITE_UPDATE:
            allowed = first == "sqlite_master"  # opening a virtual table again; it is never carried out
        case sqlite3.SQLITE_PRAGMA:
            allowed = first in ("data_version", "page_size") and second is None  # asked by search indexes
        case sqlite3.SQLITE_FUNCTION:
            allowed = second in functions
        case _:
            allowed = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _size(value: object) -> int:
    if isinstance(value, str):
        value = value.encode()
    return len(value) + 1 if isinstance(value, bytes) else VALUE_OVERHEAD_BYTES


def _listen(requests: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent dies, and then we end at once, even in the middle of a query."""
    while header := sys.stdin.buffer.read(4):
        requests.put(sys.stdin.buffer.read(int.from_bytes(header)))
    os._exit(0)


def serve(path: str, uri: str) -> None:
    requests: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(requests,), daemon=True).start()
    reader = None
    while True:
        method, arguments = marshal.loads(requests.get())
        try:
            file_id = str(os.stat(path).st_ino)  # noqa: PTH116 (pathlib would double our start-up time)
            if reader is None or reader.file_id != file_id:  # a new file was moved into its place
                reader = Reader(uri, file_id)
            try:
                reply = ("", getattr(reader, method)(*arguments))
            finally:
                reader.reset()
        except sqlite3.Error as error:
            reply = (getattr(error, "sqlite_errorname", "SQLITE_ERROR"), str(error))
        except UnicodeError:
            reply = ("SQLITE_ERROR", "a name or a message is not valid UTF-8")
        except MemoryError:
            reply = ("SQLITE_TOOBIG", "out of memory")
        except OSError as error:
            reply = ("SQLITE_CANTOPEN", error.strerror)
        data = marshal.dumps(reply)
        sys.stdout.buffer.write(len(data).to_bytes(4) + data)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(*sys.argv[1:])
