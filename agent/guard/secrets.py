"""Which columns hold secrets, going by their names."""

import re
from collections.abc import Container

from agent.sources.catalog import Column, Kind, Table
from agent.sources.names import vocabulary, words

# Found inside the name with its separators removed, so that every naming style reads alike.
_MARKER = re.compile(
    r"passw(or[dt]|d)|passphrase|passcode|passhash|pw(d|hash)|secret(?!ar|ion)|token(?!i[sz])|credential"
    r"|(api|access|private|priv|signing|encryption|auth|session|licen[cs]e|master|ssh|crypto|protection)key"
    r"|(recovery|backup|reset|verification|confirmation|activation|auth|authorization|security|access)code"
    r"|(twofactor|2fa|mfa)(code|seed)|(remember|reset|activation|session|auth|^pin)(digest|hash)|^ha1$"
    r"|(conn|connection)string|(database|db|webhook)ur[li]|(magic|reset)link|cardnum(ber)?"
    r"|socialsecurity(number|no)|securityanswer|securitystamp|sessiondata|seedphrase|mnemonic"
)
_MARKER_WORDS = vocabulary("pw otp totp hotp jwt bearer cvv cvc ssn dsn authorization")
_MARKER_ENDINGS = vocabulary("salt pin pass cookie")

# A name that ends or begins so tells about a secret, without holding it.
_ABOUT_ENDINGS = vocabulary(
    "id at on date time count type kind name label status scope scopes length limit usage used cost price "
    "expiry expires expiration ttl enabled required attempts version algorithm policy provider symbol "
    "strength balance address change changed"
)
_ABOUT_BEGINNINGS = vocabulary("is has num max min total")

# What comes before `key` when it is a key to rows or files, and not to a lock. The 3 is of s3.
_PLAIN_KEYS = vocabulary(
    "sort sorting primary foreign partition unique natural surrogate business composite parent group lookup "
    "index row shard cache idempotency dedup dedupe routing object storage file 3 translation meta "
    "setting config feature flag metric event project issue date time public search prefix suffix url slug "
    "locale language template message plan role permission category type status attribute field "
    "option property job task source external"
)

_SESSION_TABLES = (("session",), ("sessions",))
_SESSION_IDS = ("id", "sid", "session_id")
_SESSION_BODIES = ("payload", "data", "sess")


def is_secret(column: Column, table: Table, table_nouns: Container[str]) -> bool:
    """`table_nouns` are the tables' names in the singular, by which `customer_key` is a foreign key."""
    name = words(column.name)
    if _is_framework_secret(column, table):
        return True
    if not name or column.kind in (Kind.BOOLEAN, Kind.TIME) or name[-1] in _ABOUT_ENDINGS:
        return False
    flat = "".join(name)
    if column.kind in (Kind.INTEGER, Kind.NUMBER):  # mostly amounts, flags and keys to rows
        flat = flat.removesuffix("value")
        ends_in_marker = any(match.end() == len(flat) for match in _MARKER.finditer(flat))
        is_code = name[-1] == "pin" or (
            name[-1] in ("code", *_MARKER_WORDS) and not _MARKER_WORDS.isdisjoint(name)
        )
        return (ends_in_marker or is_code) and name[0] not in _ABOUT_BEGINNINGS
    if _MARKER.search(flat) or not _MARKER_WORDS.isdisjoint(name) or name[-1] in _MARKER_ENDINGS:
        return True
    subject = "".join(words(table.name))
    of_secrets = bool(_MARKER.search(subject)) or "oauth" in subject
    if flat == "hash" and subject.removesuffix("s").endswith(("user", "account", "login")):
        return True
    if flat in ("value", "hash", "digest", "code", "payload", "xml"):
        return of_secrets
    return _is_secret_key(name, table, table_nouns, of_secrets)


def _is_framework_secret(column: Column, table: Table) -> bool:
    """Plain names that only the columns beside them give away."""
    name = column.name.lower()
    if name == "option_value":  # WordPress keeps its salts and every plugin's keys here
        return table.column("autoload") is not None
    if name not in (*_SESSION_IDS, *_SESSION_BODIES) or words(table.name)[-1:] not in _SESSION_TABLES:
        return False
    # A store of logins, whose id is the cookie. A table of visits has no serialised body.
    bodies = [table.column(body) for body in _SESSION_BODIES]
    is_store = any(body and (body.kind == Kind.TEXT or body.name == "sess") for body in bodies)
    return is_store and (column.kind == Kind.TEXT or name in _SESSION_BODIES)


def _is_secret_key(name: tuple[str, ...], table: Table, nouns: Container[str], of_secrets: bool) -> bool:
    while len(name) > 1 and name[-1] in ("hash", "digest", "encrypted", "ciphertext", "pem", "data", "value"):
        name = name[:-1]
    if name[-1] not in ("key", "keys"):
        return False
    if len(name) == 1:  # beside a `value` it only names a setting
        return of_secrets or table.column("value") is None
    return name[-2] not in _PLAIN_KEYS and "".join(name[:-1]) not in nouns
