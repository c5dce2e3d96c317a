-- Car parks, as Laravel makes the tables. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
SELECT setseed(0.51);
-- Seed helpers, dropped at the end. days_old: the age of row i of n, denser near now.
-- earlier: one of the m parent rows that existed by then. past: NULL for a time still to come.
CREATE FUNCTION nth(l text, i int) RETURNS text LANGUAGE sql RETURN split_part(l,',',1+i%cardinality(string_to_array(l,',')));
CREATE FUNCTION pick(l text) RETURNS text LANGUAGE sql RETURN nth(l,floor(random()*100000)::int);
CREATE FUNCTION skew(n int, p float8) RETURNS int LANGUAGE sql RETURN 1+floor(random()^p*n);
CREATE FUNCTION days_old(i int, n int, span int) RETURNS float8 LANGUAGE sql RETURN span*(.25*(n-i+random())/n+.75*((n-i)::float8/n)^3);
CREATE FUNCTION earlier(i int, n int, m int, p float8) RETURNS int LANGUAGE sql RETURN skew(greatest(1,m*i/n-1),p);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql RETURN now()-d*interval '24h';
CREATE FUNCTION past(d float8) RETURNS timestamptz LANGUAGE sql RETURN CASE WHEN d>=0 THEN ago(d) END;
CREATE FUNCTION person(i int) RETURNS text LANGUAGE sql RETURN nth('Alma,Bruno,Carys,Dmitri,Esme,Farid,Greta,Hamish,Imani,Jonas,Keiko,Luca,Maeve,Nikhil,Orla,Pavel,Rhea,Stefan,Talia,Umar,Vera,Wes,Ximena,Yusuf,Zoe,Arlo,Bea,Colm,Dara,Emil',i)||' '||nth('Abbott,Brennan,Castell,Doyle,Eriksen,Fontaine,Garrick,Haddad,Ibarra,Jessop,Kowal,Lund,Mensah,Nakano,Oduya,Petrov,Quayle,Rossi,Sandhu,Thorne,Ulrich,Varga,Whitlock,Xu,Young,Zeller,Acker,Boone,Crane,Dacosta',i+i/30);
CREATE FUNCTION mail(i int) RETURNS text LANGUAGE sql RETURN replace(lower(person(i)),' ','.')||'@example.com';

CREATE TABLE migrations (id serial PRIMARY KEY, migration varchar(255) NOT NULL, batch int NOT NULL);
CREATE TABLE users (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, email varchar(255) NOT NULL UNIQUE, password varchar(255) NOT NULL, role varchar(255) NOT NULL, remember_token varchar(100), created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE car_parks (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, type varchar(255) NOT NULL CHECK (type IN ('surface','multi_storey','underground')), capacity int NOT NULL, ev_bays int NOT NULL, hourly_rate_cents int NOT NULL, created_at timestamp(0), updated_at timestamp(0), deleted_at timestamp(0));
CREATE TABLE customers (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, email varchar(255) NOT NULL UNIQUE, created_at timestamp(0), updated_at timestamp(0), deleted_at timestamp(0));
CREATE TABLE vehicles (id bigserial PRIMARY KEY, customer_id bigint REFERENCES customers, plate varchar(12) NOT NULL UNIQUE, make varchar(255) NOT NULL, fuel_type varchar(255) NOT NULL, created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE parking_sessions (id bigserial PRIMARY KEY, car_park_id bigint NOT NULL REFERENCES car_parks, vehicle_id bigint NOT NULL REFERENCES vehicles, entered_at timestamp(0) NOT NULL, exited_at timestamp(0), fee_cents int, paid_via varchar(255), created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE permits (id bigserial PRIMARY KEY, customer_id bigint NOT NULL REFERENCES customers, car_park_id bigint NOT NULL REFERENCES car_parks, reference varchar(255) NOT NULL UNIQUE, type varchar(255) NOT NULL CHECK (type IN ('resident','business','commuter','student')), price_cents int NOT NULL, valid_from date NOT NULL, valid_until date NOT NULL, created_at timestamp(0), updated_at timestamp(0), deleted_at timestamp(0));
CREATE TABLE penalty_notices (id bigserial PRIMARY KEY, vehicle_id bigint NOT NULL REFERENCES vehicles, car_park_id bigint NOT NULL REFERENCES car_parks, issued_by bigint NOT NULL REFERENCES users, cancelled_by bigint REFERENCES users, reference varchar(255) NOT NULL UNIQUE, reason varchar(255) NOT NULL, status varchar(255) NOT NULL CHECK (status IN ('unpaid','paid','cancelled')), amount_cents int NOT NULL, issued_at timestamp(0) NOT NULL, paid_at timestamp(0), created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE appeals (id bigserial PRIMARY KEY, penalty_notice_id bigint NOT NULL UNIQUE REFERENCES penalty_notices, outcome varchar(255), decided_at timestamp(0), created_at timestamp(0), updated_at timestamp(0));
CREATE INDEX parking_sessions_entered_at_index ON parking_sessions (entered_at);
COMMENT ON COLUMN parking_sessions.exited_at IS 'NULL while the vehicle is on site';
COMMENT ON COLUMN parking_sessions.fee_cents IS 'Euro cents, charged on exit';
COMMENT ON COLUMN vehicles.customer_id IS 'NULL for plates seen by camera with no account';
COMMENT ON COLUMN appeals.outcome IS 'upheld = the driver won; NULL until decided';

INSERT INTO migrations VALUES (1,'0001_01_01_000000_create_users_table',1),(2,'2024_05_14_102233_create_parking_tables',1),(3,'2024_09_02_081140_create_appeals_table',2);
INSERT INTO users SELECT i, n, lower(split_part(n,' ',1))||'@example.com', '$2y$12$'||md5('pw'||i), CASE WHEN i<6 THEN 'warden' ELSE 'supervisor' END, md5('rt'||i), ago(800), ago(30) FROM unnest(string_to_array('Declan Moran,Aoife Keane,Marek Sobol,Grace Adeyemi,Tony Walsh,Sinead Burke,Paul Hegarty',',')) WITH ORDINALITY x(n,i);
INSERT INTO car_parks SELECT i, nth('Station Road,Market Square,Riverside,Cathedral,Harbour,Mill Lane,Northgate,Gasworks',i-1), nth('multi_storey,surface,surface,underground',i-1), nth('420,110,180,260,510,65,140,90',i-1)::int, nth('18,4,6,12,24,0,2,0',i-1)::int, nth('240,300,180,320,200,120,150,100',i-1)::int, ago(850), ago(70), CASE WHEN i=8 THEN ago(70) END FROM generate_series(1,8) i;
INSERT INTO customers SELECT i, person(i), mail(i), ago(a), ago(a*.1), CASE WHEN i%31=0 THEN ago(a*.1) END FROM (SELECT i, days_old(i,850,620) a FROM generate_series(1,850) i) x;
INSERT INTO vehicles SELECT i, CASE WHEN i<30 OR random()<.65 THEN greatest(1,i*850/1600-skew(3,1)) END, nth('191,201,212,221,232,241',i)||'-'||nth('D,C,G,KE,L',i)||'-'||1000+i*7, nth('Toyota,Volkswagen,Hyundai,Skoda,Ford,Kia,Nissan,BMW,Renault',skew(9,1.7)-1), pick('petrol,petrol,petrol,diesel,diesel,diesel,hybrid,electric'), ago(a), ago(a) FROM (SELECT i, days_old(i,1600,590) a FROM generate_series(1,1600) i) x;
INSERT INTO parking_sessions SELECT i, c.id, v, ago(a), past(a-h/24), CASE WHEN a>h/24 THEN ceil(h)*hourly_rate_cents END, CASE WHEN a>h/24 THEN m END, ago(a), coalesce(past(a-h/24),ago(a))
FROM (SELECT i, days_old(i,8000,540) a, skew(CASE WHEN i<4000 THEN 8 ELSE 7 END,1.8) k, earlier(i,8000,1600,1.8) v, .3+random()^2*9+CASE WHEN i%45=0 THEN random()*70 ELSE 0 END h, pick('app,app,app,app,card,card,card,cash') m FROM generate_series(1,8000) i) x JOIN car_parks c ON c.id=k ORDER BY i;
INSERT INTO permits SELECT i, earlier(i,1100,850,1.2), skew(7,1.6), 'PM-'||20000+i, t, n*CASE t WHEN 'resident' THEN 2500 WHEN 'business' THEN 9000 WHEN 'commuter' THEN 6500 ELSE 1800 END, ago(a)::date+d, ago(a)::date+d+n*interval '1 month'-interval '1 day', ago(a), ago(a), CASE WHEN i%27=0 THEN ago(a*.7) END FROM (SELECT i, days_old(i,1100,540) a, pick('resident,resident,resident,resident,commuter,commuter,commuter,business,business,student') t, pick('1,1,3,3,6,12')::int n, skew(14,2)-1 d FROM generate_series(1,1100) i) x;
INSERT INTO penalty_notices SELECT i, v, skew(7,1.5), skew(5,1.8), CASE WHEN u<.12 AND a>6 THEN pick('6,6,6,7')::int END, 'PN-'||50000+i, r, CASE WHEN u<.12 AND a>6 THEN 'cancelled' WHEN u>.3 AND a>d THEN 'paid' ELSE 'unpaid' END, CASE r WHEN 'disabled_bay' THEN 15000 WHEN 'overstay' THEN 4000 ELSE 6000 END, ago(a), CASE WHEN u>.3 THEN past(a-d) END, ago(a), coalesce(CASE WHEN u>.3 THEN past(a-d) WHEN u<.12 THEN past(a-6) END,ago(a)) FROM (SELECT i, days_old(i,1700,540) a, earlier(i,1700,1600,2.2) v, random() u, random()^2*25 d, pick('overstay,overstay,overstay,overstay,overstay,no_payment,no_payment,expired_permit,disabled_bay,outside_bay') r FROM generate_series(1,1700) i) x;
INSERT INTO appeals (penalty_notice_id,outcome,decided_at,created_at,updated_at) SELECT id, CASE WHEN d<now() THEN CASE status WHEN 'cancelled' THEN 'upheld' ELSE 'rejected' END END, CASE WHEN d<now() THEN d END, c, CASE WHEN d<now() THEN d ELSE c END FROM (SELECT id, status, issued_at+random()*interval '2 days' c, issued_at+CASE status WHEN 'cancelled' THEN 6 ELSE 5+random()*18 END*interval '1 day' d FROM penalty_notices WHERE status='cancelled' AND id%3>0 OR id%6=1 ORDER BY id) x WHERE c<now();
DROP FUNCTION mail, person, past, ago, earlier, days_old, skew, pick, nth;
ANALYZE;
COMMIT;
