"""The .env in the current folder, which holds the secrets."""

import os
import string
from collections.abc import Mapping
from io import StringIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import quote

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from agent.errors import RowcallError
from bot.mistakes import check_dotenv

FILE = Path(".env")


def as_storable(url: str) -> str:
    """The same URL, free of all that dotenv and Docker Compose would read in their own ways."""
    special = "'\\$"
    safe = "".join(mark for mark in string.punctuation if mark not in special)
    return quote(url, safe=safe, errors="surrogateescape")


def read() -> dict[str, str]:
    check_dotenv(FILE)
    return {name: value for name, value in dotenv_values(stream=StringIO(_text())).items() if value}


def write(secrets: Mapping[str, str]) -> None:
    """All other lines stay. The new file is private from the start, and replaces the old one whole."""
    kept = "".join(
        line.original.string for line in parse_stream(StringIO(_text())) if line.key not in secrets
    )
    lines = [kept.rstrip("\n")] if kept.strip() else []
    lines += [f"{name}='{value}'" for name, value in secrets.items()]
    target = FILE.resolve()
    with NamedTemporaryFile("w", encoding="utf-8", dir=target.parent, prefix=".env.", delete=False) as new:
        new.write("\n".join(lines) + "\n")
    Path(new.name).replace(target)


def is_public() -> bool:
    return os.name == "posix" and FILE.is_file() and bool(FILE.stat().st_mode & 0o004)


def _text() -> str:
    try:
        return FILE.read_text(encoding="utf-8-sig") if FILE.exists() else ""
    except OSError as error:
        raise RowcallError(f"Can't read .env: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise RowcallError("Can't read .env: save it as UTF-8.") from None
