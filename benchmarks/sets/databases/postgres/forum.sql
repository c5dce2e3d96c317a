-- Supabase/Drizzle-style community forum. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
SELECT setseed(.37);
-- Seed helpers (dropped at the end): list pick and 1..n (both skewed to the start), age in days of row i of n (denser near now), days to timestamp, a unique name.
CREATE FUNCTION pick(l text, skew float8 DEFAULT 1) RETURNS text LANGUAGE sql RETURN split_part(l,',',1+floor(random()^skew*cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION upto(n float8, skew float8 DEFAULT 1) RETURNS int LANGUAGE sql RETURN 1+floor(random()^skew*n)::int;
CREATE FUNCTION old(i int, n int, span int) RETURNS float8 LANGUAGE sql RETURN (SELECT span*(.15*u+.85*u^3) FROM (SELECT (n-i+random())/n u) x);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql STABLE RETURN date_trunc('second',now()-d*interval '24h');
CREATE FUNCTION person(i int) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part('Alma,Bruno,Celia,Dario,Edda,Farid,Greta,Hamid,Ilse,Jonas,Keiko,Luca,Maren,Nico,Oona,Pavel,Rhea,Silas,Talia,Viggo',',',1+i%20)||' '||split_part('Brad,Cald,Dun,Farn,Hart,Kings,Lang,Mar,Nor,Pem,Rad,Stan,Thorn,West,Whit',',',1+(i/20+i%20)%15)||split_part('ley,well,ford,ham,wood,ton,field,by,croft,er',',',1+(i/300+i%20)%10);
CREATE TYPE member_role AS ENUM ('member','moderator','admin');
CREATE TYPE report_status AS ENUM ('pending','actioned','dismissed');
CREATE TABLE profiles (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), username text NOT NULL CONSTRAINT profiles_username_unique UNIQUE, display_name text NOT NULL, avatar_url text, role member_role NOT NULL DEFAULT 'member', reputation int NOT NULL DEFAULT 0, last_seen_at timestamptz, banned_until timestamptz, created_at timestamptz NOT NULL DEFAULT now(), deleted_at timestamptz);
CREATE TABLE categories (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), name text NOT NULL, slug text NOT NULL CONSTRAINT categories_slug_unique UNIQUE, created_at timestamptz NOT NULL DEFAULT now());
CREATE TABLE threads (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), category_id uuid NOT NULL REFERENCES categories, author_id uuid NOT NULL REFERENCES profiles, title text NOT NULL, is_pinned boolean NOT NULL DEFAULT false, is_locked boolean NOT NULL DEFAULT false, view_count int NOT NULL DEFAULT 0, solved_at timestamptz, created_at timestamptz NOT NULL DEFAULT now(), updated_at timestamptz NOT NULL DEFAULT now(), deleted_at timestamptz);
CREATE TABLE replies (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), thread_id uuid NOT NULL REFERENCES threads ON DELETE CASCADE, author_id uuid NOT NULL REFERENCES profiles, body text NOT NULL, created_at timestamptz NOT NULL DEFAULT now(), edited_at timestamptz, deleted_at timestamptz);
CREATE TABLE votes (reply_id uuid NOT NULL REFERENCES replies ON DELETE CASCADE, user_id uuid NOT NULL REFERENCES profiles, value smallint NOT NULL, created_at timestamptz NOT NULL DEFAULT now(), CONSTRAINT votes_reply_id_user_id_pk PRIMARY KEY (reply_id, user_id));
CREATE TABLE reports (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), reply_id uuid NOT NULL REFERENCES replies, reporter_id uuid NOT NULL REFERENCES profiles, resolved_by uuid REFERENCES profiles, reason text NOT NULL, status report_status NOT NULL DEFAULT 'pending', created_at timestamptz NOT NULL DEFAULT now(), resolved_at timestamptz);
CREATE TABLE donations (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), user_id uuid REFERENCES profiles, amount_cents int NOT NULL, stripe_payment_intent_id text NOT NULL, created_at timestamptz NOT NULL DEFAULT now(), refunded_at timestamptz);
CREATE INDEX replies_thread_id_idx ON replies (thread_id);
CREATE INDEX replies_author_id_idx ON replies (author_id);
COMMENT ON COLUMN votes.value IS '1 = upvote, -1 = downvote';
COMMENT ON COLUMN threads.view_count IS 'Running total';
COMMENT ON COLUMN donations.user_id IS 'NULL when anonymous';

CREATE FUNCTION uid(k text, i int) RETURNS uuid LANGUAGE sql IMMUTABLE RETURN overlay(overlay(md5(k||i) PLACING '4' FROM 13) PLACING 'a' FROM 17)::uuid;
INSERT INTO profiles
SELECT uid('u',i), lower(replace(person(i),' ','_')), person(i), CASE WHEN random()<.6 THEN 'avatars/'||uid('u',i)||'.png' END, CASE WHEN i=1 THEN 'admin' WHEN i<=5 THEN 'moderator' ELSE 'member' END::member_role, upto(a*4+5,5)+CASE WHEN i<40 THEN upto(6000,2) ELSE 0 END, ago(a*random()^2), CASE WHEN i%37=0 THEN ago(least(a,30)-random()*60) END, ago(a), CASE WHEN i%31=0 THEN ago(a*.3) END
FROM (SELECT i, old(i,900,560) a FROM generate_series(1,900) i) x;
-- A member who had joined by then, early members more often.
CREATE FUNCTION member(a float8, skew float8) RETURNS uuid LANGUAGE sql RETURN uid('u',upto((SELECT count(*) FROM profiles WHERE created_at<ago(a)),skew));
INSERT INTO categories SELECT uid('c',i::int), n, lower(replace(n,' ','-')), ago(560) FROM unnest(string_to_array('Troubleshooting,Show and Tell,General,Feature Requests,Marketplace,Announcements',',')) WITH ORDINALITY x(n,i);
CREATE TEMP TABLE st ON COMMIT DROP AS SELECT i, old(i,1100,480) a, random() w FROM generate_series(1,1100) i;
INSERT INTO threads
SELECT uid('t',i), uid('c',CASE WHEN a<65 AND random()<.36 THEN 2 ELSE upto(5.2,2.4) END), member(a,2.6), format(split_part('Help with %s,Best settings for %s,My experience with %s,Cheap fix for %s,Beginner question on %s,Notes on %s,Giving up on %s,Anyone else trying %s,Lessons from %s,Quick tip for %s,A guide to %s',',',1+i%11), split_part('PLA,PETG,ABS,TPU,nylon,resin,ASA,wood fill,silk PLA,carbon fiber',',',1+i/11%10)||' '||split_part('warping,stringing,supports,bridging,adhesion,drying,sanding,painting,overhangs,infill',',',1+i/110%10)), i IN (3,58,410,777), i%23=0, 5+upto(60+a*25,4), CASE WHEN w<.35 AND a>w*w*40+.02 THEN ago(a-w*w*40-.02) END, ago(a), ago(greatest(a-w*w*40-.02,a*.5)), CASE WHEN i%27=11 THEN ago(a*.4) END FROM st ORDER BY i;
CREATE TEMP TABLE sr ON COMMIT DROP AS SELECT row_number() OVER (ORDER BY a DESC)::int id, * FROM (SELECT i, a-random()^2*least(a,12) a FROM st, generate_series(1,CASE i WHEN 140 THEN 85 WHEN 322 THEN 70 WHEN 505 THEN 58 WHEN 61 THEN 47 WHEN 690 THEN 36 ELSE (i*i*31+i*7)%53/7 END) j ORDER BY i,j) x;
INSERT INTO replies
SELECT uid('r',id), uid('t',i), CASE WHEN a<65 AND random()<.13 THEN uid('u',44) ELSE member(a,CASE WHEN a<65 THEN 2 ELSE 3.4 END) END, pick('Same here.,Nice work!,Had this last week.,Thanks for posting.,Not in my experience.')||' '||format(pick('Try %s degrees hotter.,Mine took %s hours.,Slow the first layer by %s percent.,I got there after %s attempts.'),1+upto(30)), ago(a), CASE WHEN random()<.12 THEN ago(a*.97) END, CASE WHEN id%33=0 THEN ago(a*.8) END FROM sr ORDER BY id;
INSERT INTO votes SELECT uid('r',id), member(a,1.3), CASE WHEN random()<.15 THEN -1 ELSE 1 END, ago(a-random()^2*least(a,6)) FROM sr, generate_series(1,(id*id%13)/4) j ORDER BY id,j ON CONFLICT DO NOTHING;
INSERT INTO reports
SELECT uid('f',id), uid('r',id), member(a,1.5), CASE WHEN done THEN uid('u',pick('4,2,3,5,1',2)::int) END, pick('spam,off_topic,harassment,misinformation',1.8), CASE WHEN done THEN pick('actioned,actioned,dismissed') ELSE 'pending' END::report_status, ago(a), CASE WHEN done THEN ago(a-d) END
FROM (SELECT *, a>d AND id%17>0 done FROM (SELECT id, a*.99 a, .01+random()^2*3 d FROM sr WHERE id%8=3 ORDER BY id) x) y;
INSERT INTO donations SELECT uid('d',i), CASE WHEN random()<.85 THEN member(a,3) END, CASE WHEN random()<.7 THEN pick('500,1000,300,2500,5000',1.6)::int ELSE 100+upto(15000,3) END, 'pi_'||left(md5('pi'||i),24), ago(a), CASE WHEN i%26=0 THEN ago(a*.9) END FROM (SELECT i, old(i,520,420) a FROM generate_series(1,520) i) x;
DROP FUNCTION member, uid;
DROP FUNCTION pick, upto, old, ago, person;
ANALYZE;
COMMIT;
