"""A MySQL URL, with its options as any of the usual drivers spell them."""

import re
import ssl
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

_IDLE_OPTIONS = ("charset", "encoding", "parsetime", "reconnect", "connectionlimit", "pooltimeout")
_TLS_MODES = {
    **dict.fromkeys(("disabled", "disable", "false"), "disabled"),
    **dict.fromkeys(("preferred", "prefer"), "preferred"),
    **dict.fromkeys(("required", "require", "true"), "required"),
    "verifyca": "verify_ca",
    **dict.fromkeys(("verifyidentity", "verifyfull"), "verify_identity"),
}


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    user: str
    password: str = field(repr=False)
    database: str
    socket: str | None
    tls: str
    authority: str | None  # a file of certificates to trust

    def tls_context(self) -> ssl.SSLContext | None:
        if self.tls == "disabled":
            return None
        if self.tls.startswith("verify"):
            context = ssl.create_default_context(cafile=self.authority)
            context.check_hostname = self.tls == "verify_identity"
            return context
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context


def read_address(url: str) -> Address:
    """Raises ValueError with the fix, which never quotes the password."""
    try:
        parts = urlsplit(url)
        port = parts.port or 3306
        if not parts.username or not parts.path.strip("/"):
            raise ValueError
    except ValueError:
        raise ValueError("write mysql://user:password@host/database") from None
    socket = authority = tls = None
    for name, value in parse_qsl(parts.query):
        match _plain(name):
            case "socket" | "unixsocket":
                socket = value
            case "sslca":
                authority = value
            case "sslmode" | "ssl" if _plain(value) in _TLS_MODES:
                tls = _TLS_MODES[_plain(value)]
            case other if other not in _IDLE_OPTIONS:
                raise ValueError("its options may be ssl-mode (such as required), ssl-ca and socket")
    return Address(
        parts.hostname or "localhost",
        port,
        unquote(parts.username),
        unquote(parts.password or ""),
        unquote(parts.path.strip("/")),
        socket,
        tls or ("verify_ca" if authority else "disabled" if socket else "preferred"),
        authority,
    )


def _plain(word: str) -> str:
    return re.sub("[-_]", "", word.lower())
