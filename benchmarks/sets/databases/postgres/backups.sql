-- A home lab's backup jobs, as Ecto makes the tables. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers, dropped at the end. rnd: a fixed number in [0,1) for row i and salt k.
-- age_of: the age in days of row i of n. past: NULL for a time still to come.
CREATE FUNCTION rnd(i bigint, k int) RETURNS float8 LANGUAGE sql RETURN ('x'||left(md5(i::text||'/backups/'||k::text),7))::bit(28)::int/268435456.0::float8;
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

CREATE TABLE hosts (id bigserial PRIMARY KEY, hostname varchar(255) NOT NULL UNIQUE, os varchar(255) NOT NULL, last_seen_at timestamp(0), deleted_at timestamp(0), inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE repositories (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, backend varchar(255) NOT NULL, offsite boolean NOT NULL DEFAULT false, capacity_bytes bigint NOT NULL, used_bytes bigint NOT NULL, inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE jobs (id bigserial PRIMARY KEY, name varchar(255) NOT NULL UNIQUE, host_id bigint NOT NULL REFERENCES hosts, repository_id bigint NOT NULL REFERENCES repositories, schedule varchar(255) NOT NULL, retention_days int NOT NULL, enabled boolean NOT NULL DEFAULT true, deleted_at timestamp(0), inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE runs (id bigserial PRIMARY KEY, job_id bigint NOT NULL REFERENCES jobs, status varchar(255) NOT NULL, trigger varchar(255) NOT NULL, bytes_added bigint, files_changed int, error_reason varchar(255), started_at timestamp(0) NOT NULL, finished_at timestamp(0), inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE restores (id bigserial PRIMARY KEY, run_id bigint NOT NULL REFERENCES runs, purpose varchar(255) NOT NULL, status varchar(255) NOT NULL, duration_seconds int NOT NULL, inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE alerts (id bigserial PRIMARY KEY, job_id bigint NOT NULL REFERENCES jobs, severity varchar(255) NOT NULL, message text NOT NULL, acknowledged_at timestamp(0), inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE storage_bills (id bigserial PRIMARY KEY, repository_id bigint NOT NULL REFERENCES repositories, billed_on date NOT NULL, storage_cents int NOT NULL, egress_cents int NOT NULL, paid_at timestamp(0), inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE tags (id bigserial PRIMARY KEY, name varchar(255) NOT NULL UNIQUE, inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE jobs_tags (job_id bigint NOT NULL REFERENCES jobs, tag_id bigint NOT NULL REFERENCES tags);
CREATE UNIQUE INDEX jobs_tags_job_id_tag_id_index ON jobs_tags (job_id, tag_id);
CREATE INDEX runs_job_id_started_at_index ON runs (job_id, started_at);

INSERT INTO hosts SELECT i, nth('atlas,borealis,cinder,dune,ember,fjord,gale,halo,iris,juniper,kelp,lumen',i), nth('debian,debian,ubuntu,freebsd,macos,debian,windows',i), ago(CASE WHEN i IN (9,10,12) THEN i*4 ELSE rnd(i,1)/20 END), CASE WHEN i=10 THEN ago(35) END, ago(600), ago(1) FROM generate_series(1,12) i;
INSERT INTO repositories SELECT i, nth('basement-nas,cloud-hot,cloud-cold,usb-vault,cabin-box',i), nth('nfs,s3,s3,local,sftp',i), i IN (2,3,5), nth('12,2,8,4,3',i)::bigint*1000000000000, nth('7420,1810,3350,2930,940',i)::bigint*1000000000, ago(600), ago(.1) FROM generate_series(1,5) i;
INSERT INTO jobs SELECT i, h.hostname||'-'||CASE WHEN i>30 THEN nth('git,notes,music,logs,books,scans,maps,wiki',i) ELSE nth('photos,postgres,home,configs,media,mail,vms',i) END, h.id, CASE WHEN h.id IN (4,7) THEN 1 ELSE skew(i,2,5,1.5) END, CASE WHEN i%4=0 THEN 'weekly' ELSE 'daily' END, pick(i,3,'14,30,30,90,180,365')::int, i%10<9 AND i%10>0 AND i<>13, CASE WHEN i%10=0 THEN ago(35) END, ago(CASE WHEN i>36 THEN 3 ELSE 420-i*9 END), ago(2) FROM generate_series(1,38) i JOIN hosts h ON h.id=CASE WHEN i>30 THEN 1+i%3 ELSE 1+(i-1)%10 END+CASE WHEN i=38 THEN 8 ELSE 0 END;
INSERT INTO runs SELECT row_number() OVER (ORDER BY a DESC, j), j, s, CASE WHEN rnd(i,4)<.07 THEN 'manual' ELSE 'scheduled' END, CASE WHEN s='succeeded' THEN (2e7+rnd(i,5)^3*(1+j*7%11)*9e8)::bigint END, CASE WHEN s='succeeded' THEN skew(i,6,5000,3) END, CASE WHEN s='failed' THEN pick(i,7,'timeout,timeout,timeout,repo_locked,repo_locked,disk_full,host_unreachable,permission_denied') END, ago(a), past(a-d), ago(a), ago(greatest(0,a-d))
FROM (SELECT *, CASE WHEN a<d THEN 'running' WHEN rnd(i,8)<CASE j WHEN 3 THEN .4 WHEN 15 THEN .25 WHEN 22 THEN .17 ELSE .05 END OR (k=0 AND j IN (3,15)) THEN 'failed' WHEN rnd(i,8)>.985 THEN 'cancelled' ELSE 'succeeded' END s FROM (SELECT id j, k, id*1000+k i, k+CASE WHEN id<3 THEN id*.001 ELSE rnd(id,9) END a, (4+rnd(id*1000+k,10)*(5+id*5%37*2))/1440 d FROM jobs, generate_series(CASE WHEN enabled THEN 0 ELSE 36 END,least(200,420-id::int*9-1)) k WHERE id<=36 AND (schedule='daily' OR k%7=id%7) OFFSET 0) y OFFSET 0) x;
INSERT INTO restores SELECT row_number() OVER (ORDER BY id), id, pick(id,11,'drill,drill,recovery'), CASE WHEN rnd(id,12)<.14 THEN 'failed' ELSE 'succeeded' END, 30+skew(id,13,4000,2), finished_at+interval '20h', finished_at+interval '22h' FROM runs WHERE status='succeeded' AND rnd(id,14)<.035 AND job_id%6>0 AND finished_at<ago(1);
INSERT INTO alerts SELECT row_number() OVER (ORDER BY id), job_id, CASE WHEN status='cancelled' THEN 'info' WHEN error_reason IN ('disk_full','host_unreachable') THEN 'critical' ELSE 'warning' END, 'Backup '||status||coalesce(': '||error_reason,''), CASE WHEN rnd(id,15)>.1 AND finished_at<ago(2) THEN finished_at+rnd(id,16)^2*interval '40h' END, finished_at, finished_at FROM runs WHERE status IN ('failed','cancelled');
INSERT INTO storage_bills SELECT row_number() OVER (ORDER BY k DESC, r), r, t, 1900-r*250-k*20+skew(k*9+r,17,200,1), skew(k*9+r,18,700,3), CASE WHEN k>0 THEN t+interval '4 days' END, t, t FROM generate_series(0,18) k, unnest(ARRAY[2,3,5]) r, LATERAL (SELECT date_trunc('month',now())-k*interval '1 month' t) x;
INSERT INTO tags SELECT i, nth('important,family,database,encrypted,experimental',i), ago(600), ago(600) FROM generate_series(1,5) i;
INSERT INTO jobs_tags SELECT i, k FROM generate_series(1,38) i, generate_series(1,5) k WHERE CASE WHEN k=3 THEN i%7=2 AND i<=30 ELSE rnd(i,20+k)<.45-k*.05 END;
-- Move the id sequences past the seeded rows.
DO $$ DECLARE t text; BEGIN
FOR t IN SELECT quote_ident(table_name) FROM information_schema.columns WHERE table_schema='public' AND column_name='id' AND (column_default LIKE 'nextval%' OR is_identity='YES') LOOP
EXECUTE format('SELECT setval(pg_get_serial_sequence(%L,''id''), max(id)) FROM %s',t,t);
END LOOP; END $$;
DROP FUNCTION mail, person, surname, given, past, ago, age_of, pick, skew, nth, rnd;
ANALYZE;
COMMIT;
