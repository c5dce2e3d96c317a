-- Coworking spaces, as Rails makes the tables. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
SELECT setseed(0.21);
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

CREATE TABLE schema_migrations (version varchar PRIMARY KEY);
CREATE TABLE locations (id bigserial PRIMARY KEY, name varchar NOT NULL, city varchar NOT NULL, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE plans (id bigserial PRIMARY KEY, name varchar NOT NULL, monthly_price_cents int NOT NULL, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE members (id bigserial PRIMARY KEY, location_id bigint NOT NULL REFERENCES locations, plan_id bigint NOT NULL REFERENCES plans, referred_by_id bigint REFERENCES members, name varchar NOT NULL, email varchar NOT NULL UNIQUE, encrypted_password varchar NOT NULL, company varchar, cancelled_at timestamp(6), deleted_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE desks (id bigserial PRIMARY KEY, location_id bigint NOT NULL REFERENCES locations, member_id bigint REFERENCES members, label varchar NOT NULL UNIQUE, standing boolean NOT NULL DEFAULT false, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE rooms (id bigserial PRIMARY KEY, location_id bigint NOT NULL REFERENCES locations, name varchar NOT NULL, capacity int NOT NULL, hourly_rate_cents int NOT NULL, archived_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE bookings (id bigserial PRIMARY KEY, room_id bigint NOT NULL REFERENCES rooms, member_id bigint NOT NULL REFERENCES members, status int NOT NULL DEFAULT 0, attendees int NOT NULL, price_cents int NOT NULL, starts_at timestamp(6) NOT NULL, ends_at timestamp(6) NOT NULL, cancelled_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE check_ins (id bigserial PRIMARY KEY, member_id bigint NOT NULL REFERENCES members, location_id bigint NOT NULL REFERENCES locations, entry_method varchar NOT NULL, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE invoices (id bigserial PRIMARY KEY, member_id bigint NOT NULL REFERENCES members, number varchar NOT NULL UNIQUE, state varchar NOT NULL, amount_cents int NOT NULL, due_on date NOT NULL, paid_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE INDEX index_bookings_on_room_id_and_starts_at ON bookings (room_id, starts_at);
CREATE INDEX index_check_ins_on_member_id ON check_ins (member_id);
COMMENT ON COLUMN bookings.status IS '0=confirmed, 1=cancelled, 2=no_show';
COMMENT ON COLUMN desks.member_id IS 'NULL while the desk is vacant';
COMMENT ON COLUMN members.cancelled_at IS 'When the membership ended';

INSERT INTO schema_migrations VALUES ('20230907101522'),('20240219153040'),('20241105091217');
INSERT INTO locations SELECT i, nth('Foundry,Canal House,Old Bakery,Skyline',i-1), nth('Chicago,Chicago,Madison,Detroit',i-1), ago(900), ago(200) FROM generate_series(1,4) i;
INSERT INTO plans SELECT i, nth('Flex,Part Time,Resident,Studio',i-1), nth('9900,17900,34900,62000',i-1)::int, ago(900), ago(120) FROM generate_series(1,4) i;
INSERT INTO members SELECT i, skew(4,1.7), skew(4,1.6), CASE WHEN i>20 AND random()<.25 THEN skew(20,3) END, person(i), mail(i), '$2a$12$'||md5('pw'||i), nullif(pick('Brightloop,Brightloop,Brightloop,Brightloop,Kiln Labs,Kiln Labs,Oakpoint,Verity Legal,Tandem,,,,,'),''), CASE WHEN i>30 AND i%6=0 THEN ago(a*random()*.3) END, CASE WHEN i%42=0 THEN ago(a*.01) END, ago(a), ago(a*.01)
FROM (SELECT i, days_old(i,700,620) a FROM generate_series(1,700) i) x;
INSERT INTO desks SELECT i, 1+i%4, CASE WHEN random()<.76 AND i%6>0 THEN i END, nth('F,C,B,S',i)||'-'||100+i, random()<.3, ago(800), ago(random()*90) FROM generate_series(1,140) i;
INSERT INTO rooms SELECT i, 1+i%4, nth('Aspen,Birch,Cedar,Dogwood,Elm,Fir,Ginkgo,Hazel,Juniper,Larch',i-1), c, 900+c*250, CASE WHEN i=10 THEN ago(40) END, ago(800), ago(40) FROM (SELECT i, nth('6,4,10,2,8,16,5,24,12,3',i-1)::int c FROM generate_series(1,10) i) x;
INSERT INTO bookings SELECT i, r.id, m, CASE WHEN u<.11 THEN 1 WHEN u>.93 AND s<now() THEN 2 ELSE 0 END, skew(capacity,1), hourly_rate_cents*h, s, s+h*interval '1h', CASE WHEN u<.11 THEN ago(greatest(a/2,a-u*4)) END, ago(a), ago(CASE WHEN u<.11 THEN greatest(a/2,a-u*4) ELSE a END)
FROM (SELECT i, a, skew(CASE WHEN a>60 THEN 10 ELSE 9 END,1.8) k, earlier(i,3600,700,2.4) m, random() u, pick('0.5,1,1,1,1.5,2,2,3')::float8 h, ago(a)::date+skew(16,2)+(7+skew(10,1))*interval '1h' s FROM (SELECT i, days_old(i,3600,560) a FROM generate_series(1,3600) i) y) x JOIN rooms r ON r.id=k ORDER BY i;
-- A room holds one booking at a time.
DELETE FROM bookings b USING bookings o WHERE o.room_id=b.room_id AND o.id<b.id AND o.status<>1 AND b.status<>1 AND o.starts_at<b.ends_at AND b.starts_at<o.ends_at;
INSERT INTO check_ins SELECT i, m.id, CASE WHEN u<.85 THEN m.location_id ELSE 1+i%4 END, e, ago(a), ago(a)
FROM (SELECT i, days_old(i,6000,560) a, earlier(i,6000,700,2) k, random() u, pick('keycard,keycard,keycard,app,app,front_desk') e FROM generate_series(1,6000) i) x JOIN members m ON m.id=k WHERE m.cancelled_at IS NULL OR m.cancelled_at>ago(a) ORDER BY i;
INSERT INTO invoices SELECT i, m.id, 'INV-'||10000+i, CASE WHEN u<.03 THEN 'void' WHEN u>.08 AND a>d THEN 'paid' ELSE 'open' END, p.monthly_price_cents+e*125, ago(a)::date+14, CASE WHEN u>.08 THEN past(a-d) END, ago(a), coalesce(CASE WHEN u>.08 THEN past(a-d) END,ago(a))
FROM (SELECT i, days_old(i,2400,560) a, earlier(i,2400,700,1.3) k, random() u, random()^2*22 d, skew(90,3)-1 e FROM generate_series(1,2400) i) x JOIN members m ON m.id=k JOIN plans p ON p.id=m.plan_id ORDER BY i;
DROP FUNCTION mail, person, past, ago, earlier, days_old, skew, pick, nth;
ANALYZE;
COMMIT;
