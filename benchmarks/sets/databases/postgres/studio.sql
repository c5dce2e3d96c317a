-- Fitness studios, Prisma style. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers (dropped at the end): hash to [0,1), list item by index and by chance, age in days of row i of n (denser near now), days to timestamp.
CREATE FUNCTION r(k text, i bigint) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN ('x'||left(md5(k||i::text),7))::bit(28)::int/268435456::float8;
CREATE FUNCTION nth(l text, i bigint) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+(i%cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION pick(l text, u float8) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+floor(u*cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION old(i int, n int) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN (SELECT 60*u+700*u^3 FROM (SELECT (n-i+r('old',i+n))/n u) x);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql STABLE RETURN now()-d*interval '24h';
CREATE FUNCTION cuid(k text, i bigint) RETURNS text LANGUAGE sql IMMUTABLE RETURN 'cl'||left(md5(k||i::text),23);
CREATE TYPE "BookingStatus" AS ENUM ('CONFIRMED','WAITLISTED','ATTENDED','NO_SHOW','CANCELLED');
CREATE TYPE "PaymentStatus" AS ENUM ('SUCCEEDED','FAILED','REFUNDED');
CREATE TYPE "PaymentKind" AS ENUM ('MEMBERSHIP','DROP_IN','PERSONAL_TRAINING','GIFT_CARD');
CREATE TABLE "Location" (id text PRIMARY KEY, name text NOT NULL, city text NOT NULL);
CREATE TABLE "Plan" (id text PRIMARY KEY, name text NOT NULL, "monthlyPriceCents" int NOT NULL);
CREATE TABLE "Member" (id text PRIMARY KEY, email text NOT NULL UNIQUE, name text NOT NULL, "hashedPassword" text NOT NULL, "dateOfBirth" date NOT NULL, "referralSource" text, "planId" text REFERENCES "Plan", "homeLocationId" text NOT NULL REFERENCES "Location", "createdAt" timestamp(3) NOT NULL, "cancelledAt" timestamp(3), "deletedAt" timestamp(3));
CREATE TABLE "Instructor" (id text PRIMARY KEY, name text NOT NULL, "hourlyRateCents" int NOT NULL, "isFreelance" boolean NOT NULL);
CREATE TABLE "ClassType" (id text PRIMARY KEY, name text NOT NULL, "durationMinutes" int NOT NULL);
CREATE TABLE "ClassSession" (id text PRIMARY KEY, "classTypeId" text NOT NULL REFERENCES "ClassType", "instructorId" text NOT NULL REFERENCES "Instructor", "locationId" text NOT NULL REFERENCES "Location", "startsAt" timestamp(3) NOT NULL, capacity int NOT NULL, "isCancelled" boolean NOT NULL, "createdAt" timestamp(3) NOT NULL);
CREATE TABLE "Booking" (id text PRIMARY KEY, "memberId" text NOT NULL REFERENCES "Member", "classSessionId" text NOT NULL REFERENCES "ClassSession", status "BookingStatus" NOT NULL, "createdAt" timestamp(3) NOT NULL, "updatedAt" timestamp(3) NOT NULL, UNIQUE ("memberId", "classSessionId"));
CREATE TABLE "CheckIn" (id text PRIMARY KEY, "memberId" text NOT NULL REFERENCES "Member", "locationId" text NOT NULL REFERENCES "Location", method text NOT NULL, "checkedInAt" timestamp(3) NOT NULL);
CREATE TABLE "Payment" (id text PRIMARY KEY, "memberId" text NOT NULL REFERENCES "Member", kind "PaymentKind" NOT NULL, status "PaymentStatus" NOT NULL, "amountCents" int NOT NULL, "stripePaymentIntentId" text NOT NULL, "createdAt" timestamp(3) NOT NULL);
COMMENT ON COLUMN "Member"."planId" IS 'NULL for pay-as-you-go';
COMMENT ON COLUMN "Member"."cancelledAt" IS 'When the membership was ended';
COMMENT ON TABLE "CheckIn" IS 'Front door entries, for a class or the open gym';

INSERT INTO "Location" SELECT cuid('l',i), nth('Riverside,Old Town,Northgate,Docklands',i), nth('Leeds,York,Leeds,Hull',i) FROM generate_series(0,3) i;
INSERT INTO "Plan" SELECT cuid('p',i), nth('Off-Peak,Standard,Unlimited,Student',i), nth('2900,4500,7900,2400',i)::int FROM generate_series(0,3) i;
INSERT INTO "Instructor" SELECT cuid('i',i), nth('Jasmine Cho,Rafael Ortiz,Greta Holm,Malik Owusu,Elodie Faure,Connor Walsh,Anika Bose,Theo Pappas',i), 2600+i*5%8*275, i%3=1 FROM generate_series(0,7) i;
INSERT INTO "ClassType" SELECT cuid('t',i), nth('Spin,Yoga,HIIT,Pilates,Boxing,Barre,Kettlebells',i), nth('45,75,30,55,60,50,40',i)::int FROM generate_series(0,6) i;
INSERT INTO "Member"
SELECT cuid('m',i), replace(lower(n),' ','.')||'@example.com', n, '$argon2id$'||md5('pw'||i), ago(6800+r('db',i)^1.6*17000), nullif(pick('instagram,instagram,instagram,instagram,friend,friend,google,flyer,-,-,-,-,-',r('rs',i)),'-'),
 CASE WHEN r('pg',i)>.15 THEN cuid('p',pick('0,0,1,1,1,1,2,2,3',r('pl',i))::int) END, cuid('l',pick('0,0,0,1,1,2,2,3',r('hl',i))::int), ago(a), CASE WHEN r('pg',i)>.78 THEN ago(a*r('cx',i)*.5) END, CASE WHEN i%31=5 THEN ago(a*.02) END
FROM generate_series(1,900) i, LATERAL (SELECT old(i,900)*1.1 a OFFSET 0) x,
concat(nth('Aisha,Bram,Chloe,Dario,Edie,Femi,Gwen,Harvey,Ida,Jonas,Keira,Luca,Maya,Niall,Olive,Pablo,Rhea,Stefan,Tilly,Umar,Violet,Wes,Yasmin,Zack,Amos,Bella,Cyrus,Daisy,Emil,Flora',i),' ',nth('Archer,Bishop,Carver,Dalton,Emery,Fisher,Gibbs,Hale,Ingram,Jarvis,Knox,Lamb,Moody,Noble,Osei,Patel,Quinn,Rowe,Shah,Tran,Usher,Vega,Ward,Yilmaz,Zhou,Ames,Brock,Cobb,Duffy,Eaton',i/30)) n;
CREATE TEMP TABLE s ON COMMIT DROP AS SELECT i, CASE WHEN i>1000 THEN (1000-i)*.14 ELSE old(i,1000) END a, pick('0,0,0,0,1,1,1,2,2,3,3,4,5,6',r('ty',i))::int t, r('sx',i)<.06 off FROM generate_series(1,1150) i;
INSERT INTO "ClassSession"
SELECT cuid('s',i), cuid('t',t), cuid('i',CASE WHEN a<65 AND r('ih',i)<.45 THEN 3 ELSE pick('0,0,0,0,0,0,1,1,2,2,4,5,6,7',r('in',i))::int END), cuid('l',pick('0,0,0,1,1,2,2,3',r('sl',i))::int), date_bin('15 min',ago(a),'2000-01-01'), 6+2*floor(r('cp',i)*6), off, ago(greatest(a,0)+14+r('sc',i)*14) FROM s;
INSERT INTO "Booking"
SELECT cuid('b',i*20+j), cuid('m',1+floor(r('bm',i*20+j)^2*least(i,1000)*.85)::int), cuid('s',i),
 CASE WHEN off OR u<.1 THEN 'CANCELLED' WHEN a<0 AND j>6 THEN 'WAITLISTED' WHEN a<0 THEN 'CONFIRMED' WHEN u<.22 THEN 'NO_SHOW' ELSE 'ATTENDED' END::"BookingStatus", ago(b), ago(CASE WHEN a>0 THEN a ELSE b END)
FROM s, generate_series(1,1+floor(r('bn',i)*CASE t WHEN 1 THEN 11 ELSE 5 END)::int) j, LATERAL (SELECT a+.05+r('bl',i*20+j)^2*12 b, r('bs',i*20+j) u) x WHERE b>0 ORDER BY b DESC ON CONFLICT DO NOTHING;
INSERT INTO "CheckIn"
SELECT cuid('c',i), cuid('m',CASE WHEN i>2100 AND r('cr',i)<.07 THEN 212 ELSE 1+floor(r('cm',i)^2*(i/4))::int END), cuid('l',pick(CASE WHEN i>2500 THEN '0,0,0,0,1,2,2,2,2,2,3,3,3' ELSE '0,0,0,0,1,1,1,2,2,2,2,2,2,3' END,r('cl',i))::int), pick('app,app,app,keyfob,keyfob,front_desk',r('me',i)), ago(old(i,3600)) FROM generate_series(1,3600) i;
INSERT INTO "Payment"
SELECT cuid('y',i), cuid('m',1+floor(r('ym',i)^1.4*(i*.45))::int), nth('MEMBERSHIP,DROP_IN,PERSONAL_TRAINING,GIFT_CARD',k)::"PaymentKind", CASE WHEN r('ys',i)<.09 THEN 'FAILED' WHEN r('ys',i)<.13 THEN 'REFUNDED' ELSE 'SUCCEEDED' END::"PaymentStatus",
 CASE k WHEN 0 THEN pick('2900,4500,4500,7900,2400',r('ya',i))::int WHEN 1 THEN 1250 ELSE 2000+floor(r('ya',i)^2*400)*45 END, 'pi_'||left(md5('pi'||i),20), ago(old(i,2000))
FROM (SELECT i, pick('0,0,0,0,0,0,1,1,2,2,3',r('yk',i))::int k FROM generate_series(1,2000) i OFFSET 0) x;
DROP FUNCTION cuid, old, r, nth, pick, ago;
ANALYZE;
COMMIT;
