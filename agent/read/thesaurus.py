"""General knowledge of English: synonyms, the names of countries, and which words are real."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from agent.read.words import name_words, squash, stem

_COUNTRY_WORDS = (
    "GB:uk:britain:greatbritain:unitedkingdom:british US:usa:america:american DE:german FR:french ES:spanish "
    "IT:italian NL:dutch:holland BE:belgian CH:swiss AT:austrian SE:swedish NO:norwegian DK:danish "
    "FI:finnish PL:polish PT:portuguese IE:irish CA:canadian AU:australian:aussie JP:japanese CN:chinese "
    "IN:indian BR:brazilian MX:mexican RU:russian"
)


def key(words: Iterable[str]) -> str:
    """The same for "date of birth" and "birth dates"."""
    return " ".join(sorted(stem(word) for word in words if word not in ("of", "the")))


def _entries(text: str) -> list[str]:
    return [key(entry.split()) for entry in text.split(",") if entry.strip()]


@cache
def _lines() -> list[str]:
    text = files("agent.read").joinpath("thesaurus.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@cache
def synonyms() -> dict[str, dict[str, float]]:
    """For each key, the keys that it can stand for, and how far each is from it."""
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for line in _lines():
        same, _, narrower = line.partition(":")
        for entry in _entries(same):
            found[entry] |= dict.fromkeys(_entries(narrower), 1.5) | dict.fromkeys(_entries(same), 1.0)
            del found[entry][entry]
    return dict(found)


@cache
def vocabulary() -> frozenset[str]:
    return frozenset(word for line in _lines() for word in name_words(line))


def is_person(word: str) -> bool:
    kinds = {"person", *synonyms()["person"]}
    return stem(word) in kinds or any(
        d == 1 and s in kinds for s, d in synonyms().get(stem(word), {}).items()
    )


@cache
def country_spellings() -> dict[str, set[str]]:
    """From a country's squashed name or code to all of them."""
    table = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    countries = {code: {squash(code), squash(name)} for code, name in rows}
    for entry in _COUNTRY_WORDS.split():
        code, *spellings = entry.split(":")
        countries[code] |= set(spellings)
    return {spelling: spellings for spellings in countries.values() for spelling in spellings}


def is_english(word: str) -> bool:
    return f" {word} " in _dictionary()


@cache
def _dictionary() -> str:
    """As one text, which takes a tenth of the memory of a set."""
    from spellchecker import SpellChecker  # a tenth of a second, so only once a typo is suspected

    return f" {' '.join(SpellChecker().word_frequency.dictionary)} "
