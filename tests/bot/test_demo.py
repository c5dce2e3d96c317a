import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from bot.demo.database import build_demo


@pytest.mark.parametrize("now", ["2027-01-01 00:01:00", "2040-02-29 23:59:59"])
def test_the_blog_is_coherent_and_reaches_the_present(home, now):
    build_demo(home / "blog.db", datetime.fromisoformat(now).replace(tzinfo=UTC))
    with closing(sqlite3.connect(home / "blog.db")) as blog:
        assert blog.execute("PRAGMA foreign_key_check").fetchall() == []
        for table in ("users", "posts", "comments", "likes", "subscribers"):
            first, last = blog.execute(f"SELECT min(created_at), max(created_at) FROM {table}").fetchone()
            assert now[:10] < last <= now
            assert (datetime.fromisoformat(now) - datetime.fromisoformat(first)).days > 365
        for table in ("comments", "likes"):
            too_early = f"""
                SELECT t.* FROM {table} t JOIN posts p ON p.id = post_id JOIN users u ON u.id = user_id
                WHERE t.created_at < max(p.created_at, u.created_at) OR p.status = 'draft'
            """
            assert blog.execute(too_early).fetchall() == []
