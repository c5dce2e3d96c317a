"""Which columns hold secrets, going by their names."""

import re
from collections.abc import Container

from agent.sources.catalog import Column, Kind, Table
from agent.sources.names import stem, words

# Found inside the name with its separators removed, so that every naming style reads alike.
_MARKER = re.compile(
    r"passw(or)?d|passphrase|passcode|passhash|pw(d|hash)|secret(?!ar|ion)|token(?!i[sz])|credential|mnemonic"
    r"|(api|access|private|priv|signing|encryption|auth|session|licen[cs]e|master|ssh|crypto)key"
    r"|(recovery|backup|reset|verification|confirmation|activation|auth|authorization|security|access)code"
    r"|(remember|reset|activation|session|auth)(digest|hash)|(conn|connection)string|(database|db|webhook)ur[li]"
    r"|(creditcard|card)(number|num)|securityanswer|securitystamp|sessiondata|seedphrase"
)
_MARKER_WORDS = frozenset("pw otp totp hotp jwt bearer cookie cvv cvc ssn dsn authorization".split())
_MARKER_ENDINGS = frozenset("salt pin".split())

# A name that ends or begins so tells about a secret, without holding it.
_ABOUT_ENDINGS = frozenset(
    "id at on date time count type kind name label status scope scopes length limit usage used cost price "
    "expiry expires expiration ttl enabled required attempts version algorithm policy provider symbol".split()
)
_ABOUT_BEGINNINGS = frozenset("is has num max min total".split())

# What comes before `key` when it is a key to rows or files, and not to a lock.
_PLAIN_KEYS = frozenset(
    "sort sorting primary foreign partition unique natural surrogate business composite parent group lookup "
    "index row shard cache idempotency dedup dedupe routing object storage file s3 3 translation meta "
    "setting config feature flag metric event project issue date time public search".split()
)


def is_secret(column: Column, table: Table, table_nouns: Container[str]) -> bool:
    """`table_nouns` are the stems of the tables' names, by which `customer_key` is a foreign key."""
    name = words(column.name)
    if not name or column.kind in (Kind.BOOLEAN, Kind.TIME):
        return False
    is_number = column.kind in (Kind.INTEGER, Kind.NUMBER)
    if len(name) > 1 and (name[-1] in _ABOUT_ENDINGS or (name[0] in _ABOUT_BEGINNINGS and is_number)):
        return name[-2:] == ("secret", "id") and not is_number
    if is_number and ("tokens" in name or name[-1] == "salt"):  # amounts
        return False
    if _MARKER.search("".join(name)) or not _MARKER_WORDS.isdisjoint(name) or name[-1] in _MARKER_ENDINGS:
        return True
    if is_number:
        return False
    if name in (("pass",), ("user", "pass"), ("db", "pass"), ("smtp", "pass"), ("admin", "pass")):
        return True
    of_secrets = bool(_MARKER.search("".join(words(table.name))))
    if name in (("value",), ("hash",), ("digest",), ("code",)):
        return of_secrets
    return _is_secret_key(name, table, table_nouns, of_secrets)


def _is_secret_key(name: tuple[str, ...], table: Table, nouns: Container[str], of_secrets: bool) -> bool:
    while len(name) > 1 and name[-1] in ("hash", "digest", "encrypted", "ciphertext", "pem", "data", "value"):
        name = name[:-1]
    if name[-1] not in ("key", "keys"):
        return False
    if len(name) == 1:  # beside a `value` it only names a setting
        return of_secrets or table.column("value") is None
    return name[-2] not in _PLAIN_KEYS and stem("".join(name[:-1])) not in nouns
