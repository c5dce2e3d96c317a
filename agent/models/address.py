"""Where the model server is."""

from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv6Address, ip_address
from urllib.parse import unquote, urlsplit

_PORTS = {"": 11434, "http": 80, "https": 443}
# A server's OLLAMA_HOST says where it listens, and the same variable tells clients where to connect.
_LOOPBACK_FOR = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    url: str  # safe to show
    is_local: bool
    login: tuple[str, str] | None = field(default=None, repr=False)


def parse_address(text: str) -> Address:
    """Read any spelling that Ollama takes in OLLAMA_HOST, or raise ValueError."""
    scheme, _, rest = text.strip().strip("\"'").rpartition("://")
    with suppress(ValueError):
        rest = f"[{IPv6Address(rest)}]"
    try:
        parts = urlsplit(f"//{rest}")
        default_port = _PORTS[scheme.lower()]
        port = parts.port or default_port
        if not rest.isprintable() or " " in rest or "@" in parts.path + parts.query + parts.fragment:
            raise ValueError
    except (KeyError, ValueError):  # their own messages may quote a password
        raise ValueError("write Ollama's address (or OLLAMA_HOST) like http://127.0.0.1:11434") from None
    name = parts.hostname or ""
    name = _LOOPBACK_FOR.get(name, name)
    host = f"[{name}]" if ":" in name else name
    return Address(
        url=f"{scheme.lower() or 'http'}://{host}:{port}{parts.path.rstrip('/')}",
        is_local=_is_loopback(name),
        login=(unquote(parts.username), unquote(parts.password or "")) if parts.username else None,
    )


def _is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
