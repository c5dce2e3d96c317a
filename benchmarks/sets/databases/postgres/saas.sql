-- Rails-style B2B subscription product. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
SELECT setseed(.11);
-- Seed helpers (dropped at the end): list pick and 1..n (both skewed to the start), age in days of row i of n (denser near now), days to timestamp, a unique name.
CREATE FUNCTION pick(l text, skew float8 DEFAULT 1) RETURNS text LANGUAGE sql RETURN split_part(l,',',1+floor(random()^skew*cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION upto(n float8, skew float8 DEFAULT 1) RETURNS int LANGUAGE sql RETURN 1+floor(random()^skew*n)::int;
CREATE FUNCTION old(i int, n int, span int) RETURNS float8 LANGUAGE sql RETURN (SELECT span*(.15*u+.85*u^3) FROM (SELECT (n-i+random())/n u) x);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql STABLE RETURN date_trunc('second',now()-d*interval '24h');
CREATE FUNCTION person(i int) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part('Alma,Bruno,Celia,Dario,Edda,Farid,Greta,Hamid,Ilse,Jonas,Keiko,Luca,Maren,Nico,Oona,Pavel,Rhea,Silas,Talia,Viggo',',',1+i%20)||' '||split_part('Brad,Cald,Dun,Farn,Hart,Kings,Lang,Mar,Nor,Pem,Rad,Stan,Thorn,West,Whit',',',1+(i/20+i%20)%15)||split_part('ley,well,ford,ham,wood,ton,field,by,croft,er',',',1+(i/300+i%20)%10);
CREATE TABLE schema_migrations (version varchar PRIMARY KEY);
CREATE TABLE plans (id bigserial PRIMARY KEY, name varchar NOT NULL, seat_price_cents int NOT NULL, included_api_calls int NOT NULL, archived_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE accounts (id bigserial PRIMARY KEY, name varchar NOT NULL, subdomain varchar NOT NULL UNIQUE, industry varchar NOT NULL, country_code varchar(2) NOT NULL, signup_source varchar NOT NULL, api_key_digest varchar NOT NULL, discarded_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE users (id bigserial PRIMARY KEY, name varchar NOT NULL, email varchar NOT NULL UNIQUE, encrypted_password varchar NOT NULL, sign_in_count int NOT NULL DEFAULT 0, last_sign_in_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE seats (id bigserial PRIMARY KEY, account_id bigint NOT NULL REFERENCES accounts, user_id bigint NOT NULL REFERENCES users, invited_by_id bigint REFERENCES users, role int NOT NULL DEFAULT 0, revoked_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE subscriptions (id bigserial PRIMARY KEY, account_id bigint NOT NULL REFERENCES accounts, plan_id bigint NOT NULL REFERENCES plans, status varchar NOT NULL, mrr_cents int NOT NULL, trial_ends_at timestamp(6) NOT NULL, current_period_end timestamp(6), canceled_at timestamp(6), cancellation_reason varchar, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE invoices (id bigserial PRIMARY KEY, account_id bigint NOT NULL REFERENCES accounts, subscription_id bigint NOT NULL REFERENCES subscriptions, number varchar NOT NULL UNIQUE, status varchar NOT NULL, tax_cents int NOT NULL, total_cents int NOT NULL, due_on date NOT NULL, paid_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE usage_records (id bigserial PRIMARY KEY, account_id bigint NOT NULL REFERENCES accounts, metric varchar NOT NULL, quantity int NOT NULL, recorded_at timestamp(6) NOT NULL, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE INDEX index_seats_on_account_id ON seats (account_id);
CREATE INDEX index_invoices_on_account_id ON invoices (account_id);
CREATE INDEX index_usage_records_on_account_id_and_recorded_at ON usage_records (account_id, recorded_at);
COMMENT ON COLUMN seats.role IS '0=member, 1=admin, 2=owner, 3=guest';
COMMENT ON COLUMN subscriptions.mrr_cents IS 'Monthly price in USD cents; kept after cancellation';
COMMENT ON COLUMN subscriptions.current_period_end IS 'Next renewal';
COMMENT ON COLUMN invoices.total_cents IS 'USD cents, tax included';

INSERT INTO schema_migrations VALUES ('20240205101500'),('20240719083012'),('20250303141122');
INSERT INTO plans (name,seat_price_cents,included_api_calls,archived_at,created_at,updated_at) VALUES ('Starter',900,10000,NULL,ago(600),ago(90)),('Team',1900,50000,NULL,ago(600),ago(90)),('Business',3450,250000,NULL,ago(500),ago(90)),('Enterprise',5900,1000000,NULL,ago(500),ago(90)),('Founders',500,5000,ago(300),ago(600),ago(300));
CREATE TEMP TABLE sa ON COMMIT DROP AS SELECT i, old(i,800,520) a, split_part('Amber,Birch,Cobalt,Delta,Ember,Fjord,Granite,Harbor,Indigo,Juniper,Kestrel,Lumen,Maple,Nimbus,Onyx,Pine,Quartz,Raven,Summit,Tundra',',',1+i%20)||split_part('line,stone,works,path,gate,peak,wave,forge',',',1+i/20%8)||' '||split_part('Labs,Group,Systems,Partners,Studio',',',1+(i/160+i)%5) n, random() c, random() w FROM generate_series(1,800) i;
INSERT INTO accounts (name,subdomain,industry,country_code,signup_source,api_key_digest,discarded_at,created_at,updated_at)
SELECT n, replace(lower(n),' ','-'), pick('software,retail,healthcare,education,finance,logistics',1.6), pick('US,GB,DE,CA,FR,AU,NL',2), CASE WHEN a<65 AND random()<.35 THEN 'partner' ELSE pick('organic,paid_search,referral,outbound',2.2) END, md5('k'||i), CASE WHEN c<.04 THEN ago(a*w^2*.5) END, ago(a), ago(a*w^2*.5) FROM sa ORDER BY i;
CREATE TEMP TABLE su ON COMMIT DROP AS SELECT row_number() OVER (ORDER BY a DESC,i,j)::int id, * FROM (SELECT i, j, CASE WHEN j=1 THEN a ELSE a*random() END a, random() l FROM sa, generate_series(1,CASE i WHEN 23 THEN 58 WHEN 67 THEN 44 WHEN 112 THEN 33 WHEN 9 THEN 24 ELSE 1+(i*7919%11)^2/22 END::int) j ORDER BY i,j) x;
INSERT INTO users (name,email,encrypted_password,sign_in_count,last_sign_in_at,created_at,updated_at)
SELECT person(id), replace(lower(person(id)),' ','.')||'@example.com', '$2a$12$'||md5('p'||id), CASE WHEN l<.9 THEN upto(a+2,2) ELSE 0 END, CASE WHEN l<.9 THEN ago(a*l^2) END, ago(a), ago(a*l^2) FROM su ORDER BY id;
INSERT INTO seats (account_id,user_id,invited_by_id,role,revoked_at,created_at,updated_at)
SELECT s.i, s.id, nullif(o.id,s.id), CASE WHEN s.j=1 THEN 2 ELSE pick('0,0,0,0,1,3')::int END, CASE WHEN s.j>1 AND s.id%7=0 THEN ago(s.a*s.l^2*.9) END, ago(s.a), ago(s.a*s.l^2*.9) FROM su s JOIN su o ON o.i=s.i AND o.j=1 ORDER BY s.id;
INSERT INTO subscriptions (account_id,plan_id,status,mrr_cents,trial_ends_at,current_period_end,canceled_at,cancellation_reason,created_at,updated_at)
SELECT i, p.id, CASE WHEN c<.24 THEN 'canceled' WHEN a<14 THEN 'trialing' WHEN c>.93 THEN 'past_due' ELSE 'active' END, p.seat_price_cents*(SELECT count(*) FROM seats WHERE account_id=i), ago(a-14), CASE WHEN c>=.24 THEN ago(a-14-30*ceil((a-14)/30)) END, CASE WHEN c<.24 THEN ago(a*w^2) END, CASE WHEN c<.24 THEN pick('too_expensive,missing_features,switched_vendor,went_out_of_business',2) END, ago(a), ago(a*w^2)
FROM (SELECT *, CASE WHEN i IN (23,112) THEN 3 WHEN i=67 THEN 4 WHEN a>300 AND i%6=0 THEN 5 ELSE upto(4,1.7) END k FROM sa ORDER BY i) x JOIN plans p ON p.id=k ORDER BY i;
INSERT INTO invoices (account_id,subscription_id,number,status,tax_cents,total_cents,due_on,paid_at,created_at,updated_at)
SELECT id, id, 'INV-'||10000+row_number() OVER (ORDER BY b DESC,id), CASE WHEN v<.03 THEN 'void' WHEN v<.08 OR b<d THEN 'open' ELSE 'paid' END, t*8/100, t+t*8/100, ago(b-14)::date, CASE WHEN v>=.08 AND b>=d THEN ago(b-d) END, ago(b), ago(CASE WHEN v>=.08 AND b>=d THEN b-d ELSE b END)
FROM (SELECT s.id, a-14-30*m b, mrr_cents+upto(2500,3) t, random() v, random()^2*22 d FROM subscriptions s JOIN sa ON i=s.id, generate_series(0,17) m WHERE a-14-30*m>CASE WHEN c<.24 THEN a*w^2 ELSE 0 END ORDER BY s.id,m) x ORDER BY b DESC,id;
INSERT INTO usage_records (account_id,metric,quantity,recorded_at,created_at,updated_at)
SELECT k, m, CASE m WHEN 'api_calls' THEN upto(4000,2) WHEN 'emails_sent' THEN upto(300,2) ELSE upto(12,2) END, ago(a), ago(a), ago(a)
FROM (SELECT a, pick('api_calls,api_calls,emails_sent,exports') m, CASE WHEN a<65 AND random()<.07 THEN 112 WHEN random()<CASE WHEN a>65 THEN .3 ELSE .03 END THEN pick('23,67,9',2.5)::int ELSE upto((SELECT count(*) FROM sa WHERE sa.a>y.a),1.3) END k FROM (SELECT old(i,5000,380) a FROM generate_series(1,5000) i) y) x ORDER BY a DESC;
DROP FUNCTION pick, upto, old, ago, person;
ANALYZE;
COMMIT;
