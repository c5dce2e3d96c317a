-- Property management, Laravel style. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers (dropped at the end): hash to [0,1), list item by index and by chance, age in days of row i of n (denser near now), days to timestamp.
CREATE FUNCTION r(k text, i bigint) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN ('x'||left(md5(k||i::text),7))::bit(28)::int/268435456::float8;
CREATE FUNCTION nth(l text, i bigint) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+(i%cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION pick(l text, u float8) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+floor(u*cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION old(i int, n int) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN (SELECT 60*u+700*u^3 FROM (SELECT (n-i+r('old',i+n))/n u) x);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql STABLE RETURN now()-d*interval '24h';
CREATE TABLE migrations (id serial PRIMARY KEY, migration varchar(255) NOT NULL, batch int NOT NULL);
CREATE TABLE users (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, email varchar(255) NOT NULL UNIQUE, email_verified_at timestamp(0), password varchar(255) NOT NULL, remember_token varchar(100), created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE properties (id bigserial PRIMARY KEY, manager_id bigint NOT NULL REFERENCES users, name varchar(255) NOT NULL, city varchar(255) NOT NULL, year_built smallint NOT NULL, created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE units (id bigserial PRIMARY KEY, property_id bigint NOT NULL REFERENCES properties, code varchar(255) NOT NULL UNIQUE, bedrooms smallint NOT NULL, square_feet int NOT NULL, is_furnished boolean NOT NULL, created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE tenants (id bigserial PRIMARY KEY, first_name varchar(255) NOT NULL, last_name varchar(255) NOT NULL, email varchar(255) NOT NULL UNIQUE, phone varchar(255), has_pets boolean NOT NULL, created_at timestamp(0), updated_at timestamp(0), deleted_at timestamp(0));
CREATE TABLE leases (id bigserial PRIMARY KEY, unit_id bigint NOT NULL REFERENCES units, tenant_id bigint NOT NULL REFERENCES tenants, status varchar(255) NOT NULL CHECK (status IN ('upcoming','active','ended')), starts_on date NOT NULL, ends_on date NOT NULL, monthly_rent numeric(8,2) NOT NULL, deposit numeric(8,2) NOT NULL, signed_at timestamp(0) NOT NULL, created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE invoices (id bigserial PRIMARY KEY, lease_id bigint NOT NULL REFERENCES leases, number varchar(255) NOT NULL UNIQUE, type varchar(255) NOT NULL, amount numeric(8,2) NOT NULL, due_date date NOT NULL, paid_at timestamp(0), payment_method varchar(255), created_at timestamp(0), updated_at timestamp(0), deleted_at timestamp(0));
CREATE TABLE vendors (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, trade varchar(255) NOT NULL, phone varchar(255) NOT NULL, created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE maintenance_requests (id bigserial PRIMARY KEY, unit_id bigint NOT NULL REFERENCES units, vendor_id bigint REFERENCES vendors, category varchar(255) NOT NULL, urgency varchar(255) NOT NULL, status varchar(255) NOT NULL, cost numeric(8,2), completed_at timestamp(0), created_at timestamp(0), updated_at timestamp(0), deleted_at timestamp(0));
CREATE TABLE viewings (id bigserial PRIMARY KEY, unit_id bigint NOT NULL REFERENCES units, user_id bigint NOT NULL REFERENCES users, prospect_email varchar(255) NOT NULL, source varchar(255) NOT NULL, scheduled_for timestamp(0) NOT NULL, outcome varchar(255), created_at timestamp(0), updated_at timestamp(0));
COMMENT ON TABLE users IS 'Office staff';
COMMENT ON COLUMN invoices.paid_at IS 'NULL until paid in full';
COMMENT ON COLUMN maintenance_requests.cost IS 'What the vendor billed, set on completion';

INSERT INTO migrations (migration,batch) VALUES ('0001_01_01_000000_create_users_table',1),('2023_04_18_101500_create_leases_table',1),('2024_02_06_083000_create_viewings_table',2);
INSERT INTO users (name,email,email_verified_at,password,remember_token,created_at,updated_at)
SELECT n, lower(split_part(n,' ',1))||'@example.com', ago(1200), '$2y$12$'||md5('pw'||i), md5('rt'||i), ago(1201), ago(i*9) FROM unnest(ARRAY['Carmen Ruiz','Dwight Palmer','Leila Nassar','Owen Fitch','Bianca Moretti']) WITH ORDINALITY x(n,i);
INSERT INTO properties (manager_id,name,city,year_built,created_at,updated_at)
SELECT nth('1,2,1,3,1,2,4,3',i)::int, nth('Maple Court,The Foundry,Lakeview Towers,Cedar Row,Willow Gardens,Union Lofts,Parkside House,Beacon Point',i), nth('Portland,Tacoma,Portland,Salem,Eugene',i), 1928+(i*37+61)%90, ago(1190-i), ago(100+i) FROM generate_series(0,7) i;
INSERT INTO units (property_id,code,bedrooms,square_feet,is_furnished,created_at,updated_at)
SELECT p+1, nth('MC,TF,LT,CR,WG,UL,PH,BP',p)||'-'||100+i, b, 380+b*290+r('sq',i)*240, r('fu',i)<.25, ago(1150), ago(50+i)
FROM (SELECT i, nth('2,0,2,1,2,0,3,4,2,5,0,1,6,7,2',i)::int p, pick('0,1,1,1,2,2,2,3',r('bd',i))::int b FROM generate_series(1,180) i) x;
-- Three leases in a row for each unit, with gaps; the last is current, upcoming or over.
CREATE TEMP TABLE l ON COMMIT DROP AS
SELECT row_number() OVER (ORDER BY s DESC, u) id, *, greatest(s+5+r('sg',u*3+j)*30,r('s2',u)*20) g FROM (SELECT id u, j, floor(r('ls',id)*440-45+j*385)::int s, round((620+square_feet*1.1+r('re',id*3+j)*260-j*70)::numeric) rent FROM units, generate_series(0,2) j WHERE id%29<>0) x WHERE s<900;
INSERT INTO tenants (first_name,last_name,email,phone,has_pets,created_at,updated_at,deleted_at)
SELECT f, n, lower(f||'.'||n)||'@example.org', CASE WHEN id%9>0 THEN '555-'||lpad((id*17)::text,4,'0') END, r('pe',id)<.3, ago(g+2), ago(g/2), CASE WHEN s>400 AND id%7=0 THEN ago(s-390) END
FROM l, nth('Aaron,Brooke,Caleb,Denise,Elias,Fatima,Gordon,Holly,Ivan,Joanne,Kenji,Lorna,Miguel,Nadia,Oscar,Paige,Ruben,Selma,Trent,Wanda',id) f, nth('Acosta,Becker,Chang,Dawson,Engel,Foley,Gomez,Hardy,Ibarra,Jensen,Klein,Lucero,Mason,Novak,Olsen,Pratt,Reed,Silva,Turner,Vogel,Weiss,York,Zimmer,Bloom,Cross',id/20) n ORDER BY id;
INSERT INTO leases (unit_id,tenant_id,status,starts_on,ends_on,monthly_rent,deposit,signed_at,created_at,updated_at)
SELECT u, id, CASE WHEN s<0 THEN 'upcoming' WHEN s<365 THEN 'active' ELSE 'ended' END, current_date-s, current_date-s+364, rent, rent*nth('1,1.5',id)::numeric, ago(g), ago(g), ago(g/2) FROM l ORDER BY id;
INSERT INTO invoices (lease_id,number,type,amount,due_date,paid_at,payment_method,created_at,updated_at,deleted_at)
SELECT id, 'INV-'||10000+row_number() OVER (ORDER BY c DESC), nth('rent,utilities,parking,late_fee',t), CASE t WHEN 0 THEN rent WHEN 1 THEN 40+r('ia',k)*150 WHEN 2 THEN 85 ELSE 50 END, current_date-d,
 CASE WHEN paid THEN ago(p) END, CASE WHEN paid THEN pick('ach,ach,ach,ach,card,card,check,cash',r('pm',k)) END, ago(c), ago(CASE WHEN paid THEN p ELSE c END), CASE WHEN r('up',k)<.015 THEN ago(c*.9) END
FROM (SELECT id, rent, t, s-m*30-t*4 d, id*100+m*4+t k FROM l, generate_series(0,11) m, generate_series(0,3) t WHERE t=0 OR r('it',id*100+m*4+t)<.12/t OFFSET 0) x,
LATERAL (SELECT d+10-r('ic',k) c, d+6-r('ip',k)^2*17 p) y, LATERAL (SELECT p>0 AND r('up',k)>CASE WHEN d<90 THEN .1 ELSE .02 END paid) z WHERE c>0 AND d<750 ORDER BY c DESC;
INSERT INTO vendors (name,trade,phone,created_at,updated_at)
SELECT nth('Rapid Rooter,Bright Spark Electric,Cascade Heating,FixIt Appliance,Critter Control,Keystone Locks,Drainmasters',i), nth('plumber,electrician,hvac,appliance repair,exterminator,locksmith,plumber',i), '555-90'||10+i*7, ago(1000), ago(200) FROM generate_series(0,6) i;
INSERT INTO maintenance_requests (unit_id,vendor_id,category,urgency,status,cost,completed_at,created_at,updated_at,deleted_at)
SELECT 1+floor(r('mu',i)^1.7*170), CASE WHEN s IN ('completed','in_progress') THEN CASE WHEN c=0 AND r('mv',i)<CASE WHEN a<65 THEN .9 ELSE .05 END THEN 7 ELSE c+1 END END, nth('plumbing,electrical,heating,appliance,pests,locks',c), pick('low,low,normal,normal,normal,normal,high,emergency',r('ug',i)), s,
 CASE WHEN s='completed' THEN 45+r('mc',i)^3*CASE c WHEN 2 THEN 2400 ELSE 700 END END, CASE WHEN s='completed' THEN ago(a-d) END, ago(a), ago(greatest(a-d,a/2)), CASE WHEN i%37=0 THEN ago(a*.9) END
FROM (SELECT i, old(i,1400) a, .2+r('md',i)^2*14 d, pick('0,0,0,0,0,0,1,1,2,2,3,3,3,4,5',r('ca',i))::int c FROM generate_series(1,1400) i OFFSET 0) x,
LATERAL (SELECT CASE WHEN r('ms',i)<.06 THEN 'cancelled' WHEN a>d AND (a>60 OR r('ms',i)>.14) THEN 'completed' WHEN r('mp',i)<.5 THEN 'open' ELSE 'in_progress' END s) y;
INSERT INTO viewings (unit_id,user_id,prospect_email,source,scheduled_for,outcome,created_at,updated_at)
SELECT 1+floor(r('vu',i)*180), CASE WHEN a<65 AND r('vb',i)<.4 THEN 5 ELSE pick('1,2,2,2,2,3,4',r('vs',i))::int END, 'prospect'||floor(i*.6+r('vp',i)*12)||'@example.net', pick('zillow,zillow,zillow,zillow,website,website,craigslist,referral,walk_in',r('so',i)), date_bin('15 min',ago(a),'2000-01-01'),
 CASE WHEN a>0 THEN pick('applied,applied,not_interested,not_interested,not_interested,no_show,undecided',r('oc',i)) END, ago(greatest(a,0)+r('vc',i)*7), ago(greatest(a,0))
FROM (SELECT i, CASE WHEN i>1000 THEN (1000-i)*.16 ELSE old(i,1000) END a FROM generate_series(1,1100) i OFFSET 0) x;
DROP FUNCTION old, r, nth, pick, ago;
ANALYZE;
COMMIT;
