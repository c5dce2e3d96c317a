"""What only MySQL and MariaDB can say, and the guard turns down on sight."""

from agent.errors import QueryError, RefusedError
from agent.guard.tokens import Token, Type

_NOT_PLAIN_READS = ("into", "lock", "procedure")
_NOT_PLAIN_PAIRS = (("for", "update"), ("for", "share"), ("value", "for"))


def check_token(token: Token, before: Token, after: Token) -> None:
    """Once it is settled which words are names."""
    if token.symbol == "@":
        raise RefusedError("A query may not read or set a variable.")
    if token.word in _NOT_PLAIN_READS or (before.word, token.word) in _NOT_PLAIN_PAIRS:
        raise RefusedError("Only a query that reads may run, with no INTO, locks or sequences.")
    if token.word == "straight_join":  # the tracer would miss the table after it
        raise QueryError("Write JOIN in place of STRAIGHT_JOIN, or leave it out.")
    if token.word == "full" and after.word in ("join", "outer"):  # it may pass for an alias and an inner join
        raise QueryError("MySQL has no FULL JOIN; use the UNION of a LEFT and a RIGHT JOIN.")


def check_comment(comment: Token) -> None:
    if comment.type is Type.COMMENT and comment.text.upper().startswith(("/*!", "/*M!", "/*+")):
        raise RefusedError(
            "The server would act on the comment that starts with /*!, /*M! or /*+; remove it."
        )
