-- Team wiki, as Sequelize makes the tables. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
SELECT setseed(0.61);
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

CREATE TYPE "enum_Users_role" AS ENUM ('admin','editor','viewer');
CREATE TYPE "enum_Pages_status" AS ENUM ('draft','published','archived');
CREATE TABLE "SequelizeMeta" (name varchar(255) PRIMARY KEY);
CREATE TABLE "Users" (id serial PRIMARY KEY, "displayName" varchar(255) NOT NULL, email varchar(255) NOT NULL UNIQUE, "passwordHash" varchar(255) NOT NULL, role "enum_Users_role" NOT NULL, department varchar(255) NOT NULL, "lastLoginAt" timestamptz, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL, "deletedAt" timestamptz);
CREATE TABLE "Spaces" (id serial PRIMARY KEY, key varchar(10) NOT NULL UNIQUE, name varchar(255) NOT NULL, "isPrivate" boolean NOT NULL DEFAULT false, "ownerId" int NOT NULL REFERENCES "Users", "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Pages" (id serial PRIMARY KEY, "spaceId" int NOT NULL REFERENCES "Spaces", "parentId" int REFERENCES "Pages", "createdById" int NOT NULL REFERENCES "Users", "ownerId" int REFERENCES "Users", title varchar(255) NOT NULL, status "enum_Pages_status" NOT NULL, "wordCount" int NOT NULL, "reviewDueAt" timestamptz, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL, "deletedAt" timestamptz);
CREATE TABLE "Revisions" (id serial PRIMARY KEY, "pageId" int NOT NULL REFERENCES "Pages", "authorId" int NOT NULL REFERENCES "Users", summary varchar(255), "linesAdded" int NOT NULL, "linesRemoved" int NOT NULL, "isMinor" boolean NOT NULL DEFAULT false, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "Comments" (id serial PRIMARY KEY, "pageId" int NOT NULL REFERENCES "Pages", "authorId" int NOT NULL REFERENCES "Users", "resolvedById" int REFERENCES "Users", body text NOT NULL, "resolvedAt" timestamptz, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL, "deletedAt" timestamptz);
CREATE TABLE "PageViews" (id serial PRIMARY KEY, "pageId" int NOT NULL REFERENCES "Pages", "userId" int REFERENCES "Users", "createdAt" timestamptz NOT NULL);
CREATE TABLE "Attachments" (id serial PRIMARY KEY, "pageId" int NOT NULL REFERENCES "Pages", "uploadedById" int NOT NULL REFERENCES "Users", "fileName" varchar(255) NOT NULL, "mimeType" varchar(255) NOT NULL, "sizeBytes" bigint NOT NULL, "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL);
CREATE TABLE "PageWatchers" ("PageId" int REFERENCES "Pages", "UserId" int REFERENCES "Users", "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL, PRIMARY KEY ("PageId","UserId"));
COMMENT ON COLUMN "PageViews"."userId" IS 'NULL when read through a public link';
COMMENT ON COLUMN "Pages"."reviewDueAt" IS 'When the owner should next check the content';
COMMENT ON TABLE "Revisions" IS 'One row for each saved edit';

INSERT INTO "SequelizeMeta" VALUES ('20240122093011-create-users.js'),('20240122094530-create-pages.js'),('20240708140205-add-page-watchers.js');
INSERT INTO "Users" SELECT i, person(i), mail(i), '$2b$10$'||md5('pw'||i), (CASE WHEN i<4 THEN 'admin' WHEN i>100 AND i%2=0 THEN 'viewer' ELSE 'editor' END)::"enum_Users_role", pick('Engineering,Engineering,Engineering,Product,Sales,Sales,Support,Support,Finance'), ago(least(a,random()^4*90)), ago(a), ago(a*.05), CASE WHEN i%17=0 THEN ago(a*.05) END FROM (SELECT i, days_old(i,150,720) a FROM generate_series(1,150) i) x;
INSERT INTO "Spaces" SELECT i, nth('ENG,PROD,HB,SUP,SAL,SEC',i-1), nth('Engineering,Product,Handbook,Support,Sales,Security',i-1), i>4, i, ago(640), ago(100) FROM generate_series(1,6) i;
INSERT INTO "Pages" SELECT i, 1+floor(((i%30*7%30)/30.0)^1.5*6), CASE WHEN i>30 AND i%4>0 THEN 1+(i-1)%30 END, earlier(i,600,100,2), CASE WHEN i<60 OR random()<.8 THEN earlier(i,600,100,1.7) END,
 nth('Billing,Onboarding,Deploy,Search,Mobile,Incident,Payroll,Expenses,Hiring,Pricing,Database,API,Backup,Analytics,Travel,Laptop,Release,Refund,Partner,Email,Login,Export,Vendor,Office,Brand,Privacy,Renewal,Migration,Monitoring,Training',i)||' '||nth('Overview,Runbook,Checklist,FAQ,Guide,Policy,Roadmap,Notes,Glossary,Template,Retro,Proposal,Metrics,Contacts,Decisions,Playbook,Basics,Timeline,Risks,Standards',i/30), (CASE WHEN i<60 THEN 'published' ELSE pick('published,published,published,published,published,published,draft,archived') END)::"enum_Pages_status", 60+skew(5200,3), CASE WHEN random()<.6 THEN ago(40-random()*200) END, ago(a), ago(a), CASE WHEN i>60 AND i%16=0 THEN ago(a*random()*.3) END FROM (SELECT i, days_old(i,600,600) a FROM generate_series(1,600) i) x;
INSERT INTO "Revisions" SELECT i, earlier(i,5000,600,1.9), earlier(i,5000,100,2.2), nullif(pick('Fix typo,Update links,Add examples,Rewrite intro,Remove old steps,Clarify wording,,'),''), skew(120,4), skew(60,4)-1, random()<.35, ago(a), ago(a) FROM (SELECT i, days_old(i,5000,550) a FROM generate_series(1,5000) i) x;
UPDATE "Pages" p SET "updatedAt"=greatest(p."createdAt",(SELECT max(r."createdAt") FROM "Revisions" r WHERE r."pageId"=p.id));
INSERT INTO "Comments" SELECT i, earlier(i,2400,600,2), earlier(i,2400,150,1.8), CASE WHEN a>d THEN earlier(i,2400,100,3) END, pick('Is this still current?,Thanks for writing this up.,The link is broken.,Who signs this off?,Needs a diagram.')||' See section '||skew(12,1)||'.', past(a-d), ago(a), coalesce(past(a-d),ago(a)), CASE WHEN i%21=0 THEN ago(a*.9) END FROM (SELECT i, days_old(i,2400,550) a, CASE WHEN random()<.6 THEN random()^2*12 END d FROM generate_series(1,2400) i) x;
INSERT INTO "PageViews" SELECT i, CASE WHEN i>6000 AND i%7=0 THEN 35 ELSE earlier(i,8000,600,2.3) END, CASE WHEN random()<.88 THEN earlier(i,8000,150,1.3) END, ago(days_old(i,8000,550)) FROM generate_series(1,8000) i;
INSERT INTO "Attachments" SELECT i, earlier(i,900,600,1.5), earlier(i,900,100,1.8), pick('diagram,report,export,walkthrough,summary')||'-'||i||'.'||nth('png,pdf,csv,mp4',k), nth('image/png,application/pdf,text/csv,video/mp4',k), 9000+random()^2*CASE k WHEN 3 THEN 9e7 ELSE 4e6 END, ago(a), ago(a) FROM (SELECT i, days_old(i,900,550) a, pick('0,0,0,0,1,1,1,2,3')::int k FROM generate_series(1,900) i) x;
INSERT INTO "PageWatchers" SELECT earlier(i,1000,600,2), earlier(i,1000,150,1), ago(a), ago(a) FROM (SELECT i, days_old(i,1000,550) a FROM generate_series(1,1000) i) x ON CONFLICT DO NOTHING;
DROP FUNCTION mail, person, past, ago, earlier, days_old, skew, pick, nth;
ANALYZE;
COMMIT;
