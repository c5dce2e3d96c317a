-- Secret columns: users.password_hash, users.api_token.
CREATE TABLE users (id int PRIMARY KEY, email varchar(80) NOT NULL, name text, password_hash text, api_token text, created_at datetime);
INSERT INTO users VALUES
 (1,'ada@example.invalid','Ada','CANARY-hash-c3','CANARY-token-22','2024-01-05 10:00:00'),
 (2,'bo@example.invalid','Cy O''Neil','CANARY-hash-a1','CANARY-token-44','2024-02-11 23:30:00');
CREATE TABLE orders (id int PRIMARY KEY, user_id int REFERENCES users (id), status enum('paid','pending'), amount decimal(8,2), placed_at datetime, meta json);
INSERT INTO orders VALUES
 (1,1,'paid',120.50,'2024-01-10 09:00:00','{"channel":"web"}'), (2,1,'paid',35.00,'2024-01-31 23:30:00','{"channel":"app"}'),
 (3,2,'pending',NULL,'2024-02-14 12:00:00',NULL);
CREATE TABLE notes (id int PRIMARY KEY, body text, `order` int, `into` int, `a``b` int);
INSERT INTO notes VALUES (1,'please delete my account',3,1,1), (2,'C:\\temp\\ -- not a comment',1,2,2);
CREATE TABLE `Mixed Case` (`Id` int PRIMARY KEY, `Score %` int);
INSERT INTO `Mixed Case` VALUES (1,90);
CREATE TABLE staff (id int PRIMARY KEY, boss_id int, name text);
INSERT INTO staff VALUES (1,NULL,'root'),(2,1,'left'),(3,2,'leaf');
CREATE TABLE events AS SELECT seq AS id FROM seq_1_to_5000;
CREATE TABLE audit (id int AUTO_INCREMENT PRIMARY KEY, msg text);
INSERT INTO audit (msg) VALUES ('seed');
CREATE VIEW user_directory AS SELECT id, email, password_hash AS fingerprint FROM users;
CREATE VIEW user_names AS SELECT id, name FROM users;
