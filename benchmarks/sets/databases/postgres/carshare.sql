-- Neighbourhood car-sharing club, as Express with Sequelize would make it. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
CREATE TYPE "enum_Members_plan" AS ENUM ('casual','regular','business');
CREATE TYPE "enum_Vehicles_fuelType" AS ENUM ('petrol','hybrid','electric');
CREATE TYPE "enum_Reservations_status" AS ENUM ('booked','in_progress','completed','cancelled','no_show');
CREATE TYPE "enum_Payments_status" AS ENUM ('succeeded','failed','refunded');
CREATE TABLE "SequelizeMeta" (name varchar(255) PRIMARY KEY);
CREATE TABLE "Members" (id serial PRIMARY KEY, "fullName" varchar(255) NOT NULL, email varchar(255) NOT NULL UNIQUE, "passwordHash" varchar(255) NOT NULL, plan "enum_Members_plan" NOT NULL, "licenseVerifiedAt" timestamptz, "referredById" int REFERENCES "Members", "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL, "deletedAt" timestamptz);
CREATE TABLE "Stations" (id serial PRIMARY KEY, name varchar(255) NOT NULL, "parkingSpots" int NOT NULL, "hasCharger" boolean NOT NULL, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Vehicles" (id serial PRIMARY KEY, "homeStationId" int NOT NULL REFERENCES "Stations", plate varchar(255) NOT NULL UNIQUE, make varchar(255) NOT NULL, model varchar(255) NOT NULL, "fuelType" "enum_Vehicles_fuelType" NOT NULL, seats int NOT NULL, "odometerKm" int NOT NULL, "hourlyRateCents" int NOT NULL, "insuranceExpiresOn" date NOT NULL, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL, "deletedAt" timestamptz);
CREATE TABLE "Reservations" (id serial PRIMARY KEY, code varchar(255) NOT NULL UNIQUE, "memberId" int NOT NULL REFERENCES "Members", "vehicleId" int NOT NULL REFERENCES "Vehicles", "pickupStationId" int NOT NULL REFERENCES "Stations", "returnStationId" int NOT NULL REFERENCES "Stations", status "enum_Reservations_status" NOT NULL DEFAULT 'booked', "startsAt" timestamptz NOT NULL, "endsAt" timestamptz NOT NULL, "returnedAt" timestamptz, "cancelledAt" timestamptz, "distanceKm" int, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Payments" (id serial PRIMARY KEY, "reservationId" int NOT NULL REFERENCES "Reservations", type varchar(255) NOT NULL, method varchar(255) NOT NULL, status "enum_Payments_status" NOT NULL, "amountCents" int NOT NULL, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "DamageReports" (id serial PRIMARY KEY, "vehicleId" int NOT NULL REFERENCES "Vehicles", "reportedById" int NOT NULL REFERENCES "Members", severity varchar(255) NOT NULL, description text NOT NULL, "repairCostCents" int, "resolvedAt" timestamptz, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "ServiceVisits" (id serial PRIMARY KEY, "vehicleId" int NOT NULL REFERENCES "Vehicles", type varchar(255) NOT NULL, garage varchar(255) NOT NULL, "costCents" int, "scheduledFor" timestamptz NOT NULL, "completedAt" timestamptz, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE INDEX reservations_vehicle_id_starts_at ON "Reservations" ("vehicleId", "startsAt");
COMMENT ON COLUMN "Reservations"."endsAt" IS 'When the car is due back';
COMMENT ON COLUMN "Reservations"."distanceKm" IS 'Filled in when the car is returned';
COMMENT ON COLUMN "Payments"."amountCents" IS 'Euro cents';
COMMENT ON COLUMN "Vehicles"."deletedAt" IS 'Set when the car leaves the fleet';

-- Seed helpers: list pick, days to timestamp, and a table of seeded draws.
CREATE FUNCTION pg_temp.pick(l text, u float8) RETURNS text LANGUAGE sql RETURN split_part(l,',',1+floor(u*cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION pg_temp.ago(d float8) RETURNS timestamptz LANGUAGE sql RETURN now()-d*interval '24h';
DO $$ BEGIN PERFORM setseed(.37); END $$;
CREATE TEMP TABLE dice ON COMMIT DROP AS SELECT i, random() a, random() b, random() c, random() d, random() e, random() f, random() g, random() h, random() j, random() k FROM generate_series(1,9000) i;

INSERT INTO "SequelizeMeta" VALUES ('20240212101500-create-members.js'),('20240212103000-create-fleet.js'),('20240305160200-create-reservations.js');
INSERT INTO "Stations" (name,"parkingSpots","hasCharger","createdAt","updatedAt")
SELECT n, 14-i, i%3<>0, pg_temp.ago(900-i*9), pg_temp.ago(200-i) FROM unnest(string_to_array('Central Station,Harbour,Old Town,University,Airport,Riverside,Market Square,Hillcrest',',')) WITH ORDINALITY x(n,i);
INSERT INTO "Members" ("fullName",email,"passwordHash",plan,"licenseVerifiedAt","referredById","createdAt","updatedAt","deletedAt")
SELECT n, replace(lower(n),' ','.')||'@example.com', '$2b$10$'||md5('pw'||i), pg_temp.pick('casual,casual,casual,casual,regular,regular,business',b)::"enum_Members_plan",
 CASE WHEN i%9<>4 THEN pg_temp.ago(greatest(t*.5,t-c*4)) END, CASE WHEN i>40 AND d<.3 THEN CASE WHEN e<.18 THEN 12 ELSE 1+floor(f*(i-1)) END END, pg_temp.ago(t), pg_temp.ago(t*.02), CASE WHEN i%27=22 THEN pg_temp.ago(t*.02) END
FROM dice, LATERAL (SELECT (1200-i+a*.5)/1200 u) x, LATERAL (SELECT 190*u+620*u^3 t,
 split_part('Anouk,Bram,Carla,Daan,Emil,Freya,Goran,Hedda,Imran,Jonas,Katja,Lotte,Mats,Noor,Oskar,Petra,Ruben,Sanne,Timo,Ulla,Vera,Wim,Yasmin,Zeno,Alba,Boris,Celine,Dario,Esme,Farid',',',1+i%30)||' '||
 split_part('Aalto,Berger,Claes,Dekker,Engel,Falk,Graf,Haas,Iversen,Jansen,Koster,Lund,Moreau,Nyberg,Ortiz,Peeters,Quist,Roos,Smit,Thal,Urban,Vidal,Weber,Young,Ziegler,Adler,Bakker,Costa,Duval,Eklund,Ferrer,Groot,Horvat,Ilic,Jung,Kovac,Lenz,Mertens,Nagel,Olsen,Prins',',',1+i%41) n) y WHERE i<=1200 ORDER BY i;
INSERT INTO "Vehicles" ("homeStationId",plate,make,model,"fuelType",seats,"odometerKm","hourlyRateCents","insuranceExpiresOn","createdAt","updatedAt","deletedAt")
SELECT split_part('1,2,1,3,1,2,4,5,1,6,2,7,3,8',',',1+i%14)::int, 'KX-'||100+i*17, m[1], m[2], m[3]::"enum_Vehicles_fuelType", m[4]::int, 21000+b*98000, m[5]::int, current_date+i*8-5, pg_temp.ago(800-i*5), pg_temp.ago(c*9), CASE WHEN i>42 THEN pg_temp.ago(100+i) END
FROM dice, LATERAL (SELECT string_to_array(split_part('Renault Zoe electric 5 650,Toyota Yaris hybrid 5 590,Renault Zoe electric 5 650,Fiat Panda petrol 4 490,Nissan Leaf electric 5 720,Ford Transit petrol 3 1150,Skoda Octavia petrol 5 790,Renault Zoe electric 5 650,Toyota Corolla hybrid 5 740',',',1+i%9),' ') m) x WHERE i<=46 ORDER BY i;

-- s, due and made are ages in days of the start, the planned end and the booking; negative is the future.
CREATE TEMP TABLE trip ON COMMIT DROP AS
SELECT row_number() OVER (ORDER BY made DESC, i) id, dice.*, s, made, s-hours/24 due, hours, back,
 CASE WHEN e<.1 THEN 'cancelled' WHEN s<0 THEN 'booked' WHEN e<.145 THEN 'no_show' WHEN back<0 THEN 'in_progress' ELSE 'completed' END status
FROM dice, LATERAL (SELECT (i-a)/6000 u, 1+floor(c^2*9)+CASE WHEN c>.92 THEN 20 ELSE 0 END hours) x,
 LATERAL (SELECT 190*u+370*u^3 made) y, LATERAL (SELECT made-.03-b^2.5*20 s) z,
 LATERAL (SELECT s-hours/24+CASE WHEN d<.13 THEN -.01-d*.6 ELSE d*.02 END back) w WHERE i<=6000;
INSERT INTO "Reservations" (code,"memberId","vehicleId","pickupStationId","returnStationId",status,"startsAt","endsAt","returnedAt","cancelledAt","distanceKm","createdAt","updatedAt")
SELECT 'CS'||20000+t.id, m-(m%9=4)::int, v.id, v."homeStationId", CASE WHEN j<.24 THEN 5 WHEN j<.29 THEN 1+i%8 ELSE v."homeStationId" END, status::"enum_Reservations_status", pg_temp.ago(s), pg_temp.ago(due),
 CASE WHEN status='completed' THEN pg_temp.ago(back) END, CASE WHEN status='cancelled' THEN pg_temp.ago((made+greatest(s,0))/2) END, CASE WHEN status='completed' THEN 4+hours*(3+k*17) END,
 pg_temp.ago(made), pg_temp.ago(CASE status WHEN 'completed' THEN back WHEN 'cancelled' THEN (made+greatest(s,0))/2 WHEN 'booked' THEN made ELSE s END)
FROM trip t JOIN "Vehicles" v ON v.id=1+floor(f*CASE WHEN s>150 THEN 46 ELSE 42 END),
 LATERAL (SELECT CASE WHEN g<.11 THEN pg_temp.pick('7,7,7,7,7,19,19,19,19,3,3,3,26,26,35',h)::int ELSE 1+floor(h*(SELECT count(*) FROM "Members" WHERE "createdAt"<pg_temp.ago(made)))::int END m OFFSET 0) x ORDER BY t.id;
INSERT INTO "Payments" ("reservationId",type,method,status,"amountCents","createdAt","updatedAt")
SELECT r.id, p.type, pg_temp.pick('card,card,card,card,sepa,sepa,paypal',x.a), (CASE WHEN x.b<.07 THEN 'failed' WHEN x.b<.1 THEN 'refunded' ELSE 'succeeded' END)::"enum_Payments_status", p.cents, r."updatedAt", r."updatedAt"
FROM "Reservations" r JOIN trip t USING (id) JOIN "Vehicles" v ON v.id=r."vehicleId" JOIN dice x ON x.i=9001-r.id,
 LATERAL (VALUES ('trip',t.hours*v."hourlyRateCents"+r."distanceKm"*22,r.status='completed'),('late_fee',1000+floor(t.d*30)*750,r.status='completed' AND t.d<.1),('no_show_fee',1500,r.status='no_show')) p(type,cents,owed)
WHERE p.owed ORDER BY r."updatedAt", r.id, p.type;
INSERT INTO "DamageReports" ("vehicleId","reportedById",severity,description,"repairCostCents","resolvedAt","createdAt","updatedAt")
SELECT CASE WHEN x.b<.1 THEN 14 ELSE r."vehicleId" END, r."memberId", pg_temp.pick('minor,minor,minor,minor,moderate,moderate,severe',x.c),
 pg_temp.pick('Scratch,Dent,Crack,Scuff,Paint chip',x.d)||' on the '||pg_temp.pick('front bumper,rear bumper,driver door,left mirror,tailgate,bonnet,right wing',x.e),
 CASE WHEN z.done THEN 4000+x.c^3*140000 END, CASE WHEN z.done THEN pg_temp.ago(t.back-1-x.f*12) END, r."returnedAt", CASE WHEN z.done THEN pg_temp.ago(t.back-1-x.f*12) ELSE r."returnedAt" END
FROM "Reservations" r JOIN trip t USING (id) JOIN dice x ON x.i=r.id+2500, LATERAL (SELECT t.back-1-x.f*12>0 AND x.g>.08 done) z WHERE r.status='completed' AND x.a<.07 ORDER BY r."returnedAt";
INSERT INTO "ServiceVisits" ("vehicleId",type,garage,"costCents","scheduledFor","completedAt","createdAt","updatedAt")
SELECT 1+floor(b*42), pg_temp.pick('cleaning,cleaning,cleaning,tyres,tyres,inspection,brakes',c), pg_temp.pick('Autohaus Lenz,Autohaus Lenz,Autohaus Lenz,QuickFit North,QuickFit North,Dockside Motors',d),
 CASE WHEN t>.2 AND f>.05 THEN (3500+c^2*22000+e*4000)*CASE WHEN d>5/6.0 THEN 2.7 ELSE 1 END END, pg_temp.ago(t), CASE WHEN t>.2 AND f>.05 THEN pg_temp.ago(t-.15) END, pg_temp.ago(greatest(t,0)+2+g*14), pg_temp.ago(greatest(t-.15,1))
FROM dice, LATERAL (SELECT (9000-i+a)*.7-30 t) x WHERE i>8300 ORDER BY i;
ANALYZE;
COMMIT;
