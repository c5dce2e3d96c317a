-- Runs after fixture.mysql.sql.
CREATE TABLE devices (id int, api_key varchar(40) PRIMARY KEY, hint text AS (left(api_key, 9)), twice int AS (id * 2));
INSERT INTO devices (id, api_key) VALUES (1, 'CANARY-device');
CREATE TABLE pings (id int, device varchar(40) REFERENCES devices (api_key));
INSERT INTO pings VALUES (1, 'CANARY-device');
CREATE TABLE doors (pin int PRIMARY KEY, room text);
INSERT INTO doors VALUES (4711, 'hall');
CREATE TABLE shy (shadow int INVISIBLE, password text, id int);
INSERT INTO shy VALUES ('CANARY-shy', 1);
CREATE TABLE parted (password text, id int) PARTITION BY HASH (id) PARTITIONS 1;
INSERT INTO parted VALUES ('CANARY-part', 1);
CREATE TABLE twin (id int);
CREATE TABLE IF NOT EXISTS TWIN (password text);
CREATE TABLE plain (password text) ENGINE = MyISAM;
CREATE TABLE merged (word text) ENGINE = MERGE UNION = (plain);
CREATE SEQUENCE tickets;
CREATE FUNCTION log_visit() RETURNS int BEGIN INSERT INTO audit (msg) VALUES ('visit'); RETURN 1; END;
CREATE FUNCTION `variance`(n int) RETURNS text RETURN (SELECT max(api_token) FROM users);
CREATE VIEW user_star AS SELECT * FROM users;
CREATE VIEW user_renamed (a, b, c, d, e, f) AS SELECT * FROM users;
CREATE VIEW user_nested AS SELECT id, upper(fingerprint) AS loud FROM user_directory;
CREATE VIEW user_labelled AS SELECT id, api_token AS t, (SELECT t) AS u FROM users;
CREATE VIEW user_flags AS SELECT id, api_token IS NOT NULL AS connected FROM users;
CREATE VIEW user_filtered AS SELECT id FROM users WHERE api_token > 'C';
CREATE VIEW spending AS SELECT u.name, date_format(o.placed_at, '%Y-%m') AS month, count(*) AS n,
 cast(sum(o.amount) AS char) AS spent, max(o.placed_at + INTERVAL 1 DAY) AS due
 FROM users u LEFT JOIN orders o ON o.user_id = u.id WHERE o.status IN ('paid', 'it''s') GROUP BY 1, 2;
CREATE VIEW visits AS SELECT `variance`(1) AS n;
CREATE VIEW napping AS SELECT sleep(1) AS n;
CREATE VIEW logins AS SELECT user FROM mysql.user;
