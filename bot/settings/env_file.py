"""The .env in the current folder, which holds the secrets."""

import os
import re
import string
from collections.abc import Mapping
from io import StringIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import quote

from dotenv import dotenv_values, load_dotenv
from dotenv.parser import parse_stream

from agent.errors import RowcallError
from bot.settings.mistakes import ENV_PREFIX

FILE = Path(".env")
_NOT_UTF8 = "Can't read .env: save it as UTF-8."


def as_storable(url: str) -> str:
    """The same URL, free of all that dotenv and Docker Compose would read in their own ways."""
    special = "'\\$"
    safe = "".join(mark for mark in string.punctuation if mark not in special)
    return quote(url, safe=safe, errors="surrogateescape")


def read() -> dict[str, str]:
    return {name: value for name, value in dotenv_values(stream=_checked()).items() if value}


def load() -> None:
    """Into the environment, whose own variables outrank it."""
    load_dotenv(stream=_checked())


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


def _checked() -> StringIO:
    """Refuse a line that dotenv would drop or change, or that the environment can't hold."""
    text = _text()
    if "\0" in text:  # which no variable can hold
        raise RowcallError(_NOT_UTF8)
    known = set(os.environ)
    for line in parse_stream(StringIO(text)):
        ours = re.match(rf"\s*(?:export |set )?({ENV_PREFIX}\w+)", line.original.string)
        if ours and line.value is None:
            raise RowcallError(f"Can't read {ours[1]} in .env: write it as NAME='value', on one line.")
        if ours and not known.issuperset(re.findall(r"\$\{([^}:]*)\}", line.value or "")):
            raise RowcallError(
                f"{ours[1]} in .env has a ${{...}} that names no variable: in a URL, write $ as %24."
            )
        try:
            os.fsencode(f"{line.key}={line.value}")
        except UnicodeEncodeError:
            raise RowcallError(
                f"{line.key} in .env has a character that this locale lacks: set PYTHONUTF8=1."
            ) from None
        known.add(line.key or "")
    return StringIO(text)


def _text() -> str:
    try:
        return FILE.read_text(encoding="utf-8-sig")
    except (FileNotFoundError, IsADirectoryError):  # a virtualenv may have the name
        return ""
    except OSError as error:
        raise RowcallError(f"Can't read .env: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise RowcallError(_NOT_UTF8) from None
