"""Which of the glossary's terms a question uses, and which of them a chat may use."""

from collections.abc import Collection

from agent.errors import QueryError, RefusedError
from agent.plan.spelling import table_name
from agent.question import Rights
from agent.read.glossary import Glossary, Term
from agent.read.reading import Reading
from agent.read.thesaurus import key
from agent.read.words import name_words
from agent.sources.catalog import Catalog
from agent.sources.source import Source


def definitions(glossary: Glossary) -> dict[str, str]:
    terms = glossary.filters | glossary.measures
    return glossary.synonyms | {name: f"{term.table}: {term.sql}" for name, term in terms.items()}


def terms_in(reading: Reading, names: Collection[str]) -> list[str]:
    """By their words too, since the lexicon doesn't know a term that is hidden."""
    if not names:
        return []
    words = [word for token in reading.tokens if not token.quoted for word in name_words(token.word)]
    meant = {sense.term for span in reading.links for sense in span.best()}

    def is_said(own: tuple[str, ...]) -> bool:
        return key(own) in (key(words[start : start + len(own)]) for start in range(len(words)))

    return [name for name in names if name in meant or is_said(name_words(name) or (name,))]


def refuse_hidden(reading: Reading, hidden: Collection[str]) -> None:
    """Any other reading of the word would be a guess against the owner's definition."""
    if used := terms_in(reading, hidden):
        raise RefusedError(
            f'"{used[0]}" is defined on data that this chat may not see, or that is no longer there:'
            " ask in a chat that may see it, or have an admin define it anew."
        )


def trial(term: Term, is_filter: bool, catalog: Catalog) -> str | None:
    """A query that uses the term and reads no row. None if its table is not there."""
    if not (table := catalog.table_at(term.table)):
        return None
    shown, test = ("1", term.sql) if is_filter else (term.sql, "1 = 1")
    return f"SELECT {shown} FROM {table_name(table, catalog.dialect)} WHERE ({test}) AND 1 = 0"


async def visible_terms(glossary: Glossary, source: Source, catalog: Catalog, rights: Rights) -> Glossary:
    """Less the terms that these rights can't run, whose SQL must reach no reply and no prompt."""

    async def passes(sql: str | None) -> bool:
        try:
            if sql:
                await source.guard(sql, rights)
        except (QueryError, RefusedError):
            return False
        return bool(sql)

    kept = {}
    for kind, terms in (("filters", glossary.filters), ("measures", glossary.measures)):
        kept[kind] = {n: t for n, t in terms.items() if await passes(trial(t, kind == "filters", catalog))}
    return glossary.model_copy(update=kept)
