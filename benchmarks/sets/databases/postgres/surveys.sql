-- A survey tool, as Sequelize makes the tables. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers, dropped at the end. rnd: a fixed number in [0,1) for row i and salt k.
-- age_of: the age in days of row i of n. past: NULL for a time still to come.
CREATE FUNCTION rnd(i bigint, k int) RETURNS float8 LANGUAGE sql RETURN ('x'||left(md5(i::text||'/surveys/'||k::text),7))::bit(28)::int/268435456.0::float8;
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

CREATE TYPE "enum_Surveys_status" AS ENUM ('draft','open','closed');
CREATE TYPE "enum_Questions_type" AS ENUM ('nps','rating','text');
CREATE TYPE "enum_Responses_status" AS ENUM ('partial','complete','disqualified');
CREATE TYPE "enum_Rewards_status" AS ENUM ('issued','redeemed','expired');
CREATE TABLE "Users" (id serial PRIMARY KEY, "fullName" varchar(255) NOT NULL, email varchar(255) NOT NULL UNIQUE, "passwordHash" varchar(255) NOT NULL, team varchar(255) NOT NULL, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Surveys" (id serial PRIMARY KEY, title varchar(255) NOT NULL, status "enum_Surveys_status" NOT NULL, "responseGoal" int, "ownerId" int REFERENCES "Users", "deletedAt" timestamptz, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Questions" (id serial PRIMARY KEY, "surveyId" int NOT NULL REFERENCES "Surveys", position int NOT NULL, type "enum_Questions_type" NOT NULL, prompt text NOT NULL, "isRequired" boolean NOT NULL, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Contacts" (id serial PRIMARY KEY, email varchar(255) NOT NULL UNIQUE, country varchar(255), "unsubscribedAt" timestamptz, "deletedAt" timestamptz, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Invitations" (id serial PRIMARY KEY, "surveyId" int NOT NULL REFERENCES "Surveys", "contactId" int NOT NULL REFERENCES "Contacts", "sentAt" timestamptz, "openedAt" timestamptz, "bouncedAt" timestamptz, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Responses" (id serial PRIMARY KEY, "surveyId" int NOT NULL REFERENCES "Surveys", "contactId" int REFERENCES "Contacts", status "enum_Responses_status" NOT NULL, device varchar(255) NOT NULL, "submittedAt" timestamptz, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Answers" (id serial PRIMARY KEY, "responseId" int NOT NULL REFERENCES "Responses", "questionId" int NOT NULL REFERENCES "Questions", "numericValue" int, "textValue" text, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Rewards" (id serial PRIMARY KEY, "responseId" int NOT NULL REFERENCES "Responses", vendor varchar(255) NOT NULL, amount numeric(8,2) NOT NULL, status "enum_Rewards_status" NOT NULL, "redeemedAt" timestamptz, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "SurveyCollaborators" ("createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL, "SurveyId" int REFERENCES "Surveys", "UserId" int REFERENCES "Users", PRIMARY KEY ("SurveyId","UserId"));
COMMENT ON COLUMN "Responses"."contactId" IS 'Null for anonymous responses';

INSERT INTO "Users" SELECT i, person(i), mail(i), '$2b$10$'||md5('pw'||i), nth('Product,Marketing,Support,Product,Research',i), ago(800), ago(20) FROM generate_series(1,11) i;
INSERT INTO "Surveys" SELECT i, nth('Customer Pulse,Onboarding Feedback,Support Satisfaction,Churn Exit,Pricing Study,Mobile App Beta,Checkout Experience,Docs Feedback,Webinar Followup,Brand Awareness,Feature Priorities,Delivery Check,Partner Review,Trial Wrapup,Community Census,Packaging Test,Newsletter Poll,Accessibility Audit,Roadmap Vote,Referral Ideas,Event Planning,Logo Options',i), (CASE WHEN i>18 THEN 'draft' WHEN i>12 THEN 'closed' ELSE 'open' END)::"enum_Surveys_status", CASE WHEN i%5>0 THEN 50*skew(i,1,6,1) END, CASE WHEN i%3=0 THEN 2 ELSE skew(i,2,8,1) END, CASE WHEN i IN (16,22) THEN ago(12) END, ago(CASE WHEN i>18 THEN (23-i)*14 ELSE 700-i*6 END), ago(10) FROM generate_series(1,22) i;
INSERT INTO "Questions" SELECT (s.id-1)*4+k, s.id, k, nth('nps,rating,text,text',k)::"enum_Questions_type", nth('How likely are you to recommend us (0-10)?,How satisfied are you overall (1-5)?,What should we improve?,Anything else?',k), k<3, "createdAt", "createdAt" FROM "Surveys" s, generate_series(1,3+(s.id%3=1)::int) k;
INSERT INTO "Contacts" SELECT i, mail(i), nth('United States,Germany,Canada,Brazil,Japan,France',skew(i,3,6,1.9)), CASE WHEN u<.11 THEN ago(a*rnd(i,4)*.5) END, CASE WHEN i%44=0 THEN ago(a/9) END, ago(a), ago(a/9) FROM (SELECT i, age_of(i,700,640) a, rnd(i,700+1) u FROM generate_series(1,700) i OFFSET 0) x;
INSERT INTO "Invitations" SELECT i, skew(i,5,CASE WHEN a>90 THEN 18 ELSE 11 END,1.7), skew(i,6,greatest(1,690*i/2400),1.3), CASE WHEN u>.02 THEN ago(a) END, CASE WHEN u>.5 THEN past(a-rnd(i,7)^3*3) END, CASE WHEN u>.02 AND u<.07 THEN ago(a) END, ago(a), ago(a) FROM (SELECT i, age_of(i,2400,540) a, rnd(i,2400+1) u FROM generate_series(1,2400) i OFFSET 0) x;
INSERT INTO "Responses" SELECT i, skew(i,8,CASE WHEN a>90 THEN 18 ELSE 11 END,1.9), CASE WHEN rnd(i,9)>.25 THEN skew(i,10,greatest(1,690*i/1900),1.8) END, (CASE WHEN u<.04 THEN 'disqualified' WHEN u<.22 OR a<d THEN 'partial' ELSE 'complete' END)::"enum_Responses_status", pick(i,11,'mobile,mobile,mobile,mobile,desktop,desktop,desktop,tablet'), CASE WHEN u>=.22 THEN past(a-d) END, ago(a), ago(greatest(0,a-d)) FROM (SELECT *, (1+rnd(i,12)^2*14)/1440 d FROM (SELECT i, age_of(i,1900,540) a, rnd(i,1900+1) u FROM generate_series(1,1900) i OFFSET 0) x) y;
INSERT INTO "Answers" SELECT row_number() OVER (ORDER BY r.id, q.id), r.id, q.id, CASE position WHEN 1 THEN 11-skew(r.id,13,11,2+r."surveyId"%5*.5) WHEN 2 THEN 6-skew(r.id,14,5,1.6+r."surveyId"%4*.4) END, CASE WHEN position>2 THEN pick(r.id+position,15,'Pricing is too high,Search is slow,More export options,Love it,Clearer pricing page please,Dark mode,The app is slow to start') END, r."createdAt", r."createdAt" FROM "Responses" r JOIN "Questions" q USING ("surveyId") WHERE (status='complete' AND (position<3 OR rnd(r.id,40+position)<.3)) OR (status='partial' AND position=1 AND r.id%2=0);
INSERT INTO "Rewards" SELECT row_number() OVER (ORDER BY id), id, pick(id,16,'BeanCard,BeanCard,BookNook,ShopPass,ShopPass,ShopPass'), pick(id,17,'5,5,10,10,15,25')::numeric, (CASE WHEN t<now() THEN 'redeemed' WHEN "submittedAt"<ago(90) THEN 'expired' ELSE 'issued' END)::"enum_Rewards_status", CASE WHEN t<now() THEN t END, "submittedAt", CASE WHEN t<now() THEN t ELSE "submittedAt" END FROM (SELECT *, CASE WHEN rnd(id,18)<.7 THEN "submittedAt"+rnd(id,19)*interval '288h' END t FROM "Responses" WHERE status='complete' AND "contactId" IS NOT NULL AND rnd(id,20)<.55) x;
INSERT INTO "SurveyCollaborators" SELECT s."createdAt", s."createdAt", s.id, i FROM "Surveys" s, generate_series(1,11) i WHERE i<>"ownerId" AND (rnd(s.id,50+i)<.16 OR s.id=5 AND i>8);
-- Move the id sequences past the seeded rows.
DO $$ DECLARE t text; BEGIN
FOR t IN SELECT quote_ident(table_name) FROM information_schema.columns WHERE table_schema='public' AND column_name='id' AND (column_default LIKE 'nextval%' OR is_identity='YES') LOOP
EXECUTE format('SELECT setval(pg_get_serial_sequence(%L,''id''), max(id)) FROM %s',t,t);
END LOOP; END $$;
DROP FUNCTION mail, person, surname, given, past, ago, age_of, pick, skew, nth, rnd;
ANALYZE;
COMMIT;
