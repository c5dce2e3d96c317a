-- A marina, as Rails makes the tables. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers, dropped at the end. rnd: a fixed number in [0,1) for row i and salt k.
-- age_of: the age in days of row i of n. past: NULL for a time still to come.
CREATE FUNCTION rnd(i bigint, k int) RETURNS float8 LANGUAGE sql RETURN ('x'||left(md5(i::text||'/marina/'||k::text),7))::bit(28)::int/268435456.0::float8;
CREATE FUNCTION nth(l text, i bigint) RETURNS text LANGUAGE sql RETURN split_part(l,',',(1+(i-1)%cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION skew(i bigint, k int, n int, p float8) RETURNS int LANGUAGE sql RETURN 1+floor(rnd(i,k)^p*n);
CREATE FUNCTION pick(i bigint, k int, l text) RETURNS text LANGUAGE sql RETURN nth(l,skew(i,k,100000,1));
CREATE FUNCTION age_of(i int, n int, span int) RETURNS float8 LANGUAGE sql RETURN span*(.35*(n-i+rnd(i,n))/n+.65*((n-i)::float8/n)^2.5);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql RETURN now()-d*interval '24h';
CREATE FUNCTION past(d float8) RETURNS timestamptz LANGUAGE sql RETURN CASE WHEN d>=0 THEN ago(d) END;
CREATE FUNCTION given(i int) RETURNS text LANGUAGE sql RETURN nth('Anouk,Basil,Cleo,Dario,Edda,Fenn,Gita,Hollis,Ines,Joss,Kavi,Lorna,Mattis,Nuala,Osric,Priya,Quill,Runa,Soren,Tamsin,Ulla,Viggo,Wren,Yara,Zeno',i);
CREATE FUNCTION surname(i int) RETURNS text LANGUAGE sql RETURN nth('Ashgrove,Birchall,Corvane,Dunmere,Elderby,Farrowe,Glenholt,Harkwell,Ivesdale,Jorvik,Kestrow,Larkmoor,Marlbeck,Northam,Okandu,Pellwick,Quenby,Rookhart,Stavely,Tarnow,Umbrell,Voskett,Wexcombe,Yarwick,Zellmar,Aldwyck,Brackwell,Cindrey,Dovecott',i);
CREATE FUNCTION person(i int) RETURNS text LANGUAGE sql RETURN given(i)||' '||surname(i);
CREATE FUNCTION mail(i int) RETURNS text LANGUAGE sql RETURN lower(given(i)||'.'||surname(i))||'@example.com';

CREATE TABLE docks (id bigserial PRIMARY KEY, name varchar NOT NULL, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE slips (id bigserial PRIMARY KEY, dock_id bigint NOT NULL REFERENCES docks, code varchar NOT NULL UNIQUE, max_length_ft int NOT NULL, nightly_rate_cents int NOT NULL, out_of_service boolean NOT NULL DEFAULT false, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE customers (id bigserial PRIMARY KEY, first_name varchar NOT NULL, last_name varchar NOT NULL, email varchar NOT NULL UNIQUE, phone varchar, password_digest varchar NOT NULL, discarded_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE boats (id bigserial PRIMARY KEY, customer_id bigint NOT NULL REFERENCES customers, name varchar NOT NULL, kind varchar NOT NULL, length_ft int NOT NULL, insurance_expires_on date, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE reservations (id bigserial PRIMARY KEY, boat_id bigint NOT NULL REFERENCES boats, slip_id bigint NOT NULL REFERENCES slips, status int NOT NULL DEFAULT 0, arrives_on date NOT NULL, departs_on date NOT NULL, total_cents int NOT NULL, cancelled_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE fuel_sales (id bigserial PRIMARY KEY, boat_id bigint NOT NULL REFERENCES boats, fuel_type varchar NOT NULL, gallons numeric(7,1) NOT NULL, amount_cents int NOT NULL, payment_method varchar NOT NULL, voided_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE work_orders (id bigserial PRIMARY KEY, boat_id bigint NOT NULL REFERENCES boats, service varchar NOT NULL, aasm_state varchar NOT NULL, labor_cents int NOT NULL, parts_cents int NOT NULL, completed_at timestamp(6), created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE amenities (id bigserial PRIMARY KEY, name varchar NOT NULL, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE amenities_slips (amenity_id bigint NOT NULL REFERENCES amenities, slip_id bigint NOT NULL REFERENCES slips);
CREATE UNIQUE INDEX index_amenities_slips_on_slip_id_and_amenity_id ON amenities_slips (slip_id, amenity_id);
CREATE INDEX index_reservations_on_slip_id ON reservations (slip_id);
COMMENT ON COLUMN reservations.status IS 'booked: 0, checked_in: 1, checked_out: 2, cancelled: 3';

INSERT INTO docks SELECT i, nth('Heron,Osprey,Pelican,Tern,Cormorant',i), ago(1000), ago(300) FROM generate_series(1,5) i;
INSERT INTO slips SELECT i, d, nth('H,O,P,T,C',d)||i, l, l*210+i*5, i%23=0, ago(1000), ago(100) FROM (SELECT i, skew(i,1,5,1.4) d, 30+10*(i%5) l FROM generate_series(1,140) i) x;
INSERT INTO customers SELECT i, given(i), surname(i), mail(i), CASE WHEN u>.12 THEN '555-01'||lpad((i%100)::text,2,'0') END, '$2a$12$'||md5('pw'||i), CASE WHEN i%37=0 THEN ago(a/9) END, ago(a), ago(a/9) FROM (SELECT i, age_of(i,400,700) a, rnd(i,400+1) u FROM generate_series(1,400) i OFFSET 0) x;
INSERT INTO boats SELECT i, greatest(1,i*400/480-skew(i,2,6,1)), nth('Salty,Blue,Lazy,Silver,Wild,Lucky,Misty,Golden,Little,Restless,Northern,Merry,Quiet,Crimson,Windy,Drifting,Bold,Happy,Evening,Stormy,Second',i)||' '||nth('Otter,Gull,Marlin,Star,Tide,Wake,Pearl,Dolphin,Breeze,Anchor,Compass,Mermaid,Puffin,Horizon,Lantern,Minnow,Voyager,Comet,Wave,Seal,Kelpie,Dream,Skua',i), pick(i,3,'sailboat,sailboat,sailboat,powerboat,powerboat,catamaran,trawler'), CASE WHEN i=77 THEN 69 ELSE 17+skew(i,4,44,2) END, CASE WHEN u>.06 THEN current_date-40+skew(i,5,400,1) END, ago(a), ago(a) FROM (SELECT i, age_of(i,480,690) a, rnd(i,480+1) u FROM generate_series(1,480) i OFFSET 0) x;
INSERT INTO reservations SELECT i, b.id, s.id, CASE WHEN u<.1 THEN 3 WHEN d>current_date THEN 0 WHEN d+n>current_date THEN 1 ELSE 2 END, d, d+n, n*s.nightly_rate_cents, CASE WHEN u<.1 THEN ago(greatest(a/2,a-1)) END, ago(a), ago(a) FROM (SELECT *, current_date-floor(a)::int+skew(i,6,25,1.6) d, skew(i,7,9,2) n FROM (SELECT i, age_of(i,2600,560) a, rnd(i,2600+1) u FROM generate_series(1,2600) i OFFSET 0) x) y JOIN boats b ON b.id=skew(i,8,greatest(1,470*i/2600),2.2) JOIN slips s ON s.id=5*(skew(i,9,28,1.2)-1)+1+(least(4,greatest(0,(b.length_ft-21)/10)+i%2)+4)%5;
-- A slip holds one boat at a time.
DELETE FROM reservations r USING reservations o WHERE o.slip_id=r.slip_id AND o.id<r.id AND o.status<>3 AND r.status<>3 AND o.arrives_on<r.departs_on AND r.arrives_on<o.departs_on;
INSERT INTO fuel_sales SELECT i, b, CASE WHEN b%3=0 THEN 'gasoline' ELSE 'diesel' END, g, g*CASE WHEN b%3=0 THEN 489 ELSE 437 END, pick(i,10,'card,card,card,cash,house_account'), CASE WHEN u<.02 THEN ago(a) END, ago(a), ago(a) FROM (SELECT *, skew(i,11,greatest(1,470*i/2200),2.5) b, 5+skew(i,12,1500,2)/10.0 g FROM (SELECT i, age_of(i,2200,560) a, rnd(i,2200+1) u FROM generate_series(1,2200) i OFFSET 0) x) y;
INSERT INTO work_orders SELECT i, skew(i,13,greatest(1,470*i/600),2), pick(i,14,'haul_out,haul_out,bottom_paint,engine_repair,engine_repair,engine_repair,rigging,detailing'), CASE WHEN u<.05 THEN 'cancelled' WHEN a>d THEN 'completed' WHEN u<.5 THEN 'in_progress' ELSE 'requested' END, 4750*skew(i,15,20,2), skew(i,16,90000,3), CASE WHEN u>=.05 THEN past(a-d) END, ago(a), ago(greatest(0,a-d)) FROM (SELECT *, 1+rnd(i,17)^2*35 d FROM (SELECT i, age_of(i,600,560) a, rnd(i,600+1) u FROM generate_series(1,600) i OFFSET 0) x) y;
INSERT INTO amenities SELECT i, nth('Fresh water,Shore power,Wifi,Pump-out,Dock box',i), ago(1000), ago(1000) FROM generate_series(1,5) i;
INSERT INTO amenities_slips SELECT k, i FROM generate_series(1,140) i, generate_series(1,5) k WHERE rnd(i,20+k)<1.05-k*.16;
-- Move the id sequences past the seeded rows.
DO $$ DECLARE t text; BEGIN
FOR t IN SELECT quote_ident(table_name) FROM information_schema.columns WHERE table_schema='public' AND column_name='id' AND (column_default LIKE 'nextval%' OR is_identity='YES') LOOP
EXECUTE format('SELECT setval(pg_get_serial_sequence(%L,''id''), max(id)) FROM %s',t,t);
END LOOP; END $$;
DROP FUNCTION mail, person, surname, given, past, ago, age_of, pick, skew, nth, rnd;
ANALYZE;
COMMIT;
