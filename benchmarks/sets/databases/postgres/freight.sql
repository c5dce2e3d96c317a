-- Road freight, Entity Framework style. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers (dropped at the end): hash to [0,1), list item by index and by chance, age in days of row i of n (denser near now), days to timestamp.
CREATE FUNCTION r(k text, i bigint) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN ('x'||left(md5(k||i::text),7))::bit(28)::int/268435456::float8;
CREATE FUNCTION nth(l text, i bigint) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+(i%cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION pick(l text, u float8) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+floor(u*cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION old(i int, n int) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN (SELECT 60*u+700*u^3 FROM (SELECT (n-i+r('old',i+n))/n u) x);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql STABLE RETURN now()-d*interval '24h';
CREATE TABLE "AspNetUsers" ("Id" text PRIMARY KEY, "UserName" varchar(256), "NormalizedUserName" varchar(256), "Email" varchar(256), "EmailConfirmed" boolean NOT NULL, "PasswordHash" text, "SecurityStamp" text, "TwoFactorEnabled" boolean NOT NULL, "AccessFailedCount" int NOT NULL);
CREATE TABLE "Depots" ("Id" serial PRIMARY KEY, "Name" text NOT NULL, "CountryCode" char(2) NOT NULL);
CREATE TABLE "Customers" ("Id" serial PRIMARY KEY, "CompanyName" text NOT NULL, "Industry" text NOT NULL, "CreditLimit" numeric(18,2) NOT NULL, "AccountManagerId" text NOT NULL REFERENCES "AspNetUsers", "CreatedOnUtc" timestamptz NOT NULL, "IsDeleted" boolean NOT NULL);
CREATE TABLE "Drivers" ("Id" serial PRIMARY KEY, "FirstName" text NOT NULL, "LastName" text NOT NULL, "DepotId" int NOT NULL REFERENCES "Depots", "HireDate" date NOT NULL, "LicenceExpiryDate" date NOT NULL, "IsActive" boolean NOT NULL);
CREATE TABLE "Vehicles" ("Id" serial PRIMARY KEY, "RegistrationNumber" text NOT NULL UNIQUE, "Make" text NOT NULL, "ModelYear" int NOT NULL, "OdometerKm" int NOT NULL, "IsRefrigerated" boolean NOT NULL, "DepotId" int NOT NULL REFERENCES "Depots", "NextInspectionDate" date NOT NULL);
CREATE TABLE "ShipmentStatuses" ("Id" int PRIMARY KEY, "Name" text NOT NULL);
CREATE TABLE "Shipments" ("Id" serial PRIMARY KEY, "TrackingNumber" text NOT NULL UNIQUE, "CustomerId" int NOT NULL REFERENCES "Customers", "OriginDepotId" int NOT NULL REFERENCES "Depots", "DestinationDepotId" int NOT NULL REFERENCES "Depots", "DriverId" int REFERENCES "Drivers", "VehicleId" int REFERENCES "Vehicles", "StatusId" int NOT NULL REFERENCES "ShipmentStatuses", "ServiceLevel" int NOT NULL, "WeightKg" numeric(10,1) NOT NULL, "PalletCount" int NOT NULL, "DistanceKm" int NOT NULL, "Price" numeric(18,2) NOT NULL, "CreatedOnUtc" timestamptz NOT NULL, "PromisedByUtc" timestamptz NOT NULL, "PickedUpOnUtc" timestamptz, "DeliveredOnUtc" timestamptz, "IsDeleted" boolean NOT NULL);
CREATE TABLE "FuelPurchases" ("Id" serial PRIMARY KEY, "VehicleId" int NOT NULL REFERENCES "Vehicles", "DriverId" int NOT NULL REFERENCES "Drivers", "Litres" numeric(8,2) NOT NULL, "TotalCost" numeric(18,2) NOT NULL, "StationBrand" text NOT NULL, "PurchasedOnUtc" timestamptz NOT NULL);
CREATE TABLE "Claims" ("Id" serial PRIMARY KEY, "ShipmentId" int NOT NULL REFERENCES "Shipments", "Reason" text NOT NULL, "State" text NOT NULL, "AmountClaimed" numeric(18,2) NOT NULL, "AmountPaid" numeric(18,2), "FiledOnUtc" timestamptz NOT NULL);
CREATE TABLE "__EFMigrationsHistory" ("MigrationId" varchar(150) PRIMARY KEY, "ProductVersion" varchar(32) NOT NULL);
COMMENT ON COLUMN "Shipments"."ServiceLevel" IS '0 = Economy, 1 = Standard, 2 = Express';
COMMENT ON COLUMN "Shipments"."Price" IS 'Charged to the customer, EUR';
COMMENT ON COLUMN "Shipments"."DriverId" IS 'NULL until dispatched';

INSERT INTO "__EFMigrationsHistory" VALUES ('20230914081211_InitialCreate','7.0.11'),('20240522133047_AddClaims','8.0.5');
INSERT INTO "AspNetUsers" SELECT md5('u'||i)::uuid, n, upper(n), n||'@example.com', true, 'AQAAAAIAAYag'||md5('pw'||i), upper(md5('ss'||i)), i%2=0, 0 FROM unnest(ARRAY['hvisser','mkrause','cdubois','jnowak']) WITH ORDINALITY x(n,i);
INSERT INTO "Depots" ("Name","CountryCode") VALUES ('Rotterdam','NL'),('Hamburg','DE'),('Antwerp','BE'),('Lyon','FR'),('Munich','DE'),('Poznan','PL');
INSERT INTO "ShipmentStatuses" VALUES (1,'Booked'),(2,'InTransit'),(3,'Delivered'),(4,'Cancelled'),(5,'OnHold');
INSERT INTO "Customers" ("CompanyName","Industry","CreditLimit","AccountManagerId","CreatedOnUtc","IsDeleted")
SELECT nth('Norda,Veltro,Kappel,Brixo,Solvang,Marlin,Tessel,Ardent,Polder,Quanta,Rivena,Ostia,Wexel,Falk,Lindor',i-1)||' '||nth('Trading,Industries,Group,Supply,Works,Partners,Imports,Brands,Direct,Holdings',(i-1)/15), pick('Food,Food,Retail,Retail,Automotive,Chemicals,Pharma,Construction',r('in',i)), 5000+floor(r('cl',i)^2*190)*500, md5('u'||pick('1,1,1,2,2,3,4',r('am',i)))::uuid, ago(old(i,150)*1.2), i%19=0 FROM generate_series(1,150) i;
INSERT INTO "Drivers" ("FirstName","LastName","DepotId","HireDate","LicenceExpiryDate","IsActive")
SELECT nth('Piet,Katja,Marek,Luc,Sanne,Jorge,Ewa,Dieter,Amir,Ingrid,Bruno,Zofia,Henk,Claire,Tomasz,Ulla,Rui,Femke,Goran,Yves,Lotte,Stan,Mirela,Otto',i), nth('Bakker,Vogt,Zielinski,Moreau,Smit,Pinto,Lis,Brandt,Rahimi,Berg,Costa,Wojcik,Mulder,Petit,Kaczmarek,Lang,Sousa,Bos,Ilic,Garnier,Maes,Peeters,Popa,Roth',i), 1+i*i%7%6+i%2, ago(800+r('hd',i)*3000), ago(10-r('le',i)^2*900), i%11<>10 FROM generate_series(0,23) i;
INSERT INTO "Vehicles" ("RegistrationNumber","Make","ModelYear","OdometerKm","IsRefrigerated","DepotId","NextInspectionDate")
SELECT 'TR-'||400+i*7, pick('Volvo,Volvo,Scania,Scania,DAF,Iveco,Mercedes',r('mk',i)), extract(year FROM now())-3-i%8, 90000+i%8*70000+r('od',i)*150000, i%4=1, 1+floor(r('vd',i)^1.4*6), ago(25-i*11%30*7) FROM generate_series(1,30) i;
INSERT INTO "Shipments" ("TrackingNumber","CustomerId","OriginDepotId","DestinationDepotId","DriverId","VehicleId","StatusId","ServiceLevel","WeightKg","PalletCount","DistanceKm","Price","CreatedOnUtc","PromisedByUtc","PickedUpOnUtc","DeliveredOnUtc","IsDeleted")
SELECT 'FX'||700000+i, 1+(floor(r('cu',i)^1.6*(i/25))::int#5), o, d, CASE WHEN s IN (2,3) THEN CASE WHEN a<70 AND r('dh',i)<.14 THEN 7 WHEN r('dh',i)>.85 AND a>70 THEN 3 ELSE 1+floor(r('dr',i)*21) END END, CASE WHEN s IN (2,3) THEN 1+floor(r('ve',i)^1.3*27) END, s, l, n*(180+r('we',i)*560), n, km, (60+km*(.3+n*.05))*(1+l*.25)+r('px',i)*40,
 ago(a), ago(a-6+l*1.5), CASE WHEN s IN (2,3) THEN ago(a-p) END, CASE WHEN s=3 THEN ago(a-p-t) END, i%53=0
FROM (SELECT i, old(i,3600) a, .1+r('pu',i)*1.6 p, .4+r('tt',i)^2*4 t, pick('0,0,1,1,1,2',r('sl',i))::int l, 1+floor(r('pc',i)^2*30)::int n, pick('1,1,1,1,1,2,2,2,3,3,4,5,6',r('or',i))::int o, pick('5,5,5,5,5,4,4,4,6,6,1,2,3',r('de',i))::int e FROM generate_series(1,3600) i OFFSET 0) x,
LATERAL (SELECT CASE WHEN e=o THEN 1+e%6 ELSE e END d, CASE WHEN r('st',i)<.05 THEN 4 WHEN r('st',i)<.08 AND a<40 THEN 5 WHEN a>p+t THEN 3 WHEN a>p THEN 2 ELSE 1 END s) y, LATERAL (SELECT 120+abs(o-d)*150+o*d*37%140 km) z;
INSERT INTO "FuelPurchases" ("VehicleId","DriverId","Litres","TotalCost","StationBrand","PurchasedOnUtc")
SELECT 1+(floor(r('fv',i)^1.2*27)::int*7+11)%27, 1+floor(r('fd',i)*21), l, l*(1.3+i/4000.0+r('fp',i)*.2), pick('Shell,Shell,Shell,Aral,Aral,Esso,Orlen',r('fb',i)), ago(old(i,1600)) FROM generate_series(1,1600) i, LATERAL (SELECT 110+r('li',i)*420 l) x;
INSERT INTO "Claims" ("ShipmentId","Reason","State","AmountClaimed","AmountPaid","FiledOnUtc")
SELECT "Id", pick('Damaged,Damaged,Damaged,Damaged,Late,Late,Shortage,Temperature',r('cr',k)), s, c, CASE WHEN s='Approved' THEN c*(.5+r('cp',k)/2) END, w
FROM "Shipments", generate_series(0,1) j, LATERAL (SELECT "Id"*2+j k) x, LATERAL (SELECT 80+r('ca',k)^3*6000 c, "DeliveredOnUtc"+r('cw',k)*interval '5 days' w) y, LATERAL (SELECT CASE WHEN w>ago(r('cs',k)*50) THEN 'UnderReview' WHEN r('cj',k)<.3 THEN 'Rejected' ELSE 'Approved' END s) z
WHERE r('cf',"Id")<.11-j*.09 AND w<now() ORDER BY w;
DROP FUNCTION old, r, nth, pick, ago;
ANALYZE;
COMMIT;
