-- A pet-sitting service, as Prisma makes the tables. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers, dropped at the end. rnd: a fixed number in [0,1) for row i and salt k.
-- age_of: the age in days of row i of n. past: NULL for a time still to come.
CREATE FUNCTION rnd(i bigint, k int) RETURNS float8 LANGUAGE sql RETURN ('x'||left(md5(i::text||'/petsitting/'||k::text),7))::bit(28)::int/268435456.0::float8;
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

CREATE TYPE "Species" AS ENUM ('DOG','CAT','RABBIT','BIRD');
CREATE TYPE "ServiceType" AS ENUM ('DOG_WALK','DROP_IN','BOARDING','HOUSE_SITTING');
CREATE TYPE "BookingStatus" AS ENUM ('REQUESTED','CONFIRMED','COMPLETED','CANCELLED','DECLINED');
CREATE TYPE "PayoutStatus" AS ENUM ('PENDING','PAID','FAILED');
CREATE TABLE "Owner" ("id" serial PRIMARY KEY, "name" text NOT NULL, "email" text NOT NULL UNIQUE, "neighborhood" text NOT NULL, "referralSource" text, "deletedAt" timestamp(3), "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, "updatedAt" timestamp(3) NOT NULL);
CREATE TABLE "Sitter" ("id" serial PRIMARY KEY, "name" text NOT NULL, "email" text NOT NULL UNIQUE, "isActive" boolean NOT NULL DEFAULT true, "backgroundCheckedAt" timestamp(3), "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, "updatedAt" timestamp(3) NOT NULL);
CREATE TABLE "Pet" ("id" serial PRIMARY KEY, "ownerId" int NOT NULL REFERENCES "Owner", "name" text NOT NULL, "species" "Species" NOT NULL, "breed" text, "weightKg" double precision, "needsMedication" boolean NOT NULL DEFAULT false, "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, "updatedAt" timestamp(3) NOT NULL);
CREATE TABLE "Booking" ("id" serial PRIMARY KEY, "ownerId" int NOT NULL REFERENCES "Owner", "sitterId" int NOT NULL REFERENCES "Sitter", "service" "ServiceType" NOT NULL, "status" "BookingStatus" NOT NULL DEFAULT 'REQUESTED', "startsAt" timestamp(3) NOT NULL, "endsAt" timestamp(3) NOT NULL, "priceCents" int NOT NULL, "tipCents" int NOT NULL DEFAULT 0, "cancelledAt" timestamp(3), "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, "updatedAt" timestamp(3) NOT NULL);
CREATE TABLE "_BookingToPet" ("A" int NOT NULL REFERENCES "Booking" ON DELETE CASCADE, "B" int NOT NULL REFERENCES "Pet" ON DELETE CASCADE, PRIMARY KEY ("A","B"));
CREATE TABLE "Review" ("id" serial PRIMARY KEY, "bookingId" int NOT NULL UNIQUE REFERENCES "Booking", "rating" int NOT NULL, "comment" text, "deletedAt" timestamp(3), "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, "updatedAt" timestamp(3) NOT NULL);
CREATE TABLE "Payout" ("id" serial PRIMARY KEY, "sitterId" int NOT NULL REFERENCES "Sitter", "amountCents" int NOT NULL, "status" "PayoutStatus" NOT NULL, "paidAt" timestamp(3), "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, "updatedAt" timestamp(3) NOT NULL);
CREATE INDEX "_BookingToPet_B_index" ON "_BookingToPet" ("B");

INSERT INTO "Owner" SELECT i, person(i+60), mail(i+60), nth('Maple Hill,Riverside,Old Town,Eastgate,Fernwood,Millbrook',skew(i,1,6,1.7)), nullif(pick(i,2,'google,google,google,friend,friend,instagram,vet,flyer,'),''), CASE WHEN i%33=0 THEN ago(a/10) END, ago(a), ago(a/10) FROM (SELECT i, age_of(i,500,620) a, rnd(i,500+1) u FROM generate_series(1,500) i OFFSET 0) x;
INSERT INTO "Sitter" SELECT i, person(i), mail(i), i%8>0, CASE WHEN i NOT IN (19,22,24,25) THEN ago(rnd(i,3)*520) END, ago(720-i*5), ago(9) FROM generate_series(1,25) i;
INSERT INTO "Pet" SELECT i, o.id, pick(i,4,'Biscuit,Mochi,Pepper,Luna,Ziggy,Olive,Waffles,Juno,Pickle,Bear,Clover,Nacho,Tofu,Maple,Scout'), s::"Species", CASE s WHEN 'DOG' THEN pick(i,5,'Labrador,Labrador,Labrador,Beagle,Poodle,Border Collie,Whippet') WHEN 'CAT' THEN pick(i,5,'Siamese,Maine Coon,Shorthair') END, CASE s WHEN 'DOG' THEN 6+skew(i,6,340,1)/10.0 WHEN 'CAT' THEN 3+skew(i,6,40,1)/10.0 END, rnd(i,7)<.14, o."createdAt", o."createdAt" FROM (SELECT i, CASE WHEN i<=500 THEN i ELSE skew(i,8,500,1) END k, pick(i,9,'DOG,DOG,DOG,DOG,DOG,DOG,CAT,CAT,CAT,CAT,RABBIT,BIRD') s FROM generate_series(1,720) i) x JOIN "Owner" o ON o.id=k WHERE k%41>0;
INSERT INTO "Booking" SELECT i, p."ownerId", skew(i,10,CASE WHEN a>70 THEN 24 ELSE 21 END,1.9), v::"ServiceType", (CASE WHEN u<.09 THEN 'CANCELLED' WHEN u<.13 THEN 'DECLINED' WHEN a-l-d>0 THEN 'COMPLETED' WHEN u<.35 AND a<l THEN 'REQUESTED' ELSE 'CONFIRMED' END)::"BookingStatus", ago(a-l), ago(a-l-d), CASE WHEN d<1 THEN 1800+50*skew(i,11,24,1) ELSE d*(4500+100*skew(i,11,25,1)) END, CASE WHEN u>.6 AND a-l-d>0 THEN 100+25*skew(i,12,80,2) ELSE 0 END, CASE WHEN u<.09 THEN ago(greatest(a/2,a-l/2)) END, ago(a), ago(greatest(0,a-l-d)) FROM (SELECT *, .3+rnd(i,13)^2*20 l, skew(i,14,greatest(1,490*i/2800),2) k FROM (SELECT i, age_of(i,2800,560) a, rnd(i,2800+1) u FROM generate_series(1,2800) i OFFSET 0) x) y JOIN "Pet" p ON p.id=k, LATERAL (SELECT pick(i,15,CASE WHEN species='DOG' THEN 'DOG_WALK,DOG_WALK,DOG_WALK,BOARDING,HOUSE_SITTING' ELSE 'DROP_IN,DROP_IN,BOARDING,DROP_IN,HOUSE_SITTING' END) v OFFSET 0) s, LATERAL (SELECT CASE WHEN v IN ('DOG_WALK','DROP_IN') THEN 1/24.0 ELSE skew(i,16,8,1.5) END d OFFSET 0) t;
INSERT INTO "_BookingToPet" SELECT b.id, p.id FROM "Booking" b JOIN "Pet" p USING ("ownerId") WHERE p.id<=500 OR (b.id%3>0 AND (service<>'DOG_WALK' OR species='DOG'));
INSERT INTO "Review" SELECT row_number() OVER (ORDER BY id), id, 6-skew(id,17,5,3+"sitterId"%4), nullif(pick(id,18,'Thanks for the photos,On time,Good communication,,'),''), CASE WHEN id%47=0 THEN "endsAt" END, "endsAt", "endsAt" FROM "Booking" WHERE status='COMPLETED' AND rnd(id,19)<.5;
INSERT INTO "Payout" SELECT i, skew(i,20,21,1.9), 4000+skew(i,21,40000,2), (CASE WHEN u<.04 THEN 'FAILED' WHEN a<5 THEN 'PENDING' ELSE 'PAID' END)::"PayoutStatus", CASE WHEN u>=.04 THEN past(a-5) END, ago(a), ago(greatest(0,a-5)) FROM (SELECT i, age_of(i,650,540) a, rnd(i,650+1) u FROM generate_series(1,650) i OFFSET 0) x;
-- Move the id sequences past the seeded rows.
DO $$ DECLARE t text; BEGIN
FOR t IN SELECT quote_ident(table_name) FROM information_schema.columns WHERE table_schema='public' AND column_name='id' AND (column_default LIKE 'nextval%' OR is_identity='YES') LOOP
EXECUTE format('SELECT setval(pg_get_serial_sequence(%L,''id''), max(id)) FROM %s',t,t);
END LOOP; END $$;
DROP FUNCTION mail, person, surname, given, past, ago, age_of, pick, skew, nth, rnd;
ANALYZE;
COMMIT;
