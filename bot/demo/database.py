"""Builds the demo blog: a growing site with a daily rhythm, up to the present moment."""

import sqlite3
from bisect import bisect
from contextlib import closing
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import TypeVar

from bot.demo import words

DESCRIPTION = "A cooking blog: users, posts, tags, comments, likes and newsletter subscribers"
DAYS = 420
STAFF = ("admin", "editor", "editor", "author", "author", "author", "author", "author")  # the first users
BUSY_HOURS = (2, 1, 1, 1, 1, 2, 3, 5, 6, 6, 6, 7, 8, 7, 6, 6, 7, 8, 10, 10, 9, 7, 5, 3)

T = TypeVar("T")
Rows = list[tuple[object, ...]]


def build_demo(file: Path, now: datetime | None = None) -> None:
    """Times are stored as naive UTC."""
    now = (now or datetime.now(UTC)).astimezone(UTC).replace(tzinfo=None, microsecond=0)
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")
        connection.executescript(files("bot.demo").joinpath("schema.sql").read_text(encoding="utf-8"))
        for table, rows in _Blog(now).tables().items():
            connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


class _Blog:
    def __init__(self, now: datetime) -> None:
        self.now = now
        self.random = Random(7)
        launch = now - timedelta(days=DAYS + 1)
        self.signups = [launch] * len(STAFF) + self._moments(per_day=1.8)
        self.postings = [launch, *self._moments(per_day=0.7)]
        self.published: list[tuple[datetime, int, float]] = []  # when, id, appeal

    def tables(self) -> dict[str, Rows]:
        tags = sorted({tag for tags in words.DISHES.values() for tag in tags})
        posts, post_tags = self._posts(tags)
        return {
            "users": self._users(),
            "tags": list(enumerate(tags, 1)),
            "posts": posts,
            "post_tags": post_tags,
            "comments": self._comments(),
            "likes": self._likes(),
            "subscribers": self._subscribers(),
        }

    def _users(self) -> Rows:
        names = [(first, last) for first in words.FIRST_NAMES for last in words.LAST_NAMES]
        self.random.shuffle(names)
        rows: Rows = []
        for number, (moment, (first, last)) in enumerate(zip(self.signups, names, strict=False), 1):
            email = f"{first}.{last}@example.com".lower()
            role = STAFF[number - 1] if number <= len(STAFF) else "reader"
            secret = self.random.randbytes(16).hex()
            rows.append(
                (number, f"{first} {last}", email, secret, role, self._pick(words.COUNTRIES), str(moment))
            )
        return rows

    def _posts(self, tags: list[str]) -> tuple[Rows, Rows]:
        subjects = [(title, dish) for title in words.TITLES for dish in words.DISHES]
        self.random.shuffle(subjects)
        posts: Rows = []
        post_tags: Rows = []
        for number, (moment, (title, dish)) in enumerate(zip(self.postings, subjects, strict=False), 1):
            appeal = self.random.lognormvariate(0, 0.7)
            status, views = "draft", 0
            if number % 13:
                status, views = "published", round(appeal * 40 * min((self.now - moment).days + 1, 30))
                self.published.append((moment, number, appeal))
            title = title.format(dish)
            author = self.random.randint(1, len(STAFF))
            posts.append((number, author, title[0].upper() + title[1:], status, views, str(moment)))
            post_tags += [(number, tags.index(tag) + 1) for tag in words.DISHES[dish]]
        return posts, post_tags

    def _comments(self) -> Rows:
        rows: Rows = []
        for number, moment in enumerate(self._moments(per_day=16), 1):
            deleted = str(min(moment + timedelta(hours=3), self.now)) if number % 41 == 0 else None
            rows.append(
                (number, *self._visit(moment), self.random.choice(words.COMMENTS), str(moment), deleted)
            )
        return rows

    def _likes(self) -> Rows:
        likes = {self._visit(moment): moment for moment in self._moments(per_day=42)}
        return [(*visit, str(moment)) for visit, moment in likes.items()]

    def _subscribers(self) -> Rows:
        rows: Rows = []
        for number, moment in enumerate(self._moments(per_day=4), 1):
            email = f"{self.random.choice(words.FIRST_NAMES).lower()}{number}@example.org"
            rows.append((number, email, *self._pick(words.PLANS), self._pick(words.SOURCES), str(moment)))
        return rows

    def _moments(self, per_day: float) -> list[datetime]:
        """In order, reaching `per_day` by today. The last is fresh, so that "today" has something."""
        moments = [self.now - timedelta(seconds=30)]
        midnight = self.now.replace(hour=0, minute=0, second=0)
        for age in range(DAYS + 1):
            day = midnight - timedelta(days=age)
            expected = per_day * (1 - 0.7 * age / DAYS) * (1.3 if day.weekday() >= 5 else 0.9)
            count = int(expected * self.random.uniform(0.7, 1.3) + self.random.random())
            for hour in self.random.choices(range(24), BUSY_HOURS, k=count):
                moments.append(day + timedelta(seconds=hour * 3600 + self.random.randrange(3600)))
        return sorted(moment for moment in moments if moment <= self.now)

    def _visit(self, moment: datetime) -> tuple[int, int]:
        """A post and a user that existed by then. Recent, appealing posts and early users are busiest."""
        count = bisect(self.published, moment, key=lambda post: post[0])
        recent = self.published[max(count - 20, 0) : count]
        [(_, post, _)] = self.random.choices(recent, [appeal for _, _, appeal in recent])
        return post, 1 + int(bisect(self.signups, moment) * self.random.random() ** 1.3)

    def _pick(self, weights: dict[T, int]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]
