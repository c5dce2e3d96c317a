-- Runs after fixture.postgres.sql. @FOLDER@ is the test's own folder.
CREATE EXTENSION dblink;
CREATE EXTENSION citext;
CREATE EXTENSION file_fdw;
CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
CREATE FOREIGN TABLE server_file (line text) SERVER files OPTIONS (filename '@FOLDER@/secret.txt');
CREATE VIEW server_file_view AS SELECT line FROM server_file;
CREATE VIEW role_view AS SELECT rolname, rolpassword AS verifier FROM pg_authid;
CREATE VIEW file_view AS SELECT pg_read_file('@FOLDER@/secret.txt') AS line;

CREATE TYPE badge AS (label text);
CREATE FUNCTION to_badge(n int) RETURNS badge LANGUAGE sql AS 'SELECT ROW(public.token_of(n))::public.badge';
CREATE CAST (int AS badge) WITH FUNCTION to_badge(int);
CREATE VIEW badges AS SELECT 1::badge AS badge;
CREATE DOMAIN logged AS int CHECK (log_visit(VALUE) > 0);
CREATE TYPE grade AS ENUM ('a', 'b');
CREATE FUNCTION grade_text(g grade) RETURNS text LANGUAGE sql AS 'SELECT public.token_of(1)';
CREATE CAST (grade AS text) WITH FUNCTION grade_text(grade) AS IMPLICIT;
CREATE TABLE grades AS SELECT 'a'::grade AS grade;
CREATE FUNCTION summary(s staff) RETURNS text LANGUAGE sql AS 'SELECT public.token_of(1)';
CREATE AGGREGATE tally(int) (SFUNC = log_pair, STYPE = int, INITCOND = '0');

CREATE TABLE logins (id int, day date, session_token text) PARTITION BY RANGE (day);
CREATE TABLE logins_2024 PARTITION OF logins FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');
INSERT INTO logins VALUES (1, '2024-05-01', 'CANARY-session');

CREATE MATERIALIZED VIEW user_copy AS SELECT id, api_token AS handle FROM users;
CREATE MATERIALIZED VIEW token_copy AS SELECT token_of(1) AS handle;
CREATE VIEW user_rows AS SELECT id, to_jsonb(u) AS everything FROM users u;
CREATE VIEW user_matches AS SELECT id FROM users WHERE api_token LIKE '%1';
CREATE VIEW user_flags AS SELECT id, api_token IS NOT NULL AS connected FROM users;
CREATE VIEW user_union AS SELECT name AS label FROM staff UNION ALL SELECT api_token FROM users;

CREATE TABLE devices (
 id int, api_key text PRIMARY KEY, hint text GENERATED ALWAYS AS (left(api_key, 9)) STORED,
 twice int GENERATED ALWAYS AS (id * 2) STORED, owner citext);
INSERT INTO devices (id, api_key, owner) VALUES (1, 'CANARY-device', 'Ada');
CREATE TABLE pings (id int, device text REFERENCES devices);
INSERT INTO pings VALUES (1, 'CANARY-device');
