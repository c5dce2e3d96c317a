"""The closed vocabulary of questions: the words that mean the same whatever the database holds."""

from enum import Enum, auto


class Cue(Enum):
    FILLER = auto()  # carries no meaning
    LINK = auto()  # relates two things, in whichever way the schema does
    RELATES = auto()  # a verb that does the same, provided that the schema has just one way
    OF = auto()
    IS = auto()
    HAVE = auto()
    THEIR = auto()
    THOSE = auto()  # points at an earlier answer
    SHOW = auto()
    WHO = auto()
    WHEN = auto()
    STOP = auto()
    AND = auto()
    OR = auto()
    NOT = auto()
    VERSUS = auto()
    HOW = auto()  # opens a comparison or a breakdown
    COUNT = auto()
    HOW_MUCH = auto()
    SUM = auto()
    AVG = auto()
    SHARE = auto()
    DISTINCT = auto()
    EACH = auto()
    BY = auto()
    BREAKDOWN = auto()
    TREND = auto()
    GRAIN = auto()
    BUSIEST = auto()  # day, week or the like
    NEW = auto()
    TOP = auto()
    BOTTOM = auto()
    MOST = auto()
    FEWEST = auto()
    HIGHEST = auto()
    LOWEST = auto()
    COMMONEST = auto()
    RAREST = auto()
    LATEST = auto()
    EARLIEST = auto()
    SORT = auto()
    ASCENDING = auto()
    DESCENDING = auto()
    EQUAL = auto()
    ABOVE = auto()
    BELOW = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    OR_MORE = auto()
    OR_LESS = auto()
    GREATER = auto()
    LESSER = auto()
    THAN = auto()
    BETWEEN = auto()
    CONTAINS = auto()
    STARTS = auto()
    ENDS = auto()


GREETINGS = (
    "hi, hey, hello, yo, hiya, good morning, good afternoon, good evening, thanks, thank you, thx, ty, "
    "cheers, ta, morning, afternoon, ok, okay, cool, great, nice, lol, bye, bot"
)
CURRENCIES = {
    word: words[:3]
    for words in ("usd dollars $", "eur euro euros €", "gbp pounds pence £")
    for word in words.split()
}
GRAINS = {
    "hour": "hourly, hour by hour",
    "day": "daily, day by day",
    "week": "weekly, week by week",
    "month": "monthly, month by month",
    "quarter": "quarterly, quarter by quarter",
    "year": "yearly, annual, annually, year by year",
}
GRAIN_OF = {phrase.split()[-1]: unit for unit, phrases in GRAINS.items() for phrase in phrases.split(", ")}
_DATED = ("day", "week", "month", "quarter", "year")  # "which hour" is more often one of every day
_VERBS = "appear attend cover feature handle offer operate perform play produce provide serve work"
_PHRASES = {
    Cue.FILLER: f"{GREETINGS}, the, a, an, all, all of, any, some, our, we, us, you, i, do, does, did, "
    "there, please, pls, plz, can, could, would, will, just, quick, quickly, quick question, so, so far, "
    "ever, currently, right now, now, at the moment, atm, still, yet, already, also, exist, exists, been, "
    "be, 've, 'd, 'll, 'm, know, want to, like to, wondering, curious, all time, of all time, to date, "
    "in the database, in the db, in the system, on record, on file, recorded, listed, corresponding, "
    "respective, respectively, information, info, details, data, records, rows, entries, table, anything, "
    "everything, information about, info about, details about, when you get a sec, numbers, stuff, things, "
    "one, ones, either, only, then, again, roughly, btw, for me, result, results, u, for both, "
    "give me both, give both, both numbers, give me both totals, rn, weve, single, would you mind, "
    "sorry to bother you, sorry to bug you, any idea, something, dr, mr, mrs, on the books, lined up",
    Cue.LINK: "in, on, at, for, from, to, into, via, through, thru, during, over, within, across, among, "
    "under, that, which, who, whose, where, as, get, gets, got, gotten, getting, receive, received, make, "
    "makes, made, collect, collected, bring in, brings in, brought in, earn, earned, sitting in, "
    "coming up, come, came, come in, came in, coming, place, placed, belong, belongs, belonging, "
    "associated, related, located, based, live in, lives in, living, happen, happened, occur, occurred, "
    "took place, done, held, marked, involved, go, went, take, took, taken, put, left by, given, gave",
    Cue.RELATES: "run, runs, ran, gone, hold, holds, built, "
    + ", ".join(f"{v}, {v}s, {v.removesuffix('e')}ed, {v.removesuffix('e')}ing" for v in _VERBS.split()),
    Cue.OF: "of, 's",
    Cue.IS: "is, are, was, were, 're, 's, being",
    Cue.HAVE: "have, has, had, having, with, use, uses, used, using, own, owns, owned",
    Cue.THEIR: "their, its, his, her, they, it, them, he, she",
    Cue.THOSE: "those, these, of those, of these, of them",
    Cue.SHOW: "show, show me, list, list of, list out, give, give me, gimme, find, find out, tell me, "
    "display, checking, return, get me, get, fetch, pull, pull up, bring up, look up, see, check, print, "
    "provide, report, what, whats, which, need, want, remind me, let me know, compute, calculate, "
    "identify, retrieve",
    Cue.WHO: "who, whos",
    Cue.WHEN: "when, what time",
    Cue.STOP: "?, ., !, ;",
    Cue.AND: "and, &, as well as, along with, together with, plus, but",
    Cue.OR: "or",
    Cue.NOT: "not, no, non, never, without, excluding, except, except for, other than, outside, "
    "outside of, !=, <>, missing, zero",
    Cue.VERSUS: "vs, versus, compare, compared, compare to, compared to, compared with, compare with, "
    "against, v",
    Cue.HOW: "how do, how does, how did, how has, how have",
    Cue.COUNT: "how many, number of, numbers of, count, counts, count of, #, # of, no of, no . of, num, "
    "num of, total number of, total count, total count of, count the number of, volume, volume of, "
    "headcount",
    Cue.HOW_MUCH: "how much, how much money",
    Cue.SUM: "total, totals, sum, sum of, combined, altogether, in total, overall, total amount of",
    Cue.AVG: "average, avg, mean, on average",
    Cue.SHARE: "percentage of, percent of, % of, pct of, share of, proportion of",
    Cue.DISTINCT: "different, distinct, unique",
    Cue.EACH: "per, each, every, for each, for every, in each, of each, by each, from each, grouped by, "
    "group by, broken down by, split by, for different, in different",
    Cue.BY: "by, in terms of, based on, according to",
    Cue.BREAKDOWN: "breakdown, breakdown of, break down, distribution, distribution of, split, split of",
    Cue.TREND: "trend, trends, trend of, trending, over time, chart, chart of, plot, graph, graph of",
    Cue.GRAIN: ", ".join(
        f"{phrases}, per {unit}, by {unit}, each {unit}, for each {unit}, every {unit}"
        for unit, phrases in GRAINS.items()
    )
    + "".join(f", which {unit}, what {unit}" for unit in _DATED),
    Cue.BUSIEST: ", ".join(f"busiest {unit}" for unit in _DATED),
    Cue.NEW: "new",
    Cue.TOP: "top",
    Cue.BOTTOM: "bottom",
    Cue.MOST: "most",
    Cue.FEWEST: "fewest, least",
    Cue.HIGHEST: "highest, largest, biggest, greatest, maximum, max, peak",
    Cue.LOWEST: "lowest, smallest, minimum, min",
    Cue.COMMONEST: "most common, most frequent, most popular, most used, commonest, most commonly used, "
    "busiest, # 1, no . 1, number 1, number one, most often, main, most frequently, most frequently used",
    Cue.RAREST: "least common, least frequent, least popular, least used, rarest, quietest",
    Cue.LATEST: "latest, newest, most recent, most recently, last, recent",
    Cue.EARLIEST: "earliest, first, oldest",
    Cue.SORT: "sort, sorted, ordered, sort by, sorted by, order by, ordered by, in order of, order of, "
    "ranked by, in the order of, order the results by, order them by, sort them by, sort the results by",
    Cue.ASCENDING: "ascending, asc, increasing, ascending order, increasing order, alphabetical, "
    "alphabetically, alphabetical order, alphabetic order, lexicographical order, from low to high, "
    "lowest first, from lowest to highest, lowest to highest, from smallest to largest, "
    "ordered alphabetically",
    Cue.DESCENDING: "descending, desc, descending order, decreasing order, reverse alphabetical order, "
    "from high to low, from highest to lowest, highest to lowest, highest first, from largest to smallest",
    Cue.EQUAL: "=, equal to, equals, exactly, named, called, titled",
    Cue.ABOVE: ">, more than, greater than, higher than, larger than, bigger than, above, over, exceeding, "
    "exceeds, exceed",
    Cue.BELOW: "<, less than, fewer than, lower than, smaller than, below, under",
    Cue.AT_LEAST: ">=, at least, no less than, no fewer than, not less than",
    Cue.AT_MOST: "<=, at most, no more than, not more than, up to",
    Cue.OR_MORE: "or more, or higher, or above, or greater, and up, and above, +",
    Cue.OR_LESS: "or less, or fewer, or lower, or below",
    Cue.GREATER: "more, greater, higher, larger, bigger",
    Cue.LESSER: "less, fewer, lower, smaller",
    Cue.THAN: "than",
    Cue.BETWEEN: "between",
    Cue.CONTAINS: "contain, contains, containing, include, includes, including, mention, mentions, "
    "mentioning",
    Cue.STARTS: "starts with, start with, starting with, begins with, begin with, beginning with",
    Cue.ENDS: "ends with, end with, ending with, ends in, ending in",
}
CUES: dict[str, list[Cue]] = {",": [Cue.AND]}
for _cue, _phrases in _PHRASES.items():
    for _phrase in _phrases.split(", "):
        CUES.setdefault(_phrase, []).append(_cue)

# Adjectives name a column and a direction on it: (its likely names, words for more, words for less).
_SCALES = (
    ("age", "older than/oldest/eldest", "younger than/youngest"),
    ("birth date, birth, birth year", "younger than/youngest", "older than/oldest/eldest"),
    (
        "price, cost, fee, hourly rate",
        "more expensive than/most expensive/priciest",
        "cheaper than/cheapest/least expensive",
    ),
    (
        "duration, length, minute, second, word count, page count, pages",
        "longer than/longest",
        "shorter than/shortest",
    ),
    ("height", "taller than/tallest", "shorter than/shortest"),
    ("weight", "heavier than/heaviest", "lighter than/lightest"),
    ("speed", "faster than/fastest", "slower than/slowest"),
    ("duration, latency", "slower than/slowest", "faster than/fastest/quickest"),
    ("distance", "further than/furthest/farthest", "nearer than/nearest"),
    ("temperature", "hotter than/hottest/warmest", "colder than/coldest"),
    ("size, area, square feet, capacity", "bigger than/larger than/biggest/largest", "smaller than/smallest"),
    ("rating", "best rated/top rated/best ratings/best reviews", "worst rated/worst ratings/worst reviews"),
)
SCALES: dict[str, list[tuple[Cue, str]]] = {}
for _names, _more, _less in _SCALES:
    for _words, _than, _utmost in ((_more, Cue.ABOVE, Cue.HIGHEST), (_less, Cue.BELOW, Cue.LOWEST)):
        for _phrase in _words.split("/"):
            SCALES.setdefault(_phrase, []).append((_than if _phrase.endswith(" than") else _utmost, _names))

CUE_WORDS = frozenset(word for phrase in (*CUES, *SCALES) for word in phrase.split())
GLUE = frozenset({Cue.FILLER, Cue.LINK, Cue.RELATES, Cue.OF, Cue.IS, Cue.HAVE, Cue.THEIR})
HIGH = frozenset({Cue.TOP, Cue.MOST, Cue.HIGHEST, Cue.COMMONEST, Cue.LATEST})
LOW = frozenset({Cue.BOTTOM, Cue.FEWEST, Cue.LOWEST, Cue.RAREST, Cue.EARLIEST})
RANKS = HIGH | LOW
ASKING = RANKS | {
    Cue.SHOW,
    Cue.WHO,
    Cue.WHEN,
    Cue.COUNT,
    Cue.HOW_MUCH,
    Cue.SUM,
    Cue.AVG,
    Cue.SHARE,
    Cue.GRAIN,
    Cue.BUSIEST,
}
