"""Questions whose SQL the owner has approved."""

from agent.cache.plans import takes_any_window, wording
from agent.plan.plan import Plan
from agent.read.glossary import Example
from agent.read.reading import Reading, read
from agent.read.words import tokenize
from agent.run.database import Database


def examples_of(database: Database) -> list[Example]:
    return [e for e in database.lexicon.glossary.examples if e.source in (None, database.source.name)]


def saved_plan(reading: Reading, database: Database) -> Plan | None:
    timed = {index for span in reading.spans if span.window for index in range(span.start, span.end)}
    timeless = {t.word for i, t in enumerate(reading.tokens) if i not in timed and t.word.isalnum()}
    for example in examples_of(database):
        if not {token.word for token in tokenize(example.question)} >= timeless:
            continue
        approved = read(example.question, database.lexicon, reading.now)
        any_window = takes_any_window(example.sql, approved)
        if wording(approved, any_window=any_window) == wording(reading, any_window=any_window):
            return Plan.of(example.sql, reading, database.source.name)
    return None
