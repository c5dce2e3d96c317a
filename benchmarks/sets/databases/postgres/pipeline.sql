-- TypeORM-style CI, deployment and incident tracker. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
SELECT setseed(.41);
-- Seed helpers (dropped at the end): list pick and 1..n (both skewed to the start), age in days of row i of n (denser near now), days to timestamp, a unique name.
CREATE FUNCTION pick(l text, skew float8 DEFAULT 1) RETURNS text LANGUAGE sql RETURN split_part(l,',',1+floor(random()^skew*cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION upto(n float8, skew float8 DEFAULT 1) RETURNS int LANGUAGE sql RETURN 1+floor(random()^skew*n)::int;
CREATE FUNCTION old(i int, n int, span int) RETURNS float8 LANGUAGE sql RETURN (SELECT span*(.15*u+.85*u^3) FROM (SELECT (n-i+random())/n u) x);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql STABLE RETURN date_trunc('second',now()-d*interval '24h');
CREATE FUNCTION person(i int) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part('Alma,Bruno,Celia,Dario,Edda,Farid,Greta,Hamid,Ilse,Jonas,Keiko,Luca,Maren,Nico,Oona,Pavel,Rhea,Silas,Talia,Viggo',',',1+i%20)||' '||split_part('Brad,Cald,Dun,Farn,Hart,Kings,Lang,Mar,Nor,Pem,Rad,Stan,Thorn,West,Whit',',',1+(i/20+i%20)%15)||split_part('ley,well,ford,ham,wood,ton,field,by,croft,er',',',1+(i/300+i%20)%10);
CREATE TYPE build_status_enum AS ENUM ('queued','running','passed','failed','canceled');
CREATE TYPE deployment_status_enum AS ENUM ('scheduled','succeeded','failed','rolled_back');
CREATE TABLE migrations (id serial PRIMARY KEY, "timestamp" bigint NOT NULL, name varchar NOT NULL);
CREATE TABLE team (id serial PRIMARY KEY, name varchar NOT NULL UNIQUE, "slackChannel" varchar NOT NULL);
CREATE TABLE "user" (id serial PRIMARY KEY, "fullName" varchar NOT NULL, "githubLogin" varchar NOT NULL UNIQUE, "accessToken" varchar, "createdAt" timestamp NOT NULL DEFAULT now(), "deletedAt" timestamp, "teamId" int REFERENCES team);
CREATE TABLE project (id serial PRIMARY KEY, name varchar NOT NULL UNIQUE, language varchar NOT NULL, "webhookSecret" varchar NOT NULL, "createdAt" timestamp NOT NULL DEFAULT now(), "deletedAt" timestamp, "teamId" int NOT NULL REFERENCES team);
CREATE TABLE environment (id serial PRIMARY KEY, name varchar NOT NULL UNIQUE, "requiresApproval" boolean NOT NULL);
CREATE TABLE build (id serial PRIMARY KEY, branch varchar NOT NULL, "commitSha" varchar(40) NOT NULL, trigger varchar NOT NULL, status build_status_enum NOT NULL DEFAULT 'queued', "durationMs" int, "costCents" int NOT NULL DEFAULT 0, "createdAt" timestamp NOT NULL DEFAULT now(), "startedAt" timestamp, "finishedAt" timestamp, "projectId" int NOT NULL REFERENCES project, "authorId" int REFERENCES "user");
CREATE TABLE deployment (id serial PRIMARY KEY, version varchar NOT NULL, status deployment_status_enum NOT NULL, "scheduledFor" timestamp, "deployedAt" timestamp, "createdAt" timestamp NOT NULL DEFAULT now(), "buildId" int NOT NULL REFERENCES build, "projectId" int NOT NULL REFERENCES project, "environmentId" int NOT NULL REFERENCES environment, "deployedById" int NOT NULL REFERENCES "user", "approvedById" int REFERENCES "user");
CREATE TABLE incident (id serial PRIMARY KEY, title varchar NOT NULL, severity smallint NOT NULL, "openedAt" timestamp NOT NULL, "acknowledgedAt" timestamp, "resolvedAt" timestamp, "deletedAt" timestamp, "projectId" int NOT NULL REFERENCES project, "deploymentId" int REFERENCES deployment, "reporterId" int REFERENCES "user", "assigneeId" int REFERENCES "user");
CREATE INDEX "IDX_7b1f0c52a9e34d6f8a21c0b5e9" ON build ("projectId", "createdAt");
COMMENT ON COLUMN build."createdAt" IS 'When it was queued';
COMMENT ON COLUMN build."authorId" IS 'NULL for cron builds';
COMMENT ON COLUMN incident.severity IS '1 = SEV1 (worst) to 4 = SEV4';
COMMENT ON COLUMN incident."deploymentId" IS 'The deployment that caused it, if any';

INSERT INTO migrations ("timestamp",name) VALUES (1709280000000,'Init1709280000000'),(1726051200000,'AddIncident1726051200000');
INSERT INTO team (name,"slackChannel") SELECT n, '#team-'||lower(n) FROM unnest('{Payments,Platform,Growth,Mobile,Data}'::text[]) n;
INSERT INTO "user" ("fullName","githubLogin","accessToken","createdAt","deletedAt","teamId") SELECT person(i*21), lower(left(person(i*21),1)||split_part(person(i*21),' ',2)), md5('t'||i), ago(600-i*4), CASE WHEN i=20 THEN ago(3) END, 1+i%7%5 FROM generate_series(1,20) i;
INSERT INTO project (name,language,"webhookSecret","createdAt","deletedAt","teamId") SELECT n, split_part('TypeScript,Go,Go,TypeScript,Swift,Python,Kotlin,Go,Python,TypeScript,Ruby,TypeScript',',',i::int), md5(n), ago(580-i*5), CASE WHEN i=11 THEN ago(70) END, split_part('3,1,2,1,4,5,4,2,5,3,1,2',',',i::int)::int FROM unnest(string_to_array('web-app,checkout-api,auth-service,billing-worker,ios-app,search-indexer,android-app,edge-gateway,etl-jobs,marketing-site,legacy-admin,ui-kit',',')) WITH ORDINALITY x(n,i);
INSERT INTO environment (name,"requiresApproval") VALUES ('production',true),('staging',false),('preview',false);
INSERT INTO build (branch,"commitSha",trigger,status,"durationMs","costCents","createdAt","startedAt","finishedAt","projectId","authorId")
SELECT CASE WHEN g IN ('cron','push') THEN 'main' ELSE pick('feat,fix,chore')||'/ENG-'||100+i/6 END, md5('s'||i)||left(md5('h'||i),8), g, CASE WHEN a<q THEN 'queued' WHEN a<q+d THEN 'running' WHEN s<.05 THEN 'canceled' WHEN s<CASE WHEN p=3 AND a<65 THEN .65 WHEN p=9 THEN .5 ELSE .19 END THEN 'failed' ELSE 'passed' END::build_status_enum, CASE WHEN a>=q+d THEN round(d*86400)*1000 END, CASE WHEN a>=q+d THEN ceil(d*1440*CASE WHEN p=5 THEN 8 ELSE 1.6 END) ELSE 0 END, ago(a), CASE WHEN a>=q THEN ago(a-q) END, CASE WHEN a>=q+d THEN ago(a-q)+round(d*86400)*interval '1s' END, p, CASE WHEN g='cron' THEN NULL WHEN a<15 AND random()<.2 THEN 7 ELSE upto(CASE WHEN a>3 THEN 20 ELSE 19 END,1.5) END
FROM (SELECT *, (2+random()*7)*CASE p WHEN 5 THEN 3 WHEN 7 THEN 2.2 WHEN 9 THEN 1.6 ELSE 1 END/1440 d FROM (SELECT *, CASE WHEN k=11 AND a<70 THEN 12 ELSE k END p FROM (SELECT i, old(i,5000,450) a, upto(12,1.6) k, pick('push,push,push,pull_request,pull_request,pull_request,pull_request,cron,manual') g, random() s, (3+random()^3*300)/86400 q FROM generate_series(1,5000) i) x) y) z ORDER BY i;
INSERT INTO deployment (version,status,"deployedAt","createdAt","buildId","projectId","environmentId","deployedById","approvedById")
SELECT 'v'||1+id/2000||'.'||id/40%50||'.'||id%40, pick('succeeded,succeeded,succeeded,succeeded,succeeded,succeeded,succeeded,succeeded,succeeded,failed,rolled_back')::deployment_status_enum, t+interval '3 min', t, id, "projectId", e, "authorId", CASE WHEN e=1 THEN pick('12,5,9,14',2)::int END
FROM (SELECT *, "finishedAt"+upto(600)*interval '1s' t, CASE WHEN branch='main' THEN upto(2) ELSE 3 END e FROM build WHERE status='passed' AND "authorId">0 AND "projectId"<12 AND (branch='main' OR id%5=0) ORDER BY id) x WHERE t+interval '3 min'<now() ORDER BY t,id;
INSERT INTO deployment (version,status,"scheduledFor","createdAt","buildId","projectId","environmentId","deployedById")
SELECT 'v4.0.'||n, 'scheduled', ago(-n*.9), "finishedAt", id, "projectId", 1+(n%4=0)::int, "authorId" FROM (SELECT *, row_number() OVER (ORDER BY id DESC) n FROM build WHERE status='passed' AND trigger='push' AND "projectId"<11) x WHERE n<=16 ORDER BY id;
INSERT INTO incident (title,severity,"openedAt","acknowledgedAt","resolvedAt","deletedAt","projectId","deploymentId","reporterId","assigneeId")
SELECT pick('Elevated 5xx,High latency,Memory leak,Queue backlog,Timeouts,Crash loop,Certificate errors')||' in '||(SELECT name FROM project WHERE id=p), 5-upto(4,2.6), ago(a), CASE WHEN a>d/15 THEN ago(a-d/15) END, CASE WHEN a>d AND NOT (a<25 AND i%9=0) THEN ago(a-d) END, CASE WHEN i%28=0 THEN ago(a*.9) END, p,
 CASE WHEN i%5<3 THEN (SELECT max(id) FROM deployment WHERE "projectId"=p AND "environmentId"=1 AND "deployedAt" BETWEEN ago(a+5) AND ago(a)) END, upto(19,2), pick('8,3,15,6,11,17,2',1.9)::int
FROM (SELECT i, old(i,380,430) a, .01+random()^3*.8 d, pick('2,2,2,2,2,8,8,8,8,3,3,3,1,4,6,9')::int p FROM generate_series(1,380) i) x ORDER BY i;
DROP FUNCTION pick, upto, old, ago, person;
ANALYZE;
COMMIT;
