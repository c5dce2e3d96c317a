-- Runs after fixture.sqlite.sql.
CREATE TABLE devices (id INT, api_key TEXT PRIMARY KEY, hint TEXT AS (substr(api_key, 1, 9)),
 loud TEXT AS (upper("hint")) STORED, twice INT AS (id * 2));
INSERT INTO devices (id, api_key) VALUES (1, 'CANARY-device');
CREATE TABLE pings (id INT, device TEXT REFERENCES devices);
INSERT INTO pings VALUES (1, 'CANARY-device');
CREATE TABLE doors (pin INTEGER PRIMARY KEY, room TEXT);
INSERT INTO doors VALUES (4711, 'hall');
CREATE VIEW user_star AS SELECT * FROM users;
CREATE VIEW user_renamed (a, b, c, d, e, f) AS SELECT * FROM users;
CREATE VIEW user_flags AS SELECT id, api_token IS NOT NULL AS connected FROM users;
CREATE VIEW schema_view AS SELECT sql FROM sqlite_master;
CREATE VIRTUAL TABLE user_search USING fts5(name, api_token, content=users, content_rowid=id);
INSERT INTO user_search (user_search) VALUES ('rebuild');
CREATE VIRTUAL TABLE user_words USING fts5vocab(user_search, row);
CREATE VIRTUAL TABLE note_search USING fts5(body);
INSERT INTO note_search SELECT body FROM notes;
