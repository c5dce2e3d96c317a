"""Expected failures. Each carries one sentence for the user, free of passwords and tokens."""


class RowcallError(Exception):
    """A failure that we can explain; anything else is a bug."""


class RefusedError(RowcallError):
    """The guard, a limit or access said no."""


class QueryError(RowcallError):
    """The query is faulty: it doesn't parse, or the database rejected it."""


class UnavailableError(RowcallError):
    """A service can't be reached, or failed."""
