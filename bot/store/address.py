"""Where the store is."""

import re

from agent.errors import RowcallError

FILE_NAME = "store.sqlite"
WRONG_URL = "The setting `store_url` is wrong: write it as postgresql://user:password@host/database."


def postgres_url(pasted: str) -> str:
    scheme, _, rest = pasted.strip().partition("://")
    if not re.fullmatch(r"postgres(ql)?(\+\w+)?", scheme.lower()):
        raise RowcallError(WRONG_URL)
    # A library would end the password at its first @, and then quote the rest of it as the host.
    return "postgresql://" + re.sub(r"@(?=[^/?]*@)", "%40", rest)
