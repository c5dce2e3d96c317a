"""Text and identifiers as comparable words."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from agent.sources.names import words

_PLAIN_MARKS = str.maketrans("‘’“”„«»–—", '\'\'"""""--')
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_TOKEN = re.compile(
    r"""
      (?P<quoted>"[^"]+"|``.+?''|`[^`]+`|(?<![\w'])'[^'\s](?:[^']|(?<=\w)'(?=\w))*'(?!\w))
    | (?P<emoji>(?<!\S):[a-z_+-]+:)
    | [\w.+-]+@[\w-]+(?:\.[\w-]+)+
    | \d{4}-\d\d(?:-\d\d)?(?!\w)
    | \d\d?[/.]\d\d?[/.]\d{2,4}
    | \d\d?:\d\d
    | (?:(?<![\w)])-)?[$€£]?\d+(?:,\d{3})*(?:\.\d+)?(?![\w.]\w|\w)
    | \w+n't | \w+(?:\.\w+)*[+#]* | (?<=\w)'(?:s|re|ve|d|ll|m)\b
    | [<>!]=|<>|[<>=%#&,;?!+*/$€£]|\.(?!\w)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_RUN_TOGETHER = re.compile(r"(?<=\w{3}ed)(?=(?:at|on|by)$)|(?:(?<=^start)|(?<=^end))(?=time$|date$)")
_NUMBER = re.compile(r"(-?)[$€£]?(\d+(?:,\d{3})*(?:\.\d+)?)(k?)")
_NUMBER_WORDS = {
    **{
        word: number
        for number, word in enumerate(
            "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
            "fifteen sixteen seventeen eighteen nineteen twenty".split()
        )
    },
    **{"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90, "hundred": 100},
}
_NEGATED_VERB = re.compile(r"\w+n't|(?:do|does|did|is|are|was|were|has|have|had|wo|ca)nt")
_IRREGULAR_PLURALS = {"people": "person", "children": "child", "men": "man", "women": "woman"}
_IRREGULAR_VERBS = dict(
    pair.split(":")
    for pair in "paid:pay sent:send sold:sell bought:buy spent:spend wrote:write written:write built:build "
    "ran:run won:win lost:lose held:hold taught:teach began:begin begun:begin seen:see born:birth "
    "taken:take took:take spoken:speak flown:fly flew:fly driven:drive drove:drive lent:lend "
    "went:go gone:go met:meet chosen:choose hidden:hide frozen:freeze broken:break withdrawn:withdraw".split()
)


@dataclass(frozen=True)
class Token:
    text: str  # as typed, without its quotes
    word: str  # folded
    start: int
    end: int
    quoted: bool = False

    @property
    def number(self) -> Decimal | None:
        if self.word in _NUMBER_WORDS and not self.quoted:
            return Decimal(_NUMBER_WORDS[self.word])
        if match := _NUMBER.fullmatch(self.word):
            return Decimal(match[1] + match[2].replace(",", "")) * (1000 if match[3] else 1)
        return None


def plain(text: str) -> str:
    """One spelling for the quotes, dashes and spaces that keyboards and chat apps vary."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS).split())


def straight_quotes(code: str) -> str:
    """Phones curl them."""
    return code.translate(_STRAIGHT_QUOTES)


def tokenize(text: str) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        if match["emoji"]:
            continue
        typed = match[0].strip("\"`' ") if match["quoted"] else match[0]
        word = fold(typed)
        if not match["quoted"] and _NEGATED_VERB.fullmatch(word):
            word = "not"
        tokens.append(Token(typed, word, match.start(), match.end(), bool(match["quoted"])))
    return tokens


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(c))


def squash(text: str) -> str:
    """A stored value without its punctuation, which stays between digits: 1.5 is not 15."""
    return re.sub(r"(?<!\d)[^\w+#]+|[^\w+#]+(?!\d)|_", "", fold(text))


@lru_cache(maxsize=10_000)
def name_words(name: str) -> tuple[str, ...]:
    """`HTTPStatusCode2` and `http_status_code_2` are the same four words."""
    return tuple(
        piece
        for word in words(unicodedata.normalize("NFC", name))
        for piece in _RUN_TOGETHER.split(fold(word))
    )


@lru_cache(maxsize=10_000)
def singular(word: str) -> str:
    if word in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[word]
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "tuses")):
        return word[:-2]
    if len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us", "sis")):
        return word[:-1]
    return word


@lru_cache(maxsize=10_000)
def stem(word: str) -> str:
    """The same for a word's plural and its tenses: `cancelled`, `canceling`, `cancellations`."""
    word = singular(_IRREGULAR_VERBS.get(word, word))
    word = re.sub(r"(?<=\w\w)ie[d]?$", "y", word)
    word = re.sub(r"(?<=\w{3})(?:(?<!e)ed|ing)$|(?<=ll)ation$", "", word)
    word = re.sub(r"(?<=\w{3})e$", "", word)
    return re.sub(r"(?<=\w\w)([b-df-hj-np-rt-z])\1$", r"\1", word)


def is_past(word: str) -> bool:
    return word in _IRREGULAR_VERBS or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))


def verb_of(noun: str) -> str | None:
    """The stem of "paid" for "payment", of "donated" for "donation"."""
    for ending, replacement in (
        ("ment", ""),
        ("ication", "y"),
        ("ation", "ate"),
        ("ery", "er"),
        ("ral", ""),
        ("tal", "t"),
        ("val", "ve"),
    ):
        if (word := singular(noun)).endswith(ending) and len(word) > len(ending) + 2:
            return stem(word.removesuffix(ending) + replacement)
    return None


def is_doer(noun: str) -> bool:
    return bool(re.search(r"(?:er|or|ee|ant|ient|ist)$", singular(noun)))


def is_plural(word: str) -> bool:
    return singular(word) != word


@lru_cache(maxsize=10_000)
def stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in name_words(text))
