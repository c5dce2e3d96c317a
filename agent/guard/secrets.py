"""Which columns hold secrets, going by their names."""

import re
from collections.abc import Container

from agent.sources.catalog import Column, Kind, Table
from agent.sources.names import vocabulary, words

# Found inside the name with its separators removed, so that every naming style reads alike.
_MARKER = re.compile(
    r"passw(or)?d|passphrase|passcode|passhash|pw(d|hash)|secret(?!ar|ion)|token(?!i[sz])|credential|mnemonic"
    r"|(api|access|private|priv|signing|encryption|auth|session|licen[cs]e|master|ssh|crypto)key"
    r"|(recovery|backup|reset|verification|confirmation|activation|auth|authorization|security|access)code"
    r"|(remember|reset|activation|session|auth)(digest|hash)|(conn|connection)string|(database|db|webhook)ur[li]"
    r"|(creditcard|card)(number|num)|securityanswer|securitystamp|sessiondata|seedphrase"
)
_MARKER_WORDS = vocabulary("pw otp totp hotp jwt bearer cvv cvc ssn dsn authorization")
_MARKER_ENDINGS = vocabulary("salt pin pass cookie")

# A name that ends or begins so tells about a secret, without holding it.
_ABOUT_ENDINGS = vocabulary(
    "id at on date time count type kind name label status scope scopes length limit usage used cost price "
    "expiry expires expiration ttl enabled required attempts version algorithm policy provider symbol"
)
_ABOUT_BEGINNINGS = vocabulary("is has num max min total")

# What comes before `key` when it is a key to rows or files, and not to a lock. The 3 is of s3.
_PLAIN_KEYS = vocabulary(
    "sort sorting primary foreign partition unique natural surrogate business composite parent group lookup "
    "index row shard cache idempotency dedup dedupe routing object storage file 3 translation meta "
    "setting config feature flag metric event project issue date time public search"
)


def is_secret(column: Column, table: Table, table_nouns: Container[str]) -> bool:
    """`table_nouns` are the tables' names in the singular, by which `customer_key` is a foreign key."""
    name = words(column.name)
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
    of_secrets = bool(_MARKER.search("".join(words(table.name))))
    if flat in ("value", "hash", "digest", "code"):
        return of_secrets
    return _is_secret_key(name, table, table_nouns, of_secrets)


def _is_secret_key(name: tuple[str, ...], table: Table, nouns: Container[str], of_secrets: bool) -> bool:
    while len(name) > 1 and name[-1] in ("hash", "digest", "encrypted", "ciphertext", "pem", "data", "value"):
        name = name[:-1]
    if name[-1] not in ("key", "keys"):
        return False
    if len(name) == 1:  # beside a `value` it only names a setting
        return of_secrets or table.column("value") is None
    return name[-2] not in _PLAIN_KEYS and "".join(name[:-1]) not in nouns
