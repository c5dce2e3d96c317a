-- A made-up blog for Compose's `demo` profile. Its 400 days end when this runs.
SELECT setseed(0.7);

CREATE TABLE users (
    id integer PRIMARY KEY,
    name text NOT NULL,
    password_hash text NOT NULL,
    country text NOT NULL,
    created_at timestamptz NOT NULL
);

CREATE TABLE posts (
    id integer PRIMARY KEY,
    author_id integer NOT NULL REFERENCES users,
    title text NOT NULL,
    created_at timestamptz NOT NULL
);

CREATE TABLE comments (
    id integer PRIMARY KEY,
    post_id integer NOT NULL REFERENCES posts,
    user_id integer NOT NULL REFERENCES users,
    created_at timestamptz NOT NULL
);

INSERT INTO users
SELECT n, 'Reader ' || n, md5(n::text),
       (ARRAY['Brazil', 'Germany', 'India', 'Japan', 'Kenya'])[1 + floor(random() ^ 2 * 5)::int],
       now() - interval '400 days' * (1 - n / 1200.0)
FROM generate_series(1, 1200) AS n;

INSERT INTO posts
SELECT n, 1 + n % 3, (ARRAY['Ramen', 'Dal', 'Focaccia', 'Tacos'])[1 + n % 4] || ', part ' || (n + 3) / 4,
       now() - interval '400 days' * (1 - n / 400.0)
FROM generate_series(1, 400) AS n;

-- Each is by a user, and on a post, that existed by then.
INSERT INTO comments
SELECT n, ceil(floor(share * 400) * (1 - random() ^ 3)), ceil(floor(share * 1200) * (1 - random())),
       now() - interval '400 days' * (1 - share)
FROM (SELECT n, 0.01 + 0.99 * sqrt(random()) AS share FROM generate_series(1, 8000) AS n) AS moments;

ANALYZE;

CREATE ROLE rowcall LOGIN PASSWORD 'demo' IN ROLE pg_read_all_data;
